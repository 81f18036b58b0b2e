"""Predictions that other groups have published, read from their repositories at pinned commits."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, PositiveInt, PrivateAttr

from bench.data.published import PublishedSet, find_set, published_sets
from bench.data.sources import Sources, pinned
from bench.errors import Unavailable, unknown
from bench.models.base import Answer, Context, Model, Terms
from bench.models.gate.files import matched_answers
from bench.reading.options import PredictionOptions
from bench.settings import Settings
from bench.structure import Query
from bench.structure.pairs import MAX_LENGTH


def _declared(repository: str) -> str:
    known = {one.repository for one in published_sets()}
    if repository not in known:
        raise ValueError(unknown("repository", repository, known))
    return repository


Repository = Annotated[str, AfterValidator(_declared)]


class Source(Settings):
    """One group's predictions with a model, and the credit that goes with them."""

    repository: Repository  # these five replace the model's own keys, on the tasks that this source covers
    method: str  # its authors' name for the model
    description: str = ""  # of their run
    citation: str = ""  # of their predictions
    licence: str = ""  # of their predictions


class Published(Model):
    cached: ClassVar[bool] = False
    unkeyed = frozenset({"also"})

    repository: Repository  # one of the pinned repositories, as owner/name
    method: str  # the authors' name for it
    supervised: bool = True  # trained by its authors on the task's own training split
    also: list[Source] = []  # other groups' predictions with the same model, for other tasks
    max_length: PositiveInt = MAX_LENGTH

    _found: tuple[Source, PublishedSet] | None = PrivateAttr(None)
    _sources: Sources = PrivateAttr(default_factory=Sources)

    def terms(self) -> Terms:
        return Terms("published", "pool" if self.supervised else None, imported_runs=1)

    def for_task(self, task: str, sources: Sources) -> Model:
        """With the description, citation and licence of whichever source covers the task."""
        for source in [Source(**self.model_dump(include=set(Source.model_fields))), *self.also]:
            if published := find_set(source.repository, source.method, task):
                credit = source.model_dump(exclude={"repository", "method"})
                trained_on = [published.trained_on] if self.supervised else []
                model = self.model_copy(update=credit | {"training_data": self.training_data + trained_on})
                model._found, model._sources = (source, published), sources
                return model
        raise Unavailable("no predictions were published for this task")

    def fingerprint(self) -> str:
        repository = self._found[0].repository if self._found else self.repository
        from_another = f" {self._found[0].method}" if self._found and repository != self.repository else ""
        return f"{pinned(repository)}{from_another}"

    def describe(self) -> dict[str, Any]:
        described = super().describe()
        del described["settings"]["also"]
        described["settings"] |= self._found[0].model_dump(include={"repository", "method"}) if self._found else {}
        return described

    def predict(self, queries: Sequence[Query], context: Context) -> Iterable[Answer]:
        assert self._found, "for_task finds the files"
        source, published = self._found
        records = published.records(source.method, self._sources)
        return matched_answers(records, queries, source.repository, PredictionOptions())
