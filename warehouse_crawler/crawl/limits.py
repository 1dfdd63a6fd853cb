"""The limits of a crawl. Each is a Scrapy setting, listed in docs/crawling.md."""

from __future__ import annotations

from dataclasses import dataclass, fields

from scrapy.settings import BaseSettings

from warehouse_crawler import frontier
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.extraction.intake import usual_workers
from warehouse_crawler.extraction.worker import Limits
from warehouse_crawler.frontier.options import read_size

_PREFIX = "WAREHOUSE_"
_SCRAPYS_OWN = {
    "max_file_bytes": "DOWNLOAD_MAXSIZE",
    "silence": "DOWNLOAD_TIMEOUT",
    "retries": "RETRY_TIMES",
}


def setting_of(limit: str) -> str:
    return _SCRAPYS_OWN.get(limit, _PREFIX + limit.upper())


@dataclass(frozen=True)
class CrawlLimits:
    max_file_bytes: int = 1 << 30  # as received, and again after HTTP decoding
    silence: float = 60.0
    retries: int = 2
    max_page_bytes: int = 32_000_000
    max_page_seconds: float = 600.0
    max_links: int = frontier.MAX_LINKS
    max_url_length: int = frontier.MAX_URL_LENGTH
    max_redirects: int = 10
    max_backoff: float = 60.0
    max_wait: float = 900.0  # a host that asks for a longer pause is left for a later run
    extract_seconds: float = Limits.seconds * 1.0
    extract_megabytes: int = Limits.megabytes
    workers: int = usual_workers(reserved=1)

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> CrawlLimits:
        if not settings.getbool("DNSCACHE_ENABLED"):
            raise UsageError(
                "leave DNSCACHE_ENABLED on: it ties a connection to a checked address."
            )
        known = {setting_of(limit.name): limit for limit in fields(cls)}
        for name in map(str, settings):
            if name.startswith(_PREFIX) and name not in known:
                raise UsageError(f"there is no setting {name}. {suggestion(name, known)}")
        values = {}
        for name, limit in known.items():
            if (given := settings.get(name)) is not None:
                values[limit.name] = _read(name, limit.name, type(limit.default), str(given))
        return cls(**values)


def _read(setting: str, limit: str, kind: type, text: str) -> int:
    if setting == "DOWNLOAD_MAXSIZE" and text == "0":  # Scrapy's way to say: no limit
        return 1 << 62
    try:
        value = read_size(text) if limit.endswith("_bytes") else kind(text)
        if value > 0 or (value == 0 and limit in ("retries", "max_redirects")):
            return value
    except ValueError:
        pass
    raise UsageError(f"{setting}={text}: write a positive number.")
