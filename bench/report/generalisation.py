"""The generalisation page."""

from dataclasses import dataclass

from bench.report import gaps, plots, text
from bench.report.leakage import leakage_section
from bench.report.links import slug, task_path
from bench.report.sweeps import sweep_section
from bench.report.writer import Writer
from bench.results.board import Board
from bench.results.store import Store

FIGURE = "exact F1, family mean"
MOST_FAMILIES_LISTED = 30

FamilyTables = dict[str, dict[str, list[gaps.FamilyGap]]]  # scoring -> model -> rows


@dataclass(frozen=True)
class GapSection:
    seen: Board
    unseen: Board
    names: tuple[str, str]
    gaps: list[gaps.Gap]
    figure: plots.Figure | None
    download: str


@dataclass(frozen=True)
class FamilySection:
    tables: FamilyTables
    download: str


def _gap_section(site: Writer, seen: Board, unseen: Board, names: tuple[str, str], found: list[gaps.Gap]) -> GapSection:
    baselines = (gap for gap in found if gap.result.model.role == "baseline")
    line = next(((f"{gap.result.model.name}, {names[1]}", gap.unseen) for gap in baselines), None)
    ends = {names[0]: [round(gap.seen, 4) for gap in found], names[1]: [round(gap.unseen, 4) for gap in found]}
    plot = plots.dumbbell([gap.result.model.name for gap in found], ends, FIGURE, line) if found else None
    rows = [
        {"model": gap.result.model.name, "protocol": gap.result.model.protocol, "seen": gap.seen, "unseen": gap.unseen}
        | {"drop": gap.drop.mean, "ci_low": gap.drop.low, "ci_high": gap.drop.high}
        for gap in found
    ]
    stem = task_path(unseen, f"tables/drop-from-{slug(seen.name)}")
    download = site.table(stem, f"{seen.name} against {unseen.name}: {FIGURE}", rows)
    return GapSection(seen, unseen, names, found, plot, download)


def _flat(row: gaps.FamilyGap) -> dict[str, object]:
    tests = ("drop", "over_baseline", "auc_drop")
    parts = ("mean", "low", "high", "p")
    plain = {name: value for name, value in vars(row).items() if name not in tests}
    return plain | {f"{test}_{part}": getattr(getattr(row, test), part, None) for test in tests for part in parts}


def _family_section(site: Writer, seen: Board, unseen: Board) -> FamilySection:
    tables = {
        scoring: {result.model.name: gaps.family_gaps(seen, unseen, result, scoring) for result in unseen.results}
        for scoring in ("exact", "slip")
    }
    rows = [
        {"scoring": scoring, "model": model, **_flat(row)}
        for scoring, models in tables.items()
        for model, its_rows in models.items()
        for row in its_rows
    ]
    stem = task_path(unseen, f"tables/family-drop-from-{slug(seen.name)}")
    download = site.table(stem, f"{seen.name} against {unseen.name}, by family", rows)
    return FamilySection(tables if len(unseen.widest.families.name) <= MOST_FAMILIES_LISTED else {}, download)


def write_generalisation(site: Writer, boards: list[Board], store: Store) -> list[GapSection]:
    """Returns the k-fold against family-fold sections, which the overview cites."""
    folds = [
        _gap_section(site, seen, unseen, ("k-fold", f"{unseen.task.split}-fold"), gaps.fold_gaps(seen, unseen))
        for seen, unseen in gaps.fold_pairs(boards)
    ]
    named, new = {board.name: board for board in boards}, None
    if "bprna-ts0" in named and "bprna-new" in named:
        pair = named["bprna-ts0"], named["bprna-new"]
        new = _gap_section(site, *pair, ("TS0", "bpRNA-new"), gaps.unpaired_gaps(*pair))
    site.page(
        "generalisation.html",
        "generalisation.html",
        folds=[(section, _family_section(site, section.seen, section.unseen)) for section in folds],
        new=new,
        leakages=[section for board in boards if (section := leakage_section(site, board, store))],
        flagged=[(board, one, found) for board in boards for one in board.results if (found := text.overlaps(one))],
        sweeps=[sweep_section(site, sweep) for sweep in store.sweeps()],
    )
    return folds
