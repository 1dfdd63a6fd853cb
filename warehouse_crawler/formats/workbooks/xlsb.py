"""Read XLSB, the binary twin of XLSX ([MS-XLSB])."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.allowance import Allowance
from warehouse_crawler.formats.grid import PLAIN, Grid, Style
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.formats.support.office import Package, chosen_sheets
from warehouse_crawler.formats.workbooks.number_formats import BUILT_IN, add_number, text_prefix
from warehouse_crawler.formats.workbooks.xls import ALIGNMENTS, ERRORS, MEDIUM_WEIGHT
from warehouse_crawler.language.superscripts import join_runs

WORKBOOK = "xl/workbook.bin"
_ROW, _RK, _SHARED, _STRING_ITEM, _RICH = 0, 2, 7, 19, 62
_ERROR, _BOOLEAN, _REAL, _STRING = (3, 11), (4, 10), (5, 9), (6, 8)  # a value's, a formula's
_FONT, _FORMAT, _FILL, _BORDER, _XF = 43, 44, 45, 46, 47
_PROPERTIES, _SHEET, _MERGE, _BEGIN_CELL_XFS = 153, 156, 176, 617
_MORE_BYTES = 0x80  # the high bit says that another byte of the number follows


def read_grids(document: Document) -> Iterator[Grid]:
    with document.open() as stream:
        package = Package(stream)
        main = package.main_part(WORKBOOK)
        links = package.related(main)
        parts = {kind: member for kind, member in links.values() if member in package}
        sheets, from_1904 = [], False
        for kind, body in _records(package.read(main)):
            if kind == _PROPERTIES:
                from_1904 = bool(body[0] & 1)
            elif kind == _SHEET:
                link, end = _text(body, 8)
                sheets.append((_text(body, end)[0], links.get(link, ("", ""))))
        styles, raised = _styles(package.read(parts["styles"]) if "styles" in parts else b"")
        shared = package.read(parts["sharedStrings"]) if "sharedStrings" in parts else b""
        strings = [_rich(body, raised) for kind, body in _records(shared) if kind == _STRING_ITEM]
        allowance = Allowance(document.size)
        for index in chosen_sheets(document, [name for name, _ in sheets]):
            name, (role, member) = sheets[index]
            grid = Grid(name)
            if role == "worksheet":
                _read_sheet(grid, package.read(member), strings, styles, from_1904, allowance)
            yield grid


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        if at + size > len(data):
            raise ValueError("a record is cut short")
        yield kind, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for step in range(4):
        value |= (data[at + step] & 0x7F) << 7 * step
        if data[at + step] < _MORE_BYTES:
            break
    return value, at + step + 1


def _text(body: bytes, at: int) -> tuple[str, int]:
    length = max(struct.unpack_from("<i", body, at)[0], 0)
    end = at + 4 + 2 * length
    return body[at + 4 : end].decode("utf-16-le", "replace"), end


def _rich(body: bytes, raised: set[int]) -> str:
    text, end = _text(body, 1)
    if not body[0] & 1:
        return text
    count = struct.unpack_from("<I", body, end)[0]
    runs = [(0, -1), *struct.iter_unpack("<HH", body[end + 4 : end + 4 + 4 * count])]
    ends = [start for start, _ in runs[1:]] + [len(text)]
    return join_runs([(text[a:b], font in raised) for (a, font), b in zip(runs, ends, strict=True)])


def _styles(data: bytes) -> tuple[list[Style], set[int]]:
    """Return the cell styles, and which fonts are superscript."""
    formats, raised, of_cells = dict(BUILT_IN), set(), False
    fonts: list[Style] = []
    fills: list[str] = []
    borders: list[str] = []
    styles: list[Style] = []
    for kind, body in _records(data):
        if kind == _FORMAT:
            formats[struct.unpack_from("<H", body)[0]] = _text(body, 2)[0]
        elif kind == _FONT:
            height, flags, weight, script, underline = struct.unpack_from("<4HB", body)
            if script == 1:
                raised.add(len(fonts))
            fonts.append(
                Style(weight > MEDIUM_WEIGHT, bool(flags & 2), bool(underline), height / 20)
            )
        elif kind == _FILL:
            fills.append(body[8:11].hex().replace("ffffff", "") if body[0] == 1 else "")
        elif kind == _BORDER:
            borders.append("".join(side for at, side in enumerate("tblr") if body[1 + 10 * at]))
        elif kind == _BEGIN_CELL_XFS:
            of_cells = True
        elif kind == _XF and of_cells:
            code, font, fill, border, indent, flags = struct.unpack_from("<2x4HxBB", body)
            styles.append(
                fonts[font]._replace(
                    indent=indent,
                    align=ALIGNMENTS.get(flags & 7, ""),
                    fill=fills[fill],
                    borders=borders[border],
                    number_format=formats.get(code, ""),
                )
            )
    return styles, raised


def _read_sheet(
    grid: Grid,
    data: bytes,
    strings: list[str],
    styles: list[Style],
    from_1904: bool,
    allowance: Allowance,
) -> None:
    row = 0
    for kind, body in _records(data):
        if kind == _ROW:
            row = struct.unpack_from("<I", body)[0]
            allowance.grown(grid)
        elif kind == _MERGE:
            top, bottom, left, right = struct.unpack_from("<4I", body)
            grid.merges.append(Range(top, left, bottom, right))
        elif _RK <= kind <= _ERROR[1] or kind == _RICH:
            col, xf = struct.unpack_from("<2I", body)
            style = styles[xf & 0xFFFFFF] if xf & 0xFFFFFF < len(styles) else PLAIN
            value = _value(kind, body, strings)
            if isinstance(value, str):
                grid.add(row, col, text_prefix(style.number_format) + value, style=style)
            else:
                add_number(grid, row, col, value, style, from_1904)


def _value(kind: int, body: bytes, strings: list[str]) -> str | float:
    if kind in _REAL:
        return struct.unpack_from("<d", body, 8)[0]
    if kind == _RK:  # 30 bits of an integer or of a double, perhaps times 100
        bits = struct.unpack_from("<i", body, 8)[0]
        number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
        return number / 100 if bits & 1 else float(number)
    if kind == _SHARED:
        return strings[struct.unpack_from("<I", body, 8)[0]]
    if kind in _BOOLEAN:
        return "TRUE" if body[8] else "FALSE"
    if kind in _ERROR:
        return ERRORS.get(body[8], "#N/A")
    return _text(body, 8 if kind in _STRING else 9)[0]
