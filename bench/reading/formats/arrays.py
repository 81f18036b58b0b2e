"""Arrays in .npy, .npz and HDF5 files: matrices, numbers for each base, or embeddings. Pickles are never read."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bench.errors import UserError, check_known, failing, located
from bench.reading.file import DAMAGE, Document, File
from bench.reading.reactivities.profile import Profile, with_missing
from bench.reading.record import Matrix, check_side
from bench.reading.repeats import once_each
from bench.reading.walking import open_zip
from bench.structure.pairs import check_length

EXTENSIONS = (".npy", ".npz", ".h5", ".hdf5")
NO_PICKLES = "pickles are never read, since they can run code; save each matrix with numpy.save"
_PICKLED = f"it holds Python objects, and {NO_PICKLES}"
_NPY, _HDF5 = b"\x93NUMPY", b"\x89HDF\r\n\x1a\n"
_SPARSE_PARTS = {"format.npy", "shape.npy", "data.npy"}  # what scipy.sparse.save_npz writes
# A file of so many arrays stays open. Reopening it for each is slow, but thousands of files cannot all stay open.
_MANY = 100


class Stored(NamedTuple):
    """An array that is not yet loaded."""

    shape: tuple[int, ...]
    load: Callable[[], NDArray[Any]]
    is_pickled: bool = False


def recognise(document: Document) -> bool:
    return document.head.startswith((_NPY, _HDF5)) or document.file.extension in EXTENSIONS


def parse(document: Document, dimensions: int = 2) -> Iterator[Matrix]:
    """The file's arrays. Of named ones, those with fewer dimensions are passed over."""
    file, wanted = document.file, document.options.columns.get("structure" if dimensions == 2 else "reactivity")
    with located(file.label):
        stored = stored_arrays(file)
        kept = {name: one for name, one in stored.items() if len(one.shape) >= dimensions or not name}
        if not kept and any(one.is_pickled for one in stored.values()):
            raise UserError(_PICKLED)
        if wanted and "" not in kept:
            check_known("array", [wanted], {PurePosixPath(name).name for name in kept})
            kept = {name: one for name, one in kept.items() if PurePosixPath(name).name == wanted}
    for name, array in kept.items():
        matrix = Matrix(name, where=file.label, named=bool(name), load=partial(_checked, array))
        if name:  # the RNA's id is the array's name, or else that of the group or file that holds it
            holder = name.rpartition("/")[0] or (file.path.stem if file.contained else "")
            matrix.where, matrix.aliases, matrix.takes = f"{file.label}, array {name!r}", (holder,), "columns"
        yield matrix


def parse_profiles(document: Document) -> Iterator[Profile]:
    """Only a prediction may be so bare, with no way to tell its positions or its reagent."""
    for array in parse(document, dimensions=1) if document.options.reads_predictions else ():
        with located(array.where):
            given = np.squeeze(np.asarray(array.load()))
            if given.ndim != 1 or given.dtype.kind not in "fiub":
                raise UserError(f"expected one number for each base, not {given.dtype} of shape {given.shape}")
            yield array.recast(Profile, values=with_missing(given), length=len(given))


def _checked(array: Stored) -> NDArray[Any]:
    """Refuses an array that is pickled, too large or has too many dimensions, before it is loaded."""
    if array.is_pickled:
        raise UserError(_PICKLED)
    sides = [side for side in array.shape if side > 1]
    if len(sides) > 2:
        raise UserError(f"its shape is {array.shape}, not L x L; save one matrix for each RNA, under its id")
    (check_side if len(sides) == 2 else check_length)(max(sides, default=0))
    with failing("cannot read the array", *DAMAGE):
        return array.load()


def stored_arrays(file: File) -> dict[str, Stored]:
    """By their names in the file. That of a .npy file, or of SciPy's sparse matrix, is empty."""
    head = file.head(len(_NPY))
    with failing("cannot read the arrays", *DAMAGE):
        if head == _NPY or file.extension == ".npy":
            return {"": _in_npy(file.opener)}
        return _in_npz(file) if head.startswith(b"PK") or file.extension == ".npz" else _in_hdf5(file)


def _in_npy(opened: Callable[[], AbstractContextManager[IO[bytes]]]) -> Stored:
    def load() -> NDArray[Any]:
        with opened() as stream:
            return npy.read_array(io.BytesIO(stream.read()), allow_pickle=False)

    with opened() as stream:
        read = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read(stream)
    return Stored(shape, load, dtype.hasobject)


def _in_npz(file: File) -> dict[str, Stored]:
    archive = open_zip(file)
    members = once_each((member.filename, member.CRC) for member in archive.infolist())
    reopen: Callable[[], ZipFile] = partial(open_zip, file) if len(members) < _MANY else lambda: archive
    stored = {name.removesuffix(".npy"): _in_npy(partial(lambda name: reopen().open(name), name)) for name in members}
    if members.keys() >= _SPARSE_PARTS:
        return {"": Stored(tuple(stored["shape"].load().tolist()), partial(_load_sparse, file))}
    return stored


def _load_sparse(file: File) -> NDArray[Any]:
    from scipy.sparse import load_npz

    with file.opener() as stream:
        return np.asarray(load_npz(stream).toarray())


def _in_hdf5(file: File) -> dict[str, Stored]:
    import h5py

    def reopen() -> Any:  # it closes once nothing refers to it
        return h5py.File(file.content if isinstance(file.content, Path) else io.BytesIO(file.data), "r")

    def load(name: str, kept_open: Any) -> NDArray[Any]:
        return np.asarray((kept_open or reopen())[name])

    root, stored = reopen(), {}
    links: dict[str, object] = {}
    root.visititems_links(links.__setitem__)
    for name, link in links.items():
        is_link = isinstance(link, h5py.ExternalLink)
        entry = None if is_link else root.get(name)
        if is_link or getattr(entry, "is_virtual", False) or getattr(entry, "external", None):
            raise UserError(f"the numbers of {name!r} lie in another file; save them in this one")
        if isinstance(entry, h5py.Dataset):
            stored[name] = Stored(entry.shape or (), partial(load, name, root if len(links) >= _MANY else None))
    return stored
