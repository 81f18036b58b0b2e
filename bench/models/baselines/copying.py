"""Copying the structure of the nearest training RNA: what a lookup scores, with nothing learned."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Annotated, ClassVar

from pydantic import Field, PositiveInt, PrivateAttr

from bench.cache import ArrayCache
from bench.data.homology import CANDIDATES, MATCH, alignment_score, copied_pairs
from bench.data.nearest import nearest
from bench.data.tasks import Task
from bench.hashing import digest
from bench.models.base import Answer, Context, Fit, Model, Terms
from bench.models.baselines.vienna import Rnafold, vienna_version
from bench.models.caching import CachedPredictor
from bench.structure import Prediction, Query, Rna

QUERIES_AT_ONCE = 1024  # between two reports of progress

# Processor time for each pair of bases that is compared, as measured on bpRNA.
_SEARCH_SECONDS = 1.5e-11
_ALIGN_SECONDS = 8e-8
_FOLD_SECONDS = 8e-7


class Copying(Model):
    cached: ClassVar[bool] = False

    # Where the best alignment scores no more than this share of a perfect one, RNAfold's structure is given instead.
    fold_below: Annotated[float, Field(le=1)] | None = None
    max_length: PositiveInt = 5000

    _templates: Sequence[Rna] = PrivateAttr(())

    def terms(self) -> Terms:
        return Terms("predictor", "pool", splits_by_rna=True)

    def fingerprint(self) -> str:
        return "" if self.fold_below is None else vienna_version()

    def set_up(self, context: Context) -> None:
        context.packages["biopython"] = version("biopython")

    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        self._templates = train
        return Fit(backend="lookup", seconds=0.0)

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        known = [rna.sequence for rna in self._templates]
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some = queries[start : start + QUERIES_AT_ONCE]
            found = nearest([query.sequence for query in some], known, CANDIDATES, threads=context.threads)
            for query, indices in zip(some, found.indices, strict=True):
                yield self._answer(query, [self._templates[index] for index in indices], context)

    def _answer(self, query: Query, candidates: list[Rna], context: Context) -> Answer:
        scores = [alignment_score(candidate, query.sequence) for candidate in candidates]
        if self.fold_below is None or max(scores) / (MATCH * len(query.sequence)) > self.fold_below:
            best = candidates[scores.index(max(scores))]
            return Prediction(copied_pairs(best, query.sequence), copied_from=best.id)
        # Unlike a copy, a fold depends on the sequence alone, so tasks and folds share it.
        folded = ArrayCache("outputs", digest(["folded", vienna_version()]), since=context.fresh_since)
        return next(CachedPredictor(Rnafold(kind="rnafold"), folded).predict([query], Context()))


def expected_seconds(task: Task) -> float:
    """Roughly the processor time of both copying baselines on a task, if every test RNA has to be folded."""
    searched = sum(_bases(fold.test) * _bases(fold.pool) for fold in task.folds)
    squares = sum(len(rna.sequence) ** 2 for rna in task.test)
    return 2 * (_SEARCH_SECONDS * searched + _ALIGN_SECONDS * squares) + _FOLD_SECONDS * squares


def _bases(rnas: Sequence[Rna]) -> int:
    return sum(len(rna.sequence) for rna in rnas)
