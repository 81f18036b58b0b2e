"""Storing a run's jobs, and keeping each result in step with them at little cost when nothing has changed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bench.cache import ArrayCache, program_key
from bench.data.sources import PUBLIC_TRAINING_SETS
from bench.errors import Damaged, UserError
from bench.hashing import digest, digest_path
from bench.results.privacy import conceal_version
from bench.results.records import JobRecord, References
from bench.results.removal import check_replaceable, set_aside
from bench.results.schema import Leakage, Result, Stored
from bench.results.store import Store, load, readable
from bench.runner.assemble import references_of, result_of, training_runs
from bench.runner.describing import model_info, task_info
from bench.runner.jobs import Entry, Step
from bench.runner.measuring import Finished

_RECEIPTS = "assembled"  # in the cache: an empty entry for each set of ingredients and the files that they gave


@dataclass
class ResultWriter:
    """For one entry, during one run."""

    entry: Entry
    store: Store
    say: Callable[[str], None]
    force: bool
    leakage: Leakage | None = None
    _finished: dict[str, Finished] = field(default_factory=dict)  # by key, so that each is measured once

    def make_room(self, withdraw: Callable[[str, str | None], None]) -> None:
        """Raises UserError if the entry's jobs must not run."""
        entry, store = self.entry, self.store
        check_replaceable(self._path)
        if not entry.task.settings.publish_structures:  # what is stored may be from before it was private
            withdraw(entry.task.name, None)
        elif not entry.model.publish_structures:
            withdraw(entry.task.name, entry.name)
        for path in store.job_paths(entry.task.name, entry.name) if self.force else []:
            self._set_aside_if_damaged(path, JobRecord)

    def save_job(self, step: Step, job: Finished) -> None:
        if self.entry.has_private_version:
            conceal_version(job.record.environment)
        folder = self.store.job_folder(self.entry.task.name, self.entry.name, private=self.entry.private)
        self.store.save(path := folder / f"{step.key}.json.gz", job.record)
        # Any other copy is from before `publish_structures` changed, and could be read in place of this one.
        for stale in {*step.stored(self.store), step.outdated_mark(self.store)} - {path}:
            stale.unlink(missing_ok=True)
        self._finished[step.key] = job

    def save_result(self) -> Result | None:
        """The result of the finished jobs, stored unless it is there. A partial one never replaces a complete one."""
        with suppress(UserError, OSError):
            stored = load(self._path, Result)
            if not self.force and self._receipt(stored) in ArrayCache(_RECEIPTS):
                return stored
        references = self.store.references_path(task_info(self.entry.task))
        self._set_aside_if_damaged(references, References)
        with self.store.lock():  # so that two runs cannot write theirs out of order
            if not (runs := training_runs(self.entry, self._job)):
                return None
            result, earlier = result_of(self.entry, runs, self.leakage), readable(self._path)
            if earlier and result.partial and not earlier.partial:
                return result
            if not references.is_file():
                self.store.save(references, references_of(self.entry.task))
            self.store.save(self.store.predicted_path(result), runs[0].structures())
            but_the_machine = {"provenance": {"environments"}}
            same = earlier and earlier.model_dump(exclude=but_the_machine) == result.model_dump(exclude=but_the_machine)
            if not same or self.entry.terms.build:
                self.store.save(self._path, result)
            if not result.partial:
                ArrayCache(_RECEIPTS).save(self._receipt(result), {})
                self._finished.clear()
        return result

    def leakage_of_public_sets(self) -> Leakage | None:
        """The stored result's, if it is of just the pinned sets that the model names, which cannot have changed."""
        model = self.entry.model
        named = PUBLIC_TRAINING_SETS.keys() & model.training_data
        stored = readable(self._path) if named and not (self.force or model.training_sequences) else None
        if not stored or not stored.leakage or stored.leakage.training_file:
            return None
        same_sets = set(stored.leakage.searched) == named
        return stored.leakage if same_sets and stored.task.subset_hash == self.entry.task.subset_hash else None

    @property
    def _path(self) -> Path:
        return self.store.result_path(self.entry.task.name, self.entry.name)

    def _job(self, step: Step) -> Finished | None:
        if step.key not in self._finished and (record := step.record(self.store)):
            self._finished[step.key] = Finished.stored(step.fold.test, step.train, record)
        return self._finished.get(step.key)

    def _receipt(self, result: Result) -> str:
        """Stands for all that the result is made from, and for the files that are there now."""
        entry, store = self.entry, self.store
        settings = [task_info(entry.task), entry.task.settings, model_info(entry), entry.probe, self.leakage]
        stated = [one.model_dump_json() for one in settings if one]
        files = [self._path, store.predicted_path(result), store.references_path(result.task)]
        files += store.job_paths(entry.task.name, entry.name)
        keys = [[step.key, step.outdated_mark(store).exists()] for step in entry.steps]
        return digest([program_key(), stated, keys, list(map(digest_path, files))])

    def _set_aside_if_damaged(self, path: Path, schema: type[Stored]) -> None:
        try:
            if path.is_file():
                load(path, schema)
        except Damaged:
            self.say(f"Moved {path}, which was damaged, to {set_aside(self.store, [path])}.")
