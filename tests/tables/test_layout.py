"""A table's edges, its header, its titles, and which of its numbers are figures."""

from random import Random

import pytest

from tests.tables.helpers import document, figures, workbook
from warehouse_crawler import tables
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.structure.detect import Detector, Found
from warehouse_crawler.tables.structure.edges import mended
from warehouse_crawler.tables.structure.layout import lay_out
from warehouse_crawler.tables.structure.sheet import Sheet

TOWNS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]


def amounts(count=10, seed=0):
    chance = Random(seed)
    return [round(chance.lognormvariate(6, 1.2)) for _ in range(count)]


def csv(*rows):
    return "".join(";".join(map(str, row)) + "\n" for row in rows)


def figure_columns(**columns):
    found = figures(csv(columns, *zip(*columns.values(), strict=True)), "csv")
    return sorted({cell[0] for cell in found})


@pytest.mark.parametrize(
    "keys",
    [
        range(1, 11),
        [4500939, 4500940, 1100102, 1100207, 2200410, 2200413, 3301001, 3301004, 3400120, 3400125],
        [1, 2] * 5,
        [2021] * 5 + [2022] * 5,
        range(202301, 202311),
    ],
)
def test_keys_under_an_unknown_header_are_labels(keys):
    assert figure_columns(town=TOWNS, qz=keys, wk2=amounts()) == ["C"]


def test_line_numbers_at_the_right_edge_are_no_figures():
    found = figure_columns(nr=range(1, 11), town=TOWNS, cows=amounts(), zeile=range(1, 11))
    assert found == ["C"]


def test_counts_near_2000_and_a_first_column_of_counts_are_figures():
    births = [1987, 2003, 1999, 2015, 1960, 2041, 1978, 2008, 1933, 2022]
    assert figure_columns(town=TOWNS, births=births) == ["B"]
    assert figure_columns(births=amounts(), town=TOWNS, deaths=amounts(seed=1)) == ["A", "C"]


def test_coordinates_and_sizes_of_files_are_no_figures():
    x, y = ([f"{start + each}.5" for each in amounts()] for start in (650_000, 6_860_000))
    assert figure_columns(school=TOWNS, x=x, y=y, pupils=amounts()) == ["D"]
    assert figure_columns(file=[f"{town}.csv" for town in TOWNS], size=amounts()) == []


def test_a_column_that_names_the_winning_column_is_a_note():
    winners = ["Red", "Blue", "Green"] * 3 + ["Red"]
    rows = zip(TOWNS, winners, *(amounts(seed=seed) for seed in range(3)), strict=True)
    figure = figures(csv(["Town", "Winner", "Red", "Blue", "Green"], *rows), "csv")["D2"]
    assert (figure["labels"], figure["notes"][-1]["text"]) == (["Alder", "Blue"], "Red")


def test_ages_under_a_header_belong_to_it():
    body = [[town, *amounts(6, seed)] for seed, town in enumerate(TOWNS)]
    text = csv(["Town", "Men", "", "", "Women", "", ""], ["", 0, 15, 60, 0, 15, 60], *body)
    found = figures(text, "csv")
    assert (len(found), found["F3"]["labels"]) == (60, ["Alder", "Women", "15"])


def test_column_numbers_may_say_how_a_column_is_worked_out():
    body = [[town, a, 7, a + 7] for town, a in zip(TOWNS, amounts(), strict=True)]
    rows = [["!Town", "!Cows", "!Goats", "!Herd"], [1, 2, 3, "4 = (2 + 3)"], *body]
    assert len(figures(workbook(rows))) == 30


def sheet_of(*rows):
    return Sheet(Grid.from_rows([list(map(str, row)) for row in rows]))


HERDS = [
    ["Table 4. Herds on the farms of each town"],
    ["", "Cows", "", "Goats", ""],
    ["Town", "Young", "Old", "Young", "Old"],
    *([town, *amounts(4, seed)] for seed, town in enumerate(TOWNS)),
    ["Source: farm census"],
]


@pytest.mark.parametrize(
    "found", ["A3:E13", "A4:E13", "A1:E13", "B2:E13", "A2:C13", "A2:E9", "A2:A13 B2:E13"]
)
def test_a_range_that_misses_lines_is_mended(found):
    areas = [Found(Range.parse(each), 1) for each in found.split()]
    assert [str(each.area) for each in mended(sheet_of(*HERDS), areas)] == ["A2:E13"]


def test_a_header_row_is_taken_in_if_that_tells_the_columns_apart():
    table = Table(lay_out(Detector(sheet_of(*HERDS)), Range.parse("A3:E13")), [], 1)
    relation = table.extracted("herds").relation
    assert relation.place["cell"] == table.record(False)["range"] == "A2:E13"
    assert "same-columns" not in [each.check for each in relation.findings]


def test_a_later_table_inherits_the_heading_of_the_first():
    def block(name):
        body = ([town, *amounts(2, seed)] for seed, town in enumerate(TOWNS))
        return [[name], ["!Town", "!Employed", "!Retired"], *body, [], []]

    rows = [["!Table 1. Residents"], ["by town, 2019"], *block("!Men"), *block("!Women")]
    figure = figures(workbook(rows))["B19"]
    assert figure["title"] == "Table 1. Residents — by town, 2019 — Women"
    assert figure["period"] == "2019"


def test_a_header_that_comes_again_in_a_csv_file_gives_no_figures():
    text = "Town,2020,2021\nAlder,12,14\nBirch,22,27\n\nTown,2020,2021\nElm,5,9\nFir,71,70\n"
    assert len(figures(text, "csv")) == 8


def test_a_download_with_a_preamble_and_a_foot_keeps_its_header():
    days = [[f"31.12.{2015 + at}", each] for at, each in enumerate(amounts(5))]
    text = csv(["Herds", ""], ["", "Dairy cows"], ["", "Number"], *days, ["______"], ["© Office"])
    found = figures(text, "csv")
    assert (len(found), "Dairy cows" in found["B4"]["labels"]) == (5, True)


def test_unquoted_commas_are_joined_or_doubted():
    found = figures("town,value\nAlder,7,5\nBirch,12,25\nElm,3\n", "csv")
    assert [each["value"] for each in found.values()] == [7.5, 12.25, 3]
    found = figures("town,cows,goats\nAlder,7,5,31\nBirch,12,25\nElm,3,140\n", "csv")
    assert "more fields" in found["B2"]["doubt"]
    assert (found["B3"]["doubt"], "D2" in found) == (None, False)


def test_numbers_outside_every_table_are_a_finding():
    rows = [
        *HERDS,
        [],
        [],
        [],
        *([[None] * 9 + [each], [], [], []][n] for each in amounts(12) for n in range(4)),
    ]
    (found,) = (
        each
        for each in tables.extract(document(workbook(rows)), "xlsx")
        if isinstance(each, Extracted)
        and each.relation.title
        and each.relation.place["cell"][0] == "A"
    )
    assert [each.figures for each in found.relation.findings if each.check == "stray-numbers"] == [
        12
    ]


def test_notes_above_a_header_are_no_labels():
    note = "({}) Weighed alive at the farm gate, and paid in cash within a week of the sale."
    rows = [["Series", None, None, "Office"], *([None, note.format(mark)] for mark in "abc")]
    rows += [["Town", "Cows", "Goats", "Sheep"]]
    rows += zip(TOWNS, amounts(), amounts(seed=1), amounts(seed=2), strict=True)
    found = figures(workbook(rows, merges=["B2:D2", "B3:D3", "B4:D4"]))
    assert found["C6"]["labels"] == [TOWNS[0], "Goats"]


@pytest.mark.parametrize("again", ["Name,Votes,", "Name 2,Votes 2,", ""])
def test_figures_in_a_repeated_group_have_only_its_labels(again):
    rows = zip(TOWNS, amounts(), amounts(seed=1), amounts(seed=2), strict=True)
    lines = [f"{town},{voters},Ash,{one},Yew,{other}" for town, voters, one, other in rows]
    found = figures("\n".join([f"Town,Voters,Name,Votes,{again}".rstrip(","), *lines]), "csv")
    names = [found[cell]["labels"][:-1] for cell in ("B2", "D2", "F2")]
    assert names == [[TOWNS[0]], [TOWNS[0], "Ash"], [TOWNS[0], "Yew"]]
    assert found["F2"]["labels"][-1].startswith("Votes")


def test_codes_with_an_edition_or_in_every_row_are_no_figures():
    classes = [2, 4, 6, 1, 2, 9, 6, 3, 3, 7]
    assert figure_columns(town=TOWNS, Remoteness_Code_2013=classes, cows=amounts()) == ["C"]
    assert figure_columns(town=TOWNS, qz=[75623] * 10, cows=amounts()) == ["C"]


def test_a_class_in_three_cells_is_one_label():
    rows = [[low, "-", low + 4, n] for low, n in zip(range(15, 65, 5), amounts(), strict=True)]
    found = figures(workbook([["Age", None, None, "Persons"], *rows]))
    assert (found["D2"]["labels"], len(found)) == (["15-19", "Persons"], 10)


def test_a_block_under_a_note_keeps_the_header_above():
    note = "Note: a herd that was moved during the year is counted in both of the towns."
    rows = [
        ["Town", 2019, 2020, 2021, 2022, 2023, 2024],
        ["All", *amounts(6)],
        ["Mean", *amounts(6, 1)],
    ]
    rows += [[], [note], [], *([town, *amounts(3, seed)] for seed, town in enumerate(TOWNS))]
    found = figures(workbook(rows))["C9"]
    assert (found["period"], found["labels"]) == ("2020", [TOWNS[2], "2020"])


def test_numbers_taken_for_labels_on_weak_evidence_are_reported():
    rows = [["Port", "Landings", "Boats"], *zip(TOWNS, amounts(), range(1, 11), strict=True)]
    for content, type in ((csv(*rows), "csv"), (workbook(rows), "xlsx")):
        table, problem = tables.extract(document(content), type)
        assert "numbers-as-labels" in [each.check for each in table.relation.findings]
        assert "column C were taken for labels" in problem.message


def test_a_flag_beside_each_year_makes_no_group():
    header = ["Town", *(f"{year}{more}" for year in (2019, 2020, 2021) for more in ("", " flag"))]
    rows = [
        [town, n, "e", n + 7, "p", n + 9, "r"] for town, n in zip(TOWNS, amounts(), strict=True)
    ]
    found = figures(csv(header, *rows), "csv")["D2"]
    assert (found["labels"], found["flag"]) == ([TOWNS[0], "2020"], "p")


def test_a_breakdown_after_the_last_like_section_is_no_part_of_it():
    rows = [["Herds", 2022, 2023]]
    for seed, kind in enumerate(("Cows", "Goats", "Sheep")):
        rows += [
            [f"!{kind}"],
            ["!By age"],
            ["Young", *amounts(2, seed)],
            ["Old", *amounts(2, seed + 5)],
        ]
    rows += [["!By town"], *([town, *amounts(2, seed)] for seed, town in enumerate(TOWNS, 9))]
    found = figures(workbook(rows))
    assert found["B13"]["labels"] == ["Sheep", "By age", "Old", "2022"]
    assert found["B15"]["labels"] == ["By town", TOWNS[0], "2022"]


def test_a_heading_that_recurs_goes_with_the_one_before_it():
    rows = zip(TOWNS, *(amounts(seed=seed) for seed in range(4)), strict=True)
    found = figures(csv(["Town", "Cows", "Sold", "Goats", "Sold"], *rows), "csv")
    assert (found["E2"]["labels"], found["E2"]["doubt"]) == ([TOWNS[0], "Goats", "Sold"], None)


def test_a_section_may_share_its_name_with_a_row():
    rows = [["Herds", 2022, 2023]]
    for seed, kind in enumerate(("Cows", "Goats")):
        rows += [[kind], ["Young", *amounts(2, seed)], ["Old", *amounts(2, seed + 5)]]
    rows += [["Farms"], ["Cows", 31, 35], ["Goats", 12, 14]]
    assert figures(workbook(rows))["B6"]["labels"] == ["Goats", "Young", "2022"]


def test_the_column_after_a_latitude_is_no_figure():
    north, east = ([f"{base + n / 977:.6f}" for n in amounts()] for base in (42, 13))
    assert figure_columns(town=TOWNS, lat=north, long=east, cows=amounts()) == ["D"]


def test_a_column_that_moves_with_the_figures_beside_it_is_no_code():
    rows = "".join(f"Town {n},{1040 + 901 * n},{1037 + 901 * n}\n" for n in range(10))
    assert len(figures(f"Town,Counted,Checked\n{rows}", "csv")) == 20


@pytest.mark.parametrize(("name", "columns"), [("qz", "BCD"), ("class", "BD"), ("code", "BD")])
def test_numbers_of_many_sizes_between_figures_are_figures_unless_named_as_keys(name, columns):
    spread = {name: [1, 2, 11, 12, 111, 112, 1111, 1112, 1113, 1114]}
    found = figure_columns(town=TOWNS, cows=amounts(), **spread, goats=amounts(seed=1))
    assert found == list(columns)


def test_an_unsure_column_goes_with_the_others_of_its_name():
    close = [11, 12, 13, 15, 16, 17, 21, 22, 23, 25]
    rows = zip(TOWNS, close, *(amounts(seed=seed) for seed in range(3)), strict=True)
    assert len(figures(csv(["town", *["qz"] * 4], *rows), "csv")) == 40


@pytest.mark.parametrize(("name", "keys"), [("week", range(1, 11)), ("qz", [2021, 2022] * 5)])
def test_a_last_column_of_periods_is_not_reported_as_lost_figures(name, keys):
    text = csv(["town", "cows", name], *zip(TOWNS, amounts(), keys, strict=True))
    (table,) = tables.extract(document(text), "csv")
    assert "numbers-as-labels" not in [each.check for each in table.relation.findings]


def test_numbers_with_hidden_decimals_are_no_codes():
    rows = zip(TOWNS, amounts(), (n + 1.25 for n in range(10)), strict=True)
    formats = {f"C{row}": "0" for row in range(2, 12)}
    assert (
        figures(workbook([["Town", "Cows", "Qz"], *rows], formats=formats))["C2"]["value"] == 1.25
    )


def test_a_range_grows_over_columns_that_are_mostly_withheld():
    rows = [["Town", "Mules", "Geese", "Ducks", "Hens", "Goats", "Sheep"]]
    for at, town in enumerate(TOWNS):
        rows += [[town, *[".." if at > 2 else 70 - 31 * at] * 4, *amounts(2, at)]]
    (found,) = mended(sheet_of(*rows), [Found(Range.parse("F1:G11"), 1)])
    assert str(found.area) == "A1:G11"


@pytest.mark.parametrize(("name", "area"), [("Week number", "A1:E11"), ("Farms", "A2:E11")])
def test_a_row_of_week_numbers_is_a_header(name, area):
    rows = [[name, 51, 52, 1, 2], *([town, *amounts(4, at)] for at, town in enumerate(TOWNS))]
    (found,) = mended(sheet_of(*rows), [Found(Range.parse("A2:E11"), 1)])
    assert str(found.area) == area


def test_a_header_that_names_a_dimension_does_not_hide_the_figures_under_its_members():
    rows = "".join(f"{2001 + n};Falls;{310 + 7 * n};{420 - 9 * n}\n" for n in range(8))
    found = figures(f";;Sex;Sex\n;;male;female\n{rows}", "csv")
    assert (found["D3"]["value"], found["D3"]["period"]) == (420, "2001")
