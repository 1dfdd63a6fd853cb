"""Each figure has its labels, unit, period, notes, page and box."""

import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from tests.helpers import warehouse
from tests.pdf.printing import FERRIES, HEIGHT, WIDTH, Printer, figure, figures, grids, tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.tables import extract


def report():
    page = Printer()
    page.prose(60, 30, 470, 3)
    page.bold(60, 84, "Table 3. Ferry passengers by port")
    page.text(60, 100, "(in thousands)")
    page.table(FERRIES, rules="open")
    page.text(103, 132, "1", size=6)
    page.text(60, 200, "1. Includes the night boat, which began", size=8)
    page.text(60, 210, "to run in June.", size=8)
    page.text(60, 220, "Source: Harbour Board.", size=8)
    page.prose(60, 245, 470, 3)
    return page.document()


def test_a_figure_with_all_that_qualifies_it():
    found = figure(figures(report()), "Old Quay", "2022")
    assert (found["value"], found["raw"], found["period"]) == (12358, "12 358", "2022")
    assert (found["title"], found["scale"]) == ("Table 3. Ferry passengers by port", 1000)
    notes = [note["text"] for note in found["notes"]]
    assert "1. Includes the night boat, which began to run in June." in notes
    assert "Source: Harbour Board." in notes
    assert not any("timetable" in note for note in notes)
    assert found["source"]["page"] == 1
    assert found["source"]["box"] == pytest.approx([199.4, 128, 230, 138], abs=0.5)


@pytest.mark.parametrize("gap", [0, 2])
def test_a_raised_digit_is_no_part_of_a_number(gap):
    page = Printer().table(FERRIES)
    page.text(230 + gap, 148, "2", size=6)
    assert figure(figures(page.document()), "Lantern Rock", "2022")["value"] == 804


def test_indented_labels_nest():
    page = Printer().table(
        [["Area", "2023"], ["North", "30"], ["", "10"], ["", "20"], ["South", "5"]]
    )
    page.text(72, 152, "Avel")
    page.text(72, 168, "Quay")
    assert figure(figures(page.document()), "North", "Quay")["value"] == 20


def test_labels_set_flush_right_do_not_nest():
    page = Printer().table([["", *row[1:]] for row in FERRIES])
    for at, row in enumerate(FERRIES):
        page.text(160, 120 + 16 * at, row[0], "right")
    assert figure(figures(page.document()), "Port Avel", "2022")["labels"] == ["Port Avel", "2022"]


@pytest.mark.parametrize(("prose", "value"), [("2,5 % puis 3,1 %", 1.25), ("2.5% then 3.1%", 1250)])
def test_the_text_settles_the_decimal_sign(prose, value):
    page = Printer()
    page.text(60, 40, prose)
    page.table([["Port", "Tonnes"], ["Avel", "1,250"], ["Quay", "3,400"], ["Rock", "2,125"]])
    found = figure(figures(page.document()), "Avel")
    assert (found["value"], found["doubt"]) == (value, None)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("sideways", [False, True])
def test_the_box_is_on_the_figure_however_the_page_is_turned(rotation, sideways):
    page = Printer()
    if sideways:
        page.canvas.translate(HEIGHT, 100)
        page.canvas.rotate(90)
    page.table(FERRIES, rules="grid")
    page.canvas.setFillColorRGB(1, 0, 0)
    page.text(290, 168, "47 913", "right")
    pdf, saved = pdfium.PdfDocument(page.document().content), io.BytesIO()
    pdf[0].set_rotation(rotation)
    pdf[0].set_cropbox(20, 30, WIDTH - 10, HEIGHT - 15)
    pdf.save(saved)
    document = Document(saved.getvalue())
    assert grids(document) == [FERRIES]
    png, width, height = page_image(document, 1, 2)
    pixels = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)
    assert pixels.shape[:2] == (2 * height, 2 * width)
    ys, xs = (pixels[..., 0] - pixels[..., 1] > 80).nonzero()
    red = [xs.min() / 2, ys.min() / 2, xs.max() / 2, ys.max() / 2]
    box = figure(figures(document), "Port Avel", "2023")["source"]["box"]
    assert box == pytest.approx(red, abs=2.5)


def long_table(rules, again, caption="", last=4):
    rows = [[f"Quay {n}", str(100 + n), str(200 + n), str(300 + n)] for n in range(40 + last)]
    page = Printer()
    page.bold(60, 98, "Table 1. Passengers")
    page.table([FERRIES[0], *rows[:40]], rules=rules)
    page.text(300, 815, "7")
    page.new_page()
    page.text(60, 30, "Harbour Board annual report")
    page.bold(60, 68, caption)
    page.table(FERRIES[: int(again)] + rows[40:], x=80, y=90, rules=rules)
    page.text(80, 190, "Source: Harbour Board.")
    return page.document()


@pytest.mark.parametrize("rules", ["", "grid"])
@pytest.mark.parametrize(
    ("again", "caption", "last"),
    [
        (True, "", 4),
        (False, "", 4),
        (True, "Table 1 (continued)", 4),
        (False, "", 1),
        (True, "", 1),
    ],
)
def test_a_table_over_two_pages(rules, again, caption, last):
    document = long_table(rules, again, caption, last)
    (table,) = tables(document)
    assert (table["title"], table["pages"]) == ("Table 1. Passengers", [1, 2])
    found = figures(document)
    assert len(found) == 3 * (40 + last)
    late = figure(found, "Quay 40", "2024")
    assert (late["value"], late["source"]["page"]) == (340, 2)


def test_a_new_caption_starts_a_new_table():
    titles = [table["title"] for table in tables(long_table("", True, "Table 2. Freight"))]
    assert titles == ["Table 1. Passengers", "Table 2. Freight"]


def test_the_same_rows_on_the_next_page_are_another_table():
    page = Printer().table(FERRIES)
    page.new_page()
    assert grids(page.table(FERRIES).document()) == [FERRIES, FERRIES]


def test_each_page_keeps_its_text():
    page = Printer()
    page.text(60, 60, "The harbour time-")
    page.text(60, 72, "table changed.")
    page.new_page()
    page.new_page()
    page.text(60, 60, "Écluse")
    text = list(extract(page.document(), "pdf"))[-1]
    assert (text.relation.name, text.relation.fields) == ("ferries-text", ("page", "text"))
    rows = [row for batch in text.batches for row in batch.to_pylist()]
    assert [row["values"] for row in rows] == [
        ["1", "The harbour timetable changed."],
        ["3", "Écluse"],
    ]
    assert [row["place"]["page"] for row in rows] == [1, 3]


def test_the_command_line(tmp_path):
    (path := tmp_path / "ferries.pdf").write_bytes(report().content)
    records = warehouse("extract", path, "--as", "figures", "--format", "jsonl").records
    found = figure(records, "North Sound", "2024")
    assert (found["value"], found["source"]["page"]) == (8, 1)
