"""A task's scores by family, length, pair distance and pseudoknots."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bench.report.heat import Cell, HeatRow, download_rows, exact_f1, groups_of, heat_rows
from bench.report.links import task_path
from bench.report.writer import Writer
from bench.results.board import Board
from bench.scoring.metrics import pseudoknot_recall

LENGTH_EDGES = (1, 50, 100, 150, 200, 300, 400)
NO_FAMILY = "No known family"
NO_TYPE = "No Rfam type"
MOST_FAMILIES_IN_ONE_TABLE = 30


@dataclass(frozen=True)
class FamilyLabels:
    """For each of a board's RNAs."""

    family: list[str | None]
    type: list[str]


def family_labels(board: Board) -> FamilyLabels:
    table, indices = board.widest.families, board.widest.rnas.family
    named = zip(table.name, table.label, strict=True)
    labels = [f"{label} ({name})" if name.startswith("RF") and name != label else label for name, label in named]
    if len(set(labels)) < len(labels):
        labels = table.name
    types = [NO_TYPE if index is None else table.types[index] for index in table.type]
    return FamilyLabels(
        [None if index is None else labels[index] for index in indices],
        [NO_FAMILY if index is None else types[index] for index in indices],
    )


def band_labels(edges: Sequence[int]) -> list[str]:
    return [*(f"{low}–{high - 1}" for low, high in pairwise(edges)), f"{edges[-1]} or more"]


def _filtered(rows: list[HeatRow], key: str) -> list[HeatRow]:
    for row in rows:
        row.filter = {key: row.label}
    return rows


def _by_length(board: Board) -> list[HeatRow]:
    labels = band_labels(LENGTH_EDGES)
    bands = np.searchsorted(LENGTH_EDGES, board.counts.length, side="right") - 1
    rows = heat_rows(exact_f1(board), groups_of([labels[band] for band in bands], labels))
    for row in rows:
        shortest, _, longest = row.label.removesuffix(" or more").partition("–")
        row.filter = {"min": shortest, "max": longest}
    return rows


def _by_distance(board: Board) -> list[HeatRow]:
    rows = [HeatRow(label) for label in band_labels([band.least for band in board.widest.distances])]
    for result in board.ranked:
        for row, band in zip(rows, result.distances, strict=True):
            if band.reference:
                f1 = round(2 * band.correct / (band.reference + band.predicted), 6)
                row.cells[result.model.name] = Cell(f1, band.ci_low, band.ci_high, band.reference)
    return [row for row in rows if row.cells]


def _by_pseudoknots(board: Board) -> list[HeatRow]:
    knotted = np.flatnonzero(board.counts.knotted)
    if not len(knotted):
        return []
    labels = ["F1, RNAs with a pseudoknot" if count else "F1, RNAs without one" for count in board.counts.knotted]
    recall = {one.model.name: board.aligned(one, pseudoknot_recall(one.rnas.as_counts())) for one in board.results}
    return heat_rows(exact_f1(board), groups_of(labels)) + heat_rows(recall, {"Recall of pseudoknotted pairs": knotted})


def write_breakdowns(site: Writer, board: Board) -> None:
    labels, f1 = family_labels(board), exact_f1(board)
    families = _filtered(heat_rows(f1, groups_of(labels.family)), "family")
    types, within_type = [], {}
    if len(families) > MOST_FAMILIES_IN_ONE_TABLE and board.widest.families.types:
        types = _filtered(heat_rows(f1, groups_of(labels.type)), "type")
        type_of = dict(zip(labels.family, labels.type, strict=True))
        within_type = {row.label: [one for one in families if type_of[one.label] == row.label] for row in types}
    sections = {
        "type": types,
        "family": families,
        "length": _by_length(board),
        "distance": _by_distance(board),
        "pseudoknots": _by_pseudoknots(board),
    }
    downloads = {
        name: site.table(task_path(board, f"tables/by-{name}"), f"{board.name}: by {name}", download_rows(rows, name))
        for name, rows in sections.items()
        if rows
    }
    values = {"sections": sections, "within_type": within_type, "downloads": downloads}
    site.page(task_path(board, "breakdowns.html"), "breakdowns.html", board=board, **values)
