"""When one training sequence leaks a test RNA.

It does when a stretch of the RNA, at least 80 % of it, can be turned into a stretch of the training sequence with at
most one edit (substitution, insertion or deletion) for every five of its bases.
"""

from dataclasses import dataclass

import edlib

BASES_PER_EDIT = 5  # 80 % identity, in whole numbers so that no rounding decides a case on the line
BASES_PER_LEFT_OUT = 5  # 80 % of the length


@dataclass(frozen=True)
class Match:
    """A stretch of a test RNA, and the edits that turn it into a stretch of a training sequence."""

    length: int
    edits: int

    @property
    def identity(self) -> float:
        return 1 - self.edits / self.length


def edits_within(stretch: str, training: str, limit: int = -1) -> int | None:
    """The fewest edits that turn `stretch` into a part of `training`. None if that is more than `limit`."""
    edits: int = edlib.align(stretch, training, mode="HW", k=limit)["editDistance"]
    return None if edits < 0 else edits


def shortest_stretch(length: int) -> int:
    return length - length // BASES_PER_LEFT_OUT


def most_edits(length: int) -> int:
    """No RNA that is leaked needs more edits over its whole length: each base left out costs one."""
    shortest = shortest_stretch(length)
    return length - shortest + shortest // BASES_PER_EDIT


def leaking_stretch(rna: str, training: str, edits: int) -> Match | None:
    """A stretch that meets the rule, the whole RNA if that does. `edits` are those that the whole RNA needs."""
    if edits <= len(rna) // BASES_PER_EDIT:
        return Match(len(rna), edits)
    # Of the lengths that allow the same number of edits, the shortest is the easiest to match.
    shortest = shortest_stretch(len(rna))
    round_lengths = [length for length in range(len(rna) - 1, shortest, -1) if length % BASES_PER_EDIT == 0]
    for length in [*round_lengths, shortest]:
        allowed, left_out = length // BASES_PER_EDIT, len(rna) - length
        if edits - left_out > allowed:
            continue
        start = 0
        while start <= left_out:
            needed = edits_within(rna[start : start + length], training) or 0
            if needed <= allowed:
                return Match(length, needed)
            start += needed - allowed  # a step of one base saves one edit at most
    return None
