"""Writing the site's pages, data and downloads into a folder."""

import gzip
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from pydantic_core import to_json

from bench.analysis.board import Board
from bench.analysis.breakdowns import TINY
from bench.report import links, table_rows
from bench.report.figures.arcs import KEY
from bench.report.sections.leak_filters import leak_filters
from bench.report.structures import Structures
from bench.results.store import Store
from bench.tables import FORMATS, Table, render
from bench.wording import notes, numbers

_PACKAGE = Path(__file__).parents[1]
# setup.py copies the templates into a wheel. An editable install reads them where they are, in the clone.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
ROOM_FOR_PARTS = 300_000  # letters of HTML in one page

_LATE_PART = Markup('<div class="part" data-part="{}"><noscript>This part needs JavaScript.</noscript></div>')


def environment() -> Environment:
    """Every value is escaped, and one that is missing is an error."""
    loader = FileSystemLoader(TEMPLATES)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@cache
def lone_template(name: str) -> Template:
    """One that is rendered outside the site. Compiling it takes far longer than rendering it."""
    return environment().get_template(name)


class Download(NamedTuple):
    """A table whose files the site holds. parts/table.html shows it, with links to them."""

    table: Table
    stem: str  # the files' path in the site, less the extension
    file_name: str  # what it is saved as


class Writer:
    """Each page's writer gets this. `shared` values reach every template."""

    def __init__(self, folder: Path, boards: Sequence[Board] = (), store: Store | None = None, **shared: Any) -> None:
        self.folder, self.boards, self.store = folder, list(boards), store or Store(folder)
        self.structures: Callable[[Board], Structures] = cache(lambda board: Structures(board, self.store))
        self._make_folder = cache(lambda name: (folder / name).mkdir(parents=True, exist_ok=True))
        self._room = ROOM_FOR_PARTS
        self.templates = environment()
        self.templates.globals |= shared | {
            "boards": self.boards,
            "numbers": numbers,
            "wording": notes,
            "links": links,
            "formats": FORMATS.values(),
            "zip": zip,
            "arc_verdicts": KEY,
            "later": self._later,
            "html": table_rows,
            "leak_filters": leak_filters,
            "too_few": TINY,
        }
        self.templates.filters |= {"number": numbers.number, "count": "{:,}".format}

    def file(self, path: str, data: bytes) -> None:
        self._make_folder(path.rpartition("/")[0])
        with open(f"{self.folder}/{path}", "wb") as file:  # a site has thousands, and pathlib is slower
            file.write(data)

    def page(self, path: str, template: str, **values: Any) -> None:
        self._room = ROOM_FOR_PARTS
        html = self.templates.get_template(template).render(root="../" * path.count("/"), path=path, **values)
        self.file(path, html.encode())

    @pass_context
    def _later(self, page: Context, name: str, *, shown: bool, caller: Callable[[], str]) -> Markup:
        """`{% call later(name, shown=...) %}`: a part of a page, which js/parts.js loads when it comes into view.

        One that is `shown` as the page opens stays in it, until the page is full.
        """
        html = caller()
        self._room -= len(html) if shown else 0
        if shown and self._room >= 0:
            return Markup(html)
        path = f"{page['path'].removesuffix('.html')}.parts/{links.slug(name)}.js"
        self.data(path, str(html))
        return _LATE_PART.format(path)

    def plain_data(self, path: str, value: object) -> None:
        """For js/data.js, as a script, since a page opened from file:// may not fetch JSON.

        Ids and sequences are written so, for whoever searches a site or its history for what should be private.
        """
        self.file(path, b"bench.deliver(%b);\n" % to_json([path, value]).replace(b"<", rb"\u003c"))

    def data(self, path: str, value: object) -> None:
        """The same, compressed. NaN becomes null."""
        self.gzipped(path, gzip.compress(to_json(value, inf_nan_mode="null"), 1, mtime=0))

    def gzipped(self, path: str, data: bytes) -> None:
        self.file(path, b'bench.unpack([%b,"%b"]);\n' % (to_json(path), b64encode(data)))

    def downloads(self, name: str, table: Table, board: Board | None = None, *, shown: bool = True) -> Download:
        """Write a table in each format. A task's goes by its name among that task's tables, and any other by its path.

        From the script, js/downloads.js saves its rows as they are `shown`.
        """
        stem = links.task_path(board, f"tables/{name}") if board else name
        documents = {one.extension: one.write(table) for one in FORMATS.values()}
        for extension, document in documents.items():
            self.file(f"{stem}.{extension}", str(document).encode())
        if shown:
            self.data(f"{stem}.js", {extension: vars(document) for extension, document in documents.items()})
        *folders, last = stem.split("/")
        return Download(table, stem, f"{folders[1]}-{last}" if stem.startswith("tasks/") else last)

    def long_form(self, name: str, rows: Sequence[dict[str, Any]], shown: Download) -> None:
        """For scripts, beside a table that is `shown`: CSV and JSON with one value to a row, and that table's LaTeX."""
        stem, table = f"{shown.stem.rpartition('/')[0]}/{name}", Table.plain(rows)
        for format in ("csv", "json"):
            self.file(f"{stem}.{format}", render(table, format).encode())
        self.file(f"{stem}.tex", (self.folder / f"{shown.stem}.tex").read_bytes())
