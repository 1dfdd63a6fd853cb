"""A small file that stands for very many cells is read, or refused with the limit named."""

import io
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.reading import read, zipped
from tests.formats.test_documents import row
from tests.formats.test_workbooks import SAMPLES, unzipped
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats import allowance

SMALL = "<table><tr><th>Port<th>2011<th>2012<tr><td>Avel<td>1.5<td>2<tr><td>Quay<td>3<td>4</table>"
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def ods(*rows):
    """Each row is how often it is repeated, and then each cell's text and how often that is."""
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">'
        + "".join(
            f'<table:table-cell table:number-columns-repeated="{count}"><text:p>{text}</text:p>'
            "</table:table-cell>"
            for text, count in cells
        )
        + "</table:table-row>"
        for times, *cells in rows
    )
    content = f"<office:document {SPACES}><table:table>{body}</table:table></office:document>"
    return zipped({"content.xml": content})


def xlsx(cells):
    sheet = f"<worksheet><sheetData>{cells}</sheetData></worksheet>"
    return zipped(unzipped(SAMPLES["xlsx"]) | {"xl/worksheets/sheet1.xml": sheet})


def docx(rows):
    table = f'<w:document xmlns:w="urn:w"><w:tbl>{rows}</w:tbl></w:document>'
    return zipped({"word/document.xml": table})


def cube(sizes, value):
    ids = [f"d{at}" for at in range(len(sizes))]
    dimension = {
        id: {"category": {"index": [f"c{at}" for at in range(size)]}}
        for id, size in zip(ids, sizes, strict=True)
    }
    return {"class": "dataset", "id": ids, "size": sizes, "dimension": dimension, "value": value}


def wide(columns, rows):
    lines = [["Port", *(f"c{at}" for at in range(columns))]]
    lines += [[f"Port {n}", *(f"{n + at}.5" for at in range(columns))] for n in range(rows)]
    return "\n".join(map(",".join, lines))


def blanks(columns, rows):
    out = io.BytesIO()
    pq.write_table(pa.table({f"c{at}": pa.nulls(rows, pa.int8()) for at in range(columns)}), out)
    return out.getvalue()


SWOLLEN = [
    ("html", "merged cells", lambda: "<table>" + f"<tr>{'<td colspan=999 rowspan=0>1' * 20}" * 300),
    ("html", "many tables", lambda: SMALL * 5000),
    ("html", "XPaths", lambda: "<div>" * 2000 + "<table>" + f"<tr>{'<td>1' * 10}" * 1500),
    ("ods", "repeated rows", lambda: ods((19_000, ("1", 1000)))),
    ("ods", "their texts", lambda: ods((5000, ("long " * 10_000, 1)))),
    ("ods", "9,000 columns", lambda: ods((2, ("1", 9000)))),
    ("ods", "spread over", lambda: ods((1, ("a", 1000)), (20_000, ("1", 1)))),
    ("docx", "cells of paragraphs", lambda: docx(f"<w:tr>{'<w:tc/>' * 300}</w:tr>" * 300)),
    ("csv", "50,001 columns", lambda: wide(50_000, 3)),
    ("csv", "records of 2,001 fields", lambda: wide(2000, 0) + "\na,1" * 20_000),
    ("json", "records of 1,002 fields", lambda: cube([1] * 999 + [200, 200], [1] * 40_000)),
    ("parquet", "records of 60", lambda: blanks(60, 400_000)),
]


@pytest.mark.parametrize(("type", "cause", "make"), SWOLLEN, ids=[each[1] for each in SWOLLEN])
def test_a_swollen_file_is_refused_with_its_cause_and_the_limit(type, cause, make):
    with pytest.raises(UnreadableError, match=rf"{cause}.* more than [\d,]+ cells, the limit"):
        read(f"a.{type}", make(), type)


def test_tables_before_the_limit_are_kept_and_the_rest_reported(monkeypatch):
    monkeypatch.setattr(allowance, "ANY_FILE", 3 * allowance.TABLE)
    found = read("a.json", {f"k{at}": cube([2], [1, 2]) for at in range(5)}, "json")
    (problem,) = found.problems
    assert len(found.relations) == 2
    assert problem.kind == "unreadable"
    assert problem.message.startswith("nothing was read after 2 tables")


def test_zipped_tags_are_counted_though_they_hold_nothing(monkeypatch):
    monkeypatch.setattr(allowance, "ANY_FILE", 10_000)
    with pytest.raises(UnreadableError, match=r"sheet1\.xml unpacked"):
        read("a.xlsx", xlsx(f"<row>{'<c/>' * 1000}</row>" * 100), "xlsx")


def test_a_larger_file_is_allowed_more(monkeypatch):
    monkeypatch.setattr(allowance, "ANY_FILE", 1000)
    with pytest.raises(UnreadableError, match="151 columns"):
        read("a.csv", wide(150, 2), "csv")
    assert len(read("a.csv", wide(150, 8), "csv").figures) == 150 * 8


def test_blank_space_costs_nothing():
    rows = [("Port", "2011", "2012"), ("Avel", "1.5", "2"), ("Quay", "3", "4")]
    filled = [(1, *((text, 1) for text in each), ("", 16_381)) for each in rows]
    padded = "".join(",".join(each) + "," * 6000 + "\n" for each in rows)
    spanned = "".join(row(*((text, '<w:gridSpan w:val="999"/>') for text in each)) for each in rows)
    for type, content in {
        "ods": ods(*filled, (1_048_573, ("", 16_384))),
        "csv": padded,
        "docx": docx(spanned),
        "html": SMALL.replace("</table>", "<tr><td colspan=1000 rowspan=65534>Note: x</table>"),
    }.items():
        assert read(f"a.{type}", content, type).of("value") == [1.5, 2, 3, 4]


def test_a_sparse_cube_counts_its_values_and_not_its_dimensions():
    assert read("a.json", cube([100] * 8, {"5": 1.5}), "json").of("value") == [1.5]


def test_only_the_innermost_of_nested_tables_is_read():
    page = "<table><tr><td>a<td>1<tr><td>b<td><table><tr><td>" * 300 + SMALL
    assert read("a.html", page, "html").of("value") == [1.5, 2, 3, 4]


def test_a_stray_cell_of_a_damaged_xls_file_is_counted_with_the_blanks_before_it(monkeypatch):
    monkeypatch.setattr(allowance, "ANY_FILE", 1000)
    content = bytearray(SAMPLES["xls"])
    label = content.rindex(b"\xfd\x00\x0a\x00")  # the record of a cell of text, and its length
    struct.pack_into("<HH", content, label + 4, 999, 701)  # xlrd refuses a column past IV
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)  # nothing may be allocated
    with pytest.raises(UnreadableError, match="a cell at ZZ1000"):
        read("a.xls", bytes(content), "xls")
