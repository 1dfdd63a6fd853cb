"""The process of one scheduled crawl. It stops when it loses its parent."""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
import time
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from warehouse_crawler.core.errors import BusyError

GRACE_SECONDS = 10  # to commit; an exit without it loses no more than a crash does


def _stop_with_parent() -> None:
    while os.read(0, 1024):
        pass
    signal.raise_signal(signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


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
    run = crawler.spider.run  # type: ignore[union-attr]
    return {"outcome": run.outcome, "error": run.error, "site": run.site.id}


if __name__ == "__main__":
    asked = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    print(json.dumps(crawl(asked)), flush=True)
