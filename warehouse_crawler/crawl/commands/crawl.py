"""`scrapy crawl`, with a true exit status, and with the sites of warehouse.toml as its default."""

from __future__ import annotations

import argparse
from typing import Any

# Loading this inspects every module that is loaded, many times over, so it goes before ours.
import scrapy.core.downloader  # noqa: F401
from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.utils.conf import arglist_to_dict

from warehouse_crawler.core.config import CONFIG
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.terminal import report, say
from warehouse_crawler.crawl.assembly import Assembly


class Command(crawl.Command):
    """Exits with 1 after a failed or interrupted crawl, where Scrapy's own command gives 0."""

    def _create_crawler(self, *args: Any) -> Crawler:
        self._crawler = super()._create_crawler(*args)
        return self._crawler

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args == ["site"] and not {"url", "mirror"} & opts.spargs.keys() and CONFIG.is_file():
            self.exitcode = self._every_site(opts)
            return
        super().run(args, opts)
        assembly = getattr(self._crawler.spider, "assembly", None)
        lost_feed = any(
            name.startswith("feedexport/failed_count") for name in self._crawler.stats.get_stats()
        )
        if lost_feed or (isinstance(assembly, Assembly) and not assembly.state.succeeded):
            self.exitcode = 1

    def _every_site(self, opts: argparse.Namespace) -> int:
        from warehouse_crawler.recurring.every_site import crawl_every_site

        assert self.settings
        settings, feeds = arglist_to_dict(opts.set), self.settings.getdict("FEEDS")
        try:
            return 0 if crawl_every_site(opts.spargs, settings, feeds) else 1
        except KeyboardInterrupt:
            say("Interrupted. The same command goes on.")
            return 1
        except (WarehouseError, OSError) as error:
            return report(error)
