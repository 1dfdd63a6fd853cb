"""Tell which kind of JSON a file is, and hand it to its reader."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.json import descriptors, json_stat
from warehouse_crawler.formats.json.records import Tables
from warehouse_crawler.formats.sdmx import sdmx_json, sdmx_structures
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.json_stream import DECODER, MAX_TEXT, WINDOW, Cursor
from warehouse_crawler.formats.support.text import (
    MAX_LOADED,
    check_loadable,
    detect_encoding,
    marks_in,
    open_text,
)

# Keys that make a file worth loading whole, to see whether it follows a standard.
_MARKS = {
    "dimension": re.compile(r'"dimension"\s*:\s*\{'),
    "category": re.compile(r'"category"\s*:\s*\{'),
    "sdmx": re.compile(r'"dataSets"\s*:\s*\['),
    "other": re.compile(r'"(?:codelists|conceptSchemes|dataStructures|@context|@id|key)"\s*:'),
}
_READERS = (
    (json_stat.holds_json_stat, json_stat.read),
    (json_stat.is_px_web, json_stat.read_px_web),
    (sdmx_json.is_data, sdmx_json.read),
    (sdmx_structures.is_json, sdmx_structures.read_json),
    (descriptors.is_descriptor, descriptors.read),
)


@guarded("JSON")
def read(document: Document) -> Contents:
    empty = True
    for found in _read(document, detect_encoding(document), relation_name(document)):
        empty = False
        yield found
    if empty:
        yield Problem("empty", "the file holds no records")


def _read(document: Document, encoding: str, name: str) -> Contents:
    with open_text(document, encoding) as stream:
        if _has_lines(stream):
            stream.seek(0)
            yield from _read_lines(stream, name)
            return
    root = _loaded(document, encoding)
    for accepts, reader in _READERS if isinstance(root, dict) else ():
        if accepts(root):
            yield from reader(root, name)
            return
    if _is_linked_data(root):
        from warehouse_crawler.formats.rdf import reader as rdf

        if graph := rdf.read_json_ld(document, encoding):
            yield from graph
            return
    del root
    tables = Tables()
    with open_text(document, encoding) as stream:
        for value in Cursor(stream).root():
            tables.walk(value)
            if isinstance(value, dict):
                tables.take_as_record(value)
    yield from tables.relations(name)


def _loaded(document: Document, encoding: str) -> Any:
    """Return the whole document if it may follow a standard, and otherwise None."""
    with open_text(document, encoding) as stream:
        head = stream.read(4096)
        if head.lstrip().startswith("[") and '"@' not in head:
            return None
        if document.size > WINDOW:
            stream.seek(0)
            marks = marks_in(stream, _MARKS)
            if "sdmx" in marks or marks >= {"dimension", "category"}:
                check_loadable(document, "SDMX-JSON" if "sdmx" in marks else "JSON-stat")
            elif "other" not in marks or document.size > MAX_LOADED // 4:
                return None
        stream.seek(0)
        try:
            return DECODER.decode(stream.read())
        except json.JSONDecodeError:
            return None  # the reader of records says where


def _is_linked_data(root: Any) -> bool:
    first = root[0] if isinstance(root, list) and root else root
    if not isinstance(first, dict) or first.get("type") == "FeatureCollection":
        return False
    return "@context" in first or "@graph" in first or any("://" in key for key in first)


def lines_of(stream: TextIO) -> Iterator[tuple[int, str]]:
    """Yield the lines of JSON Lines that are not blank, each with its index."""
    for index, line in enumerate(iter(lambda: stream.readline(MAX_TEXT), "")):
        if line := line.strip("\x1e\x1a\ufeff \t\r\n"):  # RFC 7464 starts each with a separator
            yield index, line


def _has_lines(stream: TextIO) -> bool:
    """Whether a whole value stands on the first line, with another line after it."""
    lines = stream.read(WINDOW).lstrip("\x1e\ufeff \t\n").split("\n", 1)
    if len(lines) < 2 or not lines[1].strip("\x1a\0 \t\n"):
        return False
    try:
        return isinstance(DECODER.decode(lines[0]), dict | list)
    except json.JSONDecodeError:
        return False


def _read_lines(stream: TextIO, name: str) -> Contents:
    bad, first = 0, 0

    def values() -> Iterator[tuple[int, Any]]:
        nonlocal bad, first
        for index, line in lines_of(stream):
            try:
                yield index, DECODER.decode(line)
            except (json.JSONDecodeError, RecursionError):
                bad, first = bad + 1, first or index + 1

    tables = Tables()
    tables.add_all(values(), (), "", {}, 0)
    yield from tables.relations(name)
    if bad:
        yield Problem(
            "unreadable",
            f"{counted(bad, 'line is', 'lines are')} not valid JSON, from line {first:,} on. "
            "The other lines were read; mend these, or download the file again.",
        )
