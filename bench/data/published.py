"""The sets of predictions that other groups have published, as published.toml declares them."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from bench.data.sources import Sources, pinned_files
from bench.reading.options import Field, ReadOptions
from bench.reading.reader import read_files
from bench.reading.record import Record


@dataclass(frozen=True)
class PublishedSet:
    repository: str
    tasks: list[str]
    files: list[str]
    trained_on: str = ""
    method_column: str | None = None
    columns: dict[Field, str] = field(default_factory=dict)

    def records(self, method: str, sources: Sources) -> list[Record]:
        options = ReadOptions(
            select={self.method_column: method} if self.method_column else {},
            columns={key: column.format(method=method) for key, column in self.columns.items()},
        )
        return read_files(sources.upstream_files(self.files_of(method)), self.repository, options)

    def files_of(self, method: str) -> list[str]:
        return pinned_files(*(f"{self.repository}/{pattern.format(method=method)}" for pattern in self.files))


@cache
def published_sets() -> list[PublishedSet]:
    declared = tomllib.loads(files("bench.data").joinpath("published.toml").read_text(encoding="utf-8"))
    return [PublishedSet(**table) for table in declared["sets"]]


def find_set(repository: str, method: str, task: str) -> PublishedSet | None:
    for one in published_sets():
        if one.repository == repository and task in one.tasks and one.files_of(method):
            return one
    return None
