"""Search, check, a result's table, and what has changed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from starlette.responses import Response

from warehouse_crawler.analysis import answers, revisions
from warehouse_crawler.store import listings
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part, trace
from warehouse_crawler.web import charts
from warehouse_crawler.web.desk import Asked
from warehouse_crawler.web.downloads import spreadsheet

Data = dict[str, Any]
RESULTS = 20
PAGE_ROWS = 100
SERIES_REACH = 20_000  # figures on each side of one, searched for the rest of its series


def search(asked: Asked) -> Data:
    question, most = asked.text("q"), asked.number("n", RESULTS)
    results = asked.desk.searcher.search(question, most) if question else []
    data: Data = {"q": question, "n": most, "results": results}
    if not results:
        data |= {"totals": listings.totals(asked.warehouse), "sites": asked.desk.crawls.names()}
    return data


def check(asked: Asked) -> Data:
    claim = asked.text("claim")
    result = answers.check(asked.warehouse, claim) if claim else None
    return {"claim": claim, "result": result}


def export_search(asked: Asked) -> Response:
    found = asked.desk.searcher.search(asked.text("q"), asked.number("n", RESULTS))
    columns = dict.fromkeys(key for record in found for key in record if key != "match")
    records = ({key: record.get(key) for key in columns} for record in found)
    return spreadsheet(records, "search", asked.text("format"))


def _records(part: Part) -> Iterator[Data]:
    return part.figures() if part.relation.measures else part.tuples()


def table(asked: Asked) -> Data:
    """Give one page of the table that holds a tuple or figure, and the figure's series."""
    record = trace(asked.warehouse, asked.text("id"))
    _, part, ordinal = locate_part(asked.warehouse, record["id"])
    first, wide = part.origin.first, max(1, len(part.relation.measures))
    size = max(1, PAGE_ROWS // wide)
    pages = -(-part.count // size)
    page = min(asked.number("page", (ordinal - first) // size + 1) or 1, pages)
    series = []
    if record.get("period") and record.get("value") is not None:
        reach = SERIES_REACH // wide
        around = part.slice(max(first, ordinal - reach), 2 * reach + 1)
        series = charts.series_of(record, around.figures())
    return {
        "record": record,
        "title": part.relation.title or part.relation.name,
        "rows": list(_records(part.slice(first + (page - 1) * size, size))),
        "page": page,
        "pages": pages,
        "series": series,
        "chart": charts.of_series(series, record["id"]),
    }


def export_table(asked: Asked) -> Response:
    _, part, _ = locate_part(asked.warehouse, asked.text("id"))
    size = part.count * max(1, len(part.relation.measures))
    return spreadsheet(_records(part), part.relation.name, asked.text("format"), size)


def changes(asked: Asked) -> Data:
    page, everything = asked.number("page", 1) or 1, bool(asked.text("all"))
    kinds = revisions.KINDS if everything else ["revised"]
    crawl, notes = asked.number("crawl") or None, list[str]()
    wanted = revisions.changes(asked.warehouse, crawl, kinds=kinds, tell=notes.append)
    shown = list(islice(wanted, (page - 1) * PAGE_ROWS, page * PAGE_ROWS + 1))
    pages = page + (len(shown) > PAGE_ROWS)
    return {
        "changes": shown[:PAGE_ROWS],
        "page": page,
        "pages": pages,
        "all": everything,
        "notes": notes[:PAGE_ROWS],
    }
