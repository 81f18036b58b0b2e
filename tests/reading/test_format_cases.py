"""Made-up files in the forms that real tools write. Each folder of cases/ says what its right answer is."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bench.cli import application
from bench.errors import UserError

CASES = Path(__file__).parent / "cases"
# Where a case allows a refusal and we give one: what it must say, and the option that settles it, if one does.
REFUSALS = {
    "dotknot-report": ("2 structures that differ", ["--structure", "last"]),
    "linearpartition-prefix": ("numbered in the reference's order", []),
    "linearpartition-one-file": ("several unnamed lists", []),
    "simrna-layers": ("may be layers of one structure", ["--structure", "joined"]),
    "sqrt-probability-rows": ("seem to be square roots of probabilities", ["--square-roots"]),
    "squarna-restraints-before-reference": ("2 structures that differ", ["--reference-structure", "last"]),
    "truth-beside-predicted-label": ("may be the truth", ["--structure", "predicted_label"]),
    "truth-column-scored": ("'pred_structure'", ["--column", "structure=pred_structure"]),
    "truth-line-above-prediction": ("may be the truth", ["--structure", "2"]),
    "unclosed-quote": ("line 2: a quotation mark opens", []),
    "zero-based-unnoticed": ("seem to count from 0", ["--index-base", "0"]),
}
# These are refused in the words that the case gives.
REFUSED_BY_NAME = ("dreem-json", "kaggle-submission", "predicted-other-reagent", "seismic-position-table")


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.iterdir()))
def test_the_case(name, monkeypatch):
    monkeypatch.chdir(CASES / name)
    case = tomllib.loads(Path("case.toml").read_text())
    arguments = ["score", *case["args"], "--json"]
    if name in REFUSALS:
        assert "may_refuse" in case
        cause, option = REFUSALS[name]
        message = str(CliRunner().invoke(application(["score"]), arguments).exception)
        assert cause in message
        if not option:
            return
        assert option[0] in message
        arguments += option
    done = CliRunner().invoke(application(["score"]), arguments)
    if name in REFUSED_BY_NAME:
        assert isinstance(done.exception, UserError) and re.search(case["names"], str(done.exception), re.I | re.S)
        return
    assert not done.exception
    scored = json.loads(done.stdout)
    assert scored["coverage"]["predicted"] == case.get("predicted", 3)
    if "r" in case:
        assert scored["metrics"]["reactivity_r"]["value"] == pytest.approx(case["r"], abs=1e-6)
        return
    # With no right answer given, these are the first stems of three RNAs that have 10, 9 and 10 pairs.
    f1 = case.get("f1", (12 / 16 + 10 / 14 + 10 / 20) / 3)
    assert scored["metrics"]["bp_f1"]["value"] == pytest.approx(f1, abs=1e-6)
