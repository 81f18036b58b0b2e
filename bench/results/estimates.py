"""Every number in a result, from its predictions or from its measures. `bench verify` calls the same functions."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bench.data.families import describe_family
from bench.results.columns import Rnas, Run
from bench.results.schema import Coverage, DistanceBand, Families, Seeds, TaskInfo, metric_suffix
from bench.scoring import intervals
from bench.scoring.counts import DISTANCE_EDGES, Columns, count_by_distance
from bench.scoring.measures import Predictions
from bench.scoring.metrics import Evidence, metric_named, ratio
from bench.scoring.summary import DIGITS, Scores
from bench.structure import Rna
from bench.structure.pairs import has_several_partners

TABLE_DIGITS = 6
NOT_IN_EVERY_RUN = "not predicted in every run"


def scored_parts(
    runs: Sequence[Columns], families: Sequence[str | None], task: TaskInfo, protocol: str, **rnas: Any
) -> dict[str, Any]:
    """The fields of a result that follow from its runs' measures. `rnas` are the other columns of its `rnas`."""
    evidence, averaged = list(map(Evidence, runs)), protocol != "probe"  # the probe's protocol names seed 0
    scores = Scores(evidence if averaged else evidence[:1], families)
    table = family_table(scores)
    position = {name: index for index, name in enumerate(table.name)}
    headline = task.headline_metric.key(task.headline, has_families=any(families)) + metric_suffix(protocol)
    values = [mean or 0.0 for mean in Scores(evidence, families).run_means(task.headline_metric, task.headline)]
    return {
        "metrics": {name + metric_suffix(protocol): estimate for name, estimate in scores.summary().items()},
        "families": table,
        "rnas": Rnas.of(runs[0], family=[None if name is None else position[name] for name in families], **rnas),
        "runs": [Run.of(columns) for columns in runs[1:]],
        "seeds": seeds(values, headline, averaged=averaged) if len(runs) > 1 else None,
    }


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


def family_table(scores: Scores) -> Families:
    sizes = Counter(filter(None, scores.families))
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    position = {None: -1} | {name: index for index, name in enumerate(names)}
    codes = np.fromiter(map(position.__getitem__, scores.families), int)
    described = [describe_family(name) for name in names]
    types = sorted({family.type for family in described if family.type})

    def column(name: str) -> Any:
        """None where the metric is unknown, and for each family on which it is undefined."""
        metric = metric_named(name)
        if (values := scores.by_rna(metric)) is None:
            return None
        among = (codes >= 0) & metric.counted(values, "family")
        means = dict(
            zip(np.unique(codes[among]).tolist(), scores.by_family(metric, codes, among).tolist(), strict=True)
        )
        return [round(means[code], TABLE_DIGITS) if code in means else None for code in range(len(names))]

    return Families(
        name=names,
        label=[family.label for family in described],
        type=[types.index(family.type) if family.type else None for family in described],
        types=types,
        n=[sizes[name] for name in names],
        f1=column("bp_f1") or [],
        f1_slip=column("bp_f1_slip") or [],
        auc=column("shadow_auc"),
        reactivity_r=column("reactivity_r") or [],
    )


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
