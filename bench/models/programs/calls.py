"""One call of a program: its input written, its command run, and its output read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from mmap import ACCESS_READ, mmap
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import numpy as np
from pydantic import Field

from bench.data.inputs import EXTENSIONS, input_text
from bench.errors import UserError
from bench.models.base import Answer
from bench.models.gate.files import read_answers
from bench.models.programs.placeholders import fill, names_in
from bench.models.programs.process import ProgramFailed, run_program
from bench.reading.file import File
from bench.reading.options import PredictionOptions
from bench.reading.walking import walk
from bench.structure import Prediction, Query
from bench.structure.writers import fasta, rows_as_csv

_BYTES_SHOWN = 400


class Call(PredictionOptions):
    """The keys that say how a program is called, and how its output is read."""

    command: list[str] = Field(min_length=1)  # the program and its arguments, with placeholders such as {input}
    input_extension: str = Field("fa", pattern=r"^\.?\w+$")  # of {input}, which is FASTA, or a table for "csv"
    batch: bool = False  # one call takes many RNAs


def ask(program: Call, values: Mapping[str, object], chunk: Sequence[Query], **running: Any) -> list[Answer]:
    """`values` are those of the placeholders that are the same in every call, and `running` goes to `run_program`."""
    # A program is never shown an id, which may be any text and which programs turn into file names.
    queries = [replace(query, id=f"rna{number}") for number, query in enumerate(chunk, 1)]
    extension = program.input_extension.removeprefix(".")
    rows = [(query.id, query.sequence) for query in queries]
    text = rows_as_csv([("id", "sequence"), *rows]) if extension == "csv" else fasta(queries)
    with TemporaryDirectory(prefix="bench-") as scratch:
        given, written = Path(scratch, f"input.{extension}"), Path(scratch, "written")
        given.write_text(text)
        written.mkdir()
        paths = {"input": given, "output": written / "output", "output_folder": written}
        for kind, extension in EXTENSIONS.items():  # bench's own files, so no truth in the task's reaches a program
            if getattr(queries[0], kind) is not None:
                paths[kind] = Path(scratch, kind + extension)
                paths[kind].write_text(input_text(kind, queries[0]))
        arguments = fill(program.command, {**values, **paths, "sequence": chunk[0].sequence})
        name = Path(arguments[0]).name
        to_files = any(name in ("output", "output_folder") for name in names_in(program.command))
        printed = run_program(arguments, stdin=text, as_log=to_files, **running)
        label = f"the output of {name}"
        output = _what_was_written(written)
        if to_files and output is None:
            said = f"; it printed {_excerpt(printed)}" if printed.strip() else ""
            raise ProgramFailed("the program wrote nothing", f"{name} wrote nothing to {{output}}{said}")
        files: list[File] = []
        try:
            files += walk(output) if output else [File(label, PurePosixPath("output"), printed, False)]
            return _spilled(read_answers(files, queries, label, program, alone=not program.batch))
        except UserError as error:
            cause = str(error).replace(f"{written}/", "")
            shown = f"; it was {_excerpt(files[0].head(_BYTES_SHOWN + 1))}" if files else ""
            raise ProgramFailed("its output could not be read", cause + shown) from None


def _what_was_written(folder: Path) -> Path | None:
    """{output} itself, or what a program made of that name, or all that it left in {output_folder}."""
    paths = list(folder.iterdir())
    if folder / "output" in paths:
        return folder / "output"
    if len(paths) == 1 and paths[0].stem == "output":
        return paths[0]
    return folder if paths else None


def _spilled(answers: Iterable[Answer]) -> list[Answer]:
    """The answers with their matrices mapped from a nameless file, since a chunk's would not fit in memory."""
    kept: list[Any] = []
    places = {}
    with TemporaryFile() as spill:
        for index, answer in enumerate(answers):
            if isinstance(answer, Prediction) and answer.probabilities is not None:
                places[index] = answer.probabilities.shape, answer.probabilities.dtype, spill.tell()
                spill.write(answer.probabilities.tobytes())
                answer = replace(answer, probabilities=None)
            kept.append(answer)
        if not places:
            return kept
        spill.flush()
        mapped = mmap(spill.fileno(), 0, access=ACCESS_READ)
    for index, (shape, dtype, offset) in places.items():
        kept[index] = replace(kept[index], probabilities=np.ndarray(shape, dtype, mapped, offset))
    return kept


def _excerpt(data: bytes) -> str:
    return repr(data[:_BYTES_SHOWN].decode(errors="replace")) + ("…" if len(data) > _BYTES_SHOWN else "")
