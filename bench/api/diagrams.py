"""One RNA's arc diagram, for a notebook or a file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.api.in_memory import true_structure
from bench.atomic import write_atomically
from bench.errors import UserError
from bench.models.gate.values import Value, answer_from
from bench.reading.options import MatrixOptions, ReadOptions
from bench.report.figures.arcs import KEY, Diagram
from bench.report.writer import lone_template
from bench.settings import parse_settings
from bench.structure import Pairs, Prediction, Query
from bench.structure.pairs import NO_PAIRS
from bench.structure.residues import clean_sequence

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
    """Draw one RNA's predicted pairs against its true ones.

    Parameters
    ----------
    sequence : str
        The RNA's bases.
    true, predicted : str, array or Rna
        Each in a form that `score` takes for one RNA: brackets, pairs counted from 0, or an L x L matrix.
    title : str
        Written above the arcs.
    **settings
        How to read a predicted matrix, such as ``threshold=0.3`` or ``logits=True``.

    Returns
    -------
    ArcDiagram
        It shows in a notebook, and ``.save("rna.svg")`` writes it.

    Examples
    --------
    >>> arc_diagram("GGAAAACC", "((....))", [(0, 7)]).svg[:4]
    '<svg'
    """
    options = parse_settings(MatrixOptions, settings)
    if options.threshold == "validation":
        raise UserError('threshold = "validation" needs validation RNAs: state the threshold as a number')
    truth = true_structure(Value("true", clean_sequence(sequence), where="true", value=true), ReadOptions())
    if not truth.sequence:
        raise UserError("the sequence is empty")
    answer = answer_from(predicted, Query("predicted", truth.sequence), options, "predicted")
    pairs = answer.pairs if isinstance(answer, Prediction) else None
    return ArcDiagram(standalone(truth.sequence, truth.pairs, NO_PAIRS if pairs is None else pairs, title))


def standalone(sequence: str, reference: Pairs, predicted: Pairs, title: str = "") -> str:
    """An SVG document on white, with its counts and its key, that needs no style sheet."""
    template = lone_template("parts/arc_file.html")
    return template.render(diagram=Diagram(sequence, reference, predicted), title=title, key=KEY)
