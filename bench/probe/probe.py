"""The probe as a predictor that trains on a representation's features, and its way from logits to pairs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np
from scipy.special import expit

from bench.cache import Arrays
from bench.models.base import Context, Fit
from bench.models.encoders.threads import torch_map
from bench.probe.backend import TorchBackend, TrainingExample
from bench.probe.builds import choose_backend
from bench.probe.native import Backend, NativeBackend
from bench.probe.settings import ProbeSettings
from bench.probe.training import train_head
from bench.scoring.probabilities import MIN_SPAN, THRESHOLDS, Decoded, best_threshold, each_base_once, f1_by_threshold
from bench.structure import Floats, Prediction, Query, Rna
from bench.structure.pairs import is_canonical


def make_backend(wanted: str) -> Backend:
    name = choose_backend(wanted)
    return TorchBackend() if name == "torch" else NativeBackend(name)


class Probe:
    def __init__(self, features: dict[Query, Floats], settings: ProbeSettings) -> None:
        """`features` are those of every RNA that it will be trained on or asked about."""
        self.features, self.settings = features, settings
        self.backend = make_backend(settings.backend)

    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        examples = self._examples(train), self._examples(validation)
        self.weights, self.fitted = train_head(self.backend, *examples, self.settings, context)
        decoded = [one for one, _ in self._decode([rna.query() for rna in validation], context)]
        self.fitted.threshold_f1 = f1_by_threshold(validation, decoded)
        self.fitted.threshold = best_threshold(self.fitted.threshold_f1)
        return self.fitted

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Prediction]:
        assert self.fitted.threshold is not None
        for done, (decoded, paired) in enumerate(self._decode(queries, context), 1):
            context.progress("predicting", done, len(queries))
            yield Prediction(decoded.above(self.fitted.threshold), paired)

    def state(self) -> Arrays:
        return {"weights": self.weights, "fit": np.array(json.dumps(asdict(self.fitted)))}

    def restore(self, state: Arrays) -> Fit:
        self.weights, self.fitted = state["weights"], Fit(**json.loads(state["fit"].item()))
        return self.fitted

    def _examples(self, rnas: Sequence[Rna]) -> list[TrainingExample]:
        return [TrainingExample(self.features[rna.query()], rna.pairs) for rna in rnas]

    def _decode(self, queries: Sequence[Query], context: Context) -> Iterator[tuple[Decoded, Floats]]:
        def one(query: Query) -> tuple[Decoded, Floats]:
            features = self.features[query]
            too_short = len(features) <= MIN_SPAN  # for any pair
            logits = np.zeros((len(features), len(features))) if too_short else self.backend.logits(features)
            return decode(query.sequence, logits), paired_probability(query.sequence, logits)

        self.backend.load(self.weights)
        return torch_map(one, queries, context.threads)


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
