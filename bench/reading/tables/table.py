"""A table of any format, and which of its columns is which: by its name, and failing that by its cells."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from bench.errors import UserError, check_known, located, unknown
from bench.reading.file import Unsuitable
from bench.reading.formats.cells import holds_sequence, text_of
from bench.reading.options import Field, ReadOptions
from bench.reading.record import Record
from bench.reading.repeats import told_apart

USUAL_NAMES: dict[Field, tuple[str, ...]] = {
    "id": ("id", "itemid", "name"),
    "sequence": ("sequence", "seq"),
    "structure": ("structure", "secondarystructure", "dotbracket", "folding", "basepairs", "pairs"),
    "family": ("family",),
    "clan": ("clan",),
    "split": ("split", "partition"),
    "fold": ("fold",),
    "reagent": ("reagent", "modifier", "experimenttype", "probe"),
}
KEY = "(key)"  # the column for the keys of a JSON object
SAMPLE = 50  # rows by which a column is judged

_STRUCTURE_WORDS = re.compile(r"struc|bracket|pair|pred|dbn|^(?:ss|db|bps?)$")
_INDEX_NAMES = ("", "unnamed:0", "index", "indexlevel0")  # as data frames save theirs


class Row(NamedTuple):
    """What each format of table is read into."""

    where: str
    cells: Mapping[str, object]
    fault: str = ""  # why it cannot be read

    def text(self, column: str) -> str:
        return text_of(self.cells.get(column))


class Table:
    """Its header is the columns that any row has, unless one is given."""

    def __init__(self, rows: Iterable[Row], options: ReadOptions, header: Sequence[str] | None = None) -> None:
        self.rows, self.options = list(rows), options
        self.header = list(dict.fromkeys(chain(*(row.cells for row in self.rows))) if header is None else header)

    def selected(self, file: str) -> "Table":
        """The rows that `select` keeps, once it is clear that the columns which the options name are there."""
        if not self.rows:
            raise Unsuitable(f"{file}: the table has no rows")
        by_plain_name, options, rows = {plain(column): column for column in self.header}, self.options, self.rows
        for name in [*(name for field, name in options.columns.items() if field != "reactivity"), *options.select]:
            if plain(name) not in by_plain_name:
                raise UserError(f"{file}: {unknown('column', name, self.header)}")
        for name, value in options.select.items():
            column = by_plain_name[plain(name)]
            with located(file):
                check_known(column, [value], {row.text(column) for row in rows})
            rows = [row for row in rows if row.text(column) == value or row.fault]
        return Table(rows, options, self.header)

    def texts(self, column: str, most: int | None = None) -> list[str]:
        return [row.text(column) for row in self.rows[:most]]

    def holding(self, test: Callable[[str], bool], columns: Iterable[str]) -> list[str]:
        """The columns in which most cells pass the test. Empty lists say nothing."""
        filled = {one: [cell for cell in self.texts(one, SAMPLE) if cell not in ("", "[]")] for one in columns}
        return [column for column, cells in filled.items() if 2 * sum(map(test, cells)) > len(cells)]

    @cached_property
    def named(self) -> dict[Field, list[str]]:
        """Each field's columns, by their usual or stated names. Sequences are also found by their cells."""
        named = {field: columns_for(field, self.header, self.options) for field in USUAL_NAMES}
        likely = (column for column in self.header if is_anonymous(column) or re.search("seq|rna", column.lower()))
        return named | {"sequence": named["sequence"] or self.holding(holds_sequence, likely)[:1]}

    def unnamed(self, taken: Collection[str] = ()) -> list[str]:
        """The columns that hold no field, less those that are taken."""
        return [column for column in self.header if column not in (*taken, *chain(*self.named.values()))]

    def field(self, row: Row, field: Field) -> str:
        return row.text(self.named[field][0]) if self.named[field] else ""

    def identify(self, row: Row) -> tuple[str, str, str]:
        """A row's id, its sequence as it is written, and its place for messages."""
        name = self.field(row, "id")
        return name, "".join(self.field(row, "sequence").split()), row.where + (f", id {name!r}" if name else "")

    def label(self, record: Record, row: Row) -> None:
        for field in ("family", "clan", "split", "fold"):
            setattr(record, field, self.field(row, field) or None)

    def distinct_ids(self, columns: Iterable[str]) -> str | None:
        """One that is named like an id or index and differs in every row. Text wins: numbers may only count rows."""
        likely = [column for column in columns if is_anonymous(column) or plain(column).endswith(("id", "name"))]
        distinct = [column for column in likely if len(set(self.texts(column)) - {""}) == len(self.rows)]
        return min(distinct, key=self._are_numbers, default=None)

    def are_ids(self, column: str, *, has_sequences: bool) -> bool:
        """Whether those of `distinct_ids` are surely ids, and not just further names."""
        if column == KEY or plain(column) in _INDEX_NAMES:
            return column == KEY or not self._are_numbers(column)
        if is_anonymous(column):
            return not (has_sequences and self._are_numbers(column))
        return not has_sequences and len(self.rows) > 1

    def repeating_ids(self, columns: Sequence[str]) -> list[str]:
        """For tables in which an id may repeat: the first column that is named like one, or is an index of text."""
        named = [column for column in columns if plain(column).endswith(("id", "name")) and "set" not in column.lower()]
        indexes = [one for one in columns if one == KEY or (is_anonymous(one) and not self._are_numbers(one))]
        return (self.named["id"] + named + indexes)[:1]

    def _are_numbers(self, column: str) -> bool:
        return all(re.fullmatch(r"-?[\d.]+", text) for text in self.texts(column))


def sound(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, for a reader that cannot go on past a bad one."""
    for row in rows:
        if row.fault:
            raise UserError(f"{row.where}: {row.fault}")
        yield row


def plain(name: str) -> str:
    return re.sub(r"[\s_#-]", "", name.lower())


def wanted_names(field: Field, options: ReadOptions) -> tuple[str, ...]:
    return (plain(options.columns[field]),) if field in options.columns else USUAL_NAMES[field]


def columns_for(field: Field, header: Sequence[str], options: ReadOptions) -> list[str]:
    return [column for name in wanted_names(field, options) for column in header if plain(column) == name]


def distinct_names(header: Sequence[str], options: ReadOptions) -> list[str]:
    """The header with its repeated names numbered. Repeating the name of a column that is read is an error."""
    wanted = {name for field in USUAL_NAMES for name in wanted_names(field, options)}
    wanted.update(map(plain, [*options.select, *options.columns.values()]))
    for column in header:
        if plain(column) in wanted and header.count(column) > 1:
            raise UserError(f"two columns are called {column!r}")
    return list(told_apart(header))


def suggests_structure(column: str) -> bool:
    return bool(_STRUCTURE_WORDS.search(plain(column)))


def is_anonymous(column: str) -> bool:
    return column == KEY or column.isdecimal() or plain(column) in _INDEX_NAMES
