"""The ways of reading one language model, side by side, and what it means when they disagree."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from bench.analysis.board import Board
from bench.analysis.series import readings, twins
from bench.report.sections.findings import is_ahead
from bench.results.schema import Result
from bench.tables import Column, Table
from bench.wording.numbers import number, rough

TIMES_CHANCE = 3  # a dependency map is said to find pairs from this many times the untrained rate

_AP = "average precision"
_SCORES = {
    "floor": Column("floor", "Floor", "score", subheading="F1", term="floor"),
    "probe": Column("probe", "Probe", "score", subheading="F1", term="probe"),
    "with-bases": Column("with_bases", "With the bases", "score", subheading="F1", term="with-bases"),
    "dependency": Column("dependency", "Dependency map", "score", subheading=_AP, term="dependency", note="rate"),
    "twin": Column("untrained", "Untrained map", "score", subheading=_AP),
}
_ONLY_THE_MAP = (
    "So the model has learned pairing that a small probe may not draw from its vectors, and a low probe score is no "
    "proof that it knows none."
)
_ONLY_THE_PROBE = "So its vectors help a trained network, though its own predictions do not link the bases of a pair."
_IN_GENERAL = (
    "The probe asks what a small trained network can draw from the model’s vectors, and the dependency map whether "
    "the model’s own predictions link the bases of a pair. So one can find pairing that the other misses."
)
_WITH_BASES = "Where the bases lift the probe, the model’s leading components have lost some of the sequence itself."


class Readings(NamedTuple):
    table: Table
    sentences: list[str]


def side_by_side(results: Iterable[tuple[Board, Result]]) -> Readings | None:
    """A row for each task and set of weights that was read in another way than by the standard probe."""
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for board, result in results:
        found = readings(result, board.results)
        if len({_depth(found[name]) for name in found.keys() - {"dependency"}}) > 1:  # probes of different layers
            del found["probe" if result.model.readout == "with-bases" else "with-bases"]
        if found.keys() - {"probe"} and board.task.truth == "pairs":
            rows.setdefault((board.name, *sorted(one.model.name for one in found.values())), _row(board, found))
    if not rows:
        return None
    columns = [one for one in _SCORES.values() if any(one.key in row for row in rows.values())]
    sentences = [row["disagreement"] for row in rows.values() if "meaning" in row]
    sentences += dict.fromkeys(row["meaning"] for row in rows.values() if "meaning" in row)
    sentences += [_IN_GENERAL] * (_SCORES["dependency"] in columns and not sentences)
    sentences += [_WITH_BASES] * (_SCORES["with-bases"] in columns)
    table = Table.of(rows.values(), [Column("model", "Model", "model"), *columns], "The readings", group="task")
    return Readings(table, sentences)


def _depth(result: Result) -> int | None:
    return encoder.last_layer - encoder.layer if (encoder := result.model.encoder) else None


def _row(board: Board, found: dict[str, Result]) -> dict[str, Any]:
    probe, its_map = found.get("probe"), found.get("dependency")
    floor = board.with_role("floor") if found.keys() - {"dependency"} else None  # its F1 says nothing of a map
    twin = next((twin for trained, twin in twins(board.results) if trained is its_map), None)
    row: dict[str, Any] = {"task": board.label, "model": (probe or next(iter(found.values()))).model.name}
    for reading, result in {"floor": floor, "twin": twin, **found}.items():
        if result:
            row[_SCORES[reading].key] = board.score(result, board.ranked_by(result, board.headline))
    if row.get("dependency") is None:
        return row
    row["rate"] = f"{rough(row['dependency'] / _chance(board))} × chance"  # one yardstick for the whole column
    if not (floor and probe):
        return row
    times = row["dependency"] / (row.get("untrained") or _chance(board))
    rate = f"{rough(times)} times {'the untrained rate' if row.get('untrained') else 'the rate by chance'}"
    (test,) = board.compare_pairs([(probe, floor)], board.headline)
    if (above := is_ahead(test)) != (times >= TIMES_CHANCE):
        place = "above" if above else "below" if test.significant else "within chance of"
        scores = f"{number(row['probe'])} against {number(row['floor'])}"
        row["meaning"] = _ONLY_THE_PROBE if above else _ONLY_THE_MAP
        row["disagreement"] = (
            f"On “{board.label}” the probe puts {probe.model.label} {place} the floor ({scores}), while its dependency "
            f"map finds pairs at {'only ' * above}{rate}."
        )
    return row


def _chance(board: Board) -> float:
    """The share of an RNA's possible pairs (j - i > 3) that are true, which a random map's precision comes to."""
    length = np.maximum(board.counts["length"], 5)
    return float(np.mean(board.counts["reference"] / ((length - 4) * (length - 3) / 2)))
