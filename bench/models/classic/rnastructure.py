"""RNAstructure's Fold program (Reuter and Mathews 2010)."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import ClassVar

from pydantic import PositiveInt

from bench.errors import UserError
from bench.hashing import digest, digest_named, digest_path
from bench.models.base import Answer
from bench.models.classic.program import ClassicProgram, unreadable
from bench.models.gate.files import read_answers
from bench.models.programs.process import ProgramFailed, run_program
from bench.reading.options import PredictionOptions
from bench.reading.walking import walk
from bench.structure import Floats, Pairs, Prediction, Query
from bench.structure.writers import fasta


class Rnastructure(ClassicProgram):
    names_on_path: ClassVar[tuple[str, ...]] = ("Fold",)
    version_options: ClassVar[tuple[str, ...]] = ("--version",)

    max_length: PositiveInt = 5000

    def fingerprint(self) -> str:
        """Its releases fold differently, and no result of it is committed, so even the one on PATH keys its jobs."""
        program = self.find()
        return f"program {digest_path(program)}, {self.parameters_in_words()}" if program else ""

    def parameters_in_words(self) -> str:
        tables = digest_named([os.environ.get("DATAPATH", "")], Path.cwd())
        return f"tables {digest(tables)}" if tables else "its own tables"

    def fold(self, queries: Sequence[Query], stop: Event) -> list[Answer]:
        (query,) = queries
        return [Prediction(self._lowest_energy(query.sequence, [], stop))]

    def fold_with_shape(self, sequence: str, reactivity: Floats, slope: float, intercept: float) -> Pairs:
        with TemporaryDirectory(prefix="bench-") as scratch:
            shape = Path(scratch, "rna.shape")
            shape.write_text("".join(f"{position} {value:.6f}\n" for position, value in enumerate(reactivity, 1)))
            options = ["--SHAPE", str(shape), "--SHAPEslope", str(slope), "--SHAPEintercept", str(intercept)]
            return self._lowest_energy(sequence, options)

    def _lowest_energy(self, sequence: str, options: list[str], stop: Event | None = None) -> Pairs:
        program = self.executable()
        query = Query("rna", re.sub("[^ACGU]", "N", sequence))  # it rejects every other IUPAC code
        with TemporaryDirectory(prefix="bench-") as scratch:
            given, output = Path(scratch, "rna.fa"), Path(scratch, "rna.ct")
            given.write_text(fasta([query]))
            arguments = [str(program), str(given), str(output), "--MFE", *options]
            printed = run_program(arguments, self.timeout, as_log=True, stop=stop)
            if not output.exists():  # version 5.8 exits with 0 whatever went wrong
                said = " ".join(printed.decode(errors="replace").split())[-300:]
                raise ProgramFailed("the program failed", f"{program.name} wrote no structure: {said}")
            try:
                (answer,) = read_answers(walk(output), [query], output.name, PredictionOptions(), alone=True)
            except UserError as error:
                raise unreadable(program, error) from None
        assert isinstance(answer, Prediction) and answer.pairs is not None
        return answer.pairs
