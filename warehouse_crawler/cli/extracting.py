"""What `add` and `reextract` share: their options and their report."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.core.terminal import say

REMARKS = 5  # more would push the errors and the summary off the screen
WrappersOption = Annotated[
    Path | None, typer.Option(help="A wrapper, or a folder of them.", show_default="./models")
]
ExtractorsOption = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="The extractors to run.", show_default="tables,wrappers"),
]
SecondsOption = Annotated[
    float | None, typer.Option(min=0.1, help="Most time for one document.", show_default="600")
]
MemoryOption = Annotated[
    int | None, typer.Option(min=1, help="Most MB of memory for one document.", show_default="4000")
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, help="Most documents at once.", show_default="one per core")
]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


def conclude(report: api.Report, summary: str) -> None:
    for remark in report.remarks[:REMARKS]:
        say(f"note: {remark}")
    if len(report.remarks) > REMARKS:
        say(f'For all {len(report.remarks):,} notes: warehouse sql "select * from problems"')
    for failure in report.failures:
        say(f"error: {failure}")
    say(summary)
    if report.failures:
        raise typer.Exit(1)
