"""Which layers and checkpoints of a series are listed, their tables, and which results are twins or readings."""

import json
from dataclasses import replace

import pytest
from helpers import ROOT, bench

from bench.analysis.board import Board
from bench.analysis.series import readings, twins
from bench.results.schema import Encoder, Result, Series
from bench.results.store import load
from bench.tables.task import series_table

FLOOR = load(ROOT / "results" / "atlas" / "one-hot-3.json", Result)


def layer(number, *validation, table="m", step=None, test=0.5, untrained=False, revision="r", readout=None, **settings):
    """The floor's result, passed off as a layer with this validation F1 in each fold."""
    result = FLOOR.model_copy(deep=True)
    parts = [table, readout, step and f"step{step}", None if number is None else f"layer{number}"]
    model = result.model
    model.name, model.role, model.readout = "-".join(filter(None, parts)), None, readout
    model.revision, model.settings = f"{revision}{step}", {"layer": number, "id": f"run/{step}", **settings}
    model.series = Series(name=table, step=step, layer=number)
    depth = 3 if number is None else number
    model.encoder = Encoder(layer=depth, last_layer=3, untrained=untrained, architecture="a", weights=f"{table}{step}")
    result.metrics["bp_f1_probe"] = replace(result.headline(), value=test)
    result.training = [
        FLOOR.training[0].model_copy(update={"fold": str(fold), "threshold_f1": [0, f1, 0]})
        for fold, f1 in enumerate(validation)
    ]
    return result


def listed(*results):
    """With why."""
    board = Board("atlas", results)
    return {result.model.name: board.why_listed(result) for result in board.listed}


def names(results):
    return [result.model.name for result in results]


def test_the_last_layer_and_the_best_on_validation_are_listed_whatever_the_test_scores():
    assert listed(layer(0, 0.4, test=0.9), FLOOR, layer(1, 0.6, test=0.1), layer(2, 0.5), layer(3, 0.3)) == {
        "one-hot-3": [],
        "m-layer1": ["best of 4 layers on validation RNAs"],
        "m-layer3": ["last layer"],
    }


def test_a_series_that_stops_short_does_not_claim_the_last_layer():
    why = ["deepest layer scored", "best of 2 layers on validation RNAs"]
    assert listed(layer(0, 0.5), layer(2, 0.5)) == {"m-layer2": why}


@pytest.mark.parametrize("second_fold, expected", [(0.6, ["m-layer1", "m-layer3"]), (0.4, ["m-layer3"])])
def test_folds_must_agree_since_each_validates_on_the_others_test_rnas(second_fold, expected):
    assert list(listed(layer(1, 0.9, second_fold), layer(2, 0.5, 0.5), layer(3, 0.1, 0.1))) == expected


def test_a_layer_left_from_other_weights_or_with_missing_folds_is_not_the_best():
    partial = layer(2, 0.9)
    partial.partial = True
    assert listed(layer(0, 0.9, revision="old"), layer(1, 0.5), partial, layer(3, 0.4)) == {
        "m-layer0": ["deepest layer scored"],
        "m-layer1": ["best of 2 layers on validation RNAs"],
        "m-layer3": ["last layer"],
    }


def test_checkpoints_go_by_their_number_and_each_reading_is_a_series_of_its_own():
    probes = [layer(None, f1, step=step) for step, f1 in ((900, 0.6), (80, 0.2), (1000, 0.5))]
    maps = [layer(None, step=step, readout="dependency") for step in (80, 900, 1000)]
    for result, f1 in zip(maps, (0.3, 0.2, 0.1), strict=True):
        result.validation_f1 = {"test": f1}
    best, last = ["best of 3 checkpoints on validation RNAs"], ["last checkpoint"]
    assert listed(*probes, *maps) == {
        "m-step900": best,
        "m-step1000": last,
        "m-dependency-step80": best,
        "m-dependency-step1000": last,
    }


def test_with_no_validation_scores_only_the_last_checkpoint_is_listed():
    assert listed(layer(None, step=1, test=0.9), layer(None, step=2)) == {"m-step2": ["last checkpoint"]}


def test_checkpoints_with_layers_have_one_best_and_a_line_for_each_of_the_other():
    results = [layer(number, 0.1 * number / step, step=step, test=step / 10) for step in (2, 1) for number in (3, 2)]
    assert listed(*results) == {
        "m-step1-layer3": ["best of 4 checkpoints and layers on validation RNAs"],
        "m-step2-layer3": ["last checkpoint", "last layer"],
    }
    board = Board("atlas", results)
    table = series_table({board: board.series}, "step")
    assert [(row["layer"], row["step"], row["f1"]) for row in table.records] == [
        (2, 1, 0.1),
        (2, 2, 0.2),
        (3, 1, 0.1),
        (3, 2, 0.2),
    ]
    assert ["m, layer 2" in group.title for group in table.groups] == [True, False]


def test_a_validation_f1_of_0_is_shown():
    board = Board("atlas", [layer(None, 0.0, step=1)])
    assert series_table({board: board.series}, "step").data_frame().validation_f1.tolist() == [0]


def test_bench_table_gives_every_layer_of_a_series():
    chosen = "table", "--results", ROOT / "results", "--task", "atlas", "--format", "json"
    rows = json.loads(bench(*chosen, "--model", "rnafm-untrained", "--by", "layer").out)
    stored = [load(ROOT / f"results/atlas/rnafm-untrained-layer{row['layer']}.json", Result) for row in rows]
    assert [row["layer"] for row in rows] == [0, 4, 8, 12]
    assert [(row["f1"], row["ci_low"], row["validation_f1"]) for row in rows] == [
        (one.headline().value, one.headline().ci_low, max(one.training[0].threshold_f1)) for one in stored
    ]
    assert "none of these results has several checkpoints" in bench(*chosen, "--by", "step", code=2).err


def test_the_readings_of_one_set_of_weights():
    shallow, deep, bases = layer(1, 0.5), layer(3, 0.5), layer(1, 0.5, readout="with-bases")
    dependency, other = layer(None, readout="dependency"), layer(3, 0.5, table="other")
    results = [deep, shallow, bases, dependency, other, FLOOR]
    assert readings(bases, results) == {"probe": shallow, "with-bases": bases, "dependency": dependency}
    assert readings(dependency, results)["probe"] is deep
    assert readings(FLOOR, results) == {}


def test_twins_differ_in_their_weights_alone():
    trained, twin = layer(3, 0.5), layer(3, 0.5, table="twin", untrained=True, seed=1)
    other_layer = layer(2, 0.5, table="twin", untrained=True)
    other_alphabet = layer(3, 0.5, table="dna", untrained=True, alphabet="dna")
    other_probe, other_shape = (layer(3, 0.5, table=name, untrained=True) for name in ("hasty", "wide"))
    other_probe.provenance.probe["max_epochs"] = 1
    other_shape.model.encoder.architecture = "b"
    pairs = twins(
        [layer(3, readout="dependency"), other_layer, twin, other_alphabet, trained, other_probe, other_shape, FLOOR]
    )
    assert [names(pair) for pair in pairs] == [["m-layer3", "twin-layer3"]]
