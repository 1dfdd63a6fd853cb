"""Print records to standard output, and messages to standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse_crawler.core.clock import read_moment
from warehouse_crawler.core.config import default_warehouse
from warehouse_crawler.core.terminal import printable, say
from warehouse_crawler.core.writers import flatten, write_csv, write_jsonl

TABLE_ROWS = 200  # a table is for the eye; the other formats have no limit

UNWRAPPED = 10_000  # the width of a table that goes to a file or a pipe

Record = Mapping[str, Any]


class Format(StrEnum):
    """How records are printed."""

    table = "table"
    jsonl = "jsonl"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the records.")]
DEFAULT_WAREHOUSE = Path("warehouse")


def _named_or_configured(context: typer.Context, folder: Path) -> Path:
    source = context.get_parameter_source("warehouse")
    return default_warehouse() if source and source.name == "DEFAULT" else folder


WarehouseOption = Annotated[
    Path,
    typer.Option("--warehouse", callback=_named_or_configured, help="The warehouse's folder."),
]
AsOfOption = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="DATE",
        callback=lambda text: text and read_moment(text),
        help="Show the warehouse as it stood at the end of that day (UTC).",
    ),
]


def print_records(
    records: Iterable[Record],
    format: Format,
    columns: Callable[[Record], Record] = flatten,
    empty: str = "",
) -> None:
    """Print records; as a table, each goes through *columns*, which picks those to show."""
    if format is Format.table:
        rows = [columns(record) for record in islice(records, TABLE_ROWS + 1)]
        print_table(rows[:TABLE_ROWS])
        if empty and not rows:
            say(empty)
        if len(rows) > TABLE_ROWS:
            say(f"These are the first {TABLE_ROWS} rows. For all, add --format csv or jsonl.")
        return
    if format is Format.csv:
        write_csv(records, sys.stdout)
    else:
        write_jsonl(records, sys.stdout)


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def print_table(rows: Sequence[Record], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    if not rows:
        return
    console = Console(width=None if sys.stdout.isatty() else UNWRAPPED)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    for column in columns:
        numeric = all(isinstance(row.get(column), int | float | None) for row in rows)
        table.add_column(
            Text(printable(column)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        cells = (row.get(column) for column in columns)
        table.add_row(*(Text("" if cell is None else printable(cell)) for cell in cells))
    if title:
        console.print(Text(printable(title), style="bold"))
    console.print(table)
