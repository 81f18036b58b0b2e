"""`bench build-site`: every page, from the results folder alone."""

from collections import defaultdict
from importlib.resources import files
from pathlib import Path

from bench.data.task_settings import BUILT_IN_TASKS
from bench.report import leaderboard, model_page
from bench.report.breakdowns import write_breakdowns
from bench.report.comparison import write_comparison
from bench.report.explorer import write_explorer
from bench.report.generalisation import write_generalisation
from bench.report.output import replacing
from bench.report.structures import load_structures
from bench.report.writer import TEMPLATES, Writer
from bench.results.board import Board, boards
from bench.results.store import Store


def _reading_order(board: Board) -> tuple[bool, int, str]:
    """A user's own tasks, the built-in ones, and last the demonstration."""
    built_in = list(BUILT_IN_TASKS)
    return board.task.demonstration, built_in.index(board.task.name) if board.task.name in built_in else -1, board.name


def build(store: Store, out: Path) -> Path:
    """Returns the path of the first page."""
    tasks = sorted(boards(store.results()), key=_reading_order)
    with replacing(out) as folder:
        site = Writer(folder, boards=tasks)
        sections = defaultdict(list)
        for board in tasks:
            structures = load_structures(board, store)
            leaderboard.write_leaderboard(site, board)
            write_breakdowns(site, board)
            write_comparison(site, board)
            write_explorer(site, board, structures)
            for result in board.results:
                sections[result.model.name].append(model_page.section(board, result, structures))
        for name, its_sections in sections.items():
            model_page.write_model_page(site, name, its_sections)
        gaps = write_generalisation(site, tasks, store)
        site.page("models.html", "models.html", sections=dict(sorted(sections.items())))
        site.page("methods.html", "methods.html")
        site.page("index.html", "overview.html", leaders=leaderboard.leaders, axis_for=leaderboard.axis_for, gaps=gaps)
        _write_assets(site)
    return out / "index.html"


def _write_assets(site: Writer) -> None:
    site.file(".nojekyll", b"")
    site.file("assets/site.css", b"\n".join(path.read_bytes() for path in sorted((TEMPLATES / "css").glob("*.css"))))
    for path in (TEMPLATES / "js").glob("*.js"):
        site.file(f"assets/{path.name}", path.read_bytes())
    site.file("assets/plotly.min.js", (files("plotly") / "package_data" / "plotly.min.js").read_bytes())
