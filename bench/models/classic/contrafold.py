"""CONTRAfold (Do et al. 2006), and EternaFold (Wayment-Steele et al. 2022): one program with two sets of parameters."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, ClassVar

import numpy as np
from pydantic import PositiveInt

from bench.errors import Unavailable, UserError
from bench.hashing import digest_path
from bench.models.base import Answer
from bench.models.classic.program import ClassicProgram, name_and_hash, pairs_in, unreadable
from bench.models.programs.process import run_program
from bench.settings import ConfigPath
from bench.structure import Floats, Prediction, Query

_LEAST_PROBABILITY = "1e-10"  # it leaves out smaller ones, and a base's are summed
_ETERNAFOLD_FILE = "EternaFoldParams.v1"


class Contrafold(ClassicProgram):
    names_on_path: ClassVar[tuple[str, ...]] = ("eternafold", "contrafold")  # conda-forge's name, and its makers'
    version_options: ClassVar[tuple[str, ...]] = ("predict", "--version")
    published_hash: ClassVar[str] = ""  # of the parameter file; CONTRAfold's parameters are compiled in

    parameters: ConfigPath | None = None  # a parameter file
    max_length: PositiveInt = 2000

    def identity(self) -> dict[str, Any]:
        """Saying where the published parameters lie makes no other model."""
        identity = super().identity()
        if self.parameters and self.parameters.is_file() and digest_path(self.parameters) == self.published_hash:
            del identity["parameters"]
        return identity

    def fingerprint(self) -> str:
        """Where no parameter file is found, the published one's jobs are."""
        file = self.parameter_file()
        hashed = digest_path(file) if file and file.is_file() else self.published_hash
        return f"{super().fingerprint()} parameters {hashed or 'built in'}".strip()

    def parameter_file(self) -> Path | None:
        return self.parameters

    def check_available(self) -> None:
        super().check_available()
        if self.parameters and not self.parameters.is_file():
            raise UserError(f"parameters = {str(self.parameters)!r}: there is no such file")

    def parameters_in_words(self) -> str:
        file = self.parameter_file()
        return name_and_hash(file) if file else super().parameters_in_words()

    def fold(self, queries: Sequence[Query], stop: Event) -> list[Answer]:
        (query,) = queries
        program, file = self.executable(), self.parameter_file()
        with TemporaryDirectory(prefix="bench-") as scratch:
            given, structure, posteriors = (Path(scratch, name) for name in ("rna.fa", "structure", "posteriors"))
            given.write_text(f">rna\n{query.sequence}\n")  # it reads every other IUPAC letter as N, which never pairs
            arguments = [program, "predict", given, "--parens", structure, "--posteriors", _LEAST_PROBABILITY]
            arguments += [posteriors, *(["--params", file] if file else [])]
            run_program(list(map(str, arguments)), self.timeout, as_log=True, stop=stop)
            try:
                pairs = pairs_in("".join(structure.read_text().partition(">structure")[2].split()), query)
                return [Prediction(pairs, probabilities=_matrix(posteriors.read_text(), len(query.sequence)))]
            except (OSError, ValueError, IndexError, UserError) as error:
                raise unreadable(program, error) from None


class Eternafold(Contrafold):
    published_hash: ClassVar[str] = "1421e89cc8df24b5"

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
        file = self.parameter_file()
        if not (file and file.is_file()):
            raise Unavailable(f"{file or _ETERNAFOLD_FILE} was not found; give its path as the key `parameters`")
        if not self.parameters and digest_path(file) != self.published_hash:
            raise Unavailable(f"{file} is not the published {_ETERNAFOLD_FILE}; to use it, give it as `parameters`")


def _matrix(posteriors: str, length: int) -> Floats:
    """Each line has a base's position, its letter, and `position:probability` for its partners further on."""
    lines = posteriors.splitlines()
    if len(lines) != length:
        raise ValueError(f"probabilities of {len(lines):,} bases for {length:,} nt")
    upper = np.zeros((length, length), dtype=np.float32)
    for row, line in zip(upper, lines, strict=True):
        partners, values = np.array(line.replace(":", " ").split()[2:], dtype=np.float64).reshape(-1, 2).T
        row[partners.astype(int) - 1] = values
    matrix: Floats = (upper + upper.T).clip(0, 1)  # its fast logarithms can overshoot
    return matrix
