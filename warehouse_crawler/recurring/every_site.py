"""Crawl all the sites of warehouse.toml now: `scrapy crawl site` with neither url nor mirror."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from warehouse_crawler.core.config import CONFIG
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.writers import write_csv, write_jsonl
from warehouse_crawler.frontier.options import CrawlOptions
from warehouse_crawler.recurring import config
from warehouse_crawler.recurring.runners import runner
from warehouse_crawler.recurring.schedule import Runs, crawl_now


def crawl_every_site(
    options: Mapping[str, Any], settings: Mapping[str, Any], feeds: Mapping[str, Mapping[str, Any]]
) -> bool:
    """*options* and *settings* override the file's. Tell whether every crawl went well."""
    CrawlOptions.read(options)
    wanted = config.load(CONFIG)
    for path, feed in feeds.items():
        if feed["format"] not in _WRITERS or not feed.get("overwrite"):
            raise UsageError(
                f"{path}: for several sites, use -O with a .jsonl, .json or .csv file."
            )
    with scratch_folder() as scratch, runner(None, wanted.jobs) as start:
        pieces, jobs = [Path(scratch, f"{n}.jsonl") for n in range(len(wanted.sites))], []
        for piece, site in zip(pieces, wanted.sites.values(), strict=True):
            own_feed = {"FEEDS": {str(piece): {"format": "jsonl"}} if feeds else {}}
            job = replace(site.job, options={**site.job.options, **options})
            jobs.append(replace(job, settings={**job.settings, **settings, **own_feed}))
        well = crawl_now(jobs, Runs(start, wanted.jobs, say))
        for path, feed in feeds.items():
            with Path(path).open("w", encoding="utf-8", newline="") as out:
                _WRITERS[feed["format"]](_records(pieces), out)
    return well


def _records(pieces: list[Path]) -> Iterator[dict[str, Any]]:
    for piece in filter(Path.exists, pieces):
        with piece.open("rb") as lines:
            # A crawl that was killed leaves half a line.
            yield from (json.loads(line) for line in lines if line.endswith(b"\n"))


def _write_json(records: Iterator[dict[str, Any]], out: Any) -> None:
    out.write("[")
    for number, record in enumerate(records):
        out.write(",\n"[not number :] + json.dumps(record, ensure_ascii=False))
    out.write("\n]\n")


_WRITERS: dict[str, Any] = {"csv": write_csv, "json": _write_json}
_WRITERS |= dict.fromkeys(("jsonl", "jsonlines", "jl"), write_jsonl)
