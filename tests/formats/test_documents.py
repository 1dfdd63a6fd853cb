"""Parquet, DOCX and ODT."""

import io
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.formats.reading import at_xpath, read, zipped
from warehouse_crawler.core.errors import UnreadableError


def parquet(columns):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, row_group_size=1)
    return buffer.getvalue()


def test_parquet_of_many_types():
    columns = {
        "port": pa.array(["Avel", "Quay"]).dictionary_encode(),
        "date": [datetime(2011, 5, 1), datetime(2011, 6, 1)],
        "cargo": [{"tonnes": 1.234}, {"tonnes": 1e21}],
        "share": pa.array([0.1, float("nan")], pa.float32()),
        "shape": [b"\xff\x00", None],
    }
    found = read("a.parquet", parquet(columns))
    assert found.of("value", "period") == [
        (1.234, "2011-05-01"),
        (0.1, "2011-05-01"),
        (1e21, "2011-06-01"),
    ]
    assert found.figures[2]["source"]["pointer"] == "/1/cargo/tonnes"


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def row(*cells):
    pairs = (each if isinstance(each, tuple) else (each, "") for each in cells)
    return "<w:tr>{}</w:tr>".format(
        "".join(f"<w:tc><w:tcPr>{form}</w:tcPr>{paragraph(text)}</w:tc>" for text, form in pairs)
    )


DELETED = "</w:t></w:r><w:del><w:r><w:t>9</w:t></w:r></w:del><w:r><w:t>"
WORD = "".join(
    [
        '<w:document xmlns:w="urn:w"><w:body>',
        paragraph("Table 1. Cargo (thousand tonnes)"),
        "<w:tbl>",
        row(("Port", '<w:vMerge w:val="restart"/>'), ("Loaded", '<w:gridSpan w:val="2"/>')),
        row(("", "<w:vMerge/>"), "2011", "2012"),
        row("Avel", f"1{DELETED}5", "25"),
        f"<w:sdt><w:sdtContent>{row('Quay', '35', '45')}</w:sdtContent></w:sdt>",
        "</w:tbl>",
        paragraph("Source: Harbour Office"),
        "</w:body></w:document>",
    ]
)


def test_docx_with_merges_captions_and_tracked_changes():
    found = read("a.docx", zipped({"word/document.xml": WORD}))
    assert found.facts[::3] == [("Avel", "Loaded", "2011", 15), ("Quay", "Loaded", "2012", 45)]
    assert set(found.of("title", "scale")) == {("Table 1. Cargo (thousand tonnes)", 1000)}
    assert "Source: Harbour Office" in [note["text"] for note in found.figures[0]["notes"]]
    assert "".join(at_xpath(WORD, found.figures[3]["source"]["xpath"]).itertext()) == "45"


def test_odt():
    rows = "".join(
        "<t:table-row>{}</t:table-row>".format(
            "".join(f"<t:table-cell><t:p>{text}</t:p></t:table-cell>" for text in texts)
        )
        for texts in (("Port", "Tonnes"), ("Old<t:s/>Quay", "1.5"), ("Avel", "2.5"))
    )
    content = f'<t:document-content xmlns:t="urn:t"><t:table>{rows}</t:table></t:document-content>'
    members = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    found = read("a.odt", zipped(members))
    assert found.facts == [("Old Quay", "Tonnes", 1.5), ("Avel", "Tonnes", 2.5)]


def test_damaged_files_say_so():
    for name, content in (
        ("a.docx", zipped({"word/document.xml": WORD})),
        ("a.parquet", parquet({"a": [1]})),
    ):
        with pytest.raises(UnreadableError, match="Download it again"):
            read(name, content[:-30])
