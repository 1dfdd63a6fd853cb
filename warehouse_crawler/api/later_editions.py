"""Tell which of the figures about to be shown have since been given another value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from warehouse_crawler.analysis.revisions import later_editions
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.store.trace import locate_part


def mark_revised(warehouse: Warehouse, records: Iterable[dict[str, Any]]) -> None:
    """Give each figure that a later edition revises the key ``later``: that edition's figure."""
    outdated = later_editions(warehouse._store)
    for record in records if outdated else ():
        if "value" in record and locate_part(warehouse._store, record["id"])[1].id in outdated:
            latest = warehouse.revisions(record["id"])[-1]
            key = "value" if record["amount"] is None else "amount"
            if latest[key] != record[key]:
                record["later"] = latest
