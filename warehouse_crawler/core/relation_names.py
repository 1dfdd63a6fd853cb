"""Names for relations and their fields."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from warehouse_crawler.core.documents import Document, name_in
from warehouse_crawler.core.text import squeeze

_EXTENSION = re.compile(
    r"\.[A-Za-z][A-Za-z0-9]{1,4}$|\.(?:parquet|geojson|ndjson|jsonld|topojson)$"
)


def relation_name(document: Document, sheet: str | None = None, position: int = 1) -> str:
    """Name a table by file, sheet and position: ``prices``, ``prices/2023``, ``prices#2``."""
    name = PurePosixPath(document.name or name_in(document.url)).name
    parts = [_EXTENSION.sub("", name) or "index", squeeze(sheet or "")]
    return "/".join(filter(None, parts)) + (f"#{position}" if position > 1 else "")


def field_names(headers: Iterable[str], fallbacks: Iterable[str]) -> tuple[str, ...]:
    """Make headers unique and not empty: a second ``Total`` is ``Total (2)``."""
    names: dict[str, None] = {}
    counts: dict[str, int] = {}
    for header, fallback in zip(headers, fallbacks, strict=True):
        name = base = header or fallback
        while name in names:
            counts[base] = counts.get(base, 1) + 1
            name = f"{base} ({counts[base]})"
        names[name] = None
    return tuple(names)
