"""The ranking in words."""

from bench.analysis import ranking
from bench.analysis.board import Board
from bench.analysis.ranking import Place, league
from bench.analysis.views import View
from bench.results.schema import Result
from bench.wording.notes import given
from bench.wording.numbers import number

_HEADINGS = {
    "predictor": "Predictors, run here or published",
    "probe": "Frozen representations, through the probe",
    "with-bases": "Frozen representations, through a probe that is also told the bases",
    "dependency": "Dependency maps, ranked by average precision",
}
_MEMBERS = {"predictor": "predictor", "probe": "probe", "with-bases": "probe", "dependency": "dependency map"}
RANKING = (
    "A rank is a place by score among the models of one kind that have the same inputs. Those not significantly below "
    "their leader are tied with it, by paired t-tests at 0.05 that are Holm-corrected over the leader’s tests."
)
TIE = "(tied)"


def _heading(name: str) -> str:
    way, *inputs = name.split("+")
    if not inputs:
        return _HEADINGS[way]
    return f"{'Predictors' if way == 'predictor' else _HEADINGS[way] + ','} {given(inputs)}"


LEAGUES = {name: _heading(name) for name in ranking.LEAGUES}


def rank_label(place: Place) -> str:
    return f"{place.rank} {TIE}" if place.tied else str(place.rank)


def rank_in_words(board: Board, result: Result) -> str:
    """Empty for a result that has no rank."""
    place = board.place(result, board.headline)
    if place is None:
        return ""
    way, *inputs = league(result).split("+")
    which = f" {given(inputs)}" if inputs else " with the bases" if way == "with-bases" else ""
    if place.of == 1:
        return f"The only ranked {_MEMBERS[way]}{which}."
    return f"Rank {place.rank} of {place.of} {_MEMBERS[way]}s{which}{', tied with the leader' if place.tied else ''}."


def few_families(board: Board, view: View) -> list[str]:
    """A note for a ranking whose ties say little."""
    tests = (place.test.difference for place in board.ranking(view).values() if place.test)
    if (difference := next(tests, None)) is None or not difference.very_cautious:
        return []
    caution = (
        f"counts as only {number(difference.effective_families, 1)} families of equal size, so tests of its mean "
        "over RNAs are very cautious: see the family mean too."
    )
    return [f"{board.label} {board.reworded(caution)}"]
