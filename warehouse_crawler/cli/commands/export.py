from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    WarehouseOption,
    print_records,
)
from warehouse_crawler.core.errors import UsageError


class FileFormat(StrEnum):
    """What can be written: the printed formats, and three binary ones. A zip is a Data Package."""

    table = "table"
    jsonl = "jsonl"
    csv = "csv"
    parquet = "parquet"
    xlsx = "xlsx"
    zip = "zip"


class Shape(StrEnum):
    """What a record is."""

    tuples = "tuples"
    figures = "figures"


def command(
    query: Annotated[str | None, typer.Argument(help="A SELECT, in place of all tuples.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "-O", "--output", help="A file.")] = None,
    format: Annotated[
        FileFormat | None,
        typer.Option(help="How to write them.", show_default="by the file's extension, or csv"),
    ] = None,
    shape: Annotated[Shape, typer.Option("--as", help="What a record is.")] = Shape.tuples,
    relation: Annotated[str | None, typer.Option(help="Only this one, a column a field.")] = None,
    table: Annotated[
        str | None, typer.Option(metavar="ID", help="This table or wrapper, as tidy data.")
    ] = None,
    series: Annotated[
        str | None, typer.Option(metavar="ID", help="This figure's series, as tidy data.")
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    as_of: AsOfOption = None,
) -> None:
    """Write tuples, figures, tidy data or a query's result, with their sources."""
    on_terminal = format is FileFormat.table
    if output and on_terminal:
        raise UsageError("a table is for the terminal. Choose csv, jsonl, parquet, xlsx or zip.")
    if not output and format in ("parquet", "xlsx", "zip") and sys.stdout.isatty():
        raise UsageError(f"name a file to write: -o tuples.{format}")
    with api.open(warehouse) as opened:
        unwritten = opened.export(
            None if on_terminal else output or sys.stdout.buffer,
            query,
            figures=shape is Shape.figures,
            relation=relation,
            table=table,
            series=series,
            format=format,
            as_of=as_of,
        )
        if unwritten:
            print_records(unwritten, Format.table, columns.of_result)
