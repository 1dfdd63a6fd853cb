"""Choose which link to request next. A library: no Scrapy, database, network or clock."""

from typing import TYPE_CHECKING

from warehouse_crawler.core.lazy import on_first_use

if TYPE_CHECKING:
    from warehouse_crawler.frontier.coverage import Coverage
    from warehouse_crawler.frontier.entries import Entry
    from warehouse_crawler.frontier.frontier import Frontier
    from warehouse_crawler.frontier.links import MAX_LINKS, Link, Page, read_page
    from warehouse_crawler.frontier.records import (
        POLICIES,
        REWARDS,
        ArmRow,
        Changes,
        LinkRow,
        Outcome,
        Saved,
        Strategy,
        Trap,
    )
    from warehouse_crawler.frontier.scope import MAX_URL_LENGTH, Scope
    from warehouse_crawler.frontier.sitemaps import read_sitemap
    from warehouse_crawler.frontier.urls import resolve, url_key
else:
    __getattr__ = on_first_use(
        __name__,
        coverage="Coverage",
        entries="Entry",
        frontier="Frontier",
        links="MAX_LINKS Link Page read_page",
        records="POLICIES REWARDS ArmRow Changes LinkRow Outcome Saved Strategy Trap",
        scope="MAX_URL_LENGTH Scope",
        sitemaps="read_sitemap",
        urls="resolve url_key",
    )

__all__ = [
    "MAX_LINKS",
    "MAX_URL_LENGTH",
    "POLICIES",
    "REWARDS",
    "ArmRow",
    "Changes",
    "Coverage",
    "Entry",
    "Frontier",
    "Link",
    "LinkRow",
    "Outcome",
    "Page",
    "Saved",
    "Scope",
    "Strategy",
    "Trap",
    "read_page",
    "read_sitemap",
    "resolve",
    "url_key",
]
