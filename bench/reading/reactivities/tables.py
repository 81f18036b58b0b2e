"""Tables of three shapes: a list for each RNA, a column for each base, or a row for each base."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress

import numpy as np

from bench.errors import UserError, located, unknown
from bench.reading.file import Document
from bench.reading.formats.tabular.cells import holds_numbers, names_the_truth, text_of
from bench.reading.formats.tabular.columns import NoSuchTable, Row, holding, id_column, named_columns, plain
from bench.reading.formats.tabular.rows import selected
from bench.reading.options import ReadOptions
from bench.reading.reactivities.profile import Profile, as_numbers, listed_numbers, number_repeats, placed
from bench.reading.reactivities.reagents import reagent_in
from bench.reading.reactivities.rows_of_bases import BASES, POSITIONS, Cells, gathered
from bench.structure import Floats
from bench.structure.residues import clean_sequence

Table = tuple[list[str], list[Row]]
Series = dict[str, list[str]]  # each set of numbers by its name, with the columns that hold it

CHOOSE = 'columns = { reactivity = "..." } or --column reactivity=... (for a reference, --reference-column)'
MEASURED = re.compile(r"reactiv|shape|dms|2a3|1m7|nmia", re.IGNORECASE)

_CONVERT = "convert it to a table with the columns id, position, base and reactivity"
_BESIDE_THE_VALUES = re.compile(r"err|std|seqpos|position|reads|depth|coverage")
_NUMBERED = re.compile(r"(.*?)[\s_.-]?(\d{1,6})")
_FEWEST_NUMBERED = 5


def names_reactivities(table: Table) -> bool:
    """Whether it has numbers for each base, under a name that says that they were measured."""
    return bool(_measured(_by_rna(*table, ReadOptions())[0]))


def parse(read: Callable[[Document], Table], document: Document, *, has_header: bool = True) -> list[Profile]:
    """The profiles in the table that `read` finds. One that cannot be read has its fault."""
    file, options = document.label, document.options
    header, rows = read(document)
    if not header:
        return []
    if not rows:
        raise NoSuchTable(f"{file}: the table has no rows")
    series, (header, rows) = _by_rna(header, selected(header, rows, file, options), options)
    if not series or (has_header and not _is_about_bases(series, header, rows)):
        nested = dict.fromkeys(re.findall(r"'(\w+)': \['?-?\d", str(rows[0][1]))) if rows and not series else {}
        cause = (
            f"its lists ({', '.join(nested)}) are nested" if nested else "it has no lists, and no column of positions"
        )
        raise NoSuchTable(f"{file}: found no number for each base, since {cause}; {_CONVERT}")
    name = _chosen(list(series), header, file, options)
    columns = series.get(name, [name])
    numbers = [int(parts[2]) for column in columns if (parts := _NUMBERED.fullmatch(column))]
    if len(columns) > 1 and numbers not in (list(range(len(columns))), list(range(1, len(columns) + 1))):
        raise UserError(f"{file}: the columns {columns[0]!r} to {columns[-1]!r} do not count every base from the first")
    named = {field: found[0] for field, found in named_columns(header, rows, options).items() if found}
    unused = [one for one in header if one not in (*columns, *series, *named.values())]
    named |= {} if "id" in named else dict(zip(["id"], id_column(unused, rows), strict=False))
    seqpos = next((column for column in header if plain(column) in (POSITIONS, "positions")), "")
    rows = _with_values(rows, columns, named.get("sequence", ""), name)
    first = options.counts_from()
    if has_header and seqpos and options.index_base is None:
        first = _first_position(rows, seqpos, named.get("sequence", ""), file)
    reagent = reagent_in(name) or ("DMS" if document.file.extension == ".dms" else None)
    profiles = []
    for where, row in rows:
        cells = {field: text_of(row.get(column)) for field, column in named.items()}
        own = cells.pop("id", "")
        where += f", id {own!r}" if own else ""
        profile = Profile(
            own, where=where, named=bool(own), values=np.empty(0), reagent=cells.get("reagent") or reagent
        )
        for label in ("family", "clan", "split", "fold"):
            setattr(profile, label, cells.get(label) or None)
        try:
            with located(where):
                profile.sequence = clean_sequence("".join(cells.get("sequence", "").split())) or None
                _fill(profile, row, columns, seqpos, first)
        except UserError as error:
            profile.fault = str(error)
        profiles.append(profile)
    return profiles if options.reads_predictions else _repeats_numbered(profiles)


def _by_rna(header: list[str], rows: list[Row], options: ReadOptions) -> tuple[Series, Table]:
    """Its sets of numbers, and the table with a row for each RNA."""
    numbered: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for column in header:
        if parts := _NUMBERED.fullmatch(column):
            numbered[parts[1]].append((int(parts[2]), column))
    wide = {
        name: [one for _, one in sorted(found)] for name, found in numbered.items() if len(found) >= _FEWEST_NUMBERED
    }
    spread = {column for columns in wide.values() for column in columns}
    lists = holding(holds_numbers, [column for column in header if column not in spread], rows)
    if not (lists or wide):
        lists, gathered_header, gathered_rows = gathered(header, rows, options)
        if lists:
            return {column: [column] for column in lists}, (gathered_header, gathered_rows)
    return wide | {column: [column] for column in lists}, (header, rows)


def _is_about_bases(series: Series, header: list[str], rows: list[Row]) -> bool:
    """Any table of numbers can be gathered, such as a log of training. That takes positions, bases or a name too."""
    was_gathered = any(isinstance(rows[0][1].get(name), Cells) for name in series)
    return not was_gathered or POSITIONS in header or BASES in header or bool(_measured(series))


def _measured(names: Iterable[str]) -> list[str]:
    return [name for name in names if MEASURED.search(plain(name)) and not _BESIDE_THE_VALUES.search(plain(name))]


def _chosen(names: list[str], header: Sequence[str], file: str, options: ReadOptions) -> str:
    """The name of the numbers that count."""
    if wanted := options.columns.get("reactivity"):
        if fitting := [name for name in (*names, *header) if plain(name) == plain(wanted)]:
            return fitting[0]
        raise UserError(f"{file}: {unknown('column of numbers', wanted, names)}")
    if "Norm_profile" in names:  # ShapeMapper's Reactivity_profile is from before its filters
        return "Norm_profile"
    likely = [name for name in names if not _BESIDE_THE_VALUES.search(plain(name))]
    if options.reads_predictions:  # where a column called `reactivity` may well be the truth
        likely = [name for name in likely if not names_the_truth(name)]
    else:
        likely = _measured(likely) or likely
    if len(likely) == 1:
        return likely[0]
    raise (UserError if likely and (_measured(likely) or options.reads_predictions) else NoSuchTable)(
        f"{file}: {' and '.join(map(repr, (likely or names)[:8]))} {'each hold' if likely else 'may not be'} a number "
        f"for each base; choose with {CHOOSE}, or if the values must be worked out from those, {_CONVERT}"
    )


def _with_values(rows: list[Row], columns: list[str], sequence: str, name: str) -> list[Row]:
    """Less the RNAs whose cells are empty, and any line under the table, which has no sequence either."""
    filled = [any(text_of(row.get(column)) not in ("", "[]") for column in columns) for _, row in rows]
    if empty := [where for (where, row), has in zip(rows, filled, strict=True) if not has and row.get(sequence)]:
        logging.getLogger(__name__).warning(f"{empty[0]}: left out, since it has no {name} ({len(empty):,} in all).")
    return list(compress(rows, filled))


def _first_position(rows: list[Row], seqpos: str, sequence: str, file: str) -> int:
    """Where there is any doubt, a 1 is only taken if the bases or the RNA's length will show that it is wrong."""
    is_checked = True
    for where, row in rows:
        with located(where):
            positions, length = _numbers(row.get(seqpos)), len(text_of(row.get(sequence)))
        if 0 in positions:
            return 0
        is_whole = not length and np.array_equal(np.sort(positions), np.arange(1, len(positions) + 1))
        is_checked &= BASES in row or is_whole
        if length in positions:
            return 1
    if not is_checked:
        raise UserError(
            f"{file}: its positions could count from 0 or from 1; say which with index_base or --index-base "
            "(for a reference, --reference-index-base)"
        )
    return 1


def _numbers(cell: object) -> Floats:
    return as_numbers(cell) if isinstance(cell, Cells) else listed_numbers(text_of(cell))


def _fill(profile: Profile, row: Mapping[str, object], columns: list[str], seqpos: str, first: int) -> None:
    """Give it its values, and its length if the row claims to cover the whole RNA."""
    length = len(profile.sequence or "")
    if len(columns) == 1:
        values = _numbers(row.get(columns[0]))
    else:
        values = as_numbers(text_of(row.get(column)) for column in columns)
        # The table is as wide as its longest RNA, so the others end in empty cells.
        values = values[: max(length, np.flatnonzero(~np.isnan(values)).max(initial=-1) + 1)]
    count = len(values)
    positions = _numbers(row.get(seqpos)) if seqpos else np.arange(first, first + count)
    profile.values = placed(values, positions, first, (length or None) if seqpos else count)
    is_whole = len(profile.values) == count and text_of(row.get("seq_scored")) != str(count)  # OpenVaccine's column
    profile.length = count if is_whole else None
    if isinstance(bases := row.get(BASES), Cells):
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
