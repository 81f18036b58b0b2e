"""Matrices in .npy, .npz and HDF5 files. Pickles are never read."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bench.errors import UserError, check_known, failing, located
from bench.reading.file import Document, File
from bench.reading.matrix import Given, Matrix, check_side
from bench.reading.repeats import member_names
from bench.reading.walking import open_zip
from bench.structure.pairs import check_length

EXTENSIONS = (".npy", ".npz", ".h5", ".hdf5")
NO_PICKLES = "pickles are never read, since they can run code; save each matrix with numpy.save"
_NPY, _HDF5 = b"\x93NUMPY", b"\x89HDF\r\n\x1a\n"
_SPARSE_PARTS = {"format.npy", "shape.npy", "data.npy"}  # what scipy.sparse.save_npz writes

Loaders = dict[str, Callable[[], Given]]  # by name within the file


def recognise(document: Document) -> bool:
    return document.head.startswith((_NPY, _HDF5)) or document.file.extension in EXTENSIONS


def parse(document: Document, dimensions: int = 2) -> list[Matrix]:
    """The file's arrays. Of several, those with fewer dimensions are passed over."""
    file, head = document.file, document.head
    if head.startswith(_NPY) or file.extension == ".npy":
        return [Matrix("", where=file.label, load=partial(_load_npy, file), named=False)]
    with file.naming_damage("arrays"):
        loaders = (_in_npz if head.startswith(b"PK") or file.extension == ".npz" else _in_hdf5)(file, dimensions)
    if wanted := document.options.columns.get("structure" if dimensions == 2 else "reactivity"):
        with located(file.label):
            check_known("array", [wanted], {PurePosixPath(name).name for name in loaders})
        loaders = {name: load for name, load in loaders.items() if PurePosixPath(name).name == wanted}
    matrices = []
    for name, load in loaders.items():
        # The RNA's id is the array's name, or else that of the group or file that holds it.
        holder = name.rpartition("/")[0] or (file.path.stem if file.contained else "")
        where = f"{file.label}, array {name!r}"
        matrices.append(Matrix(name, where=where, load=load, aliases=(holder,), takes="columns"))
    return matrices


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(stream)
    return shape, dtype


def _check_shape(shape: tuple[int, ...]) -> None:
    """Refuse an array that is too large or has too many dimensions, before it is loaded."""
    sides = [side for side in shape if side > 1]
    if len(sides) > 2:
        raise UserError(f"its shape is {shape}, not L x L; save one matrix for each RNA, under its id")
    (check_side if len(sides) == 2 else check_length)(max(sides, default=0))


def _read_npy(stream: IO[bytes]) -> NDArray[Any]:
    with failing("cannot read the array", ValueError, EOFError, SyntaxError):
        shape, dtype = _header(stream)
        if dtype.hasobject:
            raise UserError(f"it holds Python objects, and {NO_PICKLES}")
        _check_shape(shape)
        stream.seek(0)
        return npy.read_array(io.BytesIO(stream.read()), allow_pickle=False)


def _load_npy(file: File) -> NDArray[Any]:
    with file.open() as stream:
        return _read_npy(stream)


def _in_npz(file: File, dimensions: int) -> Loaders:
    archive = open_zip(file)
    with located(file.label):
        members = member_names(archive)
    if set(members) >= _SPARSE_PARTS:
        return {"": partial(_load_sparse, file)}
    headers = {}
    for name in members:
        with archive.open(name) as stream:
            headers[name] = _header(stream)
    names = [name for name, (shape, _) in headers.items() if len(shape) >= dimensions]
    if not names and any(dtype.hasobject for _, dtype in headers.values()):
        raise UserError(f"{file.label}: it holds Python objects, and {NO_PICKLES}")
    # Reopening a file of thousands of arrays is slow, and keeping thousands of files open is not allowed.
    reopen = partial(open_zip, file) if len(headers) < 100 else lambda: archive
    return {name.removesuffix(".npy"): partial(_load_from_npz, file, reopen, name) for name in names}


def _load_from_npz(file: File, reopen: Callable[[], zipfile.ZipFile], name: str) -> NDArray[Any]:
    archive = reopen()
    with file.naming_damage("arrays"), archive.open(name) as stream:
        return _read_npy(stream)


def _load_sparse(file: File) -> NDArray[Any]:
    from scipy.sparse import load_npz

    with file.open() as stream:
        sparse = load_npz(stream)
    _check_shape(sparse.shape)
    return np.asarray(sparse.toarray())


@contextmanager
def _hdf5(file: File) -> Iterator[Any]:
    import h5py

    with file.open() as stream, h5py.File(file.content if isinstance(file.content, Path) else stream, "r") as opened:
        yield opened


def _in_hdf5(file: File, dimensions: int) -> Loaders:
    import h5py

    links: dict[str, object] = {}
    loaders: Loaders = {}
    with _hdf5(file) as opened:
        opened.visititems_links(links.__setitem__)
        for name, link in links.items():
            is_link = isinstance(link, h5py.ExternalLink)
            entry = None if is_link else opened.get(name)
            if is_link or getattr(entry, "is_virtual", False) or getattr(entry, "external", None):
                raise UserError(f"{file.label}: the numbers of {name!r} lie in another file; save them in this one")
            if getattr(entry, "ndim", 0) >= dimensions:
                loaders[name] = partial(_load_from_hdf5, file, name)
    return loaders


def _load_from_hdf5(file: File, name: str) -> NDArray[Any]:
    with _hdf5(file) as opened:
        _check_shape(opened[name].shape)
        return np.asarray(opened[name])
