"""Choosing, on validation RNAs, the threshold at which a model's matrices become pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bench.errors import UserError, located
from bench.models.base import Answer
from bench.scoring.probabilities import best_threshold, decode, f1_by_threshold, ranked_pairs
from bench.structure import Prediction, Rna


def choose_threshold(validation: Sequence[Rna], answers: Iterable[Answer]) -> tuple[float, float]:
    """The threshold with the best mean F1 on the validation RNAs that get a matrix, which most must, and that F1."""
    needs = (
        f'threshold = "validation" needs pair probabilities for the fold\'s {len(validation):,} validation RNAs, '
        f"such as {validation[0].id!r} (`bench export` lists them; or give the threshold as a number)"
    )
    rnas, decoded = [], []
    with located(needs):
        for rna, answer in zip(validation, answers, strict=True):
            if isinstance(answer, Prediction) and answer.probabilities is not None:
                rnas.append(rna)
                decoded.append(ranked_pairs(answer.probabilities))
        if 2 * len(rnas) <= len(validation):
            raise UserError(f"{len(rnas):,} of them have any")
    f1 = f1_by_threshold(rnas, decoded)
    return best_threshold(f1), max(f1)


def at_threshold(prediction: Prediction, threshold: float) -> Prediction:
    """With the pairs that its matrix gives at this threshold."""
    assert prediction.probabilities is not None
    return replace(prediction, pairs=decode(prediction.probabilities, threshold), decoded=True)
