"""Measuring a job: its predictions meet the test RNAs' truth, and become a record to store."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from bench.data.homology import copied_pairs
from bench.errors import UserError
from bench.models.base import NoPrediction
from bench.models.gate.meeting import Meeting
from bench.reading.options import DEFAULT_THRESHOLD, MatrixOptions
from bench.results import estimates
from bench.results.records import JobRecord, Structure, UnpairedScores, expand
from bench.results.schema import Decoding, Training, without_nan
from bench.runner.execution.job import Outcome
from bench.runner.jobs import Step
from bench.scoring.counts import Columns
from bench.scoring.measures import SCORE_DIGITS, Predictions, measure
from bench.scoring.probabilities import roc_auc
from bench.structure import Pairs, Prediction, Rna
from bench.structure.dotbracket import to_compact
from bench.structure.pairs import shadow
from bench.structure.prediction import least_direct

_UNPAIRED_DIGITS = 5  # significant; they move a correlation by less than a millionth


@dataclass(frozen=True)
class Finished:
    """A finished job. Its lists follow the fold's test RNAs."""

    rnas: list[Rna]
    record: JobRecord
    pairs: list[Pairs | None]

    @classmethod
    def stored(cls, rnas: list[Rna], train: list[Rna], record: JobRecord) -> "Finished":
        """A copied structure is someone else's, so a record only says where it was copied from."""
        templates = {rna.id: rna for rna in train} if record.copied_from else {}
        if not templates.keys() >= set(filter(None, record.copied_from)):
            raise UserError("it copied from training RNAs that the task no longer has")
        rows = zip_longest(rnas, expand(record.structures), record.copied_from)
        pairs = [copied_pairs(templates[source], rna.sequence) if source else own for rna, own, source in rows]
        return cls(rnas, record, pairs)

    @property
    def structures(self) -> list[Structure | None]:
        rows = zip(self.rnas, self.record.structures, self.pairs, strict=True)
        return [text or _compact(rna, pairs) for rna, text, pairs in rows]

    @cached_property
    def predictions(self) -> Predictions:
        """As much of each as is stored, so that `bench verify` can come to the same numbers."""
        rows = zip_longest(self.pairs, self.record.unpaired)
        return [
            None if pairs is None and not scores else Prediction(pairs, reactivity=np.array(scores) if scores else None)
            for pairs, scores in rows
        ]

    @cached_property
    def columns(self) -> Columns:
        """Every measure. Those that need no more than is stored are taken here, so a new one reaches every job."""
        taken_early = {name: np.array(values, dtype=np.float64) for name, values in self.record.values.items()}
        return measure(self.rnas, self.predictions) | taken_early


def meeting_for(step: Step) -> Meeting:
    model = step.entry.model
    return Meeting(step.fold.test, model if isinstance(model, MatrixOptions) else None, step.entry.name)


def measured(step: Step, outcome: Outcome, meeting: Meeting) -> Finished:
    """`meeting` already has the predictions that came with a matrix."""
    rnas = step.fold.test
    for rna, answer in zip(rnas, outcome.answers, strict=True):
        if isinstance(answer, Prediction) and rna.id not in meeting.predictions:
            meeting.add(rna.id, answer)
    meeting.check()
    predictions = meeting.in_order()
    if step.entry.task.truth == "pairs" and any(one and one.pairs is None for one in predictions):
        raise UserError(f"it gives a number for each base and no pairs, but {step.entry.task.name} is scored on pairs")
    pairs = [one.pairs if one else None for one in predictions]
    sources = [one.copied_from if one else None for one in predictions]
    rows = zip(rnas, pairs, sources, strict=True)
    percents = {name: np.rint(100 * one).astype(int).tolist() for name, one in outcome.validation_paired.items()}
    record = JobRecord(
        fold=step.fold.name,
        seed=step.seed,
        inputs=step.inputs,
        structures=[None if copied else _compact(rna, own) for rna, own, copied in rows],
        copied_from=sources if any(sources) else [],
        reasons=Counter(answer.reason for answer in outcome.answers if isinstance(answer, NoPrediction)),
        notes=outcome.notes,
        training=_training(step, outcome),
        validation_paired=percents or None,
        validation_f1=outcome.validation_f1 and round(outcome.validation_f1, estimates.TABLE_DIGITS),
        parameter_count=outcome.parameter_count,
        environment=outcome.environment,
        values={name: without_nan(column) for name, column in meeting.columns().items()},
        decoding=_decoding(step, outcome, meeting) if any(one and one.decoded for one in predictions) else None,
        precision_recall=meeting.curve,
        unpaired=_unpaired(rnas, predictions) if meeting.unpaired_from - {"structure"} else [],
        unpaired_from=least_direct(meeting.unpaired_from),
    )
    return Finished(rnas, record, pairs)


def unanswered(step: Step, outcome: Outcome) -> list[str]:
    """A line for each reason that comes with details. They may hold paths and sequences, so they are not stored."""
    by_reason = defaultdict(list)
    for rna, answer in zip(step.fold.test, outcome.answers, strict=True):
        if isinstance(answer, NoPrediction) and answer.detail:
            by_reason[answer.reason].append((rna.id, answer.detail))
    lines = []
    for reason, cases in by_reason.items():
        name, detail = cases[0]
        share = f"{len(cases):,} of {len(outcome.answers):,} RNAs"
        lines.append(f"{step.label}: {share} not predicted ({reason}), such as {name!r}: {detail}")
    return lines


def _compact(rna: Rna, pairs: Pairs | None) -> Structure | None:
    return None if pairs is None else to_compact(pairs, len(rna.sequence))


def _unpaired(rnas: list[Rna], predictions: Predictions) -> UnpairedScores:
    scores = (one.unpaired(len(rna.sequence))[0] if one else None for rna, one in zip(rnas, predictions, strict=True))
    return [None if one is None else [float(f"{x:.{_UNPAIRED_DIGITS}g}") for x in one.tolist()] for one in scores]


def _decoding(step: Step, outcome: Outcome, meeting: Meeting) -> Decoding | None:
    """None for a model that decodes its matrices in a way of its own."""
    if outcome.threshold is not None:
        return Decoding(fold=step.fold.name, threshold=outcome.threshold, chosen="validation")
    if meeting.options is None:
        return None
    threshold = float(meeting.options.threshold)
    is_default = threshold == DEFAULT_THRESHOLD
    return Decoding(fold=step.fold.name, threshold=threshold, chosen="default" if is_default else "stated")


def _training(step: Step, outcome: Outcome) -> Training | None:
    if (fit := outcome.fit) is None:
        return None
    curves = fit.curves | ({"held_out_auc": auc} if (auc := _held_out_auc(step, outcome)) else {})
    rounded = {
        "seconds": round(fit.seconds, 3),
        "curves": {name: [float(f"{value:.6g}") for value in curve] for name, curve in curves.items()},
        "threshold_f1": [round(value, estimates.TABLE_DIGITS) for value in fit.threshold_f1],
    }
    fields = {name: value for name, value in vars(fit).items() if name in Training.model_fields} | rounded
    sizes = {"train_size": len(step.train), "validation_size": len(step.validation)}
    return Training(fold=step.fold.name, seed=step.seed, **fields | sizes)


def _held_out_auc(step: Step, outcome: Outcome) -> list[float]:
    """The mean over the watched test RNAs, epoch by epoch."""
    truth = {rna.id: rna.pairs for rna in step.fold.test}
    curve = []
    for snapshot in outcome.snapshots:
        values = [roc_auc(shadow(truth[name], len(paired)), paired) for name, paired in snapshot.items()]
        if known := [round(value, SCORE_DIGITS) for value in values if not np.isnan(value)]:
            curve.append(float(np.mean(known)))
    return curve
