import datetime

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.tables.helpers import ORIGIN, document, figures, problems, ranges, tuples, workbook
from warehouse_crawler import tables
from warehouse_crawler.core import unfold
from warehouse_crawler.formats.grid import Cell, Grid
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.sheets import tables_in
from warehouse_crawler.tables.structure.plan import Plan

N = None
COURTS = workbook(
    [
        ["!Tableau 2 - Affaires par juridiction"],
        ["en milliers"],
        [],
        [N, "!2022", N, "!2023 (p)"],
        [N, "Hommes", "Femmes", "Hommes", "Femmes"],
        ["!Civil", 300, 210, 330, 240],
        [">Appel", 100, 90, 110, 100],
        [">Instance*", 200, 120, 220, 140],
        [">>dont référés", 20, "s", 22, 14],
        [],
        ["!Pénal", 500, 110, 520, 130],
        [">Appel", 150, 30, 160, "nd"],
        [">Instance*", 350, 80, 360, 95],
        ["!Ensemble", 800, 320, 850, 370],
        [],
        ["* Hors outre-mer."],
        ["nd : non disponible ; s : secret statistique ; p : provisoire"],
        ["Champ : France."],
        ["Source : enquête annuelle, édition 2025."],
    ],
    merges=["B4:C4", "D4:E4"],
)


def test_range_and_roles():
    (table,) = tables.find_tables(document(COURTS), "xlsx", cells=True)
    assert table["range"] == "A4:E14"
    assert table["title"] == "Tableau 2 - Affaires par juridiction"
    cells = {(cell["row"], cell["col"]): cell for cell in table["cells"]}
    roles = [cells[at]["role"] for at in [(0, 0), (3, 1), (6, 0), (6, 1), (17, 0)]]
    assert roles == ["title", "header", "header", "data", "note"]
    assert cells[3, 1]["col_end"] == 2


def test_whole_paths():
    found = figures(COURTS)
    assert len(found) == 32
    assert found["E7"]["labels"] == ["Civil", "Appel", "2023", "Femmes"]
    assert found["B12"]["labels"] == ["Pénal", "Appel", "2022", "Hommes"]
    assert found["B9"]["labels"] == ["Civil", "Instance", "dont référés", "2022", "Hommes"]


def test_a_sum_counts_nothing_twice():
    found = figures(COURTS)
    parts = [
        each["value"] for cell, each in found.items() if cell[0] == "B" and not each["aggregate"]
    ]
    assert sum(parts) == found["B14"]["value"]
    assert (found["B6"]["aggregate"], found["B9"]["aggregate"]) == ("total", "of which")


def test_notes_reach_the_figures_that_they_apply_to():
    found = figures(COURTS)
    figure = found["D8"]
    assert (figure["unit"], figure["scale"], figure["period"]) == ("milliers", 1000, "2023")
    notes = {(note["kind"], note["place"]): note["text"] for note in figure["notes"]}
    assert notes["footnote", "A16"] == "* Hors outre-mer."
    assert notes["footnote", "A17"] == "p: provisoire"
    assert {("title", "A1"), ("unit", "A2"), ("scope", "A18"), ("source", "A19")} < notes.keys()
    assert "footnote" not in [note["kind"] for note in found["B7"]["notes"]]


def test_flags_are_explained_by_the_legend():
    found = figures(COURTS)
    meanings = [(found[cell]["value"], found[cell]["flag_meaning"]) for cell in ("C9", "E12")]
    assert meanings == [(None, "secret statistique"), (None, "non disponible")]


def test_a_cross_tuple_keeps_the_place_of_each_field():
    (extracted,) = tables.extract(document(COURTS, "courts.xlsx"), "xlsx")
    first = next(iter(extracted.batches)).to_pylist()[0]
    assert (extracted.relation.name, extracted.relation.kind) == ("courts/Sheet", "cross")
    assert [place["cell"] for place in first["places"]] == ["A6", "B5", "B6"]


def test_rows_that_differ_only_by_a_section_with_the_unit():
    rows = [
        ["Farms"],
        [],
        ["!Area", "!2020", "!2021"],
        [N, "Thousands"],
        ["North", 12, 13],
        ["South", 36, 39],
    ]
    rows += [[N, "Per cent"], ["North", 25.5, 25.1], ["South", 74.5, 74.9]]
    found = figures(workbook(rows, merges=["B4:C4", "B7:C7"]))
    assert [(found[cell]["unit"], found[cell]["scale"]) for cell in ("B5", "B8")] == [
        ("Thousands", 1000),
        ("Per cent", None),
    ]
    assert found["C9"]["labels"] == ["Per cent", "South", "2021"]


def test_a_row_without_figures_is_not_always_a_section():
    rows = [
        ["Country", 2019, 2020],
        ["Albania", 1.5, 2.5],
        ["Andorra"],
        ["Angola", 3.5, 4.5],
        ["Chad", 5.5, 6.5],
    ]
    assert figures(workbook(rows))["B4"]["labels"] == ["Angola", "2019"]


def test_an_empty_section_holds_nothing_further_down():
    rows = [
        [N, 2019, 2020],
        ["!Austria"],
        ["State", 1.5, 2.5],
        ["Local", 2.5, 3.5],
        ["!Israel"],
        ["Local"],
    ]
    rows += [["!Italy"], ["State", 7.5, 8.5], ["Local", 3.5, 4.5]]
    assert figures(workbook(rows))["B9"]["labels"] == ["Italy", "Local", "2019"]


def test_groups_named_once_and_years_above_quarters():
    rows = [["Year", "Quarter", "Exports", "Imports"]]
    rows += [
        [year if q == 1 else N, f"Q{q}", 10.5 * q, 7.5 * q]
        for year in (2022, 2023)
        for q in (1, 2, 3, 4)
    ]
    figure = figures(workbook(rows))["D8"]
    assert (figure["labels"], figure["period"]) == (["2023", "Q3", "Imports"], "2023-Q3")


def test_codes_nest():
    names = [
        ("F.2", "Deposits"),
        ("F.21", "Currency"),
        ("F.29", "Other"),
        ("F.4", "Loans"),
        ("F.49", "Other"),
    ]
    rows = [
        ["Code", "Asset", "Banks", "Firms"],
        *([*name, 10.5 + at, 3.5] for at, name in enumerate(names)),
    ]
    assert figures(workbook(rows))["C6"]["labels"] == ["F.4", "Loans", "F.49", "Other", "Banks"]


def test_a_recurring_label_belongs_to_the_name_above():
    rows = [["Foreign population"], ["Thousands"], [N, 2020, 2021]]
    for name in ("Chile", "Italy", "Japan"):
        rows += [[name, 410, 420], ["% of total population", 2.5, 2.75]]
    found = figures(workbook(rows))
    assert found["B7"]["labels"] == ["Italy", "% of total population", "2020"]
    assert [(found[cell]["scale"], found[cell]["aggregate"]) for cell in ("B6", "B7")] == [
        (1000, None),
        (None, None),
    ]


def test_a_total_that_does_not_say_so():
    rows = [
        ["Area", "Men", "Women"],
        ["Utopia", 600, 660],
        ["North", 100, 110],
        ["South", 200, 220],
        ["East", 300, 330],
    ]
    found = figures(workbook(rows))
    assert [found[cell]["aggregate"] for cell in ("B2", "B3")] == ["total", None]


def test_a_typewritten_table_with_standard_errors_and_marks():
    rows = [
        ["Table 4. Enrollment, by state: 2010-11 and 2011-12"],
        ["[Standard errors appear in parentheses]"],
        ["State", "2010-11", N, N, "2011-12", N, N],
        [1, 2, N, N, 3, N, N],
        ["!   United States ....", 49.5, N, "(0.12)", 49.9, N, "(0.11)"],
        ["Alabama ..........", 41.2, "\\1\\", "(1.10)", 42.0, N, "(1.02)"],
        ["Alaska\\2\\ ........", "‡", N, "(†)", 51.3, " !", "(4.90)"],
        ["Arizona ..........", 47.7, N, "(0.85)", 48.1, N, "(0.91)"],
        ["†Not applicable."],
        [" !Interpret data with caution."],
        ["‡Reporting standards not met."],
        ["\\1\\Imputed."],
        ["\\2\\Public schools only."],
    ]
    found = figures(workbook(rows, merges=["B3:D3", "E3:G3", "B4:D4", "E4:G4"]))
    assert (found["B6"]["labels"], found["B6"]["period"]) == (["Alabama", "2010-11"], "2010/11")
    assert (found["B6"]["value"], found["B6"]["flag_meaning"]) == (41.2, "Imputed")
    assert found["E7"]["flag_meaning"] == "Interpret data with caution"
    assert found["B7"]["flag_meaning"] == "Reporting standards not met"
    assert found["D6"]["value"] == 1.1
    assert found["E7"]["notes"][0]["place"] == "A13"


def test_values_are_as_stored_and_raw_as_shown():
    raised = CellRichText("Homes", TextBlock(InlineFont(vertAlign="superscript"), "r"))
    rows = [["Code", "Month", "Share", raised]]
    rows += [[at, datetime.date(1923, at, 1), 0.0812, 1234.56 * at] for at in (1, 2, 3)]
    formats = {
        f"{col}{row}": code
        for row in (2, 3, 4)
        for col, code in zip("ABCD", ("000", "mmm-yy", "0.0%", "#,##0"), strict=True)
    }
    content = workbook(rows, formats=formats)
    assert tuples(content, "xlsx")[0]["fields"] == {
        "Code": "001",
        "Month": "Jan-23",
        "Share": "8.1%",
        "Homesʳ": "1,235",
    }
    found = figures(content)
    assert [found["C2"][key] for key in ("value", "raw", "unit", "scale", "period")] == [
        0.0812,
        "8.1%",
        "%",
        100,
        "1923-01",
    ]
    assert (found["D2"]["value"], found["D2"]["labels"][-1]) == (1234.56, "Homes")


def test_two_tables_keep_their_own_titles():
    def block(title, start):
        body = [
            [name, start + at, start + 2 * at]
            for at, name in enumerate(["North", "South", "East", "West"])
        ]
        return [[title], [], ["!Area", "!Men", "!Women"], *body, []]

    content = workbook(
        [
            *block("!Table 1. Births in 2020", 100),
            *block("!Table 2. Deaths in 2021", 50),
            ["Source: registers"],
        ]
    )
    assert ranges(content) == ["A3:C7", "A11:C15"]
    found = figures(content)
    assert [(found[cell]["title"][9:], found[cell]["period"]) for cell in ("B4", "B12")] == [
        ("Births in 2020", "2020"),
        ("Deaths in 2021", "2021"),
    ]
    assert [found[cell]["relation"] for cell in ("B4", "B12")] == ["test/Sheet", "test/Sheet#2"]
    assert found["B4"]["notes"][-1]["kind"] == "source"


def test_a_sheet_without_a_table_says_so():
    (problem,) = problems(
        workbook([["About these figures"], [], ["They are revised each year."]]), "xlsx"
    )
    assert (problem.kind, problem.message) == ("empty", "sheet 'Sheet' holds no table")


def test_a_stray_cell_changes_nothing():
    rows = [["Area", 2020, 2021], ["North", 1.5, 2.5], ["South", 3.5, 4.5]]
    content = workbook(rows, edit=lambda book: book.active.cell(1_048_576, 16_384, "x"))
    assert ranges(content) == ["A1:C3"]


def test_a_known_range_keeps_the_places_of_its_cells():
    rows = [["Area", "2020", "2021"], ["North", "1 200,5", "8"], ["South", "3,5", "9"]]
    grid = Grid.from_cells(
        Cell(
            row,
            col,
            text,
            place={"page": 3, "box": [10.0 * col, 5.0 * row, 10.0 * col + 9, 5.0 * row + 4]},
        )
        for row, texts in enumerate(rows)
        for col, text in enumerate(texts)
    )
    (table,) = tables_in(grid, [Plan(Range.parse("A1:C3"))])
    extracted = table.extracted("report")
    figure = next(unfold.figures(ORIGIN, extracted.relation, extracted.batches))
    assert (figure["value"], figure["source"]["page"], figure["source"]["box"]) == (
        1200.5,
        3,
        [10, 5, 19, 9],
    )


def test_a_list_of_codes_is_a_flat_table():
    found = tuples(
        workbook([["code", "label"], [1, "Fatal"], [2, "Serious"], [-1, "Unknown"]]), "xlsx"
    )
    assert [list(each["fields"].items()) for each in found][2] == [
        ("code", "-1"),
        ("label", "Unknown"),
    ]


def test_a_row_of_words_among_records_is_no_header():
    rows = [["Area", 2020, 2021], ["North", 1.5, 2.5], ["South", "withheld", "withheld"]]
    found = figures(workbook([*rows, ["East", 3.5, 4.5], ["West", 5.5, 6.5]]))
    assert (found["B3"]["flag"], found["B4"]["labels"]) == ("withheld", ["East", "2020"])


def test_numbers_that_name_columns_are_kept_and_intervals_are_flags():
    rows = [["Area", "Years since arrival"], [N, 1, 2, 3, "Interval"]]
    rows += [[name, 10.5, 20.5, 30.5, "(28.1–32.0)"] for name in ("North", "South", "East")]
    figure = figures(workbook(rows, merges=["B1:E1"]))["D4"]
    assert figure["labels"] == ["South", "Years since arrival", "3"]
    assert (figure["value"], figure["flag"]) == (30.5, "(28.1–32.0)")


def test_header_rows_that_describe_each_series():
    rows = [[N, "Sheep", "Cattle"], ["Unit", "000", "Number"], ["Type", "Original", "Trend"]]
    rows += [["No. Obs", 9, 9], ["Series ID", "A1X", "A2Y"]]
    rows += [[datetime.date(2020, month, 1), 10.5 * month, 7.25 * month] for month in range(1, 10)]
    figure = figures(workbook(rows, formats={f"A{row}": "mmm-yyyy" for row in range(6, 15)}))["B7"]
    assert (figure["unit"], figure["scale"], figure["period"]) == ("000", 1000, "2020-02")
    assert "9" not in figure["labels"]
