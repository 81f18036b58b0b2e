"""The reader of numbers for each base: it goes through the files, and settles ids, sequences and reagents."""

import glob
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from bench.errors import UserError, located
from bench.reading import parsing
from bench.reading.file import Document, File, within_memory
from bench.reading.formats.matrices import arrays
from bench.reading.formats.tabular.cells import holds_structure
from bench.reading.formats.tabular.columns import NoSuchTable, holding
from bench.reading.formats.tabular.rows import any_table
from bench.reading.naming import give_ids, note_folders, without_repeats
from bench.reading.options import REACTIVITIES, STRUCTURES, ReadOptions, refuse_unused
from bench.reading.reactivities import formats, lines, tables
from bench.reading.reactivities.profile import Profile, with_missing
from bench.reading.reactivities.reagents import are_one_reagent, check_unstated
from bench.reading.record import Record, without_faulty
from bench.reading.sequences import find_sequences
from bench.reading.walking import walk
from bench.structure import Rna

_SHAPEMAPPER_COPY = re.compile(r"(.+)_(?:profile|varna_colors|ribosketch_colors)\.txt")


def holds_reactivities(path: Path, options: ReadOptions) -> bool:
    """Whether a task's data are reactivities and not structures. Where they hold both, the options must say."""
    if options.asks_for_reactivities:
        return True
    if "structure" in options.columns or options.structure or options.format not in (None, *parsing.TABLES):
        return False
    if path.exists() and not (path.is_file() or path.is_dir()):  # a pipe can be read only once
        return False

    def documents() -> Iterable[Document]:
        return (Document(file, options) for file in walk(path) if not parsing.is_passed_over(file))

    with within_memory(str(path)):
        said, likely = None, False
        for document in documents():
            if said := document if _says_it_is_measured(document) else None:
                break
            likely = likely or lines.can_only_be_profiles(document)
        if not (said or likely):
            return False
        others = (one for one in documents() if said or not lines.can_only_be_profiles(one))
        folded = next(filter(_holds_structures, others), None)
    if said and folded:
        also = " and" if folded.label == said.label else f", and {folded.label} holds"
        raise UserError(
            f"{said.label} holds reactivities{also} structures; say which are the truth: "
            'format = "reactivities" (--reference-format), or for the structures their format or '
            'columns = { structure = "..." }'
        )
    return not folded


def _is_marked(document: Document) -> bool:
    return any(one.marks(document) for one in formats.FORMATS)


def _says_it_is_measured(document: Document) -> bool:
    if _is_marked(document):
        return True
    try:
        may_say_so = document.head.startswith(b"PAR1") or tables.MEASURED.search(document.opening)
        return bool(may_say_so) and tables.names_reactivities(any_table(document))
    except UserError:  # no table, or a damaged one, which its reader will report
        return False


def _holds_structures(document: Document) -> bool:
    found = parsing.find_format(document)
    if found is None or found.holds != STRUCTURES:
        return False
    if found.name in parsing.TABLES or _says_it_is_measured(document):  # a row for each base can look like CT
        return bool(holding(holds_structure, *any_table(document)))
    return True


def read_reactivities(path: Path, options: ReadOptions) -> list[Rna]:
    """Each RNA with one reactivity for each base: NaN where it is missing, and for DMS at G and U."""
    return [profile.rna() for profile in read_measured(path, options)]


def read_measured(path: Path, options: ReadOptions, left_out: list[Record] | None = None) -> list[Profile]:
    """As records, which also know their split, fold and folders. Bad ones go into `left_out`, if that is given."""
    files = list(walk(path))
    profiles = read_profiles(files, str(path), options, left_out)
    if path.is_file() and not files[0].contained and not profiles[0].sequence:  # a lone .shape has its own beside it
        files = list(walk(Path(glob.escape(str(path.with_name(files[0].path.stem))) + ".*")))
    if not all(profile.sequence for profile in profiles):
        documents = (Document(file, options) for file in files)
        find_sequences(profiles, [one.file for one in documents if not (_is_marked(one) or lines.recognise(one))])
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
    profiles: list[Profile] = []
    complaint, usable = "", {"reagent", "per_base", "logits", "padded", "trim", "nan_as_zero"}
    with within_memory(label):
        for file in _without_copies(list(files)):
            try:
                found, used = _parse(Document(file, options))
                usable.update(used if found else ())
            except NoSuchTable as error:
                found, complaint = [], complaint or str(error)
            give_ids([[profile] for profile in found], file, by_file=False)
            for profile in found:
                note_folders(profile, file)
            profiles += found
    if not profiles:
        raise UserError(complaint or f"{label}: found no number for each base, in RDAT, .shape, .map or a table")
    refuse_unused(options, usable, label, "numbers for each base in this form")
    profiles = without_faulty(profiles, left_out, **({"advice": ""} if options.reads_predictions else {}))
    _join_copies(profiles)
    _name_reagents(profiles, options.reagent)
    return without_repeats(profiles)


def _without_copies(files: list[File]) -> Iterable[File]:
    """Beside a .map, ShapeMapper writes the same profile as a table, and clipped to colour drawings."""
    maps = {file.path.with_suffix("") for file in files if file.extension in (".map", ".shape", ".dms")}
    for file in files:
        copy = _SHAPEMAPPER_COPY.fullmatch(file.path.name)
        if not parsing.is_passed_over(file) and not (copy and file.path.with_name(copy[1]) in maps):
            yield file


def _parse(document: Document) -> tuple[list[Profile], Iterable[str]]:
    """Its profiles, and the options that its format can use."""
    if not document.opening.strip():
        raise NoSuchTable(f"{document.label}: the file is empty")
    if arrays.recognise(document):
        return _in_arrays(document) if document.options.reads_predictions else [], ["columns"]
    found = parsing.find_format(document, REACTIVITIES)
    assert found  # whatever is of no other format is tried as a table
    return [one for one in found.parse(document) if isinstance(one, Profile)], found.takes


def _in_arrays(document: Document) -> list[Profile]:
    profiles = []
    for array in arrays.parse(document, dimensions=1):
        with located(array.where):
            given = np.squeeze(np.asarray(array.load()))
            if given.ndim != 1 or given.dtype.kind not in "fiub":
                raise UserError(f"expected one number for each base, not {given.dtype} of shape {given.shape}")
            values = with_missing(given)
        profiles.append(
            Profile(
                array.id,
                None,
                where=array.where,
                named=array.named,
                aliases=array.aliases,
                values=values,
                length=len(values),
            )
        )
    return profiles


def _join_copies(profiles: Sequence[Profile]) -> None:
    """Of the files that hold one RNA's profile, one may have its sequence and another say its reagent."""
    sequences = {one.id: one.sequence for one in profiles if one.sequence}
    reagents = {(one.id, one.values.tobytes()): one.reagent for one in profiles if one.reagent}
    for one in profiles:
        one.sequence = one.sequence or sequences.get(one.id)
        one.reagent = one.reagent or reagents.get((one.id, one.values.tobytes()))


def _name_reagents(profiles: Sequence[Profile], stated: str | None) -> None:
    """An RNA that was probed with several reagents counts once for each, and their scales are never pooled."""
    of_rna: defaultdict[str, set[str | None]] = defaultdict(set)
    of_family: defaultdict[str | None, set[str | None]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for profile in profiles:
        if profile.reagent:
            typed = unicodedata.normalize("NFKC", profile.reagent).rstrip(".")
            profile.reagent = spellings.setdefault(typed.lower(), typed)
        if stated and profile.reagent and not are_one_reagent(stated, profile.reagent):
            raise UserError(
                f"{profile.where}: its reagent is {profile.reagent}, not {stated}; "
                f'drop the key reagent, and keep one reagent\'s rows with select, as in {{ modifier = "{stated}" }}'
            )
        profile.reagent = profile.reagent or stated
        of_rna[profile.id].add(profile.reagent)
        of_family[profile.family].add(profile.reagent)
    for profile in profiles:
        if profile.reagent and len(of_rna[profile.id]) > 1:
            profile.id += f":{profile.reagent}"
        if profile.reagent and profile.family and len(of_family[profile.family]) > 1:
            profile.family += f":{profile.reagent}"
