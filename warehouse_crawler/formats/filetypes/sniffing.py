"""Decide what a document is: signatures first, then markup, JSON and plain text."""

from __future__ import annotations

import re

from warehouse_crawler.core.documents import Document, name_in
from warehouse_crawler.formats.filetypes.binary import by_signature, unsigned_binary
from warehouse_crawler.formats.filetypes.kind import PAGE, Kind
from warehouse_crawler.formats.filetypes.names import (
    TYPE_OF_HEADER,
    bare_type,
    is_media_name,
    is_media_type,
    type_in_name,
)
from warehouse_crawler.formats.filetypes.textual import as_text, json_kind, markup_kind, plain_kind

_HEAD = 32_768
_PAGE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)


def sniff(document: Document) -> Kind:
    """Decide what a document is, reading only its head and a container's directory."""
    name = document.name or name_in(document.url)
    header = bare_type(document.content_type)
    promised = type_in_name(name) or TYPE_OF_HEADER.get(header, "")
    head = document.read(_HEAD)
    if not promised and _PAGE_START.match(head):
        return PAGE
    if kind := by_signature(document, head, promised):
        return kind
    text = as_text(head)
    if text is None:
        return unsigned_binary(head, promised, header)
    text = text.lstrip("\ufeff \r\n")
    if not text.strip():
        return PAGE if "html" in header and not promised else Kind("other", "", "an empty body")
    if kind := markup_kind(document, text.lstrip(), promised, header):
        return kind
    if not promised and (is_media_name(name) or is_media_type(header) or name == "robots.txt"):
        return Kind("other", "", "a script or style sheet")
    return json_kind(text, promised) or plain_kind(text, name, promised, header)
