"""The sets of leaked RNAs that a reader can leave out, for every model alike."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.report.links import display_name
from bench.wording.numbers import counted

ANY_MODEL = "*"  # no model can have this name
MOST_IN_FULL = 5


class LeakFilter(NamedTuple):
    keys: list[str]  # the values of `without` in a page's address that choose it: models' names, and ANY_MODEL
    label: str
    board: Board | None  # what is left; None if every RNA is leaked
    in_full: bool  # whether it has every table, or only the headline's

    @property
    def views(self) -> list[View]:
        """Those in which the site ranks what is left."""
        if self.board is None:
            return []
        return self.board.views if self.in_full else [self.board.headline]


def subsets(board: Board) -> list[LeakFilter]:
    """The choices of a page's menu of test RNAs. The first leaves none out."""
    return [LeakFilter([""], "", board, in_full=True), *leak_filters(board)]


@lru_cache(maxsize=1)  # a task's pages are written one after another, and share the boards
def leak_filters(board: Board) -> list[LeakFilter]:
    """One for each set that some model leaks, and one for their union. The largest comes first.

    A leaderboard for each of them, in every view, grows with the square of the models. So they come in full only where
    a few of the user's own models brought training sequences. Otherwise each has the headline view.
    """
    keys: defaultdict[frozenset[str], list[str]] = defaultdict(list)
    for result in board.complete:
        if leaked := board.exposure(result).leaked:
            keys[leaked].append(result.model.name)
    if keys:
        keys[frozenset().union(*keys)].append(ANY_MODEL)
    own = [one for one in board.complete if one.leakage and one.leakage.leaked and not one.model.built_in]
    filters = []
    for ids in sorted(keys, key=len, reverse=True):
        names = [display_name(one.model) for one in board.complete if one.model.name in keys[ids]] or ["any model"]
        others = f" and {counted(len(names) - 1, 'other')}" if names[1:] else ""
        label = f"{len(ids):,} leaked to {names[0]}{others}"
        left = board.without(ids) if len(ids) < len(board.ids) else None
        filters.append(LeakFilter(keys[ids], label, left, in_full=0 < len(own) <= MOST_IN_FULL))
    return filters
