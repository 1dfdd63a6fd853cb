"""Read a document as text, in pieces."""

from __future__ import annotations

import io
import re
from typing import TextIO

from w3lib.encoding import http_content_type_encoding

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import encoding_of
from warehouse_crawler.core.errors import UnreadableError

MAX_LOADED = 128 << 20  # bytes, of a file that cannot be streamed
_CHUNK = 1 << 20


def detect_encoding(document: Document, declared: str | None = None) -> str:
    """Name a data file's codec, from its first piece that is not plain ASCII.

    Editors save a file as UTF-8 and leave its old declaration, and servers say UTF-8 or Latin-1
    of anything, so a declaration only chooses among the code pages.
    """
    with document.open() as stream:
        pieces = iter(lambda: stream.read(_CHUNK) + stream.readline(_CHUNK), b"")
        sample = next((each for each in pieces if not each.isascii() or b"\0" in each), b"")
    found, served = encoding_of(sample), http_content_type_encoding(document.content_type)
    declared = declared or (served if served != "cp1252" else None)
    if found.startswith("utf") or not declared or re.search("utf|ascii", declared.lower()):
        return found
    return encoding_of(sample, declared)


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
