from typing import Annotated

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
from warehouse_crawler.core.documents import name_in
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, shorten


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
    from warehouse_crawler.analysis.dictionaries import link, listing
    from warehouse_crawler.analysis.dictionaries.editing import Editor
    from warehouse_crawler.analysis.dictionaries.matching import Choice, Target
    from warehouse_crawler.store.warehouse import Warehouse

    if bool(dictionary) + remove + reset > 1:
        raise UsageError("choose one of --set, --remove and --reset.")
    if ((dictionary or remove) and not (file and column)) or (reset and not file):
        raise UsageError("name the file and the column: warehouse dictionaries FILE --column NAME")
    if (codes or labels or name) and not dictionary:
        raise UsageError("--codes, --labels and --list describe a dictionary. Name it with --set.")
    with Warehouse(warehouse) as store:
        link(store)  # a crawl that was killed has left its tables unlinked
        target = None
        if file:
            editor = Editor(store)
            target = editor.target(file)
            if reset:
                say(f"Forgot {counted(editor.reset(target, column), 'choice')}.")
            elif column and (dictionary or remove):
                chosen = editor.target(dictionary) if dictionary else None
                editor.choose(Choice(target, column, chosen, codes, labels, name))
        if remove:
            return say(f"{column} now has no dictionary. To undo this, use --reset.")
        records = (
            record
            for record in listing(store, as_of, doubtful)
            if column in (None, record["column"])
            and (not target or target.holds(Target(*map(record["source"].get, _WHERE))))
        )
        empty = "No link is in doubt." if doubtful else "No link. To make one, use --set."
        print_records(records, format, _brief, empty)


_WHERE = ("url", "member", "sheet")


def _brief(record: Record) -> Record:
    code, label = next(iter(record["codes"].items()))
    return {
        "file": _short(record["source"]),
        "column": record["column"],
        "dictionary": _short(record["dictionary"]),
        "example": shorten(f"{code} = {label}", 40),
        "confidence": record["confidence"],
        "evidence": "; ".join(record["evidence"]),
    }


def _short(source: Record) -> str:
    name = name_in(source["url"]) or source["url"]
    return " › ".join(filter(None, [name, source["member"], source["sheet"]]))
