"""Choosing, on validation RNAs, the threshold at which a model's matrices become pairs."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from bench.errors import UserError, located
from bench.reading.options import DEFAULT_THRESHOLD
from bench.scoring.probabilities import THRESHOLDS, Decoded, ranked_pairs
from bench.structure import Floats, Prediction, Rna
from bench.structure.prediction import Answer


def choose_threshold(validation: Sequence[Rna], answers: Iterable[Answer]) -> tuple[float, float]:
    """The threshold with the best mean F1 on the validation RNAs that get a matrix, which most must, and that F1.

    Every value at which some RNA gains a pair is tried, so the scale of the values makes no difference.
    """
    needs = (
        f'threshold = "validation" needs pair probabilities for the fold\'s {len(validation):,} validation RNAs, '
        f"such as {validation[0].id!r} (`bench export` lists them; or give the threshold as a number)"
    )
    values, gains, without_pairs, least = [], [], 0, 0.0
    with located(needs):
        for rna, answer in zip(validation, answers, strict=True):
            if isinstance(answer, Prediction) and answer.probabilities is not None:
                least = -np.inf if answer.scores else 0
                ranked = ranked_pairs(answer.probabilities, least)
                values.append(ranked.probabilities)
                gains.append(_f1_gains(rna, ranked))
                without_pairs += not len(rna.pairs)
        if 2 * len(values) <= len(validation):
            raise UserError(f"{len(values):,} of them have any")
    cuts, cut_of_pair = np.unique(np.concatenate(values), return_inverse=True)
    if not len(cuts):
        return DEFAULT_THRESHOLD, without_pairs / len(values)
    # The mean F1 when all pairs from each cut upwards are taken. Of equal ones, the highest cut wins.
    f1 = (without_pairs + np.bincount(cut_of_pair, np.concatenate(gains))[::-1].cumsum()) / len(values)
    best = len(cuts) - 1 - int(np.argmax(f1.round(12)))
    below = cuts[best - 1] if best else max(least, float(cuts[0]) - (abs(float(cuts[0])) or 1))
    return _round_between(float(below), float(cuts[best])), float(f1.max())


def _f1_gains(rna: Rna, ranked: Decoded) -> Floats:
    """What each further pair adds to this RNA's F1, which starts at 1 if it has no true pairs and otherwise at 0."""
    as_one_number = [len(rna.sequence), 1]
    correct = np.isin(ranked.pairs @ as_one_number, rna.pairs @ as_one_number).cumsum()
    f1 = 2 * correct / (np.arange(1, len(correct) + 1) + len(rna.pairs))
    gains: Floats = np.diff(f1, prepend=float(not len(rna.pairs)))
    return gains


def _round_between(low: float, high: float) -> float:
    """A number of few digits that keeps `high` and drops `low`: one of the protocol's, or else one near the middle."""
    middle = (low + high) / 2
    usual = [number for number in THRESHOLDS if low <= np.float32(number) < high and low <= number < high]
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 6))
    return next(chain(usual, (number for number in rounded if abs(number - middle) < (high - low) / 4)), low)
