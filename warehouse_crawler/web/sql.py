"""The SQL page and its export."""

from __future__ import annotations

from functools import partial
from typing import Any

from starlette.responses import Response

from warehouse_crawler.api.flat_rows import with_sources
from warehouse_crawler.api.limited_sql import limited_rows
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.web.context import PAGE_ROWS, Call
from warehouse_crawler.web.downloads import EXPORT_ROWS, exported, spreadsheet


def query(call: Call) -> dict[str, Any]:
    sql, page = call.text("q"), call.page
    data: dict[str, Any] = {"q": sql, "rows": [], "page": page, "pages": page}
    try:
        skipped = (page - 1) * PAGE_ROWS
        rows = limited_rows(call.warehouse, sql, skipped, PAGE_ROWS + 1) if sql else []
    except WarehouseError as error:  # shown beside the query, which must not be lost
        return data | {"error": str(error)}
    return data | {"rows": rows[:PAGE_ROWS], "pages": page + (len(rows) > PAGE_ROWS)}


def export(call: Call) -> Response:
    rows = limited_rows(call.warehouse, call.text("q"), 0, EXPORT_ROWS + 1)
    if call.number("tidy"):
        if not all(isinstance(row.get("id"), str) for row in rows):
            raise UsageError("a tidy export needs the figures' ids. Select the column `id` too.")
        write = partial(call.warehouse.export, ids=[row["id"] for row in rows])
        return exported(write, "query", call.text("format"), len(rows))
    rows = with_sources(call.warehouse, rows) if call.number("flat") else rows
    return spreadsheet(call, rows, "query", len(rows))
