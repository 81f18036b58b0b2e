"""The one road from files to records, for structures, pair probabilities and reactivities alike.

The files are walked and parsed, their options checked and their ids settled. What is a reference then has one record
for each RNA. Predictions keep their candidates until `matching` knows which are for the same RNA.
"""

import glob
import logging
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from bench.errors import UserError
from bench.reading.chemistry import check_index_base
from bench.reading.choosing import choose, entries
from bench.reading.file import File, within_memory
from bench.reading.formats import arrays
from bench.reading.naming import by_id, give_ids, join_copies, name_reagents, without_repeats
from bench.reading.options import (
    FOR_MATRICES,
    PROBABILITIES,
    SAY_PER_BASE,
    STRUCTURES,
    PredictionOptions,
    ReadOptions,
    refuse_unused,
    stated,
)
from bench.reading.parsing import TABLES, Parsed, is_of_numbers, parse
from bench.reading.reactivities.profile import Profile, check_unstated
from bench.reading.record import SKIP_INVALID, Kept, Matrix, Record, faulty, without_faulty
from bench.reading.sequences import find_sequences
from bench.reading.walking import Keep, walk

_ROWS_ARE_NAMED = {"stockholm", *TABLES}
_FOR_PROFILES = {"reagent", "per_base", "logits", "padded", "trim", "nan_as_zero"}
_SHAPEMAPPER_COPY = re.compile(r"(.+)_(?:profile|varna_colors|ribosketch_colors)\.txt")


def read(
    source: str | Path,
    options: ReadOptions | None = None,
    keep: Keep | None = None,
    left_out: list[Record] | None = None,
) -> list[Record]:
    """Read the structures in a file, folder, glob or archive, of any format.

    Parameters
    ----------
    source : path
        Its format is told from its content.
    options : ReadOptions, optional
        What the files do not say, such as which column holds the structures.
    keep : callable, optional
        Given the path of a file inside a folder or archive, whether to read it.
    left_out : list, optional
        Records that cannot be read are added to it, each with its `id` and `fault`. Without it they are an error.

    Returns
    -------
    list of Record
        One for each RNA, with `id`, `sequence`, `pairs` (n x 2, counted from 0) and `family`. `score` takes the list.

    Examples
    --------
    >>> [record.id for record in read("known.dbn")]  # doctest: +SKIP
    ['a', 'b']
    """
    return read_files(walk(Path(source), keep), str(source), options, left_out)


def read_files(
    files: Iterable[File], label: str, options: ReadOptions | None = None, left_out: list[Record] | None = None
) -> list[Record]:
    files, options = list(files), options or ReadOptions()
    with within_memory(label):
        parsed, complaints = parse(files, options)
        candidates, bad = _candidates(parsed, label, options)
        if not (candidates or bad):
            candidates = [matrix.as_structure() for matrix in _matrices(parsed, label, options)]
        records = [choose(group, options) for group in by_id(candidates)]
        if not (records or bad):
            raise UserError(f"{complaints}{label}: no structures found")
        taken = {id(one.file) for one in parsed}
        find_sequences([one for one in records if not one.fault], (file for file in files if id(file) not in taken))
    if left_out is not None and any(record.sequence for record in records):
        records = [one if one.sequence or one.fault else faulty(one.id, one.where, "no sequence") for one in records]
    records = without_faulty(bad + records, left_out)
    check_index_base(records, label)
    return records


def read_predictions(files: Iterable[File], label: str, options: PredictionOptions) -> Sequence[Record]:
    """Every candidate structure, or else the matrices. With both at hand, any option for matrices asks for those."""
    if options.per_base:
        return read_profiles(files, label, options)
    with within_memory(label):
        parsed, complaints = parse(files, options)
        of_matrices = [one.file for one in parsed if one.format.holds == PROBABILITIES]
        asks_for_matrices = of_matrices and stated(options) & FOR_MATRICES
        records, bad = ([], []) if asks_for_matrices else _candidates(parsed, label, options)
        readable = [next(one for one in entry if not one.fault) for entry in entries(records)] if bad else []
        without_faulty(bad + readable, None, " Mend them, or take them out, and those RNAs score 0.")
        if records:
            by_id(records)  # which refuses an id with two sequences
            _mention_unscored(of_matrices, records, label)
            return records
        if matrices := _matrices(parsed, label, options):
            return matrices
    raise UserError(f"{complaints}{label}: no structures found, and no matrices; {SAY_PER_BASE}")


def read_measured(path: Path, options: ReadOptions, left_out: list[Record] | None = None) -> list[Profile]:
    """Reactivities as a reference. Bad ones go into `left_out`, if that is given."""
    files = list(walk(path))
    profiles = read_profiles(files, str(path), options, left_out)
    if path.is_file() and not files[0].contained and not profiles[0].sequence:  # a lone .shape has its own beside it
        files = list(walk(Path(glob.escape(str(path.with_name(files[0].path.stem))) + ".*")))
    find_sequences(profiles, (file for file in files if not is_of_numbers(file)))
    for profile in profiles:
        try:
            profile.rna()
        except UserError as error:
            profile.fault = str(error)
    profiles = without_faulty(profiles, left_out)
    check_unstated(profiles, str(path))
    return profiles


def read_profiles(
    files: Iterable[File], label: str, options: ReadOptions, left_out: list[Record] | None = None
) -> list[Profile]:
    """Every profile in the files, each id once. For an RNA's measured reactivities, call `on` with its sequence."""
    with within_memory(label):
        parsed, complaints = parse(_without_copies(list(files)), options, per_base=True)
    if not (profiles := _one_for_each_rna(parsed, Profile)):
        raise UserError(f"{complaints}{label}: found no number for each base, in RDAT, .shape, .map or a table")
    usable = _FOR_PROFILES.union(*(one.format.takes for one in parsed))
    refuse_unused(options, usable, label, "numbers for each base in this form")
    profiles = without_faulty(profiles, left_out, "" if options.reads_predictions else SKIP_INVALID)
    join_copies(profiles)
    name_reagents(profiles, options.reagent)
    return without_repeats(profiles)


def _without_copies(files: list[File]) -> Iterable[File]:
    """Beside a .map, ShapeMapper writes the same profile as a table, and clipped to colour drawings."""
    maps = {file.path.with_suffix("") for file in files if file.extension in (".map", ".shape", ".dms")}
    for file in files:
        copy = _SHAPEMAPPER_COPY.fullmatch(file.path.name)
        if not (copy and file.path.with_name(copy[1]) in maps):
            yield file


def _mention_unscored(of_matrices: list[File], records: list[Record], label: str) -> None:
    ids = {record.id for record in records}
    for file in of_matrices:
        if file.extension in arrays.EXTENSIONS or file.path.stem.removesuffix("_dp") in ids:
            _warn_once(
                f"{label}: its structures are scored, and not its matrices, such as {file.path}; "
                'format = "probabilities" or --format probabilities scores those'
            )
            return


@cache  # a program's output is read for each RNA
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _candidates(parsed: list[Parsed], label: str, options: ReadOptions) -> tuple[list[Record], list[Record]]:
    """Every structure under its id, and apart from those, a record for each RNA of which none can be read."""
    # Two whole numbers to a line may be anything, so beside other finds they count only under their own extension.
    held = [one for one in parsed if one.format.name != "pairs" or one.file.named_format == "pairs"] or parsed
    if not (held := [one for one in held if one.format.holds == STRUCTURES]):
        return [], []
    found = [(file, format.name, entries(records)) for file, format, records in held]
    usable = {"structure"}.union(*(one.format.takes for one in held))
    if any(one.assumed_base is not None or one.fault for _, _, records in held for one in records):  # lists of pairs
        usable.add("index_base")
    refuse_unused(options, usable, label, f"structures in {' and '.join(sorted({one[1] for one in found}))} format")
    # In a folder that has a file for each RNA, a CT file's further structures are alternatives, whatever their titles.
    one_each = all(
        len(places) == 1 or (kind == "ct" and len({entry[0].sequence for entry in places if not entry[0].fault}) < 2)
        for _, kind, places in found
    )
    good, bad = [], []
    for file, kind, places in found:
        if one_each and len(found) > 1 and len(places) > 1:
            places = list(filter(_is_unreadable, places))[:1] or [[record for entry in places for record in entry]]
            for record in places[0]:
                record.where = places[0][0].where
        # A CT title is free text, so a lone one never outranks the name of a file in a folder.
        give_ids(places, file, by_file=file.contained and kind not in _ROWS_ARE_NAMED and (one_each or kind == "ct"))
        for entry in places:
            if _is_unreadable(entry):
                bad.append(entry[-1])
            else:
                good += entry
    return good, bad


def _is_unreadable(entry: list[Record]) -> bool:
    return all(record.fault for record in entry)


def _matrices(parsed: list[Parsed], label: str, options: ReadOptions) -> list[Matrix]:
    if found := _one_for_each_rna(parsed, Matrix):
        refuse_unused(options, FOR_MATRICES | {matrix.takes for matrix in found}, label, "matrices in this form")
    return found


def _one_for_each_rna(parsed: list[Parsed], kind: type[Kept]) -> list[Kept]:
    """The records of a kind that has no alternatives, with their ids."""
    found = []
    for file, _, records in parsed:
        own = [record for record in records if isinstance(record, kind)]
        give_ids([[record] for record in own], file, by_file=False)
        found += own
    return found
