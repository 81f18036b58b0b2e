"""What each result was trained on, and whether training it again would change its score."""

from collections.abc import Hashable

from bench.results.schema import Result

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
    return not (model.encoder and model.encoder.untrained) if model.protocol == "probe" else not result.training_set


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
