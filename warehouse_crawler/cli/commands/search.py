from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns, filters
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import PERCENT, citation, number, shorten

LINE_CHARACTERS, FIRST_LINE_CHARACTERS = 300, 400  # a few lines of a terminal each


def command(
    question: Annotated[list[str], typer.Argument(help="In English or French.")],
    count: Annotated[int, typer.Option("-n", min=1, help="How many results.")] = 10,
    site: filters.SiteOption = None,
    area: filters.AreaOption = None,
    period: filters.PeriodOption = None,
    type: filters.TypeOption = None,
    doubtful: filters.DoubtfulOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Answer a question with figures, each with its labels, unit, period and source."""
    with api.open(warehouse) as opened:
        found = opened.search(
            " ".join(question),
            count,
            site=site,
            area=area,
            period=period,
            type=type,
            doubtful=doubtful,
        )
    if format is Format.table:
        for rank, record in enumerate(found, 1):
            print_lines(described(record, f"{rank}."))
    elif format is Format.csv:  # figures and tuples come mixed, and need each other's columns
        blank = dict.fromkeys(key for record in found for key in record)
        print_records((blank | record for record in found), format)
    else:
        print_records(found, format)
    if not found:
        say("Nothing found. Try other words, or crawl for it: warehouse crawl URL --about WORDS")


def amount(figure: Record) -> str:
    """Write a figure as its table shows it."""
    if figure["value"] is None:
        return " ".join(filter(None, [figure["flag"], figure["flag_meaning"]]))
    shown_as_percent = figure["scale"] == PERCENT
    value = number(figure["value"] * (PERCENT if shown_as_percent else 1))
    flag = figure["flag"] and f"({figure['flag_meaning'] or figure['flag']})"
    return " ".join(filter(None, [value, figure["unit"], flag]))


def described(record: Record, lead: str) -> list[str]:
    if "labels" in record:
        first = ", ".join(filter(None, [amount(record), record["period"]]))
        doubt = record["doubt"] and f"Doubt: {record['doubt']}"
        lines = [" › ".join(record["labels"]), record["title"], doubt]
    else:
        first = record.get("match", {}).get("excerpt") or columns.of_tuple(record)["fields"]
        lines = []
    match = record.get("match", {})
    lacking = [*match.get("missing", ()), *["the period"] * (match.get("period") is False)]
    lines = [shorten(line, LINE_CHARACTERS) for line in lines if line]
    lines += [f"Not matched: {', '.join(lacking)}"] * bool(lacking)
    lines += [f"{citation(record['source'], record.get('corrected'))}  [{record['id']}]"]
    return [
        f"{lead:3} {shorten(first, FIRST_LINE_CHARACTERS)}",
        *(f"    {line}" for line in lines),
        "",
    ]
