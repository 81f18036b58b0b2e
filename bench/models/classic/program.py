"""What the classic programs share: how one is found, what keys its jobs, and how it is asked."""

import os
import shutil
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any, ClassVar

from pydantic import PositiveFloat, ValidationInfo, field_validator

from bench.errors import Unavailable, UserError
from bench.hashing import digest_path
from bench.models.base import Answer, Context, Model, Terms
from bench.models.programs.chunks import Chunked
from bench.models.programs.process import ProgramFailed, run_program
from bench.structure import Pairs, Query
from bench.structure.dotbracket import from_brackets


class ClassicProgram(Model):
    """No two builds of a program have the same bytes, and finished jobs must be found where there is none.

    So the program on PATH is no part of a job's key, but a job that another build made runs again.
    """

    unkeyed: ClassVar[frozenset[str]] = frozenset({"timeout"})
    names_on_path: ClassVar[tuple[str, ...]]  # the first one found is run
    version_options: ClassVar[tuple[str, ...]] = ()  # with none, it prints no version
    rnas_per_call: ClassVar[int] = 1

    program: str | None = None  # a path from the config's folder, or another name on PATH
    timeout: PositiveFloat = 3600  # seconds for one call

    @field_validator("program")
    @classmethod
    def _from_the_configs_folder(cls, program: str, info: ValidationInfo) -> str:
        """As in a shell, a name with no folder in it is looked up on PATH."""
        if not os.path.dirname(program):
            return program
        return str(Path(info.context or ".", os.path.expanduser(program)).absolute())

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"program": Path(self.program).name} if self.program else {})

    def fingerprint(self) -> str:
        named = self.program and self.find()
        return f"program {digest_path(named)}" if named else ""

    def terms(self) -> Terms:
        return replace(super().terms(), build={"program": self._build()} if self.find() else {})

    def check_available(self) -> None:
        self.executable()

    def set_up(self, context: Context) -> None:
        """The caches are keyed on these too, so no two builds share an answer."""
        context.packages["program"] = self._build()
        context.packages["parameters"] = self.parameters_in_words()

    def parameters_in_words(self) -> str:
        return "built in"

    def _build(self) -> str:
        return "; ".join([*self._version(), name_and_hash(self.executable())])

    def _version(self) -> list[str]:
        if not self.version_options:
            return []
        try:
            printed = run_program([str(self.executable()), *self.version_options], self.timeout, as_log=True)
        except ProgramFailed:  # a wrapper need not know the option, and its hash still names it
            return []
        return [line for line in printed.decode(errors="replace").splitlines() if "version" in line.lower()][:1]

    def find(self) -> Path | None:
        found = filter(None, map(shutil.which, [self.program] if self.program else self.names_on_path))
        return next((Path(path).absolute() for path in found), None)

    def executable(self) -> Path:
        if found := self.find():
            return found
        if self.program:
            raise Unavailable(f"program = {self.program!r}: there is no such executable file")
        names = " or ".join(map(repr, self.names_on_path))
        raise Unavailable(f"no {names} is on PATH; install it, or give its path as the key `program`")

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        return Chunked(self.fold).answers(queries, self.rnas_per_call, lambda: context.slots)

    @abstractmethod
    def fold(self, queries: Sequence[Query], stop: Event) -> list[Answer]:
        """One call of the program."""


def name_and_hash(file: Path) -> str:
    return f"{file.name}, sha256 {digest_path(file)}"


def unreadable(program: Path, cause: object) -> ProgramFailed:
    return ProgramFailed("its output could not be read", f"the output of {program.name} could not be read: {cause}")


def pairs_in(brackets: str, query: Query) -> Pairs:
    if len(brackets) != len(query.sequence):
        raise UserError(f"a structure of {len(brackets):,} symbols for {len(query.sequence):,} nt")
    return from_brackets(brackets)
