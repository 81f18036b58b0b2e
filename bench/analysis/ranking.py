"""The leagues, which are the groups of models that are ranked together, and a model's place in its league."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

from bench.analysis.views import Comparison
from bench.results.schema import Result
from bench.structure.rna import Input

_INPUTS: tuple[Input, ...] = get_args(Input)
# In reading order. Each is a way to come by pairs, then any further inputs: "predictor", "predictor+reactivity".
LEAGUES = tuple(
    "+".join([way, *inputs])
    for way in ("predictor", "probe", "with-bases", "dependency")
    for count in range(len(_INPUTS) + 1)
    for inputs in combinations(_INPUTS, count)
)


def league(result: Result) -> str:
    """Each reading of a representation is ranked on its own, and so is each set of inputs."""
    model = result.model
    way = model.readout or ("probe" if model.protocol == "probe" else "predictor")
    return "+".join([way, *(name for name in _INPUTS if name in model.inputs)])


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
