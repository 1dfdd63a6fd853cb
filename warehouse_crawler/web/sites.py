"""Add a site, start and stop its crawl, and follow it."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.frontier import Scope
from warehouse_crawler.frontier.options import CrawlOptions, without_credentials
from warehouse_crawler.store import listings, schedules
from warehouse_crawler.store.sites import lock_name
from warehouse_crawler.web import charts
from warehouse_crawler.web.desk import Asked

Data = dict[str, Any]
SHOWN = 50
# No path and no Scrapy setting can be set from a page.
_KEYS = ("schedule", "timezone", "budget", "allow", "about")


def _described(asked: Asked, stored: list[Data], standings: Data, name: str) -> Data:
    crawls = asked.desk.crawls
    wanted = crawls.site(name)
    options = wanted.job.options
    url = options.get("url") and Scope(without_credentials(options["url"])).start_url
    known = next((each for each in stored if _is(each, url, options.get("mirror"))), {})
    last = next(iter(known.get("crawls", ())), None)
    return {
        "name": name,
        "url": url or options["mirror"],
        "schedule": wanted.timetable and wanted.timetable.cron,
        "timezone": wanted.timetable and wanted.timetable.timezone,
        **{key: options.get(key) for key in ("budget", "allow", "about")},
        "ours": crawls.is_running(name),
        "running": crawls.is_running(name) or bool(last and last["outcome"] == "running"),
        "error": crawls.error_of(name) or (last and last["message"]),
        "next_run": standings.get(name, {}).get("next_run"),
        "last": last,
        "stored": known,
    }


def _is(stored: Data, url: str | None, mirror: str | None) -> bool:
    return stored["mirror"] == mirror and url in (stored["url"], None)


def _all(asked: Asked) -> tuple[list[Data], list[Data]]:
    """Return the sites of warehouse.toml, and those that were only crawled from a terminal."""
    stored = listings.sites(asked.warehouse)
    standings = {each["name"]: each for each in schedules.listing(asked.warehouse)}
    named = [_described(asked, stored, standings, name) for name in asked.desk.crawls.names()]
    taken = [each["stored"].get("id") for each in named]
    others = [
        {"name": each["id"], "url": each["url"], "stored": each, "unlisted": True}
        | {"last": each["crawls"][0], "running": each["crawls"][0]["outcome"] == "running"}
        for each in stored
        if each["id"] not in taken and each["crawls"]
    ]
    return named, others


def listing(asked: Asked) -> Data:
    named, others = _all(asked)
    return {
        "sites": [each | {"stored": None} for each in named + others],
        "about": asked.text("about"),
    }


def site(asked: Asked) -> Data:
    named, others = _all(asked)
    found = next((each for each in named + others if each["name"] == asked.text("name")), None)
    if found is None:
        raise NotFoundError(f"there is no site {asked.text('name')}.")
    stored, warehouse = found.pop("stored"), asked.warehouse
    crawls = stored.get("crawls", [])
    this_round = [each["id"] for each in crawls if each["round"] == crawls[0]["round"]]
    curve = listings.discovery_curve(warehouse, this_round)
    problems = listings.problems_of(warehouse, [each["id"] for each in crawls])
    arms = [arm for arm in stored.get("arms", ()) if arm["pulls"]]
    return {
        "site": found,
        "crawls": crawls[:SHOWN],
        "curve": curve,
        "chart": charts.line([{"x": x, "y": y, "label": x} for x, y in curve]),
        "arms": arms[:6] + arms[6:][-4:],
        "traps": stored.get("traps", []),
        "failed": listings.failed_urls(warehouse, [each["id"] for each in crawls])[:SHOWN],
        "problems": problems[:SHOWN],
        "problem_counts": Counter(each["kind"] for each in problems),
    }


def _keys(asked: Asked) -> Data:
    keys = {key: asked.text(key) or None for key in _KEYS if key in asked.values}
    return keys | ({"budget": asked.number("budget")} if keys.get("budget") else {})


def add(asked: Asked) -> Data:
    url = asked.text("url")
    url = url if "://" in url else f"https://{url}"
    CrawlOptions.read({"url": url})
    crawls = asked.desk.crawls
    stem = re.sub(r"[^a-z0-9]+", "-", lock_name(Scope(url).start_url, None)).strip("-")
    name = next(
        n for n in (stem, *(f"{stem}-{k}" for k in range(2, 999))) if n not in crawls.names()
    )
    crawls.write(name, {"url": url, **_keys(asked)})
    crawls.start(name)
    return {"name": name, "next": f"/sites/{name}"}


def act(asked: Asked) -> Data:
    crawls, name, action = asked.desk.crawls, asked.text("name"), asked.text("action")
    crawls.site(name)
    if action == "start":
        crawls.start(name, asked.text("about"))
    elif action == "stop":
        crawls.stop(name)
    elif action == "change":
        crawls.write(name, _keys(asked))
    elif action == "remove":
        crawls.stop(name)
        crawls.write(name, None)
        return {"next": "/sites"}
    else:
        raise UsageError("a site can start, stop, change or be removed.")
    return {"next": f"/sites/{quote(name, safe='')}"}
