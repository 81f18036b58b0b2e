"""Every number in a result, from its predictions or from its measures. `bench verify` calls the same functions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bench.data.families import describe_family
from bench.results.schema import (
    Coverage,
    DistanceBand,
    Families,
    Rnas,
    Run,
    Seeds,
    TaskInfo,
    metric_suffix,
    without_nan,
)
from bench.scoring import intervals
from bench.scoring.counts import DISTANCE_EDGES, Columns, count_by_distance
from bench.scoring.measures import Predictions
from bench.scoring.metrics import Evidence, metric_named, ratio
from bench.scoring.summary import DIGITS, Scores
from bench.structure import Rna
from bench.structure.pairs import has_several_partners

TABLE_DIGITS = 6
NOT_IN_EVERY_RUN = "not predicted in every run"
_FAMILY_METRICS = {"f1": "bp_f1", "f1_slip": "bp_f1_slip", "auc": "shadow_auc", "reactivity_r": "reactivity_r"}


def scored_parts(
    runs: Sequence[Columns], families: Sequence[str | None], task: TaskInfo, protocol: str, **rnas: Any
) -> dict[str, Any]:
    """The fields of a result that follow from its runs' measures. `rnas` are the other columns of its `rnas`."""
    evidence, averaged = list(map(Evidence, runs)), protocol != "probe"  # the probe's protocol names seed 0
    scores = Scores(evidence if averaged else evidence[:1], families)
    by_family = family_scores(scores)
    position = {name: index for index, name in enumerate(by_family["name"])}
    headline = task.headline_metric.key(task.headline, has_families=any(families)) + metric_suffix(protocol)
    values = run_headlines(Scores(evidence, families), task)
    return {
        "metrics": {name + metric_suffix(protocol): estimate for name, estimate in scores.summary().items()},
        "families": Families(**by_family, **_described(by_family["name"])),
        "rnas": Rnas.of(runs[0], family=[None if name is None else position[name] for name in families], **rnas),
        "runs": [Run.of(columns) for columns in runs[1:]],
        "seeds": seeds(values, headline, averaged=averaged) if len(runs) > 1 else None,
    }


def run_headlines(scores: Scores, task: TaskInfo) -> list[float]:
    return [mean or 0.0 for mean in scores.run_means(task.headline_metric, task.headline)]


def seeds(values: list[float], metric: str, *, averaged: bool) -> Seeds:
    mean, sd = (round(float(value), DIGITS) for value in (np.mean(values), np.std(values, ddof=1)))
    return Seeds(metric=metric, values=values, mean=mean, sd=sd, averaged=averaged)


def coverage(runs: Sequence[Predictions], reasons: dict[str, int]) -> Coverage:
    """Of the RNAs that every run predicted. `reasons` are the first run's."""
    given = [row for row in zip(*runs, strict=True) if all(row)]
    several = sum(any(one.pairs is not None and has_several_partners(one.pairs) for one in row) for row in given)
    if only_later := sum(map(bool, runs[0])) - len(given):
        reasons = {**reasons, NOT_IN_EVERY_RUN: only_later}
    return Coverage(total=len(runs[0]), predicted=len(given), several_partners=several, reasons=reasons)


def family_scores(scores: Scores) -> dict[str, Any]:
    """The measured columns of the family table, largest family first."""
    sizes = Counter(filter(None, scores.families))
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    position = {None: -1} | {name: index for index, name in enumerate(names)}
    codes = np.fromiter(map(position.__getitem__, scores.families), int)
    table: dict[str, Any] = {"name": names, "n": [sizes[name] for name in names]}
    for column, name in _FAMILY_METRICS.items():
        table[column] = None if column == "auc" else []  # as the table says that a metric was not measured
        if (values := scores.by_rna(metric := metric_named(name))) is not None:
            among, means = (codes >= 0) & metric.counted(values, "family"), np.full(len(names), np.nan)
            means[np.unique(codes[among])] = scores.by_family(metric, codes, among)
            table[column] = without_nan([round(mean, TABLE_DIGITS) for mean in means.tolist()])
    return table


def _described(names: list[str]) -> dict[str, Any]:
    families = list(map(describe_family, names))
    types = sorted({family.type for family in families if family.type})
    indices = [types.index(family.type) if family.type else None for family in families]
    return {"label": [family.label for family in families], "type": indices, "types": types}


def distance_bands(rnas: Sequence[Rna], runs: Sequence[Predictions]) -> list[DistanceBand]:
    if rnas[0].truth != "pairs":
        return []
    counted = [count_by_distance(rnas, [one.pairs if one else None for one in predictions]) for predictions in runs]
    reference, predicted, correct = np.sum(counted, axis=0)
    tops, bottoms = np.split(intervals.resampled_sums(np.vstack([2.0 * correct.T, (reference + predicted).T])), 2)
    bounds = intervals.percentiles(ratio(tops, bottoms)).round(TABLE_DIGITS)
    totals = zip(DISTANCE_EDGES, reference.sum(axis=0), predicted.sum(axis=0), correct.sum(axis=0), bounds, strict=True)
    return [
        DistanceBand(least=least, reference=true, predicted=guessed, correct=right, ci_low=low, ci_high=high)
        for least, true, guessed, right, (low, high) in totals
    ]
