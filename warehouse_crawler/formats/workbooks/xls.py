"""Read the binary XLS of Excel 2 to 2003."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.allowance import BLANK, Allowance
from warehouse_crawler.formats.grid import PLAIN, Grid, Style
from warehouse_crawler.formats.ranges import Range, address
from warehouse_crawler.formats.support.office import ENCRYPTED, chosen_sheets
from warehouse_crawler.formats.workbooks import number_formats
from warehouse_crawler.formats.workbooks.number_formats import add_number, text_prefix
from warehouse_crawler.language.superscripts import join_runs

ALIGNMENTS = {1: "left", 2: "center", 3: "right", 6: "across"}
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}
_TEXT, _NUMBER, _DATE, _BOOLEAN, _ERROR = range(1, 6)  # xlrd's cell types
_ENCRYPTED_OOXML = "EncryptedPackage".encode("utf-16-le")
_BIFF5 = 50  # the version of Excel 5, from which built-in formats have fixed numbers
_CELL_RECORD, _RECORD_HEAD = struct.Struct("<4H"), 4  # its kind and size, then row and column
_CELL_KINDS = {0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_NEW_SHEET = 0x809
MEDIUM_WEIGHT = 500  # a heavier font is bold: regular is 400 and bold 700


class EncryptedError(UnreadableError):
    """The workbook must be decrypted first, and may then prove to be of another format."""


def read_grids(document: Document) -> Iterator[Grid]:
    import xlrd

    content = document.read()
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except Exception as error:  # xlrd fails on bad input in every way
        if "encrypted" in str(error) or _ENCRYPTED_OOXML in content:
            raise EncryptedError(ENCRYPTED) from None
        yield from _values_only(document)
        return
    styles = [_style(book, xf) for xf in book.xf_list]
    for index in chosen_sheets(document, book.sheet_names()):
        try:
            sheet = book.sheet_by_index(index)
        except Exception:
            yield from _values_only(Document(content, sheet=book.sheet_names()[index]))
            continue
        yield _grid(book, sheet, styles)
        book.unload_sheet(index)


def _style(book: Any, xf: Any) -> Style:
    font = book.font_list[xf.font_index] if xf.font_index < len(book.font_list) else None
    found = book.format_map.get(xf.format_key)
    code = found.format_str if found else None
    if book.biff_version >= _BIFF5 and xf.format_key in (
        14,
        22,
    ):  # whatever the reader's PC prefers
        code = None
    colour = book.colour_map.get(xf.background.pattern_colour_index)
    filled = xf.background.fill_pattern == 1 and colour not in (None, (255, 255, 255))
    sides = ("left", "right", "top", "bottom")
    return Style(
        bool(font and (font.bold or font.weight > MEDIUM_WEIGHT)),
        bool(font and font.italic),
        bool(font and font.underline_type),
        font.height / 20 if font else 0.0,
        xf.alignment.indent_level,
        ALIGNMENTS.get(xf.alignment.hor_align, ""),
        bytes(colour).hex() if filled else "",
        "".join(side[0] for side in sides if getattr(xf.border, f"{side}_line_style")),
        code or number_formats.BUILT_IN.get(xf.format_key, ""),
    )


def _grid(book: Any, sheet: Any, styles: list[Style]) -> Grid:
    grid = Grid(sheet.name)
    grid.merges = [
        Range(t, a, b - 1, z - 1) for t, b, a, z in sheet.merged_cells if b > t and z > a
    ]
    for row in range(sheet.nrows):
        values = sheet.row_values(row)
        for col, kind in enumerate(sheet.row_types(row)):
            if not _TEXT <= kind <= _ERROR:
                continue
            xf, value = sheet.cell_xf_index(row, col), values[col]
            style = styles[xf] if xf < len(styles) else PLAIN
            if kind in (_NUMBER, _DATE):
                add_number(grid, row, col, value, style, bool(book.datemode))
            elif kind == _TEXT:
                if runs := sheet.rich_text_runlist_map.get((row, col)):
                    value = _rich_text(book, value, [(0, book.xf_list[xf].font_index), *runs])
                grid.add(row, col, text_prefix(style.number_format) + value, style=style)
            elif kind == _BOOLEAN:
                grid.add(row, col, "TRUE" if value else "FALSE", style=style)
            else:
                grid.add(row, col, ERRORS.get(value, "#N/A"), style=style)
    return grid


def _rich_text(book: Any, text: str, runs: list[tuple[int, int]]) -> str:
    ends = [start for start, _ in runs[1:]] + [len(text)]
    fonts = book.font_list
    return join_runs(
        [
            (text[start:end], font < len(fonts) and fonts[font].escapement == 1)
            for (start, font), end in zip(runs, ends, strict=True)
        ]
    )


def _corners(content: bytes) -> Iterator[tuple[int, int]]:
    """Yield the last row and column in use of each sheet, from its records alone."""
    from xlrd.compdoc import CompDoc

    try:
        parts = CompDoc(content, io.StringIO(), ignore_workbook_corruption=True)
        records = parts.get_named_stream("Workbook") or parts.get_named_stream("Book") or b""
    except Exception:  # calamine will say what is wrong
        return
    at = bottom = right = 0
    while at + _CELL_RECORD.size <= len(records):
        kind, size, row, col = _CELL_RECORD.unpack_from(records, at)
        if kind in _CELL_KINDS:
            bottom, right = max(bottom, row), max(right, col)
        elif kind == _NEW_SHEET:
            yield bottom, right
            bottom = right = 0
        at += _RECORD_HEAD + size
    yield bottom, right


def _count(allowance: Allowance, bottom: int, right: int) -> None:
    """As it opens a workbook, calamine makes every cell up to the last of each sheet."""
    allowance.spend(BLANK * (bottom + 1) * (right + 1), f"a cell at {address(bottom, right)}")


def _values_only(document: Document) -> Iterator[Grid]:
    """Calamine forgives files from careless generators that xlrd refuses, but knows no styles."""
    from python_calamine import CalamineWorkbook

    foreseen, made = Allowance(document.size), Allowance(document.size)
    for corner in _corners(document.read()):
        _count(foreseen, *corner)
    with document.open() as stream:
        book = CalamineWorkbook.from_filelike(stream)
    for index in chosen_sheets(document, book.sheet_names):
        sheet = book.get_sheet_by_index(index)
        _count(made, *(sheet.end or (0, 0)))  # it may have read what `_corners` could not
        grid = Grid(sheet.name)
        grid.merges = [Range(*start, *end) for start, end in sheet.merged_cell_ranges or ()]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
            for col, value in [each for each in enumerate(values) if each[1] != ""]:
                if isinstance(value, int | float) and not isinstance(value, bool):
                    add_number(grid, row, col, float(value), PLAIN, from_1904=False)
                    continue
                grid.add(row, col, str(value))
                if isinstance(value, date | datetime):
                    grid.dates[row, col] = value.isoformat()[:10]
        yield grid
