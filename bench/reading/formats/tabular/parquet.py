"""Parquet tables."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.errors import failing, located
from bench.reading.file import Document
from bench.reading.formats.tabular.columns import Row, distinct_names


def recognise(document: Document) -> bool:
    return document.head.startswith(b"PAR1") or document.file.extension == ".parquet"


def table(document: Document) -> tuple[list[str], list[Row]]:
    with streamed(io.BytesIO(document.file.data), document) as (header, rows):
        return header, list(rows)


@contextmanager
def streamed(source: Path | io.BytesIO, document: Document) -> Iterator[tuple[list[str], Iterator[Row]]]:
    import pyarrow.parquet

    file, damage = document.label, (pyarrow.ArrowException, OSError, ValueError)
    with failing(f"{file}: cannot read it as Parquet", *damage), pyarrow.parquet.ParquetFile(source) as opened:
        with located(file):
            header = distinct_names(opened.schema_arrow.names, document.options)
        batches = opened.iter_batches(1024, use_threads=False)
        rows = (row for batch in batches for row in pyarrow.table(batch.columns, names=header).to_pylist())
        yield header, ((f"{file}, row {number}", row) for number, row in enumerate(rows, 1))
