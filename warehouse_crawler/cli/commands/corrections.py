from collections.abc import Iterator
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.api.base import ignore
from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import citation, counted


def command(
    withdraw: Annotated[
        str | None, typer.Option(metavar="NAME", help="Read its tables without it from here on.")
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List the corrections, with where each applies and where it does not; or withdraw one."""
    with api.open(warehouse) as opened:
        if withdraw:
            report = opened.withdraw(withdraw, on_failure=ignore)
            aside = opened.folder / "corrections" / "withdrawn"
            read = counted(report.documents, "document")
            return extracting.conclude(report, f"Moved it to {aside}, and read {read} again.")
        found = opened.corrections()
    if format is not Format.table:
        print_records(found, format)
    elif found:
        print_lines(line for each in found for line in _lines(each))
    else:
        say("No corrections yet. `warehouse audit` lists the tables that may need one.")


def _lines(correction: api.Correction) -> Iterator[str]:
    yield f"{correction.name}: {correction.says}"
    yield from [f"  because {correction.reason}"] if correction.reason else ()
    yield f"  made {correction.saved_at[:10]} on {citation(correction.source)}"
    yield from (f"  applies to {citation(source)}" for source in correction.applies_to)
    yield from (f"  note: {problem}" for problem in correction.problems)
    yield ""
