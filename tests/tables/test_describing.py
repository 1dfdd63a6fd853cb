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
