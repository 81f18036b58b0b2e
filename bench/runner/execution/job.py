"""One job and what comes of it. A Job holds no test structure, so neither does the process that runs it."""

import traceback
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from bench.errors import UserError
from bench.hashing import digest
from bench.models.base import Answer, Fit, Model, Terms
from bench.probe.settings import ProbeSettings
from bench.results.schema import Environment
from bench.structure import Floats, Prediction, Query, Rna


@dataclass(frozen=True)
class Job:
    model: Model
    terms: Terms
    probe: ProbeSettings
    train: list[Rna]
    validation: list[Rna]
    test: list[Query]
    inputs: dict[str, str]  # the parts of its key
    scope: str  # keeps the cached work of a user's own model apart from that of their other projects
    seed: int
    # As in a Context.
    fold: str
    folds_overlap: bool
    fresh_since: float
    forced_since: float
    scores_validation: bool  # so that a series can be told its best checkpoint

    @property
    def training_key(self) -> str:
        """The same for jobs that differ only in their test RNAs."""
        return digest(self.inputs | {"test RNAs": ""})

    @property
    def queries(self) -> list[Query]:
        """The test RNAs that the model can take."""
        return [query for query in self.test if not self.obstacle(query)]

    def obstacle(self, query: Query) -> str | None:
        if (limit := self.model.too_slow_above) and len(query.sequence) > limit:
            return f"too slow above {limit:,} nt"
        return obstacle(self.model, query)

    @property
    def megabytes(self) -> float:
        """Roughly the memory that one process of it takes."""
        trained_on = [] if self.terms.learns_from == "pool" else self.train
        queries = [*self.queries, *(rna.query() for rna in trained_on)]
        return self.terms.megabytes_at(max((len(query.sequence) for query in queries), default=0))


def obstacle(model: Model, query: Query) -> str | None:
    """Why the model is not asked about an RNA, if it is not."""
    if len(query.sequence) > model.max_length:
        return f"longer than {model.max_length:,} nt"
    lacking = [name for name in model.inputs if getattr(query, name) is None]
    return f"no {lacking[0]} is given" if lacking and not model.terms().imported_runs else None


Group = dict[int, Job]  # by index in the run


def groups(jobs: Sequence[Job]) -> list[Group]:
    """The jobs that go to one worker: those with one training, or that ask an untrained model about the same RNAs."""
    found: defaultdict[str | int, Group] = defaultdict(dict)
    for index, job in enumerate(jobs):
        shared = job.training_key if job.train else digest(job.inputs) if job.model.cached else index
        found[shared][index] = job
    return list(found.values())


@dataclass(frozen=True)
class WithMatrix:
    """A prediction with its L x L matrix. It is sent as soon as it is made, since a job's would not fit in memory."""

    id: str
    prediction: Prediction


@dataclass
class Outcome:
    answers: list[Answer]  # without their matrices
    fit: Fit | None
    notes: dict[str, int]
    environment: Environment
    parameter_count: int | None
    snapshots: list[dict[str, Floats]]  # for each epoch, some test RNAs' probabilities of being paired
    validation_paired: dict[str, Floats]  # the same after training, of the validation RNAs
    threshold: float | None  # if one was chosen on the validation RNAs
    validation_f1: float | None


@dataclass(frozen=True)
class Failure:
    reason: str
    details: str = ""  # the traceback, when the cause is a bug and not the input

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, UserError):
            return cls(str(error))
        return cls(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


Report = Callable[[int, str, int, int], None]  # a job's index, then its note, done and total
# By a job's index: any number of matrices, then one outcome or failure.
Events = Generator[tuple[int, WithMatrix | Outcome | Failure], None, None]
Executor = Callable[[Sequence[Job], Report], Events]
