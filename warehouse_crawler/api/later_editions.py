"""Tell which of the figures about to be shown have since been given another value."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from warehouse_crawler.analysis.revisions import later_editions
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.store.trace import locate_part

MOST_FOLLOWED = 6  # figures of one page: following each takes some 40 ms


def mark_revised(
    warehouse: Warehouse, records: Iterable[dict[str, Any]], most: int = MOST_FOLLOWED
) -> None:
    """Give each figure that a later edition revises the key ``later``: that edition's figure.

    Only the first *most* whose table has a later edition are followed. The rest get ``outdated``.
    """
    outdated, latest = later_editions(warehouse._store), dict[str, Any]()
    for record in records if outdated else ():
        id = record["id"]
        if "value" not in record or locate_part(warehouse._store, id)[1].id not in outdated:
            continue
        if id not in latest and len(latest) < most:
            latest[id] = warehouse.revisions(id)[-1]
        key = "value" if record["amount"] is None else "amount"
        if id not in latest:
            record["outdated"] = True
        elif latest[id][key] != record[key]:
            record["later"] = latest[id]
