"""Each RNA's nearest training sequence. The training set passes through in blocks, so memory stays flat."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bench.blocks import in_blocks
from bench.data.leaks.rule import Match, edits_within, leaking_stretch, most_edits
from bench.data.leaks.word_index import BLOCK_BASES, Voters, WordIndex
from bench.structure import Query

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
        nearer = -1 if self.leaks_only else len(self.rna) if self.edits is None else self.edits - 1
        edits = edits_within(self.rna, training, nearer if self.leaked else max(nearer, could_leak))
        if edits is None:
            return None
        leak = leaking_stretch(self.rna, training, edits) if edits <= could_leak else None
        return (edits, leak) if (leak is None, edits) < (self.leak is None, nearer + 1) else None


def neighbours(
    rnas: Sequence[str],
    training: Iterable[Query],
    searched: Callable[[int], None] = lambda count: None,
    *,
    leaks_only: bool = False,
) -> list[Neighbour]:
    """`searched` is told the size of each block of training sequences as it is done.

    With `leaks_only`, an RNA's search ends at the first sequence that leaks it, and no other is taken.
    """
    found = {rna: (Neighbour(rna, leaks_only), Voters(rna)) for rna in rnas}
    for block in in_blocks(training, lambda one: len(one.sequence), BLOCK_BASES):
        name_of: dict[str, str] = {}
        for one in block:
            name_of.setdefault(one.sequence, one.id)
        index, names = WordIndex(list(name_of)), list(name_of.values())
        for rna, (neighbour, voters) in found.items():
            if rna in name_of:
                neighbour.identical = True
                neighbour.consider([(0, rna)], [name_of[rna]])
            if not neighbour.settled:
                neighbour.consider(index.regions(voters), names)
        searched(len(block))
    return [found[rna][0] for rna in rnas]
