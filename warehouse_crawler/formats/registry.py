"""Which function reads which type of file. A new format is one entry here.

Entries name their module, which is imported only when a file of that type is met.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted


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


_WORKBOOK = Format(grids="formats.workbooks.reader:read_grids")
_DELIMITED = Format(grids="formats.delimited.grids:read_grids", tables="tables.records:find_tables")
_XML_WORKBOOK = Format(grids=_WORKBOOK.grids, accepts="formats.workbooks.reader:is_xml_workbook")
_TEXT = Format(
    _DELIMITED.grids, _DELIMITED.tables, accepts="formats.delimited.plain_text:is_delimited"
)


def _own(module: str, read: str = "read", accepts: str | None = None) -> Format:
    """A format that gives its own relations."""
    prefix = f"formats.{module}:"
    return Format(relations=prefix + read, accepts=accepts and prefix + accepts)


# These can also be shown as a sheet.
_CODED = tuple(
    replace(_own(module, accepts="accepts"), grids=_DELIMITED.grids)
    for module in ("sdmx.sdmx_csv", "eurostat_tsv")
)
_XML = (
    _XML_WORKBOOK,
    _own("sdmx.sdmx_structures", "read_xml", "is_xml"),
    Format(relations="formats.rdf.reader:read_xml", accepts="formats.xml.streaming:is_rdf"),
    _own("sdmx.sdmx_ml", accepts="is_data"),
    _own("xml.records"),
)
_JSON = ("json", "jsonl", "ndjson", "geojson", "topojson", "jsonld")

# By the type that filetypes.sniff gives. The first format that accepts a document reads it.
FORMATS: dict[str, tuple[Format, ...]] = {
    "html": (Format(grids="formats.html:read_page", quiet=True),),
    **dict.fromkeys(("csv", "tsv", "tab", "psv"), (*_CODED, _DELIMITED)),
    **dict.fromkeys(("txt", "dat"), (*_CODED, _TEXT)),
    **dict.fromkeys(("xls", "xlsx", "xlsm", "xlsb", "xlt", "xltx", "ods", "fods"), (_WORKBOOK,)),
    "pdf": (
        Format(
            tables="formats.pdf.reader:find_tables", relations="formats.pdf.reader:read_relations"
        ),
    ),
    **dict.fromkeys(("docx", "odt"), (Format(grids="formats.word:read_grids"),)),
    **dict.fromkeys(_JSON, (_own("json.reader"),)),
    **dict.fromkeys(("xml", "sdmx", "gml", "kml", "rdf", "owl"), _XML),
    **dict.fromkeys(("ttl", "nt", "n3"), (_own("rdf.reader", "read_text"),)),
    "px": (_own("pc_axis.reader"),),
    "dic": (_own("code_lists", "read_dic", "is_dic"),),
    "parquet": (_own("parquet"),),
    **dict.fromkeys(
        ("zip", "tar", "gz", "tgz", "bz2", "xz"), (Format(relations="tables.archives:read"),)
    ),
}


def load(name: str) -> Callable[[Document], Any]:
    module, _, function = name.partition(":")
    return getattr(import_module(f"warehouse_crawler.{module}"), function)


def format_of(document: Document, type: str) -> Format | None:
    candidates = FORMATS.get(type, ())
    return next(
        (each for each in candidates if not each.accepts or load(each.accepts)(document)), None
    )
