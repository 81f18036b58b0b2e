"""The Models page: every model on every task, accuracy against time, and structures against reactivities."""

import math
from typing import Any

import numpy as np

from bench.analysis.agreement import Agreement, agreements
from bench.analysis.board import Board
from bench.analysis.recommendations import has_real_structures, is_incomplete
from bench.report.figures.drawn import Named, NamedPlot, distinct_labels, mark_key
from bench.report.links import paragraph, to_task
from bench.report.pages.model import write_model_pages
from bench.report.sections.findings import span
from bench.report.sections.overall import KINDS, TOPICS, full_table, main_tasks, topic
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.wording.notes import ONE_STRUCTURE
from bench.wording.numbers import counted, number, rough
from bench.wording.training import MARK, mark

_AGREEMENT = {1: "agrees", 0.6: "largely agrees", 0.2: "only partly agrees"}  # by the least Kendall's tau
_ONE_STRUCTURE = "‖"


def write(site: Writer) -> None:
    write_model_pages(site)
    boards = site.boards
    if not boards:
        site.page("models.html", "models.html", matrices={})
        return
    matrices = {"all": site.downloads("tables/all-tasks", full_table(boards))}
    for name in TOPICS:
        if 0 < len(some := [board for board in boards if topic(board) == name]) < len(boards):
            matrices[name] = site.downloads(f"tables/{name}-tasks", full_table(some))
    with_intervals = site.downloads("tables/all-tasks-with-intervals", full_table(boards, intervals=True), shown=False)
    kinds = {row["kind"] for row in matrices["all"].table.rows}
    real = filter(has_real_structures, dict.fromkeys([*main_tasks(boards), *boards]))
    orders = (agreements(board, boards) for board in boards if board.task.truth == "reactivity")
    site.page(
        "models.html",
        "models.html",
        matrices=matrices,
        topics=TOPICS,
        kinds={kind: label for kind, label in KINDS.items() if kind in kinds},
        with_intervals=with_intervals,
        costs={board: plot for board in real if (plot := _cost_plot(board))},
        orders=[(_agreement(*found), _orders_plot(found[0])) for found in orders if found],
    )


def _cost_plot(board: Board) -> NamedPlot | None:
    """Times are for the measured length that is nearest to the task's median. None with fewer than two programs."""
    programs = [one for one in board.in_league("predictor") if not is_incomplete(board, one)]
    timed = {one.model.name: cost for one in programs if (cost := board.cost(one))}
    lengths, usual = {n for cost in timed.values() for n in cost.lengths}, np.median(board.counts["length"])
    length = min(sorted(lengths), key=lambda n: abs(math.log(n / usual)), default=0)
    # Ratios, since two programs may have been timed on different processors.
    ratios = {name: dict(zip(one.lengths, one.times_rnafold, strict=True)).get(length) for name, one in timed.items()}
    shown = [(one, ratio) for one in programs if (ratio := ratios.get(one.model.name))]
    if len(shown) < 2:
        return None
    powers = [math.log10(ratio) for _, ratio in shown]
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1
    points = []
    for (result, ratio), label in zip(shown, distinct_labels([one for one, _ in shown]), strict=True):
        score, x = result.headline().value, (math.log10(ratio) - least) / (most - least)
        title = f"{number(score)}, in {rough(ratio)} times RNAfold’s time"
        points.append(Named(label, mark(board, result), title, [(x, score)]))
    key = mark_key(point.mark for point in points)
    key += [f"Not timed at this length: {name}" for name, ratio in ratios.items() if not ratio]
    ticks = {f"{10.0**power:,g}×": (power - least) / (most - least) for power in range(least, most + 1)}
    x_title = f"time for {length:,} nt, against RNAfold"
    return NamedPlot(f"{board.name}-accuracy-against-time", points, ticks, x_title, board.headline.label, key)


def _agreement(first: Agreement, *others: Agreement) -> str:
    """Of the first, with the range of the rest."""
    verdict = next((words for least, words in _AGREEMENT.items() if first.tau >= least), "does not agree")
    grounds = f"{first.votes.count(1)} of their {len(first.votes)} pairs keep their order"
    grounds += f" (Kendall’s τ = {number(first.tau, 2)}"
    if others:
        grounds += f", and {span([one.tau for one in others])} with {counted(len(others), 'other task')} of structures"
    claim = f"The order of {len(first.models)} models on {to_task(first.reactivities)} {verdict}"
    return paragraph([claim, f"with their order on {to_task(first.structures)}: {grounds})."])


def _orders_plot(found: Agreement) -> dict[str, Any]:
    """For parts/figures.html. The rows are in the order on structures, and places count from 1."""

    def score(board: Board, result: Result) -> str:
        one_structure = _ONE_STRUCTURE if result.unpaired_from == "structure" else ""
        return number(result.headline().value) + mark(board, result) + one_structure

    left, right = found.structures, found.reactivities
    on_the_right = [one.model.name for _, one in sorted(found.models, key=lambda pair: -pair[1].headline().value)]
    rows = [
        (one.model.label, score(left, one), score(right, other), on_the_right.index(one.model.name) + 1)
        for one, other in found.models
    ]
    scores = "".join(row[1] + row[2] for row in rows)
    key = mark_key([MARK] * (MARK in scores)) + [f"{_ONE_STRUCTURE} {ONE_STRUCTURE}"] * (_ONE_STRUCTURE in scores)
    return {"left": left, "right": right, "rows": rows, "key": key}
