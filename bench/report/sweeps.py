"""Reading the nudge sweep and the grid search."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from bench.report import plots
from bench.report.links import slug
from bench.report.writer import Writer
from bench.results.records import Sweep
from bench.scoring.metrics import Values
from bench.scoring.paired import t_test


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


@dataclass(frozen=True)
class SweepSection:
    sweep: Sweep
    note: str
    figure: plots.Figure
    download: str
    rows: list[NudgeRow]
    finding: str = ""


def _families(sweep: Sweep) -> dict[str, Values]:
    f1, families = np.array(sweep.f1), np.array(sweep.family)
    return {family: f1[families == family] for family in dict.fromkeys(sweep.family)}


def nudge_rows(sweep: Sweep) -> list[NudgeRow]:
    zero, rows = sweep.intercepts.index(0), []
    for family, f1 in _families(sweep).items():
        means, p = f1.mean(axis=0).round(6).tolist(), t_test((f1 - f1[:, [zero]]).T).round(6).tolist()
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


def sweep_section(site: Writer, sweep: Sweep) -> SweepSection:
    stem = f"tasks/{slug(sweep.task)}/tables/{slug(sweep.name)}"
    if sweep.kind == "grid":
        means = grid_means(sweep)
        cells = zip(product(sweep.slopes, sweep.intercepts), means.ravel().tolist(), strict=True)
        site.table(stem, f"{sweep.task}: grid search", [{"m": m, "b": b, "f1_slip": f1} for (m, b), f1 in cells])
        titles = "b (kcal/mol)", "m (kcal/mol)", "slip F1, family mean"
        figure = plots.heat_map(sweep.intercepts, sweep.slopes, means.tolist(), titles)
        return SweepSection(sweep, sample_note(sweep), figure, stem, [], grid_finding(sweep))
    rows = nudge_rows(sweep)
    points = [
        {"family": row.family, "n": row.n, "b": b, "f1_slip": f1, "p": p}
        for row in rows
        for b, f1, p in zip(sweep.intercepts, row.means, row.p_values, strict=True)
    ]
    site.table(stem, f"{sweep.task}: nudge sweep", points)
    series = {row.family: (sweep.intercepts, row.scaled()) for row in rows}
    return SweepSection(
        sweep, sample_note(sweep), plots.lines(series, "b (kcal/mol)", "slip F1, min-max scaled"), stem, rows
    )
