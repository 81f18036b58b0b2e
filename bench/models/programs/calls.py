"""Asking a program about many RNAs: in chunks, several at once, and so that a bad RNA costs no other."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from mmap import ACCESS_READ, mmap
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import Any

import numpy as np

from bench.data.inputs import EXTENSIONS, input_text
from bench.errors import UserError, located
from bench.models.base import Answer, Context, NoPrediction
from bench.models.programs.placeholders import fill, names_in
from bench.models.programs.process import ProgramFailed, Variables, run_program
from bench.reading.file import File
from bench.reading.walking import walk
from bench.structure import Prediction, Query
from bench.structure.writers import fasta
from bench.workers import THREAD_SETTINGS, in_order

Reader = Callable[[list[File], Sequence[Query], str], Iterable[Answer]]  # the text names the files in its errors

_BYTES_SHOWN = 400
_MOST_CALLS_AT_ONCE = 256
_FAILURES_BEFORE_DOUBT = 25
_ORDINARY_RNA = Query("rna0", "GGGCGCAAGCCUAGCUCAGUUGGUAGAGCAACGGAUUCGAAUCCGUAGGUCGCGGGUUCGAUUCCCGCUGCGCCCA")


@dataclass
class Calls:
    """The calls that one job makes of a program."""

    command: Sequence[str]
    values: Mapping[str, object]  # of the placeholders that are the same in every call
    seconds: float  # for one call
    read: Reader
    context: Context
    write: Callable[[Sequence[Query]], str] = fasta  # the text of {input}, and of standard input
    input_name: str = "input.fa"
    folder: Path | None = None
    variables: Variables | None = None

    _stop: Event = field(default_factory=Event)
    _has_worked: bool = False
    _failures: int = 0

    def answers(self, queries: Sequence[Query], chunk_size: int = 1) -> Iterator[Answer]:
        """An answer for each query, in order, as soon as its chunk is done."""
        chunks = (queries[start : start + chunk_size] for start in range(0, len(queries), chunk_size))
        with ThreadPoolExecutor(_MOST_CALLS_AT_ONCE) as pool:
            try:
                yield from in_order(lambda chunk: pool.submit(self._settle, chunk), chunks, lambda: self.context.slots)
            finally:
                self._stop.set()

    def call(self, chunk: Sequence[Query]) -> list[Answer]:
        """Write the input, run the command once, and read its output. Raises ProgramFailed."""
        # A program is never shown an id, which may be any text and which programs turn into file names.
        queries = [replace(query, id=f"rna{number}") for number, query in enumerate(chunk, 1)]
        threads = max(1, self.context.threads // self.context.slots)
        limits = dict.fromkeys(THREAD_SETTINGS, str(threads)) if self.context.slots > 1 else {}
        to_files = any(name in ("output", "output_folder") for name in names_in(self.command))
        with TemporaryDirectory(prefix="bench-") as scratch:
            given, written = Path(scratch, self.input_name), Path(scratch, "written")
            given.write_text(text := self.write(queries))
            written.mkdir()
            paths = {"input": given, "output": written / "output", "output_folder": written}
            for kind, extension in EXTENSIONS.items():  # our own files, so no truth in the task's reaches a program
                if getattr(queries[0], kind) is not None:
                    paths[kind] = Path(scratch, kind + extension)
                    paths[kind].write_text(input_text(kind, queries[0]))
            arguments = fill(self.command, {**self.values, **paths, "sequence": chunk[0].sequence, "threads": threads})
            variables = {**(self.variables or os.environ), **limits}
            printed = run_program(
                arguments, self.seconds, self.folder, text, variables=variables, as_log=to_files, stop=self._stop
            )
            name, output = Path(arguments[0]).name, _what_was_written(written)
            if to_files and output is None:
                said = f"; it printed {_excerpt(printed)}" if printed.strip() else ""
                raise ProgramFailed("the program wrote nothing", f"{name} wrote nothing to {{output}}{said}")
            label = f"the output of {name}"
            files: list[File] = []
            try:
                files += walk(output) if output else [File(label, PurePosixPath("output"), printed, False)]
                return _spilled(self.read(files, queries, label))
            except UserError as error:
                cause = str(error).replace(f"{written}/", "")
                shown = f"; it was {_excerpt(files[0].head(_BYTES_SHOWN + 1))}" if files else ""
                raise ProgramFailed("its output could not be read", cause + shown) from None

    def _settle(self, queries: Sequence[Query]) -> list[Answer]:
        """Halve a chunk that fails, and ask again for whatever is left out, until each failure is one RNA's own."""
        try:
            answers = self.call(queries)
        except ProgramFailed as failure:
            answers = [NoPrediction(failure.reason, str(failure))] * len(queries)
        missing = [query for query, answer in zip(queries, answers, strict=True) if isinstance(answer, NoPrediction)]
        if len(missing) < len(queries):
            self._has_worked = True
            again = iter(self._settle(missing) if missing else ())
            return [answer if isinstance(answer, Prediction) else next(again) for answer in answers]
        if half := len(queries) // 2:
            return self._settle(queries[:half]) + self._settle(queries[half:])
        self._failures += 1
        # A broken program is not run thousands of times to prove it. But failures alone prove nothing, since a
        # resumed job has only the rejected RNAs left to ask for.
        if self._failures >= _FAILURES_BEFORE_DOUBT and not self._has_worked:
            self._require_an_answer_for(_ORDINARY_RNA)
        return answers

    def _require_an_answer_for(self, query: Query) -> None:
        with located("no RNA was predicted"):
            (answer,) = self.call([query])
            if isinstance(answer, NoPrediction):
                raise UserError(answer.detail or answer.reason)
        self._has_worked = True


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
