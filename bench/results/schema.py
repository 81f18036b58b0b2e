"""A result file, `results/<task>/<model>.json`. docs/results.md describes every field."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from bench.scoring.counts import Columns
from bench.scoring.curves import CalibrationBand, Curve
from bench.scoring.measures import MEASURES
from bench.scoring.metrics import SCORINGS_OF, Evidence, Metric, Unit, metric_named
from bench.scoring.summary import Estimate, Scores
from bench.structure.prediction import UnpairedFrom
from bench.structure.rna import Input, Truth

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 4
# Part of every job's key. Raise it when a change alters what a finished job would have predicted.
PROTOCOL_VERSION = 1

Protocol = Literal["probe", "predictor", "published"]
TrainingSet = Literal["task", "probe", "pool"]

T = TypeVar("T")
Omissible = Annotated[T, Field(exclude_if=lambda value: not value)]  # a key that is left out while it is empty


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)  # for a quick start-up


class StoredFile(Stored):
    format_version: int = FORMAT_VERSION


class TaskInfo(Stored):
    name: str
    description: str
    dataset: str
    split: str
    headline: Literal["rna", "family"]
    size: int
    folds: list[str]
    subset_hash: str
    folds_hash: str
    data_revision: str
    settings: dict[str, Any]
    credit: str
    licence: str
    found_in: list[str]
    demonstration: bool
    publish_structures: bool
    title: Omissible[str] = ""
    built_in: Omissible[bool] = False
    counterpart: Omissible[str] = ""  # on a task of unseen families, the task on which they are seen
    caveats: Omissible[list[str]] = []
    references_from: Omissible[str] = ""  # the method that made the references, if one did
    publish_config: Omissible[bool] = False
    speaks_for: Omissible[Literal["pseudoknots", "long-rnas"] | None] = None
    families_are: Annotated[str, Field(exclude_if=lambda word: word == "families")] = "families"
    inputs: Omissible[list[Input]] = []  # what it offers a model besides the sequence
    left_out: Omissible[list[str]] = []  # the invalid records that `skip_invalid` left out of its data
    numbered: Omissible[bool] = False  # numbers stand in for its RNAs' ids, which are private
    truth: Annotated[Truth, Field(exclude_if=lambda truth: truth == "pairs")] = "pairs"

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def has_own_data(self) -> bool:
        """The user's, rather than a built-in dataset."""
        return "data" in self.settings

    @property
    def scorings(self) -> dict[str, str]:
        """The ways to score a prediction here, and the metric of each. The first is the headline's."""
        return SCORINGS_OF[self.truth]

    @property
    def headline_metric(self) -> Metric:
        return metric_named(next(iter(self.scorings.values())))


class Encoder(Stored):
    """Which layer of which encoder a representation is."""

    layer: int  # 0 is the embeddings
    last_layer: int
    untrained: bool = False
    architecture: str  # the same for a model and its untrained twin
    weights: Omissible[str] = ""  # the same for every layer and reading of one set of weights


class Series(Stored):
    """A result's place among those of one config table, which lists several checkpoints, several layers, or both."""

    name: str  # the table's
    step: int | None = None
    layer: int | None = None


class ModelInfo(Stored):
    name: str
    kind: str
    protocol: Protocol
    role: Literal["floor", "baseline", "control", "lookup", "lookup-baseline"] | None = None
    description: str
    built_in: bool
    settings: dict[str, Any]
    revision: str
    training_data: list[str]
    citation: str
    licence: str
    publish_structures: bool
    title: Omissible[str] = ""
    built_on: Omissible[list[str]] = []
    encoder: Omissible[Encoder | None] = None
    series: Omissible[Series | None] = None
    readout: Omissible[Literal["with-bases", "dependency"] | None] = None  # if it is not the standard probe
    inputs: Omissible[list[Input]] = []  # what it is given besides the sequence
    sequence_only: Omissible[str] = ""  # the name of the same program without those inputs
    # For a frozen language model under a head of its own: the model that is one-hot input under the same head.
    one_hot_control: Omissible[str] = ""
    parameter_count: Omissible[int | None] = None
    code_url: Omissible[str] = ""
    paper_url: Omissible[str] = ""
    how_to_install: Omissible[str] = ""
    publish_config: Omissible[bool] = False

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def table(self) -> str:
        """The name of the config table that it comes from."""
        return self.series.name if self.series else self.name


class Coverage(Stored):
    total: int
    predicted: int
    several_partners: int
    reasons: dict[str, int]


class Training(Stored):
    fold: str
    seed: int
    train_size: int
    validation_size: int
    epochs: int
    seconds: float
    backend: str
    best_epoch: int | None = None
    precision: str | None = None
    curves: dict[str, list[float]]
    threshold: float | None = None
    threshold_f1: list[float]


class Decoding(Stored):
    """How one fold's pair probabilities became pairs."""

    fold: str
    threshold: float
    chosen: Literal["default", "stated", "validation"]


class Leakage(Stored):
    """The test RNAs that a model's own training sequences give away."""

    training_file: str  # its name, without its folder
    training_hash: str
    training_size: int
    leaked: list[str]  # ids
    identical: list[str]  # those whose very sequence is among them
    searched: Omissible[list[str]] = []  # the names in `training_data` of the public sets that were searched
    shuffled_rate: float  # the share of shuffled test RNAs that the same rule calls leaked


class Environment(Stored):
    cpu: str
    packages: dict[str, str]


class Provenance(Stored):
    protocol_version: int
    bootstrap_seed: int
    jobs: list[str]
    probe: dict[str, Any] | None = None
    environments: list[Environment]


class Seeds(Stored):
    """The headline score of each training run."""

    metric: str
    values: list[float]
    mean: float
    sd: float
    averaged: Omissible[bool] = False  # `metrics` are means over the runs; otherwise they are the first's


class Families(Stored):
    """Columns, with one entry per family. The F1s are empty where the truth is not pairs."""

    name: list[str]
    label: list[str]
    type: list[int | None]  # index into `types`
    types: list[str]
    n: list[int]
    f1: list[float]
    f1_slip: list[float]
    auc: list[float | None] | None = None
    reactivity_r: Omissible[list[float]] = []


class DistanceBand(Stored):
    """Pairs of all RNAs and averaged runs pooled, whose j - i is at least `least` and below the next band's."""

    least: int
    reference: int
    predicted: int
    correct: int
    ci_low: float
    ci_high: float


class Run(Stored):
    """One training run's measures, as columns over the test RNAs."""

    unanswered: list[NonNegativeInt]  # positions of the RNAs with no prediction
    counts: dict[str, list[int]]  # one that is absent was never measured
    auc: list[float | None] | None = None
    values: Omissible[dict[str, list[float | None]]] = {}  # the other columns that are not counts

    @classmethod
    def of(cls, columns: Columns, **others: Any) -> Self:
        values = {name: without_nan(column) for name, column in columns.items() if column.dtype.kind == "f"}
        counts = {name: column.tolist() for name, column in columns.items() if name not in (*values, "answered")}
        unanswered = np.flatnonzero(columns["answered"] == 0).tolist()
        auc = values.pop("shadow_auc", None)
        return cls(unanswered=unanswered, counts=counts, auc=auc, values=values, **others)

    @cached_property
    def evidence(self) -> Evidence:
        columns: Columns = {name: np.fromiter(column, np.int64) for name, column in self.counts.items()}
        columns["answered"] = np.ones_like(columns["length"])
        columns["answered"][self.unanswered] = 0
        values = self.values | ({} if self.auc is None else {"shadow_auc": self.auc})
        return Evidence(columns | {name: np.array(column, dtype=np.float64) for name, column in values.items()})


def without_nan(values: Sequence[float] | np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in np.asarray(values).tolist()]


class Rnas(Run):
    """The test RNAs in order of id, with the first run's measures."""

    id: list[str]
    family: list[NonNegativeInt | None]  # index into the result's `families`
    fold: list[NonNegativeInt] | None = None  # index into the task's `folds`, if it has several
    gc: Omissible[list[NonNegativeInt] | None] = None  # G and C bases, on tasks with computed references


class Result(StoredFile):
    """One model's scores on one task, as `bench.evaluate` and `bench.load_results` return them.

    Its attributes are the keys of the result's file, such as `task`, `model`, `metrics` and `coverage`.

    Examples
    --------
    >>> for result in bench.load_results():  # doctest: +SKIP
    ...     print(result.model.name, result.headline().value, result.frame()["bp_f1"].median())
    """

    task: TaskInfo
    model: ModelInfo
    metrics: dict[str, Estimate]
    coverage: Coverage
    partial: bool
    missing_folds: list[str]
    non_standard: dict[str, Any]
    notes: dict[str, int]
    seeds: Seeds | None = None
    training_set: TrainingSet | None = None
    training: list[Training]
    decoding: Omissible[list[Decoding]] = []
    # By fold, for a predictor in a series: its mean F1 on the validation RNAs. A probe's is in `training`.
    validation_f1: Omissible[dict[str, float]] = {}
    precision_recall: Omissible[Curve | None] = None
    unpaired_from: Omissible[UnpairedFrom | None] = None  # what was set against the reactivities
    leakage: Omissible[Leakage | None] = None
    provenance: Provenance
    distances: list[DistanceBand]
    families: Families
    rnas: Rnas
    runs: Omissible[list[Run]] = []  # the columns of each further run in `seeds`, or of none

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(index is not None and index >= len(self.families.name) for index in set(self.rnas.family)):
            raise ValueError("an RNA's family is not in the family table")
        if max(self.rnas.fold or [-1]) >= len(self.task.folds):
            raise ValueError("an RNA's fold is not among the task's folds")
        if self.headline_key not in self.metrics:
            raise ValueError("the headline metric is missing")
        if self.runs and not (self.seeds and len(self.seeds.values) == 1 + len(self.runs)):
            raise ValueError("its runs are not those of its seeds")
        return self

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        rnas, known = self.rnas, {name for measure in MEASURES for name in measure.columns}
        for run in (rnas, *self.runs):
            columns = [run.counts.get("length", []), *run.counts.values(), *run.values.values(), run.auc]
            lengths = {len(column) for column in (*columns, rnas.family, rnas.fold, rnas.gc) if column is not None}
            if not rnas.id or lengths != {len(rnas.id)}:
                raise ValueError("the per-RNA columns are empty or differ in length")
            if not known.issuperset(run.counts) or max(run.unanswered, default=0) >= len(rnas.id):
                raise ValueError("an unknown count column, or an unanswered RNA that is not listed")
        return self

    def metric(self, name: str) -> Estimate | None:
        """One of the stored `metrics`.

        Parameters
        ----------
        name : str
            Its key, such as "bp_f1" or "bp_f1_family_mean", without the `_probe` that ends a probe's keys.

        Returns
        -------
        Estimate or None
            None if it was not measured.
        """
        return self.metrics.get(name + metric_suffix(self.model.protocol))

    @property
    def headline_key(self) -> str:
        """The key in `metrics` of the score by which its task ranks models."""
        name = self.task.headline_metric.key(self.task.headline, has_families=bool(self.families.name))
        return name + metric_suffix(self.model.protocol)

    def headline(self) -> Estimate:
        """The score by which its task ranks models.

        Returns
        -------
        Estimate
            Its `value`, the 95 % interval from `ci_low` to `ci_high`, and `n`, the number of RNAs or families.
        """
        return self.metrics[self.headline_key]

    def family_names(self) -> list[str | None]:
        """Each RNA's family."""
        names: dict[int | None, str] = dict(enumerate(self.families.name))
        return list(map(names.get, self.rnas.family))

    @property
    def run_count(self) -> int:
        """How many training runs its scores are the mean of."""
        return 1 + len(self.runs) if self.seeds and self.seeds.averaged else 1

    def scores(self) -> Scores:
        """The scores of the runs that its `metrics` are the mean of."""
        return self._scores

    @cached_property
    def _scores(self) -> Scores:
        return Scores(self.every_run()[: self.run_count], self.family_names())

    def every_run(self) -> list[Evidence]:
        """Each run's measures, including those of a probe's further seeds, which `scores` leaves out."""
        return [run.evidence for run in (self.rnas, *self.runs)]

    def estimate(self, metric: str, unit: Unit) -> Estimate | None:
        """Any metric's mean over RNAs or over families, whether or not it is one of those in `metrics`.

        Parameters
        ----------
        metric : str
            Such as "bp_precision".
        unit : {"rna", "family"}
            What the mean is over.

        Returns
        -------
        Estimate or None
            None if it was not measured.
        """
        wanted = metric_named(metric)
        stored = self.metric(wanted.key(unit, has_families=bool(self.families.name)))
        return stored or self.scores().estimates([wanted], unit).get(wanted)

    @property
    def calibration(self) -> list[CalibrationBand]:
        """By tenth of predicted probability. Empty for a result with no pair probabilities."""
        return self.precision_recall.calibration() if self.precision_recall else []

    def frame(self) -> "pd.DataFrame":
        """The scores of single RNAs.

        Returns
        -------
        pandas.DataFrame
            A row for each RNA, by id. The columns are `family`, `fold` (if there are several), `length`, `answered`,
            and one for each metric, which is NaN where it is undefined.
        """
        frame = self.scores().frame(self.rnas.id)
        if self.rnas.fold:
            frame.insert(1, "fold", [self.task.folds[index] for index in self.rnas.fold])
        return frame


def metric_suffix(protocol: str) -> str:
    return "_probe" if protocol == "probe" else ""
