from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from itertools import groupby
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.api.revisions import flat_row
from warehouse_crawler.cli.change_rows import terminal_row
from warehouse_crawler.cli.output import (
    TABLE_ROWS,
    Format,
    FormatOption,
    Record,
    print_lines,
    print_records,
    print_table,
)
from warehouse_crawler.core.terminal import say


class Kind(StrEnum):
    """A kind of change."""

    revised = "revised"
    added = "added"
    removed = "removed"


KindsOption = Annotated[
    list[Kind] | None, typer.Option("--only", help="Only this kind of change; may be repeated.")
]


def command(
    old: Annotated[str, typer.Argument(help="The earlier edition: a file, or FILE#sheet=NAME.")],
    new: Annotated[str, typer.Argument(help="The later edition.")],
    only: KindsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the figures that were revised, added and removed between two files."""
    found = api.diff(old, new, only=only, tell=lambda doubt: say(f"note: {doubt}"))
    counts = show(found.stream(), format)
    say(
        f"{summary(counts, only)} Paired {found.paired:,} of {found.old_figures:,} old and "
        f"{found.new_figures:,} new figures."
    )
    if not found.comparable:
        say("note: these files seem to hold different tables, or different periods.")


def show(changes: Iterable[Record], format: Format) -> Counter[str]:
    """Print change records, and count each kind."""
    counts: Counter[str] = Counter()

    def counting() -> Iterable[Record]:
        for change in changes:
            counts[change["change"]] += 1
            yield change

    if format is Format.table:
        _show_tables(counting())
    else:
        print_records(map(flat_row, counting()) if format is Format.csv else counting(), format)
    return counts


def summary(counts: Counter[str], only: list[Kind] | None) -> str:
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in only or Kind) + "."


def _show_tables(changes: Iterable[Record]) -> None:
    # Revisions get their own allowance, so that one file's additions hide no other's revisions.
    room, shown = {True: TABLE_ROWS, False: TABLE_ROWS // 4}, []
    for change in changes:
        room[revised := change["change"] == "revised"] -= 1
        if room[revised] >= 0:
            shown.append(change)
    for sources, group in groupby(shown, _documents):
        print_lines(sources)
        print_table([_without_empty(terminal_row(change)) for change in group])
        print()
    if min(room.values()) < 0:
        say(f"These are {len(shown):,} of the changes. For all, add --format csv or jsonl.")


def _without_empty(row: Record) -> Record:
    return {column: cell for column, cell in row.items() if cell is not None}


def _documents(change: Record) -> list[str]:
    sources = [(side, change[side]["source"]) for side in ("old", "new") if change[side]]
    return [f"{side}: {each['url']} ({each['fetched_at']})" for side, each in sources]
