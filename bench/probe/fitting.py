"""Putting a trained probe on a representation, for one job."""

import hashlib
from collections.abc import Sequence

import numpy as np

from bench.cache import ArrayCache
from bench.hashing import digest
from bench.machine import installed_version
from bench.models.base import Context, Fit, Model, Predictor
from bench.models.baselines.one_hot import one_hot
from bench.models.encoders.language_model import WithBases
from bench.probe.passes import LIBRARIES, Passes
from bench.probe.probe import Probe
from bench.probe.settings import ProbeSettings
from bench.structure import Floats, Query, Rna


def prepare_probe(
    model: Model,
    train: Sequence[Rna],
    validation: Sequence[Rna],
    test: Sequence[Query],
    inputs: dict[str, str],
    context: Context,
) -> dict[Query, Floats]:
    """Each RNA's features. This is all that needs the model itself, and it is left in the cache.

    The runner first calls it with the machine to itself, so that the probes can then train side by side.
    """
    known = [rna.query() for rna in train]
    features = Passes(model, known, inputs, context).features(known, [rna.query() for rna in validation], test)
    return _beside_the_bases(features, known) if isinstance(model, WithBases) and model.with_bases else features


def fit_probe(
    model: Model,
    settings: ProbeSettings,
    train: Sequence[Rna],
    validation: Sequence[Rna],
    test: Sequence[Query],
    inputs: dict[str, str],
    context: Context,
) -> tuple[Predictor, Fit]:
    """A trained head is kept under all that it was made from, so a model whose vectors come out the same keeps it."""
    probe = Probe(prepare_probe(model, train, validation, test, inputs, context), settings)
    features = hashlib.sha256()
    for rna in (*train, *validation):
        features.update(probe.features[rna.query()].tobytes())
    how = [settings.changed(), probe.backend.name, context.seed, inputs["protocol"], *map(installed_version, LIBRARIES)]
    key = digest([features.hexdigest(), inputs["training RNAs"], how])
    heads = ArrayCache("heads", since=context.forced_since)
    if state := heads.load(key):
        return probe, probe.restore(state)
    fit = probe.fit(train, validation, context)
    heads.save(key, probe.state())
    return probe, fit


def _beside_the_bases(features: dict[Query, Floats], train: Sequence[Query]) -> dict[Query, Floats]:
    """In place of the last four components, the base itself: one-hot, and standardised on the training RNAs."""
    bases = one_hot("".join(query.sequence for query in train)).astype(np.float64)
    mean, deviation = bases.mean(axis=0), bases.std(axis=0)
    deviation[deviation == 0] = 1
    return {
        query: np.hstack([reduced[:, :-4], (one_hot(query.sequence) - mean) / deviation], dtype=np.float32)
        for query, reduced in features.items()
    }
