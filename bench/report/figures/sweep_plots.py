"""The nudge sweep and the grid search, as figures, tables and sentences."""

from itertools import product
from typing import Any

from bench.analysis.sweeps import grid_finding, grid_means, nudge_rows, sample_note
from bench.hashing import slug
from bench.report.figures import plots
from bench.report.writer import Writer
from bench.results.records import Sweep
from bench.tables import Column, Table

MOST_LINES_SHOWN = 10


def nudge_table(sweep: Sweep) -> Table:
    columns = [
        Column("family", "Family"),
        Column("n", "RNAs", "count"),
        Column("at_zero", "Slip F1 at b = 0", "score", term="slip"),
        Column("best", "Best b", "signed", digits=2),
        Column("at_best", "Slip F1 there", "score"),
        Column("p", "p against b = 0", "p", ascending=True),
    ]

    notes = ["The best b is picked after the fact, and p is not corrected for that."]
    return Table.of(map(vars, nudge_rows(sweep)), columns, f"{sweep.task}: nudge sweep", notes=notes)


def sweep_section(site: Writer, sweep: Sweep) -> dict[str, Any]:
    stem = f"tasks/{slug(sweep.task)}/tables/{slug(sweep.name)}"
    section = _grid_section if sweep.kind == "grid" else _nudge_section
    return {"sweep": sweep, "note": sample_note(sweep)} | section(site, sweep, stem)


def _grid_section(site: Writer, sweep: Sweep, stem: str) -> dict[str, Any]:
    means = grid_means(sweep)
    cells = zip(product(sweep.slopes, sweep.intercepts), means.ravel().tolist(), strict=True)
    table = Table.plain([{"m": m, "b": b, "f1_slip": f1} for (m, b), f1 in cells], f"{sweep.task}: grid search")
    bar = {"title": {"text": "slip F1, family mean", "side": "right"}, "thickness": 12}
    trace = {"type": "heatmap", "x": sweep.intercepts, "y": sweep.slopes, "z": means.tolist(), "colorbar": bar}
    figure = plots.figure([trace | {"colorscale": "Cividis"}], "b (kcal/mol)", "m (kcal/mol)")
    return {"figure": figure, "table": site.downloads(stem, table), "finding": grid_finding(sweep)}


def _nudge_section(site: Writer, sweep: Sweep, stem: str) -> dict[str, Any]:
    rows, shown = nudge_rows(sweep), site.downloads(f"{stem}-best", nudge_table(sweep))
    points = [
        {"family": row.family, "n": row.n, "b": b, "f1_slip": f1, "p": p}
        for row in rows
        for b, f1, p in zip(sweep.intercepts, row.means, row.p_values, strict=True)
    ]
    site.long_form(sweep.name, points, shown)
    series = {row.family: {"x": sweep.intercepts, "y": row.scaled(), "mode": "lines"} for row in rows}
    figure = plots.lines(series, "b (kcal/mol)", "slip F1, min-max scaled", hidden=list(series)[MOST_LINES_SHOWN:])
    return {"figure": figure, "table": shown}
