"""The columns that say what a model costs: its size, its time and its memory."""

from collections.abc import Sequence
from typing import Any

from bench.analysis.board import Board
from bench.results.schema import Result
from bench.tables.columns import Column, TableRow
from bench.wording.numbers import rough

TYPICAL_LENGTH = 300
PARAMETERS = Column("parameter_count", "Parameters", "count", ascending=True, label="parameters label")
TIME = Column(
    "times_rnafold",
    "Time",
    "score",
    subheading="× RNAfold’s",
    ascending=True,
    carries=("seconds", "peak_megabytes"),
    note="cost_note",
    label="time label",
)
_NOTE = (
    f"Time is processor time for a random RNA of {TYPICAL_LENGTH} nt, on one thread and without start-up, "
    "over RNAfold’s in the same run. The memory is the peak."
)


def cost_record(board: Board, result: Result) -> dict[str, Any]:
    """What `PARAMETERS` and `TIME` read."""
    count, cost = result.model.parameter_count, board.cost(result)
    in_millions = f"{rough(count / 1e6)} M" if count and count >= 1e6 else None
    record = {"parameter_count": count, "parameters label": in_millions}
    if cost is None or TYPICAL_LENGTH not in cost.lengths:
        return record | {"cost_note": cost and cost.stopped}
    at = cost.lengths.index(TYPICAL_LENGTH)
    times, seconds, megabytes = cost.times_rnafold[at], cost.seconds[at], cost.peak_megabytes[at]
    note = "; ".join(filter(None, [f"{rough(seconds)} s, {rough(megabytes)} MB", cost.stopped]))
    measured = {"times_rnafold": times, "seconds": seconds, "peak_megabytes": megabytes}
    return record | measured | {"time label": rough(times), "cost_note": note}


def cost_columns(records: Sequence[TableRow], *, time: bool = True) -> list[Column]:
    """The columns of cost for which some row has a value."""
    sizes = [PARAMETERS] if any(record.get(PARAMETERS.key) for record in records) else []
    return sizes + ([TIME] if time and cost_notes(records) else [])


def cost_notes(records: Sequence[TableRow]) -> list[str]:
    return [_NOTE] if any(record.get(TIME.note) for record in records) else []
