"""The watches, their Atom feed, and the history of changes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from starlette.responses import Response

from warehouse_crawler.api import Change, Record
from warehouse_crawler.api.base import Tell, ignore
from warehouse_crawler.api.revisions import flat_row
from warehouse_crawler.core import clock
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.writers import as_xml_text
from warehouse_crawler.web.context import PAGE_ROWS, Call
from warehouse_crawler.web.downloads import EXPORT_ROWS, spreadsheet

Data = dict[str, Any]
PAGE_CRAWLS = 5  # each is compared anew, so few keep the page quick
CRAWL_ROWS = 12  # of each crawl in the history; its own page has all
PAGE_WATCHES = 20
FEED_ENTRIES = 100


def watches(call: Call) -> Data:
    found, end = call.warehouse.watches(), call.page * PAGE_WATCHES
    return {
        "watches": list(found[end - PAGE_WATCHES : end]),
        "addresses": list(call.warehouse.notify()),
        "page": call.page,
        "pages": -(-len(found) // PAGE_WATCHES),
    }


def watch(call: Call) -> Data:
    added = call.warehouse.watch(call.text("id"), call.text("kind") or None)
    at = [each.id for each in call.warehouse.watches()].index(added.id)
    return {"watch": added, "next": f"/watches?page={at // PAGE_WATCHES + 1}#watch-{added.id}"}


def unwatch(call: Call) -> Data:
    call.warehouse.unwatch(call.text("id"))
    return {"next": "/watches"}


def notify(call: Call) -> Data:
    remove = call.text("remove") or None
    found = call.warehouse.notify(None if remove else call.text("address"), remove=remove)
    return {"addresses": list(found), "next": "/watches"}


def feed(call: Call) -> Response:
    """Give the alerts as Atom. The links are relative, so they hold behind a proxy."""

    def add(parent: ElementTree.Element, **texts: str) -> ElementTree.Element:
        for tag, text in texts.items():
            ElementTree.SubElement(parent, tag).text = as_xml_text(text)
        return parent

    wanted = [each for each in call.warehouse.watches() if call.text("id") in ("", each.id)]
    alerts = [(alert, each) for each in wanted for alert in each.alerts]
    alerts.sort(key=lambda pair: pair[0].at, reverse=True)
    root = add(
        ElementTree.Element("feed", xmlns="http://www.w3.org/2005/Atom"),
        id=f"urn:warehouse-crawler:feed:{key_of(str(call.warehouse.folder), call.text('id'))}",
        title="Watched figures",
        updated=alerts[0][0].at if alerts else clock.now(),
    )
    add(ElementTree.SubElement(root, "author"), name="warehouse-crawler")
    ElementTree.SubElement(root, "link", href="/watches")
    for alert, watched in alerts[:FEED_ENTRIES]:
        entry = add(
            ElementTree.SubElement(root, "entry"),
            id=f"urn:warehouse-crawler:alert:{alert.id}",
            title=f"{watched.name}: {alert.text.splitlines()[0]}",
            updated=alert.at,
            content=alert.text,
        )
        ElementTree.SubElement(entry, "link", href=f"/source/{alert['changes'][0]['new']['id']}")
    written = ElementTree.tostring(root, "utf-8", xml_declaration=True)
    return Response(written, media_type="application/atom+xml")


def _changes(call: Call, crawl: int | None, tell: Tell) -> Iterator[Change]:
    only = None if call.text("all") else "revised"
    return call.warehouse.changes(crawl=crawl, only=only, tell=tell).stream()


def _page(call: Call, crawl: int | None, page: int, rows: int) -> Data:
    notes: list[str] = []
    shown = list(islice(_changes(call, crawl, notes.append), (page - 1) * rows, page * rows + 1))
    paging = {"page": page, "pages": page + (len(shown) > rows)}
    return {"changes": shown[:rows], "notes": notes[:rows], **paging}


def _crawls(call: Call) -> list[Record]:
    return [each for each in call.warehouse.history() if call.number("crawl") in (0, each.crawl)]


def history(call: Call) -> Data:
    """Give some crawls with their first changes, the latest first; or a page of one crawl's."""
    crawls, one, end = _crawls(call), call.number("crawl"), call.page * PAGE_CRAWLS
    if one:
        paging = _page(call, one, call.page, PAGE_ROWS)
        shown = [each | paging for each in crawls]
    else:
        paging = {"page": call.page, "pages": -(-len(crawls) // PAGE_CRAWLS)}
        shown = [c | _page(call, c.crawl, 1, CRAWL_ROWS) for c in crawls[end - PAGE_CRAWLS : end]]
    chosen = {"crawl": one or None, "all": bool(call.text("all"))}
    return {"crawls": shown, "page": paging["page"], "pages": paging["pages"], **chosen}


def latest(call: Call) -> Data:
    """Give what each site's latest crawl changed, unless the history is asked for."""
    if call.number("history"):
        return history(call)
    page = _page(call, call.number("crawl") or None, call.page, PAGE_ROWS)
    return page | {"all": bool(call.text("all"))}


def export(call: Call) -> Response:
    found = (
        {"found_at": crawl.at} | {key: _cell(value) for key, value in flat_row(change).items()}
        for crawl in _crawls(call)
        for change in _changes(call, crawl.crawl, ignore)
    )
    rows = list(islice(found, EXPORT_ROWS + 1))
    return spreadsheet(call, rows, "changes", len(rows))


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {text}" for name, text in value.items() if text is not None)
    return " › ".join(value) if isinstance(value, list) else value
