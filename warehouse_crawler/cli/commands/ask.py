import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.commands.search import described
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.text import written

SHOWN_FIGURES = 5  # a screenful; the other formats have them all


def command(
    question: Annotated[
        list[str] | None, typer.Argument(help="In English, French, German or Spanish.")
    ] = None,
    plan: Annotated[
        str | None,
        typer.Option("--plan", metavar="JSON", help="A plan, or its .json file."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print the plan that was used.")
    ] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Give one answer with its working and its cells, or say why there is none."""
    given = Path(plan) if plan and plan.lower().endswith(".json") else plan
    with api.open(warehouse) as opened:
        answer = opened.ask(" ".join(question) if question else None, plan=given)
    if format is Format.table:
        print_lines(_lines(answer, explain))
    else:
        print_records([answer], format)


def _lines(answer: api.Answer, explain: bool) -> Iterator[str]:
    match answer.value:
        case None:
            yield f"No answer: {answer.explanation}"
        case bool():
            yield "Yes" if answer.value else "No"
        case str():
            yield answer.value
        case amount:
            yield written(amount, answer.unit)
    if answer.working:
        yield answer.working
    yield from (f"Assumed: {each}." for each in answer.assumed)
    yield from (f"Doubt: {each}" for each in answer.doubts)
    if answer.missing:
        yield f"Not accounted for: {', '.join(answer.missing)}."
    if explain:
        yield f"Plan: {json.dumps(answer.plan, ensure_ascii=False)}"
    for heading, figures in (
        ("The figures used:", answer.evidence),
        ("The figures that fit:", answer.candidates),
        ("The nearest figures, which do not answer it:", answer.nearest),
    ):
        if figures:
            yield from ("", heading)
        for figure in figures[:SHOWN_FIGURES]:
            yield from described(figure, "-")
        if len(figures) > SHOWN_FIGURES:
            yield f"And {len(figures) - SHOWN_FIGURES:,} more. For all, add --format jsonl."
