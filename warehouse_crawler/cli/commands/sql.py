from typing import Annotated

import typer

from warehouse_crawler.cli import briefs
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
    from warehouse_crawler.store.queries import Queries
    from warehouse_crawler.store.warehouse import Warehouse

    with Warehouse(warehouse) as store, Queries(store, as_of) as queries:
        print_records(queries.records(query), format, briefs.of_result, empty="No rows.")
