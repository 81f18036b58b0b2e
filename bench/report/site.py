"""`bench build-site`: every page, from the results folder."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from bench.analysis.sources import read_boards
from bench.report.output import replacing
from bench.report.pages.navigation import SITE_PAGES, TASK_PAGES
from bench.report.writer import TEMPLATES, Writer
from bench.results.reference import StoreWithReference
from bench.results.schema import Result
from bench.results.store import Store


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
def build(
    store: Store, out: Path, *, with_reference: bool = False, restrict: Callable[[list[Result]], list[Result]] = list
) -> Path:
    """Returns the path of the first page. `restrict` takes out of the results what must not be shown."""
    if with_reference:
        store = StoreWithReference(store.root)
    tasks = read_boards(store, with_reference=with_reference, restrict=restrict)
    with replacing(out, store) as folder:
        site = Writer(folder, tasks, store, site_pages=SITE_PAGES, task_pages=TASK_PAGES)
        for board in tasks:
            for task_page in TASK_PAGES:
                task_page.write(site, board)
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
