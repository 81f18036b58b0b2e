"""Numbers as a reader sees them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench.scoring.paired import Difference

ABSENT = "–"


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    return ABSENT if value is None else f"{value:{sign}z.{digits}f}"


def rough(value: float) -> str:
    """Two significant digits, or a whole number: "0.031", "4.2", "1,250"."""
    return f"{value:,.0f}" if value >= 10 else f"{float(f'{value:.2g}'):f}".rstrip("0").rstrip(".")


def signed(value: float | None, digits: int = 3) -> str:
    return number(value, digits, "+")


def interval(low: float | None, high: float | None, digits: int = 3) -> str:
    if low is None or high is None:
        return ""
    return f"[{number(low, digits)}, {number(high, digits)}]"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def counted(count: int, one: str, several: str = "") -> str:
    """A count with its noun: "1 RNA", "1,305 RNAs"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listing(names: Sequence[str]) -> str:
    """As in "A, B and C". Names that hold commas are kept apart by semicolons."""
    if len(names) < 2:
        return "".join(names)
    commas = len(names) > 2 and any("," in name for name in names)
    return f"{'; '.join(names[:-1])}; and {names[-1]}" if commas else f"{', '.join(names[:-1])} and {names[-1]}"


def gap(difference: "Difference") -> str:
    return f"{signed(difference.mean)} {interval(difference.low, difference.high)}".strip()


def runs(sd: float, count: int) -> str:
    """Beside a score that is the mean of `count` training runs. A probe's is its first seed's alone."""
    return f"SD {number(sd)} over {count} runs" if count > 1 else f"seed 0; SD {number(sd)} over seeds"
