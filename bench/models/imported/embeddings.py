"""Embeddings computed elsewhere: HDF5, .npz, safetensors or a folder of .npy. Never pickle."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import NonNegativeInt

from bench.errors import UserError, failing, located
from bench.hashing import digest, digest_path
from bench.models.base import Context
from bench.models.encoders.language_model import WithBases
from bench.reading.file import DAMAGE, Document
from bench.reading.formats import arrays
from bench.reading.options import ReadOptions
from bench.reading.walking import walk
from bench.settings import ConfigPath
from bench.structure import Floats, Query
from bench.structure.rna import fasta_id


class Embeddings(WithBases):
    cached: ClassVar[bool] = False
    checkpoint_key = "path"

    path: ConfigPath  # HDF5, .npz or .safetensors with an array for each id, or a folder of <id>.npy
    trim: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # rows to drop at the start and at the end

    def fingerprint(self) -> str:
        if not self.path.exists():
            raise UserError(f"{self.path}: no such file or folder")
        return f"file {digest_path(self.path)}"

    def describe(self) -> dict[str, Any]:
        """Nothing is known of the encoder, but that one table's two readings have the same."""
        encoder = {"layer": -1, "last_layer": -1, "architecture": f"embeddings of {self.origin.table}"}
        return super().describe() | {"encoder": encoder | {"weights": digest([self.origin.table, self.origin.step])}}

    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        """Reads them all once, so that a bad test embedding is found before training and not after."""
        first_of_width: dict[int, str] = {}
        for query, embedding in zip(queries, self.embed(queries, Context()), strict=True):
            first_of_width.setdefault(embedding.shape[1], query.id)
            if len(first_of_width) > 1:
                widths = " but ".join(f"{name!r} has {width} columns" for width, name in first_of_width.items())
                raise UserError(f"{self.path}: {widths}")
        return {}

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        with located(str(self.path)), failing("cannot read the embeddings", *DAMAGE):
            loaders = _loaders(self.path)
            names = [query.id if query.id in loaders else fasta_id(query.id) for query in queries]
            if missing := [query.id for query, name in zip(queries, names, strict=True) if name not in loaders]:
                raise UserError(
                    f"no embedding for {len(missing):,} RNAs, such as {missing[0]!r}; "
                    "the probe needs the training RNAs too, and `bench export` lists them all"
                )
            for query, name in zip(queries, names, strict=True):
                with located(f"id {query.id!r}"):
                    yield self._checked(loaders[name](), len(query.sequence))

    def _checked(self, array: Any, length: int) -> Floats:
        if array.dtype.kind not in "fiub":
            raise UserError(f"expected an L x D array of numbers, not of {array.dtype}")
        embedding: Floats = rows_of_bases(array, length, self.trim).astype(np.float32)
        if not np.isfinite(embedding).all():
            raise UserError("the embedding holds NaN or infinity")
        return embedding


def rows_of_bases(array: Any, length: int, trim: tuple[int, int], *, padded: bool | None = None) -> Any:
    """The L x D part of an array or a tensor. `padded` is None where there is no such key."""
    array = array[0] if array.ndim == 3 and len(array) == 1 else array
    if array.ndim != 2 or not array.shape[1]:
        raise UserError(f"expected an L x D array of numbers, not one of shape {tuple(array.shape)}")
    spare = len(array) - sum(trim) - length
    if spare < 0 or (spare and not padded):
        hint = {1: "trim = [1, 0] or [0, 1]", 2: "trim = [1, 1]"}.get(len(array) - length)
        cause = f"; that looks like special tokens, which {hint} would drop" if hint else ""
        padding = "; if the last rows are a batch's padding, set padded = true" if spare > 0 and padded is False else ""
        trimmed = f", less {sum(trim)} trimmed," if any(trim) else ""
        raise UserError(f"{len(array)} rows{trimmed} for {length} nucleotides{cause}{padding}")
    return array[trim[0] : trim[0] + length]


def _loaders(path: Path) -> dict[str, Callable[[], Any]]:
    """How to load each id's array. All that they read is in the path's hash."""
    if path.suffix == ".safetensors":
        import safetensors

        with failing("cannot read the embeddings", OSError, safetensors.SafetensorError):
            tensors = safetensors.safe_open(path, "pt")  # NumPy has no bfloat16
        names = tensors.keys()
        return {name: partial(lambda name: tensors.get_tensor(name).float().numpy(), name) for name in names}
    loaders: dict[str, Callable[[], Any]] = {}
    for file in walk(path, keep=lambda inner: inner.suffix == ".npy"):
        if not (arrays.recognise(Document(file, ReadOptions())) or file.contained):
            raise UserError("not HDF5, .npz, .safetensors or a folder of .npy (pickles such as .pt are never read)")
        for name, array in arrays.stored_arrays(file).items():
            loaders[name or str(file.path).removesuffix(".npy")] = array.load
    return loaders
