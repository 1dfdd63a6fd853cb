"""Small inputs in, plain records out."""

import io

import openpyxl
from openpyxl.styles import Alignment, Font

from warehouse_crawler import tables
from warehouse_crawler.core import unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem

ORIGIN = unfold.Origin("key", "file:///test", "0" * 64, "2024-01-01T00:00:00Z", "tables@1")


def document(content, name="test", **more):
    return Document(content.encode() if isinstance(content, str) else content, name=name, **more)


def _unfolded(how, content, type, **more):
    found = tables.extract(document(content, **more), type)
    return [
        record
        for each in found
        if isinstance(each, Extracted)
        for record in how(ORIGIN, each.relation, each.batches)
    ]


def tuples(content, type="csv", **more):
    return _unfolded(unfold.tuples, content, type, **more)


def fields(content, type="csv", **more):
    return [each["fields"] for each in tuples(content, type, **more)]


def figures(content, type="xlsx", **more):
    """Return the figures by cell, or by xpath."""
    found = _unfolded(unfold.figures, content, type, **more)
    return {each["source"]["cell"] or each["source"]["xpath"]: each for each in found}


def problems(content, type, **more):
    return [
        each
        for each in tables.extract(document(content, **more), type)
        if isinstance(each, Problem)
    ]


def ranges(content, type="xlsx"):
    return [
        each["range"]
        for each in tables.find_tables(document(content), type)
        if isinstance(each, dict)
    ]


def workbook(rows, merges=(), formats=None, edit=None):
    """Write an XLSX file. A text that starts with ``!`` is bold, and each ``>`` indents it."""
    book = openpyxl.Workbook()
    sheet = book.active
    for row, values in enumerate(rows, 1):
        for col, value in enumerate(values, 1):
            cell = sheet.cell(row, col, value)
            if isinstance(value, str) and value[:1] in ("!", ">"):
                cell.value = value.lstrip("!>")
                cell.font = Font(bold="!" in value[:3])
                cell.alignment = Alignment(indent=value.count(">"))
    for merge in merges:
        sheet.merge_cells(merge)
    for address, code in (formats or {}).items():
        sheet[address].number_format = code
    if edit:
        edit(book)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()
