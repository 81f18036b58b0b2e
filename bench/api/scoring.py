"""Scoring predictions against references, in files or in memory, with no task and no config."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bench.api.in_memory import Collection, as_rna, collect, refuse_padded_maps, true_structure
from bench.errors import UserError
from bench.models.gate.files import answer_of, read_answers
from bench.models.gate.meeting import Meeting
from bench.reading.chemistry import check_counting, check_index_base
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.parsing import holds_reactivities
from bench.reading.reactivities.profile import Profile, check_unstated
from bench.reading.reader import read, read_measured
from bench.reading.record import Record
from bench.reading.walking import walk
from bench.results import estimates
from bench.results.schema import Coverage
from bench.scoring.curves import Curve
from bench.scoring.measures import measure
from bench.scoring.metrics import METRICS, Evidence
from bench.scoring.summary import Estimate, Scores
from bench.settings import parse_settings
from bench.structure import Prediction, Rna
from bench.structure.prediction import Answer

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Score:
    """What `score` returns. `metrics` and `coverage` are as in a stored result."""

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
    """Score predictions against references, with no task and no config.

    Parameters
    ----------
    reference : path, list, dict or DataFrame
        The true structures: files, or for each RNA its brackets, its pairs counted from 0, a contact map or an `Rna`.
    predicted : path, list, dict or DataFrame
        The same, or an L x L array or tensor of pair probabilities for each RNA. None is no prediction, and scores 0.
    reference_options, predicted_options : ReadOptions, optional
        How to read each side, such as which column holds the structures.
    **settings
        How to read the predictions, by the keys of a `predictions` model: ``threshold=0.3`` or ``logits=True``, say.

    Returns
    -------
    Score
        `.metrics` has each metric's mean and 95 % interval by name, `.coverage` counts the RNAs that were predicted,
        and `.frame()` has a row for each RNA.

    Examples
    --------
    >>> score(["((....))", "(....)"], [[(0, 7)], "(....)"]).metrics["bp_recall"].value
    0.75
    """
    given = (predicted_options.model_dump(exclude_unset=True) if predicted_options else {}) | settings
    options = parse_settings(PredictionOptions, given)
    references, truths = _references(reference, reference_options or ReadOptions(), options)
    rnas, answers = _answers(references, truths, predicted, options)
    only_ranks = options.threshold == "validation"  # scores with no threshold give no pairs
    if only_ranks and ("threshold" in given or rnas[0].truth != "pairs"):
        raise UserError(
            'threshold = "validation" needs a task\'s validation RNAs: state a number, or use `bench evaluate`'
        )
    if options.per_base and rnas[0].truth == "pairs":
        raise UserError("per_base gives one number for each base, which can only be scored against reactivities")

    meeting = Meeting(rnas, options, str(predicted) if _is_path(predicted) else "predicted")
    for rna, answer in zip(rnas, answers, strict=True):
        if isinstance(answer, Prediction):
            meeting.add(rna.id, answer)
    meeting.check()
    _check_bare_lists(truths, meeting)

    predictions, missing = meeting.in_order(), len(rnas) - len(meeting.predictions)
    absent = "not in the files" if _is_path(predicted) else "none was given"
    scores = Scores([Evidence(measure(rnas, predictions) | meeting.columns())], [rna.family for rna in rnas])
    unknown = {metric.name for metric in METRICS} - {"bp_average_precision"} if only_ranks else set()
    unknown |= set() if all(truth.sequence for truth in truths) else {"bp_f1_canonical"}
    unknown |= set() if all(truth.length or truth.sequence for truth in truths) else {"bp_mcc", "length"}
    # As in a result, the resampling goes by id, so that no interval depends on the order of the input.
    by_id = references.labelled in ("ids", "sequences")
    in_order = scores.among(np.argsort(list(meeting.rnas))) if by_id else scores
    decoded = any(one and one.decoded for one in predictions)
    return Score(
        metrics=in_order.summary([metric for metric in METRICS if metric.name not in unknown]),
        coverage=estimates.coverage([predictions], {absent: missing} if missing else {}),
        threshold=options.threshold if decoded and options.threshold != "validation" else None,
        precision_recall=meeting.curve,
        _scores=scores,
        _labels=list(references.labels),
        _unknown=unknown,
    )


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _references(given: Any, options: ReadOptions, predicted: PredictionOptions) -> tuple[Collection, Sequence[Record]]:
    """As they were given, and each one's truth."""
    truths: Sequence[Record]
    if _is_path(given):
        path = Path(given)
        truths = read_measured(path, options) if holds_reactivities(path, options) else read(path, options)
        for truth in truths:
            if not truth.sequence:
                truth.rna()  # which says where a file's sequence belongs
        return Collection("reference", [truth.id for truth in truths], "ids", truths), truths
    references = collect(given, "reference", options)
    truths = [true_structure(row, options) for row in references.rows]
    check_index_base(truths, "reference")
    check_unstated([truth for truth in truths if isinstance(truth, Profile)], "reference")
    refuse_padded_maps(references.rows, truths, predicted)
    return references, truths


def _answers(
    references: Collection, truths: Sequence[Record], predicted: Any, options: PredictionOptions
) -> tuple[list[Rna], Iterable[Answer]]:
    """The references as RNAs, and an answer for each."""
    if _is_path(predicted):
        if not all(truth.sequence for truth in truths):
            raise UserError(f"{predicted}: a file is matched to references by their sequences too, and these have none")
        rnas = [truth.rna() for truth in truths]
        return rnas, read_answers(walk(Path(predicted)), [rna.query() for rna in rnas], str(predicted), options)
    rows = collect(predicted, "predicted", options).matched_to(references, options)
    rnas = [as_rna(truth, row, options) for truth, row in zip(truths, rows, strict=True)]
    return rnas, (answer_of(row, rna.query(), options) for row, rna in zip(rows, rnas, strict=True))


def _check_bare_lists(truths: Sequence[Record], meeting: Meeting) -> None:
    """Without a sequence, only the predictions can show that a reference's pairs count from the wrong number."""
    predicted = {name: one.pairs for name, one in meeting.predictions.items() if one.pairs is not None}
    if bare := [one for one in truths if not one.sequence and one.assumed_base is not None and one.id in predicted]:
        sequences, others = [meeting.rnas[one.id].sequence for one in bare], [predicted[one.id] for one in bare]
        check_counting(bare[0].assumed_base or 0, "reference", sequences, [one.pairs for one in bare], others)
