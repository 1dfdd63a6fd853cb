"""Pages per CPU-second, beside a stock CrawlSpider on the same loopback site.

Ours runs with the archive and the catalogue on, and extraction off. Start-up is included.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from generated_site import cost_of, served

STOCK = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Stock(CrawlSpider):
    name = "stock"
    start_urls = [{url!r}]
    rules = [Rule(LinkExtractor(), follow=True)]
    custom_settings = {{
        "LOG_LEVEL": "WARNING", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False
    }}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    arguments, programs, ratios = parser.parse_args(), Path(sys.executable).parent, []
    for _ in range(arguments.runs):
        with served(arguments.pages) as (url, count), tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "stock.py").write_text(STOCK.format(url=url))
            # `env -C` leaves the checkout, whose scrapy.cfg would bring our settings.
            stock = ["env", "-C", scratch, programs / "scrapy", "runspider", "stock.py"]
            ours = [programs / "warehouse", "crawl", url, "--delay", 0, "--no-extract"]
            rates = []
            for argv in (stock, [*ours, "--warehouse", Path(scratch, "warehouse")]):
                count.value = 0
                seconds = cost_of(argv)[0]
                assert count.value >= arguments.pages, "the crawl missed pages"
                rates.append(count.value / seconds)
        ratios.append(rates[1] / rates[0])
        print(
            f"CrawlSpider {rates[0]:.0f}, ours {rates[1]:.0f} pages a CPU-second: {ratios[-1]:.1f}x"
        )
    print(f"median: {median(ratios):.1f}x")


if __name__ == "__main__":
    main()
