import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from warehouse_crawler import api
from warehouse_crawler.cli.output import (
    DEFAULT_WAREHOUSE,
    Format,
    FormatOption,
    Record,
    WarehouseOption,
    print_lines,
    print_records,
)
from warehouse_crawler.core.text import counted, shorten, sized

SHOWN = 5  # lines of each list, without --all
PATH_CHARACTERS = 70  # of an arm's DOM path, whose end says the most
_HEADINGS = {
    "template": "Wrapper {extractor} no longer fits",
    "unreadable": "Archived, but could not be read",
    "crashed": "Not extracted",
    "unsupported": "Archived {type} files, not read or read only in part",
    "doubt": "Read with a doubt",
    "empty": "No table found",
}


def command(
    warehouse: WarehouseOption = DEFAULT_WAREHOUSE,
    everything: Annotated[bool, typer.Option("--all", help="List every error and arm.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Show the crawls, the counts, the best and worst arms, and the errors."""
    with api.open(warehouse) as opened:
        status = opened.status()
    if format is Format.table:
        print_lines(_lines(status, sys.maxsize if everything else SHOWN))
    else:
        print_records([status], format)


def _lines(status: Record, most: int) -> Iterator[str]:
    types = ", ".join(f"{count:,} {name}" for name, count in status["file_types"].items())
    yield (
        f"{counted(status['pages'], 'page')}, {counted(status['files'], 'data file')}"
        f"{f' ({types})' if types else ''}, {counted(status['tuples'], 'tuple')} in "
        f"{counted(status['relations'], 'relation')}."
    )
    if status["vanished"]:
        yield f"{counted(status['vanished'], 'data file')} vanished from the web, and kept here."
    if status["outdated"]:
        yield (
            f"{counted(status['outdated'], 'document was', 'documents were')} read by an earlier "
            "release. Run `warehouse reextract` for better figures, with their checks and new keys."
        )
    yield from _schedule(status["schedule"])
    for site in status["sites"]:
        yield from _site(site, most)
    failed = [f"{each['url']}: {each['error']}" for each in status["failed"]]
    yield from _section("Failed, to be tried again by the next run", failed, most)
    groups = defaultdict(list)
    for problem in sorted(status["problems"], key=lambda p: list(_HEADINGS).index(p["kind"])):
        heading = _HEADINGS[problem["kind"]].format(**problem)
        groups[heading].append(f"{problem['url']}: {problem['message']}")
    for heading, lines in groups.items():
        yield from _section(heading, lines, most)


def _section(heading: str, lines: Sequence[str], most: int) -> Iterator[str]:
    if lines:
        yield f"\n{heading} ({len(lines):,})"
        yield from (f"  {line}" for line in lines[:most])
    if len(lines) > most:
        yield "  ... and more: add --all"


def _schedule(sites: Sequence[Record]) -> Iterator[str]:
    if sites:
        idle = "" if sites[0]["scheduler_running"] else " (`warehouse schedule` is not running now)"
        yield f"\nSchedule{idle}"
    for site in sites:
        last = f"last run {site['last_run']} ({site['outcome']}), " if site["last_run"] else ""
        yield f"  {site['name']}: {site['health']}; {last}next run {site['next_run']}"
        if site["message"]:
            yield f"    {counted(site['failures'], 'failure')} in a row: {site['message']}"


def _site(site: Record, most: int) -> Iterator[str]:
    yield f"\n{site['url']}" + (f", from the mirror {site['mirror']}" if site["mirror"] else "")
    for crawl in site["crawls"][:most]:
        tally = defaultdict(int, crawl["tally"] or {})
        yield (
            f"  crawl {crawl['id']}, {crawl['started_at']}, {crawl['outcome']}: "
            f"{counted(tally['requests'], 'request')} ({sized(tally['bytes'])}), "
            f"{counted(tally['files'], 'data file')}, {counted(tally['waiting'], 'link')} waiting"
        )
        if crawl["message"]:
            yield f"    {crawl['message']}"
    if site["coverage"]:
        yield f"  {site['coverage']['message']}"
    tried = [arm for arm in site["arms"] if arm["pulls"]]
    best, worst = tried[:most], tried[most:][-most:]
    for heading, arms in (("Best arms", best), ("Worst arms", worst)):
        if arms:
            yield f"  {heading}: estimated reward, links followed and waiting, DOM path, example"
        for arm in arms:
            path = shorten(arm["path"][::-1], PATH_CHARACTERS)[::-1]
            yield f"    {arm['estimate']:5.2f} {arm['pulls']:6,} {arm['waiting']:6,}  {path}"
            yield f"{'':25}{arm['example']}"
    for trap in site["traps"][:most]:
        dropped = counted(trap["dropped"], "link")
        yield f"  Endless URL space {trap['pattern']}: {dropped} left, such as {trap['example']}"
