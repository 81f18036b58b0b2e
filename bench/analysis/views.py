"""The terms on which models are compared: how their scores are averaged, and which of them are ranked together."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Literal, get_args

from bench.results.schema import Result
from bench.scoring.metrics import SCORINGS_OF, Metric, Unit, metric_named
from bench.scoring.paired import ALPHA, Difference
from bench.structure.rna import Input

MEANS = {"rna": "mean over RNAs", "family": "family mean"}
_SCORINGS = {scoring: metric for scorings in SCORINGS_OF.values() for scoring, metric in scorings.items()}
_INPUTS: tuple[Input, ...] = get_args(Input)
# In reading order. Each is a way to come by pairs, then any further inputs: "predictor", "predictor+reactivity".
LEAGUES = tuple(
    "+".join([way, *inputs])
    for way in ("predictor", "probe", "with-bases", "dependency")
    for count in range(len(_INPUTS) + 1)
    for inputs in combinations(_INPUTS, count)
)


def reworded(text: str, families_are: str) -> str:
    """One of bench's own sentences, for a task whose groups of RNAs have another name, such as "rounds"."""
    if families_are == "families":
        return text
    plural = text.replace(MEANS["family"], "mean over families").replace("families", families_are)
    return plural.replace("family", families_are.removesuffix("s"))


@dataclass(frozen=True)
class View:
    """One way to turn predictions into a score."""

    scoring: str  # one of the task's, or the name of any metric
    unit: Unit
    families_are: str = field(default="families", compare=False)

    @cached_property
    def metric(self) -> Metric:
        return metric_named(_SCORINGS.get(self.scoring, self.scoring))

    @property
    def key(self) -> str:
        return f"{self.scoring}-{self.unit}"

    @cached_property
    def field(self) -> str:
        """The score's key in CSV and JSON."""
        return "f1" if self.scoring in SCORINGS_OF["pairs"] else self.metric.name

    @property
    def score_name(self) -> str:
        return f"{self.scoring} {self.metric.short}" if self.scoring in _SCORINGS else self.metric.title

    @property
    def mean_name(self) -> str:
        return reworded(MEANS[self.unit], self.families_are)

    @property
    def label(self) -> str:
        return f"{self.score_name}, {self.mean_name}"


@dataclass(frozen=True)
class Comparison:
    difference: Difference
    corrected_p: float
    scope: str  # the tests that the correction covers; completes "Holm-corrected over ..."

    @property
    def significant(self) -> bool:
        return self.corrected_p < ALPHA


def league(result: Result) -> str:
    """Each reading of a representation is ranked on its own, and so is each set of inputs."""
    model = result.model
    way = model.readout or ("probe" if model.protocol == "probe" else "predictor")
    return "+".join([way, *(name for name in _INPUTS if name in model.inputs)]) if model.inputs else way


def comparable(first: Result, second: Result) -> bool:
    """Whether bench may set them against each other unasked: they have the same inputs and the same kind of score."""
    same_score = (first.model.readout == "dependency") == (second.model.readout == "dependency")
    return same_score and set(first.model.inputs) == set(second.model.inputs)


@dataclass(frozen=True)
class Place:
    result: Result
    rank: int  # equal scores share one
    of: int
    leader: Result
    test: Comparison | None  # the leader minus it; None for the leader

    @property
    def tied(self) -> bool:
        """With the leader: it is not significantly below."""
        return self.test is not None and not self.test.significant

    @property
    def standing(self) -> Literal["best", "tied"] | None:
        """A model with no rival has won nothing."""
        if self.rank == 1:
            return "best" if self.of > 1 else None
        return "tied" if self.tied else None
