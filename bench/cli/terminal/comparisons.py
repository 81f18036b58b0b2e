"""A contest in words, or as a table, for the terminal."""

from collections import defaultdict

from typer import echo

from bench.analysis.contest import Contest
from bench.cli.terminal.output import show
from bench.tables import Column, Table
from bench.wording.training import mark
from bench.wording.verdicts import comparison_records, verdicts

MOST_IN_WORDS = 4  # more comparisons are printed as a table

_COLUMNS = [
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
    for other, record, verdict in zip(
        contest.others, comparison_records(contest), verdicts(contest, (name, "B")), strict=True
    ):
        rows.append(record | {"outcome": verdict.outcome, "mark": mark(contest.board, other)})
        for caution in verdict.cautions:
            cautioned[caution].append(other.model.name)
    note = f"{name} minus each B, with its 95 % interval. Holm's correction covers {contest.comparisons[0].scope}."
    show(Table.of(rows, _COLUMNS, heading(contest), notes=[note]))
    for caution, names in cautioned.items():
        echo(f"- {caution}" if len(names) == len(rows) else f"- {caution} [B: {', '.join(names)}]")
