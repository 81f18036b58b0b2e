"""What a training command reads, and the folder in which its model is kept."""

import json
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from filelock import FileLock

from bench.atomic import write_atomically
from bench.cache import cache_dir, scratch_folder
from bench.hashing import digest
from bench.models.base import Context, Fit
from bench.structure import Rna
from bench.structure.dotbracket import to_brackets
from bench.structure.pairs import has_several_partners
from bench.structure.writers import WRITERS, rows_as_csv

TrainFormat = Literal["bpseq", "ct", "dbn", "csv"]

_COLUMNS = "id", "sequence", "structure", "base_pairs"


@contextmanager
def training_files(train: Sequence[Rna], validation: Sequence[Rna], format: TrainFormat) -> Iterator[dict[str, Path]]:
    """The paths that a training command's placeholders stand for."""
    with TemporaryDirectory(prefix="bench-") as scratch:
        paths = {}
        for part, rnas in (("train", train), ("validation", validation)):
            numbered = [replace(rna, id=f"{part}{number}") for number, rna in enumerate(rnas, 1)]
            if format == "csv":
                paths[part] = Path(scratch, f"{part}.csv")
                paths[part].write_text(rows_as_csv([_COLUMNS, *map(_row, numbered)]), newline="")
            else:
                paths[part] = Path(scratch, part)
                paths[f"{part}_list"] = _write_folder(numbered, paths[part], format)
        yield paths


def _row(rna: Rna) -> tuple[str, ...]:
    brackets = "" if has_several_partners(rna.pairs) else to_brackets(rna.pairs, len(rna.sequence))
    return rna.id, rna.sequence, brackets, json.dumps((rna.pairs + 1).tolist())


def _write_folder(rnas: Sequence[Rna], folder: Path, format: str) -> Path:
    """Gives a file that lists the folder's files."""
    folder.mkdir()
    paths = [folder / f"{rna.id}.{format}" for rna in rnas]
    for path, rna in zip(paths, rnas, strict=True):
        path.write_text(WRITERS[format](rna))
    listing = folder.with_suffix(".lst")
    listing.write_text("".join(f"{path}\n" for path in paths))
    return listing


def train_once(train: Callable[[Path], None], key: str, context: Context) -> tuple[Path, Fit]:
    """The folder that `train` filled, now or in an earlier run. `key` stands for the training command."""
    workspace = cache_dir() / "trained" / digest([key, context.training_key])
    try:
        workspace.mkdir(parents=True, exist_ok=True)
    except OSError:  # a cache that cannot be written costs time, never a result
        workspace = scratch_folder()
    finished, model = workspace / "finished.json", workspace / "model"
    with FileLock(workspace / "lock"):
        record = json.loads(finished.read_bytes()) if finished.is_file() else {}
        if not record or record["ended"] < context.fresh_since or not model.is_dir():
            finished.unlink(missing_ok=True)
            shutil.rmtree(model, ignore_errors=True)
            model.mkdir()
            context.progress("training", 0, 1)
            start = time.perf_counter()
            train(model)
            record = {"seconds": time.perf_counter() - start, "ended": time.time(), "id": secrets.token_hex(8)}
            write_atomically(finished, json.dumps(record).encode())
    return model, Fit("command", record["seconds"], id=record["id"])
