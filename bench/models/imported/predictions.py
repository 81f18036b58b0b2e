"""Structures or pair probabilities predicted elsewhere."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, ClassVar

from pydantic import Discriminator, Field, PositiveInt, PrivateAttr, Tag

from bench.data.remembered import remembered_fingerprint
from bench.data.sources import Sources
from bench.data.tasks import Task
from bench.errors import Unavailable, UserError
from bench.hashing import digest, digest_stream, slug
from bench.models.base import Answer, Context, Model
from bench.models.gate.files import matched_answers
from bench.reading.file import File
from bench.reading.fingerprint import fingerprint
from bench.reading.matrix import Matrix
from bench.reading.options import PredictionOptions
from bench.reading.reader import read_predictions
from bench.reading.record import Record
from bench.reading.walking import walk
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


class Imported(Model):
    cached: ClassVar[bool] = False
    imported: ClassVar[bool] = True

    max_length: PositiveInt = MAX_LENGTH


class Predictions(Imported, PredictionOptions):
    path: Paths  # a list holds several training runs of one model

    _structures: dict[Path, Sequence[Record]] = PrivateAttr(default_factory=dict)  # as they were fingerprinted
    _by_fold: bool = PrivateAttr(False)

    @property
    def given_runs(self) -> int:
        return len(self._runs)

    def for_task(self, task: str, sources: Sources) -> Model:
        if isinstance(self.path, dict) and task not in self.path:
            raise Unavailable(f"its `path` names predictions only for {', '.join(self.path) or 'no task'}")
        model = self.model_copy(update={"path": self.path[task]} if isinstance(self.path, dict) else {})
        model._structures = {}
        for index, path in enumerate(model._runs):
            if path.resolve() in map(Path.resolve, model._runs[:index]):
                raise UserError(f"{path}: it is named twice, and would count as two training runs")
        return model

    def in_folds(self, task: Task) -> Model:
        """A threshold is chosen on a fold's own model, so its predictions have to be told from the other folds'."""
        if not self.validates_threshold or len(task.folds) < 2:
            return self
        lacking = [(path, fold) for path in self._runs for fold in task.folds if not any(_files(path, fold.name))]
        self._by_fold = not lacking
        tested = {rna.sequence for rna in task.test}
        if lacking and any(rna.sequence in tested for fold in task.folds for rna in fold.train):
            path, fold = lacking[0]
            raise UserError(
                f'{path}: threshold = "validation" needs each fold\'s own predictions, for its validation and test '
                f"RNAs, in a sub-folder with its name, and there is none for fold {fold.name!r} "
                "(`bench export --folds` lists them; or give the threshold as a number)"
            )
        return self

    def fingerprint(self) -> str:
        """Stands for the predictions alone, whatever their order and wherever they lie."""
        if self._by_fold:  # which folder each lies in matters too
            files = [[(str(file.path), digest_stream(file.open)) for file in walk(path)] for path in self._runs]
            return f"folds {digest(files)}"
        return ", ".join(remembered_fingerprint(path, self, partial(self._fingerprint, path)) for path in self._runs)

    def _fingerprint(self, path: Path) -> str:
        found = read_predictions(walk(path), str(path), self)
        if not isinstance(found[0], Matrix):  # which would keep its file open
            self._structures[path] = found
        return fingerprint(found)

    def predict(self, queries: Sequence[Query], context: Context) -> Iterable[Answer]:
        path = self._runs[context.seed]
        files = _files(path, context.fold) if self._by_fold else walk(path)
        label = f"{path}, fold {context.fold}" if self._by_fold else str(path)
        return matched_answers(self._structures.get(path) or read_predictions(files, label, self), queries, label, self)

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
