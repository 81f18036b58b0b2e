"""Which jobs a run has to do, and why. Planning runs no model, reads no predictions and writes no result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import count, takewhile
from pathlib import Path

from bench.data.sources import Sources
from bench.data.tasks import Task
from bench.errors import Unavailable, UserError, check_known
from bench.probe.builds import choose_backend
from bench.results.records import JobRecord
from bench.results.store import Store, load
from bench.runner.config.loader import Config
from bench.runner.execution.job import Failure
from bench.runner.jobs import Entry, Step
from bench.scoring.measures import MEASURES

UNVERSIONED = "it states no revision or depends_on"
OTHER_BUILD = "changed: the program on PATH"
_MOST_NAMES = 3


@dataclass(frozen=True)
class Request:
    """What to run. The options are those of `bench run-all`."""

    config: Config
    tasks: Sequence[Task]
    sources: Sources
    store: Store
    seeds: int = 1
    folds: Sequence[str] = ()
    force: bool = False
    resume: bool = False
    training: bool = True
    audit: bool = True
    device: str | None = None
    processes: int = 1  # for the audits and the searches for leaks


@dataclass
class Plan:
    steps: dict[Step, str | None] = field(default_factory=dict)  # why each must run, or None if it is finished
    outdated: list[Step] = field(default_factory=list)  # stored jobs that stop counting once the run starts
    # By label:
    skipped: dict[str, str] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)  # running adds to them

    @property
    def due(self) -> list[Step]:
        return [step for step, why in self.steps.items() if why]

    @property
    def entries(self) -> list[Entry]:
        return list(dict.fromkeys(step.entry for step in self.steps))


def make_plan(request: Request) -> Plan:
    config, plan = request.config, Plan()
    check_known("fold", request.folds, {fold.name for task in request.tasks for fold in task.folds})
    for task in request.tasks:
        for name, model in config.models_for(task.name).items():
            try:
                entry = Entry(task, name, model.for_task(task.name, request.sources), config.probe, request.device)
                _add(entry, request, plan)
            except Unavailable as error:
                plan.skipped[f"{task.name} / {name}"] = str(error)
            except Exception as error:  # one model's fault must not stop the others
                plan.failures[f"{task.name} / {name}"] = Failure.of(error)
    return plan


def _add(entry: Entry, request: Request, plan: Plan) -> None:
    store, runs = request.store, request.seeds if entry.trains else entry.terms.imported_runs or 1

    def chosen(seed: int) -> list[Step]:
        every_fold = not request.folds or entry.terms.imported_runs
        return [step for step in entry.steps_for(seed) if every_fold or step.fold.name in request.folds]

    reasons = {step: _why(step, request) for seed in range(runs) for step in chosen(seed)}
    due = [step for step, why in reasons.items() if why]
    if due and (obstacle := _obstacle(due, len(reasons), request.training)):
        plan.skipped[entry.label] = obstacle
        plan.steps |= {step: None for step, why in reasons.items() if not why or step.record(store)}
        return
    plan.steps |= reasons
    if _starts_afresh(entry, request):  # the further seeds that are stored are as old as these
        further = takewhile(lambda steps: any(step.stored(store) for step in steps), map(chosen, count(runs)))
        due += [step for steps in further for step in steps]
    plan.outdated += [step for step in due if _starts_afresh(entry, request) or reasons[step] == OTHER_BUILD]


def _starts_afresh(entry: Entry, request: Request) -> bool:
    return not entry.terms.versioned and not request.resume


def _obstacle(due: list[Step], of: int, training: bool) -> str | None:
    """Why an entry's due jobs are left undone, if they are."""
    entry = due[0].entry
    try:
        entry.model.check_available()
    except Unavailable as error:
        return str(error)
    if not training and (entry.trains or _forecast(due)):
        return f"{len(due)} of its {of} jobs would {'train' if entry.trains else 'install, download or take long'}"
    return None


def _why(step: Step, request: Request) -> str | None:
    """None if it is finished."""
    entry, store = step.entry, request.store
    if not step.stored(store):
        changes = min(_changes(step, store), key=len, default=None)
        return f"changed: {', '.join(changes)}" if changes else "no finished job"
    if request.force:
        return "forced"
    if _starts_afresh(entry, request):
        return UNVERSIONED
    if step.outdated_mark(store).exists():
        return "it was still to run again"
    with suppress(UserError):  # a damaged job is reported when it is needed
        record = None if entry.trains else step.record(store)
        if record and not entry.terms.build.items() <= record.environment.packages.items():
            return OTHER_BUILD
        if record and (name := _new_measure(record, entry.task)):
            return f"a new measure: {name}"
    return None


def _new_measure(record: JobRecord, task: Task) -> str | None:
    """One that needs what a job does not store, so the model has to predict again. That is worth no training."""
    given = {"paired", "probabilities"} if record.precision_recall else {"paired"}
    wanted = (one.columns[0] for one in MEASURES if one.needs in given and one.truth == task.truth)
    return next((name for name in wanted if name not in record.values), None) if "shadow_auc" in record.values else None


def _changes(step: Step, store: Store) -> Iterator[list[str]]:
    """For each stored job of its fold and seed, the parts of the key that differ."""
    for path in store.job_paths(step.entry.task.name, step.entry.name):
        with suppress(UserError):  # another job's file, read only to explain this one
            fold, seed, inputs = _heading(path.absolute())
            if (fold, seed) == (step.fold.name, step.seed):
                yield [part for part in step.inputs | inputs if inputs.get(part) != step.inputs.get(part)]


@cache
def _heading(path: Path) -> tuple[str, int, dict[str, str]]:
    """A stored job's fold, seed and inputs. Each of a model's due jobs asks for them."""
    record = load(path, JobRecord)
    return record.fold, record.seed, record.inputs


def forecasts(due: Sequence[Step]) -> list[str]:
    """What the jobs will install, download or cost. Each sentence stands once, after the models that said it."""
    steps_by_model, speakers = defaultdict(list), defaultdict(list)
    for step in due:
        steps_by_model[step.entry.name].append(step)
    for name, steps in steps_by_model.items():
        for sentence in _forecast(steps):
            speakers[sentence].append(name)
    sentences = [f"{listed(names)}: {sentence}" for sentence, names in speakers.items()]
    backends = {step.entry.probe.backend for step in due if step.entry.terms.protocol == "probe"}
    if any(choose_backend(backend) == "torch" for backend in backends - {"torch"}):
        sentences.append("Note: the probe's C kernel is not built, so it runs in PyTorch, several times slower.")
        sentences.append("To build it, install a C compiler and install bench again.")
    return sentences


def _forecast(steps: Sequence[Step]) -> list[str]:
    """For one model's jobs. A sequence counts once, since the cache serves its repeats."""
    model = steps[0].entry.running_model
    rnas = {rna.sequence: rna for step in steps for rna in (*step.train, *step.validation, *step.fold.test)}
    try:
        return model.forecast([rna.query() for rna in rnas.values() if len(rna.sequence) <= model.max_length])
    except Exception as error:  # the jobs themselves may still succeed
        return [f"its cost is unknown ({Failure.of(error).reason})."]


def listed(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= _MOST_NAMES else f"{names[0]} and {len(names) - 1} more"
