"""Where in a block of training sequences an RNA is worth aligning.

Each short word that the RNA shares with the block votes for the place where the RNA's middle would then lie. A
relative's words agree on one place, while words shared by chance scatter.
"""

from collections.abc import Sequence
from itertools import compress, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.structure import Query
from bench.structure.pairs import Mask

Shape = tuple[int, ...]  # the bases of a word, as offsets
Region = tuple[str, str]  # a training sequence's id, and a part of it

# With the gap, a change at every fifth base still leaves words intact. Each further base leaves a quarter of the
# chance votes to count, but tells close relatives apart less well.
SHORT_WORD, LONG_WORD, LONGEST_WORD = (0, 1, 2, 4, 5), (0, 1, 2, 4, 5, 6), (0, 1, 2, 4, 5, 6, 7)
ALIGNED_EVERYWHERE_UP_TO = 15

_BIN_BITS = 3  # bins of 8 bases. Neighbouring bins vote together, so that a few insertions do not split the vote.
_COLUMNS = 1024  # more than any number of places
_BASE_NUMBERS = np.array([b"ACGU".index(code) if code in b"ACGU" else 1 << 16 for code in range(256)], np.uint32)


def words(sequence: str, shape: Shape) -> NDArray[np.uint16]:
    """The word at each position, as a number. All with a code other than A, C, G or U get the next number up."""
    bases = _BASE_NUMBERS[np.frombuffer((sequence + " " * shape[-1]).encode(), dtype=np.uint8)]
    numbers = np.zeros(len(sequence), dtype=np.uint32)
    for offset in shape:
        numbers = 4 * numbers + bases[offset : offset + len(sequence)]
    return numbers.clip(max=4 ** len(shape)).astype(np.uint16)


class Voters:
    """An RNA's words, worked out once for all the blocks."""

    def __init__(self, rna: str, shape: Shape) -> None:
        self.length, self.shape = len(rna), shape
        # A repeated word votes once, so that a run of one base cannot fill the memory.
        self.words, offsets = np.unique(words(rna, self.shape), return_index=True)
        self.to_the_end = (len(rna) - offsets).astype(np.int32)


class WordIndex:
    def __init__(self, training: Sequence[Query]) -> None:
        self.whole = [(one.id, one.sequence) for one in training]
        self.text = " ".join(one.sequence for one in training)
        lengths = [len(one.sequence) + 1 for one in training]
        self.starts = np.cumsum([0, *lengths])
        self.owners = np.repeat(np.arange(len(training), dtype=np.int32), lengths)  # of each position of the text
        self._positions: dict[Shape, tuple[list[NDArray[np.int32]], NDArray[np.intp]]] = {}

    def regions(self, voters: Voters, count: int, wanted: Mask | None) -> list[Region]:
        """The likeliest `count`, in the sequences that are `wanted`, or in any."""
        reach, allowed = voters.length, repeat(True) if wanted is None else wanted
        if reach <= ALIGNED_EVERYWHERE_UP_TO or len(self.whole) <= count:
            return list(compress(self.whole, allowed))
        places = ((_most_voted(self._votes(voters, wanted), count) + 1) << _BIN_BITS) - reach // 2
        places = np.minimum(np.maximum(places, 0), len(self.text) - 1)
        if wanted is not None:
            places = places[wanted[self.owners[places]]]
        owners = self.owners[places]
        starts = np.maximum(places - reach, self.starts[owners])
        ends = np.minimum(places + reach, self.starts[owners + 1] - 1)
        spans = dict.fromkeys(zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True))
        return [(self.whole[owner][0], self.text[start:end]) for owner, start, end in spans]

    def _votes(self, voters: Voters, wanted: Mask | None) -> NDArray[Any]:
        """For each two neighbouring bins, the votes that the RNA ends there, padded to whole rows of _COLUMNS."""
        positions, counts = self._positions.get(voters.shape) or self._index(voters.shape)
        hits = np.concatenate([positions[word] for word in voters.words.tolist()])
        ends = voters.to_the_end.repeat(counts[voters.words])
        ends += hits
        ends >>= _BIN_BITS
        rows = ((len(self.text) + voters.length) >> _BIN_BITS) // _COLUMNS + 1
        # Each position of the text votes once at most, so a byte is enough for most RNAs, and much faster.
        bins = np.zeros(rows * _COLUMNS + 1, np.min_scalar_type(voters.length + (2 << _BIN_BITS)))
        np.add.at(bins, ends if wanted is None else ends[wanted[self.owners[hits]]], bins.dtype.type(1))
        votes: NDArray[Any] = bins[:-1] + bins[1:]
        return votes

    def _index(self, shape: Shape) -> tuple[list[NDArray[np.int32]], NDArray[np.intp]]:
        """Each word's positions in the text, and how many they are."""
        numbers = words(self.text, shape)
        counts = np.bincount(numbers, minlength=4 ** len(shape) + 1)
        counts[-1] = 0
        order = np.argsort(numbers, kind="stable").astype(np.int32)
        self._positions[shape] = [order[start:end] for start, end in pairwise([0, *counts.cumsum().tolist()])], counts
        return self._positions[shape]


def _most_voted(votes: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Indices by falling votes, and then in order. The columns' maxima rule out nearly all of them at little cost."""
    least = np.partition(votes.reshape(-1, _COLUMNS).max(axis=0), -count)[-count]
    best: NDArray[np.intp] = (votes >= least).nonzero()[0]
    return best[np.argsort(~votes[best], kind="stable")[:count]]
