from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_lines,
    print_records,
)


def command(
    ids: Annotated[
        list[str],
        typer.Argument(metavar="ID...", help="Ids of figures or tuples; or one question."),
    ],
    bundle: Annotated[
        Path | None,
        typer.Option("--bundle", metavar="FILE.zip", help="Write all that is needed to check it."),
    ] = None,
    field: Annotated[
        str | None, typer.Option("--field", metavar="NAME", help="Cite one value of a tuple.")
    ] = None,
    language: Annotated[str, typer.Option("--language", help="en or fr.")] = "en",
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Cite a figure in a sentence, or pack up its original and its proof."""
    with api.open(warehouse) as opened:
        citations = opened.cite(*ids, field=field, bundle=bundle, language=language)
    if format is Format.table:
        working = {each.working for each in citations if each.working}
        print_lines([*working, *(each.text for each in citations)])
    else:
        print_records(citations, format)
