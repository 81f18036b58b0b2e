"""Reading large files once: hashing their bytes again costs a small part of parsing them again."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bench.cache import ArrayCache, program_key
from bench.hashing import digest, digest_stream
from bench.reading.options import ReadOptions
from bench.reading.reader import read
from bench.reading.record import Record
from bench.reading.walking import walk

_WORTH_KEEPING = 2000  # records


def read_remembered(path: Path, options: ReadOptions, left_out: list[Record] | None = None) -> list[Record]:
    """As `read`. Files with an invalid record are not remembered."""
    cache, key = ArrayCache("records"), _key(path, options)
    if key and (stored := cache.load(key)):
        rows = zip(json.loads(stored["fields"].tobytes()), np.split(stored["pairs"], stored["ends"][:-1]), strict=True)
        return [Record(pairs=pairs, **_with_tuples(fields)) for fields, pairs in rows]
    records = read(path, options, left_out=left_out)
    if key and len(records) >= _WORTH_KEEPING and not left_out:
        fields = [{name: value for name, value in vars(record).items() if name != "pairs"} for record in records]
        arrays = {
            "fields": np.frombuffer(json.dumps(fields).encode(), np.uint8),
            "pairs": np.concatenate([record.pairs for record in records]),
            "ends": np.cumsum([len(record.pairs) for record in records]),
        }
        cache.save(key, arrays)
    return records


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _key(path: Path, options: ReadOptions) -> str | None:
    """Stands for the files, their names and how they are read. None for a pipe, which can be read only once."""
    if path.exists() and not path.is_file() and not path.is_dir():
        return None
    contents = [(file.label, digest_stream(file.open)) for file in walk(path)]
    return digest([program_key(), options.model_dump_json(), contents])
