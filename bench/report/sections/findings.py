"""What the site's conclusions have in common."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from bench.analysis.board import Board
from bench.analysis.views import Comparison
from bench.results.schema import Result
from bench.wording.numbers import number
from bench.wording.verdicts import spread_unknown


class Finding(NamedTuple):
    text: Markup
    cautions: list[str]


def is_ahead(test: Comparison) -> bool:
    """Whether the first of its two models scores significantly higher."""
    return test.significant and test.difference.mean > 0


def in_these_runs(results: Iterable[tuple[Board, Result]]) -> str:
    """Ends a verdict on models of which one might score otherwise if it were trained again."""
    unknown = any(spread_unknown(board, result, board.headline) for board, result in results)
    return ", in these training runs" if unknown else ""


def span(values: Sequence[float]) -> str:
    """As in "0.12 to 0.35"."""
    return " to ".join(dict.fromkeys(number(value, 2) for value in (min(values), max(values))))
