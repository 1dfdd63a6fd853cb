"""Get the cells out of an XLSX sheet's XML.

Nearly every program writes cells in one plain form, which a regular expression reads three times
as fast as a parser does. A sheet in any other form goes to the parser, with the same result.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree

from warehouse_crawler.formats.ranges import Range, column_index
from warehouse_crawler.formats.support.office import Package, elements
from warehouse_crawler.language.superscripts import join_runs

RawCell = tuple[int, int, str, str, str]  # row, column, style, type and value

_MAX_PLAIN = 128 << 20  # bytes of XML held in memory; a larger sheet is streamed
_STEP = 1 << 20
_CELL = re.compile(
    r'<c r="([A-Z]{1,3}+)([1-9][0-9]*+)"(?: s="([0-9]++)")?+(?: t="([a-z]++)")?+>'
    r"(?:<f[^<>]*+(?:(?<=/)>|>[^<]*+</f>))?(?:<v>([^<\r]*+)</v>|<v ?/>)?</c>"
)
_MERGE = re.compile(r'<mergeCell ref="([A-Z]+[1-9]\d*(?::[A-Z]+[1-9]\d*)?)"')
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


def sheet_cells(package: Package, member: str, merges: list[Range]) -> Iterator[list[RawCell]]:
    """Yield the cells that have a value, some at a time, and add the sheet's merges to *merges*."""
    if package.size(member) <= _MAX_PLAIN and (xml := _plain_xml(package.read(member))):
        found = _CELL.findall(xml)
        merged = _MERGE.findall(xml)
        if len(found) == xml.count("</c>") and len(merged) == xml.count("<mergeCell "):
            merges += map(Range.parse, merged)
            for start in range(0, len(found), _STEP):
                yield [
                    (
                        int(row) - 1,
                        column_index(letters),
                        style,
                        kind,
                        _text(value) if kind == "str" else value,
                    )
                    for letters, row, style, kind, value in found[start : start + _STEP]
                    if value
                ]
            return
    yield from parsed_cells(package, member, merges)


def _text(escaped: str) -> str:
    return _unescaped(html.unescape(escaped))


def _plain_xml(data: bytes) -> str | None:
    """Refuse prefixed names, comments, CDATA, other encodings, and a file that is cut short."""
    if b"<!" in data or b"</c " in data or not data.rstrip().endswith(b"</worksheet>"):
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def parsed_cells(package: Package, member: str, merges: list[Range]) -> Iterator[list[RawCell]]:
    row = -1
    with package.open(member) as stream:
        for element in elements(stream, "{*}row", "{*}mergeCell"):
            if reference := element.get("ref"):
                with suppress(ValueError):
                    merges.append(Range.parse(reference))
            else:
                row = int(element.get("r") or row + 2) - 1
                yield list(_row_cells(row, element))


def _row_cells(row: int, element: etree._Element) -> Iterator[RawCell]:
    col = -1
    for cell in element:
        reference = cell.get("r")
        col = column_index(reference.rstrip("0123456789")) if reference else col + 1
        if not len(cell):
            continue
        kind = cell.get("t", "")
        inline = cell.find("{*}is") if kind == "inlineStr" else None
        value = _unescaped(cell.findtext("{*}v") or "") if inline is None else rich_text(inline)
        if value:
            yield row, col, cell.get("s", ""), kind, value


def rich_text(item: etree._Element) -> str:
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
