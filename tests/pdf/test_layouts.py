"""Tables as they are printed give back their cells."""

import random

import pytest

from tests.pdf.printing import FERRIES, Printer, figure, figures, grids, tables


@pytest.mark.parametrize("rules", ["", "open", "rows", "grid"])
def test_a_table_between_paragraphs(rules):
    page = Printer()
    page.prose(60, 60, 470, 4)
    page.table(FERRIES, y=135, rules=rules)
    page.prose(60, 230, 470, 5)
    assert grids(page.document()) == [FERRIES]


@pytest.mark.parametrize("seed", range(25))
def test_any_table_of_figures(seed):
    chance = random.Random(seed)
    width, sign = chance.randint(1, 6), chance.choice(" ,")

    def cell():
        number = f"{chance.randint(0, 10 ** chance.randint(1, 6)):,}".replace(",", sign)
        return chance.choice([number] * 6 + [f"-{number}", "..", "-"])

    rows = [["Zone", *(f"Fleet {name}" for name in "ABCDEF"[:width])]]
    for at in range(chance.randint(3, 25)):
        rows.append([f"Zone {at}", *(cell() for _ in range(width))])
    rules = chance.choice(["", "open", "rows", "grid"])
    page = Printer().table(
        rows, rules=rules, step=chance.randint(52, 64), pitch=chance.randint(13, 22)
    )
    assert grids(page.document()) == [rows]


def test_rules_may_be_thin_boxes_inside_a_form():
    page = Printer()
    page.canvas.beginForm("rules")
    for y in (100, 130, 160, 190):
        page.fill(50, y, 300, 0.5)
    for x in (50, 150, 350):
        page.fill(x, 100, 0.5, 90)
    page.canvas.endForm()
    page.canvas.saveState()
    page.canvas.translate(20, -40)
    page.canvas.doForm("rules")
    page.canvas.restoreState()
    for y, term, meaning in [
        (152, "Term", "Meaning"),
        (182, "Berth", "A place at"),
        (212, "Leg", "A trip"),
    ]:
        page.text(75, y, term)
        page.text(175, y, meaning)
    page.text(175, 194, "Old Quay")
    assert grids(page.document()) == [
        [["Term", "Meaning"], ["Berth", "A place at Old Quay"], ["Leg", "A trip"]]
    ]


def test_shaded_bands_part_rows_that_wrap():
    page = Printer()
    for y in (108, 168):
        page.fill(56, y, 300, 30, 0.85)
    rows = [
        ["Port", "2023", "2024"],
        ["Old Quay", "1", "2"],
        ["Lantern", "3", "4"],
        ["Avel", "5", "6"],
    ]
    page.table(rows, pitch=30)
    page.text(60, 192, "Rock")
    rows[2][0] = "Lantern Rock"
    assert grids(page.document()) == [rows]


@pytest.mark.parametrize("underlined", [True, False])
def test_headings_over_several_columns(underlined):
    page = Printer()
    for x, year in ((245, "2023"), (365, "2024")):
        page.text(x, 104, year, "centre")
        if underlined:
            page.line(x - 50, 108, x + 50, 108)
    rows = [
        ["Port", "Cars", "Vans", "Cars", "Vans"],
        *([f"Quay {n}", "11", "12", "13", n] for n in "ABC"),
    ]
    for at, row in enumerate(rows[1:]):
        row[-1] = str(40 + at)
    document = page.table(rows).document()
    assert grids(document)[0][0] == ["Port", "2023", "2023", "2024", "2024"]
    assert figure(figures(document), "Quay B", "2024", "Vans")["value"] == 41


def test_the_first_line_of_a_long_heading_spans_nothing():
    page = Printer().table([["Port", "Cars", "Vans", "passengers"], *FERRIES[1:]])
    page.text(350, 108, "Foot", "right")
    page.line(166, 96, 166, 190)
    for y in (96, 124, 190):
        page.line(56, y, 354, y)
    assert grids(page.document())[0][0] == ["Port", "Cars", "Vans", "Foot passengers"]


def test_cells_merged_in_a_grid():
    page = Printer()
    rows = [
        ["Coast", "Port", "Boats"],
        ["", "Avel", "4"],
        ["", "Quay", "7"],
        ["South", "Rock", "2"],
    ]
    page.table(rows)
    page.text(60, 144, "North")
    for y in (108, 124, 140, 156, 172):
        page.line(174 if y == 140 else 56, y, 294, y)
    for x in (56, 174, 234, 294):
        page.line(x, 108, x, 172)
    rows[1][0] = rows[2][0] = "North"
    assert grids(page.document()) == [rows]


def test_labels_that_wrap_without_rules():
    page = Printer()
    rows = [
        ["Trade", "2023", "2024"],
        ["Fishing and", "", ""],
        ["Aquaculture", "10", "11"],
        ["Repair of boats", "20", "21"],
        ["in dry dock", "", ""],
        ["Services", "", ""],
        ["Pilots", "30", "31"],
    ]
    assert [row[0] for row in grids(page.table(rows).document())[0]] == [
        "Trade",
        "Fishing and Aquaculture",
        "Repair of boats in dry dock",
        "Services",
        "Pilots",
    ]


def test_words_that_wrap_between_three_rules():
    page = Printer()
    rows = [
        ("Duty", "Who does it", "When"),
        ("Mooring", "The harbour master, or a", "Daily"),
        ("", "deputy", ""),
        ("Dredging", "A contractor", "Each spring and"),
        ("", "", "after storms"),
        ("Lights", "The keeper", "At dusk"),
    ]
    for at, row in enumerate(rows):
        for x, text in zip((60, 160, 320), row, strict=True):
            page.text(x, 120 + 14 * at, text)
    for y in (108, 124, 196):
        page.line(56, y, 420, y)
    assert grids(page.document())[0][1:] == [
        ["Mooring", "The harbour master, or a deputy", "Daily"],
        ["Dredging", "A contractor", "Each spring and after storms"],
        ["Lights", "The keeper", "At dusk"],
    ]


@pytest.mark.parametrize(("prose_x", "table_x"), [(40, 310), (310, 40)])
def test_a_table_beside_a_column_of_prose(prose_x, table_x):
    page = Printer()
    page.prose(prose_x, 60, 240, 8)
    page.bold(prose_x, 168, "Outlook")
    page.prose(prose_x, 184, 240, 12)
    page.table(FERRIES, x=table_x, stub=70, step=55)
    assert grids(page.document()) == [FERRIES]


@pytest.mark.parametrize("rules", ["open", "grid"])
def test_two_tables_side_by_side(rules):
    other = [["Boat", "Seats"], ["Tern", "120"], ["Gull", "85"], ["Skua", "240"], ["Auk", "60"]]
    page = Printer().table(FERRIES, x=40, stub=70, step=55, rules=rules)
    assert grids(page.table(other, x=340, rules=rules).document()) == [FERRIES, other]


def test_two_tables_one_over_the_other():
    page = Printer().table(FERRIES)
    page.bold(60, 206, "Table 2. Freight")
    document = page.table(FERRIES, y=226).document()
    assert grids(document) == [FERRIES, FERRIES]
    assert [table["title"] for table in tables(document)] == [None, "Table 2. Freight"]


def test_a_frame_around_only_the_header_or_the_figures():
    boxed_head = Printer().table(FERRIES[:1], rules="grid").table(FERRIES[1:], y=136)
    assert grids(boxed_head.document()) == [FERRIES]
    page = Printer().table(FERRIES)
    for at in range(6):
        page.line(174, 108 + 16 * at, 354, 108 + 16 * at)
    for x in (174, 234, 294, 354):
        page.line(x, 108, x, 188)
    assert grids(page.document()) == [FERRIES]


def test_a_typewritten_table_with_leaders():
    page = Printer()
    lines = [
        "Port            2022  2023",
        "--------------------------",
        "Old Quay ....  1,358 1,020",
        "Rock.........    804   ...",
        "Avel ........    960 4,913",
    ]
    for at, line in enumerate(lines):
        page.text(60, 120 + 12 * at, line, font="Courier")
    assert grids(page.document())[0][1:] == [
        ["Old Quay", "1,358", "1,020"],
        ["Rock", "804", "..."],
        ["Avel", "960", "4,913"],
    ]


def test_currency_signs_set_apart_stay_with_their_amounts():
    page = Printer().table(
        [["Item", "2023", "2024"], ["Fuel", "310", "295"], ["Pay", "92", "97"], ["Dues", "8", "9"]]
    )
    for x in (185, 245):
        page.text(x, 136, "$")
    assert grids(page.document())[0][1] == ["Fuel", "$ 310", "$ 295"]


def test_headings_that_run_up_the_page():
    page = Printer().table([["Port", "", "", ""], *FERRIES[1:]])
    for x, text in ((225, "Foot passengers"), (285, "Cars"), (345, "Vans")):
        page.canvas.saveState()
        page.canvas.translate(x, page.height - 120)
        page.canvas.rotate(90)
        page.canvas.drawString(0, 0, text)
        page.canvas.restoreState()
    for y in (40, 124, 140, 156, 172, 188):
        page.line(56, y, 354, y)
    for x in (56, 174, 234, 294, 354):
        page.line(x, 40, x, 188)
    assert grids(page.document())[0][0] == ["Port", "Foot passengers", "Cars", "Vans"]


def test_watermarks_and_white_padding_are_not_read():
    page = Printer().table(FERRIES)
    page.canvas.setFillGray(1)
    page.text(230, 184, "00")
    page.canvas.setFillGray(0.8)
    page.canvas.translate(150, 650)
    page.canvas.rotate(30)
    page.canvas.drawString(0, 0, "DRAFT 2 FOR REVIEW")
    assert grids(page.document()) == [FERRIES]


def test_white_headings_on_a_dark_band_are_read():
    page = Printer().table(FERRIES[1:], y=136)
    page.fill(56, 108, 300, 16)
    page.canvas.setFillGray(1)
    assert grids(page.table(FERRIES[:1]).document()) == [FERRIES]


def test_cells_of_prose_between_rules_across():
    page = Printer()
    page.text(60, 100, "Year")
    page.text(140, 100, "What happened")
    for at, year in enumerate(["First", "Second", "Third"]):
        page.text(60, 120 + 56 * at, year)
        page.prose(140, 120 + 56 * at, 380, 4)
    for y in (88, 108, 164, 220, 276):
        page.line(56, y, 530, y)
    (rows,) = grids(page.document())
    assert [row[0] for row in rows] == ["Year", "First", "Second", "Third"]
    assert rows[2][1].startswith("The ferries") and "October" in rows[2][1]


def test_prose_that_runs_around_a_table():
    page = Printer()
    page.prose(40, 72, 510, 3)
    page.prose(40, 108, 230, 8)
    page.prose(40, 204, 510, 4)
    assert grids(page.table(FERRIES, x=310, stub=70, step=55).document()) == [FERRIES]


def test_figures_set_midway_between_the_lines_of_their_label():
    page = Printer().table([FERRIES[0], *(["", *row[1:]] for row in FERRIES[1:])], pitch=28)
    for at, row in enumerate(FERRIES[1:], 1):
        for word, shift in zip(row[0].split(), (-6, 6), strict=True):
            page.text(60, 120 + 28 * at + shift, word)
    assert grids(page.document()) == [FERRIES]


def test_a_caption_under_its_table():
    page = Printer().table(FERRIES)
    page.text(60, 204, "Table 2: Passengers")
    assert tables(page.document())[0]["title"] == "Table 2: Passengers"


def test_thousands_parted_by_a_wide_space_stay_one_number():
    page = Printer()
    page.canvas.addLiteral("2.8 Tw")  # each space is as wide as a digit
    rows = [["Port", "2023"], ["Avel", "12 358"], ["Quay", "45 006"], ["Rock", "31 115"]]
    assert grids(page.table(rows).document()) == [rows]


def test_icons_in_a_sparse_grid_do_not_make_it_a_chart():
    rows = [FERRIES[0], *([row[0], row[1], "", ""] for row in FERRIES[1:])]
    page = Printer().table(rows, rules="grid", pitch=30)
    page.canvas.circle(265, page.height - 170, 11)
    assert grids(page.document()) == [rows]
