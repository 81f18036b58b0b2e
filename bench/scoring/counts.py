"""Counting pairs. All RNAs are laid end to end and counted at once, in time that follows the number of pairs."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bench.structure import Pairs, Rna
from bench.structure.pairs import NO_PAIRS, Mask, end_to_end, is_canonical, is_knotted

Integers: TypeAlias = NDArray[np.int64]
Values: TypeAlias = NDArray[np.float64]
Which: TypeAlias = Mask | NDArray[np.intp]  # some RNAs, by a mask or by their positions

Columns: TypeAlias = dict[str, NDArray[Any]]  # one entry for each RNA: counts as integers, or scores with NaN for none

DISTANCE_EDGES = (1, 12, 24, 50, 100, 200)  # the least j - i of each band

COUNT_NAMES = (
    *("length", "answered", "reference", "predicted", "correct", "slipped_predicted", "slipped_reference"),
    *("noncanonical", "noncanonical_correct", "knotted", "knotted_correct", "crossing_correct", "knotted_predicted"),
)


class Laid:
    """The pairs of many RNAs on one line, with a gap so that no slip reaches the next RNA."""

    def __init__(self, structures: Sequence[Pairs | None], lengths: Integers) -> None:
        present = [NO_PAIRS if pairs is None else pairs for pairs in structures]
        self.rnas, self.width = len(lengths), int(lengths.sum()) + len(lengths) + 1
        self.owner = np.repeat(np.arange(self.rnas), [len(pairs) for pairs in present])
        self.pairs = end_to_end(present, lengths)
        self.keys = self.pairs[:, 0] * self.width + self.pairs[:, 1]

    def found_in(self, other: "Laid", step: int = 0) -> Mask:
        wanted = self.keys + step
        found: Mask = np.append(other.keys, -self.width - 2)[np.searchsorted(other.keys, wanted)] == wanted
        return found

    def near(self, other: "Laid") -> Mask:
        near: Mask = np.any([self.found_in(other, step) for step in (-1, 1, -self.width, self.width)], axis=0)
        return near

    def tally(self, mask: Mask | None = None) -> Integers:
        return np.bincount(self.owner if mask is None else self.owner[mask], minlength=self.rnas)

    def tally_by_distance(self, mask: Mask | None = None) -> Integers:
        band = np.searchsorted(DISTANCE_EDGES, self.pairs[:, 1] - self.pairs[:, 0], side="right") - 1
        cell = self.owner * len(DISTANCE_EDGES) + band
        cells = np.bincount(cell if mask is None else cell[mask], minlength=self.rnas * len(DISTANCE_EDGES))
        return cells.reshape(self.rnas, -1)


def lay(rnas: Sequence[Rna], predictions: Sequence[Pairs | None]) -> tuple[Integers, Laid, Laid]:
    lengths = np.array([len(rna.sequence) for rna in rnas], dtype=np.int64)
    return lengths, Laid([rna.pairs for rna in rnas], lengths), Laid(predictions, lengths)


def count_pairs(rnas: Sequence[Rna], predictions: Sequence[Pairs | None]) -> Columns:
    """A column for each of COUNT_NAMES. None stands for no prediction."""
    lengths, reference, predicted = lay(rnas, predictions)
    found = reference.found_in(predicted)
    noncanonical = ~is_canonical("-".join(rna.sequence for rna in rnas), reference.pairs)
    knotted = is_knotted(reference.pairs)
    crossing = knotted & found
    if crossing.any():
        crossing[crossing] = is_knotted(reference.pairs[crossing])
    return {
        "length": lengths,
        "answered": np.array([pairs is not None for pairs in predictions], dtype=np.int64),  # even with no pairs
        "reference": reference.tally(),
        "predicted": predicted.tally(),
        "correct": reference.tally(found),
        # A slipped pair is not in the other structure, but one step from a pair that is.
        "slipped_predicted": predicted.tally(predicted.near(reference) & ~predicted.found_in(reference)),
        "slipped_reference": reference.tally(reference.near(predicted) & ~found),
        "noncanonical": reference.tally(noncanonical),  # other than AU, GC and GU
        "noncanonical_correct": reference.tally(noncanonical & found),
        "knotted": reference.tally(knotted),  # those that cross another
        "knotted_correct": reference.tally(knotted & found),
        "crossing_correct": reference.tally(crossing),  # those that cross another correct pair
        "knotted_predicted": predicted.tally(is_knotted(predicted.pairs)),
    }


def count_by_distance(rnas: Sequence[Rna], predictions: Sequence[Pairs | None]) -> tuple[Integers, Integers, Integers]:
    """Reference, predicted and correct pairs, each RNAs x distance bands."""
    _, reference, predicted = lay(rnas, predictions)
    correct = reference.tally_by_distance(reference.found_in(predicted))
    return reference.tally_by_distance(), predicted.tally_by_distance(), correct


def classify(reference: Pairs, predicted: Pairs, length: int) -> tuple[list[str], list[str]]:
    """Each reference pair as correct, slipped or missed, and each predicted pair as correct, slipped or wrong."""
    true, guessed = (Laid([pairs], np.array([length])) for pairs in (reference, predicted))

    def verdicts(these: Laid, those: Laid, otherwise: str) -> list[str]:
        return [*np.select([these.found_in(those), these.near(those)], ["correct", "slipped"], otherwise).tolist()]

    return verdicts(true, guessed, "missed"), verdicts(guessed, true, "wrong")
