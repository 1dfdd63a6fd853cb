"""A figure's or a tuple's source: the archived document, with that very place marked."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlencode

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.previews import preview
from warehouse_crawler.core.text import citation
from warehouse_crawler.web.context import Call


def source(call: Call) -> dict[str, Any]:
    record = call.warehouse.trace(call.text("id"))
    archived, where = Archived.of_record(call.warehouse, record.id), record.source
    version, member = archived.version, where.member or ""
    editions = list(call.warehouse.revisions(record.id)) if "value" in record else []
    view = preview(archived, record, call.number("row"))
    if view and view["kind"] == "pdf":
        query = urlencode({"page": where.page, "member": member})
        view["url"] = f"/archive/{version.id}/picture?{query}"
    elif view and view["kind"] == "page":
        query = urlencode({"member": member, "mark": record.id})
        view["url"] = f"/archive/{version.id}/page?{query}"
    cited = citation(where, record.get("corrected"))
    return {
        "record": record,
        "version": version.id,
        "file": {"name": version.name, "type": version.type, "bytes": version.bytes},
        "citation": f"{cited}, {where.fetched_at}, SHA-256 {where.sha256}",
        "revisions": editions if len(editions) > 1 else [],
        "view": view,
    }
