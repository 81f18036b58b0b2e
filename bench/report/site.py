"""`bench build-site`: every page, from the results folder."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from threadpoolctl import threadpool_limits

from bench.analysis.sources import read_boards
from bench.report.output import replacing
from bench.report.pages import (
    breakdowns,
    comparison,
    explorer,
    generalisation,
    language_models,
    leaderboard,
    methods,
    models,
    overview,
)
from bench.report.writer import TEMPLATES, Writer
from bench.results.reference import StoreWithReference
from bench.results.schema import Result
from bench.results.store import Store

# The navigation: each page's file and label. Each task has the second set in its folder.
SITE_PAGES = {
    "index.html": "Overview",
    "models.html": "Models",
    "language-models.html": "Language models",
    "generalisation.html": "Generalisation",
    "methods.html": "Methods",
}
TASK_PAGES = {
    "index.html": "Leaderboard",
    "breakdowns.html": "Breakdowns",
    "compare.html": "Compare",
    "rnas.html": "RNAs",
}


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """The collector would spend a tenth of the build rescanning results that stay alive to its end."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.freeze()  # with the next line, it ages everything, which spares the first collection a full scan
            gc.unfreeze()
            gc.enable()


@contextmanager
def _meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """While the block runs, a copy of this process does the work. A fresh one would have to read every result again.

    Where a process cannot be copied safely, or if the copy fails, the work is done here, and any error is raised here.
    """
    helper = os.fork() if sys.platform == "linux" and threading.active_count() == 1 else None
    if helper == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    try:
        yield
    finally:
        undone = helper is None or os.waitpid(helper, 0)[1]
    if undone:
        work()


@_without_collecting_garbage()
def build(store: Store, out: Path, *, with_reference: bool, restrict: Callable[[list[Result]], list[Result]]) -> Path:
    """Returns the path of the first page. `restrict` takes out of the results what must not be shown."""
    if with_reference:
        store = StoreWithReference(store.root)
    tasks = read_boards(store, with_reference=with_reference, restrict=restrict)
    # The bootstraps' products are small, and a BLAS's idle threads would spin on the core that the other half needs.
    with threadpool_limits(1), replacing(out, store) as folder:
        site = Writer(folder, tasks, store, site_pages=SITE_PAGES, task_pages=TASK_PAGES)
        with _meanwhile(lambda: _write_task_tables(site)):  # the two halves take about as long
            for board in tasks:
                explorer.write(site, board)
                comparison.write(site, board)
            for page in (overview, models, language_models, generalisation, methods):
                page.write(site)
            write_assets(site)
    return out / "index.html"


def _write_task_tables(site: Writer) -> None:
    for board in site.boards:
        for page in (leaderboard, breakdowns):
            page.write(site, board)


def write_assets(site: Writer) -> None:
    site.file(".nojekyll", b"")
    site.file("assets/site.css", b"\n".join(path.read_bytes() for path in sorted((TEMPLATES / "css").glob("*.css"))))
    for path in (TEMPLATES / "js").glob("*.js"):
        site.file(f"assets/{path.name}", path.read_bytes())
    site.file("assets/plotly.min.js", (files("plotly") / "package_data" / "plotly.min.js").read_bytes())
