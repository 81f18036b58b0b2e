"""The RNA explorer's page, and the data that it and the comparison load on demand."""

import numpy as np

from bench.report.breakdowns import family_labels
from bench.report.links import task_path
from bench.report.structures import Structures
from bench.report.writer import Writer
from bench.results.board import Board

RNAS_PER_FILE = 100


def write_explorer(site: Writer, board: Board, structures: Structures) -> None:
    labels = family_labels(board)
    families = sorted({(family or "", kind) for family, kind in zip(labels.family, labels.type, strict=True)})
    position = {name: index for index, (name, _) in enumerate(families)}
    index = {
        "id": board.ids,
        "family": [position[family or ""] for family in labels.family],
        "families": families,
        "length": board.counts.length.tolist(),
        "knotted": board.counts.knotted.tolist(),
        "models": [result.model.name for result in board.results],
        "drawn": [result.model.name in structures.predicted for result in board.results],
        "rnasPerFile": RNAS_PER_FILE if structures.reference else None,
    }
    site.data(task_path(board, "data/rnas.js"), index)
    for number, result in enumerate(board.results):
        scores = {
            scoring: np.where(np.isnan(values), None, values.round(5)).tolist()  # type: ignore[call-overload]
            for scoring, values in board.scores[result.model.name].items()
        }
        site.data(task_path(board, f"data/scores-{number}.js"), scores)
    predicted = [structures.predicted.get(result.model.name, {}) for result in board.results]
    for number, start in enumerate(range(0, len(board.ids) if structures.reference else 0, RNAS_PER_FILE)):
        entries = [
            [structures.sequence[name], structures.reference[name], [model.get(name) for model in predicted]]
            for name in board.ids[start : start + RNAS_PER_FILE]
        ]
        site.data(task_path(board, f"data/structures-{number}.js"), entries)
    types = sorted(set(labels.type)) if board.widest.families.types else []
    values = {"structures": structures, "families": [name for name, _ in families if name], "types": types}
    site.page(task_path(board, "rnas.html"), "explorer.html", board=board, **values)
