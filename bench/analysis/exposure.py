"""Which test RNAs a model's training gives away. This one rule serves every model, mark and filter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from bench.analysis.training_sets import undeclared, unsearched
from bench.results.records import Audit, Nearest
from bench.results.schema import Result, TrainingSet

MARKED_ABOVE = 0.01  # the share of the test RNAs that a model may have trained on, and still go without a †


@dataclass(frozen=True)
class Exposure:
    """Test RNAs go by their ids. A model can have trained on the task's RNAs, on its own, and on declared data."""

    leaked: frozenset[str] | None  # by the task's RNAs or its own; None if neither was searched
    identical: frozenset[str]  # those whose very sequence it trained on
    beyond_the_split: frozenset[str]  # the others that its own sequences leak, and the task's split does not
    overlap: tuple[str, ...]  # declared data that holds test RNAs; nobody has counted how many
    undeclared: bool
    tested: int  # how many test RNAs there are

    @property
    def over_the_limit(self) -> bool:
        """Relatives that the task's own split puts into training do not count here: they are the task."""
        return len(self.identical | self.beyond_the_split) > MARKED_ABOVE * self.tested

    @property
    def trained_on_test_rnas(self) -> bool:
        """The mark †. A model without it may still have trained on a few, or on data that nobody has named."""
        return self.over_the_limit or bool(self.overlap)

    def without(self, ids: frozenset[str]) -> "Exposure":
        leaked = None if self.leaked is None else self.leaked - ids
        identical, beyond = self.identical - ids, self.beyond_the_split - ids
        return replace(self, leaked=leaked, identical=identical, beyond_the_split=beyond, tested=self.tested - len(ids))


def nearest_in(audit: Audit, training_set: TrainingSet) -> Nearest:
    """An audit stores a training set only where it differs from the task's."""
    return audit.against.get(training_set, audit.against["task"])


def exposure_of(result: Result, audit: Audit | None) -> Exposure:
    """`audit` is that of the result's own folds."""

    def flagged(flags: Sequence[bool] | None) -> frozenset[str]:
        return frozenset(compress(audit.id, flags)) if audit and flags else frozenset()

    searched: list[frozenset[str]] = []
    identical = beyond_the_split = frozenset[str]()
    if audit and result.training_set:
        nearest = nearest_in(audit, result.training_set)
        identical = flagged(nearest.duplicate)
        if nearest.leaked is not None:
            searched.append(flagged(nearest.leaked))
    if result.leakage:
        searched.append(frozenset(result.leakage.leaked))
        identical |= frozenset(result.leakage.identical)
        in_the_split = (flagged(nearest.leaked) for nearest in (audit.against.values() if audit else ()))
        beyond_the_split = searched[-1].difference(identical, *in_the_split)
    leaked = identical.union(*searched) if searched else None
    return Exposure(leaked, identical, beyond_the_split, _overlap(result), undeclared(result), result.task.size)


def _overlap(result: Result) -> tuple[str, ...]:
    def plain(name: str) -> str:
        # Punctuation and a release number make no difference: "Rfam 14.2" is Rfam.
        return re.sub(r"\W|_", "", re.sub(r"[\s(]+(v|release )?[\d.]+\)?$", "", name.lower()))

    found_in = set(map(plain, result.task.found_in))
    return tuple(name for name in unsearched(result) if plain(name) in found_in)
