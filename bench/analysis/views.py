"""How a board's scores are averaged, and what a comparison of two models says."""

from dataclasses import dataclass, field
from functools import cached_property

from bench.scoring.metrics import SCORINGS_OF, Metric, Unit, metric_named
from bench.scoring.paired import ALPHA, Difference

MEANS = {"rna": "mean over RNAs", "family": "family mean"}
_SCORINGS = {scoring: metric for scorings in SCORINGS_OF.values() for scoring, metric in scorings.items()}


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

    @property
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
