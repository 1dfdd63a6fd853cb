"""Socrata: its Discovery API, its list of views, and the row limit of its SODA endpoints."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.frontier import Page
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.values import (
    at,
    described,
    listed,
    next_page,
    origin,
    parameters,
    records,
    segment,
    text,
    whole,
    with_parameters,
)

DEFAULT_ROWS = 1000  # what an endpoint gives when no $limit is set, without a word
MOST_ROWS = 50_000  # the largest $limit that every version of SODA takes
DEEPEST_OFFSET = 10_000  # the Discovery API refuses to page beyond it
PAGE_SIZE = 100
_ID = r"[a-z0-9]{4}-[a-z0-9]{4}"
_RESOURCE = re.compile(rf"/(?:resource|api/id)/({_ID})(?:\.(csv|json|geojson))?$")
_EXPORT = re.compile(rf"/api/views/({_ID})/rows\.csv")
_PAGING = {"$limit", "$offset", "$order", "$$app_token"}
_VIEWS = f"/api/views.json?limit={PAGE_SIZE}&page=1"


class Socrata(Portal):
    """Lists a domain's datasets, and fetches each by its export, which has no row limit."""

    name = "socrata"
    marks = (b"socrata",)

    def entrances(self, page: Page) -> Iterator[str]:
        host = split(page.url).host.partition(":")[0]
        yield (
            f"{origin(page.url)}/api/catalog/v1?domains={host}&search_context={host}"
            f"&order=dataset_id&limit={PAGE_SIZE}"
        )

    def read(self, answer: Answer) -> Listing | None:
        if answer.path.rstrip("/").endswith("/api/catalog/v1"):
            return _discovered(answer) if isinstance(at(answer.json, "results"), list) else None
        if answer.path.rstrip("/") in ("/api/views", "/api/views.json"):
            return _views(answer) if isinstance(answer.json, list) else None
        return None

    def instead(self, url: str) -> Iterator[str]:
        if "/api/catalog/v1?domains=" in url and "offset" not in parameters(url):
            yield f"{origin(url)}/data.json"
            yield origin(url) + _VIEWS
        elif found := _EXPORT.search(url):
            yield _rows_from(f"{origin(url)}/resource/{found[1]}.csv", 0)

    def cut(self, answer: Answer) -> Cut | None:
        if not (found := _RESOURCE.search(answer.path)):
            return None
        asked, rows = parameters(answer.url), _count_rows(answer, found[2])
        limit, offset = whole(asked.get("$limit")) or DEFAULT_ROWS, whole(asked.get("$offset"))
        # A round number of rows under the limit is a lower limit of the server's own.
        if rows < limit and (not rows or rows % DEFAULT_ROWS):
            return Cut(f"it has the rows after the first {offset:,}") if offset else None
        reason = f"the server stopped at {rows:,} rows" + (f", after {offset:,}" if offset else "")
        if "$query" in asked:  # it cannot be combined with other parameters
            return Cut(reason)
        if limit == MOST_ROWS and "$offset" in asked:
            return Cut(reason, _rows_from(answer.url, offset + rows))
        is_filtered = not _PAGING.issuperset(asked)
        return Cut(reason, _rows_from(answer.url, 0) if is_filtered else _export(answer, found[1]))


def _export(answer: Answer, id: str) -> str:
    return f"{origin(answer.url)}/api/views/{segment(id)}/rows.csv?accessType=DOWNLOAD"


def _rows_from(url: str, offset: int) -> str:
    """Pages need an order. Grouped rows have no ids, and are ordered by their groups."""
    asked = parameters(url)
    order = asked.get("$order") or asked.get("$group") or ":id"
    return with_parameters(url, {"$order": order, "$limit": MOST_ROWS, "$offset": offset})


def _count_rows(answer: Answer, ending: str | None) -> int:
    if ending != "csv":
        return len(listed(at(answer.json, "features") if ending == "geojson" else answer.json))
    try:
        rows = csv.reader(io.StringIO(answer.body.decode("latin-1"), newline=""))
        return max(0, sum(map(bool, rows)) - 1)
    except csv.Error:  # a field, such as a shape, is longer than the module allows
        return answer.body.rstrip().count(b"\n")


def _address(answer: Answer, id: str, kind: str, media_type: Any) -> str | None:
    """Charts, maps and filters only show another dataset again."""
    if id and kind in ("file", "blobby"):
        return f"{origin(answer.url)}/download/{segment(id)}/{segment(text(media_type))}"
    return _export(answer, id) if id and kind in ("dataset", "tabular", "") else None


def _discovered(answer: Answer) -> Listing:
    results, items = records(at(answer.json, "results")), []
    host = split(answer.url).host.partition(":")[0].removeprefix("www.")
    domains = [text(at(each, "metadata", "domain")).removeprefix("www.") for each in results]
    # Results may include other portals' datasets. A portal asked under an alias names none as ours.
    is_alias = "domains" in parameters(answer.url) and host not in domains
    for result, domain in zip(results, domains, strict=True):
        id, kind, name, media_type, *dates = (
            at(result, "resource", key)
            for key in ("id", "type", "name", "blob_mime_type", "data_updated_at", "updatedAt")
        )
        url = _address(answer, text(id), text(kind), media_type)
        if url and (is_alias or domain.partition(":")[0] in ("", host)):
            licence = text(at(result, "metadata", "license"))
            about = text(at(result, "resource", "description"))
            said = described(text(name), licence, text(*dates), about=about)
            items.append(Item(url, "file", said))
    total = whole(at(answer.json, "resultSetSize"))
    following = next_page(answer.url, "offset", len(results), min(total, DEEPEST_OFFSET))
    if total > DEEPEST_OFFSET:
        items.append(Item("/data.json", "listing"))
    return Listing(items, following)


def _views(answer: Answer) -> Listing:
    views, items = records(answer.json), []
    for view in views:
        kind = text(view.get("assetType"), view.get("viewType"))
        if url := _address(answer, text(view.get("id")), kind, view.get("blobMimeType")):
            licence = text(at(view, "license", "name"), view.get("licenseId"))
            name, about = text(view.get("name")), text(view.get("description"))
            description = described(name, licence, view.get("rowsUpdatedAt"), about=about)
            items.append(Item(url, "file", description))
    page = whole(parameters(answer.url).get("page")) or 1
    return Listing(items, with_parameters(answer.url, {"page": page + 1}) if views else None)
