"""From a tuple's or a figure's id, back to its bytes and to the links that led there."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core import unfold
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.relations import Row
from warehouse_crawler.store import descriptions, labelling, removals, schema, versions
from warehouse_crawler.store.parts import Part, find_part, parts_of
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_ID = re.compile(r"([0-9a-f]{20})-(\d{1,15})(?:\.\d{1,6})?")
_fetches = schema.fetches.c


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def locate_part(warehouse: Warehouse, record_id: str) -> tuple[Version, Part, int]:
    """Return the version and the whole part that an id names, and the tuple's ordinal."""
    if not (found := _ID.fullmatch(record_id)):
        raise UsageError(f"{record_id!r} is not an id. Copy one from the `id` column of a query.")
    if not (held := find_part(warehouse, found[1], int(found[2]))):
        raise NotFoundError(f"{warehouse.folder} holds no tuple {record_id}. Check --warehouse.")
    return *held, int(found[2])


def parts_holding(warehouse: Warehouse, record_ids: Iterable[str]) -> list[int]:
    """Return the parts that some ids name, with one look-up for each part."""
    known: dict[str, dict[int, range]] = {}
    for record_id in record_ids:
        found = _ID.fullmatch(record_id)
        if not found or not any(int(found[2]) in each for each in known.get(found[1], {}).values()):
            part = locate_part(warehouse, record_id)[1]
            ordinals = range(part.origin.first, part.origin.first + part.count)
            known.setdefault(part.origin.key, {})[part.id] = ordinals
    return [part for each in known.values() for part in each]


def locate(warehouse: Warehouse, record_id: str) -> tuple[Version, Part]:
    """Return the version and the one-tuple part that an id names."""
    version, part, ordinal = locate_part(warehouse, record_id)
    return version, part.slice(ordinal)


def trace(warehouse: Warehouse, record_id: str) -> dict[str, Any]:
    """Return the tuple or figure, with ``places``, ``links``, ``archive`` and ``current``.

    ``decoded`` has the labels of its coded fields, and ``dictionaries`` says where those are from.
    """
    version, part = locate(warehouse, record_id)
    record = next(part.tuples())
    if "." in record_id:
        figure = next((each for each in part.figures() if each["id"] == record_id), None)
        if figure is None:
            raise NotFoundError(f"tuple {record['id']} has no figure {record_id}. Check the id.")
        record = figure | {key: record[key] for key in ("fields", "extractor")}
    row: Row = next(part.batches()).to_pylist()[0]
    places = {
        name: _without_nulls(unfold.field_place(part.relation, row, field))
        for field, name in enumerate(part.relation.fields)
    }
    latest = versions.history(warehouse, version.url)[0]
    still_given = any(each.id == part.id for each in parts_of(warehouse, version))
    still_given &= version.url not in removals.removed(warehouse)
    return record | {
        "corrected": part.relation.corrected,
        "places": places,
        "decoded": labelling.labels_of(part.relation, row["values"], part.links),
        "dictionaries": [
            {"column": link.column, "dictionary": link.dictionary, "confidence": link.confidence}
            for link in part.links.made
        ],
        "links": links_to(warehouse, version),
        "archive": asdict(versions.location_of(warehouse, version.sha256)),
        "current": latest.sha256 == version.sha256 and still_given,
        "vanished_at": version.vanished_at,
        "file": descriptions.about(warehouse.catalogue, version),
    }


def _without_nulls(place: Any) -> dict[str, Any] | None:
    return place and {kind: value for kind, value in place.items() if value is not None}


def links_to(warehouse: Warehouse, version: Version) -> list[dict[str, Any]]:
    """List the fetches from the start page to a version, each with the text of its link."""
    catalogue, fetches = warehouse.catalogue, sa.select(schema.fetches)
    own = fetches.where(_fetches.version == version.id).order_by(_fetches.id).limit(1)
    # The URL has an index; only a signed download is fetched under another URL than its own.
    fetch = catalogue.first(own.where(_fetches.url == version.url)) or catalogue.first(own)
    chain = []
    while fetch:
        chain.append(
            {
                "url": fetch.url,
                "text": fetch.link_text,
                "redirected_from": fetch.redirected_from,
                "fetched_at": fetch.fetched_at,
            }
        )
        if not fetch.linked_from:
            break
        earlier = fetches.where(_fetches.url == fetch.linked_from, _fetches.id < fetch.id)
        earlier = earlier.where(_fetches.outcome.in_(["page", "sitemap", "file"]))
        fetch = catalogue.first(earlier.order_by(_fetches.id.desc()).limit(1))
    return chain[::-1]
