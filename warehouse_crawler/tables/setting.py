"""What a table's document says of it from afar."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from warehouse_crawler.core.documents import Document, FieldFormat

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how workbooks of several sheets begin


@dataclass(frozen=True)
class Setting:
    """What is known of all the tables of one document, before any of them is read."""

    file_name: str = ""
    link_text: str = ""
    formats: Mapping[str, FieldFormat] = field(default_factory=dict)
    # Gives the rows of a workbook's contents, notes and legend, which are read only if asked for.
    guides: Callable[[], Sequence[Sequence[str]]] = list
    sheets: Callable[[], Sequence[str]] = list  # gives the names of all its sheets

    @classmethod
    def of(cls, document: Document) -> Setting:
        guides = cache(partial(_guide_rows, document))
        sheets = cache(partial(_sheet_names, document))
        return cls(document.name, document.link_text, document.formats or {}, guides, sheets)


def _sheet_names(document: Document) -> Sequence[str]:
    from warehouse_crawler.tables.guides import sheet_names

    return sheet_names(document) if document.read(len(_ZIP)) in (_ZIP, _COMPOUND) else []


def _guide_rows(document: Document) -> Sequence[Sequence[str]]:
    from warehouse_crawler.tables.guides import guide_rows  # slow to load, and seldom needed

    return guide_rows(document) if document.read(len(_ZIP)) in (_ZIP, _COMPOUND) else []
