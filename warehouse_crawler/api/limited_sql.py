"""Run a visitor's query in a process of its own, since DuckDB's limits do not cover all."""

from __future__ import annotations

import json
import threading
from itertools import islice
from typing import Any

from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.processes import Child, ChildLostError, Limits, Parent

LIMITS = Limits(seconds=30, megabytes=2000)  # someone is waiting, and two may run at once
RESULT_BYTES = 300_000_000  # the parent, which has no memory limit, holds the whole result
_TURNS = threading.Semaphore(2)


def limited_rows(warehouse: Warehouse, sql: str, skipped: int, most: int) -> list[dict[str, Any]]:
    """Return at most so many rows, after those *skipped*."""
    job = {"folder": str(warehouse.folder), "sql": sql, "start": skipped, "stop": skipped + most}
    try:
        with _TURNS, Child(__name__) as child, child.watched(LIMITS):
            child.send(job)
            answer = json.loads(child.receive())
    except ChildLostError as error:
        cause = str(error).removeprefix("it ")
        raise UsageError(f"the query {cause}. Narrow it with WHERE.") from None
    if "error" in answer:
        raise UsageError(answer["error"])
    return list(answer["rows"])


def _answer(folder: str, sql: str, start: int, stop: int) -> dict[str, Any]:
    memory = f"{LIMITS.megabytes // 2}MB"  # the other half is for Python and the rows
    try:
        with Warehouse(folder) as opened, opened._queries(memory=memory) as queries:
            return {"rows": list(islice(queries.records(sql), start, stop))}
    except WarehouseError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    parent = Parent()
    result = json.dumps(_answer(**parent.receive()), default=str).encode()
    too_large = {"error": "the result is too large. Ask for fewer rows or columns."}
    parent.send(result if len(result) <= RESULT_BYTES else json.dumps(too_large).encode())
