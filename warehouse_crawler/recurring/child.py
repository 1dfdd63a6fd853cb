"""The process of one scheduled crawl. It stops when it loses its parent."""

from __future__ import annotations

import signal
import time
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from warehouse_crawler.core.errors import BusyError
from warehouse_crawler.core.processes import Parent

GRACE_SECONDS = 10  # to commit; an exit without it loses no more than a crash does


def _interrupt() -> None:
    signal.raise_signal(signal.SIGTERM)
    time.sleep(GRACE_SECONDS)


def crawl(job: dict[str, Any]) -> dict[str, Any]:
    settings = Settings()
    settings.setmodule("warehouse_crawler.settings")
    settings.setdict(job["settings"], "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler("site")
    try:
        process.crawl(crawler, **job["options"])
        process.start()
    except SystemExit as refusal:  # the spider's, before any request
        busy = isinstance(refusal.__cause__, BusyError)
        return {"outcome": "busy" if busy else "failed", "error": str(refusal.__cause__)}
    assembly = crawler.spider.assembly  # type: ignore[union-attr]
    state = assembly.state
    return {"outcome": state.outcome, "error": state.error, "site": assembly.site.id}


if __name__ == "__main__":
    parent = Parent(before_exit=_interrupt)
    parent.send(crawl(parent.receive()))
