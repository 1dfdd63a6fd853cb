from __future__ import annotations

import io
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from warehouse_crawler.cli import briefs
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    WarehouseOption,
    print_records,
)
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.writers import write_csv, write_jsonl, write_xlsx

if TYPE_CHECKING:
    from warehouse_crawler.store.queries import Queries


class FileFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    parquet = "parquet"
    xlsx = "xlsx"


class Shape(StrEnum):
    tuples = "tuples"
    figures = "figures"


def command(
    query: Annotated[str | None, typer.Argument(help="A SELECT, in place of all tuples.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "-O", "--output", help="A file.")] = None,
    format: Annotated[
        FileFormat | None, typer.Option(show_default="by the file's extension, or csv")
    ] = None,
    shape: Annotated[Shape, typer.Option("--as", help="What a record is.")] = Shape.tuples,
    relation: Annotated[str | None, typer.Option(help="Only this one, a column a field.")] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    as_of: AsOfOption = None,
) -> None:
    """Write tuples, figures or a query's result, with their sources."""
    from warehouse_crawler.store.queries import Queries
    from warehouse_crawler.store.saving import replacing
    from warehouse_crawler.store.warehouse import Warehouse

    format = format or _format_of(output)
    if query and (relation or shape is Shape.figures):
        raise UsageError("give a query, or --relation and --as, but not both.")
    if output and format is FileFormat.table:
        raise UsageError("a table is for the terminal. Choose csv, jsonl, parquet or xlsx.")
    if not output and format in ("parquet", "xlsx") and sys.stdout.isatty():
        raise UsageError(f"name a file to write: -o tuples.{format}")
    with Warehouse(warehouse) as store, Queries(store, as_of) as queries:
        sql = query or queries.listing(shape is Shape.figures, relation)
        if format is FileFormat.table:
            return print_records(queries.records(sql), Format.table, briefs.of_result)
        with replacing(output) if output else nullcontext(sys.stdout.buffer) as out:
            _write(queries, sql, format, out)


def _format_of(output: Path | None) -> FileFormat:
    try:
        return FileFormat(output.suffix[1:].lower() if output else "csv")
    except ValueError:
        raise UsageError(f"{output}: name a .csv, .jsonl, .parquet or .xlsx file.") from None


def _write(queries: Queries, sql: str, format: FileFormat, out: BinaryIO) -> None:
    if format is FileFormat.parquet:
        import pyarrow.parquet as pq

        batches = queries.batches(sql)
        with pq.ParquetWriter(out, next(batches).schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
    elif format is FileFormat.xlsx:
        write_xlsx(queries.records(sql), out)
    else:
        text = io.TextIOWrapper(out, "utf-8", "replace", newline="")
        try:
            (write_csv if format is FileFormat.csv else write_jsonl)(queries.records(sql), text)
        finally:
            text.detach()
