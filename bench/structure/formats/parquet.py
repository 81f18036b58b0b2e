"""Parquet tables."""

import io
from collections.abc import Iterator

from bench.errors import UserError
from bench.structure.formats.rows import records_from
from bench.structure.record import ReadOptions, Record


def parse(data: bytes, file: str, options: ReadOptions) -> Iterator[Record]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(data)).read(use_threads=False)
        rows = [(f"{file}, row {number}", row) for number, row in enumerate(table.to_pylist(), 1)]
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise UserError(f"{file}: cannot read it as Parquet ({error})") from None
    return records_from(table.column_names, rows, file, options)
