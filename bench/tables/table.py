"""A table: rows, a description of the columns that a reader sees, and what a format makes of them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from bench.tables.columns import Cell, Column, Kind, TableRow

if TYPE_CHECKING:
    from pandas import DataFrame

_PLAIN = {str, int, float, bool, type(None)}


class Group(NamedTuple):
    title: str  # empty in a table without groups
    rows: range


@dataclass(frozen=True, eq=False)
class Table:
    rows: Sequence[TableRow]
    columns: Sequence[Column]
    caption: str  # what the table is; it stands alone in a download, so it names the task
    _: KW_ONLY
    notes: Sequence[str] = ()  # sentences that explain the marks and the tests
    group: str = ""  # the key whose runs of equal values get a heading
    group_titles: Mapping[str, str] = field(default_factory=dict)

    one_page: bool = False  # LaTeX may shrink it, but never cut it up

    @classmethod
    def of(cls, rows: Iterable[TableRow], columns: Sequence[Column], caption: str, **options: Any) -> "Table":
        """From one mapping for each row. None, NaN and a key that a row lacks all mean "absent"."""
        return cls(list(rows), columns, caption, **options)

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
        keys = [self.group] if self.group else []
        keys += [key for column in self.columns for key in column.data_keys]
        return list(dict.fromkeys(keys))

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return [[column.cell(row) for column in self.columns] for row in self.records]

    @cached_property
    def groups(self) -> list[Group]:
        groups, start = [], 0
        for value, rows in groupby(row.get(self.group) or "" for row in self.records):
            stop = start + len(list(rows))
            groups.append(Group(self.group_titles.get(value, value), range(start, stop)))
            start = stop
        return groups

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
    if value != value:
        return None
    return value.item() if hasattr(value, "item") else value  # NumPy's numbers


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
