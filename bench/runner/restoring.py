"""Putting back the structures that git ignores, from the data and from what the results' jobs hold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from rich.console import Console

from bench.data.sources import Sources
from bench.data.tasks import Task
from bench.errors import Unavailable, UserError, check_known
from bench.results.schema import Result
from bench.results.store import Store, load
from bench.runner.assemble import TrainingRun, references_of
from bench.runner.config.loader import load_config
from bench.runner.execution.job import Failure
from bench.runner.execution.local import run_in_process
from bench.runner.jobs import Entry
from bench.runner.measuring import Finished, measured
from bench.runner.progress import Display
from bench.runner.run import outcomes
from bench.scoring.counts import count_pairs


def restore(
    store: Store, config: Path | None, sources: Sources, tasks: Sequence[str], console: Console
) -> Iterator[tuple[Path, str | None]]:
    """Each result that lacked its structures, with None once it has them, or else the reason. No model runs."""
    check_known("task", tasks, store.tasks())
    lacking = defaultdict(list)
    for path in store.result_paths():
        if (not tasks or path.parent.name in tasks) and not _has_structures(store, path):
            lacking[path.parent.name].append(path)
    for number, (name, paths) in enumerate(lacking.items(), 1):
        console.print(f"[{number}/{len(lacking)}] {name}: restoring the structures of {len(paths)} results")
        try:
            (task,) = load_config(config, tasks=[name], models=None).load_tasks(sources)
        except UserError as error:
            yield from ((path, str(error)) for path in paths)
            continue
        references = references_of(task)
        for path in paths:
            try:
                result = load(path, Result)
                if result.task.subset_hash != task.subset_hash:
                    raise UserError("it is on other test RNAs than the task now has; --config names its config")
                if path is paths[0] or not store.references_path(result.task).is_file():
                    store.save(store.references_path(result.task), references)
                run = _stored_run(result, task, store) or _imported_run(result, task, store, config, sources)
                _check_counts(result, run)
                structures = run.structures().model_copy(update={"jobs": result.provenance.jobs})
                store.save(store.predicted_path(result), structures)
                yield path, None
            except (UserError, Unavailable) as error:
                yield path, str(error).removeprefix(f"{path}: ")


def _has_structures(store: Store, path: Path) -> bool:
    with suppress(UserError):
        result = load(path, Result)
        return bool(store.references_path(result.task).is_file() and store.predicted(result))
    return False


def _stored_run(result: Result, task: Task, store: Store) -> TrainingRun | None:
    """None unless all its jobs are here."""
    folds, jobs = {fold.name: fold for fold in task.folds}, {}
    for key in result.provenance.jobs:
        if not (record := store.job(task.name, result.model.name, key)):
            return None
        is_part = len(record.structures) < len(task.test)  # an imported job covers every fold
        fold = folds.get(record.fold) if is_part else task.folds[0]
        rnas = fold.test if fold and is_part else task.test
        if not fold or len(rnas) != len(record.structures):
            raise UserError("its folds are not those that the task now has; --config names its config")
        jobs[key] = Finished.stored(rnas, fold.pool, record)
    return TrainingRun(jobs)


def _imported_run(result: Result, task: Task, store: Store, config: Path | None, sources: Sources) -> TrainingRun:
    """Imported predictions' jobs stay out of git, so their files are read again."""
    if result.model.kind not in ("published", "predictions"):
        raise UserError("its finished jobs are not here; `bench run-all` runs its model again")
    loaded = load_config(config, tasks=[task.name], models=[result.model.table])
    configured = loaded.models.get(result.model.name)
    model = configured.for_task(task.name, sources) if configured else None
    if not model or not model.terms().imported_runs:
        raise UserError("the config does not name its predictions")
    steps, jobs = Entry(task, result.model.name, model, loaded.probe).steps, {}
    silent = Display(Console(quiet=True), [step.label for step in steps])
    with closing(outcomes(steps, [step.job(store) for step in steps], run_in_process, silent)) as ended:
        for index, outcome, meeting in ended:
            if isinstance(outcome, Failure):
                raise UserError(outcome.reason)
            jobs[steps[index].key] = measured(steps[index], outcome, meeting)
    return TrainingRun(jobs)


def _check_counts(result: Result, run: TrainingRun) -> None:
    stored = result.every_run()[0]
    pairs = [one.pairs if one else None for one in run.predictions]
    again = count_pairs(run.rnas, pairs) if result.task.truth == "pairs" else run.columns
    for name in (name for name in again if name in stored):
        if len(stored[name]) != len(again[name]) or not np.allclose(stored[name], again[name], equal_nan=True):
            raise UserError(f"its predictions no longer give its counts ({name}), so they were left out")
