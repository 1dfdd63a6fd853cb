"""``warehouse train``: learn a wrapper from documents and their tuples."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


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
) -> None:
    """Learn a wrapper from example pages or data files."""
    from warehouse_crawler.wrappers.training import read_examples, train

    if output.suffix != ".json" or output.is_dir():
        raise UsageError(f"{output}: a wrapper is saved as NAME.json, such as models/prices.json.")
    if output.resolve().parent == folder.resolve():
        raise UsageError(f"{output}: it would be taken for an example. Save it in another folder.")
    wrapper, report = train(output.stem, read_examples(folder), url_pattern)
    for each in report.outcomes:
        extra = f", and {each.extra:,} more" if each.extra else ""
        say(f"{each.document}: reproduces {each.right:,} of {counted(each.typed, 'tuple')}{extra}")
    for doubt in report.doubts:
        say(f"warning: {doubt}")
    if not any(each.right for each in report.outcomes):
        raise WarehouseError(f"{folder}: the wrapper reproduces no example, so it was not saved.")
    wrapper.save(output)
    say(f"Saved {wrapper.name}({', '.join(wrapper.fields)}) in {output}.")
