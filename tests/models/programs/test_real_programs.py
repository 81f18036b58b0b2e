"""The built-in programs, really installed, against their makers' own commands. This downloads over a gigabyte."""

import json
import os
import time
from pathlib import Path

import pytest
from helpers import write
from making import model

from bench.models.base import Context
from bench.models.programs.process import run_program
from bench.structure import Prediction, Query, from_brackets, writers

pytestmark = [
    pytest.mark.skipif(
        not (os.environ.get("CI") or os.environ.get("BENCH_TEST_PROGRAMS")), reason="set BENCH_TEST_PROGRAMS=1"
    ),
    pytest.mark.xdist_group("programs"),
]

RNAS = [
    Query("trna", "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"),
    Query("hairpin", "GGGAGCUCAACUCUUCGGAGUUGAGCUCCC"),
    Query("knot", "GGCGCAGUGGGCUAGCGCCACUCAAAAGGCCCAU"),
]
WITH_IUPAC = Query("iupac", "GGGAGCUCAACUCURYGGAGUUGAGCUCCC")


@pytest.fixture(autouse=True)
def _one_cache(_isolated, tmp_path_factory, monkeypatch):
    """The environments are built once. BENCH_TEST_PROGRAMS may name a cache that already holds them."""
    named = Path(os.environ.get("BENCH_TEST_PROGRAMS", ""))
    monkeypatch.setenv("BENCH_CACHE_DIR", str(named if named.is_absolute() else tmp_path_factory.getbasetemp()))


def both_ways(name, package, arguments):
    """The built-in's answers, the last for an RNA with IUPAC codes, and what the makers' command prints."""
    built_in, context = model(name), Context()
    decoys = [write(file, "the user's own") for file in ("TrainSetAB.pth", "def.conf", RNAS[0].sequence)]
    built_in.set_up(context)
    assert f"{package}=={context.packages[package]}" in built_in.requires + built_in.no_deps
    answers = list(built_in.predict([*RNAS, WITH_IUPAC], context))
    assert all(len(answer.pairs) >= 5 for answer in answers[:-1])
    for decoy in decoys:  # the makers' commands would read them
        decoy.unlink()
    write("rnas.fa", writers.fasta(RNAS))
    return answers, run_program(arguments, 1800, variables=built_in.variables()).decode().splitlines()


def pairs_in(lines):
    return [from_brackets(line.split()[0]).tolist() for line in lines]


def test_mxfold2():
    answers, lines = both_ways("mxfold2", "mxfold2", ["mxfold2", "predict", "rnas.fa"])
    assert [answer.pairs.tolist() for answer in answers[:-1]] == pairs_in(lines[2::3])
    assert isinstance(answers[-1], Prediction)


def test_efold():
    answers, _ = both_ways("efold", "efold", ["efold", "-f", "rnas.fa", "-o", "folded.json"])
    folded = json.loads(Path("folded.json").read_text())
    assert [answer.pairs.tolist() for answer in answers[:-1]] == pairs_in(folded.values())
    assert "reads only A, C, G and U" in answers[-1].detail


def test_squarna():
    answers, lines = both_ways("squarna", "SQUARNA", ["SQUARNA", "i=rnas.fa", "t=1"])
    assert [answer.pairs.tolist() for answer in answers[:-1]] == pairs_in(line for line in lines if "\t#1\t" in line)


def test_mxfold2_is_retrained_from_scratch_and_its_own_weights_are_left_alone(toy):
    retrained = model("mxfold2-retrained")
    retrained.train = [*retrained.train, "--epochs=1"]
    retrained.set_up(Context())
    (shipped,) = retrained.prefix().glob("lib/*/site-packages/mxfold2/models/TrainSetAB.pth")
    before = shipped.read_bytes()
    retrained.fit(toy[::6], toy[1:2], Context(fresh_since=time.time()))
    assert shipped.read_bytes() == before
    conf = retrained._trained / "model.conf"
    assert "TrainSetAB" not in conf.read_text()
    write("rnas.fa", writers.fasta(RNAS))
    printed = run_program(["mxfold2", "predict", f"@{conf}", "rnas.fa"], 1800, variables=retrained.variables())
    write("model.pth", "the user's own, beside the config")
    answers = retrained.predict(RNAS, Context())
    assert [answer.pairs.tolist() for answer in answers] == pairs_in(printed.decode().splitlines()[2::3])
