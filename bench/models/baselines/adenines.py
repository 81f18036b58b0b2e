"""A control for chemical mapping: adenines react most, whatever the structure."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from pydantic import PositiveInt

from bench.models.base import Context, Model, Terms
from bench.structure import Prediction, Query
from bench.structure.pairs import MAX_LENGTH, letters


class UnpairedAdenines(Model):
    """Every A is unpaired, and every other base is paired."""

    cached: ClassVar[bool] = False

    max_length: PositiveInt = MAX_LENGTH

    def terms(self) -> Terms:
        return Terms("predictor", gives_pairs=False)

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Prediction]:
        return (Prediction(paired=(letters(query.sequence) != ord("A")).astype(float)) for query in queries)
