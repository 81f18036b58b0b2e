"""The anatomy of an error: which helices and loops were found, and which wrong pairs contradict nothing."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from bench.scoring.counts import Columns, Integers, Laid, lay
from bench.structure import Pairs, Rna
from bench.structure.pairs import Mask, is_knotted, shadow

NAMES = (
    *("helices", "helices_found", "predicted_helices", "predicted_helices_found", "compatible"),
    *("hairpins", "hairpins_found", "internal_loops", "internal_loops_found", "multiloops", "multiloops_found"),
)


def count_parts(rnas: Sequence[Rna], predictions: Sequence[Pairs | None]) -> Columns:
    """A column for each of NAMES. None stands for no prediction."""
    _, true, guessed = lay(rnas, predictions)
    counts = *_helices(true, guessed), *_helices(guessed, true), _compatible(true, guessed), *_loops(true, guessed)
    return dict(zip(NAMES, counts, strict=True))


def _stacks(pairs: Pairs) -> Integers:
    """For each pair, the index of the outermost one in its run of directly stacked pairs."""
    order = np.lexsort((pairs[:, 0], pairs.sum(axis=1)))
    starts = (np.diff(pairs[order], axis=0, prepend=-2) != (1, -1)).any(axis=1)
    outermost = np.empty_like(order)
    outermost[order] = order[starts][starts.cumsum() - 1]
    return outermost


def _helices(these: Laid, those: Laid) -> tuple[Integers, Integers]:
    """A helix is two or more directly stacked pairs. It is found when the other structure has at least half of them."""
    stack = _stacks(these.pairs)
    size, shared = (np.bincount(some, minlength=len(stack)) for some in (stack, stack[these.found_in(those)]))
    return these.tally(size > 1), these.tally((size > 1) & (2 * shared >= size))


def _running_total(laid: Laid, pairs: Pairs, weights: Integers | int) -> Integers:
    """At each position, the sum of the weights of the pairs that have opened and not yet closed."""
    steps = np.zeros(laid.width, dtype=np.int64)
    np.add.at(steps, pairs[:, 0], weights)
    np.subtract.at(steps, pairs[:, 1], weights)
    return steps.cumsum()


def _compatible(true: Laid, guessed: Laid) -> Integers:
    """The wrong pairs that join two unpaired bases and cross no reference pair (Gardner and Giegerich 2004)."""
    i, j = guessed.pairs.T
    is_paired = shadow(true.pairs, true.width)
    fits = ~(is_paired[i] | is_paired[j])
    # Nothing is crossed if as many pairs are open at j as at i, and they opened at the same places.
    for still_open in (_running_total(true, true.pairs, 1), _running_total(true, true.pairs, true.pairs[:, 0])):
        fits &= still_open[i] == still_open[j]
    return guessed.tally(fits)


def _loops(true: Laid, guessed: Laid) -> list[Integers]:
    """The reference's hairpins and those that were found, then its internal loops and bulges, then its multiloops.

    A loop is found when its closing pairs are predicted and its other bases are not. Pseudoknots are first removed
    from the reference, and the same pairs from the prediction, so that a perfect one finds every loop.
    """
    kept = _without_pseudoknots(true)
    pairs, is_predicted = true.pairs[kept], true.found_in(guessed)[kept]
    depth = _running_total(true, pairs, 1)
    places = depth[pairs[:, 0]] * true.width + pairs[:, 0]
    by_place = np.argsort(places)

    def count_inside(positions: Integers, their_depth: Integers) -> Integers:
        """How many of these each pair's own loop holds. That pair is the last to have opened at their depth."""
        at = np.searchsorted(places[by_place], (their_depth * true.width + positions)[their_depth > 0]) - 1
        return np.bincount(by_place[at], minlength=len(pairs))

    opening = pairs[:, 0]
    missed = opening[~is_predicted]
    wrong = guessed.pairs[~guessed.found_in(true)].ravel()
    wrongly_paired = wrong[~shadow(pairs, true.width)[wrong]]
    faults = count_inside(missed, depth[missed] - 1) + count_inside(wrongly_paired, depth[wrongly_paired])
    branches = count_inside(opening, depth[opening] - 1).clip(max=2)
    is_loop = (np.diff(pairs, axis=0, append=-2) != (1, -1)).any(axis=1)  # a stack is none
    kinds = [is_loop & (branches == count) for count in range(3)]
    found = is_predicted & (faults == 0)
    return [np.bincount(true.owner[kept][one], minlength=true.rnas) for kind in kinds for one in (kind, kind & found)]


def _without_pseudoknots(true: Laid) -> Mask:
    """Longest stack first, then from the 5' end, less the pairs that cross or share a base with one already kept."""
    shares_a_base = (np.bincount(true.pairs.ravel())[true.pairs] > 1).any(axis=1)
    stack = _stacks(true.pairs)
    size = np.bincount(stack, minlength=len(stack))
    in_the_way = np.bincount(stack[is_knotted(true.pairs) | shares_a_base], minlength=len(stack))
    kept: Mask = in_the_way[stack] == 0
    contested = np.flatnonzero(~kept)
    contested = contested[np.lexsort((stack[contested], -size[stack[contested]], true.owner[contested]))]
    rows = zip(
        *(one.tolist() for one in (true.owner[contested], stack[contested], contested, true.pairs[contested])),
        strict=True,
    )
    for _, of_rna in groupby(rows, lambda row: row[0]):
        taken: set[int] = set()
        outermost: list[list[int]] = []
        for _, of_stack in groupby(of_rna, lambda row: row[1]):
            free = {index: pair for _, _, index, pair in of_stack if taken.isdisjoint(pair)}
            first = next(iter(free.values()), None)
            if first and all((i < first[0] < j) == (i < first[1] < j) for i, j in outermost):
                kept[list(free)] = True
                taken.update(*free.values())
                outermost.append(first)
    return kept
