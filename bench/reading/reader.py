"""The one reader of structures and pair probabilities: it goes through the files and settles the ids."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from bench.errors import UserError, located
from bench.reading.chemistry import check_index_base
from bench.reading.choosing import choose, entries
from bench.reading.file import File, within_memory
from bench.reading.formats import pair_rows
from bench.reading.formats.matrices import arrays
from bench.reading.matrix import Matrix, contacts
from bench.reading.naming import by_id, give_ids
from bench.reading.options import (
    FOR_MATRICES,
    SAY_PER_BASE,
    PredictionOptions,
    ReadOptions,
    refuse_unused,
    stated,
)
from bench.reading.parsing import TABLES, Content, parse
from bench.reading.reactivities.reader import read_profiles
from bench.reading.record import Record, faulty, without_faulty
from bench.reading.sequences import find_sequences
from bench.reading.walking import Keep, walk

Parsed = list[tuple[File, Content]]

_ROWS_ARE_NAMED = {"stockholm", *TABLES}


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
    options = options or ReadOptions()
    with within_memory(label):
        parsed = [(file, parse(file, options)) for file in files]
        candidates, bad = _candidates(parsed, label, options)
        if not (candidates or bad):
            candidates = list(map(_as_reference, _matrices(parsed, label, options)))
        records = [choose(group, options) for group in by_id(candidates)]
        if not (records or bad):
            raise UserError(_complaint(parsed) or f"{label}: no structures found")
        others = [file for file, content in parsed if not (content.records or content.matrices)]
        find_sequences([record for record in records if not record.fault], others)
    if left_out is not None and any(record.sequence for record in records):
        records = [one if one.sequence or one.fault else faulty(one.id, one.where, "no sequence") for one in records]
    records = without_faulty(bad + records, left_out)
    check_index_base(records, label)
    return records


def read_predictions(files: Iterable[File], label: str, options: PredictionOptions) -> Sequence[Record]:
    """Every candidate structure, or else the matrices. With both at hand, any option for matrices asks for those.

    Which structure counts is settled in `matching`, once it is known which are for the same RNA.
    """
    if options.per_base:
        return read_profiles(files, label, options)
    with within_memory(label):
        parsed = [(file, parse(file, options)) for file in files]
        of_matrices = [file for file, content in parsed if content.matrices]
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
    raise UserError(_complaint(parsed) or f"{label}: no structures found, and no matrices; {SAY_PER_BASE}")


def _complaint(parsed: Parsed) -> str:
    return next((content.complaint for _, content in parsed if content.complaint), "")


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


def _candidates(parsed: Parsed, label: str, options: ReadOptions) -> tuple[list[Record], list[Record]]:
    """Every structure under its id, and apart from those, a record for each RNA of which none can be read."""
    held = [(file, one.format, one.records) for file, one in parsed if one.format and (one.records or one.matrices)]
    # Two whole numbers to a line may be anything, so beside other finds they count only under their own extension.
    held = [one for one in held if one[1].name != "pairs" or one[0].extension in pair_rows.EXTENSIONS] or held
    found = [(file, format.name, entries(records)) for file, format, records in held if records]
    if not found:
        return [], []
    usable = {"structure", *(key for _, format, records in held if records for key in format.takes)}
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


def _matrices(parsed: Parsed, label: str, options: ReadOptions) -> list[Matrix]:
    found, usable = [], set(FOR_MATRICES)
    for file, content in parsed:
        matrices = [one for one in content.matrices() if isinstance(one, Matrix)] if content.matrices else []
        give_ids([[matrix] for matrix in matrices], file, by_file=False)
        found += matrices
        usable.update(matrix.takes for matrix in matrices)
    if found:
        refuse_unused(options, usable, label, "matrices in this form")
    return found


def _as_reference(matrix: Matrix) -> Record:
    with located(matrix.where):
        record = Record(matrix.id, matrix.sequence, *contacts(matrix.load()), matrix.where, aliases=matrix.aliases)
    record.split, record.folders = matrix.split, matrix.folders
    return record
