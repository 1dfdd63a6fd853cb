from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    FormatOption,
    WarehouseOption,
    print_records,
)


def command(
    query: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's SQL.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
    as_of: AsOfOption = None,
) -> None:
    """Query tuples, figures, relations, files, fetches, and a view for each wrapper."""
    with api.open(warehouse) as opened:
        rows = opened.sql(query, as_of=as_of).stream()
        print_records(rows, format, columns.of_result, empty="No rows.")
