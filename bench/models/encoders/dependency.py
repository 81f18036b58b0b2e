"""The dependency map (Tomaz da Silva et al. 2025): how a masked language model's predictions change with one base."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from bench.errors import UserError
from bench.models.base import Answer, Context
from bench.models.encoders.language_model import LanguageModel
from bench.models.gate.values import answer_from
from bench.reading.options import MatrixOptions
from bench.scoring.probabilities import MIN_SPAN
from bench.structure import Floats, Query

if TYPE_CHECKING:
    from torch import Tensor

BASES = "ACGU"
_OTHER_BASES = [[other for other in range(4) if other != base] for base in range(4)]


class Mapped(LanguageModel, MatrixOptions):
    """A language model as a predictor, whose pair scores are its dependency map."""

    may_be_shifted = False  # bench lays the map out itself

    def base_logits(self, queries: Iterable[Query], context: Context) -> Iterator["Tensor"]:
        """For each query in order, the L x 4 logits of A, C, G and U, with nothing masked."""
        raise NotImplementedError

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        import torch

        options = MatrixOptions(scores=True, threshold=self.threshold)
        logits = self.base_logits(chain.from_iterable(map(_itself_and_mutants, queries)), context)
        for query in queries:
            changed = [place for place, _ in mutations(query.sequence)]
            all_logits = torch.stack(list(islice(logits, 1 + len(changed)))).cpu().double()
            if not all_logits.isfinite().all():
                raise UserError(f"the logits of {query.id!r} hold NaN or infinity")
            yield answer_from(dependency_map(all_logits, changed), query, options, f"id {query.id!r}")


def mutations(sequence: str) -> list[tuple[int, str]]:
    """Each place, with each base that it does not have."""
    return [(place, base) for place, own in enumerate(sequence) for base in BASES if base != own]


def dependency_map(logits: "Tensor", changed: list[int]) -> Floats:
    """From the logits of an RNA and then of its mutants, each of which differs from it at a place in `changed`."""
    log_odds = logits - logits[..., _OTHER_BASES].logsumexp(-1)
    scores = np.zeros((logits.shape[1],) * 2)
    np.maximum.at(scores, changed, (log_odds[1:] - log_odds[0]).abs().amax(-1).numpy())
    upper = np.triu(scores + scores.T, MIN_SPAN) / 2
    scores = upper + upper.T
    # The average product correction: a base that sways, or is swayed by, all others is no sign of a pair.
    corrected: Floats = scores - np.outer(scores.sum(axis=1), scores.sum(axis=0)) / (scores.sum() or 1)
    return corrected


def _itself_and_mutants(query: Query) -> Iterator[Query]:
    yield query
    for place, base in mutations(query.sequence):
        yield replace(query, sequence=query.sequence[:place] + base + query.sequence[place + 1 :])
