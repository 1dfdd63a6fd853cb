"""The first page, the files, the catalogue, one table and one series."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from warehouse_crawler.api import browsing
from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.later_editions import mark_revised
from warehouse_crawler.api.previews import preview
from warehouse_crawler.api.sheet_window import COLUMNS
from warehouse_crawler.api.stored_tables import StoredTable
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web import charts
from warehouse_crawler.web.context import PAGE_ROWS, Call
from warehouse_crawler.web.guard import MOST_UPLOAD_BYTES

Data = dict[str, Any]
SHOWN = 8  # publishers, and tables, on the first page
LEAST_PERIODS = 3  # two points show no course
QUICK_BYTES = 300_000  # a larger file takes too long to draw unasked
NO_SITE = "-"  # stands in an address for the site of files that have none


def home(call: Call) -> Data | Response:
    if call.text("q"):
        return RedirectResponse(f"/search?{urlencode(call.values)}")
    return {
        "publishers": browsing.publishers(browsing.held_files(call.warehouse)),
        "newest": browsing.newest(call.warehouse, SHOWN),
        "shown": SHOWN,
        "most_bytes": MOST_UPLOAD_BYTES,
    }


def files(call: Call) -> Data:
    site, words = call.text("site"), call.text("q")
    found = browsing.held_files(call.warehouse, "" if site == NO_SITE else site or None, words)
    return {
        "site": site,
        "q": words,
        "files": found[(call.page - 1) * PAGE_ROWS :][:PAGE_ROWS],
        "total": len(found),
        "page": call.page,
        "pages": -(-len(found) // PAGE_ROWS),
        "most_bytes": MOST_UPLOAD_BYTES,
    }


def publishers(call: Call) -> Data:
    found = browsing.publishers(browsing.held_files(call.warehouse))
    shown = found[(call.page - 1) * PAGE_ROWS :][:PAGE_ROWS]
    return {"publishers": shown, "page": call.page, "pages": -(-len(found) // PAGE_ROWS)}


def table(call: Call) -> Data:
    """Give one page of the table that holds a tuple or figure, and the figure's series."""
    record = call.warehouse.trace(call.text("id"))
    stored = StoredTable(call.warehouse, record.id)
    points = browsing.revised_series(call.warehouse, record.id) if record.get("period") else []
    series = points if len(points) >= LEAST_PERIODS else []
    return {
        "record": record,
        "title": stored.title,
        **stored.page(call.page if call.text("page") else None, PAGE_ROWS),
        "series": series,
        "chart": charts.of_series(series, record.id),
    }


def table_page(call: Call) -> Data:
    """Add the layout that `view` asks for: the publisher's sheet, or tidy data."""
    if (view := call.text("view")) not in ("", "sheet", "tidy"):
        raise UsageError("view: write sheet or tidy.")
    data = table(call)
    record = data["record"]
    mark_revised(call.warehouse, [record])
    stored = StoredTable(call.warehouse, record.id)
    entry = data["entry"] = stored.entry()
    # A table goes by the id of its first tuple, which is not thereby picked out.
    is_whole = entry is not None and entry["id"] == record.id
    data["title"] = (entry and entry["title"]) or data["title"]
    archived = Archived.of_record(call.warehouse, record.id)
    if view == "sheet" or not (view or call.text("page") or archived.version.bytes > QUICK_BYTES):
        drawn = preview(archived, record, call.number("row"))
        if drawn["kind"] == "sheet" and not drawn.get("as_read"):
            return data | {"sheet": _unmarked(drawn) if is_whole else drawn, "widest": COLUMNS}
    data["undrawn"] = view == "sheet"
    if facets := stored.facets():
        listed = facets.listed()
        chosen = {each.key: call.text(each.key) for each in listed if call.text(each.key)}
        data |= {"facets": listed, "chosen": chosen}
        data |= facets.page(chosen, call.number("page"), PAGE_ROWS, record.id)
    return data


def _unmarked(sheet: Data) -> Data:
    for row in sheet["rows"]:
        for cell in row["cells"]:
            cell["looks"] = [look for look in cell["looks"] if look not in ("marked", "leading")]
    return sheet


def series(call: Call) -> Data:
    """Give a whole series as a chart, and a page of its points, the latest first."""
    id = call.text("id")
    points = browsing.revised_series(call.warehouse, id)
    return {
        "id": id,
        "points": points,
        "chart": charts.of_series(points, id),
        "rows": points[::-1][(call.page - 1) * PAGE_ROWS :][:PAGE_ROWS],
        "page": call.page,
        "pages": -(-len(points) // PAGE_ROWS),
    }
