"""What a model is: a representation, scored through the probe, or a predictor, scored as it is.

A test RNA reaches a model only as a Query, which has no structure.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, Self, TypeAlias, runtime_checkable

from pydantic import PositiveInt, PrivateAttr, ValidationInfo, model_validator

from bench.data.sources import Sources
from bench.data.tasks import Task
from bench.models.reads.log import ReadLog
from bench.models.reads.stamps import Stamps
from bench.reading.options import MatrixOptions
from bench.settings import ConfigPath, Settings, without_folders
from bench.structure import Floats, Prediction, Query, Rna
from bench.structure.rna import Input

PairedProbabilities = Callable[[Sequence[Query]], list[Floats]]

PROBE_MAX_LENGTH = 1000  # training takes about 1.4 kB for each of the L x L cells


@dataclass(frozen=True)
class NoPrediction:
    reason: str  # a short phrase with no path in it; results count RNAs by reason
    detail: str = ""  # shown for one RNA of each reason, and never stored


Answer: TypeAlias = Prediction | NoPrediction


@dataclass
class Fit:
    """How training went."""

    backend: str
    seconds: float
    epochs: int = 0
    best_epoch: int | None = None
    precision: str | None = None
    curves: dict[str, list[float]] = field(default_factory=dict)  # one value per epoch
    threshold: float | None = None
    threshold_f1: list[float] = field(default_factory=list)
    id: str = ""  # names weights that outlive the job; with it, their predictions are cached by sequence


@dataclass
class Context:
    """What the runner lends a model for one job."""

    threads: int = 1  # it grows as other jobs end, so read it again between pieces of work
    seed: int = 0
    fold: str = ""
    progress: Callable[[str, int, int], None] = lambda note, done, total: None
    # Lets the runner draw a held-out curve. It returns nothing, so it cannot steer training.
    observe: Callable[[PairedProbabilities], None] = lambda probabilities: None
    # A place in the cache for what `fit` learns. Jobs with the same model, training RNAs and seed get the same path.
    workspace: Path | None = None

    # The model adds the versions of what it ran outside this interpreter, and the result records them.
    packages: dict[str, str] = field(default_factory=dict)
    fresh_since: float = 0.0  # with --force, when the run began: nothing that was cached before then is trusted
    read_log: ReadLog | None = None  # for a user's own model: its programs get `variables()` from it
    read: Stamps = field(default_factory=dict)  # the model adds what a training read, if it kept that apart
    slots: int = 1  # how many of --jobs it may fill with programs of its own; it grows as `threads` does


@runtime_checkable
class Representation(Protocol):
    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        """An L x D array for each query, in order."""


@runtime_checkable
class Predictor(Protocol):
    def predict(self, queries: Sequence[Query], context: Context) -> Iterable[Answer]:
        """An answer for each query, in order."""


@runtime_checkable
class Trainable(Predictor, Protocol):
    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit: ...


class AboutModel(Settings):
    """The keys that say what a model is, and change nothing that it predicts."""

    title: str = ""
    description: str = ""
    citation: str = ""
    licence: str = ""
    code_url: str = ""
    paper_url: str = ""
    how_to_install: str = ""
    parameter_count: PositiveInt | None = None  # where bench cannot count them
    sequence_only: str = ""  # for a model with further `inputs`: the name of the same program without them
    training_data: list[str] = []
    training_sequences: ConfigPath | None = None  # what it was trained on elsewhere, to audit for leaked test RNAs
    built_on: list[str] = []
    role: Literal["floor", "baseline", "control", "lookup", "lookup-baseline"] | None = None
    publish_structures: bool = True
    publish_config: bool = False  # results may hold its command and options as they are, which could hold a secret


DESCRIPTIVE = set(AboutModel.model_fields)


class Model(AboutModel):
    """A [models.NAME] table. Each kind adds its settings, and the methods of one protocol above."""

    cached: ClassVar[bool] = True  # its output depends on the sequence alone, and is worth keeping
    imported: ClassVar[bool] = False  # it reads predictions made elsewhere
    gives_pairs: ClassVar[bool] = True  # otherwise only a number for each base, which reactivities can score
    # Its `fit` only keeps the task's whole training split to look things up in. That takes no seed and is no training,
    # and its predictions quote other people's structures, so its finished jobs stay out of git.
    looks_up: ClassVar[bool] = False
    unkeyed: ClassVar[frozenset[str]] = frozenset()  # settings that say how to run, and never rerun a job

    kind: str
    max_length: PositiveInt = PROBE_MAX_LENGTH
    inputs: list[Input] = []  # what it is given besides the sequence

    @property
    def protocol(self) -> Literal["probe", "predictor", "published"]:
        return "probe" if isinstance(self, Representation) else "predictor"

    @property
    def validates_threshold(self) -> bool:
        """Whether validation RNAs choose the threshold at which its pair probabilities become pairs."""
        return isinstance(self, MatrixOptions) and self.threshold == "validation" and self.protocol != "probe"

    @property
    def given_runs(self) -> int:
        """How many training runs made elsewhere it stands for. Each gets a seed of its own."""
        return 1

    def variants(self, name: str) -> dict[str, "Model"]:
        """The named models that this table stands for."""
        return {name: self}

    def for_task(self, task: str, sources: Sources) -> "Model":
        """The model as it will run on a task. Raises Unavailable to be skipped."""
        return self

    def check_available(self) -> None:
        """Called only if a job is due, so finished ones need no program. Raises Unavailable to be skipped."""

    def fingerprint(self) -> str:
        """Names whatever decides the output besides the settings: weights, files, a library's version."""
        return ""

    def project(self) -> Path | None:
        """If it runs a user's code, the folder that this is found from. The files that it reads are then watched."""
        return None if type(self).__module__.startswith("bench.") else Path.cwd()

    def cache_scope(self) -> str:
        """Set when its settings and fingerprint name it only within one project, so that no other shares its cache."""
        return str(self.project() or "")

    def arguments(self) -> list[str] | None:
        """Those of the program that predicts. None for a model that runs in bench's own process."""
        return None

    def training_identity(self) -> object:
        """What decides the outcome of `fit`, if that is less than all that decides a prediction."""
        return None

    def in_folds(self, task: Task) -> "Model":
        """The model as it will run on these folds."""
        return self

    def set_up(self, context: Context) -> None:
        """Called before a job starts: install what it needs, and add the versions to `context.packages`."""

    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        """Look over a job's RNAs before the work starts: refuse them, or count what is worth reporting."""
        return {}

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        """Sentences on what a job with these RNAs would install, download or cost. It does none of that itself."""
        return []

    def encoder_info(self) -> dict[str, Any] | None:
        """For one layer of an encoder, the fields of `bench.results.schema.Encoder`."""
        return None

    def departures(self) -> dict[str, Any]:
        """The settings that depart from a published protocol."""
        return {}

    def identity(self) -> dict[str, Any]:
        """The settings that decide the output."""
        return self.changed(exclude=DESCRIPTIVE | self.unkeyed)

    def public_settings(self) -> dict[str, Any]:
        stated = self.model_dump(mode="json", exclude=DESCRIPTIVE | {"inputs"}, exclude_none=True)
        settings: dict[str, Any] = without_folders(stated)
        return settings


class UserCode(Model):
    """A kind that runs the user's own code, found from the config's folder."""

    revision: str = ""

    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @model_validator(mode="after")
    def _remember_folder(self, info: ValidationInfo) -> Self:
        self._folder = Path(info.context or ".").absolute()
        return self

    def project(self) -> Path | None:
        return Path(os.path.abspath(self._folder))
