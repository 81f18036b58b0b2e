"""An external program as a predictor, with an optional training command for each fold."""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, PrivateAttr

from bench.errors import UserError
from bench.hashing import digest, digest_path
from bench.models.base import Answer, Context, Fit, Model, NoPrediction, UserCode
from bench.models.predictions import answers_from
from bench.models.programs import ProgramFailed, fill, run_program
from bench.structure import Query, ReadOptions, Rna, read
from bench.structure.files import File
from bench.structure.reader import read_files
from bench.structure.writers import WRITERS, fasta


class Command(UserCode, ReadOptions):
    command: list[str] = Field(min_length=1)
    batch: bool = False
    timeout: PositiveFloat = 600
    train: list[str] | None = Field(None, min_length=1)
    train_format: Literal["bpseq", "ct", "dbn"] = "bpseq"
    train_timeout: PositiveFloat = 86_400
    max_length: PositiveInt = 5000

    _trained: TemporaryDirectory[str] | None = PrivateAttr(None)

    def variants(self, name: str) -> dict[str, Model]:
        table = self.model_dump(exclude_unset=True)
        return {name: TrainedCommand.model_validate(table, context=self._folder) if self.train else self}

    def fingerprint(self) -> str:
        """The program and every file named in its arguments, so that editing a script reruns it."""
        hashes = []
        for program, *arguments in filter(None, (self.command, self.train)):
            found = shutil.which(self._folder / program if "/" in program else program)
            if not found:
                raise UserError(f"the program {program!r} is not on PATH, or is not executable")
            named = (self._folder / argument.split("=")[-1] for argument in arguments if len(argument) < 200)
            hashes += [digest_path(path) for path in (Path(found), *named) if path.is_file()]
        return f"{self.revision} files {digest(hashes)}".strip()

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        # A program is never shown an id, which may be any text and which programs turn into file names.
        numbered = [Query(f"rna{number}", query.sequence) for number, query in enumerate(queries, 1)]
        if self.batch:
            yield from self._call(numbered, context)
            return
        for query in numbered:
            try:
                yield from self._call([query], context)
            except ProgramFailed as failure:
                yield NoPrediction(failure.reason, str(failure))

    def _call(self, queries: list[Query], context: Context) -> list[Answer]:
        with TemporaryDirectory(prefix="bench-") as scratch:
            given, output = Path(scratch, "input.fa"), Path(scratch, "output")
            given.write_text(fasta(queries))
            values = {"input": given, "output": output, "seed": context.seed, "threads": context.threads}
            arguments = fill(self.command, values | {"model": self._trained.name if self._trained else "{model}"})
            printed = run_program(arguments, self.timeout, self._folder, fasta(queries))
            label = f"the output of {self.command[0]}"
            if not any("{output}" in argument for argument in self.command):
                records = read_files([File(label, PurePosixPath("output"), printed, False)], label, self)
            elif output.exists():
                records = read(output, self)
            else:
                raise ProgramFailed("the program wrote nothing", f"{self.command[0]} wrote nothing to {{output}}")
        return answers_from(records if self.batch else records[:1], queries, label)


class TrainedCommand(Command):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        self._trained = TemporaryDirectory(prefix="bench-model-")
        values: dict[str, object] = {"model": self._trained.name, "seed": context.seed, "threads": context.threads}
        with TemporaryDirectory(prefix="bench-") as scratch:
            for name, rnas in (("train", train), ("validation", validation)):
                folder, listing = Path(scratch, name), Path(scratch, f"{name}.lst")
                folder.mkdir()
                paths = [folder / f"{name}{number}.{self.train_format}" for number in range(1, len(rnas) + 1)]
                for path, rna in zip(paths, rnas, strict=True):
                    path.write_text(WRITERS[self.train_format](replace(rna, id=path.stem)))
                listing.write_text("".join(f"{path}\n" for path in paths))
                values |= {name: folder, f"{name}_list": listing}
            context.progress("training", 0, 1)
            start = time.perf_counter()
            run_program(fill(self.train or [], values), self.train_timeout, self._folder)
        return Fit("command", time.perf_counter() - start)
