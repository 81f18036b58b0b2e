"""A result file, `results/<task>/<model>.json`. docs/results.md describes every field."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from bench.results.columns import Rnas, Run
from bench.results.stored import ADDED, Stored
from bench.scoring.curves import CalibrationBand, Curve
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
    title: Annotated[str, ADDED] = ""
    built_in: Annotated[bool, ADDED] = False
    counterpart: Annotated[str, ADDED] = ""  # on a task of unseen families, the task on which they are seen
    caveats: Annotated[list[str], ADDED] = []
    references_from: Annotated[str, ADDED] = ""  # the method that made the references, if one did
    publish_config: Annotated[bool, ADDED] = False
    speaks_for: Annotated[Literal["pseudoknots", "long-rnas"] | None, ADDED] = None
    families_are: Annotated[str, Field(exclude_if=lambda word: word == "families")] = "families"
    inputs: Annotated[list[Input], ADDED] = []  # what it offers a model besides the sequence
    left_out: Annotated[list[str], ADDED] = []  # the invalid records that `skip_invalid` left out of its data
    numbered: Annotated[bool, ADDED] = False  # numbers stand in for its RNAs' ids, which are private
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
    weights: Annotated[str, ADDED] = ""  # the same for every layer and reading of one set of weights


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
    title: Annotated[str, ADDED] = ""
    built_on: Annotated[list[str], ADDED] = []
    encoder: Annotated[Encoder | None, ADDED] = None
    series: Annotated[Series | None, ADDED] = None
    readout: Annotated[Literal["with-bases", "dependency"] | None, ADDED] = None  # if it is not the standard probe
    inputs: Annotated[list[Input], ADDED] = []  # what it is given besides the sequence
    sequence_only: Annotated[str, ADDED] = ""  # the name of the same program without those inputs
    # For a frozen language model under a head of its own: the model that is one-hot input under the same head.
    one_hot_control: Annotated[str, ADDED] = ""
    parameter_count: Annotated[int | None, ADDED] = None
    code_url: Annotated[str, ADDED] = ""
    paper_url: Annotated[str, ADDED] = ""
    how_to_install: Annotated[str, ADDED] = ""
    publish_config: Annotated[bool, ADDED] = False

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
    identical: list[str] = []  # those whose very sequence is among them
    searched: Annotated[list[str], ADDED] = []  # the names in `training_data` of the public sets that were searched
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
    averaged: Annotated[bool, ADDED] = False  # `metrics` are means over the runs; otherwise they are the first's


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
    reactivity_r: Annotated[list[float], ADDED] = []


class DistanceBand(Stored):
    """Pairs of all RNAs and averaged runs pooled, whose j - i is at least `least` and below the next band's."""

    least: int
    reference: int
    predicted: int
    correct: int
    ci_low: float
    ci_high: float


class Result(Stored):
    """One model's scores on one task, as `bench.evaluate` and `bench.load_results` return them.

    Its attributes are the keys of the result's file, such as `task`, `model`, `metrics` and `coverage`.

    Examples
    --------
    >>> for result in bench.load_results():  # doctest: +SKIP
    ...     print(result.model.name, result.headline().value, result.frame()["bp_f1"].median())
    """

    format_version: int = FORMAT_VERSION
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
    decoding: Annotated[list[Decoding], ADDED] = []
    # By fold, for a predictor in a series: its mean F1 on the validation RNAs. A probe's is in `training`.
    validation_f1: Annotated[dict[str, float], ADDED] = {}
    precision_recall: Annotated[Curve | None, ADDED] = None
    unpaired_from: Annotated[UnpairedFrom | None, ADDED] = None  # what was set against the reactivities
    leakage: Annotated[Leakage | None, ADDED] = None
    provenance: Provenance
    distances: list[DistanceBand]
    families: Families
    rnas: Rnas
    runs: Annotated[list[Run], ADDED] = []  # the further training runs

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(index is not None and index >= len(self.families.name) for index in set(self.rnas.family)):
            raise ValueError("an RNA's family is not in the family table")
        if max(self.rnas.fold or [-1]) >= len(self.task.folds):
            raise ValueError("an RNA's fold is not among the task's folds")
        if self.headline_key not in self.metrics:
            raise ValueError("the headline metric is missing")
        for run in self.runs:
            run.check_columns(len(self.rnas.id))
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
