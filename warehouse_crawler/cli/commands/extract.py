from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from itertools import groupby, islice
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns
from warehouse_crawler.cli.output import Format, FormatOption, Record, print_records, print_table
from warehouse_crawler.core.errors import UnreadableError, UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import citation, counted

SHOWN = 30  # rows of each relation, on a terminal


class Shape(StrEnum):
    """What a record is."""

    tuples = "tuples"
    figures = "figures"
    tables = "tables"


def command(
    files: Annotated[list[str], typer.Argument(help="Files, or FILE#sheet=NAME.")],
    wrapper: Annotated[Path | None, typer.Option(help="Give only this wrapper's tuples.")] = None,
    extractors: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The extractors to run.", show_default="tables"),
    ] = None,
    shape: Annotated[Shape, typer.Option("--as", help="What a record is.")] = Shape.tuples,
    cells: Annotated[bool, typer.Option("--cells", help="With --as tables: each cell.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Print what files hold, without a warehouse."""
    if wrapper and not extractors and shape is not Shape.tuples:
        raise UsageError("a wrapper gives tuples. Leave out --as.")
    if cells and shape is not Shape.tables:
        raise UsageError("--cells goes with --as tables.")
    failed = []

    def records(argument: str) -> Iterator[Record]:
        told = []

        def tell(problem: api.Problem) -> None:
            say(f"{'error' if problem.loses_data else 'note'}: {argument}: {problem.message}")
            told.append(problem)
            failed.extend([argument] * problem.loses_data)

        try:
            extraction = api.extract(
                argument, wrapper=wrapper, extractors=extractors, on_problem=tell
            )
            results = extraction.tables_with_cells if cells else getattr(extraction, shape)
            found = bool(results)
            yield from results.stream()
        except UnreadableError as error:
            say(f"error: {error}")
            return failed.append(argument)
        if not found and not told:
            say(f"note: {argument}: no {shape.value} found.")

    everything = (record for argument in files for record in records(argument))
    if format is not Format.table:
        print_records(everything, format)
    elif shape is Shape.tables:
        _show_tables(everything)
    else:
        _show_relations(everything)
    if failed:
        raise typer.Exit(1)


def _show_tables(tables: Iterator[Record]) -> None:
    rows = []
    for table in tables:
        if table.get("cells"):
            print_table(table["cells"], f"{citation(table['source'])} {table['title'] or ''}")
        else:
            rows.append({"source": citation(table["source"]), "title": table["title"]})
    print_table(rows)


def _show_relations(records: Iterator[Record]) -> None:
    for (relation, url), group in groupby(records, lambda r: (r["relation"], r["source"]["url"])):
        rest_of_group = iter(group)
        shown = list(islice(rest_of_group, SHOWN))
        count, first = len(shown) + sum(1 for _ in rest_of_group), shown[0]
        noun = "tuple" if "fields" in first else "figure"
        rest = f", the first {SHOWN} shown (--format csv gives all)" if count > SHOWN else ""
        title = [first.get("title"), f"{relation}: {counted(count, noun)}{rest}", url]
        print_table([_row(record) for record in shown], "\n".join(filter(None, title)))
        print()


def _row(record: Record) -> Record:
    if "fields" not in record:
        return columns.of_figure(record, cited=False)
    return {**record["fields"], "(place)": citation({**record["source"], "url": None})}
