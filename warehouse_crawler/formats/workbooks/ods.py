"""Read OpenDocument spreadsheets, zipped (ODS) or flat (FODS)."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import IO

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.xpaths import local
from warehouse_crawler.formats.allowance import Allowance
from warehouse_crawler.formats.grid import Grid, Style
from warehouse_crawler.formats.masks import is_mask
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.formats.support.office import (
    ENCRYPTED,
    Package,
    attributes,
    chosen_sheets,
    elements,
)
from warehouse_crawler.formats.workbooks.number_formats import general
from warehouse_crawler.language.superscripts import raise_text

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style")
)
_CELL, _ROW, _COLUMN = (f"{_TABLE}table-{part}" for part in ("cell", "row", "column"))
_REPEATED, _STYLE_NAME = f"{_TABLE}number-columns-repeated", f"{_TABLE}style-name"
_DEFAULT_STYLE, _VALUE = f"{_TABLE}default-cell-style-name", f"{_OFFICE}value"
_DECLARATIONS = (
    f"{_STYLE}style",
    "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}number-style",
)
# A number that is shown in thousands or millions, as Excel would write its format.
_SCALED_FORMATS = {"1000": "#,##0,", "1000000": "#,##0,,", "1000000000": "#,##0,,,"}
_MAX_COLUMNS = 16_384
_POINTS = {"pt": 1.0, "cm": 28.35, "mm": 2.835, "in": 72.0}
_ALIGNMENTS = {"start": "left", "left": "left", "center": "center", "end": "right"}
_DATE_PARTS = 3  # a text with a day, a month and a year shows the whole date


class _Styles:
    """Named styles, each of which inherits from its parent."""

    def __init__(self) -> None:
        self._declared: dict[str | None, dict[str, str]] = {}
        self._resolved: dict[str | None, Style] = {}

    def declare(self, element: etree._Element) -> None:
        self._declared[element.get(f"{_STYLE}name")] = {
            key: value for part in (element, *element) for key, value in attributes(part).items()
        }

    def is_raised(self, name: str | None) -> bool:
        position = self._declared.get(name, {}).get("text-position", "")
        return re.match(r"super|[1-9]", position) is not None

    def has_number_format(self, name: str | None) -> bool:
        return "data-style-name" in self._declared.get(name, {})

    def __getitem__(self, name: str | None) -> Style:
        if name not in self._resolved:
            values = self._declared.get(name or "Default", {})
            for _ in range(8):  # a damaged file may have a cycle of parents
                parent = self._declared.get(values.get("parent-style-name", ""), {})
                values = {
                    **parent,
                    **values,
                    "parent-style-name": parent.get("parent-style-name", ""),
                }
            shown = self._declared.get(values.get("data-style-name", ""), {})
            code = _SCALED_FORMATS.get(shown.get("display-factor", ""), "")
            self._resolved[name] = _style(values)._replace(number_format=code)
        return self._resolved[name]


def _style(values: dict[str, str]) -> Style:
    fill, border = values.get("background-color", "").lower(), values.get("border", "none")
    sides = ("left", "right", "top", "bottom")
    return Style(
        values.get("font-weight") in ("bold", "600", "700", "800", "900"),
        values.get("font-style") == "italic",
        values.get("text-underline-style", "none") != "none",
        _points(values.get("font-size", "")),
        math.ceil(_points(values.get("margin-left", "")) / 10 - 0.2),
        _ALIGNMENTS.get(values.get("text-align", ""), ""),
        "" if fill in ("transparent", "#ffffff") else fill,
        "".join(side[0] for side in sides if values.get(f"border-{side}", border) != "none"),
    )


def _points(length: str) -> float:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?)(pt|cm|mm|in)", length)
    return float(found[1]) * _POINTS[found[2]] if found else 0.0


def read_grids(document: Document) -> Iterator[Grid]:
    styles = _Styles()
    with document.open() as stream:
        if not document.read(2).startswith(b"PK"):
            yield from _sheets(document, stream, styles)
            return
        package, manifest = Package(stream), "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.read(manifest):
            raise UnreadableError(ENCRYPTED)
        if "styles.xml" in package:
            for element in package.xml("styles.xml").iter(*_DECLARATIONS):
                styles.declare(element)
        with package.open("content.xml") as content:
            yield from _sheets(document, content, styles)


def _sheets(document: Document, stream: IO[bytes], styles: _Styles) -> Iterator[Grid]:
    wanted = None if document.sheet is None else document.sheet.strip().casefold()
    names: list[str] = []
    kept: list[Grid] = []
    grid, row, allowance = Grid(), 0, Allowance(document.size)
    defaults: list[str | None] = []
    for element in elements(stream, *_DECLARATIONS, _COLUMN, _ROW, f"{_TABLE}table"):
        if element.tag == _ROW:
            count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            name = next(element.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name", "")
            is_like = document.sheets_like is None or document.sheets_like(name)
            if is_like and (wanted is None or name.strip().casefold() == wanted):
                _read_row(grid, range(row, row + count), element, defaults, styles, allowance)
            row += count
        elif element.tag == _COLUMN:
            count = min(int(element.get(_REPEATED, 1)), _MAX_COLUMNS - len(defaults))
            defaults += [element.get(_DEFAULT_STYLE)] * count
        elif element.tag in _DECLARATIONS:
            styles.declare(element)
        else:
            grid.sheet = element.get(f"{_TABLE}name", "")
            # A link to another workbook keeps a copy of its cells in a hidden sheet.
            if wanted is None and not grid.sheet.startswith("'file:"):
                yield grid
            elif wanted is not None:
                names.append(grid.sheet)
                kept.append(grid)
            grid, row, defaults = Grid(), 0, []
    if wanted is not None:
        yield kept[chosen_sheets(document, names)[0]]


def _read_row(
    grid: Grid,
    rows: range,
    element: etree._Element,
    defaults: list[str | None],
    styles: _Styles,
    allowance: Allowance,
) -> None:
    end = 0
    for cell in element:
        col, end = end, end + int(cell.get(_REPEATED, 1))
        if cell.tag != _CELL:
            continue
        height = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
        width = int(cell.get(f"{_TABLE}number-columns-spanned", 1))
        if height > 1 or width > 1:
            grid.merges.append(Range(rows.start, col, rows.start + height - 1, col + width - 1))
        stored, day = cell.get(_VALUE), cell.get(f"{_OFFICE}date-value")
        number = float(stored) if stored else math.nan
        text = "\n".join(_text(part, styles) for part in cell if part.tag == f"{_TEXT}p")
        name = cell.get(_STYLE_NAME) or element.get(_DEFAULT_STYLE)
        if text.startswith("#") and text.strip("#"):  # an error, stored with the value 0
            number = math.nan
        elif text.strip("# \xa0\n"):
            number = math.nan if stored and is_mask(text, number) else number
        elif stored:
            own = name or (defaults[col] if col < len(defaults) else None)
            hidden = number and len(cell) and "#" not in text and styles.has_number_format(own)
            text = "" if hidden else general(number)
        else:
            text = (day or "")[:10]
            if cell.get(f"{_TABLE}formula") and not day and not len(cell):
                grid.uncomputed.append((rows.start, col))
        if not text:
            continue
        if not rows or end <= col:
            raise ValueError("a row or a cell is repeated less than once")
        if (count := len(rows) * (end - col)) > 1:
            allowance.grown(grid, count)
        moment = day and _as_shown(day, text)
        for at in range(col, end):
            style = styles[name or (defaults[at] if at < len(defaults) else None)]
            for row in rows:
                grid.add(row, at, text, number if math.isfinite(number) else math.nan, style)
                if moment:
                    grid.dates[row, at] = moment
    allowance.grown(grid)


def _as_shown(day: str, text: str) -> str:
    """Cut a date to the precision of its text: ``janv.-20`` is a month."""
    parts = len(re.findall(r"\d+|[^\W\d]{3,}", text))
    return day[:10] if parts >= _DATE_PARTS else day[:4] if text == day[:4] else day[:7]


def _text(element: etree._Element, styles: _Styles) -> str:
    parts = [element.text or ""]
    for child in element:
        name = local(child.tag)
        if name == "s":
            parts.append(" " * min(int(child.get(f"{_TEXT}c", 1)), 100))
        elif name in ("tab", "line-break"):
            parts.append("\t" if name == "tab" else "\n")
        elif name not in ("annotation", "ruby-text"):
            inner = _text(child, styles)
            raised = styles.is_raised(child.get(f"{_TEXT}style-name"))
            parts.append(raise_text(inner) if raised else inner)
        parts.append(child.tail or "")
    return "".join(parts)
