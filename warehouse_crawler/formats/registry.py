"""Which function reads which type of file. A new format is one line of `_REGISTRY`.

Functions are given by name, so that a module is imported only when a file of its type is met.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from warehouse_crawler.core.documents import Document


class Format(NamedTuple):
    """A reader. Its functions take a Document, and are named as ``module:function``."""

    types: str  # as `filetypes.sniff` gives them, with spaces between
    read: str  # yields `Content` and `Problem`, or raises UnreadableError
    accepts: str | None = None  # tells this format from the others of its types
    grids: str | None = None  # yields the file as sheets, if it can be shown so
    quiet: bool = False  # holding no table is usual, and no problem


def _of_grids(types: str, read: str, accepts: str | None = None, quiet: bool = False) -> Format:
    return Format(types, read, accepts, read, quiet)


_CSV, _TEXT, _XML = "csv tsv tab psv", "txt dat", "xml sdmx gml kml rdf owl"
_ROWS, _SHEETS = "delimited.grids:read_grids", "workbooks.reader:read_grids"

# The first format that has a document's type, and accepts it, reads it.
_REGISTRY = (
    _of_grids("html", "html.reader:read_page", quiet=True),
    Format("xls xlsx xlsm xlsb xlt xltx ods fods", "workbooks.reader:read", grids=_SHEETS),
    Format(_XML, "workbooks.reader:read", "workbooks.reader:is_xml_workbook", _SHEETS),
    _of_grids("docx odt", "word:read_grids"),
    Format(f"{_CSV} {_TEXT}", "sdmx.sdmx_csv:read", "sdmx.sdmx_csv:accepts", _ROWS),
    Format(f"{_CSV} {_TEXT}", "eurostat.tsv:read", "eurostat.tsv:accepts", _ROWS),
    Format(_CSV, "delimited.grids:read", grids=_ROWS),
    Format(_TEXT, "delimited.grids:read", "delimited.grids:is_delimited", _ROWS),
    Format("pdf", "pdf.reader:read"),
    Format("json jsonl ndjson geojson topojson jsonld", "json.reader:read"),
    Format(_XML, "sdmx.sdmx_structures:read_xml", "sdmx.sdmx_structures:is_xml"),
    Format(_XML, "rdf.reader:read_xml", "support.xml_stream:is_rdf"),
    Format(_XML, "sdmx.sdmx_ml:read", "sdmx.sdmx_ml:is_data"),
    Format(_XML, "xml.records:read"),
    Format("ttl nt n3", "rdf.reader:read_text"),
    Format("px", "pc_axis.reader:read"),
    Format("dic", "eurostat.dic:read", "eurostat.dic:accepts"),
    Format("parquet", "parquet:read"),
    Format("dta", "labelled:read_stata"),
    Format("sav zsav", "labelled:read_spss"),
    Format("zip 7z tar gz tgz bz2 xz", "archives:read"),
)
FORMATS = {
    type: [each for each in _REGISTRY if type in each.types.split()]
    for format in _REGISTRY
    for type in format.types.split()
}


def load(name: str) -> Callable[[Document], Any]:
    module, _, function = name.partition(":")
    return getattr(import_module(f"{__package__}.{module}"), function)


def format_of(document: Document, type: str) -> Format | None:
    candidates = FORMATS.get(type, ())
    return next(
        (each for each in candidates if not each.accepts or load(each.accepts)(document)), None
    )
