from collections import Counter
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
    Record,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import number

SHOWN = 5  # figures of a long sum or ranking; --format jsonl gives more


def command(
    claim: Annotated[list[str] | None, typer.Argument(help="A sentence to check.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="An article, as text, HTML or Word. Each sentence with a number counts."),
    ] = None,
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    format: FormatOption = Format.table,
) -> None:
    """Say whether the figures support a claim, contradict it, or give no evidence."""
    if bool(claim) == bool(file):
        raise UsageError("Give either a claim, or an article with --file.")
    with api.open(warehouse) as opened:
        verdicts = list(opened.check(file=file)) if file else [opened.check(" ".join(claim or ()))]
    if format is Format.table:
        print_lines(line for each in verdicts for line in _sentence(each, quoted=bool(file)))
    else:
        print_records(verdicts, format)
    if file:
        tally = Counter(each["verdict"] for each in verdicts)
        summary = ", ".join(f"{count} {verdict}" for verdict, count in sorted(tally.items()))
        say(f"{file.name}: {summary or 'no sentence has a number to check'}.")


def _sentence(verdict: Record, quoted: bool) -> Iterator[str]:
    if quoted:
        yield f"> {verdict['claim']}"
    if len(verdict["parts"]) > 1:
        yield f"{verdict['verdict']}, in {len(verdict['parts'])} parts."
        yield from _assumed(verdict)
        for part in verdict["parts"]:
            yield from ("", f'  "{part["claim"]}"')
            yield from (f"  {line}".rstrip() for line in _lines(part | {"assumed": []}))
    else:
        yield from _lines(verdict)
    if quoted:
        yield ""


def _assumed(verdict: Record) -> Iterator[str]:
    if verdict["assumed"]:
        yield f"Assumed: {'; '.join(verdict['assumed'])}."


def _lines(verdict: Record) -> Iterator[str]:
    yield f"{verdict['verdict']}: {verdict['explanation']}"
    if claimed := verdict["claimed"]:
        sign = "%" * claimed["percent"]
        bound = "" if claimed["bound"] == "exactly" else claimed["bound"].replace("-", " ") + " "
        found = "" if verdict["found"] is None else f" Found: {number(verdict['found'])}{sign}."
        yield f"Claimed: {bound}{number(round(claimed['value'], 9))}{sign}.{found}"
    if len(verdict["evidence"]) > 1 and not verdict["revised"]:
        yield verdict["working"]
    yield from _assumed(verdict)
    if verdict["unmatched"]:
        yield f"The table does not say: {', '.join(verdict['unmatched'])}."
    yield ""
    for figure in verdict["evidence"][:SHOWN]:
        if verdict["revised"]:
            yield (
                "Earlier edition:" if figure == verdict["revised"]["earlier"] else "Latest edition:"
            )
        yield from described(figure, "-")
    if verdict["nearest"]:
        yield "Nearest figures, which do not settle it:"
    for figure in verdict["nearest"]:
        yield from described(figure, "-")
