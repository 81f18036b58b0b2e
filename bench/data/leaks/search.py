"""Each RNA's nearest training sequence. The training set passes through in blocks, so memory stays flat."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from bench.blocks import in_blocks
from bench.data.leaks.rule import Match, edits_within, leaking_stretch, most_edits
from bench.data.leaks.word_index import LONG_WORD, SHORT_WORD, Voters, WordIndex
from bench.structure import Query

BLOCK_BASES = 500_000
BLOCKS_AT_ONCE = 4
# How many places of a block an RNA is aligned at, by its greatest length. A short RNA has few words to vote with.
PLACES = ((40, 600), (60, 150), (80, 30))
FEWEST_PLACES = 10
_JOINED = 10

Region = tuple[int, str]  # a training sequence's index, and a part of it


@dataclass
class Neighbour:
    """The nearest training sequence so far: the one that needs the fewest edits, among those that leak if any does."""

    rna: str
    leaks_only: bool = False
    name: str = ""
    edits: int | None = None  # over the whole RNA
    leak: Match | None = None
    identical: bool = False  # the RNA's very sequence is in the training set

    @property
    def leaked(self) -> bool:
        return self.leak is not None

    @property
    def settled(self) -> bool:
        return self.edits == 0 or (self.leaks_only and self.leaked)

    @property
    def is_near_miss(self) -> bool:
        return not self.leaked and self.edits is not None and self.edits <= most_edits(len(self.rna))

    @property
    def match(self) -> Match:
        return self.leak or Match(len(self.rna), len(self.rna) if self.edits is None else self.edits)

    def consider(self, regions: Sequence[Region], names: Sequence[str]) -> None:
        """Move to any that is nearer. One alignment to several of them, joined, mostly shows that none is."""
        for start in range(0, len(regions), _JOINED):
            some = regions[start : start + _JOINED]
            if self.settled:
                return
            if self._nearer(" ".join([text for _, text in some])):
                for index, text in some:
                    if nearer := self._nearer(text):
                        self.name, (self.edits, self.leak) = names[index], nearer

    def _nearer(self, training: str) -> tuple[int, Match | None] | None:
        if self.settled:
            return None
        could_leak = most_edits(len(self.rna))
        furthest = could_leak if self.leaks_only else len(self.rna)
        nearer = furthest if self.edits is None else self.edits - 1
        edits = edits_within(self.rna, training, nearer if self.leaked else max(nearer, could_leak))
        if edits is None:
            return None
        leak = leaking_stretch(self.rna, training, edits) if edits <= could_leak else None
        return (edits, leak) if (leak is None, edits) < (self.leak is None, nearer + 1) else None


class Blocks:
    """A few blocks of training sequences, each a list of names and sequences."""

    def __init__(self, blocks: Sequence[Sequence[tuple[str, str]]]) -> None:
        self.names = [name for block in blocks for name, _ in block]
        self.together = WordIndex([sequence for block in blocks for _, sequence in block])
        self.each = [WordIndex([sequence for _, sequence in block]) for block in blocks]
        bounds = accumulate(map(len, blocks), initial=0)
        self.spans = [slice(start, end) for start, end in pairwise(bounds)]
        self.names_in_each = [self.names[span] for span in self.spans]

    def search(self, neighbour: Neighbour, voters: Voters, wanted: NDArray[np.bool_] | None = None) -> None:
        """Long words find a relative, if there is any, in all the blocks at once. Short ones look closer in each."""
        if voters.shape == LONG_WORD:
            if len(self.each) > 1:  # for one block they would save little
                neighbour.consider(self.together.regions(voters, FEWEST_PLACES * BLOCKS_AT_ONCE, wanted), self.names)
                if not neighbour.is_near_miss:
                    return
            voters = Voters(neighbour.rna, SHORT_WORD)
        count = next((count for longest, count in PLACES if len(neighbour.rna) <= longest), FEWEST_PLACES)
        for index, span, names in zip(self.each, self.spans, self.names_in_each, strict=True):
            if not neighbour.settled:
                neighbour.consider(index.regions(voters, count, None if wanted is None else wanted[span]), names)


def voters_for(rna: str) -> Voters:
    """Only an RNA that needs few places has enough words to afford long ones."""
    return Voters(rna, LONG_WORD if len(rna) > PLACES[-1][0] else SHORT_WORD)


def neighbours(
    rnas: Sequence[str],
    training: Iterable[Query],
    searched: Callable[[int], None] = lambda count: None,
    *,
    leaks_only: bool = False,
) -> list[Neighbour]:
    """`searched` is told the size of each block of training sequences as it is done.

    With `leaks_only`, an RNA's search ends at its first leak, and passes over sequences that are far from one.
    """
    found = {rna: (Neighbour(rna, leaks_only), voters_for(rna)) for rna in rnas}
    stream = in_blocks(training, lambda one: len(one.sequence), BLOCK_BASES)
    for some in in_blocks(stream, lambda block: 1, BLOCKS_AT_ONCE):
        name_of = {one.sequence: one.id for block in reversed(some) for one in reversed(block)}  # the first
        distinct = (dict.fromkeys(one.sequence for one in block) for block in some)
        blocks = Blocks([[(name_of[sequence], sequence) for sequence in block] for block in distinct])
        for rna, (neighbour, voters) in found.items():
            if rna in name_of:
                neighbour.identical = True
                neighbour.consider([(0, rna)], [name_of[rna]])
            if not neighbour.settled:
                blocks.search(neighbour, voters)
        searched(sum(map(len, some)))
    return [found[rna][0] for rna in rnas]
