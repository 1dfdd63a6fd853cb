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
