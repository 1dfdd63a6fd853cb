"""Write records as CSV, XLSX or JSON Lines, in which crawled text stays text."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import IO, Any, BinaryIO

from warehouse_crawler.core.text import shorten

_NUMBER = re.compile(r"[+-]?(\d[\d ,.]*|[.,]\d+)([eE][+-]?\d+)? ?%?|-+")
# A spreadsheet that splits on semicolons or tabs does not see our quotes, so to it a cell may
# begin after any of those, or after a line break.
_FORMULA_START = re.compile(r"""(?<![^;\t\r\n])(?=(?:[^\S\t\r\n]|")*[-=+@])""")
_OPENINGS, _SEPARATOR = tuple('-=+@"'), re.compile(r"[;\t\r\n]")  # a quick test for the above
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XLSX_ROWS, _XLSX_CHARACTERS = 1_048_575, 32_767  # the most that Excel opens


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """Give a record's source one column for each key, and write other nested values as JSON."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat.update(value if key == "source" and isinstance(value, Mapping) else {key: value})
    return {
        key: json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, Mapping | list | tuple)
        else value
        for key, value in flat.items()
    }


def inert(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if value is None or isinstance(value, int | float) or _NUMBER.fullmatch(text := str(value)):
        return value
    is_plain = not (text.lstrip().startswith(_OPENINGS) or _SEPARATOR.search(text))
    return value if is_plain else _FORMULA_START.sub("'", text)


def as_xml_text(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", text)


def write_csv(
    records: Iterable[Mapping[str, Any]], stream: IO[str], columns: list[str] | None = None
) -> None:
    """Write records under some *columns*, by default those of the first."""
    # Python may quote only the line breaks that end its rows, and a bare \r would split a row.
    writer = csv.writer(SimpleNamespace(write=lambda row: stream.write(row[:-2] + "\n")))
    if columns:
        writer.writerow(map(inert, columns))
    for record in map(flatten, records):
        if columns is None:
            columns = list(record)
            writer.writerow(map(inert, columns))
        writer.writerow(inert(record.get(column)) for column in columns)


def write_jsonl(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    for record in records:
        stream.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")


def write_xlsx(records: Iterable[Mapping[str, Any]], out: BinaryIO) -> None:
    """Write records as a workbook, going on in a new sheet whenever one is full."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("records")
    columns: list[str] = []

    def cell(value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        text = as_xml_text(str(value))
        written = WriteOnlyCell(sheet, shorten(text, _XLSX_CHARACTERS))
        written.data_type = "s"  # or text that starts with = would be stored as a formula
        return written

    for number, record in enumerate(map(flatten, records)):
        if number % _XLSX_ROWS == 0:
            sheet = workbook.create_sheet("records") if number else sheet
            sheet.freeze_panes = "A2"
            columns = columns or list(record)
            sheet.append([cell(name) for name in columns])
        sheet.append([cell(record.get(column)) for column in columns])
    workbook.save(out)
