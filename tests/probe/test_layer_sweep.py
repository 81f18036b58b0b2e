"""A sweep's passes and its cache, with a real encoder that is small enough to count its work."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from helpers import QUICK, TOY_TASK, result, run_config, save_checkpoint, scores, toy_rnas, write

from bench import load_results
from bench.analysis.series import twins
from bench.cache import cache_dir
from bench.data.sources import Sources
from bench.models.base import Context
from bench.models.encoders.encoding import Encoder
from bench.models.registry import make_models
from bench.probe import passes
from bench.probe.fitting import fit_probe
from bench.probe.settings import ProbeSettings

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

    def counting(self, batch, encode=Encoder._encode, **padding):
        if Counter.count == Counter.stop_at:
            raise Interrupted
        Counter.count += len(batch)
        return encode(self, batch, **padding)

    monkeypatch.setattr(Encoder, "_encode", counting)
    monkeypatch.setattr("bench.probe.passes.BLOCK_ROWS", 100)
    return Counter


def layers(layer, **keys):
    table = {"kind": "huggingface", "id": "small", "weights": "random", "architecture": SIZES, "layer": layer}
    return [model.for_task("toy", Sources()) for model in make_models("m", table | keys).values()]


def fitted(model, **context):
    """Everything that a job learns and predicts."""
    inputs, context = {"protocol": "1", "revision": "", "training RNAs": "these"}, Context(**context)
    probe, fit = fit_probe(model, ProbeSettings(max_epochs=1), TRAIN, VALIDATION, TEST, inputs, context)
    pairs = [answer.pairs.tolist() for answer in probe.predict(TEST, context)]
    features = np.vstack([probe.features[rna.query()] for rna in RNAS])
    return features.tobytes(), probe.weights.tolist(), fit.curves, pairs, context.parameter_count


def test_all_layers_take_two_passes_at_once_keep_32_components_and_equal_single_runs(encoded):
    with ThreadPoolExecutor(3) as jobs:
        swept = list(jobs.map(fitted, layers("all")))
    assert encoded.count == TWO_PASSES
    stored = [dict(np.load(path)) for path in (cache_dir() / "layers").rglob("*.npz")]
    assert {array.shape[1] for arrays in stored for array in arrays.values() if array.ndim == 2} == {32}
    assert swept == [fitted(*layers(layer)) for layer in range(3)]
    assert len({one[0] for one in swept}) == 3


@pytest.mark.parametrize("stop_at", [17, len(TRAIN) + 17])
def test_it_resumes_inside_either_pass(encoded, stop_at, monkeypatch):
    monkeypatch.setattr("bench.probe.passes._SECONDS_BETWEEN_SAVES", 0)
    encoded.stop_at = stop_at
    with pytest.raises(Interrupted):
        fitted(layers("all")[0])
    encoded.stop_at = None
    resumed = [fitted(model) for model in reversed(layers("all"))]
    assert TWO_PASSES <= encoded.count <= TWO_PASSES + 10  # a block or two were under way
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
def test_another_library_version_shares_no_embeddings(encoded, layer, library, monkeypatch):
    model = layers(layer)[0]
    fitted(model)
    once = encoded.count
    fitted(model)
    assert encoded.count == once
    monkeypatch.setattr(
        passes,
        "installed_version",
        lambda name, real=passes.installed_version: "0" if name == library else real(name),
    )
    fitted(model)
    assert encoded.count == 2 * once


def test_workers_share_a_sweep_whose_layers_find_their_twins(toy):
    network, _ = save_checkpoint("checkpoint", hidden_size=40)
    table = 'kind = "huggingface"\nid = "checkpoint"\n'
    models = f'[models.swept]\n{table}layer = "all"\n[models.last]\n{table}[models.one-hot-3]\n'
    models += f'[models.twin]\n{table}weights = "random"\nlayer = [0, -1]\n'
    run_config(TOY_TASK + QUICK + models, "--jobs", "2", "--device", "auto", "--no-audit")
    assert scores(result("swept-layer2")) == scores(result("last")) != scores(result("swept-layer1"))
    found = [(one.model.name, twin.model.name) for one, twin in twins(load_results())]
    assert sorted(found) == [
        ("last", "twin-layer-1"),
        ("swept-layer0", "twin-layer0"),
        ("swept-layer2", "twin-layer-1"),
    ]
    assert {one.model.parameter_count for one in load_results()} == {None, sum(map(torch.numel, network.parameters()))}


def test_threads_change_no_digit(encoded):
    alone = fitted(layers("all")[1])
    assert fitted(layers("all")[1], threads=3, fresh_since=time.time() + 60, forced_since=time.time() + 60) == alone


def test_one_layer_takes_one_pass_on_the_cpu_and_two_that_keep_no_vectors_elsewhere(encoded):
    fitted(*layers(1, device="cpu:0"))  # any name but "cpu" takes a GPU's path
    assert not list(cache_dir().rglob("vectors*"))
    encoded.count = 0
    fitted(*layers(1))
    assert encoded.count == len(RNAS)


def test_with_the_bases_shares_the_passes_and_replaces_the_last_four_components(encoded):
    standard, with_bases, *_ = (
        np.frombuffer(fitted(one)[0], "f4").reshape(-1, 32) for one in layers([1, 2], with_bases=True)
    )
    assert encoded.count == TWO_PASSES and np.array_equal(standard[:, :28], with_bases[:, :28])
    assert "".join("ACGU"[base] for base in with_bases[:, 28:].argmax(axis=1)) == "".join(rna.sequence for rna in RNAS)
    trained_on = with_bases[: sum(len(rna.sequence) for rna in TRAIN), 28:]
    np.testing.assert_allclose([trained_on.mean(axis=0), trained_on.std(axis=0)], [[0] * 4, [1] * 4], atol=1e-5)
