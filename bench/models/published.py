"""Predictions that other groups have published, read from their repositories at pinned commits."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import PrivateAttr

from bench.data.sources import COMMITS, Sources, upstream_hashes
from bench.errors import Unavailable
from bench.models.base import Answer, Context, Model
from bench.models.predictions import Imported, answers_from
from bench.structure import Query, ReadOptions
from bench.structure.reader import read_files

_LLM_FOLDERS = {
    "atlas": "bpRNA",
    "bprna-ts0": "bpRNA",
    "bprna-new": "bpRNA_new",
    "archiveii-kfold": "ArchiveII_kfold",
    "archiveii-family": "ArchiveII_famfold",
}


class Published(Imported):
    repository: Literal["sinc-lab/rna-llm-folding", "sinc-lab/sincFold"]
    method: str  # the authors' name for it
    supervised: bool = True  # trained by its authors on the task's own training split

    _files: list[str] = PrivateAttr(default_factory=list)
    _sources: Sources = PrivateAttr(default_factory=Sources)

    @property
    def protocol(self) -> Literal["published"]:
        return "published"

    def for_task(self, task: str, sources: Sources) -> Model:
        if self.repository == "sinc-lab/sincFold":
            pattern = "TR0-TS0.csv" if _LLM_FOLDERS.get(task) == "bpRNA" else None
        else:
            pattern = f"{_LLM_FOLDERS[task]}/{self.method}[/_]*" if task in _LLM_FOLDERS else None
        files = [name for name in upstream_hashes() if fnmatchcase(name, f"{self.repository}/results/{pattern}")]
        if not files:
            raise Unavailable("no predictions were published for this task")
        split = "ArchiveII's training folds" if task.startswith("archiveii") else "bpRNA TR0"
        model = self.model_copy(update={"training_data": self.training_data + ([split] if self.supervised else [])})
        model._files, model._sources = files, sources
        return model

    def fingerprint(self) -> str:
        return f"{self.repository}@{COMMITS[self.repository]}"

    def predict(self, queries: Sequence[Query], context: Context) -> list[Answer]:
        options = ReadOptions(select={"method": self.method} if self.repository == "sinc-lab/sincFold" else {})
        records = read_files(map(self._sources.upstream, self._files), self.repository, options)
        return answers_from(records, queries, self.repository)
