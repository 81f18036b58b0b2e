"""A table: rows, a description of the columns that a reader sees, and the cells that these make."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from bench.scoring.paired import Difference
from bench.scoring.summary import Estimate
from bench.tables.axis import Axis
from bench.wording import numbers

if TYPE_CHECKING:
    from pandas import DataFrame

Kind = Literal["text", "model", "count", "score", "heat", "signed", "p"]
TableRow = Mapping[str, Any]

SHADES = 10
_PLAIN = {str, int, float, bool, type(None)}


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
    optional: bool = False  # `Table.of` leaves it out if no row has a value or a note for it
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

    @cached_property
    def numeric(self) -> bool:
        return self.kind not in ("text", "model")

    @property
    def data_keys(self) -> list[str]:
        parts = (self.title, self.p, self.n, self.unpredicted, self.tag, self.mark, self.standing, self.note)
        return [self.key, *(self.interval or ()), *(self.runs or ()), *self.carries, *filter(None, parts)]

    def of(self, estimate: Estimate | None) -> dict[str, Any]:
        """The keys and values that this column reads from a row. It must have an `interval`."""
        return self._with_interval(estimate.value, estimate.ci_low, estimate.ci_high) if estimate else {}

    def of_test(self, difference: Difference | None, p: float | None = None) -> dict[str, Any]:
        """The same for a difference."""
        part = self._with_interval(difference.mean, difference.low, difference.high) if difference else {}
        return part | ({self.p: p} if self.p else {})

    def _with_interval(self, *values: float | None) -> dict[str, Any]:
        return dict(zip((self.key, *(self.interval or ())), values, strict=True))

    def format(self, value: Any) -> str:
        if value is None:
            return numbers.ABSENT
        if self.kind in ("score", "heat", "signed"):
            return numbers.number(value, self.digits, "+" if self.kind == "signed" else "")
        return numbers.p_value(value) if self.kind == "p" else f"{value:,.0f}" if self.kind == "count" else str(value)

    def cell(self, row: TableRow) -> Cell:
        value, get = row[self.key], row.get
        text = get(self.label) or get(self.title) or self.format(value)
        low, high = (row[self.interval[0]], row[self.interval[1]]) if self.interval else (None, None)
        narrow = self.kind == "heat" and low is not None and high is not None  # for a table of many columns
        interval = f"{self.format(low)}–{self.format(high)}" if narrow else numbers.interval(low, high, self.digits)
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
        dress = get(self.tag) or "", get(self.mark) or "", get(self.standing) or "", get(self.link) or ""
        return Cell(value, text, low, high, interval, details, *dress)


class Group(NamedTuple):
    title: str  # empty in a table without groups
    rows: list[int]  # their positions, which are consecutive


@dataclass(frozen=True, eq=False)
class Table:
    rows: Sequence[TableRow]
    columns: Sequence[Column]
    caption: str  # what the table is; it stands alone in a download, so it names the task
    _: KW_ONLY
    notes: Sequence[str] = ()  # sentences that explain the marks and the tests
    group: str = ""  # the key whose runs of equal values get a heading
    group_titles: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Iterable[TableRow], columns: Sequence[Column], caption: str, **options: Any) -> "Table":
        """From one mapping for each row. None, NaN and a key that a row lacks all mean "absent"."""
        rows = list(rows)

        def filled(column: Column) -> bool:
            return any(row.get(column.key) is not None or row.get(column.note) for row in rows)

        return cls(rows, [one for one in columns if not one.optional or filled(one)], caption, **options)

    @classmethod
    def plain(cls, rows: Sequence[TableRow], caption: str = "") -> "Table":
        """One column for each key, described by the values in it."""
        keys = list(rows[0]) if rows else []
        columns = [Column(key, key.replace("_", " "), _kind_of([row[key] for row in rows])) for key in keys]
        return cls.of(rows, columns, caption)

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """The rows as plain Python values, with None for what is absent."""
        absent = dict.fromkeys(self.data_keys) | dict.fromkeys(chain.from_iterable(self.rows))
        return [
            absent | {key: one if type(one) in _PLAIN and one == one else _plain(one) for key, one in row.items()}
            for row in self.rows
        ]

    def data_frame(self) -> "DataFrame":
        """What CSV and JSON hold."""
        from pandas import DataFrame

        return DataFrame(self.records, columns=self.data_keys)

    @property
    def data_keys(self) -> list[str]:
        """The keys that CSV and JSON hold, in the order in which a reader meets them."""
        keys = (key for column in self.columns for key in column.data_keys)
        return list(dict.fromkeys(filter(None, [self.group, *keys])))

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return [[column.cell(row) for column in self.columns] for row in self.records]

    @cached_property
    def groups(self) -> list[Group]:
        runs = groupby(range(len(self.records)), lambda at: self.records[at].get(self.group) or "")
        return [Group(self.group_titles.get(value, value), list(rows)) for value, rows in runs]

    @property
    def naming_column(self) -> int:
        """The position of the column that names a row."""
        return next((index for index, column in enumerate(self.columns) if not column.numeric), 0)

    def explanation(self, best: str, tied: str) -> list[str]:
        """The notes, led by a key to the standings in the words of one format: "Bold" and "Underlined", say."""
        if not any(column.standing for column in self.columns):
            return list(self.notes)
        return [f"{best}: the best of its kind.", f"{tied}: not significantly worse.", *self.notes]


def _plain(value: Any) -> Any:
    return None if value != value else value.item() if isinstance(value, np.generic) else value


def _kind_of(values: Sequence[object]) -> Kind:
    known = [value for value in values if value is not None]
    if any(isinstance(value, str | bool) for value in known):
        return "text"
    return "count" if all(isinstance(value, int) for value in known) else "score"


class Part(NamedTuple):
    """The rows from `start` up to `stop`, between two fixed texts."""

    before: str
    start: int
    stop: int
    after: str = ""
    block: int = 0  # which of the rendering's `lines`
    page: int = 0  # from 1 for the parts of one LaTeX float, which a download drops if none of its rows is left


@dataclass(frozen=True)
class Rendering:
    """Its rows are still apart, so that js/downloads.js can join them in the reader's order as `__str__` does."""

    lines: list[list[str]]  # a text for each row; a table cut into blocks of columns has a list for each block
    parts: list[Part]
    separator: str = ""

    def __str__(self) -> str:
        return "".join(
            part.before + self.separator.join(self.lines[part.block][part.start : part.stop]) + part.after
            for part in self.parts
        )
