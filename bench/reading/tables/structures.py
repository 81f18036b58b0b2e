"""The structures in a table."""

import re
from collections.abc import Callable, Iterable, Iterator

from bench.errors import UserError
from bench.reading.file import Document, File, Unsuitable
from bench.reading.formats.cells import (
    cell_record,
    has_a_stem,
    holds_numbers,
    holds_sequence,
    holds_structure,
    names_the_truth,
)
from bench.reading.formats.lines import as_number
from bench.reading.options import SAY_PER_BASE
from bench.reading.record import Record, candidate, faulty
from bench.reading.tables.table import SAMPLE, Row, Table, is_anonymous, plain, suggests_structure

_METHOD_NAMES = ("method", "model")
_ENERGY_NAMES = ("energy", "freeenergy", "mfe", "dg")
_WORDS = re.compile(r"<?[A-Za-z][A-Za-z /_-]+>?")


def parse(read: Callable[[Document], Iterable[Row]], document: Document) -> Iterator[Record]:
    """Every structure in each of the rows that `read` finds."""
    options = document.options
    table = Table(read(document), options).selected(document.label)
    named, structures = table.named, _structure_columns(table, document.file)
    alias = None if named["id"] else table.distinct_ids(table.unnamed(structures))
    if alias is not None and table.are_ids(alias, has_sequences=bool(named["sequence"])):
        named["id"] = [alias]
    energy = next((column for column in table.header if plain(column) in _ENERGY_NAMES), "")
    _refuse_several_methods(table, document.label)
    for row in table.rows:
        name, sequence, where = table.identify(row)
        if row.fault:
            yield faulty(name, where, row.fault)
            continue
        texts = {column: row.text(column) for column in structures}
        if not (name or sequence or any(texts.values())):
            continue
        if options.reads_predictions and all(map(_says_it_failed, texts.values())):
            continue
        # Under the usual names, brackets in one row and a list in the next leave each other's cells empty.
        spare = named["structure"] if any(map(texts.get, named["structure"])) else []
        for column in (column for column in structures if texts[column] or column not in spare):
            record = candidate(cell_record, name, sequence, row.cells.get(column), where, options)
            record.label = column
            record.energy = as_number(row.text(energy)) if energy and len(structures) == 1 else None
            record.aliases = (row.text(alias),) if alias and not name else ()
            table.label(record, row)
            yield record


def _structure_columns(table: Table, file: File) -> list[str]:
    """Every column that holds structures, since a table may hold both a prediction and the truth."""
    options, usual, unnamed = table.options, table.named["structure"], table.unnamed()
    if "structure" in options.columns:
        return usual
    mostly = table.holding(holds_structure, unnamed)
    others = [one for one in unnamed if one in mostly or any(map(has_a_stem, table.texts(one, SAMPLE)))]
    truths = [one for one in others if names_the_truth(one)]
    likely = [one for one in others if one not in truths and (is_anonymous(one) or suggests_structure(one))]
    likely += [] if options.reads_predictions else truths
    if not (usual or likely or (others and (options.structure or len(others) > 1))):
        has_numbers = any("reactiv" in plain(column) for column in unnamed) or table.holding(holds_numbers, unnamed)
        numbers = f"; {SAY_PER_BASE}" if options.reads_predictions and has_numbers else ""
        raise (UserError if others and file.named_format else Unsuitable)(
            f"{file.label}: no structure column among {', '.join(map(repr, table.header[:12]))}; "
            'call it "structure" or "base_pairs", or name it with columns = { structure = "..." } or '
            f"--column structure=... (for a reference, --reference-column){numbers}"
        )
    found = [column for column in table.header if column in usual or column in others]
    if options.reads_predictions or len(table.rows) < 2:
        return found
    # No reference has a whole column without a pair, though a model may well predict none.
    return [one for one in found if any(row.text(one) != "[]" for row in table.rows)] or found


def _says_it_failed(cell: str) -> bool:
    """A word in place of a prediction, such as `<timeout>`, `failed` or `NA`."""
    return bool(_WORDS.fullmatch(cell)) and not holds_sequence(cell)


def _refuse_several_methods(table: Table, file: str) -> None:
    keys = table.named["id"] or table.named["sequence"]
    for column in (column for column in table.header if keys and plain(column) in _METHOD_NAMES):
        methods = sorted(set(table.texts(column)))
        if len(methods) > 1 and len(set(table.texts(keys[0]))) < len(table.rows):
            raise UserError(
                f"{file}: column {column!r} holds several methods ({', '.join(methods[:12])}); "
                f'pick one with select = {{ {column} = "{methods[0]}" }} or --select'
            )
