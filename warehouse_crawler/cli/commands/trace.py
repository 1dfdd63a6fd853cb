from collections.abc import Iterator
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli import columns
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.text import citation


def command(
    record_id: Annotated[str, typer.Argument(metavar="ID", help="A tuple's or a figure's id.")],
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Show where a tuple came from: its source, the links that led there, and its extractor."""
    with api.open(warehouse) as opened:
        record = opened.trace(record_id)
    if format is Format.table:
        print_lines(_lines(record))
    else:
        print_records([record], format)


def _lines(record: Record) -> Iterator[str]:
    source, archived = record["source"], record["archive"]
    yield f"{record['id']}, of the relation {record['relation']}"
    if not record["current"]:
        yield "  A later document or extractor has replaced it."
    if "value" in record:
        figure = columns.of_figure(record)
        yield "  " + " ".join(str(figure[k]) for k in ("value", "unit", "period") if figure[k])
        yield f"  {figure['labels']}"
        yield from (f"  {note['kind']}: {note['text']}" for note in record["notes"])
    yield "Fields"
    for name, text in record["fields"].items():
        place = f"   at {citation(record['places'][name])}" if record["places"][name] else ""
        meaning = f" ({'; '.join(labels)})" if (labels := record["decoded"].get(name)) else ""
        yield f"  {name} = {'(missing)' if text is None else text}{meaning}{place}"
    yield "Source"
    yield f"  {citation(source)}"
    if source["mirror"]:
        yield f"  dated {source['fetched_at']} in the mirror {source['mirror']}"
    else:
        yield f"  fetched {source['fetched_at']}"
    if record["vanished_at"]:
        yield f"  gone from that address since {record['vanished_at']}"
    yield from (f"  {name}: {said}" for name, said in record["file"].items() if said)
    yield f"  SHA-256 {source['sha256']}"
    yield f"  archived in archive/{archived['file']}, at byte {archived['offset']}"
    yield f"  read by {record['extractor']}, with confidence {record['confidence']:.2f}"
    if record["corrected"]:
        yield f"  corrected by {record['corrected']}"
    for link in record["dictionaries"]:
        yield f"  {link['column']} decoded by {citation(link['dictionary'])}"
    yield "Links that led there"
    for link in record["links"]:
        text = f'"{link["text"]}" → ' if link["text"] else ""
        via = f"{link['redirected_from']} → " if link["redirected_from"] else ""
        yield f"  {text}{via}{link['url']}"
