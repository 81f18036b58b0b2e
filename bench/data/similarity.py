"""Families for RNAs that have no labels: groups of RNAs that give one another's structures away."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from bench.cache import ArrayCache
from bench.data.homology import CANDIDATES, copied_pairs
from bench.data.leaks.search import Batch, Neighbour, in_batches, voters_for
from bench.data.nearest import Neighbours, nearest
from bench.data.progress import Advance, Ticker
from bench.data.splits import content_hash
from bench.errors import UserError
from bench.hashing import digest
from bench.structure import Query, Rna
from bench.structure.dotbracket import nested_brackets

LINK_DISTANCE = np.float32(0.2)  # 80 % identity over their whole lengths, at which one RNA surely leaks the other
LEAKED_BY_CHANCE_UP_TO = 40  # nt. Such an RNA would join unrelated families, so it links only from 90 % identity.
RULE_VERSION = 4  # part of the cache's key: raise it when the links change
_SIZES_SHOWN = 5

Groups = NDArray[np.int32]  # for each RNA, a number that the RNAs linked to it share


def with_groups(rnas: Sequence[Rna], link_f1: float) -> list[Rna]:
    """Each RNA with its group as its family, from group-1, the largest."""
    # Ties go by this order, so that neither the order of a file's rows nor the ids that come of it change a group.
    ordered = sorted(rnas, key=lambda rna: (rna.sequence, rna.pairs.tolist()))
    key = digest([RULE_VERSION, content_hash(ordered), link_f1])
    roots = ArrayCache("groups").kept(key, lambda: {"roots": _linked(ordered, link_f1)})["roots"].tolist()
    sizes = dict(Counter(roots).most_common())
    summary = _summary(list(sizes.values()))
    if 2 * max(sizes.values()) > len(rnas):
        advice = f"raise link_f1 from {link_f1:g}, or give" if link_f1 < 1 else "give"
        raise UserError(f"{summary}. One holds over half, so no split keeps relatives apart; {advice} a family column")
    logging.getLogger(__name__).warning(f"{summary}.")
    names = {root: f"group-{number}" for number, root in enumerate(sizes, 1)}
    root_of = dict(zip(ordered, roots, strict=True))
    return [replace(rna, family=names[root_of[rna]], clan=None) for rna in rnas]


def _summary(sizes: list[int]) -> str:
    largest = ", ".join(f"{size:,}" for size in sizes[:_SIZES_SHOWN])
    return (
        f'split = "similarity" puts {sum(sizes):,} RNAs into {len(sizes):,} group{"s" * (len(sizes) > 1)} '
        f"(largest: {largest}; median: {median(sizes):g}; RNAs on their own: {sizes.count(1):,})"
    )


def _linked(rnas: Sequence[Rna], link_f1: float) -> Groups:
    def progress(step: str) -> Advance:
        return Ticker(logging.getLogger(__name__).warning, f"Grouping RNAs: {step}", len(rnas)).advance

    groups = np.arange(len(rnas), dtype=np.int32)
    sequences = [rna.sequence for rna in rnas]
    brackets = [nested_brackets(rna.pairs, len(rna.sequence)) for rna in rnas]
    by_sequence = _neighbours(sequences, progress("comparing sequences"))
    by_brackets = _neighbours(brackets, progress("comparing structures"))
    close = by_sequence.distances <= LINK_DISTANCE
    for one, other in zip(np.nonzero(close)[0].tolist(), by_sequence.indices[close].tolist(), strict=True):
        _link(groups, one, other)
    advance = progress("copying structures")
    for one, rna in enumerate(rnas):
        rows = by_sequence.indices[one], by_brackets.indices[one]
        for other in dict.fromkeys(np.concatenate([row[row != one][:CANDIDATES] for row in rows]).tolist()):
            if groups[one] != groups[other] and _copied_f1(rnas[other], rna) >= link_f1:
                _link(groups, one, other)
        advance(1)
    _link_leaks(groups, sequences, progress("looking for one inside another"))
    return groups


def _neighbours(strings: list[str], advance: Advance) -> Neighbours:
    """Each string's candidates, and itself. They are most of the work, so they are kept for another link_f1."""
    cache, key = ArrayCache("groups"), digest([RULE_VERSION, strings])
    return Neighbours(**cache.kept(key, lambda: nearest(strings, strings, CANDIDATES + 1, advance)._asdict()))


def _link_leaks(groups: Groups, sequences: list[str], advance: Advance) -> None:
    """Link each RNA to those that leak it. Its own group is left out of the search, or it would fill the places."""
    for blocks in in_batches(Query(str(one), sequence) for one, sequence in enumerate(sequences)):
        batch, members = Batch(blocks), slice(int(blocks[0][0].id), int(blocks[-1][-1].id) + 1)
        for one, sequence in enumerate(sequences):
            voters, is_short = voters_for(sequence), len(sequence) <= LEAKED_BY_CHANCE_UP_TO
            while True:
                found = Neighbour(sequence, leaks_only=not is_short)
                batch.search(found, voters, groups[members] != groups[one])
                if not found.leaked or (is_short and 10 * found.edits > len(sequence)):
                    break
                _link(groups, one, int(found.name))
        advance(sum(map(len, blocks)))


def _link(groups: Groups, one: int, other: int) -> None:
    if groups[one] != groups[other]:
        groups[groups == groups[other]] = groups[one]


def _copied_f1(template: Rna, rna: Rna) -> float:
    """With no pair on either side it is 0, or every unstructured RNA would link to its neighbours."""
    copied, true = ({*map(tuple, pairs.tolist())} for pairs in (copied_pairs(template, rna.sequence), rna.pairs))
    return 2 * len(copied & true) / max(1, len(copied) + len(true))
