"""The front page: what to fold with, what a score means, the main finding, and a short table."""

from typing import Any

from bench.analysis.recommendations import has_real_structures
from bench.report.pages.language_models import conclusion
from bench.report.sections.advice import leads, replies
from bench.report.sections.gaps import main_finding
from bench.report.sections.overall import short_table
from bench.report.writer import Writer


def write(site: Writer) -> None:
    boards, answers = site.boards, replies(site.boards)
    showcase = _showcase(site, answers[0]["answer"].board.name if answers else "")
    real = list(filter(has_real_structures, boards))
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
        main_finding=main_finding(boards),
        summary=boards and site.downloads("tables/main-results", short_table(boards)),
    )


def _showcase(site: Writer, preferred_task: str) -> dict[str, Any] | None:
    """A typical RNA that can be drawn: a real one if there is any, and as the baseline folds it."""
    for board in sorted(site.boards, key=lambda board: (not has_real_structures(board), board.name != preferred_task)):
        for result in sorted(board.ranked, key=lambda result: result.model.role != "baseline"):
            example = site.structures(board).typical(result)
            if example and example.diagram:
                at, columns = result.rnas.id.index(example.id), result.every_run()[0]
                counts = [int(columns[name][at]) for name in ("correct", "reference", "predicted")]
                return {"board": board, "result": result, "example": example, "counts": counts}
    return None
