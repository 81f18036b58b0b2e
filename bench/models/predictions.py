"""Structures predicted elsewhere."""

from collections.abc import Sequence
from typing import ClassVar

from pydantic import PositiveInt

from bench.hashing import digest
from bench.models.base import Answer, Context, Model, NoPrediction, Prediction
from bench.settings import ConfigPath
from bench.structure import Query, ReadOptions, Record, match_predictions, read
from bench.structure.pairs import MAX_LENGTH


class Imported(Model):
    cached: ClassVar[bool] = False
    imported: ClassVar[bool] = True

    max_length: PositiveInt = MAX_LENGTH


def answers_from(records: Sequence[Record], queries: Sequence[Query], label: str) -> list[Answer]:
    matched = match_predictions(queries, records, label)
    return [NoPrediction("not in the files") if pairs is None else Prediction(pairs) for pairs in matched]


class Predictions(Imported, ReadOptions):
    path: ConfigPath

    def fingerprint(self) -> str:
        return f"structures {digest([[r.id, r.sequence, r.length, r.pairs.tolist()] for r in read(self.path, self)])}"

    def predict(self, queries: Sequence[Query], context: Context) -> list[Answer]:
        return answers_from(read(self.path, self), queries, str(self.path))
