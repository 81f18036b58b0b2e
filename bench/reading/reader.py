"""The one reader of structures and pair probabilities: it goes through the files and settles the ids."""

import logging
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from bench.errors import UserError, located
from bench.reading.chemistry import check_index_base
from bench.reading.choosing import choose, entries
from bench.reading.file import File, within_memory
from bench.reading.formats.matrices import arrays
from bench.reading.matrix import Matrix, contacts
from bench.reading.naming import by_id, give_ids, note_folders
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
from bench.reading.record import Record
from bench.reading.sequences import find_sequences
from bench.reading.walking import Keep, walk

Parsed = list[tuple[File, Content]]

_ROWS_ARE_NAMED = {"stockholm", *TABLES}


def read(source: str | Path, options: ReadOptions | None = None, keep: Keep = lambda path: True) -> list[Record]:
    """One structure for each id in a file, folder, glob or archive."""
    return read_files(walk(Path(source), keep), str(source), options)


def read_files(files: Iterable[File], label: str, options: ReadOptions | None = None) -> list[Record]:
    options = options or ReadOptions()
    with within_memory(label):
        parsed = [(file, parse(file, options)) for file in files]
        candidates = _candidates(parsed, label, options) or list(map(_as_reference, _matrices(parsed, label, options)))
        records = [choose(group, options) for group in by_id(candidates)]
        if not records:
            raise UserError(_complaint(parsed) or f"{label}: no structures found")
        find_sequences(records, [file for file, content in parsed if not (content.records or content.matrices)])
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
        if not (of_matrices and stated(options) & FOR_MATRICES) and (records := _candidates(parsed, label, options)):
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


def _candidates(parsed: Parsed, label: str, options: ReadOptions) -> list[Record]:
    # Two whole numbers to a line may be anything, so beside other finds they count only under their own extension.
    surer = [one for one in parsed if one[1].format != "pairs" or one[0].extension in (".bps", ".pairs")]
    parsed = surer if any(content.records or content.matrices for _, content in surer) else parsed
    found = [(file, content.format, entries(content.records)) for file, content in parsed if content.records]
    if not found:
        return []
    records = [record for _, content in parsed for record in content.records]
    formats = {str(kind) for _, kind, _ in found}
    usable = {"structure", "columns", "select", "index_base"} if formats & set(TABLES) else {"structure"}
    if "pairs" in formats or any(one.assumed_base is not None or one.fault for one in records):  # it has lists of pairs
        usable.add("index_base")
    refuse_unused(options, usable, label, f"structures in {' and '.join(sorted(formats))} format")
    # In a folder that has a file for each RNA, a CT file's further structures are alternatives, whatever their titles.
    one_each = all(
        len(places) == 1 or (kind == "ct" and len({entry[0].sequence for entry in places}) == 1)
        for _, kind, places in found
    )
    for file, kind, places in found:
        if one_each and len(found) > 1:
            places = [[record for entry in places for record in entry]]
            for record in places[0]:
                record.where = places[0][0].where
        # A CT title is free text, so a lone one never outranks the name of a file in a folder.
        give_ids(places, file, by_file=file.contained and kind not in _ROWS_ARE_NAMED and (one_each or kind == "ct"))
        for entry in places:
            if all(record.fault for record in entry):
                raise UserError(entry[-1].fault)
            for record in entry:
                note_folders(record, file)
    return records


def _matrices(parsed: Parsed, label: str, options: ReadOptions) -> list[Matrix]:
    found, usable = [], set(FOR_MATRICES)
    for file, content in parsed:
        matrices = content.matrices() if content.matrices else []
        give_ids([[matrix] for matrix in matrices], file, by_file=False)
        found += matrices
        usable.update(matrix.takes for matrix in matrices)
    if found:
        refuse_unused(options, usable, label, "matrices in this form")
    return found


def _as_reference(matrix: Matrix) -> Record:
    with located(matrix.where):
        return Record(matrix.id, matrix.sequence, *contacts(matrix.load()), matrix.where, aliases=matrix.aliases)
