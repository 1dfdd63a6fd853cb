from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted


class Shape(StrEnum):
    """What a case expects of its file: the tuples, or the figures."""

    tuples = "tuples"
    figures = "figures"


def command(
    file: Annotated[str, typer.Argument(help="A file, or FILE#sheet=NAME.")],
    folder: Annotated[Path, typer.Argument(help="The new folder, such as tests/cases/NAME.")],
    extractors: Annotated[
        str | None, typer.Option(metavar="A,B", help="Those to test.", show_default="tables")
    ] = None,
    wrapper: Annotated[Path | None, typer.Option(help="Test this wrapper.")] = None,
    shape: Annotated[Shape, typer.Option("--as", help="What a record is.")] = Shape.tuples,
    url: Annotated[str | None, typer.Option(help="The address that the file came from.")] = None,
) -> None:
    """Write a test folder: a file, and the records that are read from it."""
    count = api.case(
        file, folder, extractors=extractors, wrapper=wrapper, shape=shape.value, url=url
    )
    expected = folder / "expected.json"
    say(f"Wrote {counted(count, 'record')} to {expected}. Correct any that is wrong.")
