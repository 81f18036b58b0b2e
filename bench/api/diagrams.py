"""One RNA's arc diagram, for a notebook or a file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.api import in_memory
from bench.api.rows import Row
from bench.atomic import write_atomically
from bench.errors import UserError
from bench.models.gate.values import answer_from
from bench.reading.options import MatrixOptions
from bench.report.figures.arcs import KEY, Diagram
from bench.report.writer import environment
from bench.settings import parse_settings
from bench.structure import Pairs, Prediction, Query
from bench.structure.pairs import NO_PAIRS

_SIGNATURE = b"<!-- An arc diagram by bench -->\n"


@dataclass(frozen=True)
class ArcDiagram:
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | Path) -> Path:
        """Write it as SVG. It replaces an earlier diagram, and no other file."""
        path = Path(path)
        if path.suffix.lower() != ".svg":
            raise UserError(f"{path}: a diagram is saved as SVG, so end the name in .svg")
        if path.exists() and not (path.is_file() and path.read_bytes().endswith(_SIGNATURE)):
            raise UserError(f"{path}: bench did not write this file, and will not overwrite it; choose another name")
        write_atomically(path, self.svg.encode() + b"\n" + _SIGNATURE)
        return path


def arc_diagram(sequence: str, true: Any, predicted: Any, *, title: str = "", **settings: Any) -> ArcDiagram:
    """Each structure is in a form that `score` takes for one RNA. `settings` say how to decode a matrix."""
    options = parse_settings(MatrixOptions, settings)
    if options.threshold == "validation":
        raise UserError('threshold = "validation" needs validation RNAs: state a number')
    truth = in_memory.structure_of(Row("true", true, sequence), "true")
    if not truth.sequence:
        raise UserError("the sequence is empty")
    answer = answer_from(predicted, Query("predicted", truth.sequence), options, "predicted")
    pairs = answer.pairs if isinstance(answer, Prediction) else None
    return ArcDiagram(standalone(truth.sequence, truth.pairs, NO_PAIRS if pairs is None else pairs, title))


def standalone(sequence: str, reference: Pairs, predicted: Pairs, title: str = "") -> str:
    """An SVG document on white, with its counts and its key, that needs no style sheet."""
    template = environment().get_template("parts/arc_file.html")
    return template.render(diagram=Diagram(sequence, reference, predicted), title=title, key=KEY)
