"""A task whose truth is reactivities, from each kind of prediction to the verified result."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TOY_TASK, bench, result, run_config, write
from pytest import approx
from scipy.stats import pearsonr

from bench import load_results
from bench.scoring.metrics import Evidence
from bench.scoring.reactivity import pooled_correlation
from bench.structure.pairs import shadow

TASK = '[tasks.probed]\ndata = "probed.jsonl"\nreagent = "1M7"\n'
MODELS = """
import numpy as np
import bench

def matrix(sequence):
    path = f"matrices/{sequence}.npy"
    return np.load(path) if sequence not in open("left-out").read().split() else None

def structure(sequence):
    return [(0, len(sequence) - 1), (1, len(sequence) - 2)]

def bases(sequence):
    return bench.Prediction(paired=[base == "G" for base in sequence])
"""


@pytest.fixture
def probed(toy):
    """Each RNA with its reactivities, and the probabilities of being unpaired that its matrix gives."""
    dice, rows, lines = np.random.default_rng(0), [], []
    Path("matrices").mkdir()
    for rna in toy:
        size = len(rna.sequence)
        reactivity = (1 - shadow(rna.pairs, size) + dice.normal(0, 0.4, size)).round(3)
        reactivity[:2] = np.nan
        matrix = np.zeros((size, size))
        matrix[tuple(rna.pairs.T)] = dice.random(len(rna.pairs))
        np.save(f"matrices/{rna.sequence}.npy", matrix)
        rows.append((rna, reactivity, 1 - (matrix + matrix.T).sum(axis=1)))
        values = np.nan_to_num(reactivity, nan=-999).tolist()
        lines.append(json.dumps({"id": rna.id, "sequence": rna.sequence, "family": rna.family, "reactivity": values}))
    write("probed.jsonl", "\n".join(lines))
    write("probing_models.py", MODELS)
    write("left-out", "")
    yield rows
    sys.modules.pop("probing_models", None)


def python(*names):
    return "".join(f'[models.{name}]\nkind = "python"\nobject = "probing_models:{name}"\n' for name in names)


def by_family(rows):
    groups = {}
    for rna, reactivity, unpaired in rows:
        groups.setdefault(rna.family, []).append(np.array([reactivity, unpaired])[:, ~np.isnan(reactivity)])
    return {family: pearsonr(*np.hstack(members))[0] for family, members in groups.items()}


def test_each_kind_of_prediction_against_scipy(probed):
    run_config(TASK + python("matrix", "structure", "bases"))
    ends = [(rna, y, np.r_[0, 0, np.ones(len(y) - 4), 0, 0]) for rna, y, _ in probed]
    letters = [(rna, y, np.array([base != "G" for base in rna.sequence])) for rna, y, _ in probed]
    for name, rows in (("matrix", probed), ("structure", ends), ("bases", letters)):
        stored = result(name, "probed")
        assert stored["metrics"]["reactivity_r"]["value"] == approx(np.mean([*by_family(rows).values()]), abs=1e-6)
        each = np.mean([pearsonr(y[2:], x[2:])[0] if np.ptp(x[2:] * 1.0) else 0 for _, y, x in rows])
        assert stored["metrics"]["reactivity_r_per_rna"]["value"] == approx(each, abs=1e-5)
        assert stored["unpaired_from"] == name and "bp_f1" not in stored["metrics"]
    assert bench("verify").out.count("from counts and structures") == 3
    assert load_results()[0].frame().columns.tolist() == ["family", "length", "answered", "reactivity_r"]
    committed = Path("results/probed/matrix.json").read_text()
    assert not any(rna.sequence in committed for rna, _, _ in probed)


def test_an_rna_with_no_prediction_gets_its_familys_mean_prediction_and_a_family_with_none_scores_0(probed):
    (missing, reactivity, _), *others = probed[:12]
    write("left-out", " ".join(rna.sequence for rna, _, _ in [probed[0], *probed[-12:]]))
    run_config(TASK + python("matrix"))
    found = result("matrix", "probed")["metrics"]["reactivity_r"]
    assert found["over_predicted"] == approx(np.mean([*by_family(probed[1:-12]).values()]), abs=1e-6)
    mean = np.concatenate([unpaired[2:] for _, _, unpaired in others]).mean()
    filled = by_family([(missing, reactivity, np.full(len(reactivity), mean)), *probed[1:-12]])
    assert found["value"] == approx(np.mean([*filled.values(), 0]), abs=1e-6)
    assert "1 of 1 results hold" in bench("verify").out


def test_a_result_that_was_stored_without_its_unpredicted_bases_keeps_its_score():
    (stored,) = (one for one in load_results(ROOT / "tests/fixtures/format-3") if one.task.name == "probed")
    assert stored.scores().mean(stored.task.headline_metric, "family") == stored.headline().value
    known = Evidence(stored.rnas.evidence | {"answered": np.arange(24) > 0})
    whole, scaled = (
        pooled_correlation(one, np.ones(24, bool), np.zeros(24, int)) for one in (stored.rnas.evidence, known)
    )
    assert scaled == approx(whole * 23 / 24)


def test_an_rna_with_under_two_measured_bases_has_no_correlation_of_its_own_but_is_pooled(probed):
    rows = [json.loads(line) for line in Path("probed.jsonl").read_text().splitlines()]
    for row, (_, reactivity, _), kept in zip(rows, probed, (2, 3), strict=False):
        reactivity[kept:] = np.nan
        row["reactivity"] = np.nan_to_num(reactivity, nan=-999).tolist()
    write("probed.jsonl", "\n".join(map(json.dumps, rows)))
    run_config(TASK + python("matrix"))
    (stored,) = load_results()
    assert stored.frame().reactivity_r.loc[lambda r: r.isna()].index.tolist() == sorted(row["id"] for row in rows[:2])
    each = stored.metrics["reactivity_r_per_rna"]
    assert each.n == len(probed) - 2
    assert each.value == approx(np.mean([pearsonr(y[2:], x[2:])[0] for _, y, x in probed[2:]]), abs=1e-5)
    assert stored.headline().value == approx(np.mean([*by_family(probed).values()]), abs=1e-6)
    assert "1 of 1 results hold" in bench("verify").out


def test_verify_catches_an_edited_sum(probed):
    run_config(TASK + python("matrix"))
    stored = result("matrix", "probed")
    stored["rnas"]["values"]["sum_xy"][0] += 0.5
    write("results/probed/matrix.json", json.dumps(stored))
    assert "metrics.reactivity_r.value is" in bench("verify", code=1).out


def test_a_number_for_each_base_cannot_be_scored_on_pairs(probed):
    assert "no pairs, but toy is scored on pairs" in run_config(TOY_TASK + python("bases"), code=1).err
    assert not Path("results/toy/bases.json").exists()
