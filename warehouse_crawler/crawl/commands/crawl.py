"""`scrapy crawl`, with an exit status that tells a failed crawl from a finished one."""

from __future__ import annotations

import argparse
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler


class Command(crawl.Command):
    def _create_crawler(self, *args: Any) -> Crawler:
        self._crawler = super()._create_crawler(*args)
        return self._crawler

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        super().run(args, opts)
        run = getattr(self._crawler.spider, "run", None)
        lost_feed = any(
            name.startswith("feedexport/failed_count") for name in self._crawler.stats.get_stats()
        )
        if lost_feed or (run and not run.succeeded):
            self.exitcode = 1
