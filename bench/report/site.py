"""`bench build-site`: every page, from the results folder."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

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


class Page(NamedTuple):
    file: str
    label: str  # in the navigation
    write: Callable[..., None]


SITE_PAGES = [
    Page("index.html", "Overview", overview.write),
    Page("models.html", "Models", models.write),
    Page("language-models.html", "Language models", language_models.write),
    Page("generalisation.html", "Generalisation", generalisation.write),
    Page("methods.html", "Methods", methods.write),
]
TASK_PAGES = [  # each task has these in its folder
    Page("index.html", "Leaderboard", leaderboard.write),
    Page("breakdowns.html", "Breakdowns", breakdowns.write),
    Page("compare.html", "Compare", comparison.write),
    Page("rnas.html", "RNAs", explorer.write),
]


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


@_without_collecting_garbage()
def build(store: Store, out: Path, *, with_reference: bool, restrict: Callable[[list[Result]], list[Result]]) -> Path:
    """Returns the path of the first page. `restrict` takes out of the results what must not be shown."""
    if with_reference:
        store = StoreWithReference(store.root)
    tasks = read_boards(store, with_reference=with_reference, restrict=restrict)
    with replacing(out, store) as folder:
        site = Writer(folder, tasks, store, site_pages=SITE_PAGES, task_pages=TASK_PAGES)
        for board in tasks:
            for page in TASK_PAGES:
                page.write(site, board)
        for page in SITE_PAGES:
            page.write(site)
        write_assets(site)
    return out / "index.html"


def write_assets(site: Writer) -> None:
    site.file(".nojekyll", b"")
    site.file("assets/site.css", b"\n".join(path.read_bytes() for path in sorted((TEMPLATES / "css").glob("*.css"))))
    for path in (TEMPLATES / "js").glob("*.js"):
        site.file(f"assets/{path.name}", path.read_bytes())
    site.file("assets/plotly.min.js", (files("plotly") / "package_data" / "plotly.min.js").read_bytes())
