"""Pages that are only pictures."""

import sys

import pytest

from tests.pdf.printing import FERRIES, Printer, figure, figures, grids, photograph, problems
from warehouse_crawler.formats.pdf import reader

SIZE = (400, 260)


def original(rules):
    page = Printer(SIZE)
    page.bold(60, 96, "Table 3. Ferry passengers")
    return page.table(FERRIES, rules=rules).document()


def scan(rules="grid", tilt=0.0):
    size = SIZE[::-1] if tilt in (90, 270) else SIZE
    return Printer(size).image(photograph(original(rules), tilt), 0, 0, *size)


@pytest.fixture
def ocr():
    pytest.importorskip("rapidocr")


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "warehouse_crawler.formats.pdf.ocr", None)


def test_a_tilted_scan_gives_figures_with_a_doubt(ocr):
    found = figures(scan(tilt=1.5).document())
    wanted = [int(text.replace(" ", "")) for row in FERRIES[1:] for text in row[1:]]
    assert [each["value"] for each in found] == wanted
    assert all("OCR" in each["doubt"] and each["confidence"] <= 0.7 for each in found)
    first = figure(found, "Old Quay", "2022")
    assert first["title"] == "Table 3. Ferry passengers"
    assert first["source"]["box"] == pytest.approx([199.5, 127.5, 230, 138], abs=2.5)


def test_a_scan_that_lies_on_its_side(ocr):
    found = figure(figures(scan("", 270).document()), "Port Avel", "2024")
    assert found["value"] == 51240
    assert found["source"]["box"] == pytest.approx([90, 319.5, 100, 350], abs=2.5)


def test_without_the_extra_a_scan_is_reported(no_ocr):
    page = scan()
    page.new_page()
    document = page.table(FERRIES).document()
    (problem,) = problems(document)
    assert problem.kind == "unsupported"
    assert problem.message.startswith("page 1: OCR is needed")
    assert 'pip install ".[ocr]"' in problem.message
    assert grids(document) == [FERRIES]


@pytest.mark.parametrize(("caption", "kind"), [("Table 2", "unsupported"), ("Figure 2", "empty")])
def test_a_picture_among_prose_needs_ocr_only_as_a_table(no_ocr, caption, kind):
    page = Printer()
    page.prose(60, 60, 470, 6)
    page.bold(60, 160, caption)
    page.image(photograph(original("grid")), 60, 170, *SIZE)
    assert [problem.kind for problem in problems(page.document())] == [kind]


def test_scanned_pages_past_the_limit_are_reported(monkeypatch):
    monkeypatch.setattr(reader, "MAX_OCR_PAGES", 0)
    assert "Split the file" in problems(scan().document())[0].message


def test_the_publishers_own_ocr_is_used_and_doubted(no_ocr):
    page = scan()
    page.canvas.addLiteral("3 Tr")  # invisible text
    found = figure(figures(page.table(FERRIES).document()), "Old Quay", "2022")
    assert found["value"] == 12358
    assert "OCR" in found["doubt"]
