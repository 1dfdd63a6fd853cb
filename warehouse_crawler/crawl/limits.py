"""The limits of a crawl. Each is a Scrapy setting, listed in docs/crawling.md."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from scrapy.settings import BaseSettings

from warehouse_crawler import frontier
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.processes import Limits
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.extraction.pool import usable_workers
from warehouse_crawler.frontier.options import read_size

SOURCE_FIELD = "WAREHOUSE_SOURCE_FIELD"  # our one setting that is no limit
_PREFIX = "WAREHOUSE_"
_SCRAPYS_OWN = {
    "max_file_bytes": "DOWNLOAD_MAXSIZE",
    "silence": "DOWNLOAD_TIMEOUT",
    "retries": "RETRY_TIMES",
    "retry_statuses": "RETRY_HTTP_CODES",
    "max_depth": "DEPTH_LIMIT",
}
# Scrapy's names for limits that have a setting of ours too. Ours wins if both are given.
_ALSO_CALLED = {"max_redirects": "REDIRECT_MAX_TIMES", "max_url_length": "URLLENGTH_LIMIT"}
_SWITCHES = {"retries": "RETRY_ENABLED", "max_redirects": "REDIRECT_ENABLED"}
_UNLIMITED = 1 << 62


def setting_of(limit: str) -> str:
    return _SCRAPYS_OWN.get(limit, _PREFIX + limit.upper())


@dataclass(frozen=True)
class CrawlLimits:
    """How much one request, document or host may cost before the crawl gives it up."""

    max_file_bytes: int = 1 << 30  # as received, and again after HTTP decoding
    silence: float = 60.0
    retries: int = 2
    # Statuses that say "not now". 520 to 524 are Cloudflare's, for an origin that is out.
    retry_statuses: frozenset[int] = frozenset(
        {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}
    )
    max_depth: int = 0  # links from the start page; 0 is no limit
    max_page_bytes: int = 32_000_000
    max_page_seconds: float = 600.0
    max_links: int = frontier.MAX_LINKS
    max_url_length: int = frontier.MAX_URL_LENGTH
    max_redirects: int = 10
    max_backoff: float = 60.0
    max_wait: float = 900.0  # a host that asks for a longer pause is left for a later run
    extract_seconds: float = Limits.seconds * 1.0
    extract_megabytes: int = Limits.megabytes
    workers: int = min(4, usable_workers(reserved=1))  # several crawls may share a machine

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> CrawlLimits:
        known = {setting_of(limit.name): limit for limit in fields(cls)}
        for name in map(str, settings):
            if name.startswith(_PREFIX) and name not in (*known, SOURCE_FIELD):
                raise UsageError(
                    f"there is no setting {name}. {suggestion(name, [*known, SOURCE_FIELD])}"
                )
        values: dict[str, Any] = {}
        for ours, limit in known.items():
            names = ours, _ALSO_CALLED.get(limit.name, ours)
            name = next(
                (n for n in names if settings.getpriority(n) and settings[n] is not None), ""
            )
            if name == "RETRY_HTTP_CODES":
                codes = settings.getlist(name)
                values[limit.name] = frozenset(_read(name, "", int, str(code)) for code in codes)
            elif name:
                values[limit.name] = _read(
                    name, limit.name, type(limit.default), str(settings[name])
                )
        values |= {limit: 0 for limit, name in _SWITCHES.items() if not settings.getbool(name)}
        return cls(**values)


def _read(setting: str, limit: str, kind: type, text: str) -> int:
    if setting in ("DOWNLOAD_MAXSIZE", "URLLENGTH_LIMIT") and text == "0":  # as in Scrapy
        return _UNLIMITED
    try:
        value = read_size(text) if limit.endswith("_bytes") else kind(text)
        if value > 0 or (value == 0 and limit in ("retries", "max_redirects", "max_depth")):
            return value
    except ValueError:
        pass
    raise UsageError(f"{setting}={text}: write a positive number.")
