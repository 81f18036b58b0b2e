"""What `bench compare` and `bench evaluate` print: a model's tests against others, and its place among them."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from typer import echo

from bench.analysis.contest import Contest, rivals
from bench.analysis.views import View
from bench.cli.terminal.output import show
from bench.results.schema import Result
from bench.tables import Column, Table, leaderboard
from bench.wording.notes import board_notes, roles_explained, unpredicted_explained
from bench.wording.training import mark
from bench.wording.verdicts import comparison_records, outcome, verdicts

MOST_IN_WORDS = 4  # more comparisons are printed as a table

_TESTS = [
    Column("other", "B", "model", mark="mark"),
    Column("difference", "Difference", "signed", interval=("ci_low", "ci_high")),
    Column("p", "p", "p"),
    Column("p_corrected", "Corrected p", "p"),
    Column("outcome", "Verdict"),
]


def heading(contest: Contest) -> str:
    board = contest.board
    rnas = f"{len(board.ids):,} RNAs"
    if board.left_out:
        rnas = f"the {rnas} that are left without the {len(board.left_out):,} leaked"
    weights = board.reworded(" (each family weighs the same)") if contest.view.unit == "family" else ""
    return f"{board.name}: {contest.view.label}, on {rnas}{weights}"


def print_comparisons(contest: Contest) -> None:
    if len(contest.others) <= MOST_IN_WORDS:
        echo("\n\n".join("\n".join(verdict.lines) for verdict in verdicts(contest)))
        return
    name, rows = contest.model.model.name, []
    cautioned = defaultdict(list)  # with every other model called B, many share a sentence
    for verdict in verdicts(contest, (name, "B")):
        test, other = verdict.comparison, verdict.second
        rows.append(verdict.record() | {"outcome": outcome(test, contest.view), "mark": mark(contest.board, other)})
        for caution in verdict.cautions:
            cautioned[caution].append(other.model.name)
    note = f"{name} minus each B, with its 95 % interval. Holm's correction covers {test.scope}."
    show(Table.of(rows, _TESTS, heading(contest), notes=[note]))
    for caution, names in cautioned.items():
        echo(f"- {caution}" if len(names) == len(rows) else f"- {caution} [B: {', '.join(names)}]")


def print_standing(whole: Contest, unleaked: Contest | None) -> None:
    for sentence in _about_the_predictions(whole.model, whole.view):
        echo(sentence)
    _print_board(whole, explained=True)
    echo(f"\n{_about_leaks(whole.model)}")
    if unleaked:
        _print_board(unleaked, explained=False)


def _print_board(contest: Contest, *, explained: bool) -> None:
    board, view, beside = contest.board, contest.board.headline, leaderboard.columns_beside(contest.board)
    rows = [
        leaderboard.row_of(board, result, view, beside) | {"pointer": ">" if result is contest.model else ""}
        for result in leaderboard.in_order(board, view)
    ]
    columns = [Column("pointer", ""), Column("model", "Model", "model"), Column("league", "Among")]
    columns += [leaderboard.score_column(view), *beside, leaderboard.RANK, leaderboard.LEAKED]
    notes = leaderboard.table_notes(board, view) + roles_explained(contest.others) if explained else []
    echo(f"\n{heading(contest)}")
    show(Table.of(rows, columns, heading(contest), notes=notes))
    remarks = defaultdict(list)  # a line for the models that share one, since a column would not fit a terminal
    for result in board.listed if explained else ():
        for note in board_notes(board, result):
            remarks[note].append(result.model.name)
    for note, names in remarks.items():
        echo(f"- {', '.join(names)}: {note}")
    _print_tests(contest)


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
    leakage, tested = result.leakage, result.task.size
    if not leakage:
        return "Leaked test RNAs were not looked for: --trained-on FILE does that."
    searched = " with ".join(filter(None, [leakage.training_file, *leakage.searched]))
    sentence = (
        f"{searched} ({leakage.training_size:,} sequences) leaks {len(leakage.leaked):,} of the "
        f"{tested:,} test RNAs ({len(leakage.leaked) / tested:.1%}), and {leakage.shuffled_rate:.1%} of the same RNAs "
        "shuffled, which is the rate by chance."
    )
    if len(leakage.leaked) < tested:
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


def _standing_record(contest: Contest) -> dict[str, Any]:
    """On the contest's RNAs. The board is by falling headline score."""
    board, model, rows = contest.board, contest.model, []
    keys = (
        "model",
        "protocol",
        "league",
        "rank",
        "tied",
        board.headline.field,
        "ci_low",
        "ci_high",
        "sd",
        "runs",
        "leaked",
    )
    for row in (leaderboard.row_of(board, result, board.headline) for result in board.listed):
        rows.append({key: row[key] for key in keys} | {"trained_on_test_rnas": bool(row["leak_mark"])})
    metrics = {name: asdict(estimate) for name, estimate in board.metrics(model).items()}
    return {"n": len(board.ids), "metrics": metrics, "board": rows, "comparisons": comparison_records(contest)}
