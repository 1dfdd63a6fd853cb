"""Run one query for the SQL page: the app sends a job, and gets the rows as JSON."""

from __future__ import annotations

import json
from itertools import islice
from typing import Any

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.processes import Parent
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.warehouse import Warehouse

RESULT_BYTES = 300_000_000  # the app, which has no memory limit, holds the whole result


def answer(job: dict[str, Any]) -> dict[str, Any]:
    skipped, most = job["rows"]
    try:
        with Warehouse(job["folder"]) as store, Queries(store, memory=job["memory"]) as queries:
            records = queries.records(job["sql"])
            return {"rows": list(islice(records, skipped, skipped + most))}
    except WarehouseError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    parent = Parent()
    result = json.dumps(answer(parent.receive()), default=str).encode()
    too_large = {"error": "the result is too large. Ask for fewer rows or columns."}
    parent.send(result if len(result) <= RESULT_BYTES else json.dumps(too_large).encode())
