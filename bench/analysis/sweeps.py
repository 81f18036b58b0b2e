"""The nudge sweep and the grid search: their means and tests, and a sentence on each."""

from dataclasses import dataclass

import numpy as np

from bench.results.records import Sweep
from bench.scoring.counts import Values
from bench.scoring.paired import difference


@dataclass(frozen=True)
class NudgeRow:
    family: str
    n: int
    means: list[float]  # at each b
    p_values: list[float]  # against b = 0
    at_zero: float
    best: float
    at_best: float
    p: float

    def scaled(self) -> list[float]:
        low, high = min(self.means), max(self.means)
        return [round((mean - low) / (high - low or 1), 4) for mean in self.means]


def _families(sweep: Sweep) -> dict[str, Values]:
    f1, families = np.array(sweep.f1), np.array(sweep.family)
    return {family: f1[families == family] for family in dict.fromkeys(sweep.family)}


def nudge_rows(sweep: Sweep) -> list[NudgeRow]:
    """Each family's best b, the nearest to 0 on a tie."""
    zero, rows = sweep.intercepts.index(0), []
    for family, f1 in _families(sweep).items():
        means = f1.mean(axis=0).round(6).tolist()
        p = [round(difference(at_b, f1[:, zero]).p, 6) for at_b in f1.T]
        best = max(range(len(means)), key=lambda index: (means[index], -abs(index - zero)))
        rows.append(NudgeRow(family, len(f1), means, p, means[zero], sweep.intercepts[best], means[best], p[best]))
    return rows


def grid_means(sweep: Sweep) -> Values:
    """The family mean, slopes x intercepts."""
    means: Values = np.mean([f1.mean(axis=0) for f1 in _families(sweep).values()], axis=0)
    return means.reshape(len(sweep.slopes), len(sweep.intercepts)).round(6)


def grid_finding(sweep: Sweep) -> str:
    means = grid_means(sweep)
    row, column = np.unravel_index(means.argmax(), means.shape)
    return (
        f"The best family-mean slip F1 is {means.max():.3f}, at m = {sweep.slopes[row]:g} and "
        f"b = {sweep.intercepts[column]:g}; with no pseudo-energy it is {means[0, -1]:.3f}."
    )


def sample_note(sweep: Sweep) -> str:
    source = f"validation RNAs of the folds {', '.join(sweep.folds)}" if sweep.kind == "grid" else "test RNAs"
    if sweep.per_family is None:
        return f"It covers all {len(sweep.id):,} {source}."
    return f"It covers a seeded sample of the {source}: up to {sweep.per_family} per family, {len(sweep.id):,} in all."
