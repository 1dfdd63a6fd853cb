"""Another Scrapy project that uses the add-on: its settings, spiders and components."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

import scrapy
from itemadapter import ItemAdapter
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

from tests.helpers import run
from warehouse_crawler.items import DocumentItem
from warehouse_crawler.spiders.site import SiteSpider

SPIDER_MODULES = [__name__]
ADDONS = {"warehouse_crawler.addon.Addon": 100}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
USER_AGENT = "their-newsroom"
DOWNLOAD_DELAY = 0
LOG_LEVEL = "WARNING"


def crawl(folder, spider, web, *args, **settings):
    """Run a spider of this project. The result has its `items`, and its `tuples` apart."""
    given = [f"-s{k}={json.dumps(v) if isinstance(v, dict) else v}" for k, v in settings.items()]
    argv = "crawl", spider, f"-aurl={web.url}", "-Oout.jsonl", *given, *args
    done = run("scrapy", *argv, cwd=folder, env={"SCRAPY_SETTINGS_MODULE": __name__}, timeout=60)
    lines = [json.loads(line) for line in Path(folder, "out.jsonl").read_text().splitlines()]
    done.items = [line for line in lines if "fields" not in line]
    done.tuples = [line for line in lines if "fields" in line]
    return done


class Titles(SiteSpider):
    name = "titles"

    def parse_page(self, response):
        yield {"title": response.css("h1::text").get()}


class Asking(SiteSpider):
    """Requests what the page's <b> elements name, and posts to what its <i> elements do."""

    name = "asking"

    def parse_page(self, response):
        for path in response.css("b::text").getall():
            given = {"cb_kwargs": {"asked": path}, "meta": {"mine": 1}, "errback": self.missed}
            yield response.follow(path, self.got, **given)
        for path in response.css("i::text").getall():
            url, given = response.urljoin(path), {"cb_kwargs": {"asked": path}}
            yield scrapy.Request(url, self.got, method="POST", body="q=1", **given)

    async def got(self, response, asked):
        text = response.css("p::text").get()
        yield {"asked": asked, "text": text, "mine": response.meta.get("mine")}
        for request in self.parse_page(response):
            yield request

    def missed(self, failure):
        response = getattr(failure.value, "response", None)
        why = response.status if response else str(failure.value)
        yield {"asked": failure.request.cb_kwargs["asked"], "why": why}


class Early(Titles):
    """Makes one request as it starts, and one when it is idle."""

    name = "early"

    async def start(self):
        self.crawler.signals.connect(self.idle, scrapy.signals.spider_idle)
        yield scrapy.Request(self.assembly.options.url + "first")
        async for item in super().start():
            yield item

    def idle(self):
        self.crawler.engine.crawl(scrapy.Request(self.assembly.options.url + "last"))


class Shop(CrawlSpider):
    name = "shop"
    rules = (Rule(LinkExtractor(), "product", follow=True),)

    async def start(self):
        yield scrapy.Request(self.url, dont_filter=True)

    def product(self, response):
        if title := response.css("h1::text").get():
            yield {"title": title}


@dataclass
class Bare:
    title: str


class Declared(Titles):
    name = "declared"

    def parse_page(self, response):
        return [Bare("one"), Bare("two")]


class Stamp:
    def process_item(self, item):
        return item | {"stamped": True} if isinstance(item, dict) else item


class Before:
    def process_item(self, item):
        urls = [each["source"]["url"] for each in item.tuples()]
        print("sources before provenance:", item.source, urls, file=sys.stderr)
        return item


class Inspect:
    """Prints each document as ItemAdapter shows it, with the stats of that moment."""

    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.stats = crawler.stats
        return pipeline

    def process_item(self, item):
        stats = {name: n for name, n in self.stats.get_stats().items() if isinstance(n, int)}
        print(json.dumps({"item": ItemAdapter(item).asdict(), "stats": stats}), flush=True)
        return item


class Swallow:
    async def process_spider_output(self, response, result):
        async for each in result:
            if not isinstance(each, DocumentItem):
                yield each


class Rotate:
    """Returns a request from each of the three places where a downloader middleware can."""

    def process_request(self, request):
        if request.url.endswith("before.csv") and "X-Way" not in request.headers:
            return request.replace(headers={"X-Way": "before"})
        if request.url.endswith("old.csv"):
            return request.replace(url=request.url.replace("old", "new"))
        if request.url.endswith("loop.csv"):
            return request.copy()
        return None

    def process_response(self, request, response):
        if response.status == 418:
            return request.replace(headers={"X-Way": "after"})
        if response.status == 402:
            return scrapy.Request(response.urljoin("login"), lambda _: [{"logged": "in"}])
        return response

    def process_exception(self, request, exception):
        if request.url.endswith("lost.csv"):
            return scrapy.Request(request.url, headers={"X-Way": "lost"})
        return None
