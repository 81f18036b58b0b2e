"""A task's leaderboard."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board
from bench.analysis.ranking import LEAGUES, league
from bench.analysis.views import View
from bench.results.schema import Result
from bench.tables.axis import Axis
from bench.tables.columns import Column
from bench.tables.cost import cost_columns, cost_notes, cost_record
from bench.tables.table import Table
from bench.wording import ranks, training
from bench.wording.notes import board_notes, mean_explained, roles_explained, unpredicted_explained
from bench.wording.numbers import interval, number

BY_LEAGUE: dict[str, Any] = {"group": "league", "group_titles": ranks.LEAGUES}  # a Table's options
MODEL = Column("model", "Model", "model", title="title", tag="role", note="notes", carries=("protocol",))
RANK = Column("rank", "Rank", "count", ascending=True, term="rank", carries=("tied",), note="moved", label="rank label")
TRAINED_ON = Column("training_set", "Trained on", term="training-set", carries=("trained_on", "trained_on_most"))
LEAKED = Column("leaked", "Leaked", "count", ascending=True, term="leaked", mark="leak_mark", label="leaked label")


def in_order(board: Board, view: View) -> list[Result]:
    """The listed results by league, then by score. The unranked end their league."""
    ranked = list(board.ranking(view))

    def position(result: Result) -> tuple[int, int, bool, float]:
        rank = ranked.index(result.model.name) if board.place(result, view) else len(ranked)
        return LEAGUES.index(league(result)), rank, result.partial, -(board.score(result, view) or 0)

    return sorted(board.listed, key=position)


def model_record(result: Result, notes: Sequence[str] = ()) -> dict[str, Any]:
    """What `MODEL` and a table grouped by league read."""
    model = result.model
    record = {"league": league(result), "protocol": model.protocol, "model": model.name, "title": model.label}
    return record | {"role": model.role, "notes": "; ".join(notes)}


def rank_record(board: Board, result: Result, view: View) -> dict[str, Any]:
    place, usual = board.place(result, view), board.place(result, board.headline)
    if place is None:
        return {"rank": None, "tied": False}
    gained = usual.rank - place.rank if usual else 0
    return {
        "rank": place.rank,
        "tied": place.tied,
        "rank label": ranks.rank_label(place),
        "moved": f"{'up' if gained > 0 else 'down'} {abs(gained)}" if gained else None,
    }


def score_column(view: View, heading: str = "", **options: Any) -> Column:
    """For `score_record`."""
    parts: dict[str, Any] = {"interval": ("ci_low", "ci_high"), "runs": ("sd", "runs"), "term": view.scoring}
    return Column(view.field, heading or view.metric.short, "score", **parts | options)


def score_record(board: Board, result: Result, view: View) -> dict[str, Any]:
    estimate = board.estimate(result, view)
    score = estimate and (estimate.value, estimate.ci_low, estimate.ci_high)
    record = dict(zip((view.field, "ci_low", "ci_high"), score or (None,) * 3, strict=True))
    spread = board.own_spread(result, view)
    return record | {"sd": spread and spread.sd, "runs": spread.runs if spread else 1}


def columns_beside(board: Board) -> list[Column]:
    """For `record_beside`: what a task of pseudoknots is about, and what ranks the dependency maps."""
    views = [board.ranked_by(result, board.headline) for result in board.listed]
    views += [View("bp_f1_crossing", "rna")] if board.task.speaks_for == "pseudoknots" else []
    return [
        Column(one.name, one.title, "score", interval=(f"{one.name} ci_low", f"{one.name} ci_high"), term=one.name)
        for one in dict.fromkeys(view.metric for view in views if view != board.headline)
    ]


def record_beside(board: Board, result: Result, view: View, columns: Sequence[Column]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for column in columns:
        estimate = board.estimate(result, replace(view, scoring=column.key))
        record |= column.of(estimate.value, estimate.ci_low, estimate.ci_high) if estimate else {}
    return record


def training_record(board: Board, result: Result) -> dict[str, Any]:
    """What `TRAINED_ON` and `LEAKED` read."""
    sizes, leaked = training.training_sizes(result), board.exposure(result).leaked
    return {
        "trained_on": min(sizes, default=None),
        "trained_on_most": max(sizes, default=None),
        "training_set": training.training_set(result),
        "leaked": None if leaked is None else len(leaked),
        "leaked label": training.leak_count(board, result),
        "leak_mark": training.mark(board, result) or None,
    }


def table_notes(board: Board, view: View) -> list[str]:
    """What the words on a leaderboard mean."""
    notes = [mean_explained(view), ranks.RANKING, *ranks.few_families(board, view), training.LEAKED_MEANING]
    return notes + ([training.MARK_NOTE] if any(training.mark(board, result) for result in board.listed) else [])


def _coverage_record(board: Board, result: Result, view: View) -> dict[str, Any]:
    estimate, predicted = board.estimate(result, view), int(board.answered(result).sum())
    if estimate is None:
        return {"predicted_rnas": predicted}
    everywhere = predicted == len(board.ids)
    return {
        "n": estimate.n,
        "family_ci_low": estimate.family_ci_low,
        "family_ci_high": estimate.family_ci_high,
        "by family": interval(estimate.family_ci_low, estimate.family_ci_high),
        "predicted_rnas": predicted,
        f"{view.field}_where_predicted": estimate.over_predicted,
        "coverage label": "all" if everywhere else f"{predicted:,} of {len(board.ids):,}",
        "coverage_note": None if everywhere else f"{view.metric.short} {number(estimate.over_predicted)} on those",
    }


def score_axis(board: Board, view: View) -> Axis:
    """It holds every listed interval, and marks the floor and the baseline."""
    estimates = {one.model.name: estimate for one in board.listed if (estimate := board.estimate(one, view))}
    marked = {role: board.with_role(role) for role in ("floor", "baseline")}
    marks = {
        role: estimates[one.model.name].value for role, one in marked.items() if one and one.model.name in estimates
    }
    return Axis.around([end for one in estimates.values() for end in (one.value, one.ci_low, one.ci_high)], marks)


def leaderboard(board: Board, view: View, subject: str = "") -> Table:
    """`subject` opens the caption in place of the task's title."""
    beside = columns_beside(board)
    records = [
        model_record(result, board_notes(board, result))
        | rank_record(board, result, view)
        | score_record(board, result, view)
        | record_beside(board, result, view, beside)
        | _coverage_record(board, result, view)
        | training_record(board, result)
        | cost_record(board, result)
        for result in in_order(board, view)
    ]
    score = score_column(view, carries=("n",), axis=score_axis(board, view))
    columns = [RANK, replace(MODEL, mark=LEAKED.mark), score, *beside]  # † by the name, where a phone shows it
    if view.unit == "rna" and board.has_families:
        heading, high = board.reworded("Interval by family"), ("family_ci_high",)
        columns.append(Column("family_ci_low", heading, "score", term="interval", carries=high, label="by family"))
    coverage = Column(
        "predicted_rnas",
        "Coverage",
        "count",
        term="coverage",
        carries=(f"{view.field}_where_predicted",),
        note="coverage_note",
        label="coverage label",
    )
    notes = [*table_notes(board, view), *roles_explained(board.listed), *cost_notes(records)]
    if view != board.headline:
        notes.append(f"“Up” and “down” give a rank’s move from the headline ({board.headline.label}).")
    if any(map(board.unanswered, board.listed)):
        notes.append(unpredicted_explained(view))
    return Table.of(
        records,
        [*columns, TRAINED_ON, replace(LEAKED, mark=""), coverage, *cost_columns(records)],
        f"{subject or board.label}: {view.label}, with 95 % intervals",
        notes=notes,
        **BY_LEAGUE,
    )
