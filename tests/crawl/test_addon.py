"""Another Scrapy project adopts the spider, the scheduler and the pipelines in one line."""

import json
import subprocess

import pytest

from tests.helpers import BIN
from tests.web import page, table

SETTINGS = """
SPIDER_MODULES = ["theirs"]
ITEM_PIPELINES = {"theirs.Stamp": 300}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False
USER_AGENT = "their-newsroom"
DOWNLOAD_DELAY = 0
ADDONS = {"warehouse_crawler.addon.Addon": 100}
"""
THEIRS = """
import scrapy
from warehouse_crawler.spiders.site import SiteSpider

class Stamp:
    def process_item(self, item):
        return item | {"stamped": True} if isinstance(item, dict) else item

class Old(scrapy.Spider):
    name = "old"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"title": response.css("h1::text").get()}

class Titles(SiteSpider):
    name = "titles"

    def parse_page(self, response):
        yield {"title": response.css("h1::text").get()}
"""
THEIR_ITEM = {"title": "Café", "stamped": True}


@pytest.mark.parametrize(
    ("spider", "tuples", "others"),
    [("site", 2, []), ("titles", 2, [THEIR_ITEM]), ("old", 0, [THEIR_ITEM])],
)
def test_in_another_project(web, tmp_path, spider, tuples, others):
    web.routes |= {"/": page("a.csv", text="<h1>Café</h1>"), "/a.csv": table()}
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = their_settings\n")
    (tmp_path / "their_settings.py").write_text(SETTINGS)
    (tmp_path / "theirs.py").write_text(THEIRS)
    argv = [BIN / "scrapy", "crawl", spider, "-a", f"url={web.url}", "-O", "out.jsonl"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Traceback" not in done.stderr
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [line for line in lines if "fields" not in line] == others
    assert len(lines) == tuples + len(others)
    assert (tmp_path / "warehouse").exists() == bool(tuples)
    assert web.log[0].headers["user-agent"] == "their-newsroom"
