"""Say how each site's crawls are going."""

from __future__ import annotations

from collections import Counter
from typing import Any

from warehouse_crawler.api.sites import Sites
from warehouse_crawler.core.errors import NotFoundError
from warehouse_crawler.frontier import Scope
from warehouse_crawler.frontier.options import without_credentials
from warehouse_crawler.store import listings, schedules

Data = dict[str, Any]
SHOWN = 50  # crawls, failures and problems; `warehouse status --all` has the rest
BEST_ARMS, WORST_ARMS = 6, 4  # ten rows show what the crawl has learned


def overview(sites: Sites) -> list[Data]:
    """Describe every site, with its latest crawl."""
    return [each | {"stored": None} for each in _all(sites)]


def details(sites: Sites, name: str) -> Data:
    """Describe one site, with its crawls, discovery curve, arms and errors."""
    found = next((each for each in _all(sites) if each["name"] == name), None)
    if found is None:
        raise NotFoundError(f"there is no site {name}.")
    stored, warehouse = found.pop("stored"), sites.store
    crawls = stored.get("crawls", [])
    this_round = [each["id"] for each in crawls if each["round"] == crawls[0]["round"]]
    curve = listings.discovery_curve(warehouse, this_round)
    problems = listings.problems_of(warehouse, [each["id"] for each in crawls])
    arms = [arm for arm in stored.get("arms", ()) if arm["pulls"]]
    return {
        "site": found,
        "crawls": crawls[:SHOWN],
        "curve": curve,
        "arms": arms[:BEST_ARMS] + arms[BEST_ARMS:][-WORST_ARMS:],
        "traps": stored.get("traps", []),
        "failed": listings.failed_urls(warehouse, [each["id"] for each in crawls])[:SHOWN],
        "problems": problems[:SHOWN],
        "problem_counts": Counter(each["kind"] for each in problems),
    }


def _described(sites: Sites, stored: list[Data], scheduled: Data, name: str) -> Data:
    wanted = sites.site(name)
    options = wanted.job.options
    url = options.get("url") and Scope(without_credentials(options["url"])).start_url
    known = next((each for each in stored if _is_same(each, url, options.get("mirror"))), {})
    last = next(iter(known.get("crawls", ())), None)
    return {
        "name": name,
        "url": url or options["mirror"],
        "schedule": wanted.timetable and wanted.timetable.cron,
        "timezone": wanted.timetable and wanted.timetable.timezone,
        **{key: options.get(key) for key in ("budget", "allow", "about")},
        "ours": sites.is_running(name),
        "running": sites.is_running(name) or bool(last and last["outcome"] == "running"),
        "error": sites.error_of(name) or (last and last["message"]),
        "next_run": scheduled.get(name, {}).get("next_run"),
        "last": last,
        "stored": known,
    }


def _is_same(stored: Data, url: str | None, mirror: str | None) -> bool:
    return stored["mirror"] == mirror and url in (stored["url"], None)


def _all(sites: Sites) -> list[Data]:
    """Return the sites of warehouse.toml, then those that were only crawled from a terminal."""
    stored = listings.sites(sites.store)
    scheduled = {each["name"]: each for each in schedules.listing(sites.store)}
    named = [_described(sites, stored, scheduled, name) for name in sites.names()]
    taken = [each["stored"].get("id") for each in named]
    others = [
        {"name": each["id"], "url": each["url"], "stored": each, "unlisted": True}
        | {"last": each["crawls"][0], "running": each["crawls"][0]["outcome"] == "running"}
        for each in stored
        if each["id"] not in taken and each["crawls"]
    ]
    return named + others
