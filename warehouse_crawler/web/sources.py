"""A figure's or a tuple's source: the archived document, with that very place marked."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from lxml import etree

from warehouse_crawler.analysis import revisions
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.core.text import citation, shorten
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.store.trace import locate, trace
from warehouse_crawler.store.versions import Version
from warehouse_crawler.tables import read_grids
from warehouse_crawler.web import sheets
from warehouse_crawler.web.desk import Asked
from warehouse_crawler.web.downloads import document_of

Data = dict[str, Any]
SHOWN_BYTES = 50_000_000  # a larger document is offered for download only
EXCERPT = 4000


def source(asked: Asked) -> Data:
    record = trace(asked.warehouse, asked.text("id"))
    version, _ = locate(asked.warehouse, record["id"])
    where, is_figure = record["source"], "value" in record
    editions = revisions.revisions_of(asked.warehouse, record["id"]) if is_figure else []
    try:
        view = _view(asked, version, record) if version.bytes <= SHOWN_BYTES else None
    except UnreadableError:
        view = None
    return {
        "record": record,
        "version": version.id,
        "file": {"name": version.name, "type": version.type, "bytes": version.bytes},
        "citation": f"{citation(where)}, {where['fetched_at']}, SHA-256 {where['sha256']}",
        "revisions": editions if len(editions) > 1 else [],
        "view": view,
    }


def _view(asked: Asked, version: Version, record: Mapping[str, Any]) -> Data | None:
    where = record["source"]
    places = [where] if "value" in record else [*filter(None, record["places"].values())] or [where]
    with document_of(asked.warehouse, version, where["member"]) as document:
        if document.size > SHOWN_BYTES:
            return None
        if where["page"]:
            _, width, height = page_image(document, where["page"], 0.1)
            query = urlencode({"page": where["page"], "member": where["member"] or ""})
            boxes = [place["box"] for place in places if place.get("box")]
            url = f"/archive/{version.id}/picture?{query}"
            return {"kind": "pdf", "url": url, "width": width, "height": height, "boxes": boxes}
        type = sniff(document).type
        if type == "html":
            query = urlencode({"member": where["member"] or "", "mark": record["id"]})
            return {"kind": "page", "url": f"/archive/{version.id}/page?{query}"}
        if where["pointer"] is not None or (where["xpath"] and not where["cell"]):
            return _excerpt(document, where)
        if where["cell"]:
            return _sheet(asked, document, type, where, places)
    return None


def _sheet(
    asked: Asked, document: Document, type: str, where: Mapping[str, Any], places: list[Any]
) -> Data | None:
    one_sheet = Document(
        document.content, document.url, document.name, document.content_type, where["sheet"]
    )
    for grid in read_grids(one_sheet, type):
        if grid.place.get("xpath", "") in (where["xpath"] or ""):
            cells = [place["cell"] for place in places if place.get("cell")] or [where["cell"]]
            return sheets.window(grid, cells, asked.number("row"))
    return None


def _excerpt(document: Document, where: Mapping[str, Any]) -> Data | None:
    """Quote the element or the JSON value that a place names."""
    try:
        if where["xpath"]:
            node = parse_xml(document.read()).xpath(where["xpath"].partition("/@")[0])[0]  # type: ignore[index]
            text = etree.tostring(node, encoding="unicode", with_tail=False)  # type: ignore[arg-type]
        else:
            value = json.loads(document.read())
            for step in where["pointer"].split("/")[1:]:
                key = step.replace("~1", "/").replace("~0", "~")
                value = value[int(key) if isinstance(value, list) else key]
            text = json.dumps(value, ensure_ascii=False, indent=2)
    except (LookupError, TypeError, ValueError, RecursionError, etree.XPathError):
        return None
    return {"kind": "excerpt", "text": shorten(str(text), EXCERPT)}
