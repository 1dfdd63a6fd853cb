"""``warehouse evaluate``: compare crawl policies on a mirror."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import Format, FormatOption, Record, print_records
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, sized


def command(
    mirror: Annotated[Path, typer.Argument(help="A folder, WARC, WACZ or warehouse.")],
    url: Annotated[str | None, typer.Option(help="The address of the start page.")] = None,
    policies: Annotated[
        str, typer.Option(help="The policies to run, such as auer,bfs. All by default.")
    ] = "",
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each policy.")] = 3,
    types: Annotated[str | None, typer.Option(help="Wanted data files: csv,xlsx,pdf.")] = None,
    allow: Annotated[str | None, typer.Option(help="As for crawl.")] = None,
    deny: Annotated[str | None, typer.Option(help="As for crawl.")] = None,
    offsite_files: Annotated[bool, typer.Option(help="As for crawl.")] = True,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the JSON and the plots.")
    ] = Path("evaluation"),
    format: FormatOption = Format.table,
) -> None:
    """Compare policies on a mirror: how many requests and bytes each needs to find its data."""
    found = api.evaluate(
        mirror,
        url=url,
        policies=policies,
        seeds=seeds,
        types=types,
        allow=allow,
        deny=deny,
        offsite_files=offsite_files,
        output=output,
        tell=say,
    )
    say(
        f"A whole crawl takes {counted(found.requests, 'request')}, for "
        f"{counted(found.files, 'data file')} ({sized(found.data_bytes)})."
    )
    print_records(found.policies, format, _columns)
    if format is Format.table:
        say(
            "area: under the curve, over random's; more is better. requests, volume: the share "
            "of a whole crawl spent to get 50% or 90% of the data. wasted: requests for anything "
            "but data files."
        )
    say("Wrote {}, {} and {}.".format(*found.written))


def _columns(record: Record) -> Record:
    def shown(name: str, style: str) -> str:
        return "-" if record[name] is None else style.format(record[name])

    return {
        "policy": record["policy"],
        "area\nrequests": shown("area_requests", "{:.2f}"),
        "area\nvolume": shown("area_volume", "{:.2f}"),
        **{
            f"{name}\nto {share}%": shown(f"{name}_{share}", style)
            for name, style in (("requests", "{:6.1%}"), ("volume", "{:6.1%}"))
            for share in (50, 90)
        },
        "wasted\nto 90%": shown("wasted_90", "{:6,.0f}"),
    }
