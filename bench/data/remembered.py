"""Reading large files once: hashing their bytes again costs a small part of parsing them again."""

import pickle
from pathlib import Path

import numpy as np

from bench.cache import ArrayCache, program_key
from bench.hashing import digest, digest_stream
from bench.reading.options import ReadOptions
from bench.reading.reader import read
from bench.reading.record import Record
from bench.reading.walking import walk

_WORTH_KEEPING = 2000  # records


def read_remembered(path: Path, options: ReadOptions, left_out: list[Record] | None = None) -> list[Record]:
    """As `read`. Files with an invalid record are not remembered, nor is a pipe, which can be read only once."""
    if path.exists() and not path.is_file() and not path.is_dir():
        return read(path, options, left_out=left_out)
    contents = [(file.label, digest_stream(file.open)) for file in walk(path)]
    cache, key = ArrayCache("records"), digest([program_key(), options.model_dump_json(), contents])
    if stored := cache.load(key):
        return list(pickle.loads(stored["records"].tobytes()))
    records = read(path, options, left_out=left_out)
    if len(records) >= _WORTH_KEEPING and not left_out:
        cache.save(key, {"records": np.frombuffer(pickle.dumps(records), np.uint8)})
    return records
