"""Choose a workbook's reader by its bytes, and turn any failure into a cause."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError, WarehouseError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import counted, shorten, squeeze
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.delimited import grids as delimited
from warehouse_crawler.formats.filetypes.textual import as_text
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.html import reader as html
from warehouse_crawler.formats.ranges import address
from warehouse_crawler.formats.support.office import COMPOUND, Package, decrypted
from warehouse_crawler.formats.workbooks import ods, xls, xlsb, xlsx, xml2003

_MAX_POSITION = 1 << 31

Reader = Callable[[Document], Iterator[Grid]]


def read(document: Document) -> Contents:
    for grid in read_grids(document):
        yield grid
        if grid.uncomputed:
            yield Problem(
                "doubt",
                f"sheet {grid.sheet!r} has {counted(len(grid.uncomputed), 'formula')} with no "
                f"stored result, from {address(*min(grid.uncomputed))} on. Such a cell gives no "
                "figure. Open and save the file in a spreadsheet program, and add that copy.",
            )


def read_grids(document: Document) -> Iterator[Grid]:
    try:
        for grid in _grids(document):
            _check_positions(grid)
            yield grid
    except (WarehouseError, MemoryError):
        raise
    # Damage shows as any error of zipfile, zlib, lxml or xlrd, or as a panic in calamine.
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = shorten(squeeze(str(error)) or type(error).__name__, 120)
        raise UnreadableError(
            f"is damaged or cut short ({cause}). Download it again, or open and save it in a "
            "spreadsheet program."
        ) from error


def _grids(document: Document) -> Iterator[Grid]:
    try:
        yield from _reader(document)(document)
    except xls.EncryptedError:
        document = decrypted(document)
        yield from _reader(document)(document)


def _check_positions(grid: Grid) -> None:
    for numbers in (grid.rows, grid.cols, [number for merge in grid.merges for number in merge]):
        if numbers and not 0 <= min(numbers) <= max(numbers) < _MAX_POSITION:
            raise ValueError(f"a cell of sheet {grid.sheet!r} lies outside any sheet")


def _reader(document: Document) -> Reader:
    head = document.read(4096)
    if head.startswith(b"PK"):
        with document.open() as stream:
            package = Package(stream)
            main = package.main_part(xlsb.WORKBOOK)
        if main in package and main.lower().endswith(".bin"):
            return xlsb.read_grids
        return ods.read_grids if "content.xml" in package else xlsx.read_grids
    if head.startswith(COMPOUND) or (head[:1] == b"\x09" and head[1:2] in b"\0\2\4\x08"):
        return xls.read_grids
    if is_xml_workbook(document):
        return ods.read_grids if b"opendocument" in head else xml2003.read_grids
    text = (as_text(head) or "").lstrip()
    if text.lower().startswith(("<", "mime-version:")):
        return html.read_export
    return delimited.read_grids


def is_xml_workbook(document: Document) -> bool:
    head = document.read(8192).replace(b"\0", b"")
    is_2003 = b"Workbook" in head and b"office:spreadsheet" in head and b"<html" not in head.lower()
    return is_2003 or (b"<office:document" in head and b"opendocument.spreadsheet" in head)
