"""Select the catalogue's rows of parts. Counting and listing them needs no Arrow."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from warehouse_crawler.store import schema, versions

_parts, _extractions, _versions = schema.parts.c, schema.extractions.c, schema.versions.c


def select_rows(*columns: Any) -> sa.Select[Any]:
    links = schema.dictionary_links
    joined = schema.parts.join(schema.extractions, _parts.extraction == _extractions.key)
    return sa.select(
        _parts.id.label("part"),
        *(_parts[name] for name in ("first", "tuples", "segment", "position", "relation")),
        _extractions.key,
        (_extractions.extractor + "@" + _extractions.version).label("extractor"),
        links.c.links,
        *columns,
    ).select_from(joined.outerjoin(links, links.c.part == _parts.id))


def select_current(as_of: str | None = None, *where: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """Select the parts that the views show, each with the columns of its version."""
    with_tuples = sa.select(_versions.url).where(
        _versions.subject.in_(sa.select(_extractions.subject))
    )
    shown = versions.current(as_of, _versions.url.in_(with_tuples))
    return (
        select_rows(*(shown.c[name] for name in versions.FIELDS))
        .join(shown, shown.c.subject == _extractions.subject)
        .where(~_extractions.superseded, *where)
        .order_by(shown.c.url, _extractions.extractor, _extractions.key, _parts.first)
    )
