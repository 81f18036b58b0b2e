"""A table with a row for each base, gathered into one with a row for each RNA."""

import re
from collections.abc import Sequence

from bench.reading.formats.tabular.cells import text_of
from bench.reading.formats.tabular.columns import Row, holding, named_columns, plain
from bench.reading.options import ReadOptions
from bench.reading.reactivities.profile import is_number

POSITIONS, BASES = "seqpos", "(bases)"  # the columns that they are gathered into

_POSITION_NAMES = (r"(?:seq|nt|base)?pos(?:ition)?(?:id)?", r"nucleotide|nt|resi(?:due|d)?|resnum|site|idx|index|i")
_NAMES_AN_RNA = re.compile(r"(?!.*set).*(?:id|name)|rna|transcript|chrom|gene|ref(?:erence)?|construct")
_SAMPLE = 50


class Cells(list[str]):
    """Those of one column, for one RNA."""


def is_base(cell: str) -> bool:
    return len(cell) == 1 and cell.upper() in "ACGUTNRYKMSWBDHVX"


def gathered(
    header: Sequence[str], rows: Sequence[Row], options: ReadOptions
) -> tuple[list[str], list[str], list[Row]]:
    """The columns of numbers, whose cells are now lists, then the header and the rows. Empty if it is no such table."""
    sample = rows[:_SAMPLE]  # empty cells count as numbers, since an RNA's ends are often masked
    numeric = [one for one in header if 2 * sum(is_number(text_of(row.get(one))) for _, row in sample) > len(sample)]
    position = next((one for names in _POSITION_NAMES for one in numeric if re.fullmatch(names, plain(one))), None)
    ids = [one for one in header if one != position and _NAMES_AN_RNA.fullmatch(plain(one))]
    bases = next(
        iter(holding(is_base, [one for one in header if one not in ids and _may_be_bases(one, rows)], rows)), None
    )
    others = [one for one in header if one not in (position, bases)]
    keys = {field: columns[0] for field, columns in named_columns(others, rows, options).items() if columns}
    # What differs in most rows is about a base, such as its number in the whole table, and not about an RNA.
    unshared = {one for one in (*ids, *keys.values()) if 2 * len(_distinct(one, rows)) > max(2, len(rows))}
    if unshared and not (position or bases):
        return [], [], []
    shared = {one: one for one in keys.values() if one not in unshared}  # each new column, and the old one
    if keys.get("id") not in shared:
        shared |= dict(zip(["id"], (one for one in ids if one not in unshared), strict=False))
    values = [one for one in numeric if one in others and one not in (*ids, *shared, "", "Unnamed: 0")]
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(text_of(row[1].get(one)) for one in shared.values()), []).append(row)
    lists = {one: one for one in values} | {new: old for new, old in ((POSITIONS, position), (BASES, bases)) if old}
    by_rna: list[Row] = []
    for key, members in groups.items():
        cells = {new: Cells(text_of(row.get(old)) for _, row in members) for new, old in lists.items()}
        by_rna.append((members[0][0], {**dict(zip(shared, key, strict=True)), **cells}))
    return values, [*shared, *lists], by_rna


def _may_be_bases(column: str, rows: Sequence[Row]) -> bool:
    """Rather than the names of samples or folds, such as A and B."""
    return bool(re.search("base|nuc|seq|^nt", plain(column))) or _distinct(column, rows[:_SAMPLE]) >= set("ACG")


def _distinct(column: str, rows: Sequence[Row]) -> set[str]:
    return {text_of(row.get(column)) for _, row in rows}
