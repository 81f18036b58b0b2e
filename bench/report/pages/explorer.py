"""The RNA explorer's page, and the data that it and the comparison load on demand."""

import json
from typing import Any

import numpy as np

from bench.analysis.board import Board
from bench.analysis.breakdowns import NO_FAMILY, NO_TYPE, family_labels
from bench.report.links import display_name, task_path
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.wording.training import MARK_NOTE, mark

FEW_BASES = 20  # a correlation over fewer is mostly chance, so the list sorts such RNAs last
INDEX = "data/rnas.js"


def drawn_structures(script: str) -> dict[str | None, bool]:
    """From a site's index: whether it has each model's structures, and under None the references."""
    _, index = json.loads(script[script.index("(") + 1 : script.rindex(")")])
    return {None: bool(index["rnasPerFile"]), **dict(zip(index["models"], index["drawn"], strict=True))}


def write(site: Writer, board: Board) -> None:
    labels, structures = family_labels(board), site.structures(board)
    rows = zip(labels.family, labels.type, board.families, strict=True)
    described = [(label or "", kind, name or "") for label, kind, name in rows]
    position = {family: index for index, family in enumerate(sorted(set(described)))}
    titles = {result.model.name: display_name(result.model) + mark(board, result) for result in board.results}
    index = {
        "key": board.name,
        "task": board.label,
        "truth": board.task.truth,
        "scorings": {view.scoring: view.score_name for view in board.views},
        "id": board.ids,
        "family": [position[family] for family in described],
        "families": list(position),
        "untyped": [NO_FAMILY, NO_TYPE],
        "length": board.counts["length"].tolist(),
        "pairs": board.counts["reference"].tolist(),
        "bases": board.counts["scored_bases"].tolist() if board.task.truth == "reactivity" else None,
        "fewBases": FEW_BASES,
        "knotted": board.counts["knotted"].tolist(),
        "models": list(titles),
        "titles": list(titles.values()),
        "runs": [result.run_count for result in board.results],
        "unpairedFrom": [result.unpaired_from for result in board.results],
        "partialIds": [result.rnas.id if result.partial else None for result in board.results],
        "drawn": list(structures.drawn.values()),
        "rnasPerFile": len(structures.sequences) or None,
    }
    site.plain_data(task_path(board, INDEX), index)
    folder = task_path(board, "data")
    if structures.sequences:
        site.plain_data(f"{folder}/sequences.js", structures.sequences)
        site.data(f"{folder}/truths.js", structures.truths)
    for number, result in enumerate(board.results):
        if structures.drawn[result.model.name]:  # the stored file is compressed JSON, which a browser can read as it is
            site.gzipped(f"{folder}/predicted-{number}.js", site.store.predicted_path(result).read_bytes())
        for scoring, metric in board.task.scorings.items():
            site.data(f"{folder}/scores-{number}-{scoring}.js", _scores(board, result, metric))
    site.page(
        task_path(board, "rnas.html"),
        "explorer.html",
        board=board,
        structures=structures,
        titles=titles,
        few_bases=FEW_BASES,
        mark_note=MARK_NOTE if any(mark(board, result) for result in board.results) else "",
        families=[label for label, _, _ in position if label],
        types=sorted(set(labels.type)) if board.widest.families.types else [],
    )


def _scores(board: Board, result: Result, metric: str) -> dict[str, Any]:
    """Each RNA's score, None in a missing fold or where it has none; and the positions of the RNAs with no prediction.

    The browser's tests need every digit, and few scores are distinct, so an RNA has the place of its score in a list.
    """
    scores = board.by_rna(result, metric)
    distinct, places = np.unique(scores, return_inverse=True)
    unanswered = np.flatnonzero(~board.answered(result) & ~np.isnan(scores))
    return {"distinct": distinct.tolist(), "places": places.tolist(), "unanswered": unanswered.tolist()}
