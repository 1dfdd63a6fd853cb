"""``warehouse train``: learn a wrapper from documents and their tuples."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.core.terminal import say


def command(
    folder: Annotated[
        Path, typer.Argument(help="Documents, each with a CSV of the same stem holding its tuples.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="NAME.json: where to save the wrapper called NAME."),
    ],
    url_pattern: Annotated[
        str | None,
        typer.Option(help="A regular expression: read only these URLs, and expect tuples there."),
    ] = None,
    measure: Annotated[str, typer.Option(metavar="A,B", help="The fields that hold figures.")] = "",
    area: Annotated[
        str, typer.Option(metavar="A,B", help="The fields that name their area, widest first.")
    ] = "",
    period: Annotated[
        str, typer.Option(metavar="A,B", help="The fields that together give their period.")
    ] = "",
) -> None:
    """Learn a wrapper from example pages or data files."""
    wrapper = api.train(
        folder,
        output=output,
        url_pattern=url_pattern,
        measure=measure,
        area=area,
        period=period,
        tell=say,
        on_doubt=lambda doubt: say(f"warning: {doubt}"),
    )
    say(f"Saved {wrapper.name}({', '.join(wrapper.fields)}) in {output}.")
