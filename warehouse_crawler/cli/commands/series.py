from __future__ import annotations

from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_records,
    print_table,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


def command(
    record_id: Annotated[str, typer.Argument(metavar="ID", help="A figure's or a series' id.")],
    join: Annotated[
        str | None, typer.Option(metavar="ID", help="Make that figure's series part of this one.")
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="Begin a new series at this figure's table.")
    ] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List a figure's series: one figure for each period, from the latest edition."""
    with api.open(warehouse) as opened:
        points = opened.series(record_id, join=join, split=split)
    if format is Format.table:
        print_table([_row(point) for point in points], " › ".join(points[-1].labels))
    else:
        print_records(points, format)
    if not points[0].series:
        say("This figure is in no series: it has no period, or its file was removed.")
        return
    for reason in dict.fromkeys(point.joined.reason for point in points if point.joined):
        say(f"note: joined because {reason}.")
    files = counted(len({point.source.url for point in points}), "file")
    marked = sum(bool(_remarks(point)) for point in points)
    remarks = f", {marked:,} with a gap, a break or a doubt" if marked else ""
    say(f"{counted(len(points), 'period')} from {files}{remarks}.")


def _remarks(point: Record) -> str:
    gap = point["gap"] and "periods are missing before this one"
    return "; ".join(filter(None, [gap, point["break"], point["doubt"]]))


def _row(point: Record) -> Record:
    shown = columns.of_figure(point)
    kept = {key: shown[key] for key in ("period", "value", "unit", "source")}
    return kept | {"id": point["id"], "remarks": _remarks(point)}
