"""Where truth meets predictions, whichever way they came in, and the checks that take many RNAs to make."""

from collections.abc import Callable, Sequence

import numpy as np

from bench.errors import UserError
from bench.reading.chemistry import check_counting, evidence_of_shift
from bench.reading.options import MatrixOptions
from bench.reading.reactivities.profile import are_one_reagent
from bench.scoring.measures import Tally
from bench.structure import Floats, Pairs, Prediction, Rna

_FEWEST_TELLING_BASES = 6


class Meeting(Tally):
    """Measures and checks predictions. `options` say how they were read, if at all; messages call them `label`."""

    def __init__(self, rnas: Sequence[Rna], options: MatrixOptions | None, label: str) -> None:
        super().__init__(rnas)
        self.options, self.label = options, label
        self._may_be_roots = bool(options and options.square_roots is None and not (options.logits or options.scores))
        self._telling_bases = 0  # whose values sum to well over 1, and whose squares sum to nearly 1

    def add(self, name: str, prediction: Prediction) -> None:
        predicted, measured = prediction.reagent, self.rnas[name].reagent
        if predicted and measured and not are_one_reagent(predicted, measured):
            raise UserError(
                f"{self.label}: the reactivities are predicted for the reagent {predicted}, and were measured with "
                f"{measured}; choose the same reagent on both sides, with select or columns"
            )
        if self._may_be_roots and prediction.probabilities is not None:
            self._look_for_roots(prediction.probabilities)
        super().add(name, prediction)

    def check(self) -> None:
        """Once all are added: raises UserError if the predictions, taken together, seem to be misread."""
        for base in (0, 1):
            if listed := self._among(lambda one, base=base: one.assumed_base == base):  # type: ignore[misc]
                check_counting(base, self.label, *listed)
        if self.options and self.options.may_be_shifted:
            self._check_first_row(self.options)
        if self._may_be_roots and self._telling_bases >= _FEWEST_TELLING_BASES:
            raise UserError(
                f"{self.label}: the values seem to be square roots of probabilities ({self._telling_bases} bases' sum "
                "to well over 1, and no base's squares do); say so with square_roots = true or --square-roots, or "
                "deny it with square_roots = false or --no-square-roots"
            )

    def _look_for_roots(self, matrix: Floats) -> None:
        """ViennaRNA's dot plots hold square roots. A base has one partner at a time, so its probabilities sum to 1."""
        squares = np.einsum("ij,ij->i", matrix, matrix)
        self._may_be_roots = bool(squares.max() <= 1.002)
        near_one = matrix[squares > 0.9]
        self._telling_bases += int((near_one.sum(axis=1, where=near_one > 0.1) > 1.1).sum())

    def _check_first_row(self, options: MatrixOptions) -> None:
        """A start token's row that was left in, or a base's that was trimmed, shifts every pair by one."""
        insisted = options.index_base is not None or ("trim" in options.model_fields_set and not any(options.trim))
        if insisted or not (decoded := self._among(lambda one: one.decoded and one.assumed_base is None)):
            return
        for shift in (-1, 1):
            start, end = options.trim[0] - shift, max(0, options.trim[1] + shift)
            if start >= 0 and (evidence := evidence_of_shift(shift, *decoded)):
                raise UserError(
                    f"{self.label}: the matrices seem to be cut in the wrong place ({evidence}); give them whole, "
                    f"and set trim = [{start}, {end}] or --trim {start},{end}"
                )

    def _among(self, kept: Callable[[Prediction], bool]) -> tuple[list[str], list[Pairs], list[Pairs]] | None:
        """The sequences, predicted pairs and true pairs of some RNAs, if there are any."""
        chosen = {name: one.pairs for name, one in self.predictions.items() if one.pairs is not None and kept(one)}
        rnas = [self.rnas[name] for name in chosen]
        return ([rna.sequence for rna in rnas], list(chosen.values()), [rna.pairs for rna in rnas]) if rnas else None
