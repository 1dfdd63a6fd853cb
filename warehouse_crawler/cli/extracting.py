"""What `add` and `reextract` share: their options, their workers and their report."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from warehouse_crawler.core.terminal import say

if TYPE_CHECKING:
    from warehouse_crawler.extraction.intake import Intake
    from warehouse_crawler.extraction.offline import Report
    from warehouse_crawler.extraction.toolkit import Toolkit
    from warehouse_crawler.store.warehouse import Warehouse

REMARKS = 5
WrappersOption = Annotated[
    Path | None, typer.Option(help="A wrapper, or a folder of them.", show_default="./models")
]
SecondsOption = Annotated[
    float | None, typer.Option(min=0.1, help="Most time for one document.", show_default="600")
]
MemoryOption = Annotated[
    int | None, typer.Option(min=1, help="Most MB of memory for one document.", show_default="4000")
]
ClusterOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


@contextmanager
def workers(
    warehouse: Warehouse, toolkit: Toolkit, seconds: float | None, megabytes: int | None
) -> Iterator[Intake]:
    from warehouse_crawler.analysis import derived
    from warehouse_crawler.extraction.intake import Intake, usual_workers
    from warehouse_crawler.extraction.worker import Limits

    limits = Limits(seconds or Limits.seconds, megabytes or Limits.megabytes)
    with closing(Intake(warehouse, toolkit, limits, usual_workers())) as intake:
        yield intake
    derived.finish(warehouse)


def conclude(report: Report, summary: str) -> None:
    for remark in report.remarks[:REMARKS]:
        say(f"note: {remark}")
    if len(report.remarks) > REMARKS:
        say(f'For all {len(report.remarks):,} notes: warehouse sql "select * from problems"')
    for failure in report.failures:
        say(f"error: {failure}")
    say(summary)
    if report.failures:
        raise typer.Exit(1)
