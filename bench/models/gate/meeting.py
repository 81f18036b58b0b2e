"""Where truth meets predictions, whichever way they came in."""

from collections.abc import Sequence

from bench.reading.options import MatrixOptions
from bench.scoring.measures import Tally
from bench.structure import Rna


class Meeting(Tally):
    """`options` are those under which the predictions were read; a built-in method has none. `label` names them."""

    def __init__(self, rnas: Sequence[Rna], options: MatrixOptions | None, label: str) -> None:
        super().__init__(rnas)
        self.options, self.label = options, label

    def check(self) -> None:
        """Once all are added: raises UserError if the predictions, taken together, seem to be misread."""
