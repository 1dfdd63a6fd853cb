"""The catalogue, search, check, a result's table, and what has changed."""

from __future__ import annotations

from functools import partial
from typing import Any

from starlette.responses import Response

from warehouse_crawler.api import SearchResult
from warehouse_crawler.api.later_editions import mark_revised
from warehouse_crawler.api.stored_tables import StoredTable
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web.context import PAGE_ROWS, Call
from warehouse_crawler.web.downloads import exported, spreadsheet

Data = dict[str, Any]
RESULTS = 20  # of a search, unless `n` says otherwise


def _filters(call: Call) -> Data:
    doubtful = {"": None, "0": False, "1": True}
    if call.text("doubtful") not in doubtful:
        raise UsageError("doubtful: write 1 for the tables with doubts, or 0 for those without.")
    named = {name: call.text(name) or None for name in ("site", "area", "period", "type")}
    return named | {"doubtful": doubtful[call.text("doubtful")]}


def tables(call: Call) -> Data:
    words, filters, most = call.text("q"), _filters(call), call.number("n", RESULTS)
    file = call.text("file") or None
    found = call.warehouse.tables(words, **filters, file=file, n=most, page=call.page)
    paging = {"page": call.page, "pages": -(-found.total // most), "total": found.total}
    return {"q": words, "filters": filters, "file": file, "tables": list(found), **paging}


def search(call: Call) -> Data:
    question, most = call.text("q"), call.number("n", RESULTS)
    data: Data = {"q": question, "n": most, "answer": None, "unanswered": None, "results": []}
    data["filters"] = filters = _filters(call)
    if question:
        results = list(call.warehouse.search(question, most, **filters))
        filtered = any(each is not None for each in filters.values())
        data |= {"results": results} | _answered(call, results, most, filtered)
        said = data["answer"] or data["unanswered"]
        cited = (said.get("evidence") or said.get("candidates") or [])[:PAGE_ROWS]
        mark_revised(call.warehouse, [*cited[:2], *data["results"], *cited[2:]])
    if not data["results"]:
        data |= {"totals": call.warehouse.totals(), "sites": call.services.sites.names()}
    return data


def _answered(call: Call, results: list[SearchResult], most: int, filtered: bool) -> Data:
    """Give the answer, with its first cell ahead of the other results; or why there is none."""
    try:
        answer = call.warehouse.ask(call.text("q"))
    except UsageError as error:  # a year or a code is no question, but may be searched for
        return _unanswered("no-question", str(error))
    if answer.value is None:
        return {"unanswered": answer}
    first = answer["evidence"][0]
    others = [each for each in results if each.id != first["id"]]
    if filtered and len(others) == len(results):
        return _unanswered("filtered", "The answer's figure is not among the filtered results.")
    # The cell has every word, so it scores as well as the best.
    score = results[0].match["score"] if results else 0
    match: Data = {"score": score, "missing": [], "period": None, "later_edition": False}
    own = next((each for each in results if each.id == first["id"]), None)
    return {"answer": answer, "results": [own or first | {"match": match}, *others][:most]}


def _unanswered(reason: str, explanation: str) -> Data:
    return {"unanswered": {"reason": reason, "explanation": explanation}}


def export_search(call: Call) -> Response:
    if call.number("flat") and not call.number("tidy"):
        results = search(call)["results"]
        mark_revised(call.warehouse, results, len(results))
        shown = (
            {key: value for key, value in each.items() if key not in ("match", "later", "outdated")}
            | {"later_amount": each.get("later", {}).get("amount")}
            for each in results
        )
        return spreadsheet(call, shown, "search")
    found = call.warehouse.search(call.text("q"), call.number("n", RESULTS), **_filters(call))
    if call.number("tidy"):
        ids = [record.id for record in found if "value" in record]
        return exported(partial(call.warehouse.export, ids=ids), "search", call.text("format"))
    columns = dict.fromkeys(key for record in found for key in record if key != "match")
    records = ({key: record.get(key) for key in columns} for record in found)
    return spreadsheet(call, records, "search")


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
    return spreadsheet(call, stored.rows(), stored.name, stored.most_rows)
