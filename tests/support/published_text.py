"""All that a reader could get out of a site or a results folder, for tests that look for private text."""

import bz2
import gzip
import json
from base64 import b64decode
from pathlib import Path

from browsing import delivered


def text_of(*folders):
    return "\n".join(unpacked(path) for folder in folders for path in Path(folder).rglob("*") if path.is_file())


def unpacked(path):
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    if text.startswith("bench.unpack("):
        return json.dumps(delivered(path))
    if '\n"own_columns":' in text:
        return text + bz2.decompress(b64decode(json.loads(text)["own_columns"])).decode()
    return text
