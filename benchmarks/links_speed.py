"""The CPU time of looking beyond plain links, as a share of the time of a whole crawl.

Give it a folder that mirrors a site. The crawl is a replay, with the archive on and extraction off.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from pathlib import Path

from generated_site import cost_of

from warehouse_crawler import portals
from warehouse_crawler.crawl.discovery import SAMPLING
from warehouse_crawler.frontier import read_page
from warehouse_crawler.frontier.scripts import handlers_in, hidden_addresses
from warehouse_crawler.store import versions
from warehouse_crawler.store.warehouse import Warehouse


def extra_seconds(url: str, body: bytes, number: int) -> float:
    page = read_page(url, body)
    start = time.process_time()
    markup = body.lower()
    handlers_in(page.root, markup)
    list(hidden_addresses(page.root, markup, page.handlers, [link.url for link in page.links]))
    if number < SAMPLING or not number % SAMPLING:
        list(portals.entrances(page, is_start=False))
    portals.described_in(page)
    list(portals.obstacles_in(page, list(portals.read_forms(page))))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("--budget", type=int, default=1000)
    arguments, program = parser.parse_args(), Path(sys.executable).with_name("warehouse")
    crawl = [
        program,
        "crawl",
        "https://site.example/",
        "--mirror",
        arguments.mirror,
        "--no-extract",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        start_up = cost_of([*crawl, "--budget", 2, "--warehouse", Path(scratch, "a")])[0]
        folder = Path(scratch, "b")
        whole = cost_of([*crawl, "--budget", arguments.budget, "--warehouse", folder])[0] - start_up
        with Warehouse(folder) as warehouse:
            pages = [
                (page.url, versions.read_document(warehouse, page.sha256))
                for page in versions.pages(warehouse)
            ]
    for page in pages[:SAMPLING]:  # compiles the languages' patterns, which is start-up
        extra_seconds(*page, 0)
    extra = sum(extra_seconds(*page, number) for number, page in enumerate(pages))
    print(
        f"{len(pages)} pages: {extra:.2f} s of {whole:.2f} s without start-up, "
        f"{extra / (whole - extra):.1%} more than without it"
    )


if __name__ == "__main__":
    main()
