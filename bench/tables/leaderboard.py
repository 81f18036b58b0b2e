"""A task's leaderboard. Its row holds all that is known of a result, so other tables pick their columns from it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board, remembered
from bench.analysis.exposure import fold_sizes, unsearched
from bench.analysis.views import LEAGUES, View, league
from bench.results.schema import Result
from bench.tables.axis import Axis
from bench.tables.table import Column, Table, TableRow
from bench.wording import notes, training
from bench.wording.numbers import ABSENT, interval, listing, number, rough

TIE = " (tied)"
BY_LEAGUE: dict[str, Any] = {"group": "league", "group_titles": notes.LEAGUE_HEADINGS}  # a Table's options
MODEL = Column("model", "Model", "model", title="title", tag="role", note="notes", carries=("protocol",))
RANK = Column("rank", "Rank", "count", ascending=True, term="rank", carries=("tied",), note="moved", label="rank label")
TRAINED_ON = Column("training_set", "Trained on", term="training-set", carries=("trained_on", "trained_on_most"))
LEAKED = Column("leaked", "Leaked", "count", ascending=True, term="leaked", mark="leak_mark", label="leaked label")
_COVERAGE = Column("predicted_rnas", "Coverage", "count", term="coverage", note="coverage_note", label="coverage label")
PARAMETERS = Column("parameter_count", "Parameters", "count", ascending=True, optional=True, label="parameters label")
TYPICAL_LENGTH = 300  # nt, at which a table gives the cost
TIME = Column(
    "times_rnafold",
    f"Time at {TYPICAL_LENGTH}\N{NO-BREAK SPACE}nt",
    "score",
    subheading="× RNAfold’s",
    ascending=True,
    optional=True,
    carries=("seconds", "peak_megabytes", "stopped"),
    note="cost_note",
    label="time label",
)


def in_order(board: Board, view: View) -> list[Result]:
    """The listed results by league, then by score. The unranked end their league."""

    def position(result: Result) -> tuple[int, float, bool, float]:
        rank = place.rank if (place := board.place(result, view)) else math.inf
        return LEAGUES.index(league(result)), rank, result.partial, 0 if place else -(board.score(result, view) or 0)

    return sorted(board.listed, key=position)


def model_record(result: Result, remarks: Sequence[str] = ()) -> dict[str, Any]:
    """What `MODEL` and a table grouped by league read."""
    model = result.model
    record = {"league": league(result), "protocol": model.protocol, "model": model.name, "title": model.label}
    return record | {"role": model.role, "notes": "; ".join(remarks)}


def score_column(view: View, heading: str = "", **options: Any) -> Column:
    """For `score_record`."""
    parts: dict[str, Any] = {"interval": ("ci_low", "ci_high"), "runs": ("sd", "runs"), "term": view.scoring}
    return Column(view.field, heading or view.metric.short, "score", **parts | options)


def score_record(board: Board, result: Result, view: View) -> dict[str, Any]:
    estimate, spread = board.estimate(result, view), board.own_spread(result, view)
    score = (estimate.value, estimate.ci_low, estimate.ci_high) if estimate else (None,) * 3
    record: dict[str, Any] = dict(zip((view.field, "ci_low", "ci_high"), score, strict=True))
    if (other := board.ranked_by(result, view)) != view:
        precision = board.score(result, other)
        record |= {other.field: precision, "ranked_by": f"average precision {number(precision)}"}
    return record | {"sd": spread and spread.sd, "runs": spread.runs if spread else 1}


def columns_beside(board: Board) -> list[Column]:
    """The scores beside the headline: what a task of pseudoknots is about, and what ranks the dependency maps."""
    views = [board.ranked_by(result, board.headline) for result in board.listed]
    views += [View("bp_f1_crossing", "rna")] if board.task.speaks_for == "pseudoknots" else []
    return [
        Column(one.name, one.title, "score", interval=(f"{one.name} ci_low", f"{one.name} ci_high"), term=one.name)
        for one in dict.fromkeys(view.metric for view in views if view != board.headline)
    ]


@remembered
def cost_record(board: Board, result: Result) -> dict[str, Any]:
    """What `PARAMETERS` and `TIME` read."""
    count, cost = result.model.parameter_count, board.cost(result)
    in_millions = f"{rough(count / 1e6)} M" if count and count >= 1e6 else None
    record = {"parameter_count": count, "parameters label": in_millions, "stopped": cost and cost.stopped}
    if cost is None or TYPICAL_LENGTH not in cost.lengths:
        return record | {"cost_note": cost and "stopped"}
    at = cost.lengths.index(TYPICAL_LENGTH)
    times, seconds, megabytes = cost.times_rnafold[at], cost.seconds[at], cost.peak_megabytes[at]
    measured = {"times_rnafold": times, "seconds": seconds, "peak_megabytes": megabytes}
    return record | measured | {"time label": rough(times), "cost_note": f"{rough(seconds)} s, {rough(megabytes)} MB"}


def cost_notes(rows: Sequence[TableRow]) -> list[str]:
    """Empty if no row has a time. Why a timing stopped is too long for its cell."""
    meaning = (
        f"Time is processor time for a random RNA of {TYPICAL_LENGTH} nt, on one thread and without start-up, "
        "over RNAfold’s in the same run. The memory is the peak."
    )
    stopped = listing([f"{row['title']} ({row['stopped']})" for row in rows if row["stopped"]])
    return [meaning] * any(row[TIME.note] for row in rows) + [f"Timing was stopped for {stopped}."] * bool(stopped)


@remembered
def _about(board: Board, result: Result) -> dict[str, Any]:
    """The part of a row that is the same in every view."""
    exposure, sizes, trained_on = board.exposure(result), fold_sizes(result), training.training_set(result)
    if not sizes and result.leakage and not (result.leakage.searched and unsearched(result)):
        sizes = [result.leakage.training_size]
    if exposure.leaked is None:
        leaked = "some" if exposure.overlap else "unknown" if trained_on else ABSENT
    else:
        leaked = f"{len(exposure.leaked):,}{' or more' if exposure.overlap else ''}"
    return {
        **model_record(result, notes.board_notes(board, result)),
        **cost_record(board, result),
        "task": board.name,
        "trained_on": min(sizes, default=None),
        "trained_on_most": max(sizes, default=None),
        "training_set": trained_on,
        "leaked": exposure.leaked_count,
        "leaked label": leaked,
        "leak_mark": training.mark(board, result) or None,
        "predicted_rnas": int(board.answered(result).sum()),
    }


def row_of(board: Board, result: Result, view: View, beside: Sequence[Column] = ()) -> dict[str, Any]:
    """`beside` is what `columns_beside` gave, if the table has those."""
    row: dict[str, Any] = _about(board, result) | score_record(board, result, view) | {"rank": None, "tied": False}
    for column in beside:
        row |= column.of(board.estimate(result, replace(view, scoring=column.key)))
    if place := board.place(result, view):
        gained = usual.rank - place.rank if (usual := board.place(result, board.headline)) else 0
        row |= {"rank": place.rank, "of": place.of, "tied": place.tied, "rank label": f"{place.rank}{TIE * place.tied}"}
        row["moved"] = f"{'up' if gained > 0 else 'down'} {abs(gained)}" if gained else None
    if estimate := board.estimate(result, view):
        low, high, some = estimate.family_ci_low, estimate.family_ci_high, row["predicted_rnas"] < len(board.ids)
        row |= {"n": estimate.n, "family_ci_low": low, "family_ci_high": high, "by family": interval(low, high)}
        row[f"{view.field}_where_predicted"] = estimate.over_predicted
        row["coverage label"] = f"{row['predicted_rnas']:,} of {len(board.ids):,}" if some else "all"
        row["coverage_note"] = f"{view.metric.short} {number(estimate.over_predicted)} on those" if some else None
    return row


def table_notes(board: Board, view: View) -> list[str]:
    """What the words on a leaderboard mean."""
    found = [notes.mean_explained(view), notes.RANKING, *notes.few_families(board, view), training.LEAKED_MEANING]
    return found + [training.MARK_NOTE] * any(training.mark(board, result) for result in board.listed)


def score_axis(board: Board, view: View) -> Axis:
    """It holds every listed interval, and marks the floor and the baseline."""
    estimates = filter(None, (board.estimate(result, view) for result in board.listed))
    marked = {role: board.estimate(one, view) for role in ("floor", "baseline") if (one := board.with_role(role))}
    marks = {role: estimate.value for role, estimate in marked.items() if estimate}
    return Axis.around([end for one in estimates for end in (one.value, one.ci_low, one.ci_high)], marks)


def leaderboard(board: Board, view: View, subject: str = "") -> Table:
    """`subject` opens the caption in place of the task's title."""
    beside = columns_beside(board)
    rows = [row_of(board, result, view, beside) for result in in_order(board, view)]
    score = score_column(view, carries=("n",), note="ranked_by" if beside else "", axis=score_axis(board, view))
    columns = [RANK, replace(MODEL, mark=LEAKED.mark), score]  # a phone shows † by the name
    if view.unit == "rna" and board.has_families:
        heading, high = board.reworded("Interval by family"), ("family_ci_high",)
        columns.append(Column("family_ci_low", heading, "score", term="interval", carries=high, label="by family"))
    coverage = replace(_COVERAGE, carries=(f"{view.field}_where_predicted",))
    columns += [*beside, TRAINED_ON, replace(LEAKED, mark=""), coverage, PARAMETERS, TIME]
    key = table_notes(board, view) + notes.roles_explained(board.listed) + cost_notes(rows)
    if view != board.headline:
        key.append(f"“Up” and “down” give a rank’s move from the headline ({board.headline.label}).")
    if any(map(board.unanswered, board.listed)):
        key.append(notes.unpredicted_explained(view))
    caption = f"{subject or board.label}: {view.label}, with 95 % intervals"
    return Table.of(rows, columns, caption, notes=key, **BY_LEAGUE)
