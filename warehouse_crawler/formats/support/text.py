"""Read a document as text, in pieces."""

from __future__ import annotations

import io
import re
from typing import TextIO

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.encodings import detect_encoding

MAX_LOADED = 128 << 20  # bytes, of a file that cannot be streamed
_CHUNK = 1 << 20


def open_text(document: Document, encoding: str | None = None) -> TextIO:
    return io.TextIOWrapper(document.open(), encoding or detect_encoding(document), "replace")


def marks_in(stream: TextIO, marks: dict[str, re.Pattern[str]]) -> set[str]:
    """Name the short patterns that occur anywhere in a text."""
    found: set[str] = set()
    tail = ""
    while len(found) < len(marks) and (chunk := stream.read(_CHUNK)):
        text = tail + chunk
        found.update(name for name, mark in marks.items() if mark.search(text))
        tail = chunk[-200:]
    return found


def check_loadable(document: Document, what: str) -> None:
    if document.size > MAX_LOADED:
        raise UnreadableError(
            f"is {what} of more than {MAX_LOADED >> 20} MB, which is too much to hold in memory. "
            "Download it in parts, or as CSV."
        )
