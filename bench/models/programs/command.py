"""An external program as a predictor, with an optional training command for each fold."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from threading import Event
from typing import ClassVar, Self

from pydantic import Field, PositiveFloat, PositiveInt, PrivateAttr, model_validator

from bench.hashing import digest, digest_named, digest_path
from bench.models.base import Answer, Context, Fit, Model, Terms
from bench.models.programs.calls import Call, ask
from bench.models.programs.chunks import Chunked
from bench.models.programs.environments import ADAPTERS, packages_in
from bench.models.programs.installed import Installed
from bench.models.programs.placeholders import check_placeholders, fill, names_in
from bench.models.programs.process import find_program, run_program
from bench.models.programs.training_files import TrainFormat, train_once, training_files
from bench.models.registry import built_in_models
from bench.settings import without_folders
from bench.structure import Query, Rna
from bench.workers import THREAD_SETTINGS

_IN_ANY_COMMAND = {"seed", "threads", "adapters", "environment"}
_IN_PREDICTION = {"input", "sequence", "output", "output_folder"}
_IN_TRAINING = {"train", "validation", "model"}
_SCRIPT_NAME = re.compile(r"(?<![^\s;|&('\"])[\w./~-]+\.(?:py|sh|pl|R|jl)\b")
_LISTS = {"train_list", "validation_list"}


class Command(Installed, Call):
    unkeyed: ClassVar[frozenset[str]] = frozenset({"chunk_size"})

    chunk_size: PositiveInt = 50  # with `batch`, the most RNAs in one call
    timeout: PositiveFloat = 600  # seconds for one call
    train: list[str] | None = Field(None, min_length=1)  # a command that fills the folder {model}, once for each fold
    train_format: TrainFormat = "bpseq"  # of {train} and {validation}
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
        return {name: self.as_kind(TrainedCommand) if self.train else self}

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

    def _fingerprint_of(self, *commands: list[str] | None) -> str:
        hashes = self.declared_hashes()
        at_hand = not (self.has_own_environment or self.setup)  # otherwise the program may not be installed yet
        for arguments in filter(None, commands):
            if at_hand:
                (program,) = fill(arguments[:1], self._places())
                hashes += _program_hashes(find_program(program, self._folder, self.variables()))
                arguments = [Path(program).name, *arguments[1:]]
            hashes += _argument_hashes(arguments, self._folder)
        hashes += [self._version()] if at_hand and self.version_command else []  # only hashed: it may be private
        return f"{self.revision} files {digest(hashes)}".strip() if hashes else self.revision

    def set_up(self, context: Context) -> None:
        super().set_up(context)
        if self.version_command:
            context.packages["program"] = self._version()

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        self.install(context)
        variables, places = self.variables() or dict(os.environ), self._places()

        def call(chunk: Sequence[Query], stop: Event) -> list[Answer]:
            threads = max(1, context.threads // context.slots)
            limits = dict.fromkeys(THREAD_SETTINGS, str(threads)) if context.slots > 1 else {}
            values = places | {"seed": context.seed, "threads": threads, "model": self._trained}
            where = {"folder": self._folder, "variables": variables | limits}
            return ask(self, values, chunk, seconds=self.timeout, stop=stop, **where)

        even_share = max(1, math.ceil(len(queries) / context.slots))
        size = min(self.chunk_size, even_share) if self.batch else 1
        yield from Chunked(call).answers(queries, size, lambda: context.slots)

    def _places(self) -> dict[str, object]:
        return {"adapters": ADAPTERS, "environment": self.prefix(), "checkpoint": self.checkpoint}

    def _version(self) -> str:
        if not self.version_command:
            return ""
        arguments = fill(self.version_command, self._places())
        printed = run_program(arguments, self.timeout, self._folder, variables=self.variables(), as_log=True)
        return str(without_folders(" ".join(printed.decode(errors="replace").split())))[:200]


class TrainedCommand(Command):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        self.install(context)

        def run_training(model: Path) -> None:
            with training_files(train, validation, self.train_format) as files:
                values = self._places() | files | {"model": model, "seed": context.seed, "threads": context.threads}
                arguments = fill(self.train or [], values)
                run_program(arguments, self.train_timeout, self._folder, variables=self.variables(), as_log=True)

        # Without `command` and the keys that say how it is called and read, so that editing those trains nothing.
        keys = {"train", "train_format", *Installed.model_fields}
        settings = {key: value for key, value in self.identity().items() if key in keys}
        self._trained, fit = train_once(run_training, digest([settings, self._fingerprint_of(self.train)]), context)
        return fit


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
