"""A model's page: what it trained on, how it does on each task, and the evidence for that."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bench.analysis.board import Board
from bench.analysis.recommendations import has_real_structures
from bench.report import links
from bench.report.figures import diagnostics
from bench.report.pages.methods import credits
from bench.report.sections.gaps import model_gaps
from bench.report.sections.readings import side_by_side
from bench.report.sections.reproduction import fold_command, reproduction
from bench.report.sections.series import series_parts
from bench.report.writer import Writer
from bench.tables.model import by_task, cost_table, training_table
from bench.wording.notes import board_notes, rank_in_words
from bench.wording.training import training_in_words

Section = dict[str, Any]  # a model on one task, for model.html
_FACTS = "code_url", "paper_url", "how_to_install", "parameter_count"  # taken from any result that has them


def write_model_pages(site: Writer) -> None:
    by_model, gaps = defaultdict(list), model_gaps(site)
    for section in (section for board in site.boards for section in _sections(site, board)):
        by_model[section["result"].model.name].append(section)
    for name, sections in by_model.items():
        _write_model(site, name, sections, gaps[name])


def _write_model(site: Writer, name: str, sections: list[Section], gaps: list[dict[str, Any]]) -> None:
    results = [(section["board"], section["result"]) for section in sections]
    summary = by_task(results, lambda board: f"{links.model_path(name)}#{links.slug(board.name)}")
    site.page(
        links.model_path(name),
        "model.html",
        name=name,
        sections=sections,
        known={fact: max((getattr(result.model, fact) for _, result in results), key=bool) for fact in _FACTS},
        summary=site.downloads(f"models/tables/{links.slug(name)}-by-task", summary),
        # Published predictions of one method may come from another source on each task.
        credits=credits((board.name, result.model.citation, result.model.licence) for board, result in results),
        trained_on=training_in_words([result for _, result in results]),
        first_shown=max((section for section in sections if section["errors"]), key=_telling, default=None),
        gaps=gaps,
        fold_command=fold_command(results[0][1]),
        readings=side_by_side(results),
        cost=next((cost_table(result, cost) for board, result in results if (cost := board.cost(result))), None),
    )


def _sections(site: Writer, board: Board) -> Iterator[Section]:
    series, structures = series_parts(site, board), site.structures(board)
    for result in board.results:
        config, command = reproduction(result, withheld=structures.withheld)
        yield {
            "board": board,
            "result": result,
            "view": (view := board.ranked_by(result, board.headline)),
            "score": board.estimate(result, view) or result.headline(),
            "rank": rank_in_words(board, result),
            "notes": board_notes(board, result),
            "examples": structures.examples[result.model.name],
            "figures": diagnostics.curves(result),
            "config": config,
            "command": command,
            "withheld": structures.withheld or not result.model.publish_structures,
            "threshold": diagnostics.threshold_in_words(result),
            "training": training_table(board, result) if result.training else None,
            "series": series.get(result.model.name),
            "errors": diagnostics.error_plot(board, result),
        }


def _telling(section: Section) -> tuple[bool, bool, int, int]:
    """How much a task tells of a model's errors: most if it has real structures of many families, none trained on."""
    board = section["board"]
    fair = not board.exposure(section["result"]).trained_on_test_rnas
    return has_real_structures(board), fair, len(board.widest.families.name), len(board.ids)
