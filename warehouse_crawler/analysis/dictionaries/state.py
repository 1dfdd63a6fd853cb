"""Link what is new, after one glance at the catalogue when nothing is."""

from __future__ import annotations

import sqlalchemy as sa

from warehouse_crawler.analysis.indexing import language_version
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse

METHOD = "2"  # raised whenever the same tables would give other links
_state = schema.dictionary_state


def link(warehouse: Warehouse) -> None:
    """Bring the links from coded columns to dictionaries up to date with the current tables."""
    if _is_linked(warehouse, _fingerprint(warehouse)):
        return
    from warehouse_crawler.analysis.dictionaries import linking

    with linking.locked(warehouse):
        # Taken before the work: what is committed meanwhile is left for the next call.
        fingerprint = _fingerprint(warehouse)
        if _is_linked(warehouse, fingerprint):
            return
        with warehouse.catalogue.writing() as connection:
            connection.execute(_state.delete())
        if linking.relink(warehouse, _method()):
            with warehouse.catalogue.writing() as connection:
                connection.execute(_state.insert().values(fingerprint=fingerprint))


def _method() -> str:
    return key_of(METHOD, language_version())


def _is_linked(warehouse: Warehouse, fingerprint: str) -> bool:
    query = sa.select(_state).where(_state.c.fingerprint == fingerprint)
    return warehouse.catalogue.first(query) is not None


def _fingerprint(warehouse: Warehouse) -> str:
    parts, extractions, choices = schema.parts, schema.extractions, schema.dictionary_choices
    shown = parts.join(extractions, parts.c.extraction == extractions.c.key)
    queries = (
        # Part ids are random, so their sum changes when any is replaced.
        sa.select(sa.func.sum(parts.c.id % 1_000_000_007))
        .select_from(shown)
        .where(~extractions.c.superseded),
        sa.select(sa.func.count()).select_from(schema.versions),
        sa.select(sa.func.count()).select_from(schema.problems),
        sa.select(sa.func.max(schema.fetches.c.id)),
        sa.select(choices).order_by(choices.c.key),
    )
    return key_of(
        _method(), *(list(map(tuple, warehouse.catalogue.rows(each))) for each in queries)
    )
