"""Scoring predictions against references, in files or in memory, with no task and no config."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bench.api import in_memory
from bench.api.rows import Collection, collect
from bench.errors import UserError
from bench.models.base import Answer
from bench.models.gate.files import read_answers
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reactivities.reader import holds_reactivities, read_reactivities
from bench.reading.reader import read
from bench.reading.record import Record
from bench.reading.walking import walk
from bench.results import estimates
from bench.results.schema import Coverage
from bench.scoring.curves import Curve
from bench.scoring.measures import Tally, measure
from bench.scoring.metrics import METRICS, Evidence
from bench.scoring.summary import Estimate, Scores
from bench.settings import parse_settings
from bench.structure import Prediction, Rna

if TYPE_CHECKING:
    import pandas as pd

Answers = Iterable[tuple[Rna, Answer | None]]


@dataclass(frozen=True)
class Score:
    metrics: dict[str, Estimate]
    coverage: Coverage
    # Only where the predictions are pair probabilities:
    threshold: float | None
    precision_recall: Curve | None

    _scores: Scores = field(repr=False, compare=False)
    _labels: list[Any] = field(repr=False, compare=False)
    _unknown: set[str] = field(repr=False, compare=False)

    def frame(self) -> "pd.DataFrame":
        """A row for each RNA, in the references' order, and a column for each metric."""
        return self._scores.frame(self._labels).drop(columns=list(self._unknown), errors="ignore")


def score(
    reference: Any,
    predicted: Any,
    *,
    reference_options: ReadOptions | None = None,
    predicted_options: ReadOptions | None = None,
    **settings: Any,
) -> Score:
    """Score structures or pair probabilities against references.

    Each is a path, or a list, a dict by id or a data frame of brackets, 0-based pairs, `Rna`s, arrays or tensors.
    `settings` say how to read the predictions, as the keys of a `predictions` model do: `threshold=0.3`, say.

    >>> score(["((....))", "(....)"], [[(0, 7)], "(....)"]).metrics["bp_recall"].value
    0.75
    """
    given = predicted_options.model_dump(exclude_unset=True) if predicted_options else {}
    options = parse_settings(PredictionOptions, given | settings)
    if options.threshold == "validation":
        raise UserError(
            'threshold = "validation" needs a task\'s validation RNAs: state a number, or use `bench evaluate`'
        )
    if _is_path(reference):
        references = collect(_read(Path(reference), reference_options or ReadOptions()), "reference", ReadOptions())
        truths = in_memory.truths(references, ReadOptions())
    else:
        references = collect(reference, "reference", reference_options or ReadOptions())
        truths = in_memory.truths(references, reference_options or ReadOptions())
    if _is_path(predicted):
        rnas, answers = _against_files(references, truths, Path(predicted), options)
    else:
        rnas, answers = _against_values(references, truths, collect(predicted, "predicted", options), options)
    if options.per_base and rnas[0].truth == "pairs":
        raise UserError("per_base gives one number for each base, which can only be scored against reactivities")

    tally = Tally(rnas)
    for rna, answer in answers:
        if isinstance(answer, Prediction):
            tally.add(rna.id, answer)
    predictions, missing = tally.in_order(), len(rnas) - len(tally.predictions)
    absent = "not in the files" if _is_path(predicted) else "none was given"
    scores = Scores([Evidence(measure(rnas, predictions) | tally.columns())], [rna.family for rna in rnas])
    unknown = set() if all(truth.sequence for truth in truths) else {"bp_f1_canonical"}
    unknown |= set() if all(truth.length for truth in truths) else {"bp_mcc", "length"}
    # As in a result, the resampling goes by id, so that no interval depends on the order of the input.
    in_order = scores.among(np.argsort(list(tally.rnas))) if references.has_ids else scores
    return Score(
        metrics=in_order.summary([metric for metric in METRICS if metric.name not in unknown]),
        coverage=estimates.coverage([predictions], {absent: missing} if missing else {}),
        threshold=options.threshold if any(one and one.decoded for one in predictions) else None,
        precision_recall=tally.curve,
        _scores=scores,
        _labels=[row.label for row in references.rows],
        _unknown=unknown,
    )


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _read(path: Path, options: ReadOptions) -> list[Rna]:
    if holds_reactivities(path, options):
        return read_reactivities(path, options)
    return [record.rna() for record in read(path, options)]


def _against_files(
    references: Collection, truths: list[Record], path: Path, options: PredictionOptions
) -> tuple[list[Rna], Answers]:
    if not all(truth.sequence for truth in truths):
        raise UserError(f"{path}: a file is matched to references by their sequences too, and these have none")
    rnas = [in_memory.as_rna(truth, row, 0) for truth, row in zip(truths, references.rows, strict=True)]
    by_id = sorted(rnas, key=lambda rna: rna.id)
    queries = [rna.query() for rna in by_id]
    return rnas, zip(by_id, read_answers(walk(path), queries, str(path), options), strict=True)


def _against_values(
    references: Collection, truths: list[Record], predicted: Collection, options: PredictionOptions
) -> tuple[list[Rna], Answers]:
    rows = predicted.lined_up_with(references)
    rnas = [
        in_memory.as_rna(truth, own, in_memory.fill_in_length(truth, row, predicted.where(row or own), options))
        for truth, own, row in zip(truths, references.rows, rows, strict=True)
    ]
    return rnas, zip(rnas, in_memory.answers(predicted, rows, rnas, options), strict=True)
