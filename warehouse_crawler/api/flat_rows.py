"""Lay any records out for a spreadsheet: one plain value in each cell, and the source last."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from warehouse_crawler.api.querying import Row
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.store.trace import is_id, parts_holding

Path = tuple[str, ...]
_UNPREFIXED = ("source", "fields", "dimensions")  # their keys say enough alone
_QUICK = "COLUMNS(lambda c: c NOT IN ('notes', 'series'))"  # one is long, and the other slow
_BY_ID = "SELECT {} FROM {} WHERE id IN (SELECT unnest($ids))"


def flat_rows(records: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield rows that all have the same columns. A name that is taken gets a number."""
    rows = [dict(_cells(record, ())) for record in records]
    paths = dict.fromkeys(path for row in rows for path in row)
    filled = {path for row in rows for path, value in row.items() if value is not None}
    # A null in place of a mapping needs no column beside those of the mapping's keys.
    parents = {path[:-1] for path in paths} - filled
    columns = sorted((p for p in paths if p not in parents), key=lambda p: p[0] == "source")
    names: dict[Path, str] = {}
    # A publisher's column called "url" or "id" must not pass for ours.
    for path in sorted(columns, key=lambda p: (p[0] != "source", len(p))):
        name = "_".join(path[1:] if path[0] in _UNPREFIXED and path[1:] else path)
        choices = (name if n == 1 else f"{name} ({n})" for n in count(1))
        names[path] = next(each for each in choices if each not in names.values())
    return ({names[path]: row.get(path) for path in columns} for row in rows)


def _cells(record: Mapping[str, Any], above: Path) -> Iterator[tuple[Path, Any]]:
    for key, value in record.items():
        path = (*above, str(key))
        if isinstance(value, Mapping):
            yield from _cells(value, path)
        else:
            yield path, _text(value) if isinstance(value, list) else value


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ": ".join(_text(each) for each in value.values() if each is not None)
    if isinstance(value, list):
        return " | ".join(map(_text, value))
    return "" if value is None else str(value)


def with_sources(warehouse: Warehouse, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add its source to each row of a query that has the ``id`` of a figure or a tuple."""
    ids = [id for row in rows if isinstance(id := row.get("id"), str) and is_id(id)]
    if not ids or "source" in rows[0]:
        return rows
    found = records_by_id(warehouse, ids, "id, source")
    return [row | {"source": found.get(str(row["id"]), {}).get("source")} for row in rows]


def records_by_id(
    warehouse: Warehouse,
    ids: list[str],
    columns: str = _QUICK,
) -> dict[str, dict[str, Any]]:
    """Look up many figures and tuples at once, of whatever edition."""
    parts = parts_holding(warehouse._store, ids)

    def select(view: str) -> Iterable[Row]:
        query = _BY_ID.format(columns, view)
        return warehouse._select(Row, lambda _: query, None, {"ids": ids}, parts)

    views = {"figures" if "." in id else "tuples" for id in ids}
    return {record["id"]: record for view in views for record in select(view)}
