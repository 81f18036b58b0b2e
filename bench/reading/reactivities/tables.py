"""Tables of three shapes: a list for each RNA, a column for each base, or a row for each base."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, compress
from xml.etree import ElementTree

import numpy as np

from bench.errors import UserError, failing, located, unknown
from bench.reading.file import Document, Unsuitable
from bench.reading.formats.cells import holds_numbers, names_the_truth
from bench.reading.naming import number_repeats
from bench.reading.options import ReadOptions
from bench.reading.reactivities.profile import Profile, as_numbers, is_number, listed_numbers, placed, reagent_in
from bench.reading.tables import delimited, jsonl, parquet
from bench.reading.tables.table import SAMPLE, Row, Table, plain, sound
from bench.structure import Floats
from bench.structure.residues import clean_sequence

Series = dict[str, list[str]]  # each set of numbers by its name, with the columns that hold it

CHOOSE = 'columns = { reactivity = "..." } or --column reactivity=... (for a reference, --reference-column)'
_MEASURED = re.compile(r"reactiv|shape|dms|2a3|1m7|nmia", re.IGNORECASE)

_CONVERT = "convert it to a table with the columns id, position, base and reactivity"
_BESIDE_THE_VALUES = re.compile(r"err|std|seqpos|position|reads|depth|coverage")
_NUMBERED = re.compile(r"(.*?)[\s_.-]?(\d{1,6})")
_FEWEST_NUMBERED = 5
_POSITION_NAMES = (r"(?:seq|nt|base)?pos(?:ition)?(?:id)?", r"nucleotide|nt|resi(?:due|d)?|resnum|site|idx|index|i")
_NAMES_AN_RNA = re.compile(r"(?!.*set).*(?:id|name)|rna|transcript|chrom|gene|ref(?:erence)?|construct")
_POSITIONS, _BASES = "seqpos", "(bases)"  # the columns that rows of bases are gathered into


class _Gathered(list[str]):
    """The cells of one column, for one RNA."""


def may_be_one(document: Document) -> bool:
    is_named_so = not document.file.contained or document.file.extension in (".csv", ".tsv", ".txt")
    return parquet.recognise(document) or jsonl.recognise(document) or (is_named_so and "\0" not in document.opening)


def any_rows(document: Document) -> Iterable[Row]:
    if parquet.recognise(document):
        return parquet.rows(document)
    return jsonl.rows(document) if jsonl.recognise(document) else sound(delimited.rows(document, "sequence", "id"))


def is_rna_framework(document: Document) -> bool:
    return document.opening.lstrip().startswith("<") and "<transcript " in document.opening


def transcripts(document: Document) -> list[Row]:
    """RNA Framework's XML, with a column for each of a transcript's elements."""
    with failing(f"{document.label}: cannot read it as XML", ElementTree.ParseError):
        found = ElementTree.fromstring(document.text.strip()).iter("transcript")
    return [Row(document.label, {"id": one.get("id")} | {part.tag: part.text for part in one}) for one in found]


def names_reactivities(document: Document) -> bool:
    """Whether it is a table with numbers for each base, under a name that says that they were measured."""
    if not (parquet.recognise(document) or _MEASURED.search(document.opening)) or not may_be_one(document):
        return False
    try:
        return bool(_measured(_by_rna(Table(any_rows(document), ReadOptions()))[0]))
    except UserError:  # no table, or a damaged one, which its reader will report
        return False


def parse(read: Callable[[Document], Iterable[Row]], document: Document, *, has_header: bool = True) -> list[Profile]:
    """The profiles in the rows that `read` finds. One that cannot be read has its fault."""
    file, options = document.label, document.options
    series, table = _by_rna(Table(read(document), options).selected(file))
    if not series or (has_header and not _is_about_bases(series, table)):
        nested = ", ".join(dict.fromkeys(re.findall(r"'(\w+)': \['?-?\d", "" if series else str(table.rows[0].cells))))
        cause = f"its lists ({nested}) are nested" if nested else "it has no lists, and no column of positions"
        raise Unsuitable(f"{file}: found no number for each base, since {cause}; {_CONVERT}")
    name = _chosen(list(series), table, file)
    columns = series.get(name, [name])
    numbers = [int(parts[2]) for column in columns if (parts := _NUMBERED.fullmatch(column))]
    if len(columns) > 1 and numbers not in (list(range(len(columns))), list(range(1, len(columns) + 1))):
        raise UserError(f"{file}: the columns {columns[0]!r} to {columns[-1]!r} do not count every base from the first")
    table.named["id"] = table.repeating_ids(table.unnamed([*columns, *series]))
    table.rows = _with_values(table, columns, name)
    seqpos = next((column for column in table.header if plain(column) in (_POSITIONS, "positions")), "")
    first = options.counts_from()
    if has_header and seqpos and options.index_base is None:
        first = _first_position(table, seqpos, file)
    reagent = reagent_in(name) or ("DMS" if document.file.extension == ".dms" else None)
    profiles = []
    for row in table.rows:
        own, sequence, where = table.identify(row)
        profile = Profile(own, where=where, named=bool(own), values=np.empty(0))
        profile.reagent = table.field(row, "reagent") or reagent
        table.label(profile, row)
        try:
            with located(where):
                profile.sequence = clean_sequence(sequence) or None
                _fill(profile, row, columns, seqpos, first)
        except UserError as error:
            profile.fault = str(error)
        profiles.append(profile)
    return profiles if options.reads_predictions else _repeats_numbered(profiles)


def _by_rna(table: Table) -> tuple[Series, Table]:
    """Its sets of numbers, and the table with a row for each RNA."""
    numbered: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for column in table.header:
        if parts := _NUMBERED.fullmatch(column):
            numbered[parts[1]].append((int(parts[2]), column))
    wide = {name: [one for _, one in sorted(run)] for name, run in numbered.items() if len(run) >= _FEWEST_NUMBERED}
    spread = set(chain(*wide.values()))
    lists = table.holding(holds_numbers, [column for column in table.header if column not in spread])
    if not (lists or wide):
        lists, table = _gathered(table)
    return wide | {column: [column] for column in lists}, table


def _gathered(table: Table) -> tuple[list[str], Table]:
    """From a row for each base: the columns of numbers, whose cells are now lists, and the new table."""
    header, rows = table.header, table.rows
    # Empty cells count as numbers, since an RNA's ends are often masked.
    numeric = [one for one in header if 2 * sum(map(is_number, table.texts(one, SAMPLE))) > len(rows[:SAMPLE])]
    position = next((one for names in _POSITION_NAMES for one in numeric if re.fullmatch(names, plain(one))), None)
    ids = [one for one in header if one != position and _NAMES_AN_RNA.fullmatch(plain(one))]
    of_bases = table.holding(is_base, [one for one in header if one not in ids and _may_be_bases(one, table)])
    bases = of_bases[0] if of_bases else None
    others = [one for one in header if one not in (position, bases)]
    keys = {field: columns[0] for field, columns in Table(rows, table.options, others).named.items() if columns}
    # What differs in most rows is about a base, such as its number in the whole table, and not about an RNA.
    unshared = {one for one in (*ids, *keys.values()) if 2 * len(set(table.texts(one))) > max(2, len(rows))}
    shared = {one: one for one in keys.values() if one not in unshared}  # each new column, and the old one
    if keys.get("id") not in shared:
        shared |= dict(zip(["id"], (one for one in ids if one not in unshared), strict=False))
    values = [one for one in numeric if one in others and one not in (*ids, *shared, "", "Unnamed: 0")]
    if not values or (unshared and not (position or bases)):
        return [], table
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(map(row.text, shared.values())), []).append(row)
    lists = {one: one for one in values} | {new: old for new, old in ((_POSITIONS, position), (_BASES, bases)) if old}
    by_rna = []
    for key, members in groups.items():
        cells = {new: _Gathered(row.text(old) for row in members) for new, old in lists.items()}
        by_rna.append(Row(members[0].where, {**dict(zip(shared, key, strict=True)), **cells}))
    return values, Table(by_rna, table.options)


def is_base(cell: str) -> bool:
    return len(cell) == 1 and cell.upper() in "ACGUTNRYKMSWBDHVX"


def _may_be_bases(column: str, table: Table) -> bool:
    """Rather than the names of samples or folds, such as A and B."""
    return bool(re.search("base|nuc|seq|^nt", plain(column))) or set(table.texts(column, SAMPLE)) >= set("ACG")


def _is_about_bases(series: Series, table: Table) -> bool:
    """Any table of numbers can be gathered, such as a log of training. That takes positions, bases or a name too."""
    was_gathered = any(isinstance(table.rows[0].cells.get(name), _Gathered) for name in series)
    return not was_gathered or _POSITIONS in table.header or _BASES in table.header or bool(_measured(series))


def _measured(names: Iterable[str]) -> list[str]:
    return [name for name in names if _MEASURED.search(plain(name)) and not _BESIDE_THE_VALUES.search(plain(name))]


def _chosen(names: list[str], table: Table, file: str) -> str:
    """The name of the numbers that count."""
    if wanted := table.options.columns.get("reactivity"):
        if fitting := [name for name in (*names, *table.header) if plain(name) == plain(wanted)]:
            return fitting[0]
        raise UserError(f"{file}: {unknown('column of numbers', wanted, names)}")
    if "Norm_profile" in names:  # ShapeMapper's Reactivity_profile is from before its filters
        return "Norm_profile"
    likely = [name for name in names if not _BESIDE_THE_VALUES.search(plain(name))]
    if table.options.reads_predictions:  # where a column called `reactivity` may well be the truth
        likely = [name for name in likely if not names_the_truth(name)]
    else:
        likely = _measured(likely) or likely
    if len(likely) == 1:
        return likely[0]
    raise (UserError if likely and (_measured(likely) or table.options.reads_predictions) else Unsuitable)(
        f"{file}: {' and '.join(map(repr, (likely or names)[:8]))} {'each hold' if likely else 'may not be'} a number "
        f"for each base; choose with {CHOOSE}, or if the values must be worked out from those, {_CONVERT}"
    )


def _with_values(table: Table, columns: list[str], name: str) -> list[Row]:
    """Less the RNAs whose cells are empty, and any line under the table, which has no sequence either."""
    filled = [any(row.text(column) not in ("", "[]") for column in columns) for row in table.rows]
    if empty := [row for row, has in zip(table.rows, filled, strict=True) if not has and table.field(row, "sequence")]:
        logging.getLogger(__name__).warning(
            f"{empty[0].where}: left out, since it has no {name} ({len(empty):,} in all)."
        )
    return list(compress(table.rows, filled))


def _first_position(table: Table, seqpos: str, file: str) -> int:
    """Where there is any doubt, a 1 is only taken if the bases or the RNA's length will show that it is wrong."""
    is_checked = True
    for row in table.rows:
        with located(row.where):
            positions, length = _numbers(row, seqpos), len(table.field(row, "sequence"))
        if 0 in positions:
            return 0
        is_whole = not length and np.array_equal(np.sort(positions), np.arange(1, len(positions) + 1))
        is_checked &= _BASES in row.cells or is_whole
        if length in positions:
            return 1
    if not is_checked:
        raise UserError(
            f"{file}: its positions could count from 0 or from 1; say which with index_base or --index-base "
            "(for a reference, --reference-index-base)"
        )
    return 1


def _numbers(row: Row, column: str) -> Floats:
    cell = row.cells.get(column)
    return as_numbers(cell) if isinstance(cell, _Gathered) else listed_numbers(row.text(column))


def _fill(profile: Profile, row: Row, columns: list[str], seqpos: str, first: int) -> None:
    """Give it its values, and its length if the row claims to cover the whole RNA."""
    length = len(profile.sequence or "")
    if len(columns) == 1:
        values = _numbers(row, columns[0])
    else:
        values = as_numbers(map(row.text, columns))
        # The table is as wide as its longest RNA, so the others end in empty cells.
        values = values[: max(length, np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1)]
    count = len(values)
    positions = _numbers(row, seqpos) if seqpos else np.arange(first, first + count)
    profile.values = placed(values, positions, first, (length or None) if seqpos else count)
    is_whole = len(profile.values) == count and row.text("seq_scored") != str(count)  # OpenVaccine's column
    profile.length = count if is_whole else None
    if isinstance(bases := row.cells.get(_BASES), _Gathered):
        letters = np.full(len(profile.values), "N")
        letters[positions.astype(int) - first] = [base or "N" for base in bases]
        profile.bases = clean_sequence("".join(letters).upper().replace("X", "N"))
        profile.sequence = profile.sequence or (profile.bases if is_whole else None)


def _repeats_numbered(profiles: list[Profile]) -> list[Profile]:
    """A row that is given twice counts once. An id with two sequences is left as it is, to be refused."""
    of_id: defaultdict[str, dict[object, Profile]] = defaultdict(dict)
    for one in profiles:
        content = one.sequence, one.reagent, one.family, one.split, one.fault, one.values.tobytes()
        of_id[one.id or one.where].setdefault(content, one)
    groups = [list(distinct.values()) for distinct in of_id.values()]
    for group in groups:
        if group[0].id and len({one.sequence for one in group}) == 1:
            number_repeats(group, range(1, len(group) + 1))
    return [one for group in groups for one in group]
