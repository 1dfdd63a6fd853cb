"""Announce new or revised data, failed crawls and wrappers that stopped matching."""

from __future__ import annotations

import html
import http.client
import json
import urllib.error
import urllib.request
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.analysis import revisions
from warehouse_crawler.core import clock
from warehouse_crawler.core.text import counted
from warehouse_crawler.recurring.timing import SiteState
from warehouse_crawler.settings import USER_AGENT
from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse

Event = dict[str, Any]
KEPT_EVENTS = 100  # for each site, while the webhook is out of reach
EXAMPLES = 10  # chat services refuse long messages
TIMEOUT_SECONDS = 15  # the schedule starts nothing while it waits
_crawls, _versions, _problems = schema.crawls.c, schema.versions.c, schema.problems.c


def events_of(
    warehouse: Warehouse, name: str, state: SiteState, site: str | None
) -> tuple[list[Event], int]:
    """Describe the site's crawls since the last announced one, and return the latest of them."""
    query = sa.select(_crawls.id).where(_crawls.site == site, _crawls.id > state.announced)
    crawls = [row.id for row in warehouse.catalogue.rows(query)] if site else []
    events = [*_data(warehouse, crawls), *_wrappers(warehouse, crawls)]
    if state.message and state.outcome != "busy":
        failure = {"error": state.message, "failures": state.failures}
        events.append({"event": "failed", "text": f"the crawl failed: {state.message}"} | failure)
    for event in events:
        # Chat services read <...> in `text` as links and mentions.
        event |= {"site": name, "at": clock.now()}
        event["text"] = html.escape(f"{name}: {event['text']}", quote=False)
    return events, max(crawls, default=state.announced)


def _data(warehouse: Warehouse, crawls: list[int]) -> Iterator[Event]:
    older = schema.versions.alias().c
    known = sa.exists().where(older.url == _versions.url, older.serial < _versions.serial)
    query = sa.select(_versions.url, known.label("known")).order_by(_versions.url)
    files = warehouse.catalogue.rows(
        query.where(_versions.crawl.in_(crawls), _versions.role == "file")
    )
    new, changed = ([row.url for row in files if bool(row.known) is was] for was in (False, True))
    kinds: Counter[str] = Counter()
    revised: list[Any] = []
    notes: list[str] = []  # on documents that vanished, or could not be compared
    for change in (
        each for crawl in crawls for each in revisions.changes(warehouse, crawl, tell=notes.append)
    ):
        kinds[change["change"]] += 1
        if change["change"] == "revised" and len(revised) < EXAMPLES:
            revised.append(change)
    if files or kinds or notes:
        yield {
            "event": "data",
            "text": f"{counted(len(new), 'new data file')}, {len(changed):,} changed; "
            f"{counted(kinds['revised'], 'figure')} revised.",
            "files": {"new": len(new), "changed": len(changed)},
            "notes": notes[:EXAMPLES],
            "figures": {kind: kinds[kind] for kind in ("revised", "added", "removed")},
            "examples": {"new": new[:EXAMPLES], "changed": changed[:EXAMPLES], "revised": revised},
        }


def _wrappers(warehouse: Warehouse, crawls: list[int]) -> Iterator[Event]:
    query = (
        sa.select(_problems.extractor, _versions.url)
        .join_from(schema.problems, schema.versions, _versions.subject == _problems.subject)
        .where(_problems.kind == "template", _versions.crawl.in_(crawls))
    )
    pages = defaultdict(list)
    for wrapper, url in warehouse.catalogue.rows(query):
        pages[wrapper].append(url)
    for wrapper, urls in pages.items():
        text = f"wrapper {wrapper} no longer fits {counted(len(urls), 'page')}, such as {urls[0]}"
        yield {"event": "wrapper", "text": text, "wrapper": wrapper, "examples": urls[:EXAMPLES]}


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """A redirect would turn the POST into a GET, and lose the event in silence."""


def post(url: str, events: list[Event]) -> tuple[list[Event], str | None]:
    """Send events. Return those not taken, and why, without the URL, which is often a secret.

    A refused event does not hold back the next, but a server that gives no answer ends the round.
    """
    headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
    refused, trouble = list[Event](), None
    for at, event in enumerate(events):
        try:
            request = urllib.request.Request(url, json.dumps(event).encode(), headers)
            urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
        except urllib.error.HTTPError as error:
            refused, trouble = [*refused, event], str(error)
        except (OSError, ValueError, http.client.HTTPException) as error:
            trouble = str(error) if isinstance(error, OSError) else type(error).__name__
            return refused + events[at:], trouble
    return refused, trouble
