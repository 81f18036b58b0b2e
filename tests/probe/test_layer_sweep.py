"""A sweep's passes and its cache, with a real encoder that is small enough to count its work."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, TOY_TASK, bench, result, run_config, save_checkpoint, scores, toy_rnas, write

from bench.cache import cache_dir
from bench.data.sources import Sources
from bench.hashing import digest
from bench.models.base import Context
from bench.models.encoders.encoding import Encoder
from bench.models.registry import make_models
from bench.probe.settings import ProbeSettings
from bench.runner.execution import probing
from bench.runner.execution.job import Job

pytestmark = pytest.mark.xdist_group("transformers")

SIZES = {"model_type": "rnafm", "num_hidden_layers": 2, "hidden_size": 120, "intermediate_size": 16}
RNAS = toy_rnas(8)
TRAIN, VALIDATION, TEST = RNAS[:24], RNAS[24:28], [rna.query() for rna in RNAS[28:]]
TWO_PASSES = len(TRAIN) + len(RNAS)


class Interrupted(Exception):
    pass


@pytest.fixture
def encoded(monkeypatch):
    """Counts the RNAs that go through the encoder, and stops it at `stop_at`."""

    class Counter:
        count, stop_at = 0, None

    def counting(self, batch, encode=Encoder._encode_batch):
        if Counter.count == Counter.stop_at:
            raise Interrupted
        Counter.count += len(batch)
        return encode(self, batch)

    monkeypatch.setattr(Encoder, "_encode_batch", counting)
    monkeypatch.setattr("bench.probe.reduction.BLOCK_ROWS", 100)
    return Counter


def layers(layer):
    table = {"kind": "huggingface", "id": "small", "weights": "random", "architecture": SIZES, "layer": layer}
    return [model.for_task("toy", Sources()) for model in make_models("m", table).values()]


def fitted(model, **context):
    """Everything that a job learns and predicts."""
    inputs = {"protocol": "1", "model": digest(model.identity()), "revision": "", "training RNAs": "these"}
    context = Context(**context)
    probe, fit = probing.fit_probe(
        Job(model, ProbeSettings(max_epochs=1), 0, TRAIN, VALIDATION, TEST, inputs, 0, ""), context
    )
    pairs = [answer.pairs.tolist() for answer in probe.predict(TEST, context)]
    return probe.reduction.fingerprint(), probe.weights.tolist(), fit.curves, pairs


def test_all_layers_take_two_passes_at_once_keep_32_components_and_equal_single_runs(encoded):
    with ThreadPoolExecutor(3) as jobs:
        swept = list(jobs.map(fitted, layers("all")))
    assert encoded.count == TWO_PASSES
    stored = [dict(np.load(path)) for path in (cache_dir() / "layers").rglob("*.npz")]
    assert {array.shape[1] for arrays in stored for array in arrays.values() if array.ndim == 2} == {32}
    assert not (cache_dir() / "outputs").exists()
    assert swept == [fitted(*layers(layer)) for layer in range(3)]
    assert len({one[0] for one in swept}) == 3


@pytest.mark.parametrize("stop_at", [17, len(TRAIN) + 17])
def test_it_resumes_inside_either_pass(encoded, stop_at, monkeypatch):
    monkeypatch.setattr("bench.probe.layer_passes._WORK_PER_SAVE", 0)
    encoded.stop_at = stop_at
    with pytest.raises(Interrupted):
        fitted(layers("all")[0])
    encoded.stop_at = None
    resumed = [fitted(model) for model in reversed(layers("all"))]
    assert TWO_PASSES <= encoded.count <= TWO_PASSES + 8  # a block and a window were under way
    assert resumed == [fitted(*layers(layer)) for layer in (2, 1, 0)]


def test_a_layer_added_to_an_interrupted_sweep_is_summed_once_and_so_are_the_others(encoded):
    encoded.stop_at = 17
    with pytest.raises(Interrupted):
        fitted(layers([0, 1])[0])
    encoded.stop_at = None
    assert [fitted(model) for model in layers([1, 2])] == [fitted(*layers(layer)) for layer in (1, 2)]


def test_a_forced_run_makes_the_passes_again_but_only_once(encoded):
    first = [fitted(model) for model in layers("all")]
    began = time.time()
    time.sleep(0.02)  # a file's time is coarser than the clock
    assert [fitted(model, fresh_since=began) for model in layers("all")] == first
    assert encoded.count == 2 * TWO_PASSES


def test_a_damaged_or_unwritable_cache_costs_only_time(encoded, monkeypatch):
    model = layers("all")[1]
    expected = fitted(model)
    for path in list(cache_dir().rglob("*.npz"))[::2]:
        path.write_bytes(b"damaged")
    assert fitted(model) == expected
    monkeypatch.setenv("BENCH_CACHE_DIR", str(write("a-file", "") / "cache"))
    assert fitted(model) == expected


@pytest.mark.parametrize("layer", [1, [1, 2]])
@pytest.mark.parametrize("library", ["transformers", "multimolecule"])
def test_another_library_version_shares_no_embeddings_and_no_head(encoded, layer, library, monkeypatch):
    model = layers(layer)[0]
    fitted(model)
    once = encoded.count
    fitted(model)
    assert encoded.count == once
    monkeypatch.setattr(
        probing,
        "installed_version",
        lambda name, real=probing.installed_version: "0" if name == library else real(name),
    )
    fitted(model)
    assert encoded.count == 2 * once and len(list((cache_dir() / "heads").iterdir())) == 2


def test_workers_share_a_sweep_and_the_site_shows_it_beside_its_twin(toy):
    save_checkpoint("checkpoint", hidden_size=40)
    table = 'kind = "huggingface"\nid = "checkpoint"\n'
    models = f'[models.swept]\n{table}layer = "all"\n[models.last]\n{table}[models.one-hot-3]\n'
    models += f'[models.twin]\n{table}weights = "random"\nlayer = [0, -1]\n'
    run_config(TOY_TASK + QUICK + models, "--jobs", "2", "--device", "auto", "--no-audit")
    assert scores(result("swept-layer2")) == scores(result("last")) != scores(result("swept-layer1"))
    bench("build-site")
    gains = json.loads(Path("site/tasks/toy/tables/pretraining-swept-layer2.json").read_text())
    assert [(row["model"], row["twin"]) for row in gains] == [
        ("swept-layer0", "twin-layer0"),
        ("swept-layer2", "twin-layer-1"),
    ]
    for row in gains:
        f1, twin_f1 = (result(row[side])["metrics"]["bp_f1_probe"]["value"] for side in ("model", "twin"))
        assert row["added"] == pytest.approx(f1 - twin_f1, abs=1e-4) and row["ci_low"] <= row["added"] <= row["ci_high"]
    page = Path("site/models/swept-layer1.html").read_text()
    assert all(words in page for words in ("Layer by layer", "floor (one-hot-3)", "twin (random weights)"))
