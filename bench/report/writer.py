"""Writing the site's pages, data and downloads into a folder."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bench.report import downloads, links, text

TEMPLATES = Path(str(files("bench.templates")))


class Writer:
    def __init__(self, folder: Path, **shared: Any) -> None:
        self.folder = folder
        self.templates = Environment(
            loader=FileSystemLoader(TEMPLATES),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.globals |= {"text": text, "links": links, **shared}
        self.templates.filters |= {"number": text.number, "signed": text.signed, "count": "{:,}".format}

    def file(self, path: str, data: bytes) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)

    def page(self, path: str, template: str, **values: Any) -> None:
        html = self.templates.get_template(template).render(root="../" * path.count("/"), path=path, **values)
        self.file(path, html.encode())

    def data(self, path: str, value: object) -> None:
        self.file(path, downloads.as_script(path, value))

    def table(self, stem: str, caption: str, rows: downloads.Rows) -> str:
        """Write a table in each format. Returns `stem`, for the links."""
        self.file(f"{stem}.csv", downloads.as_csv(rows))
        self.file(f"{stem}.json", downloads.as_json(rows))
        self.file(f"{stem}.tex", downloads.as_latex(rows, caption))
        return stem
