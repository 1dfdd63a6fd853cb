"""The options that `tables` and `search` share."""

from typing import Annotated

import typer

SiteOption = Annotated[str | None, typer.Option(metavar="HOST", help="Only from this site.")]
AreaOption = Annotated[
    str | None, typer.Option(metavar="PLACE", help="Only this area, and those inside it.")
]
PeriodOption = Annotated[
    str | None, typer.Option(help="Only periods that overlap this: 2020, 2020-Q2, 2015/2019.")
]
TypeOption = Annotated[str | None, typer.Option(help="Only files of this type: csv, xlsx, pdf...")]
DoubtfulOption = Annotated[
    bool | None,
    typer.Option("--doubtful/--no-doubtful", help="Only tables with doubts, or without."),
]
