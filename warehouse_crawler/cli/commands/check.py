from collections.abc import Iterator
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.commands.search import described
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.text import number


def command(
    claim: Annotated[list[str], typer.Argument(help="A sentence with one number to check.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Say whether the figures support a claim, contradict it, or give no evidence."""
    with api.open(warehouse) as opened:
        verdict = opened.check(" ".join(claim))
    if format is Format.table:
        print_lines(_lines(verdict))
    else:
        print_records([verdict], format)


def _lines(verdict: Record) -> Iterator[str]:
    yield f"{verdict['verdict']}: {verdict['explanation']}"
    if claimed := verdict["claimed"]:
        sign = "%" * claimed["percent"]
        bound = "" if claimed["bound"] == "exactly" else claimed["bound"].replace("-", " ") + " "
        found = "" if verdict["found"] is None else f" Found: {number(verdict['found'])}{sign}."
        yield f"Claimed: {bound}{number(round(claimed['value'], 9))}{sign}.{found}"
    if verdict["unmatched"]:
        yield f"The table does not say: {', '.join(verdict['unmatched'])}."
    yield ""
    for figure in verdict["evidence"]:
        if verdict["revised"]:
            yield (
                "Earlier edition:" if figure == verdict["revised"]["earlier"] else "Latest edition:"
            )
        yield from described(figure, "-")
    if verdict["nearest"]:
        yield "Nearest figures, which do not settle it:"
    for figure in verdict["nearest"]:
        yield from described(figure, "-")
