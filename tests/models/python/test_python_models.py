"""Python objects and plug-ins."""

from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_TASK, result, run_config, write
from making import QUERIES

import bench as api
from bench.errors import UserError
from bench.models.base import Context, NoPrediction
from bench.models.python.objects import Python


def live(given, **settings):
    return Python.wrapping(given, "m", **settings).variants("m")["m"]


class Memoriser:
    def __init__(self):
        self.known = {}

    def fit(self, train, validation):
        self.known |= {rna.sequence: rna.pairs for rna in train}

    def predict(self, sequence):
        return self.known.get(sequence, [])


def test_a_live_object_starts_afresh_in_each_fold(toy):
    write("bench.toml", TOY_TASK + 'split = "family"\n')
    stored = api.evaluate(Memoriser(), "toy", name="memoriser", config="bench.toml")
    assert stored.metrics["bp_f1"].value == 0 and len(stored.training) == 4


def test_a_live_object_is_never_answered_from_an_earlier_ones_cache(toy):
    write("bench.toml", TOY_TASK)
    truth = {rna.sequence: rna.pairs for rna in toy}
    found = [
        api.evaluate(lambda s, known=known: known.get(s), "toy", name="m", config="bench.toml") for known in ({}, truth)
    ]
    assert [one.metrics["bp_f1"].value for one in found] == [0, 1]


def test_what_a_python_predictor_may_return():
    def answer(value):
        return next(live(lambda sequence: value).predict(QUERIES[1:], Context()))

    for value in ("(....)", [(5, 0)], {(0, 5)}, api.Prediction("(....)", [1, 0, 0, 0, 0, 1])):
        assert answer(value).pairs.tolist() == [[0, 5]]
    assert isinstance(answer(None), NoPrediction)
    with pytest.raises(UserError, match="id '007': partner 6 is out of range 0 to 5"):
        answer([(1, 6)])


def test_a_plug_in_adds_a_kind(toy, monkeypatch):
    write("site-packages/plug_in.py", "def unfolded(sequence):\n    return []\n")
    write("site-packages/plug_in-1.dist-info/METADATA", "Name: plug-in\nVersion: 1\n")
    write("site-packages/plug_in-1.dist-info/entry_points.txt", "[bench.models]\nunfolded = plug_in:unfolded\n")
    monkeypatch.syspath_prepend(Path("site-packages").absolute())
    run_config(TOY_TASK + "[models.unfolded]\n")
    assert result("unfolded")["coverage"]["predicted"] == 12


def test_a_python_predictor_may_return_a_matrix():
    matrix = np.zeros((6, 6))
    matrix[0, 5] = 0.4

    def answer(**settings):
        return next(live(lambda sequence: matrix, **settings).predict(QUERIES[1:], Context()))

    assert answer().pairs.tolist() == []
    assert answer(threshold=0.3).pairs.tolist() == [[0, 5]]
    assert answer().probabilities[5, 0] == pytest.approx(0.4)


class Table:
    def __init__(self, known):
        self.known = known

    def predict(self, sequence):
        return self.known.get(sequence, [])


def test_live_objects_with_one_class_and_revision_keep_their_own_scores(toy):
    write("bench.toml", TOY_TASK)
    truth = {rna.sequence: rna.pairs for rna in toy}

    def f1(known, name, results="results"):
        stored = api.evaluate(Table(known), "toy", name=name, revision="v1", config="bench.toml", results=results)
        return stored.metrics["bp_f1"].value

    assert f1(truth, "a") == 1
    assert f1({}, "b") == 0
    assert f1({}, "a", results="another project") == 0
    assert f1({}, "a") == 1  # the same name and revision in the same project is the caller's word that it is the same
