"""Keep the links that the user set or removed."""

from __future__ import annotations

from dataclasses import asdict

import sqlalchemy as sa

from warehouse_crawler.analysis.dictionaries.matching import Choice, Target
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import upsert
from warehouse_crawler.store.warehouse import Warehouse

_choices = schema.dictionary_choices


def stored_choices(warehouse: Warehouse) -> list[Choice]:
    found = []
    for row in warehouse.catalogue.rows(sa.select(_choices).order_by(_choices.c.key)):
        targets = {n: Target(**row.choice[n]) for n in ("file", "dictionary") if row.choice[n]}
        found.append(Choice(**row.choice | targets))
    return found


def _key(choice: Choice) -> str:
    return key_of(choice.file.url, choice.file.member, choice.file.sheet, choice.column)


def forget(
    warehouse: Warehouse, file: Target, column: str | None, then: Choice | None = None
) -> int:
    """Drop the choices within *file*, and count them; *then* takes their place."""
    keys = [
        _key(each)
        for each in stored_choices(warehouse)
        if file.holds(each.file) and column in (None, each.column)
    ]
    with warehouse.catalogue.writing() as connection:
        connection.execute(_choices.delete().where(_choices.c.key.in_(keys)))
        if then:
            upsert(connection, _choices, [{"key": _key(then), "choice": asdict(then)}])
    return len(keys)
