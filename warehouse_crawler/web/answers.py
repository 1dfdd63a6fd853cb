"""The catalogue, search, check, a result's table, and what has changed."""

from __future__ import annotations

from functools import partial
from itertools import islice
from typing import Any

from starlette.responses import Response

from warehouse_crawler.api.stored_tables import StoredTable
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web import charts
from warehouse_crawler.web.context import PAGE_ROWS, Call
from warehouse_crawler.web.downloads import exported, spreadsheet

Data = dict[str, Any]
RESULTS = 20  # of a search, unless `n` says otherwise
LEAST_PERIODS = 3  # two points show no course


def _filters(call: Call) -> Data:
    doubtful = {"": None, "0": False, "1": True}
    if call.text("doubtful") not in doubtful:
        raise UsageError("doubtful: write 1 for the tables with doubts, or 0 for those without.")
    named = {name: call.text(name) or None for name in ("site", "area", "period", "type")}
    return named | {"doubtful": doubtful[call.text("doubtful")]}


def tables(call: Call) -> Data:
    words, filters, most = call.text("q"), _filters(call), call.number("n", RESULTS)
    found = call.warehouse.tables(words, **filters, n=most, page=call.page)
    paging = {"page": call.page, "pages": -(-found.total // most), "total": found.total}
    return {"q": words, "filters": filters, "tables": list(found), **paging}


def search(call: Call) -> Data:
    question, most = call.text("q"), call.number("n", RESULTS)
    results = list(call.warehouse.search(question, most, **_filters(call))) if question else []
    data: Data = {"q": question, "n": most, "results": results}
    if not results:
        data |= {"totals": call.warehouse.totals(), "sites": call.services.sites.names()}
    return data


def check(call: Call) -> Data:
    claim = call.text("claim")
    result = call.warehouse.check(claim) if claim else None
    return {"claim": claim, "result": result}


def export_search(call: Call) -> Response:
    found = call.warehouse.search(call.text("q"), call.number("n", RESULTS), **_filters(call))
    if call.number("tidy"):
        ids = [record.id for record in found if "value" in record]
        return exported(partial(call.warehouse.export, ids=ids), "search", call.text("format"))
    columns = dict.fromkeys(key for record in found for key in record if key != "match")
    records = ({key: record.get(key) for key in columns} for record in found)
    return spreadsheet(records, "search", call.text("format"))


def table(call: Call) -> Data:
    """Give one page of the table that holds a tuple or figure, and the figure's series."""
    record = call.warehouse.trace(call.text("id"))
    stored = StoredTable(call.warehouse, record.id)
    points = list(call.warehouse.series(record.id)) if record.get("period") else []
    series = points if len(points) >= LEAST_PERIODS else []
    return {
        "record": record,
        "title": stored.title,
        **stored.page(call.page if call.text("page") else None, PAGE_ROWS),
        "series": series,
        "chart": charts.of_series(series, record),
    }


def series(call: Call) -> Data:
    points = list(call.warehouse.series(call.text("id")))
    return {"id": points[0].series, "points": points}


def export_series(call: Call) -> Response:
    write = partial(call.warehouse.export, series=call.text("id"))
    return exported(write, "series", call.text("format"))


def export_table(call: Call) -> Response:
    stored = StoredTable(call.warehouse, call.text("id"))
    if call.number("tidy"):
        write = partial(call.warehouse.export, table=call.text("id"))
        return exported(write, stored.name, call.text("format"), stored.most_rows)
    return spreadsheet(stored.rows(), stored.name, call.text("format"), stored.most_rows)


def changes(call: Call) -> Data:
    page, everything, notes = call.page, bool(call.text("all")), list[str]()
    wanted = call.warehouse.changes(
        crawl=call.number("crawl") or None,
        only=None if everything else "revised",
        tell=notes.append,
    ).stream()
    shown = list(islice(wanted, (page - 1) * PAGE_ROWS, page * PAGE_ROWS + 1))
    pages = page + (len(shown) > PAGE_ROWS)
    return {
        "changes": shown[:PAGE_ROWS],
        "page": page,
        "pages": pages,
        "all": everything,
        "notes": notes[:PAGE_ROWS],
    }
