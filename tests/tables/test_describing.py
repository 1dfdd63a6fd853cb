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
        ("2016 Harbour dues", "Harbour dues"),
        ("Life table 2016/2018 in age groups", "Life table in age groups"),
        ("Output at 2015 prices", "Output at 2015 prices"),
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
    rows = [["Table 4"], ["FARMARK"], ["Fires known to the brigades"], []]
    rows += [["Town", "Homes", "Forests"], ["Avel", 12, 9], ["Crag", 30, 41], ["Dune", 7, 15]]
    figure = figures(workbook(rows))["B6"]
    assert figure["measure"] == "Fires known to the brigades"
    assert figure["dimensions"] == {"Town": "Avel", "column": "Homes", "subtitle": "FARMARK"}


def test_editions_differ_in_no_dimension():
    def edition(year):
        rows = [[f"Arrests by town, {year}"], [], ["Town", "Theft", f"{year} population"]]
        rows += [["Avel", 12, 9100], ["Crag", 30, 41200], ["Dune", 7, 1530]]
        return [(each["measure"], each["dimensions"]) for each in figures(workbook(rows)).values()]

    assert edition(2021) == edition(2022) != []


def test_columns_in_alphabetical_order_are_no_measures():
    towns = ["Avel", "Brig", "Crag", "Dune", "Elm", "Fen", "Glen"]
    items = enumerate(["Taxes", "Fees", "Grants"], 3)
    rows = [[item, *(n * 131 + at * at * 17 for at in range(7))] for n, item in items]
    figure = figures(workbook([["(Thousands of euros)", *towns], [], ["!Income"], *rows]))["D5"]
    assert (figure["measure"], figure["dimensions"]) == ("Income / Fees", {"column": "Crag"})


def test_the_first_section_under_a_header_heads_no_column():
    rows = [["Visits"], [], ["Town", "Museums", "Parks"]]
    for n, sex in enumerate(["Men", "Women"], 1):
        rows += [[None, sex], ["Avel", 12 * n, 95], ["Crag", 30, 41 * n], ["Dune", 7, 15]]
    found = figures(workbook(rows, merges=["B4:C4", "B8:C8"]))
    assert found["B5"]["dimensions"] == {"Town": "Avel", "sex": "Men", "column": "Museums"}
    assert found["B9"]["dimensions"] == {"Town": "Avel", "sex": "Women", "column": "Museums"}


def test_a_sentence_gives_only_its_unit():
    rows = [["Town budgets"], ["(Dollar amounts are in thousands)"], [], ["Town", "Roads", "Parks"]]
    rows += [["Avel", 1200, 950], ["Crag", 3010, 415], ["Dune", 770, 15]]
    figure = figures(workbook(rows))["B5"]
    assert (figure["unit"], figure["amount"]) == ("Dollar, thousands", 1_200_000)


@pytest.mark.parametrize(
    ("name", "link", "measure"),
    [
        ("harbour_dues_2023.csv", "", "harbour dues"),
        ("t7.csv", "Harbour dues, 2023", "Harbour dues"),
        ("harbour-dues.csv", "Download CSV", "harbour dues"),
        ("data_a8f3c.csv", "", None),
        ("Texas.csv", "", None),
    ],
)
def test_the_link_or_the_file_names_a_measure_that_nothing_else_does(name, link, measure):
    text = "town,2022,2023\nAvel,120,95\nCrag,304,417\n"
    assert figures(text, "csv", name=name, link_text=link)["B2"]["measure"] == measure


def test_the_sum_of_the_sexes_says_what_they_count():
    text = "Town,Residents,Men,Women,Homes\nAvel,250,120,130,99\nCrag,721,304,417,310\n"
    assert [observation(each)[:2] for each in figures(text, "csv").values()][:4] == [
        ("Residents", {"Town": "Avel"}),
        ("Residents", {"Town": "Avel", "sex": "Men"}),
        ("Residents", {"Town": "Avel", "sex": "Women"}),
        ("Homes", {"Town": "Avel"}),
    ]


def test_a_code_for_the_sum_of_the_sexes_is_no_sex():
    rows = [["Residents by town"], [], ["Town", "POP21", "Men", "Women"]]
    rows += [["Avel", 250, 120, 130], ["Crag", 721, 304, 417], ["Dune", 95, 45, 50]]
    assert observation(figures(workbook(rows))["B4"])[:2] == ("Residents", {"Town": "Avel"})


def test_a_caption_of_months_and_a_broken_heading_make_no_dimension():
    rows = [["Sterbefälle 2021"], [], ["Alter von ... bis", "Monate", None, None, "Insgesamt"]]
    rows.append(["unter ... Jahren", "Januar", "Februar", "März"])
    rows += [[age, 31 * n, 40, 52, 92 + 31 * n] for n, age in enumerate(["0-30", "30-60"], 1)]
    found = figures(workbook(rows, merges=["B3:D3", "E3:E4"]))
    assert found["C5"]["dimensions"] == {"Alter von ... bis unter ... Jahren": "0-30"}


def test_a_number_fills_the_blank_of_its_heading():
    rows = [["Life expectancy"], [], ["Town", "Aged ... years"], [None, 0, 20, 65]]
    rows += [["Avel", 79.6, 60.1, 18.2], ["Crag", 80.4, 61.3, 19.5], ["Dune", 78.2, 59.7, 17.1]]
    found = figures(workbook(rows, merges=["A3:A4", "B3:D3"]))
    assert found["D5"]["dimensions"] == {"Town": "Avel", "age": "Aged 65 years"}


def test_a_key_that_sorts_the_periods_is_no_dimension_and_no_unit():
    rows = [["Antal dödsfall per dag"], [], ["Datum", "År", None, "Sort"], [None, 2019, 2020]]
    rows += [
        [f"{day} januari", 200 + day * 37 % 50, 290 - day**2, f"1{day:02}"] for day in range(1, 13)
    ]
    figure = figures(workbook(rows, merges=["A3:A4", "B3:C3", "D3:D4"]))["C6"]
    assert (figure["dimensions"], figure["unit"], figure["period"]) == ({}, None, "2020-01-02")


def test_headers_that_differ_by_a_month_are_one_measure_though_one_is_empty():
    text = "Town,Rent - March,Rent - June,Born in May\nAvel,510.5,...,12\nCrag,620.5,...,31\n"
    found = figures(text, "csv", name="rents 2023.csv")
    assert observation(found["B2"]) == ("Rent", {"Town": "Avel"}, "2023-03", 510.5)
    assert observation(found["C2"]) == ("Rent", {"Town": "Avel"}, "2023-06", None)
    assert observation(found["D2"]) == ("Born in May", {"Town": "Avel"}, "2023", 12)


@pytest.mark.parametrize(("name", "period"), [("crime2013.csv", "2013"), ("crime2014.csv", None)])
def test_a_year_in_one_header_dates_the_others_if_the_file_has_it_too(name, period):
    text = "Town,Cases 2013,Attempts,Solved\nAvel,510,31,220\nCrag,1620,94,731\n"
    assert figures(text, "csv", name=name)["C2"]["period"] == period


def test_a_language_with_no_file_lends_the_sign_of_its_money():
    text = "Provinsi,Upah (Rp),Jumlah (ribu)\nAceh,579227,806.8\nBali,485022,205.6\n"
    assert figures(text, "csv")["B2"]["unit"] == "Rp"


def test_a_caption_of_periods_is_no_part_of_their_total():
    rows = [["Visits, 2021"], [], ["Ticket", "Month"], [None, "January", "February", "Total"]]
    rows += [["Full", 120, 95, 215], ["Free", 304, 417, 721], ["Child", 45, 50, 95]]
    found = figures(workbook(rows, merges=["A3:A4", "B3:D3"]))
    assert found["D5"]["dimensions"] == {"Ticket": "Full", "column": "Total"}


def test_a_column_of_footnote_marks_is_no_dimension():
    rows = [["Spending"], [], ["Fund", "Notes", 2020, 2021], ["Roads", "4", 10.5, 11.5]]
    rows += [["Parks", None, 20.5, 22.5], ["Schools", "§¶ 7", 31.5, 35.5]]
    assert figures(workbook(rows))["C6"]["dimensions"] == {"Fund": "Schools"}


@pytest.mark.parametrize(("last", "extra"), [("Oats", {}), ("Rye", {"Order": "1"})])
def test_a_sort_key_is_a_dimension_only_where_it_tells_rows_apart(last, extra):
    found = figures(f"Order,Crop,Yield\n1,Rye,5.5\n2,Maize,9.1\n3,{last},4.2\n", "csv")
    assert found["C2"]["dimensions"] == {"Crop": "Rye", **extra}


def test_shares_of_different_things_keep_their_headings():
    text = "School,Percent of boys who passed,Percent of girls who passed\n"
    text += "Avel,51.5,61\nCrag,62.5,71\n"
    found = figures(text, "csv")
    assert found["C2"]["measure"] == "Percent of girls who passed"
    assert found["C2"]["unit_kind"] == "percent"


def test_constant_prices_of_a_financial_year_are_a_unit():
    text = "Grade,Current dollars,Constant 2018-19 dollars\nClerk,510.5,610.5\nJudge,920.5,991.5\n"
    assert figures(text, "csv")["C2"]["unit"] == "Constant 2018-19 dollars"


def test_a_lone_later_month_and_a_table_number_say_nothing_of_the_figures():
    rows = [["!Ferry crossings by route - 2018"], ["!T4.1.2"], ["!June 2020"], []]
    rows += [["Route", "Cars", "Vans"], ["Inner", 510, 31], ["Outer", 1620, 94]]
    found = figures(workbook(rows))["B6"]
    assert (found["period"], found["doubt"]) == ("2018", None)
    assert "subtitle" not in found["dimensions"]


def test_a_cover_sheet_dates_an_undated_table_with_a_doubt():
    def cover(book):
        book.create_sheet("Cover", 0)["A1"] = "Farm census 2016"

    rows = [["Crop", "Farms"], ["Rye", 510], ["Oats", 1620], ["Maize", 77]]
    found = figures(workbook(rows, edit=cover))["B2"]
    assert found["period"] == "2016"
    assert "cover sheet" in found["doubt"]


def test_among_periods_only_a_change_is_a_member():
    periods = ["2015", "2016", "Change % 2016/2015"]
    lines = [
        f"{crop},{when},{7.5 + at}" for crop in ("Rye", "Oats") for at, when in enumerate(periods)
    ]
    found = figures("\n".join(["Crop,Period,Value", *lines]), "csv")
    assert found["C3"]["dimensions"] == {"Crop": "Rye"}
    assert found["C4"]["dimensions"] == {"Crop": "Rye", "Period": periods[2]}


def test_headers_that_differ_by_a_year_are_one_measure():
    text = "Museum,Visits 2021,Tours 2021,Visits 2020\nAvel,5105,12,4170\nCrag,620,31,588\n"
    found = figures(text, "csv")
    assert observation(found["B2"]) == ("Visits", {"Museum": "Avel"}, "2021", 5105)
    assert observation(found["D2"]) == ("Visits", {"Museum": "Avel"}, "2020", 4170)
    assert found["D2"]["labels"] == ["Avel", "Visits 2020"]
