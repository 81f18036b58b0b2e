"""A column's description, and the cell that it makes of a row."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple

from bench.scoring.paired import Difference
from bench.tables.axis import Axis
from bench.wording import numbers

Kind = Literal["text", "model", "count", "score", "heat", "signed", "p"]
TableRow = Mapping[str, Any]

SHADES = 10


class Cell(NamedTuple):
    """What every format that people read shows of one value."""

    value: Any
    text: str
    low: float | None
    high: float | None
    interval: str
    details: list[str]  # small print: a p value, a count, a note
    tag: str
    mark: str
    standing: str
    link: str

    @property
    def shade(self) -> int:
        return max(0, min(SHADES - 1, int(self.value * SHADES)))


@dataclass(frozen=True)
class Column:
    key: str  # of a row, and the heading in CSV and JSON
    heading: str
    kind: Kind = "text"  # on a page, a model links to its own page and a heat cell is tinted
    _: KW_ONLY
    digits: int = 3
    subheading: str = ""
    term: str = ""  # the anchor of its definition on the Methods page
    heading_key: str = ""  # on a page, the key of the model or task that the heading names
    heading_link: str = ""  # where that key leads, relative to the site's root
    ascending: bool = False  # for a number of which less is better
    axis: Axis | None = None  # a page draws the value and its interval on it

    # These name further keys of a row, which CSV and JSON carry beside `key`.
    interval: tuple[str, str] | None = None
    runs: tuple[str, str] | None = None  # the SD between training runs, and how many the value is the mean of
    title: str = ""  # a display name; a page shows the value beside it
    p: str = ""
    n: str = ""
    unpredicted: str = ""  # how many RNAs have no prediction
    tag: str = ""
    mark: str = ""  # a superscript
    standing: str = ""  # "best", or "tied" for not significantly worse than the best
    note: str = ""
    carries: tuple[str, ...] = ()  # the values behind a `label`

    # These name keys that only dress the value, and stay out of CSV and JSON.
    label: str = ""  # text to show in place of the value
    link: str = ""  # relative to the site's root

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "model")

    @property
    def data_keys(self) -> list[str]:
        parts = (self.title, self.p, self.n, self.unpredicted, self.tag, self.mark, self.standing, self.note)
        return [self.key, *(self.interval or ()), *(self.runs or ()), *self.carries, *filter(None, parts)]

    def of(self, value: Any, low: float | None, high: float | None) -> dict[str, Any]:
        """The keys and values that this column reads from a row. It must have an `interval`."""
        return dict(zip((self.key, *(self.interval or ())), (value, low, high), strict=True))

    def of_test(self, difference: Difference | None, p: float | None = None) -> dict[str, Any]:
        """The same for a difference, which may be absent."""
        part = self.of(difference.mean, difference.low, difference.high) if difference else {}
        return part | ({self.p: p} if self.p else {})

    def format(self, value: Any) -> str:
        if value is None:
            return numbers.ABSENT
        match self.kind:
            case "count":
                return f"{value:,.0f}"
            case "score" | "heat":
                return numbers.number(value, self.digits)
            case "signed":
                return numbers.signed(value, self.digits)
            case "p":
                return numbers.p_value(value)
        return str(value)

    def cell(self, row: TableRow) -> Cell:
        value, get = row[self.key], row.get
        text = get(self.label) or get(self.title) or self.format(value)
        low, high = (row[self.interval[0]], row[self.interval[1]]) if self.interval else (None, None)
        dress = get(self.tag) or "", get(self.mark) or "", get(self.standing) or "", get(self.link) or ""
        return Cell(value, text, low, high, self._interval(low, high), self._details(row), *dress)

    def _interval(self, low: float | None, high: float | None) -> str:
        if self.kind == "heat" and low is not None and high is not None:
            return f"{self.format(low)}–{self.format(high)}"  # narrower, for a table of many columns
        return numbers.interval(low, high, self.digits)

    def _details(self, row: TableRow) -> list[str]:
        details = []
        if self.runs and (sd := row[self.runs[0]]) is not None:
            details.append(numbers.runs(sd, row[self.runs[1]]))
        if self.p and (p := row[self.p]) is not None:
            details.append(numbers.p_clause(p))
        if self.n and (n := row[self.n]) is not None:
            details.append(f"n = {n:,.0f}")
        if self.unpredicted and (missing := row[self.unpredicted]):
            details.append(f"{missing:,} not predicted")
        if self.note and (note := row[self.note]):
            details.append(note)
        return details
