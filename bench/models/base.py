"""What a model is: a config table, and one of three small protocols.

A `Representation` embeds, and is scored through the probe. A `Predictor` predicts, and is scored as it is. A
`Trainable` is a predictor that fits first. A test RNA reaches any of them only as a Query, which has no structure.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Protocol, TypeVar, cast, runtime_checkable

from pydantic import PositiveInt, PrivateAttr

from bench.data.sources import Sources
from bench.reading.options import MatrixOptions
from bench.settings import ConfigPath, Settings, without_folders
from bench.structure import Floats, Query, Rna
from bench.structure.prediction import Answer as Answer
from bench.structure.prediction import NoPrediction as NoPrediction
from bench.structure.rna import Input

PairedProbabilities = Callable[[Sequence[Query]], list[Floats]]
Kind = TypeVar("Kind", bound="Model")

PROBE_MAX_LENGTH = 1000  # training takes about 1.4 kB for each of the L x L cells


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

    # Both grow as other jobs end, so read them again between pieces of work.
    threads: int = 1
    slots: int = 1  # how many programs or processes of its own it may run at once
    seed: int = 0
    fold: str = ""  # empty if the task has only one
    folds_overlap: bool = False  # one fold's training RNAs are another's test RNAs
    progress: Callable[[str, int, int], None] = lambda note, done, total: None
    # Lets the runner draw a held-out curve. It returns nothing, so it cannot steer training.
    observe: Callable[[PairedProbabilities], None] = lambda probabilities: None

    training_key: str = ""  # the same for jobs with the same training RNAs and seed, so `fit` can cache under it
    fresh_since: float = 0.0  # nothing that the model gave before this time is taken from a cache
    forced_since: float = 0.0  # nor is anything at all that was cached before this one, which only --force sets

    # The model fills these in, and the result records them.
    packages: dict[str, str] = field(default_factory=dict)  # the versions of what it ran outside this interpreter
    parameter_count: int | None = None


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


@runtime_checkable
class Inspector(Protocol):
    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        """Look over a job's RNAs before its training starts: refuse them, or count what is worth reporting."""


@dataclass(frozen=True)
class Terms:
    """All that the runner needs to know of a model, which the model itself declares."""

    protocol: Literal["probe", "predictor", "published"]
    # The training RNAs that it gets: the task's, those less the probe's cap, or the whole pool to look things up in.
    learns_from: Literal["task", "probe", "pool"] | None = None
    chooses_threshold: bool = False  # on the validation RNAs, for its matrices
    gives_pairs: bool = True  # otherwise only a number for each base, which reactivities can score
    imported_runs: int = 0  # it reads the predictions of this many training runs, which were made elsewhere

    project: str = ""  # if it runs a user's code, where that comes from; two projects never share a cache
    versioned: bool = True  # its key changes whenever its answers would; if not, it runs again every time
    build: dict[str, str] = field(default_factory=dict)  # a job that recorded other `packages` than these runs again

    alone: bool = False  # unless --jobs says otherwise, nothing runs beside it
    splits_by_rna: bool = False  # it predicts on one core, and copies of it in other processes answer alike
    megabytes: int = 600  # the memory that it takes, roughly, and what it adds for each of an RNA's L x L cells
    bytes_per_cell: int = 100

    def megabytes_at(self, length: int) -> float:
        return self.megabytes + self.bytes_per_cell * length**2 / 2**20


@dataclass(frozen=True)
class Origin:
    """The config table that a model comes from. One that lists checkpoints or layers gives a series of models."""

    table: str = ""
    step: int | None = None
    lists_layers: bool = False


class AboutModel(Settings):
    """The keys that say what a model is, and change nothing that it predicts."""

    title: str = ""  # what tables and the site call it; by default, its name
    description: str = ""  # shown on its page
    citation: str = ""  # whom to credit
    licence: str = ""  # of its code, weights or predictions
    code_url: str = ""  # its page links to its code
    paper_url: str = ""  # and to its paper
    how_to_install: str = ""  # a sentence for its page
    parameter_count: PositiveInt | None = None  # where bench cannot count them
    sequence_only: str = ""  # for a model with further `inputs`: the name of the same program without them
    one_hot_control: str = ""  # for a frozen language model's predictions: the model that is one-hot under its head
    training_data: list[str] = []  # the names of the databases that it was trained on
    training_sequences: ConfigPath | None = None  # the sequences themselves, which are searched for test RNAs
    built_on: list[str] = []  # other methods that it uses; it has no rank on a task whose references they made
    role: Literal["floor", "baseline", "control", "lookup", "lookup-baseline"] | None = None  # its part on a board
    publish_structures: bool = True  # false keeps its predictions out of git and off the site
    publish_config: bool = False  # results may hold its command and options as they are, which could hold a secret


DESCRIPTIVE = set(AboutModel.model_fields)


class Model(AboutModel):
    """A [models.NAME] table. Each kind, a plug-in's too, adds its settings and the methods of one protocol above."""

    cached: ClassVar[bool] = True  # its output depends on the query alone, and is worth keeping
    unkeyed: ClassVar[frozenset[str]] = frozenset()  # settings that say how to run, and never rerun a job
    checkpoint_key: ClassVar[str] = ""  # the setting that each match of `checkpoints` goes into

    kind: str  # which sort of model it is; a built-in model's name needs none
    max_length: PositiveInt = PROBE_MAX_LENGTH  # a longer RNA is not predicted, and scores 0
    too_slow_above: PositiveInt | None = None  # nor is a test RNA longer than this; `bench fold` still takes one
    inputs: list[Input] = []  # what it is given besides the sequence: "reactivity", "alignment" or both

    _origin: Origin = PrivateAttr(Origin())

    @property
    def origin(self) -> Origin:
        return self._origin

    def variants(self, name: str) -> dict[str, "Model"]:
        """The named models that this table stands for."""
        return {name: self}

    def _as(self, kind: type[Kind]) -> Kind:
        """The same table as a subclass, whose methods say which protocol it has."""
        model = cast(Kind, kind.model_construct(set(self.model_fields_set), **dict(self)))
        model.__pydantic_private__ = dict(self.__pydantic_private__ or {})
        return model

    def for_task(self, task: str, sources: Sources) -> "Model":
        """The model as it will run on a task. Raises Unavailable to be skipped."""
        return self

    def terms(self) -> Terms:
        """By default they follow from the protocol that it has."""
        is_plug_in = not type(self).__module__.startswith("bench.")
        shared: dict[str, Any] = {"project": type(self).__module__ if is_plug_in else ""}
        shared["alone"] = is_plug_in or getattr(self, "device", "cpu") != "cpu"
        if isinstance(self, Representation):
            return Terms("probe", "probe", megabytes=1000, bytes_per_cell=1400, **shared)
        chooses = isinstance(self, MatrixOptions) and self.threshold == "validation"
        return Terms("predictor", "task" if isinstance(self, Trainable) else None, chooses, **shared)

    # What keys its jobs

    def identity(self) -> dict[str, Any]:
        """The settings that decide the output. `too_slow_above` counts only in a job that has such an RNA."""
        return self.changed(exclude=DESCRIPTIVE | self.unkeyed | {"too_slow_above"})

    def fingerprint(self) -> str:
        """Names whatever else decides the output: weights, files, a library's version."""
        return ""

    # Before a job that is due

    def check_available(self) -> None:
        """Raises Unavailable to be skipped. Finished jobs are never asked, so they need no program."""

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        """Sentences on what a job with these RNAs would install, download or cost. It does none of that itself."""
        return []

    def set_up(self, context: Context) -> None:
        """Install what it needs, and add the versions to `context.packages`."""

    # What its result says

    def describe(self) -> dict[str, Any]:
        """Fields of `bench.results.schema.ModelInfo`. A kind adds to them, as an encoder does its layer."""
        settings = self.model_dump(mode="json", exclude=DESCRIPTIVE | {"inputs"}, exclude_none=True)
        about = self.model_dump(include={"kind", "inputs"} | DESCRIPTIVE - {"training_sequences"})
        return about | {"settings": without_folders(settings)}

    def departures(self) -> dict[str, Any]:
        """The settings that depart from a published protocol."""
        return {}
