"""From any representation to the probe's 32 numbers a base, in two passes: one fits the reduction, one applies it.

Each layer or reading is a job of its own. The first job to need a pass makes it for all of them, under a lock, and the
others find its work in the cache. If the cache cannot be written, each job still has its own layer in memory.
A job's key leaves out library versions and hardware, so that a finished job stays finished on any machine. The keys
here do not: work that is still to be done never builds on what another version or device computed.
"""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import torch
from filelock import FileLock, Timeout

from bench.blocks import in_blocks
from bench.cache import ArrayCache, Arrays
from bench.errors import UserError
from bench.hashing import digest
from bench.machine import installed_version
from bench.models.base import Context, Model, Representation
from bench.models.caching import through_cache
from bench.models.encoders.hardware import torch_map, torch_pool
from bench.models.encoders.language_model import Layered, WithBases
from bench.models.encoders.tokens import TOKENIZER_LIBRARIES
from bench.probe.reduction import Reduction, Sums, in_double_precision
from bench.structure import Floats, Query

BLOCK_ROWS = 4096  # bases that are reduced, and stored, at once; other blocks would round differently
LIBRARIES = ("bench", "numpy", "scipy", "torch")
_SECONDS_BETWEEN_SAVES = 120  # of the first pass's sums, which can take half a gigabyte

Block = list[Query]
Value = TypeVar("Value")


class Passes:
    """For one job. `inputs` are the parts of its key."""

    def __init__(self, model: Model, train: Sequence[Query], inputs: dict[str, str], context: Context) -> None:
        self.model, self.train, self.context = model.model_copy(), train, context  # what it loads goes when this does
        self.layers, device = (model.layers(), model.hardware()) if isinstance(model, Layered) else ([-1], "cpu")
        self.own = self.layers[0]
        # One layer on a CPU costs less to read back than to compute again, for the second pass and for other folds.
        self.keeps_vectors = model.cached and len(self.layers) == 1 and device == "cpu"
        # Only our own two keys leave the passes the same. A plug-in's keys of those names may mean anything.
        shared = {"layer": isinstance(model, Layered), "with_bases": isinstance(model, WithBases)}
        settings = {name: value for name, value in model.identity().items() if not shared.get(name)}
        versions = list(map(installed_version, LIBRARIES + TOKENIZER_LIBRARIES))
        key = digest([settings, inputs["protocol"], inputs["revision"], device, versions])
        self.of_model = partial(ArrayCache, "layers", key, since=context.fresh_since)
        self.of_training = partial(self.of_model, inputs["training RNAs"])
        self.reductions: dict[int, Reduction] = {}
        self.widths: dict[int, tuple[int, ...]] = {}

    def features(self, *parts: Sequence[Query]) -> dict[Query, Floats]:
        """Of this job's layer. No block spans two parts, so an RNA's last digits do not depend on the other parts."""
        found: dict[Query, Floats] = {}
        with self._locked():
            if not self._reduction(self.own):
                self._first_pass()
            cache = self._feature_cache(self.own)
            for blocks in map(self._blocks, parts):
                stored = [self._load(cache, _key(block)) for block in blocks]
                computed = self._second_pass([block for block, one in zip(blocks, stored, strict=True) if not one])
                for block, one in zip(blocks, stored, strict=True):
                    ends = np.cumsum([len(query.sequence) for query in block])
                    found.update(zip(block, np.split(one["x"] if one else next(computed), ends[:-1]), strict=True))
            if counted := self.context.parameter_count:
                self.of_model().save("parameters", {"count": np.array(counted)})
            elif earlier := self.of_model().load("parameters"):
                self.context.parameter_count = int(earlier["count"])
        return found

    def _first_pass(self) -> None:
        layers = [layer for layer in self.layers if not self._reduction(layer)]
        blocks, unfinished = self._blocks(self.train), self.of_training("sums")
        saved = self._load(unfinished, digest(sorted(layers))) or {}
        done = int(saved.get("blocks", 0))
        sums = {layer: _restored(saved, layer) for layer in layers if saved}

        def add(layer: int, rows: torch.Tensor) -> None:
            if layer not in sums:
                sums[layer] = Sums.starting_at(rows[0])
            sums[layer].add(rows)

        last_save = time.monotonic()
        for _ in self._each_block(add, blocks[done:], layers, "pass 1 of 2"):
            done += 1
            if time.monotonic() - last_save >= _SECONDS_BETWEEN_SAVES:
                self._save(unfinished, digest(sorted(layers)), _as_arrays(sums) | {"blocks": np.array(done)})
                last_save = time.monotonic()
        count = sum(len(query.sequence) for query in self.train)
        reductions = torch_map(lambda layer: sums.pop(layer).reduction(count), layers, self.context.threads)
        for layer, reduction in zip(layers, reductions, strict=True):
            self.reductions[layer] = reduction
            self._save(self.of_training("reductions"), str(layer), vars(reduction))
        shutil.rmtree(unfinished.folder, ignore_errors=True)

    def _second_pass(self, blocks: list[Block]) -> Iterator[Floats]:
        """This job's features of each block. Those of all layers are written while the next block is encoded."""
        layers = [layer for layer in reversed(self.layers) if self._reduction(layer)]  # once its own is saved, all are
        caches = list(map(self._feature_cache, layers))

        def save(item: tuple[Block, list[Floats]]) -> Floats:
            key, by_layer = _key(item[0]), item[1]
            for cache, reduced in zip(caches, by_layer, strict=True):
                self._save(cache, key, {"x": reduced})
            return by_layer[-1]

        reduced = self._each_block(lambda layer, rows: self.reductions[layer](rows), blocks, layers, "pass 2 of 2")
        yield from torch_map(save, zip(blocks, reduced, strict=True), 1)

    def _each_block(
        self, work: Callable[[int, torch.Tensor], Value], blocks: list[Block], layers: list[int], note: str
    ) -> Iterator[list[Value]]:
        """What `work` makes of a block's rows in each layer."""

        def on_layer(block: Block, layer: int, vectors: Sequence[torch.Tensor]) -> Value:
            return work(layer, self._checked_rows(block, layer, vectors))

        queries = list(chain.from_iterable(blocks))
        embedded, done = self._embed(queries, layers) if queries else iter(()), 0
        note = f"{len(layers)} layers, {note}" if len(layers) > 1 else f"embedding, {note}"
        with torch_pool(self.context.threads) as pool:
            for block in blocks:
                by_layer = zip(*islice(embedded, len(block)), strict=True)
                values = list(pool.map(partial(on_layer, block), layers, by_layer))
                self.context.progress(note, done := done + len(block), len(queries))
                yield values

    def _embed(self, queries: Sequence[Query], layers: list[int]) -> Iterator[list[torch.Tensor]]:
        model, context = self.model, self.context
        if isinstance(model, Layered) and not self.keeps_vectors:
            return model.embed_layers(queries, layers, context)
        assert isinstance(model, Representation)

        def embed(some: Sequence[Query]) -> Iterator[Floats]:
            return map(np.array, model.embed(some, context))  # copies, since a model may reuse its buffer

        if self.keeps_vectors:
            cache = self.of_model(f"vectors{self.own}")
            vectors = through_cache(cache, queries, embed, lambda one: {"x": one}, lambda stored: stored["x"])
        else:
            vectors = embed(queries)
        return ([torch.from_numpy(one)] for one in vectors)

    def _checked_rows(self, block: Block, layer: int, vectors: Sequence[torch.Tensor]) -> torch.Tensor:
        known = self.reductions[layer].mean if layer in self.reductions else vectors[0]
        width = self.widths.setdefault(layer, tuple(known.shape[-1:]))
        for query, one in zip(block, vectors, strict=True):
            if one.shape != (expected := (len(query.sequence), *width)) or one.ndim != 2:
                raise UserError(f"the embedding of {query.id!r} has shape {tuple(one.shape)}, not {expected}")
        rows = in_double_precision(vectors)
        if not rows.sum().isfinite():
            query = next(query for query, one in zip(block, vectors, strict=True) if not one.isfinite().all())
            raise UserError(f"the embedding of {query.id!r} holds NaN or infinity")
        return rows

    def _blocks(self, queries: Sequence[Query]) -> list[Block]:
        """A model that takes batches gets its RNAs from short to long, which needs the least padding."""
        if isinstance(self.model, Layered):
            queries = sorted(queries, key=lambda query: len(query.sequence))
        return list(in_blocks(queries, lambda query: len(query.sequence), BLOCK_ROWS))

    def _reduction(self, layer: int) -> Reduction | None:
        if layer not in self.reductions and (stored := self._load(self.of_training("reductions"), str(layer))):
            self.reductions[layer] = Reduction(**stored)
        return self.reductions.get(layer)

    def _feature_cache(self, layer: int) -> ArrayCache:
        return self.of_training(f"layer{layer}-{self.reductions[layer].fingerprint()}")

    def _load(self, cache: ArrayCache, key: str) -> Arrays | None:
        return cache.load(key) if self.model.cached else None

    def _save(self, cache: ArrayCache, key: str, arrays: Arrays) -> None:
        if self.model.cached:
            cache.save(key, arrays)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        lock = FileLock(self.of_training().folder / "lock")
        with suppress(OSError):  # a cache that cannot be written is shared with no one
            while self.model.cached and not lock.is_locked:
                try:
                    lock.acquire(timeout=1)
                except Timeout:
                    self.context.progress("waiting for another job to make the passes", 0, 1)
        try:
            yield
        finally:
            lock.release()


def _key(block: Block) -> str:
    return digest([query.key for query in block])


def _as_arrays(sums: dict[int, Sums]) -> Arrays:
    return {f"{name}{layer}": one.cpu().numpy() for layer in sums for name, one in vars(sums[layer]).items()}


def _restored(saved: Arrays, layer: int) -> Sums:
    return Sums(*(torch.from_numpy(saved[f"{name}{layer}"]) for name in ("origin", "total", "products")))
