from pathlib import Path
from typing import Annotated, Any

import typer

from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    AsOfOption,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_records,
)
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, sized


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    save: Annotated[Path | None, typer.Option(metavar="DIR", help="Save them there.")] = None,
    format: FormatOption = Format.table,
    as_of: AsOfOption = None,
) -> None:
    """List the data files, and save them if asked."""
    from warehouse_crawler.store import listings
    from warehouse_crawler.store.saving import save_file
    from warehouse_crawler.store.warehouse import Warehouse

    lost = 0
    with Warehouse(warehouse) as store:
        files = [listings.file_record(row) for row in store.catalogue.rows(listings.files(as_of))]
        if save:
            save.mkdir(parents=True, exist_ok=True)
            taken: set[str] = set()
            for file in files:
                try:
                    file["saved_as"] = save_file(store, file, save, taken).name
                except UnreadableError as error:
                    file["saved_as"], lost = None, lost + 1
                    say(f"error: {file['source']['url']}: {error}")
    print_records(files, format, _brief, empty="No data files yet.")
    if save:
        say(f"Saved {counted(len(files) - lost, 'file')} in {save}.")
    if lost:
        raise typer.Exit(1)


def _brief(file: Record) -> dict[str, Any]:
    gone = f" (vanished {file['vanished_at'][:10]})" if file["vanished_at"] else ""
    return {
        "name": file.get("saved_as") or file["name"],
        "type": file["type"],
        "size": sized(file["bytes"]),
        "fetched": file["source"]["fetched_at"][:10],
        "url": file["source"]["url"] + gone,
    }
