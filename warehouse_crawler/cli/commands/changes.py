from __future__ import annotations

from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.commands.diff import KindsOption, show, summary
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    FormatOption,
    WarehouseOption,
)
from warehouse_crawler.core.terminal import say

NOTES = 20  # more would push the summary off the screen


def command(
    since: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="All changes from the start of that day (UTC)."),
    ] = None,
    crawl: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=2**62, help="What this crawl changed.")
    ] = None,
    as_of: AsOfOption = None,
    url: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Only changes with such a source URL.")
    ] = None,
    only: KindsOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List the figures and tuples that the latest crawl of each site found changed."""
    notes: list[str] = []
    with api.open(warehouse) as opened:
        found = opened.changes(
            since=since, crawl=crawl, as_of=as_of, url=url, only=only, tell=notes.append
        )
        counts = show(found.stream(), format)
    for note in notes[:NOTES]:
        say(f"note: {note}")
    if notes[NOTES:]:
        say(f"note: {len(notes) - NOTES:,} more such notes. To see them, choose with --url.")
    say(summary(counts, only))
    if not counts and not (since or crawl):
        say("This covers the latest crawl of each site. For earlier ones, add --since DATE.")
