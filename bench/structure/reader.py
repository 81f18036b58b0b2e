"""The one reader of structures: it finds the files, tells their formats apart and settles the ids."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from bench.errors import UserError
from bench.structure.files import File, Keep, walk
from bench.structure.formats import bpseq, brackets, ct, delimited, jsonl, parquet, st, stockholm
from bench.structure.formats.rows import NoSuchTable
from bench.structure.record import ReadOptions, Record
from bench.structure.text import decode

TextFormat = Callable[[str, str], Iterator[Record]]

# In the order they are tried on a file's content: the most distinctive first.
_TEXT_FORMATS: dict[str, tuple[Callable[[str], bool], TextFormat]] = {
    "stockholm": (stockholm.recognise, stockholm.parse),
    "st": (st.recognise, st.parse),
    "ct": (ct.recognise, ct.parse),
    "bpseq": (bpseq.recognise, bpseq.parse),
    "brackets": (brackets.recognise, brackets.parse),
}
_EXTENSIONS = {
    **dict.fromkeys((".dbn", ".db", ".dot", ".fold"), "brackets"),
    **dict.fromkeys((".sto", ".stk", ".stockholm"), "stockholm"),
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **{".st": "st", ".ct": "ct", ".bpseq": "bpseq", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"},
}
_NEVER_STRUCTURES = {".md", ".rst", ".py", ".sh", ".ps", ".eps", ".pdf", ".png", ".svg", ".html", ".log", ".toml"}
_ROWS_ARE_NAMED = {"stockholm", "delimited", "jsonl", "parquet"}
_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def read(source: str | Path, options: ReadOptions | None = None, keep: Keep = lambda path: True) -> list[Record]:
    """Every structure in a file, folder, glob or archive, each id once."""
    return read_files(walk(Path(source), keep), str(source), options)


def read_files(files: Iterable[File], label: str, options: ReadOptions | None = None) -> list[Record]:
    parsed: list[tuple[File, str, list[Record]]] = []
    for file in files:
        kind, records = _parse(file, options or ReadOptions())
        if records:
            parsed.append((File(file.label, file.path, b"", file.contained), kind, records))
    if not parsed:
        raise UserError(f"{label}: no structures found")
    one_each = all(len(records) == 1 for _, _, records in parsed)
    for file, kind, records in parsed:
        # A CT title is free text, so a lone one never outranks the name of a file in a folder.
        by_file_name = file.contained and kind not in _ROWS_ARE_NAMED and (one_each or kind == "ct")
        for number, record in enumerate(records, 1):
            if len(records) == 1 and (by_file_name or not record.named):
                record.id, record.named = file.path.stem, True
            elif not record.named:
                record.id = f"{file.path.stem}_{number}"
            _place(record, file)
    return without_repeats(record for _, _, records in parsed for record in records)


def split_name(text: str) -> str | None:
    """`train`, `valid` or `test`, from any of their usual spellings."""
    return _SPLIT_NAMES.get(text.lower())


def _place(record: Record, file: File) -> None:
    folders = file.path.parts[:-1]
    record.folders = tuple(folder for folder in folders if not split_name(folder))
    if record.split is None and file.contained:
        record.split = next(filter(None, map(split_name, (file.path.stem, *reversed(folders)))), None)


def without_repeats(records: Iterable[Record]) -> list[Record]:
    kept: dict[str, Record] = {}
    for record in records:
        first = kept.setdefault(record.id, record)
        if first is record:
            continue
        fields = ("sequence", "length", "family", "clan", "split", "fold")
        differences = [name for name in fields if getattr(first, name) != getattr(record, name)]
        if not np.array_equal(first.pairs, record.pairs):
            differences.append("structure")
        if differences:
            raise UserError(
                f"{record.where}: id {record.id!r} appears twice with a different {differences[0]}; "
                f"the other is at {first.where}"
            )
    return list(kept.values())


def _parse(file: File, options: ReadOptions) -> tuple[str, list[Record]]:
    extension = file.path.suffix.lower()
    if file.contained and extension in _NEVER_STRUCTURES:
        return "stray", []
    if file.data[:4] == b"PAR1" or extension == ".parquet":
        return "parquet", list(parquet.parse(file.data, file.label, options))
    text = decode(file.data)
    kind = _format_of(text, extension, options)
    if kind is None and not file.contained and text.lstrip().startswith(">"):
        kind = "brackets"  # whose parser says which record lacks what
    if kind in _TEXT_FORMATS:
        return kind, list(_TEXT_FORMATS[kind][1](text, file.label))
    if kind is not None:
        try:
            return kind, list((jsonl if kind == "jsonl" else delimited).parse(text, file.label, options))
        except NoSuchTable:
            if not file.contained or extension in _EXTENSIONS:
                raise
    if file.contained or not text.strip():
        return "stray", []
    raise UserError(
        f"{file.label}: not a format that holds structures "
        "(dot-bracket, .st, CT, BPSEQ, Stockholm, CSV, TSV, JSON Lines or Parquet)"
    )


def _format_of(text: str, extension: str, options: ReadOptions) -> str | None:
    expected = _EXTENSIONS.get(extension)
    if "\0" in text or not text.strip():
        return None if expected is None or not text.strip() else expected
    if expected == "st":  # its annotation lines would read as more sequence
        return expected
    if jsonl.recognise(text):
        return "jsonl"
    if expected in (None, "delimited") and delimited.recognise(text, options):
        return "delimited"
    return next((kind for kind, (recognise, _) in _TEXT_FORMATS.items() if recognise(text)), expected)
