"""The reference results: the committed board, which travels with the package."""

from collections.abc import Collection, Sequence

import numpy as np

from bench.results.records import Audit, Sweep
from bench.results.schema import Result, TaskInfo
from bench.results.store import REFERENCE_FOLDER, Store, load

SUFFIX = "@reference"  # ends the name of a reference model when one of the user's has its name


def reference_store() -> Store:
    return Store(REFERENCE_FOLDER)


def with_reference(own: Sequence[Result], tasks: Collection[str] | None = None) -> list[Result]:
    """`own`, then the reference results on `tasks` (by default, on all). `boards` keeps other test RNAs apart.

    A result that is in both is listed once. A user's model keeps its name; a reference model of that name gets SUFFIX.
    """
    paths = [path for path in reference_store().result_paths() if tasks is None or path.parent.name in tasks]
    shipped = [result for path in paths if not (result := load(path, Result)).task.demonstration]
    mine = {_place(result): result for result in own}
    theirs = {_place(result): result for result in shipped}
    taken = {
        result.model.name.casefold() for result in own if not _is_reference_model(result, theirs.get(_place(result)))
    }
    found = list(own)
    for place, result in theirs.items():
        if result.model.name.casefold() in taken:
            found.append(_renamed(result, {one.model.name.casefold() for one in own}))
        elif place not in mine:
            found.append(result)
    return found


def _place(result: Result) -> tuple[str, str]:
    return result.task.name, result.model.name


def _is_reference_model(own: Result, namesake: Result | None) -> bool:
    """Whether a user's result comes from the model that the reference results know by that name."""
    if namesake is None:
        return own.model.built_in and all(key.startswith("task.") for key in own.non_standard)
    same_rnas = own.task.subset_hash == namesake.task.subset_hash
    if not (same_rnas and own.model.kind == namesake.model.kind and own.rnas.counts == namesake.rnas.counts):
        return False
    # On reactivities every model has the same counts. Its scores there may differ a little between machines.
    mine, theirs = (one.task.headline_metric.score(one.rnas.evidence) for one in (own, namesake))
    return np.allclose(mine, theirs, atol=1e-3, equal_nan=True)


def _renamed(result: Result, in_use: set[str]) -> Result:
    model = result.model.model_copy(deep=True)
    while model.name.casefold() in in_use:
        model.name += SUFFIX
    if model.title:
        model.title += " (reference)"
    if model.series:
        model.series.name += SUFFIX
    return result.model_copy(update={"model": model})


class StoreWithReference(Store):
    """A results folder that falls back on the reference's audits and sweeps, to go beside `with_reference`."""

    def audit(self, task: TaskInfo) -> Audit | None:
        return super().audit(task) or reference_store().audit(task)

    def sweeps(self) -> list[Sweep]:
        everything = [*reference_store().sweeps(), *super().sweeps()]
        return list({(sweep.task, sweep.name): sweep for sweep in everything}.values())
