"""Pair probabilities on their way from a model to its stored job."""

import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_TASK, bench, result, run_config, write
from sklearn.metrics import average_precision_score

from bench import Prediction, evaluate
from bench.data.sources import Sources
from bench.data.task_settings import TaskSettings
from bench.data.tasks import load_task
from bench.results.records import JobRecord
from bench.results.store import load
from bench.scoring.measures import Tally

MODEL = """
import sys
from pathlib import Path
import numpy as np

def predict(sequence):
    print(sequence, file=open(Path(__file__).with_name("asked"), "a"))
    path = Path(__file__).parent / "by-sequence" / f"{sequence}.npy"
    return np.load(path) if path.exists() else None

if __name__ == "__main__":
    np.savetxt(sys.argv[1], predict(sys.argv[2]))
"""
TABLES = {
    "predictions": 'kind = "predictions"\npath = "by-id"\n',
    "python": 'kind = "python"\nobject = "matrix_model:predict"\nrevision = "1"\n',
    "command": 'kind = "command"\ncommand = ["python", "matrix_model.py", "{output}", "{sequence}"]\nrevision = "1"\n',
}


def matrix(rna, true, decoy):
    """The true pairs at one height, less a little each, and one false pair of otherwise unpaired bases at another."""
    values = np.zeros((len(rna.sequence),) * 2)
    values[tuple(rna.pairs.T)] = true - 0.001 * np.arange(len(rna.pairs))
    unpaired = sorted(set(range(len(values))) - set(rna.pairs.flat))
    values[unpaired[0], unpaired[-1]] = decoy
    return values


@pytest.fixture
def matrices(toy):
    """The best threshold is 0.15 on training RNAs, and would be 0.65 on test RNAs. Returns the test RNAs' by id."""
    write("matrix_model.py", MODEL)
    for folder in ("by-id", "by-sequence"):
        Path(folder).mkdir()
    made = {rna.id: matrix(rna, 0.4, 0.12) if index % 4 else matrix(rna, 0.9, 0.62) for index, rna in enumerate(toy)}
    made[toy[0].id] = matrix(toy[0], 0.9, 0.95)
    for rna in toy:
        np.save(f"by-id/{rna.id}.npy", made[rna.id])
        np.save(f"by-sequence/{rna.sequence}.npy", made[rna.id])
    yield {rna.id: made[rna.id] for rna in toy[::4]}
    sys.modules.pop("matrix_model", None)


def job(model, results="results"):
    (path,) = Path(results).glob(f"toy/**/folds/{model}/*")
    return load(path, JobRecord)


def expected_precisions(toy, matrices):
    values = []
    for rna in sorted(toy[::4], key=lambda rna: rna.id):
        truth = np.zeros_like(matrices[rna.id])
        truth[tuple(rna.pairs.T)] = 1
        cells = np.triu_indices(len(truth), 4)
        values.append(average_precision_score(truth[cells], matrices[rna.id][cells]))
    return values


def test_every_kind_records_the_same_precisions_curve_and_threshold(toy, matrices):
    tables = "".join(f'[models.{kind}]\n{table}threshold = "validation"\n' for kind, table in TABLES.items())
    run_config(TOY_TASK + tables, "--no-audit")
    asked = Path("asked").read_text()
    Path("results").rename("first")
    bench("run-all", "--no-audit")
    assert Path("asked").read_text() == asked
    pairs = sum(len(rna.pairs) for rna in toy[::4])
    for record in [job(kind, results) for kind in TABLES for results in ("first", "results")]:
        assert record.values["bp_average_precision"] == pytest.approx(expected_precisions(toy, matrices), abs=1e-6)
        assert (record.decoding.threshold, record.decoding.chosen) == (0.15, "validation")
        curve = record.precision_recall
        assert (curve.reference, curve.correct[50], curve.predicted[50]) == (pairs, pairs, pairs + 12)
        assert record.structures == job("predictions").structures
    assert min(expected_precisions(toy, matrices)) < 1


def test_a_stated_threshold_and_an_rna_with_no_matrix(toy, matrices):
    Path(f"by-id/{toy[0].id}.npy").unlink()
    run_config(TOY_TASK + f"[models.stated]\n{TABLES['predictions']}threshold = 0.7\n", "--no-audit")
    run_config(TOY_TASK + f"[models.plain]\n{TABLES['predictions']}", "--no-audit")
    assert job("stated").decoding.model_dump() == {"fold": "all", "threshold": 0.7, "chosen": "stated"}
    assert job("plain").decoding.model_dump() == {"fold": "all", "threshold": 0.5, "chosen": "default"}
    assert sorted(job("stated").values["bp_average_precision"]) == [0] + [1] * 11
    assert result("plain")["metrics"]["bp_f1"]["value"] < result("stated")["metrics"]["bp_f1"]["value"]
    assert result("stated")["metrics"]["bp_f1"]["value"] == pytest.approx(11 / 12, abs=1e-6)


def test_test_rnas_alone_cannot_choose_a_threshold(toy, matrices):
    for path in Path("by-id").iterdir():
        if path.stem not in matrices:
            path.unlink()
    table = f'[models.mine]\n{TABLES["predictions"]}threshold = "validation"\n'
    assert "needs pair probabilities for the fold's 3 validation RNAs" in run_config(TOY_TASK + table, code=1).err
    assert "the task has none" in run_config(TOY_TASK + 'split = "none"\n' + table, code=1).err


BY_FAMILY = TOY_TASK + 'split = "family"\n[models.mine]\nkind = "predictions"\nthreshold = "validation"\n'


def test_other_folds_test_predictions_cannot_choose_a_threshold(matrices):
    assert "there is none for fold 'bulged'" in run_config(BY_FAMILY + 'path = "by-id"', code=1).err


@pytest.mark.parametrize("folder", ["{}", "fold_{}/probabilities"])
def test_each_fold_chooses_on_its_own_validation_predictions(toy, folder):
    write("bench.toml", BY_FAMILY + 'path = "folds"')
    task = load_task("toy", TaskSettings(data=Path("toy.csv"), split="family"), Sources())
    for fold, decoy in zip(task.folds, (0.12, 0.32, 0.52, 0.77), strict=True):
        inside = Path("folds", folder.format(fold.name))
        inside.mkdir(parents=True)
        for rna in task.training(fold, probe=False)[1] + fold.test:
            np.save(inside / f"{rna.id}.npy", matrix(rna, 0.9, decoy))
    bench("run-all", "--no-audit")
    assert [one["threshold"] for one in result("mine")["decoding"]] == [0.15, 0.35, 0.55, 0.8]
    assert result("mine")["metrics"]["bp_f1"]["value"] == 1


def test_own_pairs_beside_a_matrix_are_not_thresholded_and_the_matrix_gives_auc_and_calibration(toy, matrices):
    by_sequence = {rna.sequence: Prediction(rna.pairs, probabilities=matrix(rna, 0.45, 0.25)) for rna in toy}
    write("bench.toml", TOY_TASK)
    stored = evaluate(lambda sequence: by_sequence[sequence], "toy", name="own")
    assert stored.decoding == [] and stored.metric("bp_f1").value == stored.metric("shadow_auc").value == 1
    pairs, cells = (sum(map(count, toy[::4])) for count in (lambda rna: len(rna.pairs), scored_cells))
    filled = [tuple(band) for band in stored.calibration if band.cells]
    assert filled == [(0, cells - pairs - 12, 0), (0.2, 12, 0), (0.4, pairs, pairs)]


def scored_cells(rna):
    return len(np.triu_indices(len(rna.sequence), 4)[0])


def test_matrices_are_held_one_at_a_time(toy, matrices, monkeypatch):
    seen, most_alive, add = [], [], Tally.add

    def watched(self, name, given):
        seen.append(weakref.ref(given.probabilities))
        most_alive.append(sum(reference() is not None for reference in seen))
        add(self, name, given)

    monkeypatch.setattr(Tally, "add", watched)
    run_config(TOY_TASK + f"[models.worker]\n{TABLES['predictions']}", "--no-audit")
    evaluate(lambda sequence: np.load(f"by-sequence/{sequence}.npy"), "toy", name="live", config="bench.toml")
    assert len(seen) == 24 and max(most_alive) <= 2  # the one before lives until its successor takes its name
    assert job("live").values == job("worker").values


@pytest.mark.xdist_group("cluster")
def test_matrices_come_back_from_a_cluster(toy, matrices, cluster):
    run_config(TOY_TASK + f"[models.mine]\n{TABLES['predictions']}", "--scheduler", cluster.address, "--no-audit")
    assert job("mine").values["bp_average_precision"] == pytest.approx(expected_precisions(toy, matrices), abs=1e-6)
