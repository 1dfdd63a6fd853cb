from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.extracting import WorkersOption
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
from warehouse_crawler.core.text import citation, counted, shorten

SHOWN = 20  # tables, for the eye


def command(
    files: Annotated[
        list[str] | None, typer.Argument(help="Files or folders. Without any, the warehouse.")
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Count by kind of check.")] = False,
    checks: Annotated[str | None, typer.Option(metavar="A,B", help="Only these checks.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help="Most tables to list.", show_default=f"{SHOWN}, as a table"),
    ] = None,
    workers: WorkersOption = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """List the checks that each table fails, worst first, with a command that might mend it."""
    failures: list[str] = []
    if files:
        audit = api.audit(*files, checks=checks, workers=workers, on_failure=failures.append)
    else:
        with api.open(warehouse) as opened:
            audit = opened.audit(checks=checks)
    tables = [list(each) for _, each in groupby(audit, lambda found: (found.id, found.source))]
    if summary:
        print_records(audit.summary, format, _summary_columns)
    elif format is Format.table:
        print_lines(line for table in tables[: limit or SHOWN] for line in _lines(table))
        if len(tables) > (limit or SHOWN):
            say(f"The worst {limit or SHOWN} of {len(tables):,}. For more: --limit or --summary.")
    else:
        print_records((finding for table in tables[:limit] for finding in table), format)
    for failure in failures:
        say(f"error: {failure}")
    if failures:
        raise typer.Exit(1)
    if not audit:
        named = f"No table fails {checks}. --summary alone names the checks that do fail."
        say(named if checks else "No table fails a check.")


def _lines(table: Sequence[api.Finding]) -> Iterator[str]:
    yield citation(table[0].source)
    if title := table[0].title:
        yield f"  {shorten(title)}"
    for finding in table:
        effect = "in doubt" if finding.doubted else "less sure"
        count = f", {counted(finding.figures, 'figure')} {effect}" if finding.figures else ""
        yield f"  {finding.check}{count}: {finding.message}"
        if finding.command:
            yield f"    {finding.command}"
    yield ""


def _summary_columns(record: Record) -> Record:
    counts = {key: record[key] for key in ("check", "documents", "tables", "figures")}
    effect = "doubt" if record["doubted"] else "lower confidence"
    return {**counts, "gives": effect, "worst case": citation(record["source"])}
