"""Read XLSX and XLSM: values and styles in one pass, at the cost of the cells that are there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from math import nan
from typing import Any

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.xpaths import local
from warehouse_crawler.formats.allowance import Allowance
from warehouse_crawler.formats.grid import PLAIN, Grid, Position, Style
from warehouse_crawler.formats.ranges import Range, column_index, column_letters
from warehouse_crawler.formats.support.office import Package, attributes, chosen_sheets, elements
from warehouse_crawler.formats.workbooks import number_formats
from warehouse_crawler.formats.workbooks.conditional_formats import Rule, apply_masks, rules_in
from warehouse_crawler.formats.workbooks.number_formats import add_number, text_prefix
from warehouse_crawler.language.superscripts import join_runs

WORKBOOK = "xl/workbook.xml"
_ALIGNMENTS = {"left": "left", "center": "center", "right": "right", "centerContinuous": "across"}
_WHITE = ({"theme": "0"}, {"indexed": "9"}, {"indexed": "64"}, {"rgb": "FFFFFFFF"})
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")  # how Excel writes a control character
_SIDES = {"left": "l", "start": "l", "right": "r", "end": "r", "top": "t", "bottom": "b"}


@dataclass(frozen=True)
class _Book:
    strings: list[str]
    styles: dict[str, Style]  # by the text of a cell's ``s`` attribute
    from_1904: bool
    conditional_codes: list[str]  # the number format of each conditional style
    computed_on_load: bool  # the results of its formulas may be placeholders
    allowance: Allowance


def read_grids(document: Document) -> Iterator[Grid]:
    with document.open() as stream:
        package = Package(stream)
        main = package.main_part(WORKBOOK)
        workbook, links = package.xml(main), package.related(main)
        parts = {kind: member for kind, member in links.values() if member in package}
        sheets = [
            (sheet.get("name", ""), links[link])
            for sheet in workbook.iterfind("{*}sheets/{*}sheet")
            if (link := attributes(sheet).get("id", "")) in links
        ]
        chosen = chosen_sheets(document, [name for name, _ in sheets])
        if not chosen:
            return
        properties = workbook.find("{*}workbookPr")
        styles = package.xml(parts["styles"]) if "styles" in parts else etree.Element("none")
        book = _Book(
            _shared_strings(package, parts.get("sharedStrings")),
            _styles(styles),
            properties is not None and properties.get("date1904") in ("1", "true"),
            [
                attributes(each.find("{*}numFmt")).get("formatCode", "")
                for each in styles.iterfind("{*}dxfs/{*}dxf")
            ],
            attributes(workbook.find("{*}calcPr")).get("fullCalcOnLoad") in ("1", "true"),
            Allowance(document.size),
        )
        for name, (kind, member) in (sheets[index] for index in chosen):
            grid = Grid(name)
            if kind == "worksheet":
                _read_sheet(grid, package, member, book)
            yield grid


def _shared_strings(package: Package, member: str | None) -> list[str]:
    if member is None:
        return []
    with package.open(member) as stream:
        return [_rich_text(item) for item in elements(stream, "{*}si")]


def _read_sheet(grid: Grid, package: Package, member: str, book: _Book) -> None:
    row = -1
    rules: list[Rule] = []
    zeros: set[Position] | None = set() if book.computed_on_load else None
    with package.open(member) as stream:
        for element in elements(stream, "{*}row", "{*}mergeCell", "{*}conditionalFormatting"):
            if reference := element.get("ref"):
                with suppress(ValueError):
                    grid.merges.append(Range.parse(reference))
            elif element.tag.endswith("row"):
                row = int(element.get("r") or row + 2) - 1
                _read_row(grid, row, element, book)
                book.allowance.grown(grid)
                for cell, result in _formulas(element):
                    if result is None:
                        grid.uncomputed.append((row, _column(cell)))
                    elif result != "0":
                        zeros = None
                    elif zeros is not None:
                        zeros.add((row, _column(cell)))
            else:
                rules += rules_in(element, book.conditional_codes)
    if zeros:  # programs that cannot compute store 0 for every formula
        grid.uncomputed += zeros
        positions = enumerate(zip(grid.rows, grid.cols, strict=True))
        grid.replace_numbers({index: "" for index, each in positions if each in zeros})
    apply_masks(grid, rules)


def _formulas(row: etree._Element) -> Iterator[tuple[Any, str | None]]:
    """Yield each cell that has a formula, with its result. Only a text may be empty."""
    for formula in row.iter("{*}f"):
        cell: Any = formula.getparent()
        stored = formula.getnext()
        is_text = cell.get("t") in ("str", "inlineStr")
        yield cell, None if stored is None else stored.text or ("" if is_text else None)


def _read_row(grid: Grid, row: int, element: etree._Element, book: _Book) -> None:
    """Go by the values, since most cells of a sheet may hold only a style."""
    for stored in element.iter("{*}v", "{*}is"):
        cell: Any = stored.getparent()
        value = _rich_text(stored) if len(stored) else stored.text
        if not value:
            continue
        col, kind, style = _column(cell), cell.get("t"), book.styles.get(cell.get("s", ""), PLAIN)
        if not kind or kind == "n":
            add_number(grid, row, col, float(value), style, book.from_1904)
        elif kind == "s":
            grid.add(
                row, col, text_prefix(style.number_format) + book.strings[int(value)], nan, style
            )
        elif kind == "d":
            _add_iso_date(grid, row, col, value, style)
        elif kind == "b":
            grid.add(row, col, "FALSE" if value in ("0", "false") else "TRUE", nan, style)
        elif len(stored) or kind != "inlineStr" or cell.find("{*}is") is None:
            grid.add(row, col, value if len(stored) else _unescaped(value), nan, style)


def _column(cell: Any) -> int:
    """A cell with no reference follows the one before it, and is given one for the next."""
    if reference := cell.get("r"):
        return column_index(reference.rstrip("0123456789"))
    col = 0
    for before in cell.itersiblings(preceding=True):
        if before.get("r"):
            col += _column(before) + 1
            break
        col += 1
    cell.set("r", column_letters(col))
    return col


def _add_iso_date(grid: Grid, row: int, col: int, value: str, style: Style) -> None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(value)
        value, grid.dates[row, col] = number_formats.show_moment(moment, style.number_format)
    grid.add(row, col, value, style=style)


def _styles(root: etree._Element) -> dict[str, Style]:
    formats = {str(key): code for key, code in number_formats.BUILT_IN.items()}
    for each in root.iterfind("{*}numFmts/{*}numFmt"):
        formats[each.get("numFmtId", "")] = each.get("formatCode", "")
    fonts = {str(at): _font(font) for at, font in enumerate(root.iterfind("{*}fonts/*"))}
    fills = {str(at): _fill(fill) for at, fill in enumerate(root.iterfind("{*}fills/*"))}
    borders = {
        str(at): "".join(_SIDES.get(local(side.tag), "") for side in border if side.get("style"))
        for at, border in enumerate(root.iterfind("{*}borders/*"))
    }
    styles: dict[str, Style] = {}
    for at, xf in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        alignment = attributes(xf.find("{*}alignment"))
        styles[str(at)] = fonts.get(xf.get("fontId", "0"), PLAIN)._replace(
            indent=int(alignment.get("indent") or 0),
            align=_ALIGNMENTS.get(alignment.get("horizontal", ""), ""),
            fill=fills.get(xf.get("fillId", ""), ""),
            borders=borders.get(xf.get("borderId", ""), ""),
            number_format=formats.get(xf.get("numFmtId", ""), ""),
        )
    styles[""] = styles.get("0", PLAIN)
    return styles


def _font(font: etree._Element) -> Style:
    values = {local(each.tag): each.get("val", "1") for each in font}
    bold, italic, underline = (values.get(key, "0") not in ("0", "false", "none") for key in "biu")
    return Style(bold, italic, underline, float(values.get("sz", "0").replace(",", ".") or 0))


def _fill(fill: etree._Element) -> str:
    colour = attributes(fill.find("{*}patternFill[@patternType='solid']/{*}fgColor"))
    return "" if colour in _WHITE else " ".join(colour.values())


def _rich_text(item: etree._Element) -> str:
    if len(item) == 1 and len(item[0]) == 0:
        text = item[0].text or ""
    else:  # phonetic guides, in rPh, are left out
        runs = [(item.findtext("{*}t") or "", False)]
        for run in item.iterfind("{*}r"):
            raised = run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
            runs.append((run.findtext("{*}t") or "", raised))
        text = join_runs(runs)
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text
