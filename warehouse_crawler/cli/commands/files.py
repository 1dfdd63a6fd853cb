from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_records,
)
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, sized


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    save: Annotated[Path | None, typer.Option(metavar="DIR", help="Save them there.")] = None,
    format: FormatOption = Format.table,
    as_of: AsOfOption = None,
) -> None:
    """List the data files, and save them if asked."""
    with api.open(warehouse) as opened:
        files = opened.files(save=save, as_of=as_of, tell=lambda loss: say(f"error: {loss}"))
    lost = sum(not file.saved_as for file in files) if save else 0
    print_records(files, format, _columns, empty="No data files yet.")
    if save:
        say(f"Saved {counted(len(files) - lost, 'file')} in {save}.")
    if lost:
        raise typer.Exit(1)


def _columns(file: Record) -> dict[str, Any]:
    gone = f" (vanished {file['vanished_at'][:10]})" if file["vanished_at"] else ""
    return {
        "name": (file.get("saved_as") or file["name"]) + (" (partial)" if file["partial"] else ""),
        "type": file["type"],
        "size": sized(file["bytes"]),
        "fetched": file["source"]["fetched_at"][:10],
        "url": file["source"]["url"] + gone,
    }
