"""Run one query for the SQL page: the job comes on standard input, and the rows leave as JSON."""

from __future__ import annotations

import json
import sys
from itertools import islice
from typing import Any

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.warehouse import Warehouse

ORPHAN_SECONDS = 60  # the app ends a query sooner; this is for when the app itself has ended


def answer(job: dict[str, Any]) -> dict[str, Any]:
    skipped, most = job["rows"]
    try:
        with Warehouse(job["folder"]) as store, Queries(store, memory=job["memory"]) as queries:
            records = queries.records(job["sql"], ORPHAN_SECONDS)
            return {"rows": list(islice(records, skipped, skipped + most))}
    except WarehouseError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin.buffer)), sys.stdout, default=str)
