"""The sets of leaked RNAs that a reader can leave out, for every model alike."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.report.links import display_name
from bench.wording.numbers import counted

ANY_MODEL = "*"  # no model can have this name
MOST_IN_FULL = 5


@dataclass(frozen=True)
class LeakFilter:
    keys: list[str]  # the values of `without` in a page's address that choose it: models' names, and ANY_MODEL
    label: str
    ids: frozenset[str]
    board: Board | None  # what is left; None if every RNA is leaked
    in_full: bool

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
    return [
        LeakFilter(
            its_keys,
            f"{len(ids):,} leaked to {_whom(board, its_keys)}",
            ids,
            board.without(ids) if len(ids) < len(board.ids) else None,
            0 < len(own) <= MOST_IN_FULL,
        )
        for ids, its_keys in sorted(keys.items(), key=lambda item: -len(item[0]))
    ]


def _whom(board: Board, keys: list[str]) -> str:
    models = [result.model for result in board.complete if result.model.name in keys]
    if not models:
        return "any model"
    return display_name(models[0]) + (f" and {counted(len(models) - 1, 'other')}" if len(models) > 1 else "")
