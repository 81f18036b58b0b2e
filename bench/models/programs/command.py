"""An external program as a predictor, with an optional training command for each fold."""

import json
import math
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Literal, Self

from filelock import FileLock
from pydantic import Field, PositiveFloat, PositiveInt, PrivateAttr, model_validator

from bench.atomic import write_atomically
from bench.cache import cache_dir, scratch_folder
from bench.hashing import digest, digest_named, digest_path
from bench.models.base import Answer, Context, Fit, Model, Terms
from bench.models.gate.files import read_answers
from bench.models.programs.calls import Calls
from bench.models.programs.installed import ADAPTERS, Installed, packages_in
from bench.models.programs.placeholders import check_placeholders, fill, names_in
from bench.models.programs.process import find_program, run_program
from bench.models.registry import built_in_models
from bench.reading.options import PredictionOptions
from bench.settings import without_folders
from bench.structure import Query, Rna
from bench.structure.dotbracket import to_brackets
from bench.structure.pairs import has_several_partners
from bench.structure.writers import WRITERS, fasta, rows_as_csv

_IN_ANY_COMMAND = {"seed", "threads", "adapters", "environment"}
_IN_PREDICTION = {"input", "sequence", "output", "output_folder"}
_IN_TRAINING = {"train", "validation", "model"}
_SCRIPT_NAME = re.compile(r"(?<![^\s;|&('\"])[\w./~-]+\.(?:py|sh|pl|R|jl)\b")
_LISTS = {"train_list", "validation_list"}


class Command(Installed, PredictionOptions):
    unkeyed: ClassVar[frozenset[str]] = frozenset({"chunk_size"})

    command: list[str] = Field(min_length=1)  # the program and its arguments, with placeholders such as {input}
    input_extension: str = Field("fa", pattern=r"^\.?\w+$")  # of {input}, which is FASTA, or a table for "csv"
    batch: bool = False  # one call takes many RNAs
    chunk_size: PositiveInt = 50  # with `batch`, the most RNAs in one call
    timeout: PositiveFloat = 600  # seconds for one call
    train: list[str] | None = Field(None, min_length=1)  # a command that fills the folder {model}, once for each fold
    train_format: Literal["bpseq", "ct", "dbn", "csv"] = "bpseq"  # of {train} and {validation}
    train_timeout: PositiveFloat = 86_400  # seconds for one training
    version_command: list[str] | None = Field(None, min_length=1)  # what it prints is recorded, and is in the key
    max_length: PositiveInt = 5000

    _trained: Path | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _check_commands(self) -> Self:
        anywhere = _IN_ANY_COMMAND if self.runs_elsewhere else _IN_ANY_COMMAND - {"environment"}
        anywhere = anywhere | ({"checkpoint"} if self.checkpoint else set())
        given = {*self.inputs, *(["model"] if self.train else [])}
        check_placeholders("command", self.command, anywhere | _IN_PREDICTION | given)
        lists = set() if self.train_format == "csv" else _LISTS
        check_placeholders("train", self.train or [], anywhere | _IN_TRAINING | lists)
        check_placeholders("version_command", self.version_command or [], anywhere - {"seed", "threads"})
        used = names_in(self.command)
        if self.batch and (single := [name for name in used if name in ("sequence", *self.inputs)]):
            raise ValueError(f"{{{single[0]}}} is one RNA's, so it cannot go with batch = true")
        if unused := [name for name in self.inputs if name not in used]:
            raise ValueError(f"inputs lists {unused[0]!r}, so the command needs {{{unused[0]}}}")
        if self.checkpoint and "checkpoint" not in used + names_in(self.train or []):
            raise ValueError("the command needs {checkpoint}, or every checkpoint would give the same answers")
        return self

    def variants(self, name: str) -> dict[str, Model]:
        return {name: self._as(TrainedCommand) if self.train else self}

    def fingerprint(self) -> str:
        """The program and all that its arguments name, so that editing a script or its weights reruns it."""
        return self._fingerprint_of(self.command, self.train)

    def terms(self) -> Terms:
        """The built-in programs read nothing but their own environment and what their arguments name."""
        scripts = self.command, (self.train or [])[:2]
        ours = [(table.get("command"), table.get("train", [])[:2]) for table in built_in_models().values()]
        if scripts in ours and not self.environment:
            return replace(super().terms(), project="", versioned=True, alone=False, bytes_per_cell=2500)
        return super().terms()

    def set_up(self, context: Context) -> None:
        super().set_up(context)
        if self.version_command:
            context.packages["program"] = self._version(self.version_command)

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        self.install(context)
        values = self._places() | {"seed": context.seed, "model": self._trained}
        read = partial(read_answers, options=self, alone=not self.batch)
        name = "input." + self.input_extension.removeprefix(".")
        write = _as_table if name == "input.csv" else fasta
        calls = Calls(self.command, values, self.timeout, read, context, write, name, self._folder, self.variables())
        even_share = max(1, math.ceil(len(queries) / context.slots))
        return calls.answers(queries, min(self.chunk_size, even_share) if self.batch else 1)

    def _fingerprint_of(self, *commands: list[str] | None) -> str:
        hashes = self.declared_hashes()
        for arguments in filter(None, commands):
            if not self.installs:  # otherwise the program may not be there yet
                (program,) = fill(arguments[:1], self._places())
                hashes += _program_hashes(find_program(program, self._folder, self.variables()))
                arguments = [Path(program).name, *arguments[1:]]
            hashes += _argument_hashes(arguments, self._folder)
        if self.version_command and not self.installs:
            hashes.append(self._version(self.version_command))  # only hashed, since it may be private
        return self.revision_with(hashes)

    def _places(self) -> dict[str, object]:
        environment = self.prefix() if self.runs_elsewhere else None
        return {"adapters": ADAPTERS, "environment": environment, "checkpoint": self.checkpoint}

    def _run(self, command: list[str], seconds: float, **values: object) -> bytes:
        arguments = fill(command, self._places() | values)
        return run_program(arguments, seconds, self._folder, variables=self.variables(), as_log=True)

    def _version(self, command: list[str]) -> str:
        return str(without_folders(" ".join(self._run(command, self.timeout).decode(errors="replace").split())))[:200]


class TrainedCommand(Command):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        """The folder {model} is kept in the cache, so that a later run need not train again."""
        self.install(context)
        workspace = self._workspace(context)
        finished, self._trained = workspace / "finished.json", workspace / "model"
        with FileLock(workspace / "lock"), TemporaryDirectory(prefix="bench-") as scratch:
            record = json.loads(finished.read_bytes()) if finished.is_file() else {}
            if not record or record["ended"] < context.fresh_since or not self._trained.is_dir():
                finished.unlink(missing_ok=True)
                shutil.rmtree(self._trained, ignore_errors=True)
                self._trained.mkdir()
                context.progress("training", 0, 1)
                start = time.perf_counter()
                paths = {"model": self._trained} | _write_part(train, Path(scratch, "train"), self.train_format)
                paths |= _write_part(validation, Path(scratch, "validation"), self.train_format)
                self._run(self.train or [], self.train_timeout, seed=context.seed, threads=context.threads, **paths)
                record = {"seconds": time.perf_counter() - start, "ended": time.time(), "id": secrets.token_hex(8)}
                write_atomically(finished, json.dumps(record).encode())
        return Fit("command", record["seconds"], id=record["id"])

    def _workspace(self, context: Context) -> Path:
        """Its key leaves out `command`, and how that is called and read, so that editing those trains nothing."""
        keys = {"train", "train_format", *Installed.model_fields}
        settings = {key: value for key, value in self.identity().items() if key in keys}
        training = digest([settings, self._fingerprint_of(self.train)])
        workspace = cache_dir() / "trained" / digest([training, context.training_key])
        try:
            workspace.mkdir(parents=True, exist_ok=True)
        except OSError:  # a cache that cannot be written costs time, never a result
            return scratch_folder()
        return workspace


def _as_table(queries: Sequence[Query]) -> str:
    return rows_as_csv([("id", "sequence"), *((query.id, query.sequence) for query in queries)])


def _write_part(rnas: Sequence[Rna], path: Path, format: str) -> dict[str, Path]:
    """Write the training or validation RNAs, as `path` is named. Gives the paths for their placeholders."""
    numbered = [replace(rna, id=f"{path.name}{number}") for number, rna in enumerate(rnas, 1)]
    if format == "csv":
        rows = [("id", "sequence", "structure", "base_pairs")]
        for rna in numbered:
            brackets = "" if has_several_partners(rna.pairs) else to_brackets(rna.pairs, len(rna.sequence))
            rows.append((rna.id, rna.sequence, brackets, json.dumps((rna.pairs + 1).tolist())))
        path.with_suffix(".csv").write_text(rows_as_csv(rows), newline="")
        return {path.name: path.with_suffix(".csv")}
    path.mkdir()
    files = {path / f"{rna.id}.{format}": rna for rna in numbered}
    for file, rna in files.items():
        file.write_text(WRITERS[format](rna))
    path.with_suffix(".lst").write_text("".join(f"{file}\n" for file in files))
    return {path.name: path, f"{path.name}_list": path.with_suffix(".lst")}


def _program_hashes(program: Path) -> list[str]:
    """The program's file. One that pip wrote stays the same through an upgrade, so its package's version counts too."""
    owners = [
        f"{package.name} {package.version}"
        for package in packages_in(program.resolve().parent.parent)
        if package.entry_points.select(group="console_scripts", name=program.name)
    ]
    return [digest_path(program), *sorted(owners)]


def _argument_hashes(arguments: Sequence[str], folder: Path) -> list[str]:
    """The paths that a command names, also as `--weights=PATH`, `@PATH`, `-m MODULE` or `sh -c 'python x.py'`."""
    names = [program for program in arguments[:1] if "/" in program]
    names += [argument.split("=")[-1].removeprefix("@") for argument in arguments[1:]]
    # Any other file in a shell's line may be one that it writes, which would change the key as it ran.
    names += [script for argument in arguments for script in _SCRIPT_NAME.findall(argument) if script not in names]
    modules = [module.replace(".", "/") for flag, module in pairwise(arguments) if flag == "-m"]
    return digest_named(names + [module + end for module in modules for end in (".py", "/__main__.py")], folder)
