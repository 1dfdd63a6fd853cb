from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import filters
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import citation, counted, shorten, squeeze

PAGE = 20  # tables, for the eye
SHOWN = 4  # members of each list
LINE_CHARACTERS, LONGEST_LINE = 200, 280  # of a list's members; with its name and its count


def command(
    words: Annotated[list[str] | None, typer.Argument(help="A table must have them all.")] = None,
    site: filters.SiteOption = None,
    area: filters.AreaOption = None,
    period: filters.PeriodOption = None,
    type: filters.TypeOption = None,
    doubtful: filters.DoubtfulOption = None,
    count: Annotated[
        int | None,
        typer.Option("-n", min=1, help="Tables to a page.", show_default=f"{PAGE}; all as data"),
    ] = None,
    page: Annotated[int | None, typer.Option(min=1, help="Which page.")] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List the tables, with their measures, dimensions, areas, periods and doubts."""
    count = count or (PAGE if page or format is Format.table else None)
    page = page or 1
    with api.open(warehouse) as opened:
        found = opened.tables(
            " ".join(words or ()),
            site=site,
            area=area,
            period=period,
            type=type,
            doubtful=doubtful,
            n=count,
            page=page,
        )
    if format is Format.table:
        print_lines(
            line for table in found for line in (*_lines(table), f"    {_cited(table)}", "")
        )
    else:
        print_records(found, format)
    if not found.total:
        say("No table fits. Try fewer words or filters, or fill the warehouse: warehouse add FILE")
    elif count and len(found) < found.total:
        pages = -(-found.total // count)
        say(f"Page {page} of {pages:,}, of {counted(found.total, 'table')}. For another: --page N")


def _some(names: Sequence[str], count: int) -> str:
    shown = "; ".join(shorten(name, LINE_CHARACTERS // min(count, SHOWN)) for name in names[:SHOWN])
    return shown + (f"; and {count - SHOWN:,} more" if count > SHOWN else "")


def _members(dimension: api.Record) -> str:
    return _some(
        [dimension["labels"].get(each, each) for each in dimension.members], dimension.count
    )


def _latest(table: api.CatalogueEntry) -> str:
    return "this one" if table.latest else table.editions[-1].id


def _cited(table: api.CatalogueEntry) -> str:
    return f"{citation(table.source)}  [{table.id}]"


def _lines(table: api.CatalogueEntry) -> Iterator[str]:
    size = counted(table.figures, "figure") if table.figures else counted(table.tuples, "tuple")
    yield f"{shorten(squeeze(table.title or table.relation), LINE_CHARACTERS)} ({size})"
    periods, listing = table.periods, table.listing
    named = listing.title or listing.link_text
    facts = [
        ("Listed as", named != table.title and named),
        ("Description", listing.description),
        ("Measures", _some(table.measures, table.measure_count)),
        *((f"By {each.name or 'label'}", _members(each)) for each in table.dimensions),
        ("Areas", _some([each.name for each in table.areas], table.area_count)),
        ("Periods", periods and " to ".join(dict.fromkeys([periods.first, periods.last]))),
        ("Editions", table.editions and f"{table.edition_count:,}; the latest is {_latest(table)}"),
        ("Doubts", table.doubts and f"{counted(table.doubted, 'figure')}: {table.doubts[0].doubt}"),
        ("Licence", listing.licence),
    ]
    for name, text in facts:
        if text:
            yield f"    {shorten(squeeze(f'{name}: {text}'), LONGEST_LINE)}"
