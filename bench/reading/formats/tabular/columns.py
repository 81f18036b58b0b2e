"""Which column of a table is which: by its name, and failing that by its cells."""

import re
from collections.abc import Callable, Mapping, Sequence

from bench.errors import UserError
from bench.reading.formats.tabular.cells import holds_numbers, holds_sequence, holds_structure, names_the_truth, text_of
from bench.reading.options import SAY_PER_BASE, Field, ReadOptions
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
FAULT = "(fault)"  # the cell that says why a row cannot be read

_STRUCTURE_WORDS = re.compile(r"struc|bracket|pair|pred|dbn|^(?:ss|db|bps?)$")
_STEM = re.compile(r"\(\([.()\[\]]*\.\.\)")
_PAIR = re.compile(r"[\[(](\d{1,6}), ?(\d{1,6})[\])]")
_INDEX_NAMES = ("", "unnamed:0", "index", "indexlevel0")  # as data frames save theirs
_SAMPLE = 50

Row = tuple[str, Mapping[str, object]]  # where it is, and its cells


class NoSuchTable(UserError):
    """The file is not a table of structures."""


class UnnamedStructures(NoSuchTable):
    """It holds structures, but under no name that says so."""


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


def has_a_stem(cell: object) -> bool:
    """Whether stacked pairs, as brackets or positions, stand anywhere in a cell, which may then be a structure."""
    text = str(cell)
    if _STEM.search(text):
        return True
    pairs = {(int(i), int(j)) for i, j in _PAIR.findall(text)}
    return any((i + 1, j - 1) in pairs for i, j in pairs)


def _is_anonymous(column: str) -> bool:
    return column == KEY or column.isdecimal() or plain(column) in _INDEX_NAMES


def holding(test: Callable[[str], bool], header: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """The columns in which most cells pass the test. Empty lists say nothing."""
    samples = {column: [text_of(row.get(column)) for _, row in rows[:_SAMPLE]] for column in header}
    filled = {column: [cell for cell in cells if cell not in ("", "[]")] for column, cells in samples.items()}
    return [column for column, cells in filled.items() if 2 * sum(map(test, cells)) > len(cells)]


def sequence_columns(header: Sequence[str], rows: Sequence[Row], options: ReadOptions) -> list[str]:
    if named := columns_for("sequence", header, options):
        return named
    likely = [column for column in header if _is_anonymous(column) or re.search("seq|rna", column.lower())]
    return holding(holds_sequence, likely, rows)[:1]


def named_columns(header: Sequence[str], rows: Sequence[Row], options: ReadOptions) -> dict[Field, list[str]]:
    named = {field: columns_for(field, header, options) for field in USUAL_NAMES}
    return named | {"sequence": sequence_columns(header, rows, options)}


def structure_columns(header: Sequence[str], rows: Sequence[Row], file: str, options: ReadOptions) -> list[str]:
    """Every column that holds structures, since a table may hold both a prediction and the truth."""
    named = named_columns(header, rows, options)
    usual = named["structure"]
    if "structure" in options.columns:
        return usual
    unused = [column for column in header if not any(column in columns for columns in named.values())]
    mostly = holding(holds_structure, unused, rows)
    others = [one for one in unused if one in mostly or any(has_a_stem(row.get(one)) for _, row in rows[:_SAMPLE])]
    truths = [one for one in others if names_the_truth(one)]
    likely = [one for one in others if one not in truths and (_is_anonymous(one) or suggests_structure(one))]
    likely += [] if options.reads_predictions else truths
    if not (usual or likely or (others and (options.structure or len(others) > 1))):
        has_numbers = any("reactiv" in plain(column) for column in unused) or holding(holds_numbers, unused, rows)
        numbers = f"; {SAY_PER_BASE}" if options.reads_predictions and has_numbers else ""
        raise (UnnamedStructures if others else NoSuchTable)(
            f"{file}: no structure column among {', '.join(map(repr, header[:12]))}; "
            'call it "structure" or "base_pairs", or name it with columns = { structure = "..." } or '
            f"--column structure=... (for a reference, --reference-column){numbers}"
        )
    found = [column for column in header if column in usual or column in others]
    # No reference has a whole column without a pair, though a model may well predict none.
    unused = [one for one in found if len(rows) > 1 and all(text_of(row.get(one)) == "[]" for _, row in rows)]
    return found if options.reads_predictions else [one for one in found if one not in unused] or found


def likely_ids(unused: list[str], rows: Sequence[Row]) -> str | None:
    """A column that is named like an id or index and differs in every row. Text wins: numbers may only count rows."""
    likely = [column for column in unused if _is_anonymous(column) or plain(column).endswith(("id", "name"))]
    distinct = [column for column in likely if len({text_of(row.get(column)) for _, row in rows} - {""}) == len(rows)]
    return min(distinct, key=lambda column: _are_numbers(column, rows), default=None)


def id_column(unused: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """For tables in which an id may repeat: the first column that is named like one, or is an index of text."""
    named = [column for column in unused if plain(column).endswith(("id", "name")) and "set" not in column.lower()]
    indexes = [one for one in unused if one == KEY or (_is_anonymous(one) and not _are_numbers(one, rows))]
    return (named + indexes)[:1]


def _are_numbers(column: str, rows: Sequence[Row]) -> bool:
    return all(re.fullmatch(r"-?[\d.]+", text_of(row.get(column))) for _, row in rows)


def are_ids(column: str, rows: Sequence[Row], *, has_sequences: bool) -> bool:
    if plain(column) in _INDEX_NAMES and _are_numbers(column, rows):
        return False
    if column == KEY or plain(column) in _INDEX_NAMES:
        return True
    if _is_anonymous(column):
        return not (has_sequences and _are_numbers(column, rows))
    return not has_sequences and len(rows) > 1
