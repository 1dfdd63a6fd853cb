"""Which function reads which type of file. A new format is one entry here.

Entries name their module, which is imported only when a file of that type is met.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from warehouse_crawler.documents import Document
from warehouse_crawler.relations import Extracted


class Found(Protocol):
    """A table that a format found, not yet read into tuples."""

    sheet: str | None

    def record(self, cells: bool) -> dict[str, Any]:
        """Return its ``table`` record, whose source has only place keys."""

    def extracted(self, name: str, **where: Any) -> Extracted:
        """Return its relation; *where* may set ``member``."""


@dataclass(frozen=True)
class Format:
    """Functions of a Document, each given as ``module:function`` inside this package.

    A format that is laid out in cells needs only *grids*. One that has its own structure gives
    *relations*. Any of them may raise UnreadableError.
    """

    grids: str | None = None  # yields Grid
    tables: str | None = None  # yields Found or Problem; default: the tables of the grids
    relations: str | None = None  # yields Extracted or Problem; default: those of the tables
    accepts: str | None = None  # returns whether this is the format, among those of one type
    quiet: bool = False  # holding no table is usual, and no problem


_WORKBOOK = Format(grids="readers.workbooks:read_grids")
_DELIMITED = Format(grids="readers.delimited:read_grids", tables="records:find_tables")
_XML_WORKBOOK = Format(grids=_WORKBOOK.grids, accepts="readers.workbooks:is_xml_workbook")

# By the type that filetypes.sniff gives. The first format that accepts a document reads it.
FORMATS: dict[str, tuple[Format, ...]] = {
    "html": (Format(grids="readers.html:read_page", quiet=True),),
    **dict.fromkeys(("csv", "tsv", "tab", "psv"), (_DELIMITED,)),
    **dict.fromkeys(("xls", "xlsx", "xlsm", "xlsb", "xlt", "xltx", "ods", "fods"), (_WORKBOOK,)),
    "xml": (_XML_WORKBOOK,),
}


def load(name: str) -> Callable[[Document], Any]:
    module, _, function = name.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), function)


def format_of(document: Document, type: str) -> Format | None:
    candidates = FORMATS.get(type, ())
    return next(
        (each for each in candidates if not each.accepts or load(each.accepts)(document)), None
    )
