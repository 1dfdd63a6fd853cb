"""Write a query's rows to a file, a batch at a time."""

from __future__ import annotations

import io
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from warehouse_crawler.api.base import PathLike, local
from warehouse_crawler.api.results import QueryResults
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.writers import write_csv, write_jsonl, write_xlsx

FORMATS = ("csv", "jsonl", "parquet", "xlsx", "zip")


def format_of(output: PathLike | BinaryIO, named: str | None) -> str:
    """Return the format that is named, or else the extension's. A stream gets CSV."""
    if named and named not in FORMATS:
        raise UsageError(f"{named} is not a format for files. Choose one of {', '.join(FORMATS)}.")
    found = named or (Path(output).suffix[1:].lower() if isinstance(output, PathLike) else "csv")
    if found not in FORMATS:
        raise UsageError(
            f"{output}: name a .csv, .jsonl, .parquet or .xlsx file, or a .zip package."
        )
    return found


def write(results: QueryResults[Any], output: PathLike | BinaryIO, format: str) -> None:
    """A named file is written whole or not at all."""
    from warehouse_crawler.core.system import replacing

    with (
        replacing(Path(local(output)))
        if isinstance(output, PathLike)
        else nullcontext(output) as out
    ):
        if format == "parquet":
            import pyarrow.parquet as pq

            batches = results.stream_batches()
            with pq.ParquetWriter(out, next(batches).schema, compression="zstd") as writer:
                for batch in batches:
                    writer.write_batch(batch)
        elif format == "zip":
            from warehouse_crawler.api.data_package import write_package

            write_package(results, out)
        elif format == "xlsx":
            write_xlsx(results.stream(), out)
        else:
            text = io.TextIOWrapper(out, "utf-8", "replace", newline="")
            try:
                (write_csv if format == "csv" else write_jsonl)(results.stream(), text)
            finally:
                text.detach()
