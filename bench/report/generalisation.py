"""The generalisation page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.report import gaps, plots, sweeps, text
from bench.report.heat import TINY, HeatRow, download_rows, exact_f1, groups_of, heat_rows
from bench.report.leakage import audit_summary, nearest_for
from bench.report.links import slug, task_path
from bench.report.writer import Writer
from bench.results.board import Board
from bench.results.records import Audit, Nearest, Sweep
from bench.results.store import Store

IDENTITY_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
IDENTITY_BANDS = ("under 50 %", "50–60 %", "60–70 %", "70–80 %", "80–90 %", "90–100 %", "identical")
SEEN = {True: "Family seen in training", False: "Family not seen", None: "Family unknown"}
MOST_LINES_SHOWN = 6
MOST_FAMILIES_LISTED = 30


@dataclass(frozen=True)
class GapSection:
    seen: Board
    unseen: Board
    names: tuple[str, str]
    gaps: list[gaps.Gap]
    figure: plots.Figure | None
    download: str


@dataclass(frozen=True)
class Leakage:
    board: Board
    summary: dict[str, str]
    identity: list[HeatRow]
    seen: list[HeatRow]
    figure: plots.Figure
    downloads: dict[str, str]


def _gap_section(
    site: Writer, seen: Board, unseen: Board, names: tuple[str, str], found: list[gaps.Gap], figure: str
) -> GapSection:
    baseline = next(
        ((f"{gap.result.model.name}, {names[1]}", gap.unseen) for gap in found if gap.result.model.role == "baseline"),
        None,
    )
    ends = {names[0]: [round(gap.seen, 4) for gap in found], names[1]: [round(gap.unseen, 4) for gap in found]}
    plot = plots.dumbbell([gap.result.model.name for gap in found], ends, figure, baseline) if found else None
    rows = [
        {"model": gap.result.model.name, "protocol": gap.result.model.protocol, "seen": gap.seen, "unseen": gap.unseen}
        | {"drop": gap.drop.mean, "ci_low": gap.drop.low, "ci_high": gap.drop.high}
        for gap in found
    ]
    download = site.table(
        task_path(unseen, f"tables/drop-from-{slug(seen.name)}"), f"{seen.name} against {unseen.name}: {figure}", rows
    )
    return GapSection(seen, unseen, names, found, plot, download)


def _family_tables(site: Writer, seen: Board, unseen: Board) -> dict[str, Any]:
    """scoring -> model -> rows, and where to download them."""
    tables = {
        scoring: {result.model.name: gaps.family_gaps(seen, unseen, result, scoring) for result in unseen.results}
        for scoring in ("exact", "slip")
    }
    rows = []
    for scoring, models in tables.items():
        for model, family_rows in models.items():
            for row in family_rows:
                listed: dict[str, object] = {"scoring": scoring, "model": model}
                for name, value in vars(row).items():
                    if name in ("drop", "over_baseline", "auc_drop"):
                        listed |= {
                            f"{name}_{part}": getattr(value, part, None) for part in ("mean", "low", "high", "p")
                        }
                    else:
                        listed[name] = value
                rows.append(listed)
    stem = task_path(unseen, f"tables/family-drop-from-{slug(seen.name)}")
    download = site.table(stem, f"{seen.name} against {unseen.name}, by family", rows)
    return {"tables": tables if len(unseen.widest.families.name) <= MOST_FAMILIES_LISTED else {}, "download": download}


def _by_audit(
    board: Board, audits: dict[str, Audit], labels: Callable[[Nearest], list[str]], order: list[str]
) -> list[HeatRow]:
    """Models that trained on different RNAs put an RNA in different groups."""
    sharing: dict[int, tuple[Nearest, list[Any]]] = {}
    for result in board.ranked:
        if audit := audits.get(result.task.folds_hash):
            nearest = nearest_for(audit, result)
            sharing.setdefault(id(nearest), (nearest, []))[1].append(result)
    merged = {label: HeatRow(label) for label in order}
    for nearest, results in sharing.values():
        for row in heat_rows(exact_f1(board, results), groups_of(labels(nearest))):
            merged[row.label].cells |= row.cells
    return [row for row in merged.values() if row.cells]


def _leakage(site: Writer, board: Board, store: Store) -> Leakage | None:
    tasks = {result.task.folds_hash: result.task for result in board.ranked}
    audits = {key: audit for key, task in tasks.items() if (audit := store.audit(task))}
    if not audits:
        return None

    def bands(nearest: Nearest) -> list[str]:
        return [IDENTITY_BANDS[band] for band in np.searchsorted(IDENTITY_EDGES, nearest.identity, side="right")]

    identity = _by_audit(board, audits, bands, list(IDENTITY_BANDS))
    seen = _by_audit(board, audits, lambda nearest: [SEEN[flag] for flag in nearest.family_seen], list(SEEN.values()))
    series: dict[str, plots.Series] = {}
    for result in sorted(board.ranked, key=lambda result: result.model.role not in ("floor", "baseline")):
        cells = [row.cells.get(result.model.name) for row in identity]
        series[result.model.name] = (
            [row.label for row in identity],
            [cell.value if cell and cell.n >= TINY else None for cell in cells],
        )
    hidden = list(series)[MOST_LINES_SHOWN:]
    figure = plots.lines(series, "identity to the nearest training RNA", "exact F1", markers=True, hidden=hidden)
    downloads = {
        name: site.table(
            task_path(board, f"tables/by-{name}"), f"{board.name}: F1 by {name}", download_rows(rows, name)
        )
        for name, rows in (("identity", identity), ("seen", seen))
    }
    return Leakage(board, audit_summary(next(iter(audits.values()))), identity, seen, figure, downloads)


def _sweep(site: Writer, sweep: Sweep) -> dict[str, Any]:
    stem = f"tasks/{slug(sweep.task)}/tables/{slug('-'.join(filter(None, (sweep.kind, sweep.model))))}"
    shared = {"sweep": sweep, "note": sweeps.sample_note(sweep), "download": stem}
    if sweep.kind == "grid":
        means = sweeps.grid_means(sweep).tolist()
        cells = [
            {"m": m, "b": b, "f1_slip": f1}
            for m, row in zip(sweep.slopes, means, strict=True)
            for b, f1 in zip(sweep.intercepts, row, strict=True)
        ]
        site.table(stem, f"{sweep.task}: grid search", cells)
        figure = plots.heat_map(
            sweep.intercepts, sweep.slopes, means, ("b (kcal/mol)", "m (kcal/mol)", "slip F1, family mean")
        )
        return shared | {"figure": figure, "finding": sweeps.grid_finding(sweep)}
    rows = sweeps.nudge_rows(sweep)
    points = [
        {"family": row.family, "n": row.n, "b": b, "f1_slip": f1, "p": p}
        for row in rows
        for b, f1, p in zip(sweep.intercepts, row.means, row.p_values, strict=True)
    ]
    site.table(stem, f"{sweep.task}: nudge sweep", points)
    scaled = {
        row.family: (
            sweep.intercepts,
            ((np.array(row.means) - min(row.means)) / (np.ptp(row.means) or 1)).round(4).tolist(),
        )
        for row in rows
    }
    return shared | {"figure": plots.lines(scaled, "b (kcal/mol)", "slip F1, min-max scaled"), "rows": rows}


def write_generalisation(site: Writer, boards: list[Board], store: Store) -> list[GapSection]:
    """Returns the k-fold against family-fold sections, which the overview cites."""
    folds = [
        _gap_section(
            site,
            seen,
            unseen,
            ("k-fold", f"{unseen.task.split}-fold"),
            gaps.fold_gaps(seen, unseen),
            "exact F1, family mean",
        )
        for seen, unseen in gaps.fold_pairs(boards)
    ]
    named, new = {board.name: board for board in boards}, None
    if "bprna-ts0" in named and "bprna-new" in named:
        pair = named["bprna-ts0"], named["bprna-new"]
        new = _gap_section(site, *pair, ("TS0", "bpRNA-new"), gaps.unpaired_gaps(*pair), "exact F1, mean over RNAs")
    site.page(
        "generalisation.html",
        "generalisation.html",
        folds=[(section, _family_tables(site, section.seen, section.unseen)) for section in folds],
        new=new,
        leakages=[leakage for board in boards if (leakage := _leakage(site, board, store))],
        flagged=[
            (board, result, found) for board in boards for result in board.results if (found := text.overlaps(result))
        ],
        sweeps=[_sweep(site, sweep) for sweep in store.sweeps()],
    )
    return folds
