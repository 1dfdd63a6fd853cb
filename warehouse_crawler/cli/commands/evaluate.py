"""``warehouse evaluate``: compare crawl policies on a mirror."""

from __future__ import annotations

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from warehouse_crawler.cli.output import Format, FormatOption, Record, print_records
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import counted, shorten, sized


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
    from warehouse_crawler.evaluation import Snapshot, compare, plots
    from warehouse_crawler.frontier import POLICIES, Scope
    from warehouse_crawler.frontier.options import CrawlOptions
    from warehouse_crawler.store.replay import open_any_mirror

    given = {"mirror": str(mirror), "url": url, "types": types, "allow": allow, "deny": deny}
    given = {name: value for name, value in given.items() if value is not None}
    options = CrawlOptions.read(given)
    names = policies.replace(",", " ").split() or POLICIES
    chosen = [CrawlOptions.read(given | {"policy": name}).policy for name in names]
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file. Give --output a folder.")
    with closing(open_any_mirror(mirror.expanduser(), options.url, None)) as opened:
        for warning in opened.warnings:
            say(warning)
        scope = Scope(opened.start_url, allow, deny, offsite_files, options.types)
        comparison = compare(Snapshot(opened, scope), chosen, seeds, lambda step: say(f"{step}..."))
    records, requests = comparison.records(), comparison.whole.all_requests
    site = {"url": scope.start_url, "requests": requests, "files": comparison.files}
    report = site | {"data_bytes": round(comparison.data_bytes), "policies": records}
    output.mkdir(parents=True, exist_ok=True)
    (output / "measures.json").write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
    drawn = plots.draw(comparison, output, shorten(scope.start_url))
    say(
        f"A whole crawl takes {counted(requests, 'request')}, for "
        f"{counted(comparison.files, 'data file')} ({sized(comparison.data_bytes)})."
    )
    print_records(records, format, _brief)
    if format is Format.table:
        say(
            "area: under the curve, over random's; more is better. requests, volume: the share "
            "of a whole crawl spent to get 50% or 90% of the data. wasted: requests for anything "
            "but data files."
        )
    say(f"Wrote {output / 'measures.json'}, {drawn[0]} and {drawn[1]}.")


def _brief(record: Record) -> Record:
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
