"""Embeddings computed elsewhere: HDF5, .npz, safetensors or a folder of .npy. Never pickle."""

import hashlib
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import NonNegativeInt

from bench.errors import UserError, failing, located
from bench.hashing import digest, digest_path
from bench.models.base import Context
from bench.models.encoders.language_model import WithBases
from bench.reading.repeats import member_names
from bench.settings import ConfigPath
from bench.structure import Floats, Query
from bench.structure.rna import fasta_id

OpenArrays = tuple[set[str], Callable[[str], Any]]  # the ids in a file, and how to read one


class Embeddings(WithBases):
    cached: ClassVar[bool] = False
    checkpoint_key = "path"

    path: ConfigPath  # HDF5, .npz or .safetensors with an array for each id, or a folder of <id>.npy
    trim: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # rows to drop at the start and at the end

    def fingerprint(self) -> str:
        if not self.path.exists():
            raise UserError(f"{self.path}: no such file or folder")
        with located(str(self.path)), _open(self.path) as (_, load):
            arrays = [hashlib.sha256(np.asarray(load(name)).tobytes()).hexdigest() for name in _unhashed(self.path)]
        return f"file {digest_path(self.path)}" + (f" and {digest(arrays)}" if arrays else "")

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
        with located(str(self.path)), _open(self.path) as (ids, load):
            names = [query.id if query.id in ids else fasta_id(query.id) for query in queries]
            if missing := [query.id for query, name in zip(queries, names, strict=True) if name not in ids]:
                raise UserError(
                    f"no embedding for {len(missing):,} RNAs, such as {missing[0]!r}; "
                    "the probe needs the training RNAs too, and `bench export` lists them all"
                )
            for query, name in zip(queries, names, strict=True):
                with located(f"id {query.id!r}"):
                    yield self._checked(np.asarray(load(name)), len(query.sequence))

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


def _unhashed(path: Path) -> list[str]:
    """The ids whose numbers the path's hash misses: hidden files, and HDF5 datasets that are kept in other files."""
    import h5py

    if path.is_dir():
        return sorted(name for name in _npy_files(path) if "/." in f"/{name}" and "/._" not in f"/{name}")
    names: list[str] = []

    def note(name: str, entry: Any) -> None:
        if isinstance(entry, h5py.Dataset) and (entry.is_virtual or entry.external):
            names.append(name)

    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            file.visititems(note)
    return names


def _npy_files(folder: Path) -> dict[str, Path]:
    return {file.relative_to(folder).as_posix().removesuffix(".npy"): file for file in folder.rglob("*.npy")}


@contextmanager
def _open(path: Path) -> Iterator[OpenArrays]:
    import h5py
    import safetensors

    damage = OSError, ValueError, EOFError, zipfile.BadZipFile, safetensors.SafetensorError
    with failing("cannot read the embeddings", *damage):
        if path.is_dir():
            files = _npy_files(path)
            yield set(files), lambda name: np.load(files[name], allow_pickle=False)
        elif h5py.is_hdf5(path):
            with h5py.File(path, "r") as file:
                names: list[str] = []
                file.visit(names.append)  # an id with a slash is stored as nested groups
                yield set(names), lambda name: file[name]
        elif path.suffix == ".npz":
            with np.load(path, allow_pickle=False) as archive:
                yield {name.removesuffix(".npy") for name in member_names(archive.zip)}, lambda name: archive[name]
        elif path.suffix == ".safetensors":
            with safetensors.safe_open(path, "pt") as tensors:  # NumPy has no bfloat16
                yield set(tensors.keys()), lambda name: tensors.get_tensor(name).float().numpy()
        else:
            raise UserError("not HDF5, .npz, .safetensors or a folder of .npy (pickles such as .pt are never read)")
