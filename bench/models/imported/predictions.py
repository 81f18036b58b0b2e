"""Structures or pair probabilities predicted elsewhere."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, ClassVar

from pydantic import Discriminator, Field, PositiveInt, Tag

from bench.data.sources import Sources
from bench.errors import Unavailable, UserError
from bench.hashing import digest, digest_matches, slug
from bench.models.base import Answer, Context, Model, Terms
from bench.models.gate.files import read_answers
from bench.reading.file import File
from bench.reading.options import PredictionOptions
from bench.reading.walking import is_pipe, walk
from bench.settings import ConfigPath
from bench.structure import Query
from bench.structure.pairs import MAX_LENGTH

_Runs = Annotated[list[ConfigPath], Field(min_length=1)]
_Source = Annotated[
    Annotated[ConfigPath, Tag("one")] | Annotated[_Runs, Tag("runs")],
    Discriminator(lambda value: "runs" if isinstance(value, list | tuple) else "one"),
]
Paths = Annotated[
    Annotated[_Source, Tag("any task")] | Annotated[dict[str, _Source], Tag("by task")],
    Discriminator(lambda value: "by task" if isinstance(value, dict) else "any task"),
]


class Predictions(Model, PredictionOptions):
    cached: ClassVar[bool] = False
    checkpoint_key = "path"

    # A file, folder, glob or archive. A list holds several training runs, and a table one path or list for each task.
    path: Paths
    max_length: PositiveInt = MAX_LENGTH

    def for_task(self, task: str, sources: Sources) -> Model:
        if not isinstance(self.path, dict):
            return self
        if task not in self.path:
            raise Unavailable(f"its `path` names predictions only for {', '.join(self.path) or 'no task'}")
        return self.model_copy(update={"path": self.path[task]})

    def terms(self) -> Terms:
        if isinstance(self.path, dict):  # no task has chosen one yet
            return replace(super().terms(), imported_runs=1)
        return replace(super().terms(), imported_runs=len(self._runs), versioned=not any(map(is_pipe, self._runs)))

    def fingerprint(self) -> str:
        """The files' bytes and names. A pipe can be read only once, so it has none."""
        hashes = ["pipe" if is_pipe(path) else digest_matches(str(path), Path()) for path in self._runs]
        if None in hashes:
            raise UserError(f"{self._runs[hashes.index(None)]}: no such file or folder")
        return f"files {digest(hashes)}"

    def describe(self) -> dict[str, Any]:
        """Several runs are named from the folder that holds them all, since their last parts may be the same."""
        described = super().describe()
        if len(set(self._runs)) > 1:
            holder = os.path.commonpath([path.parent for path in self._runs])
            described["settings"]["path"] = [path.relative_to(holder).as_posix() for path in self._runs]
        return described

    def predict(self, queries: Sequence[Query], context: Context) -> Iterable[Answer]:
        """A threshold is chosen on a fold's own model, so then its predictions are told from the other folds'."""
        path, fold = self._runs[context.seed], context.fold
        if fold and any(_files(path, fold)):
            return read_answers(_files(path, fold), queries, f"{path}, fold {fold}", self)
        if fold and context.folds_overlap:
            raise UserError(
                f"{path}: each fold's own predictions, for its validation and test RNAs, must lie in a sub-folder with "
                f"its name, and there is none for fold {fold!r} (`bench export --folds` lists them)"
            )
        return read_answers(walk(path), queries, str(path), self)

    @property
    def _runs(self) -> list[Path]:
        assert not isinstance(self.path, dict), "for_task chooses the path"
        return self.path if isinstance(self.path, list) else [self.path]


def _files(path: Path, fold: str) -> Iterator[File]:
    """Those in a fold's folder or archive, which may be called `3`, `fold3`, `fold_3.zip` and so on."""

    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold()).removeprefix("fold")

    names = {plain(fold), plain(slug(fold))}
    for file in walk(path):
        holders = PurePosixPath(file.label.removeprefix(str(path))).parts[:-1]
        holders += (file.path.name,) if file.extension in (".npz", ".h5", ".hdf5") else ()
        if any(plain(name) in names or plain(name.partition(".")[0]) in names for name in holders):
            yield file
