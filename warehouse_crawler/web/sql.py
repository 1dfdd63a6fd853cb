"""The SQL page. A query runs in a process of its own, since DuckDB's limits do not cover all."""

from __future__ import annotations

import json
import threading
from typing import Any

from starlette.responses import Response

from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.processes import Child, ChildLostError, Limits
from warehouse_crawler.web.desk import Asked
from warehouse_crawler.web.downloads import EXPORT_ROWS, spreadsheet

LIMITS = Limits(seconds=30, megabytes=2000)  # someone is waiting, and two may run at once
PAGE_ROWS = 100
_TURNS = threading.Semaphore(2)


def _run(asked: Asked, skipped: int, most: int) -> list[dict[str, Any]]:
    job = {"folder": str(asked.warehouse.folder), "sql": asked.text("q"), "rows": [skipped, most]}
    job |= {"memory": f"{LIMITS.megabytes // 2}MB"}
    try:
        with _TURNS, Child("warehouse_crawler.web.sql_child") as child, child.watched(LIMITS):
            child.send(job)
            answer = json.loads(child.receive())
    except ChildLostError as error:
        cause = str(error).removeprefix("it ")
        raise UsageError(f"the query {cause}. Narrow it with WHERE.") from None
    if "error" in answer:
        raise UsageError(answer["error"])
    return list(answer["rows"])


def query(asked: Asked) -> dict[str, Any]:
    page = asked.number("page", 1) or 1
    data: dict[str, Any] = {"q": asked.text("q"), "rows": [], "page": page, "pages": page}
    try:
        rows = _run(asked, (page - 1) * PAGE_ROWS, PAGE_ROWS + 1) if data["q"] else []
    except WarehouseError as error:  # shown beside the query, which must not be lost
        return data | {"error": str(error)}
    return data | {"rows": rows[:PAGE_ROWS], "pages": page + (len(rows) > PAGE_ROWS)}


def export(asked: Asked) -> Response:
    rows = _run(asked, 0, EXPORT_ROWS + 1)
    return spreadsheet(rows, "query", asked.text("format"), len(rows))
