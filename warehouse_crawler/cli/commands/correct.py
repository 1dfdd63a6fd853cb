from collections.abc import Sequence
from typing import Annotated, TypeVar

import typer

from warehouse_crawler import api
from warehouse_crawler.api.base import ignore
from warehouse_crawler.cli import columns as shown
from warehouse_crawler.cli import extracting
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_lines,
    print_records,
    print_table,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import PERCENT, citation, counted, shorten

SHOWN = 8  # figures, from all over the table
CELL_CHARACTERS = 24  # so that several columns fit on a terminal
TEXT_CHARACTERS = 60
T = TypeVar("T")


def _option(metavar: str, help: str, *names: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(*names, metavar=metavar, help=help)
    return option


def command(
    record_id: Annotated[
        str, typer.Argument(metavar="ID", help="The id of any figure or tuple of the table.")
    ],
    cells: Annotated[
        str | None, _option("A4:F30", "Its cells, with the header, without titles.", "--range")
    ] = None,
    header_rows: Annotated[int | None, _option("N", "How many of its rows are header.")] = None,
    label_columns: Annotated[
        str | None, _option("A,B", "The columns that hold no figures, or none.")
    ] = None,
    decimal: Annotated[str | None, _option("MARK", "The decimal mark: point or comma.")] = None,
    scale: Annotated[str | None, _option("1000", "What to multiply the values by.")] = None,
    unit: Annotated[str | None, _option("TEXT", "The unit, such as EUR or %.")] = None,
    period: Annotated[str | None, _option("2024-Q3", "The period, in this edition.")] = None,
    area: Annotated[str | None, _option("US-GA", "The area, by its id or its name.")] = None,
    rows: Annotated[str | None, _option("5,8-12", "Limit those four to these rows.")] = None,
    columns: Annotated[str | None, _option("C,E-G", "Limit them to these columns.")] = None,
    label: Annotated[str | None, _option("TEXT", "Limit them to figures so labelled.")] = None,
    not_a_table: Annotated[bool, typer.Option("--not-a-table", help="Read nothing here.")] = False,
    reason: Annotated[str | None, _option("TEXT", "Why, for the record.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, and save nothing.")] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Say how a table is to be read, and see its figures before and after. ID alone shows it."""
    with api.open(warehouse) as opened:
        result = opened.correct(
            record_id,
            range=cells,
            header_rows=header_rows,
            label_columns=label_columns,
            decimal=decimal,
            scale=scale,
            unit=unit,
            period=period,
            area=area,
            rows=rows,
            columns=columns,
            label=label,
            not_a_table=not_a_table,
            reason=reason,
            dry_run=dry_run,
            on_failure=ignore,  # they are printed last
        )
    said = (cells, header_rows, label_columns, decimal, scale, unit, period, area)
    is_look = all(each is None for each in (*said, reason)) and not not_a_table
    if format is not Format.table:
        print_records(result.after if is_look else result.differences, format)
    else:
        print_lines(
            [citation(result.source, result.says and f"{result.correction}: {result.says}")]
        )
        _show_table(result) if is_look else _show_differences(result)
        print_lines(f"Fails a check: {finding}" for finding in result.findings)
    if report := result.report:
        table = f" The table's id is {result.id}." if result.id else ""
        read = counted(report.documents, "document")
        extracting.conclude(report, f"Saved {result.file}, and read {read} again.{table}")
    elif not is_look:
        say("Nothing was saved. To save this, leave out --dry-run.")


def _sample(items: Sequence[T]) -> Sequence[T]:
    count = min(SHOWN, len(items))
    return [items[n * (len(items) - 1) // max(count - 1, 1)] for n in range(count)]


def _row(figure: Record) -> Record:
    row = dict(shown.of_figure({**figure, "corrected": None}, cited=False))
    del row["source"]
    texts = {"labels": row["labels"], "doubt": figure["doubt"] or ""}
    return row | {key: shorten(text, TEXT_CHARACTERS) for key, text in texts.items()}


def _cell(figure: Record) -> str:
    return citation({**figure["source"], "url": None, "member": None, "sheet": None})


def _show_table(result: api.Corrected) -> None:
    print_table(
        [
            {k: shorten(v, CELL_CHARACTERS) if isinstance(v, str) else v for k, v in row.items()}
            for row in result.cells
        ]
    )
    print()
    count = counted(len(result["after"]), "figure") + ("" if result.is_whole else " or more")
    print_table([{"cell": _cell(each), **_row(each)} for each in _sample(result["after"])], count)


def _show_differences(result: api.Corrected) -> None:
    rows = []
    pairs = ((each["before"], each["after"]) for each in result["differences"])
    is_moved = any(old and new and old["area"] != new["area"] for old, new in pairs)
    for each in _sample(result["differences"]):
        for side in ("before", "after"):
            cell = _cell(each["before"] or each["after"]) if side == "before" else ""
            figure = _row(each[side]) if each[side] else {"value": "(no figure)"}
            area = (each[side] or {}).get("area") if is_moved else None
            rows.append({"cell": cell, "reading": side, **figure})
            rows[-1] |= {"area": area["id"]} if area else {}
    print_table(rows)
    news = (each["after"] for each in result["differences"] if each["after"])
    if rescaled := sum(
        new["unit_kind"] == "percent" and (new["scale"] or 1) > PERCENT for new in news
    ):
        say(
            f"note: {counted(rescaled, 'percentage has', 'percentages have')} a scale. If that "
            "is wrong, limit the scale with --columns, --rows or --label, or give them their own."
        )
    before, after, differ = (len(result[key]) for key in ("before", "after", "differences"))
    counts = f"{counted(before, 'figure')} before and {after:,} after"
    start = counts if result.is_whole else f"Of the first {max(before, after):,} figures"
    print_lines([f"{start}: {counted(differ, 'cell reads', 'cells read')} differently."])
