"""A run, from a request to stored results. `bench run-all` and `evaluate` both come this way."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cache, partial

import numpy as np
from rich.console import Console

from bench.atomic import write_atomically
from bench.cache import ArrayCache
from bench.errors import UserError
from bench.hashing import digest
from bench.models.gate.meeting import Meeting
from bench.results.privacy import withdraw
from bench.results.schema import Leakage, Result
from bench.runner.execution.job import Executor, Failure, Job, Outcome, WithMatrix
from bench.runner.jobs import Entry, Step
from bench.runner.measuring import measured, meeting_for, unanswered
from bench.runner.plan import Plan, Request, forecasts, make_plan
from bench.runner.progress import Display
from bench.runner.storing import ResultWriter
from bench.study.audit import stored_audit
from bench.study.training_leaks import model_leakage


def run(
    request: Request, execute: Executor, console: Console, announce: Callable[[Plan], None] = lambda plan: None
) -> tuple[Plan, list[Result]]:
    """Plan, run, measure, store. Each job is stored as it ends, and one that fails goes into `plan.failures`."""
    store, say = request.store, console.print

    plan = make_plan(request)
    jobs = _start(plan, request)
    announce(plan)
    writers = {entry: ResultWriter(entry, store, say, request.force) for entry in plan.entries}
    withdraw_once = cache(partial(withdraw, store))
    for entry, writer in writers.items():
        with _noting_failure(plan, entry.label):
            writer.make_room(withdraw_once)
            writer.leakage = writer.leakage_of_public_sets() or _leakage(entry, request, say)
    writers = {entry: writer for entry, writer in writers.items() if entry.label not in plan.failures}
    due = [step for step in plan.due if step.entry in writers]
    for sentence in forecasts(due):
        say(sentence)

    results: dict[Entry, Result | None] = {}
    display = Display(console, [step.label for step in due])
    with closing(outcomes(due, [jobs[step] for step in due], execute, display)) as ended:
        for index, outcome, meeting in ended:
            step, writer = due[index], writers[due[index].entry]
            if isinstance(outcome, Failure):
                plan.failures[step.label] = outcome
            else:
                with _noting_failure(plan, step.label):
                    writer.save_job(step, measured(step, outcome, meeting))
                    results[step.entry] = writer.save_result()
                    for line in unanswered(step, outcome):
                        say(line)
            display.finish(index, "failed" if step.label in plan.failures else "done")

    for entry in dict.fromkeys(step.entry for step, why in plan.steps.items() if not why):
        if entry in writers and entry not in results:  # its description or a measure may be new
            with _noting_failure(plan, entry.label):
                results[entry] = writers[entry].save_result()
    for task in request.tasks if request.audit else []:
        if task.folds[0].train and any(entry.task is task and result for entry, result in results.items()):
            with _noting_failure(plan, f"{task.name} / audit"):
                stored_audit(task, store, say, force=request.force, jobs=request.processes)
    return plan, [result for entry in writers if (result := results.get(entry))]


def outcomes(
    steps: Sequence[Step], jobs: Sequence[Job], execute: Executor, display: Display
) -> Generator[tuple[int, Outcome | Failure, Meeting], None, None]:
    """Each job's index and outcome as it ends. Its matrices have met the truth on the way, and are gone."""
    meetings: dict[int, Meeting] = {}
    bars = display.bars if display.console.is_terminal else nullcontext()
    with bars, closing(execute(jobs, display.update)) as events:
        for index, event in events:
            again = isinstance(event, WithMatrix) and index in meetings and event.id in meetings[index].predictions
            if index not in meetings or again:  # a cluster may start a job again
                meetings[index] = meeting_for(steps[index])
            if isinstance(event, WithMatrix):
                meetings[index].add(event.id, event.prediction)
            else:
                yield index, event, meetings.pop(index)


def _start(plan: Plan, request: Request) -> dict[Step, Job]:
    """The due jobs. From here on, no stored job or cached answer from an earlier state of their models counts."""
    store, due, now = request.store, plan.due, time.time()
    for step in plan.outdated:
        if step.stored(store):
            store.hide_structures_from_git()
            write_atomically(step.outdated_mark(store), b"")

    def last_fresh_start(name: str) -> float:
        """Of a model that runs again every time. --resume trusts what it has computed since."""
        starts, key = ArrayCache("starts"), digest([str(store.root.resolve()), name])
        if request.resume and not request.force and (earlier := starts.load(key)):
            return float(earlier["time"])
        starts.save(key, {"time": np.array(now)})
        return now

    since = {name: last_fresh_start(name) for name in {s.entry.name for s in due if not s.entry.terms.versioned}}
    forced = now if request.force else 0.0
    return {step: step.job(store, since.get(step.entry.name, forced), forced) for step in due}


def _leakage(entry: Entry, request: Request, say: Callable[[str], None]) -> Leakage | None:
    """A public set that cannot be fetched costs no score: the result then says that it was not searched."""
    task, model = entry.task, entry.model
    search = partial(model_leakage, sources=request.sources, say=say, force=request.force, jobs=request.processes)
    try:
        return search(task, model.training_sequences, model.training_data)
    except UserError as error:
        own = search(task, model.training_sequences, [])
        say(f"{entry.label}: its public training sets were not searched for test RNAs: {error}")
        return own


@contextmanager
def _noting_failure(plan: Plan, label: str) -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        plan.failures[label] = Failure(str(error))
