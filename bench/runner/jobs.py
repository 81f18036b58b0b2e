"""A run's parts: each model on each task, its jobs, and the key that says when a job is finished."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.data.splits import content_hash
from bench.data.task_settings import is_built_in
from bench.data.tasks import Fold, Task
from bench.errors import Unavailable, UserError
from bench.hashing import digest
from bench.models import registry
from bench.models.base import Model, Terms
from bench.probe.settings import ProbeSettings
from bench.results.privacy import hashed, is_hashed
from bench.results.records import JobRecord
from bench.results.schema import PROTOCOL_VERSION
from bench.results.store import Store
from bench.runner.execution.job import Job
from bench.structure import Query, Rna
from bench.structure.rna import Input


@dataclass(frozen=True, eq=False)
class Entry:
    """One model on one task: what becomes one result."""

    task: Task
    name: str
    model: Model  # as `for_task` gives it
    probe: ProbeSettings
    device: str | None = None  # from the command line

    def __post_init__(self) -> None:
        task, terms = self.task, self.terms
        if terms.protocol == "published" and not is_built_in(task.name, task.settings):
            raise Unavailable("no predictions were published for this task")  # it only has the name of one of ours
        if task.truth == "pairs" and not terms.gives_pairs:
            raise Unavailable("it predicts no pairs, so only reactivities can score it")
        if lacking := [name for name in self.given_inputs if name not in task.inputs]:
            raise Unavailable(f"it needs each RNA's {lacking[0]}, which is not among the task's `inputs`")
        if self.given_inputs and (terms.protocol == "probe" or terms.chooses_threshold):
            raise UserError("only test RNAs have further `inputs`, so it cannot use training or validation RNAs")
        if all(fold.train for fold in task.folds):
            return
        if terms.learns_from and not terms.imported_runs:
            advice = 'split, e.g. to "similarity"' if task.truth == "pairs" else "train_on"
            raise Unavailable(f"it needs training RNAs, and the task has none; set the task's {advice}")
        if terms.chooses_threshold:
            raise UserError('threshold = "validation" needs validation RNAs, and the task has none; give a number')

    @property
    def label(self) -> str:
        return f"{self.task.name} / {self.name}"

    @cached_property
    def running_model(self) -> Model:
        """The device of one run is no setting of the result, whose other jobs may have run elsewhere."""
        if self.device and "device" in type(self.model).model_fields:
            return self.model.model_copy(update={"device": self.device})
        return self.model

    @cached_property
    def terms(self) -> Terms:
        return self.running_model.terms()

    @cached_property
    def revision(self) -> str:
        return registry.revision_of(self.model)

    @property
    def trains(self) -> bool:
        """Whether a seed and minutes go into it. Looking up a training RNA takes neither."""
        return self.terms.learns_from in ("task", "probe")

    @property
    def given_inputs(self) -> Sequence[Input]:
        """Imported predictions were given theirs elsewhere."""
        return [] if self.terms.imported_runs else self.model.inputs

    @property
    def private(self) -> bool:
        """Whether its jobs have to stay out of git. Imported predictions are other people's, or large."""
        published = self.model.publish_structures and self.task.settings.publish_structures
        return bool(self.terms.imported_runs) or not published

    @property
    def scores_validation(self) -> bool:
        """Whether it is a checkpoint that validation RNAs could choose. A probe's training scores them anyway."""
        can = all(fold.train for fold in self.task.folds) and not self.model.inputs
        in_one_job = self.terms.imported_runs and not self.terms.chooses_threshold and len(self.task.folds) > 1
        return self.model.origin.step is not None and self.terms.protocol != "probe" and can and not in_one_job

    @cached_property
    def concealed_settings(self) -> dict[str, Any]:
        """Their hash is committed with each job, so what could be a secret goes in as a hash that is slow to guess."""
        identity = self.model.identity()
        own = registry.model_departures(self.model) if registry.is_built_in(self.model) else identity
        return hashed(identity, self.model.kind, own)

    @property
    def has_private_version(self) -> bool:
        return is_hashed(self.concealed_settings.get("version_command")) and not self.model.publish_config

    @cached_property
    def steps(self) -> list["Step"]:
        """Seed 0's. Imported predictions are matched to all RNAs at once, unless each fold has validation RNAs."""
        if self.terms.imported_runs and not (self.terms.chooses_threshold or self.scores_validation):
            return [Step(self, Fold("all", self.task.test, [], []), [], [])]
        return [Step(self, fold, *self._training(fold)) for fold in self.task.folds]

    def steps_for(self, seed: int) -> list["Step"]:
        return [replace(step, seed=seed) for step in self.steps] if seed else self.steps

    def _training(self, fold: Fold) -> tuple[list[Rna], list[Rna]]:
        """(train, validation), as far as the model needs them."""
        if self.terms.learns_from == "pool":
            return fold.pool, []
        if self.trains:
            parts = self.task.training(fold, probe=self.terms.learns_from == "probe")
            train, validation = map(self._short_enough, parts)
            if not train or not validation:
                raise UserError(f"fold {fold.name!r} has too few training RNAs of at most {self.model.max_length:,} nt")
            return train, validation
        if not (self.terms.chooses_threshold or self.scores_validation):
            return [], []
        tested = {rna.sequence for rna in fold.test}  # a test RNA's twin could be matched to that RNA's own answer
        held_out = self._short_enough(self.task.training(fold, probe=False)[1])
        validation = [rna for rna in held_out if rna.sequence not in tested]
        if not validation and self.terms.chooses_threshold:
            raise UserError(f"fold {fold.name!r} has no validation RNA to choose a threshold on")
        return [], validation

    def _short_enough(self, rnas: list[Rna]) -> list[Rna]:
        return [rna for rna in rnas if len(rna.sequence) <= self.model.max_length]


@dataclass(frozen=True, eq=False)
class Step:
    """A job as the main process sees it, the test RNAs' truth included."""

    entry: Entry = field(repr=False)
    fold: Fold
    train: list[Rna]
    validation: list[Rna]
    seed: int = 0

    @property
    def label(self) -> str:
        fold = f" / fold {self.fold.name}" if len(self.entry.steps) > 1 else ""
        return self.entry.label + fold + (f" / seed {self.seed}" if self.seed else "")

    @property
    def queries(self) -> list[Query]:
        return [self.entry.task.query(rna, self.entry.given_inputs) for rna in self.fold.test]

    @cached_property
    def inputs(self) -> dict[str, str]:
        """The parts of its key."""
        entry = self.entry
        further = {"test RNAs' inputs": digest([query.key for query in self.queries])} if entry.given_inputs else {}
        if (limit := entry.model.too_slow_above) and any(len(rna.sequence) > limit for rna in self.fold.test):
            further["too_slow_above"] = str(limit)
        return {
            "protocol": str(PROTOCOL_VERSION),
            "training RNAs": digest([content_hash(self.train), content_hash(self.validation)]),
            "test RNAs": content_hash(self.fold.test),
            "model": digest(entry.concealed_settings),
            "revision": entry.revision,
            "probe settings": digest(entry.probe.changed()) if entry.terms.protocol == "probe" else "",
            "seed": str(self.seed),
        } | further

    @cached_property
    def key(self) -> str:
        return digest(self.inputs)

    def job(self, store: Store, fresh_since: float = 0.0, forced_since: float = 0.0) -> Job:
        entry, several = self.entry, len(self.entry.steps) > 1
        tested = {rna.sequence for rna in entry.task.test} if several else set()
        return Job(
            entry.running_model,
            entry.terms,
            entry.probe,
            self.train,
            self.validation,
            self.queries,
            self.inputs,
            scope=entry.terms.project and digest([entry.terms.project, str(store.root.resolve())]),
            seed=self.seed,
            fold=self.fold.name if several else "",
            folds_overlap=any(rna.sequence in tested for rna in self.fold.train),
            fresh_since=fresh_since,
            forced_since=forced_since,
            scores_validation=entry.scores_validation,
        )

    def stored(self, store: Store) -> list[Path]:
        return store.job_paths(self.entry.task.name, self.entry.name, self.key)

    def outdated_mark(self, store: Store) -> Path:
        """While this file exists, the stored job is from an earlier state of the model, and counts as unfinished."""
        return store.job_folder(self.entry.task.name, self.entry.name, private=True) / f"{self.key}.outdated"

    def record(self, store: Store) -> JobRecord | None:
        """None unless it is finished."""
        if self.outdated_mark(store).exists():
            return None
        return store.job(self.entry.task.name, self.entry.name, self.key)
