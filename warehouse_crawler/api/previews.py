"""Show a record's place in its archived document."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from lxml import etree

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.sheet_window import window
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.tables import read_grids

Data = dict[str, Any]
SHOWN_BYTES = 50_000_000  # a larger document is offered for download only
EXCERPT_CHARACTERS = 4000  # about two screens
THUMBNAIL = 0.1  # pixels per point: only the page's size is wanted


def preview(archived: Archived, record: Mapping[str, Any], from_row: int = 0) -> Data | None:
    """Return what to draw, if anything: its ``kind`` is pdf, page, sheet or excerpt."""
    try:
        return (
            _preview(archived, record, from_row) if archived.version.bytes <= SHOWN_BYTES else None
        )
    except UnreadableError:
        return None


def _preview(archived: Archived, record: Mapping[str, Any], from_row: int) -> Data | None:
    where = record["source"]
    places = [where] if "value" in record else [*filter(None, record["places"].values())] or [where]
    with archived.open(where["member"]) as document:
        if document.size > SHOWN_BYTES:
            return None
        if where["page"]:
            _, width, height = page_image(document, where["page"], THUMBNAIL)
            boxes = [place["box"] for place in places if place.get("box")]
            return {"kind": "pdf", "width": width, "height": height, "boxes": boxes}
        type = sniff(document).type
        if type == "html":
            return {"kind": "page"}
        if where["pointer"] is not None or (where["xpath"] and not where["cell"]):
            return _excerpt(document, where)
        if where["cell"]:
            return _sheet(document, type, where, places, from_row)
    return None


def _sheet(
    document: Document, type: str, where: Mapping[str, Any], places: list[Any], from_row: int
) -> Data | None:
    one_sheet = Document(
        document.content, document.url, document.name, document.content_type, where["sheet"]
    )
    for grid in read_grids(one_sheet, type):
        if grid.place.get("xpath", "") in (where["xpath"] or ""):
            cells = [place["cell"] for place in places if place.get("cell")] or [where["cell"]]
            return window(grid, cells, from_row)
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
    return {"kind": "excerpt", "text": shorten(str(text), EXCERPT_CHARACTERS)}
