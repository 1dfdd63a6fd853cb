import pytest

from tests.tables.helpers import figures, workbook
from warehouse_crawler.language.dimensions import dimension_of, subject_of


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("Table 3. Deaths registered by sex and age, 2020 (thousands)", "Deaths registered"),
        ("Tableau 1.2 : Naissances vivantes en 2023", "Naissances vivantes"),
        ("Erwerbstätige nach Wirtschaftszweigen", "Erwerbstätige"),
        ("Exports (seasonally adjusted), in millions of euros", "Exports (seasonally adjusted)"),
        ("L.212 Municipal securities", "Municipal securities"),
        ("Table 2", ""),
        ("Residents: April 1, 2010 to July 1, 2019", "Residents"),
        ("Covid-19 admissions – March 2021", "Covid-19 admissions"),
    ],
)
def test_the_subject_of_a_title(title, subject):
    assert subject_of(title) == subject


def test_members_name_their_dimension():
    ages = ["15 to 24 years", "Aged 85+", "moins de 20 ans", "65 Jahre und älter", "15～19歳"]
    assert set(map(dimension_of, ages)) == {"age"}
    assert set(map(dimension_of, ["Females", "Mężczyźni Males"])) == {"sex"}
    assert set(map(dimension_of, ["Women's income", "10 to 19 employees", "2020"])) == {None}


def observation(figure):
    return figure["measure"], figure["dimensions"], figure["period"], figure["amount"]


def test_a_cross_table_has_its_measure_in_the_title():
    rows = [
        ["Table 2. Deaths registered by region and sex (thousands)"],
        [],
        ["Region", "2022", None, "2023", None],
        [None, "Males", "Females", "Males", "Females"],
        ["North", 1.5, 1.4, 1.7, 1.1],
        ["South", 2.5, 2.4, 2.7, 2.6],
        ["East", 3.5, 3.4, 3.7, 3.6],
    ]
    figure = figures(workbook(rows, merges=["A3:A4", "B3:C3", "D3:E3"]))["E5"]
    dimensions = {"Region": "North", "sex": "Females"}
    assert observation(figure) == ("Deaths registered", dimensions, "2023", 1100)


def test_records_have_their_measure_in_a_header_or_a_column():
    wide = figures("town,year,births,deaths\nAvel,2023,12,9\nCrag,2023,30,41\n", "csv")
    assert observation(wide["D3"]) == ("deaths", {"town": "Crag"}, "2023", 41)
    long = figures("town,indicator,year,value\nAvel,Births,2023,12\nAvel,Deaths,2023,9\n", "csv")
    assert observation(long["D3"]) == ("Deaths", {"town": "Avel"}, "2023", 9)


def test_sections_name_their_dimensions_and_a_caption_of_periods_names_none():
    rows = [["Visits to museums"], [], ["Week ended", "2023-01-06", "2023-01-13", "2023-01-20"]]
    rows.append(["Guided tours", 901, 955, 870])
    for n, who in enumerate(["Everyone", "Men", "Women"], 1):
        rows += [[f"!{who}"], ["!Visits by ticket"], ["Full", 40 * n, 51, 62], ["Free", 7, 9, n]]
    found = figures(workbook(rows))
    assert found["B4"]["dimensions"] == {"row": "Guided tours"}
    assert found["B7"]["dimensions"] == {"sex": "Everyone", "ticket": "Full"}
    assert found["B16"]["dimensions"] == {"sex": "Women", "ticket": "Free"}


def test_numbers_of_lines_and_columns_are_no_dimensions():
    rows = [
        ["Town budgets"],
        [],
        [None, None, "Avel", None, "Crag", None],
        [None, None, "Planned", "Spent", "Planned", "Spent"],
        ["Line", "Item", "C1", "C2", "C3", "C4"],
        [1, "Roads", 510, 498, 720, 731],
        [2, "Schools", 1340, 1422, 2210, 2105],
        [3, "Parks", 95, 88, 143, 150],
        [4, "Water", 305, 318, 443, 450],
    ]
    found = figures(workbook(rows, merges=["C3:D3", "E3:F3"]))
    assert found["F7"]["dimensions"] == {"Item": "Schools", "column": "Crag / Spent"}


def test_a_name_above_the_title_is_a_dimension():
    rows = [["Table 4"], ["NORTHLAND"], ["Fires known to the brigades"], []]
    rows += [["Town", "Homes", "Forests"], ["Avel", 12, 9], ["Crag", 30, 41], ["Dune", 7, 15]]
    figure = figures(workbook(rows))["B6"]
    assert figure["measure"] == "Fires known to the brigades"
    assert figure["dimensions"] == {"Town": "Avel", "column": "Homes", "subtitle": "NORTHLAND"}
