"""From an entry's finished jobs to its result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice
from typing import Any, TypeVar

import numpy as np

from bench.data.tasks import Task
from bench.errors import UserError
from bench.hashing import digest
from bench.results import estimates
from bench.results.privacy import conceal
from bench.results.records import JobRecord, PredictedStructures, References
from bench.results.schema import PROTOCOL_VERSION, Leakage, Provenance, Result, without_nan
from bench.runner.describing import model_info, non_standard, task_info
from bench.runner.jobs import Entry, Step
from bench.runner.measuring import Finished
from bench.scoring.counts import Columns
from bench.scoring.curves import pooled
from bench.scoring.intervals import BOOTSTRAP_SEED
from bench.scoring.measures import Predictions
from bench.structure import Rna
from bench.structure.dotbracket import to_compact
from bench.structure.prediction import least_direct

Item = TypeVar("Item")


@dataclass(frozen=True)
class TrainingRun:
    """One seed's finished jobs, with their RNAs together in order of id."""

    jobs: dict[str, Finished]  # by key

    @cached_property
    def rnas(self) -> list[Rna]:
        return self._in_order(lambda job: job.rnas)

    @cached_property
    def predictions(self) -> Predictions:
        return self._in_order(lambda job: job.predictions)

    @property
    def records(self) -> list[JobRecord]:
        return [job.record for job in self.jobs.values()]

    @cached_property
    def columns(self) -> Columns:
        def joined(name: str) -> Any:
            parts = [job.columns.get(name, np.full(len(job.rnas), np.nan)) for job in self.jobs.values()]
            return np.concatenate(parts)[self._order]

        return {name: joined(name) for name in dict.fromkeys(chain(*(job.columns for job in self.jobs.values())))}

    def structures(self) -> PredictedStructures:
        unpaired = self._in_order(lambda job: job.record.unpaired or [None] * len(job.rnas))
        return PredictedStructures(
            jobs=list(self.jobs),
            structure=self._in_order(lambda job: job.structures),
            unpaired=unpaired if any(unpaired) else [],
        )

    @cached_property
    def _order(self) -> list[int]:
        ids = [rna.id for job in self.jobs.values() for rna in job.rnas]
        return sorted(range(len(ids)), key=ids.__getitem__)

    def _in_order(self, part: Callable[[Finished], Sequence[Item]]) -> list[Item]:
        items = [item for job in self.jobs.values() for item in part(job)]
        return [items[index] for index in self._order]


def training_runs(entry: Entry, finished: Callable[[Step], Finished | None]) -> list[TrainingRun]:
    """Seed 0's, and if that is whole, every further seed's that is, whether or not this run asked for it.

    Empty until every imported run is there. Runs with the same predictions are one run.
    """

    def stored() -> Iterator[TrainingRun]:
        for seed in count():
            jobs = {step.key: job for step in entry.steps_for(seed) if (job := finished(step))}
            if len(jobs) == len(entry.steps) or (jobs and not seed):
                yield TrainingRun(jobs)
            if len(jobs) < len(entry.steps):
                return

    runs = list(islice(stored(), None if entry.trains else entry.terms.imported_runs or 1))
    if len(runs) < entry.terms.imported_runs:
        return []
    if len(runs) > 1 and entry.terms.imported_runs:
        _check_same_rnas(runs)
    return list(_distinct(runs)) if len(runs) > 1 else runs


def _distinct(runs: Iterable[TrainingRun]) -> Iterable[TrainingRun]:
    found: dict[str, TrainingRun] = {}
    for run in runs:
        found.setdefault(digest([[one.structures, one.unpaired, one.values] for one in run.records]), run)
    return found.values()


def _check_same_rnas(runs: list[TrainingRun]) -> None:
    answered = np.array([run.columns["answered"] for run in runs])
    by_all, by_any = answered.all(axis=0).sum(), answered.any(axis=0).sum()
    if 2 * by_all < by_any:
        raise UserError(
            f"several paths are several training runs, but only {by_all:,} of their {by_any:,} test RNAs are in each; "
            "if they are parts of one run, give the folder that holds them, or a glob in quotes"
        )


def result_of(entry: Entry, runs: list[TrainingRun], leakage: Leakage | None) -> Result:
    task, protocol = task_info(entry.task), entry.terms.protocol
    rnas, records = runs[0].rnas, runs[0].records
    counted = runs[:1] if protocol == "probe" else runs
    predictions = [run.predictions for run in counted]
    curves = [record.precision_recall for run in counted for record in run.records if record.precision_recall]
    fold_of = {rna.id: index for index, fold in enumerate(entry.task.folds) for rna in fold.test}
    missing = [step.fold.name for step in entry.steps if step.key not in runs[0].jobs]
    noted = dict.fromkeys(name for record in records for name in record.notes)
    environments = {record.environment.model_dump_json(): record.environment for record in records}
    about = {
        "id": [rna.id for rna in rnas],
        "fold": [fold_of[rna.id] for rna in rnas] if len(task.folds) > 1 else None,
        "gc": [rna.sequence.count("G") + rna.sequence.count("C") for rna in rnas] if task.references_from else None,
    }
    result = Result(
        task=task,
        model=model_info(entry, records[0].parameter_count),
        coverage=estimates.coverage(predictions, sum((Counter(record.reasons) for record in records), Counter())),
        partial=bool(missing),
        missing_folds=missing,
        non_standard=non_standard(entry),
        notes={name: max(record.notes.get(name, 0) for record in records) for name in noted},
        training_set=entry.terms.learns_from,
        training=[record.training for record in records if record.training and entry.trains],
        decoding=[record.decoding for record in records if record.decoding],
        validation_f1={record.fold: record.validation_f1 for record in records if record.validation_f1 is not None},
        precision_recall=pooled(curves),
        unpaired_from=least_direct(record.unpaired_from for record in records if record.unpaired_from),
        leakage=leakage,
        provenance=Provenance(
            protocol_version=PROTOCOL_VERSION,
            bootstrap_seed=BOOTSTRAP_SEED,
            jobs=list(runs[0].jobs),
            probe=entry.probe.model_dump() if protocol == "probe" else None,
            environments=list(environments.values()),
        ),
        distances=estimates.distance_bands(rnas, predictions),
        **estimates.scored_parts([run.columns for run in runs], [rna.family for rna in rnas], task, protocol, **about),
    )
    conceal(result)
    return result


def references_of(task: Task) -> References:
    return References(
        id=[rna.id for rna in task.test],
        sequence=[rna.sequence for rna in task.test],
        structure=[to_compact(rna.pairs, len(rna.sequence)) for rna in task.test],
        reactivity=[without_nan(rna.reactivity) for rna in task.test if rna.reactivity is not None],
    )
