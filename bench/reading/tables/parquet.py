"""Parquet tables."""

import io
from collections.abc import Iterator
from pathlib import Path

from bench.errors import failing, located
from bench.reading.file import Document
from bench.reading.tables.table import Row, distinct_names


def recognise(document: Document) -> bool:
    return document.head.startswith(b"PAR1") or document.file.extension == ".parquet"


def rows(document: Document, *, of_any_size: bool = False) -> Iterator[Row]:
    import pyarrow.parquet

    file, damage = document.file, (pyarrow.ArrowException, OSError, ValueError)
    source = file.content if of_any_size and isinstance(file.content, Path) else io.BytesIO(file.data)
    with failing(f"{file.label}: cannot read it as Parquet", *damage), pyarrow.parquet.ParquetFile(source) as opened:
        with located(file.label):
            header = distinct_names(opened.schema_arrow.names, document.options)
        batches = opened.iter_batches(1024, use_threads=False)
        found = (cells for batch in batches for cells in pyarrow.table(batch.columns, names=header).to_pylist())
        yield from (Row(f"{file.label}, row {number}", cells) for number, cells in enumerate(found, 1))
