import math
import weakref

import numpy as np
import pytest
import torch
from helpers import toy_rnas
from pytest import approx
from scipy.special import logit
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from bench.errors import UserError
from bench.models.base import Context, Model
from bench.models.baselines.one_hot import OneHot, one_hot
from bench.probe.backend import TorchBackend, TrainingExample, initial_weights, make_backend
from bench.probe.builds import usable_builds
from bench.probe.fitting import decode, fit_probe, prepare_probe
from bench.probe.head import PairHead, summed_loss
from bench.probe.passes import BLOCK_ROWS
from bench.probe.settings import ProbeSettings
from bench.probe.training import train_head
from bench.scoring.probabilities import THRESHOLDS
from bench.structure import Query, Rna, as_pairs

BUILDS = ["avx512", "avx2", "portable"]
INPUTS = {"protocol": "1", "revision": "", "training RNAs": "these"}
SHORT = [Query("a", "G"), Query("b", "GAAC")]


def backend(name):
    if name != "torch" and name not in usable_builds():
        pytest.skip(f"the {name} kernel is not built, or this processor cannot run it")
    return make_backend(name)


def example(length, seed=0):
    dice = np.random.default_rng([length, seed])
    pairs = [(i, length - 1 - i) for i in range(length // 2) if not i or dice.random() < 0.5]
    return TrainingExample(dice.normal(size=(length, 32)).astype(np.float32), as_pairs(pairs))


def test_the_head_has_the_protocols_size():
    assert sum(parameter.numel() for parameter in PairHead().parameters()) == 16_017
    assert 1 + sum(2 * block.spatial.dilation[0] for block in PairHead().blocks) == 31


def test_the_loss_covers_the_pairs_more_than_three_apart():
    assert summed_loss(torch.zeros(7, 7), torch.ones(7, 7)).item() == approx(6 * np.log(2))
    assert [example(length).candidates for length in (4, 5, 7)] == [0, 1, 6]


@pytest.mark.parametrize("length", [5, 6, 7, 8, 9, 12, 16, 17, 23, 31, 32, 33, 47, 64, 65, 131, 512])
def test_each_kernel_matches_the_definition_in_double_precision(length):
    weights = initial_weights(1) + np.random.default_rng(0).normal(0, 0.1, 16_017).astype(np.float32)
    given, definition = example(length), TorchBackend()
    definition.load(weights.astype(np.float64))
    exact = TrainingExample(given.features.astype(np.float64), given.pairs)
    logits, (loss, gradient) = definition.logits(exact.features), definition.loss_and_gradient(exact)
    ends = np.cumsum([parameter.numel() for parameter in PairHead().parameters()])[:-1]
    for build in usable_builds() or pytest.skip("no kernel is built"):
        kernel = backend(build)
        kernel.load(weights)
        np.testing.assert_allclose(kernel.logits(given.features), logits, atol=2e-5)
        our_loss, our_gradient = kernel.loss_and_gradient(given)
        assert our_loss == kernel.loss(given) == approx(loss, rel=1e-5)
        for ours, theirs in zip(np.split(our_gradient, ends), np.split(gradient, ends), strict=True):
            # The second term is for biases, whose gradients are sums that cancel wholly or nearly.
            tolerance = 1e-4 * np.abs(theirs).max() + 2e-7 * np.abs(gradient).max()
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", [*BUILDS, "torch"])
def test_an_rnas_logits_do_not_depend_on_the_rnas_around_it(name):
    head = backend(name)
    head.load(initial_weights(0))
    alone = head.logits(example(21).features)
    for length in (90, 7):  # these leave their values in the kernel's memory
        head.loss_and_gradient(example(length))
        assert np.array_equal(head.logits(example(21).features), alone)
    assert np.array_equal(alone, alone.T)


def fitted(name, threads=1, seed=0, **settings):
    rnas = toy_rnas()
    train, validation = [rna for index, rna in enumerate(rnas) if index % 6], rnas[::6]
    floor, how = OneHot(kind="one-hot", window=3), ProbeSettings(backend=backend(name).name, **settings)
    anew = Context(threads, seed=seed, forced_since=math.inf)
    return fit_probe(floor, how, train, validation, SHORT, INPUTS, anew)


@pytest.mark.parametrize("name", [*BUILDS, "torch"])
def test_training_gives_the_same_weights_on_any_number_of_threads(name):
    one, three, other_seed = (fitted(name, *how, max_epochs=2)[0].weights for how in ((1, 0), (3, 0), (1, 1)))
    assert np.array_equal(one, three) and not np.array_equal(one, other_seed)


def test_training_on_the_kernel_follows_a_plain_pytorch_loop():
    train, validation = [example(length) for length in range(10, 22)], [example(15, seed=1)]
    head = PairHead(0)
    optimiser = torch.optim.AdamW(head.parameters(), lr=3e-3, weight_decay=0.01)

    def loss(examples):
        losses = (summed_loss(head(torch.from_numpy(one.features)), torch.from_numpy(one.paired())) for one in examples)
        return sum(losses) / sum(one.candidates for one in examples)

    expected = []
    for epoch in range(3):
        order = np.random.RandomState([0, epoch]).permutation(12)
        for batch in (order[:8], order[8:]):
            optimiser.zero_grad()
            loss([train[index] for index in batch]).backward()
            optimiser.step()
        expected.append(loss(validation).item())
    _, fit = train_head(make_backend("auto"), train, validation, ProbeSettings(max_epochs=3), Context())
    assert fit.curves["validation_loss"] == approx(expected, rel=1e-4)


def test_training_stops_after_four_epochs_without_enough_improvement_and_keeps_the_best():
    class Scripted(TorchBackend):
        losses, seen = iter([0.5, 0.4, 0.39995, 0.41, 0.42, 0.43, 0.1]), []

        def loss(self, example):
            self.seen.append(self.head.output.bias.item())
            return next(self.losses)

    weights, fit = train_head(Scripted(), [example(9)], [example(5)], ProbeSettings(), Context())
    assert (fit.epochs, fit.best_epoch, weights[-1]) == (6, 3, Scripted.seen[2])


def test_the_probe_learns_and_takes_the_best_validation_threshold():
    probe, fit = fitted(usable_builds()[0] if usable_builds() else "torch")
    assert fit.threshold_f1[THRESHOLDS.index(fit.threshold)] == max(fit.threshold_f1) > 0.5
    assert [len(one.pairs) for one in probe.predict(SHORT, Context())] == [0, 0]


def test_decoding_is_greedy_over_canonical_pairs_at_least_four_apart():
    sequence, logits = "GGAANCUCAAC", np.full((11, 11), -9.0)
    chances = {(0, 5): 0.8, (0, 7): 0.7, (1, 7): 0.6, (2, 6): 0.3, (3, 6): 0.99, (2, 8): 0.99, (4, 10): 0.99}
    for cell, chance in chances.items():
        logits[cell] = logit(chance)
    decoded = decode(sequence, logits)
    assert decoded.above(0.05).tolist() == [[0, 5], [1, 7], [2, 6]]
    assert decoded.above(0.65).tolist() == [[0, 5]]


def reduced(vectors_of, lengths):
    """All rows of a representation that gives `vectors_of(n)` for RNA n."""

    class Given(Model):
        cached = False

        def embed(self, queries, context):
            return (vectors_of(int(query.id)) for query in queries)

    rnas = [Rna(str(number), "A" * length, as_pairs([])) for number, length in enumerate(lengths)]
    return np.vstack(list(prepare_probe(Given(kind="given"), rnas, [], [], INPUTS, Context()).values()))


def test_the_reduction_is_scikit_learns_scaler_and_pca():
    dice = np.random.default_rng(0)
    data = dice.normal(size=(9000, 300)) @ dice.normal(size=(300, 300)) * dice.random(300) + 100
    data[:, 7] = 3.3
    ours = reduced(np.split(data, 90).__getitem__, [100] * 90)
    theirs = PCA(32, svd_solver="full").fit_transform(StandardScaler().fit_transform(data))
    np.testing.assert_allclose(ours, theirs / theirs.std(axis=0), atol=1e-4)


def test_the_floor_has_28_components_and_zeros_for_the_rest():
    assert one_hot("AN", 1).tolist() == [[0] * 4 + [1, 0, 0, 0] + [0] * 4, [1, 0, 0, 0] + [0] * 8]
    dice = np.random.default_rng(0)
    embeddings = [one_hot("".join(dice.choice(list("ACGU"), 50)) + "N" * (not n), 3) for n in range(100)]
    assert reduced(embeddings.__getitem__, map(len, embeddings)).var(axis=0) == approx([1] * 28 + [0] * 4, abs=1e-3)


def test_the_reduction_streams(monkeypatch):
    alive, most = weakref.WeakSet(), []

    def watching(array, convert=torch.from_numpy):
        alive.add(tensor := convert(array))
        most.append(len(alive))
        return tensor

    monkeypatch.setattr(torch, "from_numpy", watching)
    reduced(lambda number: np.random.default_rng(number).normal(size=(512, 8)), [512] * 100)
    assert len(most) == 200 and max(most) <= 2 * BLOCK_ROWS / 512


def test_a_representation_may_reuse_its_buffer():
    data, buffer = np.random.default_rng(0).normal(size=(20, 10, 6)), np.empty((10, 6))
    assert np.array_equal(
        reduced(lambda n: np.add(data[n], 0, out=buffer), [10] * 20), reduced(data.__getitem__, [10] * 20)
    )


@pytest.mark.parametrize(
    "odd, message",
    [
        (np.ones((5, 4)), r"of '2' has shape \(5, 4\), not \(5, 3\)"),
        (np.ones((6, 3)), r"of '2' has shape \(6, 3\), not \(5, 3\)"),
        (np.full((5, 3), np.inf), "of '2' holds NaN or infinity"),
    ],
)
def test_a_bad_embedding_is_named(odd, message):
    with pytest.raises(UserError, match=message):
        reduced(lambda number: odd if number == 2 else np.eye(5, 3), [5] * 4)


@pytest.mark.parametrize("key", ["layer", "with_bases"])
def test_a_plug_ins_own_key_of_one_of_our_names_keeps_its_vectors_apart(key):
    class PlugIn(Model):
        layer: int = 0
        with_bases: int = 0

        def embed(self, queries, context):
            return (one_hot(query.sequence, getattr(self, key)) for query in queries)

    features = (prepare_probe(PlugIn(kind="own", **{key: n}), toy_rnas(), [], [], INPUTS, Context()) for n in (1, 2))
    assert [np.vstack(list(one.values())).any(axis=0).sum() for one in features] == [11, 19]
