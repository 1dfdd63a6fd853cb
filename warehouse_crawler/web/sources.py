"""A figure's or a tuple's source: the archived document, with that very place marked."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlencode

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.citations import narrowed
from warehouse_crawler.api.previews import preview
from warehouse_crawler.core.text import citation
from warehouse_crawler.web.context import Call


def source(call: Call) -> dict[str, Any]:
    record = call.warehouse.trace(call.text("id"))
    archived, where = Archived.of_record(call.warehouse, record.id), record.source
    version, member = archived.version, where.member or ""
    editions = list(call.warehouse.revisions(record.id)) if "value" in record else []
    field = call.text("field")
    shown = narrowed(record, field) if field else record
    view = preview(archived, shown, call.number("row"))
    if view["kind"] == "pdf":
        query = urlencode({"page": shown["source"]["page"], "member": member})
        view["url"] = f"/archive/{version.id}/picture?{query}"
    elif view["kind"] == "page":
        query = urlencode({"member": member, "mark": record.id, "field": field})
        view["url"] = f"/archive/{version.id}/page?{query}"
    cited = citation(where, record.get("corrected"))
    return {
        "record": record,
        "version": version.id,
        "file": {"name": version.name, "type": version.type, "bytes": version.bytes},
        "citation": f"{cited}, {where.fetched_at}, SHA-256 {where.sha256}",
        "cited": call.warehouse.cite(record.id, field=field, language=call.language)[0],
        "revisions": editions if len(editions) > 1 else [],
        "view": view,
    }
