"""Writing the site's pages, data and downloads into a folder."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from pydantic_core import to_json

from bench.analysis.board import Board
from bench.analysis.groups import TINY
from bench.analysis.views import MEANS
from bench.report import links
from bench.report.figures.arcs import KEY
from bench.report.sections.leak_filters import leak_filters
from bench.report.structures import Structures, deflated
from bench.report.table_rows import model_name, table_rows
from bench.results.store import Store
from bench.tables import FORMATS, Table, render
from bench.tables.columns import TableRow
from bench.wording import notes, numbers

_PACKAGE = Path(__file__).parents[1]
# setup.py copies the templates into a wheel. An editable install reads them where they are, in the clone.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


def environment() -> Environment:
    """Every value is escaped, and one that is missing is an error."""
    loader = FileSystemLoader(TEMPLATES)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@dataclass(frozen=True)
class Download:
    """A table whose files the site holds. parts/table.html shows it, with links to them."""

    table: Table
    stem: str  # the files' path in the site, less the extension

    @property
    def file_name(self) -> str:
        """What it is saved as: tasks/atlas/tables/metrics becomes atlas-metrics."""
        *folders, name = PurePosixPath(self.stem).parts
        return f"{folders[1]}-{name}" if folders[:1] == ["tasks"] else name


ROOM_FOR_PARTS = 300_000  # letters of HTML in one page

_LATE_PART = Markup('<div class="part" data-part="{}"><noscript>This part needs JavaScript.</noscript></div>')


class Writer:
    """Each page's writer gets this. `shared` values reach every template."""

    def __init__(self, folder: Path, boards: Sequence[Board] = (), store: Store | None = None, **shared: Any) -> None:
        self.folder = folder
        self.boards = list(boards)
        self.store = store or Store(folder)
        self._structures: dict[str, Structures] = {}
        self._room = ROOM_FOR_PARTS
        self.templates = environment()
        self.templates.globals |= {
            "numbers": numbers,
            "task_size": notes.task_size,
            "mean_explained": notes.mean_explained,
            "means": MEANS,
            "links": links,
            "formats": FORMATS.values(),
            "zip": zip,
            "arc_verdicts": KEY,
            "later": self._later,
            "table_rows": table_rows,
            "named_model": model_name,
            "leak_filters": leak_filters,
            "too_few": TINY,
        }
        self.templates.globals |= {"boards": self.boards, **shared}
        self.templates.filters |= {"number": numbers.number, "signed": numbers.signed, "count": "{:,}".format}

    def structures(self, board: Board) -> Structures:
        if board.name not in self._structures:
            self._structures[board.name] = Structures(board, self.store)
        return self._structures[board.name]

    def file(self, path: str, data: bytes) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)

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
        self.packed(path, deflated(str(html)))
        return _LATE_PART.format(path)

    def data(self, path: str, value: object) -> None:
        """For js/data.js. It is a script, since a page opened from file:// may not fetch JSON."""
        self._script(path, b"deliver", to_json([path, value], inf_nan_mode="null").replace(b"<", rb"\u003c"))

    def packed(self, path: str, data: bytes) -> None:
        """The same for what repeats itself, such as brackets and tables. `data` is `deflated`."""
        self._script(path, b"unpack", b'[%b,"%b"]' % (to_json(path), b64encode(data)))

    def _script(self, path: str, function: bytes, argument: bytes) -> None:
        self.file(path, b"bench.%b(%b);\n" % (function, argument))

    def downloads(self, stem: str, table: Table, *, shown: bool = True) -> Download:
        """Write a table in each format. From the script, js/downloads.js saves its rows as they are `shown`."""
        documents = {one.extension: one.write(table) for one in FORMATS.values()}
        for extension, document in documents.items():
            self.file(f"{stem}.{extension}", str(document).encode())
        if shown:
            self.packed(f"{stem}.js", deflated({name: vars(one) for name, one in documents.items()}))
        return Download(table, stem)

    def long_form(self, stem: str, rows: Sequence[TableRow], shown: Download) -> None:
        """For scripts: a table's CSV and JSON with one value to a row, beside its LaTeX as it is shown."""
        table = Table.plain(rows)
        for format in ("csv", "json"):
            self.file(f"{stem}.{format}", render(table, format).encode())
        self.file(f"{stem}.tex", (self.folder / f"{shown.stem}.tex").read_bytes())
