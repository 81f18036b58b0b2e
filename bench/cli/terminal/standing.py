"""What `bench evaluate` prints: a model among the others on its leaderboard, with and without its leaked RNAs."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from typer import echo

from bench.analysis.board import Board
from bench.analysis.contest import Contest, rivals
from bench.analysis.ranking import league
from bench.analysis.views import View
from bench.cli.terminal.comparisons import heading, print_comparisons
from bench.cli.terminal.output import show
from bench.results.schema import Result
from bench.tables import Column, Table, leaderboard
from bench.wording.notes import board_notes, roles_explained, unpredicted_explained
from bench.wording.training import leakage_sentence
from bench.wording.verdicts import comparison_records


def print_standing(whole: Contest, unleaked: Contest | None) -> None:
    for sentence in _about_the_predictions(whole.model, whole.view):
        echo(sentence)
    echo(f"\n{heading(whole)}")
    show(_table(whole))
    for remark in _remarks(whole.board):
        echo(f"- {remark}")
    _print_tests(whole)
    echo(f"\n{_about_leaks(whole.model)}")
    if unleaked:
        echo(f"\n{heading(unleaked)}")
        show(_table(unleaked), notes=False)
        _print_tests(unleaked)


def _standing_record(contest: Contest) -> dict[str, Any]:
    """On the contest's RNAs. The board is by falling headline score."""
    board = contest.board
    return {
        "n": len(board.ids),
        "metrics": {name: asdict(estimate) for name, estimate in board.metrics(contest.model).items()},
        "board": [_record(board, result) for result in board.listed],
        "comparisons": comparison_records(contest),
    }


def _record(board: Board, result: Result) -> dict[str, Any]:
    place, exposure = board.place(result, board.headline), board.exposure(result)
    return {
        "model": result.model.name,
        "protocol": result.model.protocol,
        "league": league(result),
        "rank": place and place.rank,
        "tied": bool(place and place.tied),
        **leaderboard.score_record(board, result, board.headline),
        "leaked": None if exposure.leaked is None else len(exposure.leaked),
        "trained_on_test_rnas": exposure.trained_on_test_rnas,
    }


def _table(contest: Contest) -> Table:
    board, view, rows = contest.board, contest.board.headline, []
    beside = leaderboard.columns_beside(board)
    for result in leaderboard.in_order(board, view):
        row = {"pointer": ">" if result is contest.model else ""}
        ranked = leaderboard.rank_record(board, result, view) | leaderboard.record_beside(board, result, view, beside)
        rows.append(row | _record(board, result) | ranked | leaderboard.training_record(board, result))
    columns = [
        Column("pointer", ""),
        Column("model", "Model", "model"),
        Column("league", "Among"),
        leaderboard.score_column(view),
        *beside,
        leaderboard.RANK,
        leaderboard.LEAKED,
    ]
    notes = leaderboard.table_notes(board, view) + roles_explained(contest.others)
    return Table.of(rows, columns, heading(contest), notes=notes)


def _remarks(board: Board) -> list[str]:
    """What to know about the listed models, one line for those that share it. A column would not fit a terminal."""
    models = defaultdict(list)
    for result in board.listed:
        for note in board_notes(board, result):
            models[note].append(result.model.name)
    return [f"{', '.join(names)}: {note}" for note, names in models.items()]


def _print_tests(contest: Contest) -> None:
    if not contest.others:
        echo("\nNo other model was tested on these RNAs.")
        return
    parts = defaultdict(list)
    for part, result in rivals(contest.board, contest.model).items():
        parts[result.model.name].append(part)
    named = [f"{', which is '.join(its)}, {name}" for name, its in parts.items()]
    echo(f"\nAgainst {'; '.join(named)}:")
    print_comparisons(contest)


def _about_the_predictions(result: Result, view: View) -> list[str]:
    sentences = []
    coverage = result.coverage
    if result.seeds and result.seeds.averaged:
        scores = ", ".join(f"{value:.3f}" for value in result.seeds.values)
        sentences.append(f"Each score is the mean of {result.run_count} runs. Their headlines are {scores}.")
    if coverage.predicted < coverage.total:
        others = unpredicted_explained(view) if view.metric.pooled else "The others score 0."
        sentences.append(f"{coverage.predicted:,} of {coverage.total:,} RNAs have a prediction. {others}")
    for decoding in result.decoding:
        opening = f"In fold {decoding.fold}, pairs" if len(result.task.folds) > 1 else "Pairs"
        sentences.append(f"{opening} were taken above a threshold of {decoding.threshold:g} ({decoding.chosen}).")
    if precision := result.metric("bp_average_precision"):
        sentences.append(f"Average precision, which needs no threshold: {precision.value:.3f}, as a mean over RNAs.")
    return list(dict.fromkeys(sentences))


def _about_leaks(result: Result) -> str:
    if not result.leakage:
        return "Leaked test RNAs were not looked for: --trained-on FILE does that."
    sentence = leakage_sentence(result.leakage, result.task.size)
    if len(result.leakage.leaked) < result.task.size:
        return sentence
    sentence += " No RNA is left to compare on."
    if len(result.task.folds) > 1:
        sentence += " If each fold had its own model, give the folder that `bench export --folds` wrote."
    return sentence


def evaluation_record(path: Path, whole: Contest, unleaked: Contest | None) -> dict[str, Any]:
    """What `--json` prints."""
    result = whole.model
    if result.leakage and not result.leakage.leaked:
        unleaked = whole
    return {
        "task": result.task.name,
        "model": result.model.name,
        "result": str(path),
        "coverage": result.coverage.model_dump(),
        "decoding": [one.model_dump() for one in result.decoding],
        **_standing_record(whole),
        "leakage": result.leakage.model_dump() if result.leakage else None,
        "without_leaked": _standing_record(unleaked) if unleaked else None,
    }
