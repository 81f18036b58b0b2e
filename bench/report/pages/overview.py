"""The front page: what to fold with, what a score means, the main finding, and a short table."""

from typing import Any

from bench.analysis.board import Board
from bench.analysis.gaps import gaps
from bench.analysis.recommendations import has_real_structures
from bench.report.figures.gap import slope_plot
from bench.report.pages.language_models import conclusion
from bench.report.sections import findings
from bench.report.sections.advice import Reply, leads, replies
from bench.report.sections.examples import typical_example
from bench.report.sections.gap_section import contrasts
from bench.report.sections.overall import short_table
from bench.report.writer import Writer


def _main_finding(boards: list[Board]) -> dict[str, Any] | None:
    """From the pair of tasks that shows the most trained models, preferring one with the same RNAs on both sides."""
    found: list[dict[str, Any]] = []
    for one in contrasts(boards):
        its_gaps = gaps(one.seen, one.unseen)
        if plot := slope_plot(one.seen, one.unseen, its_gaps):
            finding = findings.drops(one.seen, one.unseen, its_gaps, "on unseen families than on seen ones")
            found.append({"contrast": one, "finding": finding, "plot": plot})
    return max(found, key=lambda one: (one["contrast"].paired, len(one["plot"].lines)), default=None)


def _showcase(site: Writer, answers: list[Reply]) -> dict[str, Any] | None:
    """A typical RNA that can be drawn: a real one if there is any, and of the first answer or the baseline."""
    first = answers[0].answer.board.name if answers else None
    for board in sorted(site.boards, key=lambda board: (not has_real_structures(board), board.name != first)):
        for result in sorted(board.ranked, key=lambda result: result.model.role != "baseline"):
            example = typical_example(board, result, site.structures(board))
            if example and example.diagram:
                at, columns = result.rnas.id.index(example.id), result.every_run()[0]
                counts = [int(columns[name][at]) for name in ("correct", "reference", "predicted")]
                return {"board": board, "result": result, "example": example, "counts": counts}
    return None


def write_overview(site: Writer) -> None:
    boards, answers = site.boards, replies(site.boards)
    showcase, real = _showcase(site, answers), list(filter(has_real_structures, boards))
    undrawn = real and not (showcase and showcase["board"] in real)
    site.page(
        "index.html",
        "overview.html",
        model_count=len({result.model.name for board in boards for result in board.listed}),
        leads=leads(boards),
        replies=answers,
        language_models=conclusion(boards),
        showcase=showcase,
        can_restore=undrawn and not all(site.structures(board).withheld for board in real),
        main_finding=_main_finding(boards),
        summary=boards and site.downloads("tables/main-results", short_table(boards)),
    )
