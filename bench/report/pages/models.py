"""The Models page: every model on every task, accuracy against time, and structures against reactivities."""

from bench.analysis.agreement import agreements
from bench.analysis.recommendations import has_real_structures
from bench.report.figures.cost_plot import cost_plot
from bench.report.figures.orders import orders_plot
from bench.report.pages.model import write_model_pages
from bench.report.sections import findings
from bench.report.sections.overall import KINDS, TOPICS, full_table, main_tasks, topic
from bench.report.writer import Writer


def write_models(site: Writer) -> None:
    write_model_pages(site)
    boards = site.boards
    if not boards:
        site.page("models.html", "models.html", matrices={})
        return
    matrices = {"all": site.downloads("tables/all-tasks", full_table(boards))}
    for name in TOPICS:
        if 0 < len(some := [board for board in boards if topic(board) == name]) < len(boards):
            matrices[name] = site.downloads(f"tables/{name}-tasks", full_table(some))
    kinds = {row["kind"] for row in matrices["all"].table.rows}
    real = filter(has_real_structures, dict.fromkeys([*main_tasks(boards), *boards]))
    orders = (agreements(board, boards) for board in boards if board.task.truth == "reactivity")
    site.page(
        "models.html",
        "models.html",
        matrices=matrices,
        topics=TOPICS,
        kinds={kind: label for kind, label in KINDS.items() if kind in kinds},
        with_intervals=site.downloads(
            "tables/all-tasks-with-intervals", full_table(boards, intervals=True), shown=False
        ),
        costs={board: plot for board in real if (plot := cost_plot(board))},
        orders=[(findings.agreement(found), orders_plot(found[0])) for found in orders if found],
    )
