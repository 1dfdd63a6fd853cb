"""Each standard Scrapy setting either works, or gets a warning at the start."""

import re

import pytest
from scrapy.settings import Settings, default_settings

from tests.web import Reply, page, redirect, table
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.crawl.limits import CrawlLimits
from warehouse_crawler.crawl.scrapy_settings import IGNORED_BY_SITE, UNSCHEDULED, check_for_site

# Read by our own code, or by a part of Scrapy that stays switched on.
WORKING = """
ADDONS ASYNCIO_EVENT_LOOP AUTOTHROTTLE_(ENABLED|DEBUG|MAX_DELAY|START_DELAY) AWS_.* BOT_NAME
CLOSESPIDER_.* COMMANDS_MODULE CONCURRENT_(ITEMS|REQUESTS) COOKIES_.* DEFAULT_.* DEPTH_LIMIT DNS.*
DOWNLOADER
DOWNLOAD_(BIND_ADDRESS|DELAY|HANDLERS.*|MAXSIZE|TIMEOUT|TLS_.*|VERIFY_CERTIFICATES) DOWNLOADER_.*
EXTENSIONS.* FEED.* FORCE_CRAWLER_PROCESS GCS_PROJECT_ID HTTPAUTH_.* HTTPERROR_.* HTTPPROXY_.*
ITEM_.* LOG.* MAIL_.* MEM.* PERIODIC_LOG_.* REACTOR_.* REDIRECT_(ENABLED|MAX_TIMES) REFERER_ENABLED
REMOTE_CONTROL_.* REQUEST_FINGERPRINTER_CLASS RETRY_(ENABLED|HTTP_CODES|TIMES) SCHEDULER
ROBOTSTXT_(OBEY|USER_AGENT) SCRAPER_.* SPIDER_.* STATS.* TELNETCONSOLE_.* TWISTED_.*
URLLENGTH_LIMIT USER_AGENT WARN_ON_GENERATOR_RETURN_VALUE
"""
# Options of a feature whose main switch gets the warning, and settings of other commands.
ELSEWHERE = """
HTTPCACHE_(?!ENABLED).* (FILES|IMAGES)_STORE_.* CRAWLSPIDER_.* EDITOR NEWSPIDER_MODULE
TEMPLATES_DIR
"""


def test_every_setting_of_scrapy_is_accounted_for_once():
    patterns = [*WORKING.split(), *ELSEWHERE.split(), *IGNORED_BY_SITE, *UNSCHEDULED]
    names = [name for name in vars(default_settings) if name.isupper()]
    matches = {name: sum(bool(re.fullmatch(each, name)) for each in patterns) for name in names}
    assert {name: count for name, count in matches.items() if count != 1} == {}


def test_ignored_settings_are_named_at_the_start_and_leave_no_trace(web, store, tmp_path):
    web.routes |= {"/": page("a.csv"), "/a.csv": table()}
    given = {
        "HTTPCACHE_ENABLED=1": "mirror",
        f"JOBDIR={tmp_path / 'job'}": "same command",
        "AUTOTHROTTLE_TARGET_CONCURRENCY=8": "delay",
        "SCHEDULER=scrapy.pqueues.ScrapyPriorityQueue": "BanditScheduler",
    }
    harmless = "-sCONCURRENT_REQUESTS_PER_DOMAIN=1", "-sREFERER_ENABLED=False"
    done = store.crawl(web.url, "--no-extract", *harmless, *(f"-s{each}" for each in given))
    start = done.err.partition("Crawling")[0].splitlines()
    assert len(start) == len(given)
    for setting, advice in given.items():
        assert [line for line in start if setting.split("=")[0] in line and advice in line]
    assert "referer" not in web.hits("/a.csv")[0].headers


@pytest.mark.parametrize(
    "given", [{"DNSCACHE_SIZE": 0}, {"TWISTED_REACTOR_ENABLED": False}, {"TWISTED_REACTOR": None}]
)
def test_settings_that_the_spider_cannot_run_under(given):
    with pytest.raises(UsageError, match=next(iter(given))):
        check_for_site(Settings(given))


@pytest.mark.parametrize(
    ("given", "limit", "value"),
    [
        ({}, "max_url_length", 4000),
        ({"URLLENGTH_LIMIT": "90"}, "max_url_length", 90),
        ({"REDIRECT_MAX_TIMES": 3}, "max_redirects", 3),
        ({"REDIRECT_MAX_TIMES": 3, "WAREHOUSE_MAX_REDIRECTS": 4}, "max_redirects", 4),
        ({"RETRY_ENABLED": "False", "RETRY_TIMES": 5}, "retries", 0),
    ],
)
def test_scrapys_names_for_our_limits(given, limit, value):
    assert getattr(CrawlLimits.from_settings(Settings(given)), limit) == value


def test_retry_codes_and_the_redirect_switch(web, store):
    web.routes |= {"/": page("a", "b", "c", "e"), "/c": redirect("/d")}
    web.routes["/robots.txt"] = lambda hit: (
        Reply(status=429) if len(web.log) == 1 else redirect("/r")
    )
    web.routes["/r"] = Reply(b"User-agent: *\nDisallow: /e", "text/plain")
    web.routes |= {"/a": Reply(status=418), "/b": Reply(status=503)}
    store.crawl(web.url, "--no-extract", "-sRETRY_HTTP_CODES=418,419", "-sREDIRECT_ENABLED=0")
    assert [len(web.hits(path)) for path in ("/a", "/b", "/c", "/d", "/e")] == [3, 1, 1, 0, 0]
