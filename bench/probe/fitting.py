"""Putting a trained probe on a representation for one job, and the way from its logits to pairs."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import expit

from bench.cache import ArrayCache, Arrays
from bench.hashing import digest
from bench.machine import installed_version
from bench.models.base import Context, Fit, Model
from bench.models.baselines.one_hot import one_hot
from bench.models.encoders.hardware import torch_map
from bench.models.encoders.language_model import WithBases
from bench.probe.backend import Backend, TrainingExample, make_backend
from bench.probe.passes import LIBRARIES, Passes
from bench.probe.settings import ProbeSettings
from bench.probe.training import train_head
from bench.scoring.probabilities import MIN_SPAN, THRESHOLDS, Decoded, best_threshold, each_base_once, f1_by_threshold
from bench.structure import Floats, Prediction, Query, Rna
from bench.structure.pairs import is_canonical


@dataclass
class Probe:
    """A trained head, as a predictor of the RNAs whose features it has."""

    features: dict[Query, Floats]
    backend: Backend
    weights: Floats
    threshold: float = 0.0

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Prediction]:
        for done, (decoded, paired) in enumerate(self.decoded(queries, context), 1):
            context.progress("predicting", done, len(queries))
            yield Prediction(decoded.above(self.threshold), paired)

    def decoded(self, queries: Sequence[Query], context: Context) -> Iterator[tuple[Decoded, Floats]]:
        def one(query: Query) -> tuple[Decoded, Floats]:
            features = self.features[query]
            too_short = len(features) <= MIN_SPAN  # for any pair
            logits = np.zeros((len(features), len(features))) if too_short else self.backend.logits(features)
            return decode(query.sequence, logits), paired_probability(query.sequence, logits)

        self.backend.load(self.weights)
        return torch_map(one, queries, context.threads)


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
) -> tuple[Probe, Fit]:
    """A trained head is kept under all that it was made from, so a model whose vectors come out the same keeps it."""
    features, backend = prepare_probe(model, train, validation, test, inputs, context), make_backend(settings.backend)
    parts = [[TrainingExample(features[rna.query()], rna.pairs) for rna in rnas] for rnas in (train, validation)]

    def training() -> Arrays:
        weights, fit = train_head(backend, parts[0], parts[1], settings, context)
        answers = Probe(features, backend, weights).decoded([rna.query() for rna in validation], context)
        fit.threshold_f1 = f1_by_threshold(validation, [decoded for decoded, _ in answers])
        fit.threshold = best_threshold(fit.threshold_f1)
        return {"weights": weights, "fit": np.array(json.dumps(asdict(fit)))}

    content = hashlib.sha256()
    for example in parts[0] + parts[1]:
        content.update(example.features.tobytes())
    how = [settings.changed(), backend.name, context.seed, inputs["protocol"], *map(installed_version, LIBRARIES)]
    key = digest([content.hexdigest(), inputs["training RNAs"], how])
    head = ArrayCache("heads", since=context.forced_since).kept(key, training)
    fit = json.loads(head["fit"].item())
    return Probe(features, backend, head["weights"], fit["threshold"]), Fit(**fit)


def decode(sequence: str, logits: Floats) -> Decoded:
    """Canonical pairs by falling logit, each base once. Logits still differ where probabilities round to 1."""
    probability = expit(logits.astype(np.float64))
    candidates = np.argwhere(np.triu(probability > THRESHOLDS[0], MIN_SPAN))
    chosen = each_base_once(candidates[is_canonical(sequence, candidates)], logits)
    return Decoded(chosen, probability[chosen[:, 0], chosen[:, 1]])


def paired_probability(sequence: str, logits: Floats) -> Floats:
    """Each base's sum over the pairs that the probe could predict, cut to 1."""
    cells = np.column_stack(np.triu_indices(len(sequence), MIN_SPAN))
    cells = cells[is_canonical(sequence, cells)]
    probability = expit(logits[cells[:, 0], cells[:, 1]].astype(np.float64))
    return np.bincount(cells.ravel(), probability.repeat(2), len(sequence)).clip(0, 1.0)


def _beside_the_bases(features: dict[Query, Floats], train: Sequence[Query]) -> dict[Query, Floats]:
    """In place of the last four components, the base itself: one-hot, and standardised on the training RNAs."""
    bases = one_hot("".join(query.sequence for query in train)).astype(np.float64)
    mean, deviation = bases.mean(axis=0), bases.std(axis=0)
    deviation[deviation == 0] = 1
    return {
        query: np.hstack([reduced[:, :-4], (one_hot(query.sequence) - mean) / deviation], dtype=np.float32)
        for query, reduced in features.items()
    }
