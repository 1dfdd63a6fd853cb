"""The standard Scrapy settings that have no effect here, each with what to use instead.

A test holds this list, and that of the settings that work, against Scrapy's own defaults.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping

from scrapy.settings import BaseSettings, default_settings

from warehouse_crawler import settings as ours
from warehouse_crawler.core.errors import UsageError

logger = logging.getLogger(__name__)

# A key is a regular expression for the names of settings.
IGNORED_BY_SITE = {
    "JOBDIR": "the warehouse keeps the frontier. Run the same command again to go on",
    "HTTPCACHE_ENABLED": "every response is archived. Replay it with -a mirror=WAREHOUSE",
    "CONCURRENT_REQUESTS_PER_.*|DOWNLOAD_SLOTS|AUTOTHROTTLE_TARGET_CONCURRENCY": (
        "a host gets one request at a time. Set the pace with -a delay=SECONDS"
    ),
    "DOWNLOAD_DELAY_JITTER|RANDOMIZE_DOWNLOAD_DELAY": "the delay is exact. Use -a delay=SECONDS",
    "DEPTH_PRIORITY|SCHEDULER_.*|(RETRY|REDIRECT)_PRIORITY_ADJUST": (
        "the policy orders the requests. Use -a policy=bfs or -a policy=dfs for a fixed order"
    ),
    "DEPTH_STATS_VERBOSE": "`warehouse status` shows how a crawl went",
    "DUPEFILTER_.*": (
        "the frontier filters links. For your own requests use REQUEST_FINGERPRINTER_CLASS or "
        "dont_filter"
    ),
    "COMPRESSION_ENABLED": "set Accept-Encoding in DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_WARNSIZE": "limit sizes with DOWNLOAD_MAXSIZE or -a budget_bytes=SIZE",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a cut transfer is archived and tried again. See RETRY_TIMES",
    "METAREFRESH_.*": "a meta refresh is followed as a link. Skip its target with -a deny=PATTERN",
    "REFERRER_POLIC.*": "a Referer goes to its own host only. REFERER_ENABLED=False sends none",
    "RETRY_EXCEPTIONS|RETRY_GIVE_UP_LOG_LEVEL": (
        "every lost connection is tried again, RETRY_TIMES times, then listed by `warehouse status`"
    ),
    "ROBOTSTXT_PARSER": "Protego reads robots.txt. ROBOTSTXT_USER_AGENT chooses the rules",
    "FTP_.*|HTTP2_.*|HTTPX_.*": "only HTTP/1.1 is spoken. `warehouse add` takes other files",
}
IGNORED_BY_BANDIT = {
    "DEPTH_PRIORITY": "the priorities that it gives override the bandit. Leave it at 0",
    "SCHEDULER_(START_)?MEMORY_QUEUE": "the bandit orders the requests. Use Request.priority",
}
UNSCHEDULED = {
    "(FILES|IMAGES)_STORE": (
        "a media pipeline downloads past the scheduler, so robots.txt, the delay and the budget do "
        "not hold for it. Use -a types=... and `warehouse files --save`, or yield a Request"
    ),
}
# Values that ask for just what we do.
_AS_WE_DO = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY_JITTER": 0,
    "RANDOMIZE_DOWNLOAD_DELAY": False,
}


def warn_of_ignored(
    settings: BaseSettings, ignored: Mapping[str, str], verdict: str = "does not apply"
) -> None:
    """Warn of each of these settings that the user has changed."""
    for name in sorted(map(str, settings)):
        if not settings.getpriority(name):
            continue
        harmless = [
            str(known[name])
            for known in (vars(default_settings), vars(ours), _AS_WE_DO)
            if name in known
        ]
        for pattern, advice in ignored.items():
            if re.fullmatch(pattern, name) and str(settings[name]) not in harmless:
                logger.warning("%s %s: %s.", name, verdict, advice)


def keep_password_out_of_log() -> None:
    """Scrapy lists the overridden settings as it starts, HTTPAUTH_PASS among them."""

    def hide(record: logging.LogRecord) -> bool:
        if "HTTPAUTH_PASS" in (message := record.getMessage()):
            # Up to the next setting: a long value is wrapped over several lines.
            hidden = re.sub(r"(?s)(?<='HTTPAUTH_PASS': ).*?(?=,\n '[A-Z]|}\Z)", "...", message)
            record.msg, record.args = hidden, None
        return True

    logging.getLogger("scrapy.crawler").addFilter(hide)


def check_for_site(settings: BaseSettings) -> None:
    """Refuse the settings that the site spider cannot run under, and warn of those it ignores."""
    if not settings.getbool("DNSCACHE_ENABLED") or not settings.getint("DNSCACHE_SIZE"):
        raise UsageError(
            "leave DNSCACHE_ENABLED on and DNSCACHE_SIZE above 0: the cache ties a connection to "
            "a checked address."
        )
    reactor = settings["TWISTED_REACTOR"]
    if not settings.getbool("TWISTED_REACTOR_ENABLED") or "asyncio" not in str(reactor).lower():
        raise UsageError(
            "this spider needs the asyncio reactor. Leave TWISTED_REACTOR and "
            "TWISTED_REACTOR_ENABLED at their defaults."
        )
    warn_of_ignored(settings, IGNORED_BY_SITE)
    warn_of_ignored(settings, UNSCHEDULED, "is set")
