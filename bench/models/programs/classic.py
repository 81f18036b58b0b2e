"""The classic folding programs, which users install themselves: how each is found, called and read."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveFloat, PositiveInt, ValidationInfo, field_validator

from bench.errors import Unavailable, UserError, failing
from bench.hashing import digest, digest_named, digest_path
from bench.models.base import Answer, Context, Model, Terms
from bench.models.gate.files import read_answers
from bench.models.programs.calls import Calls
from bench.models.programs.process import ProgramFailed, run_program
from bench.reading.file import File
from bench.reading.options import PredictionOptions
from bench.settings import ConfigPath
from bench.structure import Floats, Pairs, Prediction, Query, from_brackets

_LEAST_PROBABILITY = "1e-10"  # CONTRAfold leaves out smaller ones, and a base's are summed
_ETERNAFOLD_FILE = "EternaFoldParams.v1"


class ClassicProgram(Model):
    """No two builds of a program have the same bytes, and finished jobs must be found where there is none.

    So the program on PATH is no part of a job's key, but a job that another build made runs again.
    """

    unkeyed: ClassVar[frozenset[str]] = frozenset({"timeout"})
    names_on_path: ClassVar[tuple[str, ...]]  # the first one found is run
    version_options: ClassVar[tuple[str, ...]] = ()  # with none, it prints no version

    program: str | None = None  # a path from the config's folder, or another name on PATH
    timeout: PositiveFloat = 3600  # seconds for one call
    max_length: PositiveInt = 5000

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
        context.packages |= {"program": self._build(), "parameters": self.parameters_in_words()}

    def parameters_in_words(self) -> str:
        return "built in"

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

    def _build(self) -> str:
        """The line in which it gives its version, and its hash."""
        program, printed = self.executable(), b""
        if self.version_options:
            with suppress(ProgramFailed):  # a wrapper need not know the option
                printed = run_program([str(program), *self.version_options], self.timeout, as_log=True)
        versions = [line for line in printed.decode(errors="replace").splitlines() if "version" in line.lower()]
        return "; ".join([*versions[:1], _name_and_hash(program)])


class Contrafold(ClassicProgram):
    """CONTRAfold (Do et al. 2006). It reads every other IUPAC letter as N, which never pairs."""

    names_on_path = ("eternafold", "contrafold")  # conda-forge's name, and its makers'
    version_options = ("predict", "--version")
    published_hash: ClassVar[str] = ""  # of the parameter file; CONTRAfold's parameters are compiled in

    parameters: ConfigPath | None = None  # a parameter file
    max_length: PositiveInt = 2000

    def identity(self) -> dict[str, Any]:
        """Saying where the published parameters lie makes no other model."""
        identity = super().identity()
        if self.parameters and self._hash_of_parameters() == self.published_hash:
            del identity["parameters"]
        return identity

    def fingerprint(self) -> str:
        """Where no parameter file is found, the published one's jobs are."""
        hashed = self._hash_of_parameters() or self.published_hash or "built in"
        return f"{super().fingerprint()} parameters {hashed}".strip()

    def check_available(self) -> None:
        super().check_available()
        if self.parameters and not self.parameters.is_file():
            raise UserError(f"parameters = {str(self.parameters)!r}: there is no such file")

    def parameter_file(self) -> Path | None:
        return self.parameters

    def parameters_in_words(self) -> str:
        file = self.parameter_file()
        return _name_and_hash(file) if file else super().parameters_in_words()

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        values = {"program": self.executable(), "parameters": self.parameter_file()}
        command = ["{program}", "predict", "{input}", "--parens", "{output_folder}/structure"]
        command += ["--posteriors", _LEAST_PROBABILITY, "{output_folder}/posteriors"]
        command += ["--params", "{parameters}"] if values["parameters"] else []
        return Calls(command, values, self.timeout, _read_contrafold, context).answers(queries)

    def _hash_of_parameters(self) -> str | None:
        file = self.parameter_file()
        return digest_path(file) if file and file.is_file() else None


class Eternafold(Contrafold):
    """EternaFold (Wayment-Steele et al. 2022): CONTRAfold's program with other parameters."""

    published_hash = "1421e89cc8df24b5"

    def parameter_file(self) -> Path | None:
        """The one named, or else the one that came with the program."""
        if named := self.parameters or os.environ.get("ETERNAFOLD_PARAMETERS"):
            return Path(named).absolute()
        if not (program := self.find()):
            return None
        folder = program.resolve().parent
        in_the_repository, in_conda = folder.parent, folder.parent.parent / "lib" / "eternafold-lib"
        files = (root / "parameters" / _ETERNAFOLD_FILE for root in (in_the_repository, in_conda))
        return next(filter(Path.is_file, files), None)

    def check_available(self) -> None:
        super().check_available()
        file, hashed = self.parameter_file(), self._hash_of_parameters()
        if not hashed:
            raise Unavailable(f"{file or _ETERNAFOLD_FILE} was not found; give its path as the key `parameters`")
        if not self.parameters and hashed != self.published_hash:
            raise Unavailable(f"{file} is not the published {_ETERNAFOLD_FILE}; to use it, give it as `parameters`")


class Linearfold(ClassicProgram):
    """LinearFold (Huang et al. 2019) with its defaults: CONTRAfold's parameters, and a beam of 100."""

    names_on_path = ("linearfold_c", "linearfold")

    def find(self) -> Path | None:
        """Its makers' `linearfold` is a script that only starts bin/linearfold_c, and hides that program's failures."""
        found = super().find()
        if found and found.name == "linearfold" and (binary := found.resolve().parent / "bin/linearfold_c").is_file():
            return binary
        return found

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        def lines(chunk: Sequence[Query]) -> str:
            return "".join(f"{query.sequence}\n" for query in chunk)

        calls = Calls(["{program}"], {"program": self.executable()}, self.timeout, _read_linearfold, context, lines)
        return calls.answers(queries, chunk_size=50)


class Rnastructure(ClassicProgram):
    """RNAstructure's Fold program (Reuter and Mathews 2010)."""

    names_on_path = ("Fold",)
    version_options = ("--version",)

    def fingerprint(self) -> str:
        """Its releases fold differently, and no result of it is committed, so even the one on PATH keys its jobs."""
        program = self.find()
        return f"program {digest_path(program)}, {self.parameters_in_words()}" if program else ""

    def parameters_in_words(self) -> str:
        tables = digest_named([os.environ.get("DATAPATH", "")], Path.cwd())
        return f"tables {digest(tables)}" if tables else "its own tables"

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        return self._calls([], context).answers(list(map(_with_n_for_codes, queries)))

    def fold_with_shape(self, sequence: str, reactivity: Floats, slope: float, intercept: float) -> Pairs:
        with TemporaryDirectory(prefix="bench-") as scratch:
            shape = Path(scratch, "rna.shape")
            shape.write_text("".join(f"{position} {value:.6f}\n" for position, value in enumerate(reactivity, 1)))
            options = ["--SHAPE", str(shape), "--SHAPEslope", str(slope), "--SHAPEintercept", str(intercept)]
            (answer,) = self._calls(options, Context()).call([_with_n_for_codes(Query("rna", sequence))])
        assert isinstance(answer, Prediction) and answer.pairs is not None
        return answer.pairs

    def _calls(self, options: list[str], context: Context) -> Calls:
        command = ["{program}", "{input}", "{output}.ct", "--MFE", *options]
        read = partial(read_answers, options=PredictionOptions(), alone=True)
        return Calls(command, {"program": self.executable()}, self.timeout, read, context)


def _name_and_hash(file: Path) -> str:
    return f"{file.name}, sha256 {digest_path(file)}"


def _with_n_for_codes(query: Query) -> Query:
    """Fold rejects every other IUPAC code."""
    return replace(query, sequence=re.sub("[^ACGU]", "N", query.sequence))


def _read_contrafold(files: list[File], queries: Sequence[Query], label: str) -> list[Answer]:
    """Each line of its posteriors has a base's position, its letter, and `position:probability` for later partners."""
    length = len(queries[0].sequence)
    upper = np.zeros((length, length), dtype=np.float32)
    with failing(f"{label} is not a structure and probabilities for {length:,} nt", ValueError, IndexError):
        posteriors, structure = (file.data.decode() for file in files)
        for row, line in zip(upper, posteriors.splitlines(), strict=True):
            partners, values = np.array(line.replace(":", " ").split()[2:], dtype=np.float64).reshape(-1, 2).T
            row[partners.astype(int) - 1] = values
    pairs = _pairs("".join(structure.partition(">structure")[2].split()), length, label)
    return [Prediction(pairs, probabilities=(upper + upper.T).clip(0, 1))]  # its fast logarithms can overshoot


def _read_linearfold(files: list[File], queries: Sequence[Query], label: str) -> list[Answer]:
    """It prints each sequence, and under it the structure and its score."""
    lines = files[0].data.decode(errors="replace").splitlines()
    if lines[::2] != [query.sequence for query in queries] or len(lines) % 2:
        raise UserError(f"{label} does not give each sequence and its structure")
    rows = zip(lines[::2], lines[1::2], strict=True)
    return [Prediction(_pairs(line.partition(" ")[0], len(sequence), label)) for sequence, line in rows]


def _pairs(brackets: str, length: int, label: str) -> Pairs:
    if len(brackets) != length:
        raise UserError(f"{label} has a structure of {len(brackets):,} symbols for {length:,} nt")
    return from_brackets(brackets)
