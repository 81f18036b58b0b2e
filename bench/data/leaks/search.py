"""Each RNA's nearest training sequence. The training set passes through in blocks, so memory stays flat."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise

from bench.blocks import in_blocks
from bench.data.leaks.rule import Match, edits_within, leaking_stretch, most_edits
from bench.data.leaks.word_index import LONG_WORD, LONGEST_WORD, SHORT_WORD, Region, Shape, Voters, WordIndex
from bench.structure import Query
from bench.structure.pairs import Mask

BLOCK_BASES = 500_000
BLOCKS_AT_ONCE = 4
# How many places of a block an RNA is aligned at, by its greatest length. A short RNA has few words to vote with.
PLACES = ((40, 600), (60, 150), (80, 30))
FEWEST_PLACES = 10
_JOINED = 10


class Neighbour:
    """The nearest training sequence so far: the one that needs the fewest edits, among those that leak if any does.

    With `leaks_only`, the search ends at the first leak, and passes over sequences that are far from one.
    """

    def __init__(self, rna: str, *, leaks_only: bool = False) -> None:
        self.rna, self.leaks_only, self.could_leak = rna, leaks_only, most_edits(len(rna))
        self.name = ""
        self.edits = (self.could_leak if leaks_only else len(rna)) + 1  # over the whole RNA; at first, too many
        self.leak: Match | None = None
        self.identical = False  # the RNA's very sequence is in the training set
        self.settled = False  # no other sequence could change the answer

    @property
    def leaked(self) -> bool:
        return self.leak is not None

    @property
    def match(self) -> Match:
        return self.leak or Match(len(self.rna), min(self.edits, len(self.rna)))

    def consider(self, regions: Sequence[Region]) -> None:
        """Move to any that is nearer. One alignment to several of them, joined, mostly shows that none is."""
        for start in range(0, len(regions), _JOINED):
            some = regions[start : start + _JOINED]
            if self._nearer(" ".join([text for _, text in some])):
                for name, text in some:
                    if nearer := self._nearer(text):
                        self.name, (self.edits, self.leak) = name, nearer
                        self.settled = self.edits == 0 or (self.leaks_only and self.leaked)

    def _nearer(self, training: str) -> tuple[int, Match | None] | None:
        limit = self.edits - 1 if self.leak else max(self.edits - 1, self.could_leak)
        if self.settled or (edits := edits_within(self.rna, training, limit)) is None:
            return None
        leak = leaking_stretch(self.rna, training, edits) if edits <= self.could_leak else None
        return (edits, leak) if (leak is None, edits) < (self.leak is None, self.edits) else None


class Batch:
    """A few blocks of training sequences, indexed together and one by one."""

    def __init__(self, blocks: Sequence[Sequence[Query]]) -> None:
        self.together = WordIndex(list(chain(*blocks)))
        self.each = list(map(WordIndex, blocks))
        self.spans = [slice(*ends) for ends in pairwise(accumulate(map(len, blocks), initial=0))]

    def search(self, neighbour: Neighbour, voters: Voters, wanted: Mask | None = None) -> None:
        """Long words find a relative, if there is any, in all the blocks at once. Short ones look closer in each."""
        if voters.shape != SHORT_WORD:
            if len(self.each) > 1:  # for one block they would save little
                neighbour.consider(self.together.regions(voters, FEWEST_PLACES * BLOCKS_AT_ONCE, wanted))
                if neighbour.leaked or neighbour.edits > neighbour.could_leak:  # it is no near miss
                    return
            voters = Voters(neighbour.rna, SHORT_WORD)
        count = next((count for longest, count in PLACES if len(neighbour.rna) <= longest), FEWEST_PLACES)
        for index, span in zip(self.each, self.spans, strict=True):
            if not neighbour.settled:
                neighbour.consider(index.regions(voters, count, None if wanted is None else wanted[span]))


def in_batches(training: Iterable[Query]) -> Iterator[list[list[Query]]]:
    return in_blocks(in_blocks(training, lambda one: len(one.sequence), BLOCK_BASES), lambda block: 1, BLOCKS_AT_ONCE)


def voters_for(rna: str, long_word: Shape = LONG_WORD) -> Voters:
    """Only an RNA that needs few places has enough words to afford long ones."""
    return Voters(rna, long_word if len(rna) > PLACES[-1][0] else SHORT_WORD)


def neighbours(
    rnas: Sequence[str],
    training: Iterable[Query],
    advance: Callable[[int], None] = lambda count: None,
    *,
    leaks_only: bool = False,
    controls: Container[str] = (),
) -> list[Neighbour]:
    """`advance` is told the size of each finished batch.

    Those of the RNAs that are shuffled `controls` have no relatives to tell apart, so a quicker search serves them.
    """
    found = {
        rna: (Neighbour(rna, leaks_only=True), voters_for(rna, LONGEST_WORD))
        if rna in controls
        else (Neighbour(rna, leaks_only=leaks_only), voters_for(rna))
        for rna in rnas
    }
    for blocks in in_batches(training):
        first = {one.sequence: one for block in reversed(blocks) for one in reversed(block)}
        batch = Batch([list({one.sequence: first[one.sequence] for one in block}.values()) for block in blocks])
        for rna, (neighbour, voters) in found.items():
            if rna in first:
                neighbour.identical = True
                neighbour.consider([(first[rna].id, rna)])
            if not neighbour.settled:
                batch.search(neighbour, voters)
        advance(sum(map(len, blocks)))
    return [found[rna][0] for rna in rnas]
