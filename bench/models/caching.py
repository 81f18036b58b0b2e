"""What a model gives, kept by sequence, so that tasks and folds share them."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np

from bench.cache import ArrayCache, Arrays
from bench.hashing import digest
from bench.models.base import Answer, Context, Predictor
from bench.structure import Prediction, Query

Value = TypeVar("Value")


def output_cache(inputs: dict[str, str], *others: str, since: float = 0.0) -> ArrayCache:
    """What a model has given for each sequence, in any job with these inputs. `others` also decide its answers."""
    key = digest([inputs["protocol"], inputs["model"], inputs["revision"], *others])
    return ArrayCache("outputs", key, since=since)


@dataclass
class CachedPredictor:
    model: Predictor
    cache: ArrayCache

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        compute = partial(predict_with_progress, self.model, context=context)  # stored answers would flatter the rate
        return through_cache(self.cache, queries, compute, _pack_answer, _unpack_answer)


def predict_with_progress(model: Predictor, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
    for done, answer in enumerate(model.predict(queries, context), 1):
        context.progress("predicting", done, len(queries))
        yield answer


def _pack_answer(answer: Answer) -> Arrays | None:
    """A failure is not kept: its cause may pass."""
    if not isinstance(answer, Prediction):
        return None
    return {name: np.asarray(array) for name, array in vars(answer).items() if array is not None}


def _unpack_answer(stored: Arrays) -> Answer:
    known = {field.name for field in dataclasses.fields(Prediction)}  # NumPy 2.0 stores its own options too
    fields: dict[str, Any] = {
        name: array if array.ndim else array.item() for name, array in stored.items() if name in known
    }
    return Prediction(**fields)


def through_cache(
    cache: ArrayCache,
    queries: Sequence[Query],
    compute: Callable[[Sequence[Query]], Iterable[Value]],
    pack: Callable[[Value], Arrays | None],
    unpack: Callable[[Arrays], Value],
) -> Iterator[Value]:
    """Each query's value, in order. Each sequence that the cache lacks is computed once, and stored at once."""
    keys = [query.key for query in queries]
    missing: dict[str, Query] = {}
    for key, query in zip(keys, queries, strict=True):
        if key not in cache:
            missing.setdefault(key, query)
    computed = iter(compute(list(missing.values())) if missing else ())
    failures: dict[str, Value] = {}
    for key, query in zip(keys, queries, strict=True):
        if missing.pop(key, None):
            value = next(computed)
        elif key in failures:
            value = failures[key]
        elif (stored := cache.load(key)) is not None:
            yield unpack(stored)
            continue
        else:  # damaged, or the cache cannot be written
            value = next(iter(compute([query])))
        if (arrays := pack(value)) is None:
            failures[key] = value
        else:
            cache.save(key, arrays, compress="probabilities" in arrays)
        yield value
