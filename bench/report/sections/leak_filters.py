"""The sets of leaked RNAs that a reader can leave out, for every model alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.report.links import display_name
from bench.wording.numbers import counted

ANY_MODEL = "*"  # no model can have this name
MOST_IN_FULL = 5


@dataclass(frozen=True)
class LeakFilter:
    whole: Board
    ids: frozenset[str] = frozenset()
    keys: Sequence[str] = ("",)  # the values of `without` in a page's address that choose it: models, and ANY_MODEL
    in_full: bool = True  # whether it has every table, or only the headline's

    @cached_property
    def board(self) -> Board | None:
        """What is left; None if every RNA is leaked."""
        if len(self.ids) == len(self.whole.ids):
            return None
        return self.whole.without(self.ids) if self.ids else self.whole

    @property
    def label(self) -> str:
        names = [display_name(one.model) for one in self.whole.complete if one.model.name in self.keys] or ["any model"]
        others = f" and {counted(len(names) - 1, 'other')}" if names[1:] else ""
        return f"{len(self.ids):,} leaked to {names[0]}{others}"

    @property
    def views(self) -> list[View]:
        """Those in which the site ranks what is left."""
        if self.board is None:
            return []
        return self.board.views if self.in_full else [self.board.headline]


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
    largest_first = sorted(keys, key=len, reverse=True)
    return [LeakFilter(board, ids, keys[ids], 0 < len(own) <= MOST_IN_FULL) for ids in largest_first]
