"""Read XML Spreadsheet 2003, which many web applications serve under the name ``.xls``."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.core.xpaths import local
from warehouse_crawler.formats.grid import PLAIN, Grid, Style
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.formats.support.office import attributes, chosen_sheets
from warehouse_crawler.formats.workbooks.number_formats import add_number, show_moment
from warehouse_crawler.language.superscripts import raise_text

_NAMED_FORMATS = {
    "General Number": "",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Currency": "#,##0.00",
    "Euro Currency": '#,##0.00" €"',
    "Percent": "0.00%",
    "Scientific": "",
    "Yes/No": "",
    "True/False": "",
    **dict.fromkeys(("Short Date", "Medium Date", "Long Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("General Date", "Short Time", "Medium Time", "Long Time"), "yyyy-mm-dd h:mm"),
}
_ALIGNMENTS = {
    "Left": "left",
    "Center": "center",
    "Right": "right",
    "CenterAcrossSelection": "across",
}


def read_grids(document: Document) -> Iterator[Grid]:
    root = parse_xml(document.read())
    styles: dict[str, Style] = {}
    for element in root.iterfind("{*}Styles/{*}Style"):
        own = attributes(element)
        styles[own.get("ID", "")] = _style(element, styles.get(own.get("Parent", "Default"), PLAIN))
    sheets = root.findall("{*}Worksheet")
    names = [attributes(sheet).get("Name", "") for sheet in sheets]
    for index in chosen_sheets(document, names):
        grid, row = Grid(names[index]), -1
        for element in sheets[index].iterfind("{*}Table/{*}Row"):
            own = attributes(element)
            row = int(own.get("Index", row + 2)) - 1
            _read_row(grid, row, element, styles, own.get("StyleID", "Default"))
            row += int(own.get("Span", 0))
        yield grid


def _style(element: etree._Element, parent: Style) -> Style:
    font, alignment, interior, number = (
        attributes(element.find("{*}" + name))
        for name in ("Font", "Alignment", "Interior", "NumberFormat")
    )
    sides = (attributes(each).get("Position", "") for each in element.iterfind("{*}Borders/*"))
    code = number.get("Format", parent.number_format)
    return Style(
        font.get("Bold") == "1" if font else parent.bold,
        font.get("Italic") == "1" if font else parent.italic,
        "Underline" in font,
        float(font.get("Size", parent.size)),
        int(alignment.get("Indent", parent.indent)),
        _ALIGNMENTS.get(alignment.get("Horizontal", ""), parent.align),
        interior.get("Color", parent.fill).replace("#FFFFFF", ""),
        "".join(side[:1].lower() for side in sides) or parent.borders,
        _NAMED_FORMATS.get(code, code),
    )


def _read_row(
    grid: Grid, row: int, element: etree._Element, styles: dict[str, Style], default: str
) -> None:
    col = -1
    for cell in element.iterfind("{*}Cell"):
        own = attributes(cell)
        col = int(own.get("Index", col + 2)) - 1
        across, down = int(own.get("MergeAcross", 0)), int(own.get("MergeDown", 0))
        if across or down:
            grid.merges.append(Range(row, col, row + down, col + across))
        data = cell.find("{*}Data")
        is_empty = data is None or not (data.text or attributes(data).get("Type") == "String")
        if "Formula" in own and is_empty:
            grid.uncomputed.append((row, col))
        elif data is not None:
            _add(grid, row, col, data, styles.get(own.get("StyleID", default), PLAIN))
        col += across


def _add(grid: Grid, row: int, col: int, data: etree._Element, style: Style) -> None:
    kind, text = attributes(data).get("Type"), _text(data)
    with suppress(ValueError):  # generators declare "n/a" a number
        if kind == "Number":
            add_number(grid, row, col, float(text), style, from_1904=False)
            return
        if kind == "DateTime":
            moment = datetime.fromisoformat(text)
            text, grid.dates[row, col] = show_moment(moment, style.number_format)
    if kind == "Boolean":
        text = "TRUE" if text == "1" else "FALSE"
    grid.add(row, col, text, style=style)


def _text(element: etree._Element) -> str:
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return raise_text(text) if local(element.tag) == "Sup" else text
