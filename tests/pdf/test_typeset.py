"""A PDF's lines with their fonts and boxes, as plug-ins get them."""

import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from warehouse_crawler.extractors import Document
from warehouse_crawler.extractors.pdf import read_pages
from warehouse_crawler.formats.pdf.fonts import described, spelt


def test_lines_keep_their_fonts_and_come_column_by_column():
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(400, 300))
    for left in (20, 220):
        text = canvas.beginText(left, 250)
        text.setFont("Times-Bold", 10)
        text.textOut("Rule one.")
        text.setFont("Times-Italic", 10)
        text.textLine(" No dogs")
        text.textLine(f"at {left}")
        canvas.drawText(text)
    canvas.rect(100, 100, 6, 6, stroke=0, fill=1)
    canvas.save()
    (page,) = read_pages(Document(out.getvalue()))
    first = "Rule one. No dogs"
    assert [line.text for line in page.lines] == [first, "at 20", first, "at 220"]
    assert [(s.text, s.font, s.size, s.bold, s.italic) for s in page.lines[0].spans] == [
        ("Rule one.", "Times-Bold", 10, True, False),
        (" No dogs", "Times-Italic", 10, False, True),
    ]
    assert page.lines[0].edges[:2] == pytest.approx((20, 42), abs=0.5)
    assert [shape.edges for shape in page.shapes] == [(100, 194, 106, 200)]


@pytest.mark.parametrize(
    ("name", "bold", "italic"),
    [
        ("CMR10", False, False),
        ("CMBXTI10", True, True),
        ("SFTI1000", False, True),
        ("NimbusRomNo9L-Medi", True, False),
        ("LinLibertineT", False, False),
        ("LinLibertineTBI", True, True),
    ],
)
def test_the_short_names_of_tex_fonts(name, bold, italic):
    assert described(b"ABCDEF+" + name.encode()) == (name, bold, italic)


def test_accents_and_ligatures_are_spelt_out():
    assert spelt("Th´eor`eme na¨ıf", "CMR10") == "Théorème naïf"
    assert spelt("D\x13e\x0cnition, dé\x1cni", "#1") == "Définition, défini"
    assert spelt("0", "CMSY7") == "′"
