"""The site's pages. Each is declared here once; the build and the navigation both read these lists."""

from collections.abc import Callable
from typing import NamedTuple

from bench.report.pages.breakdowns import write_breakdowns
from bench.report.pages.comparison import write_comparison
from bench.report.pages.explorer import write_explorer
from bench.report.pages.generalisation import write_generalisation
from bench.report.pages.language_models import write_language_models
from bench.report.pages.leaderboard import write_leaderboard
from bench.report.pages.methods import write_methods
from bench.report.pages.models import write_models
from bench.report.pages.overview import write_overview


class Page(NamedTuple):
    file: str
    label: str
    write: Callable[..., None]


SITE_PAGES = [
    Page("index.html", "Overview", write_overview),
    Page("models.html", "Models", write_models),
    Page("language-models.html", "Language models", write_language_models),
    Page("generalisation.html", "Generalisation", write_generalisation),
    Page("methods.html", "Methods", write_methods),
]
# One for each task, in the task's folder. These are written from its board.
TASK_PAGES = [
    Page("index.html", "Leaderboard", write_leaderboard),
    Page("breakdowns.html", "Breakdowns", write_breakdowns),
    Page("compare.html", "Compare", write_comparison),
    Page("rnas.html", "RNAs", write_explorer),
]
