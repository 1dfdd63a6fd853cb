"""Where each scheduled site stands."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import upsert
from warehouse_crawler.store.locks import is_locked
from warehouse_crawler.store.warehouse import Warehouse

LOCK = "the schedule"


def load(warehouse: Warehouse) -> dict[str, dict[str, Any]]:
    query = sa.select(schema.schedules).order_by(schema.schedules.c.name)
    return {row.name: row.state for row in warehouse.catalogue.rows(query)}


def save(warehouse: Warehouse, name: str, state: Mapping[str, Any]) -> None:
    with warehouse.catalogue.writing() as connection:
        upsert(connection, schema.schedules, [{"name": name, "state": state}])


def forget(warehouse: Warehouse, names: Collection[str]) -> None:
    with warehouse.catalogue.writing() as connection:
        connection.execute(schema.schedules.delete().where(schema.schedules.c.name.in_(names)))


def listing(warehouse: Warehouse) -> list[dict[str, Any]]:
    """Give each site's last and next run, and its health."""
    states = load(warehouse)
    alive = bool(states) and is_locked(warehouse, LOCK)
    return [
        {"name": name, "health": _health(state, alive), "scheduler_running": alive}
        | {key: state[key] for key in ("last_run", "outcome", "next_run", "failures", "message")}
        for name, state in states.items()
    ]


def _health(state: Mapping[str, Any], alive: bool) -> str:
    if state["running"]:
        return "running" if alive else "interrupted"
    return "failing" if state["failures"] else "healthy" if state["last_run"] else "not run yet"
