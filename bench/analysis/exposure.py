"""What each result was trained on, and which test RNAs that gives away. One rule serves every model and mark."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from bench.results.records import Audit, Nearest
from bench.results.schema import Result, TrainingSet

MARKED_ABOVE = 0.01  # the share of the test RNAs that a model may have trained on, and still go without a †
# These kinds bring no weights with them. Of any other, bench knows only what it was told.
_WITHOUT_WEIGHTS = {"rnafold", "rnastructure", "unpaired-adenines", "one-hot", "vienna-features", "random-transformer"}


def looks_up(result: Result) -> bool:
    """Whether it copies from the task's training RNAs. That gives the same answer every time."""
    return result.training_set == "pool" and result.model.protocol == "predictor"


def trained_by_its_authors(result: Result) -> bool:
    """Whether published predictions come from a model trained on the task's whole training split."""
    return result.model.protocol == "published" and result.training_set == "pool"


def undeclared(result: Result) -> bool:
    """Whether it may have learned from RNAs that nobody has named. For a probe, those are its encoder's."""
    model = result.model
    if model.training_data or result.leakage or model.kind in _WITHOUT_WEIGHTS:
        return False
    return not (model.encoder and model.encoder.untrained) and (model.protocol == "probe" or not result.training_set)


def unsearched(result: Result) -> list[str]:
    """The data that it declares, less the public sets that bench has searched for test RNAs."""
    searched = result.leakage.searched if result.leakage else []
    return [name for name in result.model.training_data if name not in searched]


def varies_between_runs(result: Result) -> bool:
    """Whether another seed would give another score. A built-in program is its makers' weights, so it does not."""
    if result.training or trained_by_its_authors(result):
        return True
    return not result.model.built_in and not looks_up(result) and training_set_of(result) is not None


def fold_sizes(result: Result) -> list[int]:
    """The RNAs that each fold trained and validated on."""
    return [one.train_size + one.validation_size for one in result.training]


def training_set_of(result: Result) -> tuple[Hashable, str] | None:
    """What tells its training set from others, and that set in words. None if it learns nothing."""
    if sizes := fold_sizes(result):
        size = f"{min(sizes):,}" if min(sizes) == max(sizes) else f"{min(sizes):,}–{max(sizes):,}"
        return (result.task.folds_hash, *sizes), f"{size} of the task’s training RNAs"
    if result.training_set == "pool":
        return "pool", "the task’s whole training split"
    if (leakage := result.leakage) and leakage.training_file:
        public = f" and of {', '.join(leakage.searched)}" if leakage.searched else ""
        return leakage.training_hash, f"{leakage.training_size:,} sequences of its own{public}"
    if result.model.training_data:
        return frozenset(result.model.training_data), ", ".join(result.model.training_data)
    return ("undeclared", "data that is not declared") if undeclared(result) else None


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

    @property
    def leaked_count(self) -> int | None:
        return None if self.leaked is None else len(self.leaked)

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

    nearest = nearest_in(audit, result.training_set) if audit and result.training_set else None
    searched = [flagged(nearest.leaked)] if nearest and nearest.leaked is not None else []
    identical, beyond_the_split = flagged(nearest.duplicate if nearest else None), frozenset[str]()
    if result.leakage:
        searched.append(frozenset(result.leakage.leaked))
        identical |= frozenset(result.leakage.identical)
        in_the_split = (flagged(one.leaked) for one in (audit.against.values() if audit else ()))
        beyond_the_split = searched[-1].difference(identical, *in_the_split)
    leaked = identical.union(*searched) if searched else None
    return Exposure(leaked, identical, beyond_the_split, _overlap(result), undeclared(result), result.task.size)


def _overlap(result: Result) -> tuple[str, ...]:
    def plain(name: str) -> str:
        # Punctuation and a release number make no difference: "Rfam 14.2" is Rfam.
        return re.sub(r"\W|_", "", re.sub(r"[\s(]+(v|release )?[\d.]+\)?$", "", name.lower()))

    found_in = set(map(plain, result.task.found_in))
    return tuple(name for name in unsearched(result) if plain(name) in found_in)
