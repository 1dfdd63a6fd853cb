"""Say how each site's crawls are going, and what they have brought."""

from __future__ import annotations

from collections import Counter
from datetime import UTC, datetime
from math import ceil
from typing import Any

from warehouse_crawler.api.sites import Sites, address_of
from warehouse_crawler.core.errors import NotFoundError
from warehouse_crawler.recurring.timing import SiteState
from warehouse_crawler.store import listings, schedules, site_files

Data = dict[str, Any]
SHOWN = 50  # crawls, failures and problems, and the files of one page
BEST_ARMS, WORST_ARMS = 6, 4  # ten rows show what the crawl has learned


def overview(sites: Sites) -> list[Data]:
    """Describe every site, with its latest crawl and its number of files."""
    return [
        each | {"stored": None, "files": site_files.count_files(sites.store, _id(each))}
        for each in _all(sites)
    ]


def details(sites: Sites, name: str, page: int = 1) -> Data:
    """Describe one site: its totals, a page of its files, its crawls, curve, arms and errors."""
    found = next((each for each in _all(sites) if each["name"] == name), None)
    if found is None:
        raise NotFoundError(f"there is no site {name}.")
    site, stored, warehouse = _id(found), found.pop("stored"), sites.store
    crawls = stored.get("crawls", [])
    this_round = [each["id"] for each in crawls if each["round"] == crawls[0]["round"]]
    curve = listings.discovery_curve(warehouse, this_round)
    problems = listings.problems_of(warehouse, [each["id"] for each in crawls])
    arms = [arm for arm in stored.get("arms", ()) if arm["pulls"]]
    files = site_files.count_files(warehouse, site)
    pages = max(1, ceil(files / SHOWN))
    page = min(page, pages)
    tallies = [each["tally"] for each in crawls if each["tally"]]
    return {
        "site": found,
        "totals": {
            "files": files,
            "tuples": site_files.count_tuples(warehouse, site),
            "requests": sum(each.get("requests", 0) for each in tallies),
            "waiting": tallies[0].get("waiting", 0) if tallies else 0,
        },
        "files": site_files.some_files(warehouse, site, (page - 1) * SHOWN, SHOWN),
        "page": page,
        "pages": pages,
        "crawls": crawls[:SHOWN],
        "curve": curve,
        "arms": arms[:BEST_ARMS] + arms[BEST_ARMS:][-WORST_ARMS:],
        "traps": stored.get("traps", []),
        "failed": listings.failed_urls(warehouse, [each["id"] for each in crawls])[:SHOWN],
        "problems": problems[:SHOWN],
        "problem_counts": Counter(each["kind"] for each in problems),
    }


def _id(site: Data) -> str:
    return str(site["stored"].get("id", ""))


def _described(sites: Sites, stored: list[Data], state: SiteState, name: str) -> Data:
    wanted = sites.site(name)
    options, timetable, url = wanted.job.options, wanted.timetable, address_of(wanted)
    known = next((each for each in stored if _is_same(each, url, options.get("mirror"))), {})
    last = next(iter(known.get("crawls", ())), None)
    return {
        "name": name,
        "url": url or options["mirror"],
        "schedule": timetable and timetable.cron,
        "timezone": timetable and timetable.timezone,
        **{key: options.get(key) for key in ("budget", "allow", "about", "mirror")},
        "ours": sites.is_running(name),
        "running": sites.is_running(name) or bool(last and last["outcome"] == "running"),
        "error": sites.error_of(name) or (last and last["message"]),
        "next_run": timetable and state.planned(timetable, datetime.now(UTC)).next_run,
        "last": last,
        "stored": known,
    }


def _is_same(stored: Data, url: str | None, mirror: str | None) -> bool:
    return stored["mirror"] == mirror and url in (stored["url"], None)


def _all(sites: Sites) -> list[Data]:
    """Return the sites of warehouse.toml, then those that were removed or crawled elsewhere."""
    stored, states = listings.sites(sites.store), schedules.load(sites.store)
    named = [
        _described(sites, stored, SiteState(**states.get(name, {})), name) for name in sites.names()
    ]
    taken = [_id(each) for each in named]
    others = [
        {"name": each["id"], "url": each["url"], "mirror": each["mirror"], "unlisted": True}
        | {"last": each["crawls"][0], "running": each["crawls"][0]["outcome"] == "running"}
        | {"stored": each}
        for each in stored
        if each["id"] not in taken and each["crawls"]
    ]
    return named + others
