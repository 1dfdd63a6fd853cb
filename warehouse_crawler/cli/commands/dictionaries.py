from typing import Annotated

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
from warehouse_crawler.core.documents import name_in
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, shorten

EXAMPLE_CHARACTERS = 40  # leaves room for the other five columns


def command(
    file: Annotated[
        str | None, typer.Argument(help="Only this file: a URL, path or name, or FILE#sheet=NAME.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="Only this one; * is the column names.")
    ] = None,
    dictionary: Annotated[
        str | None, typer.Option("--set", metavar="FILE", help="Link the column to this file.")
    ] = None,
    codes: Annotated[str | None, typer.Option(help="With --set: its column of codes.")] = None,
    labels: Annotated[str | None, typer.Option(help="With --set: its column of labels.")] = None,
    name: Annotated[
        str | None, typer.Option("--list", help="With --set: one of its lists.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Keep the column unlinked.")] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Undo --set and --remove.")] = False,
    doubtful: Annotated[
        bool, typer.Option("--doubtful", help="List the links that were too doubtful to make.")
    ] = False,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
    as_of: AsOfOption = None,
) -> None:
    """List the links from coded columns to their dictionaries, or set or remove one."""
    if bool(dictionary) + remove + reset > 1:
        raise UsageError("choose one of --set, --remove and --reset.")
    if ((dictionary or remove) and not (file and column)) or (reset and not file):
        raise UsageError("name the file and the column: warehouse dictionaries FILE --column NAME")
    if (codes or labels or name) and not dictionary:
        raise UsageError("--codes, --labels and --list describe a dictionary. Name it with --set.")
    with api.open(warehouse) as opened:
        if file and reset:
            say(f"Forgot {counted(opened.reset_dictionaries(file, column), 'choice')}.")
        elif file and column and (dictionary or remove):
            opened.set_dictionary(file, column, dictionary, codes=codes, labels=labels, list=name)
        if remove:
            return say(f"{column} now has no dictionary. To undo this, use --reset.")
        links = opened.dictionaries(file, column, doubtful=doubtful, as_of=as_of)
        empty = "No link is in doubt." if doubtful else "No link. To make one, use --set."
        print_records(links.stream(), format, _columns, empty)


def _columns(record: Record) -> Record:
    code, label = next(iter(record["codes"].items()))
    return {
        "file": _short(record["source"]),
        "column": record["column"],
        "dictionary": _short(record["dictionary"]),
        "example": shorten(f"{code} = {label}", EXAMPLE_CHARACTERS),
        "confidence": record["confidence"],
        "evidence": "; ".join(record["evidence"]),
    }


def _short(source: Record) -> str:
    name = name_in(source["url"]) or source["url"]
    return " › ".join(filter(None, [name, source["member"], source["sheet"]]))
