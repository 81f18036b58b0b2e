"""The nudge sweep and the grid search of Szikszai et al. 2022: slip F1 as Deigan's m and b vary."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from bench.cache import ArrayCache, Arrays
from bench.data.families import describe_family
from bench.data.progress import Advance, Say, Ticker, shared_out
from bench.data.splits import by_family, content_hash, ranked
from bench.data.tasks import Task
from bench.errors import UserError
from bench.hashing import digest
from bench.models.baselines.vienna import fold, vienna_version
from bench.results.privacy import withdraw
from bench.results.records import JobRecord, Sweep
from bench.results.schema import PROTOCOL_VERSION
from bench.results.store import Store
from bench.scoring.counts import count_pairs
from bench.scoring.metrics import per_rna
from bench.structure import Floats, Rna

NUDGES = [step / 50 for step in range(-50, 51)]
SLOPES = [step / 2 for step in range(11)]
INTERCEPTS = [(3 * step - 30) / 10 for step in range(11)]

Point = tuple[float, float]  # a slope and an intercept


def nudge_sweep(task: Task, per_family: int | None, jobs: int, say: Say) -> Sweep:
    """With m = 0 the reactivities drop out, and every stacked base gets the same nudge b."""
    if task.truth != "pairs":
        raise UserError(f"task {task.name!r} has reactivities, and the sweep scores structures")
    rnas = {rna: np.zeros(len(rna.sequence)) for rna in _sample(task.test, per_family, task.settings.seed)}
    about = {"kind": "nudge", "folds": [one.name for one in task.folds], "per_family": per_family}
    return _sweep(task, rnas, about | {"slopes": [0.0], "intercepts": NUDGES}, jobs, say)


def grid_search(
    task: Task, model: str, done: Sequence[JobRecord], per_family: int | None, jobs: int, say: Say
) -> Sweep:
    """On validation RNAs, each with the probabilities of the first of the finished folds that validated on it."""
    folds = {record.fold: record.validation_paired for record in done if record.validation_paired}
    if not folds:
        raise UserError(f"the results hold no finished fold of a shadow-cnn called {model!r} on {task.name!r}")
    percents = ChainMap(*folds.values())
    validation = {rna.id: rna for fold in task.folds for rna in fold.train if rna.id in percents}
    sample = _sample(list(validation.values()), per_family, task.settings.seed)
    rnas = {rna: 1 - np.array(percents[rna.id]) / 100 for rna in sample}
    about = {"kind": "grid", "model": model, "folds": list(folds), "per_family": per_family}
    return _sweep(task, rnas, about | {"slopes": SLOPES, "intercepts": INTERCEPTS}, jobs, say)


def save(sweep: Sweep, task: Task, store: Store) -> Path:
    if not task.settings.publish_structures:  # a sweep names its RNAs
        withdraw(store, task.name)
    store.save(path := store.sweep_path(sweep), sweep)
    return path


def _sample(rnas: Sequence[Rna], per_family: int | None, seed: int) -> list[Rna]:
    known = [rna for rna in rnas if rna.family] or rnas
    families = by_family(ranked(known, seed)).values() if known[0].family else [ranked(known, seed)]
    return [rna for members in families for rna in members[:per_family]]


def _sweep(task: Task, rnas: Mapping[Rna, Floats], about: dict[str, Any], jobs: int, say: Say) -> Sweep:
    """`rnas` has the reactivities of each, and `about` the other fields of the sweep."""
    points = list(product(about["slopes"], about["intercepts"]))
    f1 = shared_out(
        partial(_slip_f1, points), list(rnas.items()), jobs, Ticker(say, f"{task.name}: folding", len(rnas))
    )
    family = [describe_family(rna.family).label if rna.family else "all" for rna in rnas]
    columns = {"id": [rna.id for rna in rnas], "family": family, "f1": f1}
    return Sweep(task=task.name, seed=task.settings.seed, folder=vienna_version(), **about | columns)


def _slip_f1(points: list[Point], rnas: list[tuple[Rna, Floats]], advance: Advance) -> list[list[float]]:
    """Cached by RNA, so an interrupted sweep, or a larger sample, goes on from where it was."""
    rows = []
    for rna, reactivity in rnas:
        key = digest([PROTOCOL_VERSION, vienna_version(), content_hash([rna]), reactivity.tolist(), points])
        scores = ArrayCache("sweeps").kept(key, partial(_fold_and_score, rna, reactivity, points))["f1"]
        rows.append([round(float(value), 6) for value in scores])
        advance(1)
    return rows


def _fold_and_score(rna: Rna, reactivity: Floats, points: list[Point]) -> Arrays:
    structures = [fold(rna.sequence, reactivity, slope, intercept) for slope, intercept in points]
    return {"f1": per_rna(count_pairs([rna] * len(points), structures))["bp_f1_slip"]}
