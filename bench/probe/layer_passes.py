"""Every layer of an encoder for two passes: one to fit each layer's reduction, and one to apply them.

Each layer is a job of its own. The first job to need a pass makes it for all of them, under a lock, and the others
find its work in the cache. If the cache cannot be written, each job still has its own layer in memory.
"""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict

import numpy as np
from filelock import FileLock, Timeout

from bench.blocks import in_blocks
from bench.cache import ArrayCache
from bench.errors import UserError
from bench.hashing import digest
from bench.models.base import Context
from bench.models.encoders.huggingface import HuggingFace
from bench.models.encoders.threads import torch_map
from bench.probe.probe import Probe
from bench.probe.reduction import BLOCK_ROWS, Reduction, Sums
from bench.probe.settings import ProbeSettings
from bench.structure import Floats, Query

_WORK_PER_SAVE = 20  # the first pass saves its sums once it has worked this many times as long as a save takes


class SharedPasses:
    """One job's view of the sweep. `cache(*folders)` is a place shared by the layers, for these training RNAs."""

    def __init__(self, model: HuggingFace, train: Sequence[Query], cache: Callable[..., ArrayCache], context: Context):
        self.model, self.cache = model, cache
        self.layers = model.swept_layers()
        self.own = self.layers[0]
        self._features: dict[str, Floats] = {}
        with self._locked(context):
            self.reduction = self._stored_reduction(self.own) or self._first_pass(train, context)

    def features(self, queries: Sequence[Query], context: Context) -> list[Floats]:
        """The reduced embeddings of this job's layer."""
        wanted = {query.sequence: query for query in queries if query.sequence not in self._features}
        if wanted:
            cache = self._feature_cache(self.own, self.reduction)
            with self._locked(context):
                for sequence in wanted:
                    if stored := cache.load(digest(sequence)):
                        self._features[sequence] = stored["x"]
                if missing := [query for query in wanted.values() if query.sequence not in self._features]:
                    self._second_pass(missing, context)
        return [self._features[query.sequence] for query in queries]

    def _first_pass(self, train: Sequence[Query], context: Context) -> Reduction:
        layers = [layer for layer in self.layers if not self._stored_reduction(layer)]
        sums = {layer: saved for layer in layers if (saved := self._stored_sums(layer))}
        summed = min(sums[layer].count if layer in sums else 0 for layer in layers)  # nucleotides
        first = int(np.searchsorted(np.cumsum([len(query.sequence) for query in train]), summed, side="right"))

        def add(item: tuple[int, Sequence[Floats]]) -> None:
            layer, embeddings = item
            sums[layer] = sums.get(layer) or Sums.starting_at(embeddings[0])
            if sums[layer].count == summed:  # or else it was saved later than the others, and has these already
                sums[layer].add(embeddings)

        next_save = 0.0
        embedded = self._embed(train, first, layers, "pass 1 of 2", context)
        for block in in_blocks(embedded, lambda rna: len(rna[0]), BLOCK_ROWS):
            list(torch_map(add, zip(layers, zip(*block, strict=True), strict=True), context.threads))
            summed += sum(len(rna[0]) for rna in block)
            block.clear()  # before the next one is gathered
            if (start := time.monotonic()) >= next_save:
                for layer in layers:
                    arrays = {name: np.asarray(value) for name, value in vars(sums[layer]).items()}
                    self.cache("sums").save(str(layer), arrays)
                next_save = time.monotonic() + _WORK_PER_SAVE * (time.monotonic() - start)
        reductions = list(torch_map(lambda layer: sums[layer].reduction(), layers, context.threads))
        for layer, reduction in zip(layers, reductions, strict=True):
            self.cache("reductions").save(str(layer), asdict(reduction))
        shutil.rmtree(self.cache("sums").folder, ignore_errors=True)
        return reductions[0]

    def _second_pass(self, queries: Sequence[Query], context: Context) -> None:
        reductions = {layer: stored for layer in self.layers if (stored := self._stored_reduction(layer))}
        reductions[self.own] = self.reduction
        caches = {layer: self._feature_cache(layer, reduction) for layer, reduction in reductions.items()}
        layers = sorted(reductions, key=lambda layer: layer == self.own)  # once its own is saved, all are
        for query, embeddings in zip(queries, self._embed(queries, 0, layers, "pass 2 of 2", context), strict=True):
            for layer, embedding in zip(layers, embeddings, strict=True):
                reduced = reductions[layer](embedding)
                caches[layer].save(digest(query.sequence), {"x": reduced})
                if layer == self.own:
                    self._features[query.sequence] = reduced

    def _embed(
        self, queries: Sequence[Query], first: int, layers: list[int], note: str, context: Context
    ) -> Iterator[list[Floats]]:
        rest = queries[first:]
        embedded = self.model.embed_layers(rest, layers, context) if rest else ()
        for done, (query, embeddings) in enumerate(zip(rest, embedded, strict=True), first + 1):
            if not all(np.isfinite(embedding).all() for embedding in embeddings):
                raise UserError(f"the embedding of {query.id!r} holds NaN or infinity")
            context.progress(f"{len(layers)} layers, {note}", done, len(queries))
            yield embeddings

    def _stored_reduction(self, layer: int) -> Reduction | None:
        stored = self.cache("reductions").load(str(layer))
        return Reduction(**stored) if stored else None

    def _stored_sums(self, layer: int) -> Sums | None:
        stored = self.cache("sums").load(str(layer))
        return Sums(stored["origin"], int(stored["count"]), stored["total"], stored["products"]) if stored else None

    def _feature_cache(self, layer: int, reduction: Reduction) -> ArrayCache:
        return self.cache(f"layer{layer}-{reduction.fingerprint()}")

    @contextmanager
    def _locked(self, context: Context) -> Iterator[None]:
        lock = FileLock(self.cache().folder / "lock")
        with suppress(OSError):  # a cache that cannot be written is shared with no one
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=1)
                except Timeout:
                    context.progress("waiting for another layer's job to make the passes", 0, 1)
        try:
            yield
        finally:
            lock.release()


class SweptProbe(Probe):
    """The probe on one layer of a sweep. It scores as it would on that layer alone."""

    def __init__(self, sweep: SharedPasses, settings: ProbeSettings) -> None:

        super().__init__(sweep.model, settings)
        self.sweep = sweep

    def _fit_reduction(self, train: Sequence[Query], context: Context) -> Reduction:
        return self.sweep.reduction

    def _features(self, queries: Sequence[Query], context: Context) -> Iterable[Floats]:
        return self.sweep.features(queries, context)
