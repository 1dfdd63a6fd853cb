"""Periods that a bare year would hide: months in titles and other languages, and packed years."""

import pytest
from babel import Locale

from tests.tables.helpers import figures, workbook

BODY = [["North", 410, 452, 10.2], ["South", 380, 361, -5.0], ["East", 275, 301, 9.5]]


def under(*lines, header=(2018, 2019, 2020), sheet="Sheet"):
    rows = [*([line] for line in lines), ["Region", *header], *BODY]
    found = figures(workbook(rows, edit=lambda book: setattr(book.active, "title", sheet)))
    return [found[f"{column}{len(rows)}"] for column in "BCD"]


def periods(found):
    return [each["period"] for each in found]


@pytest.mark.parametrize(
    ("code", "width"),
    [("ro", "wide"), ("nb", "wide"), ("hr", "abbreviated"), ("vi", "wide"), ("hi", "wide")],
)
def test_a_run_of_months_is_read_in_any_language(code, width):
    names = Locale(code).months["stand-alone"][width]
    text = ",2020,2021\n" + "".join(f"{names[n]},{n * 7}.5,{n * n}.5\n" for n in range(1, 13))
    found = figures(text, "csv")
    assert periods(found[f"B{n + 1}"] for n in range(1, 13)) == [
        f"2020-{n:02}" for n in range(1, 13)
    ]


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("Month: December", "2018-12"),
        ("Period: January-September", "2018-01/2018-09"),
        ("September", "2018-09"),
    ],
)
def test_a_stated_part_narrows_each_year(line, first):
    figure = under("!Arrivals by region", line)[0]
    assert (figure["period"], figure["doubt"]) == (first, None)


@pytest.mark.parametrize(
    ("title", "sheet"), [("!Arrivals in September", "Sheet"), ("!Arrivals", "September")]
)
def test_a_month_that_may_narrow_the_years_brings_a_doubt(title, sheet):
    assert "September" in under(title, sheet=sheet)[0]["doubt"]


def test_two_years_that_are_compared_have_the_later():
    found = under("!Arrivals", header=(2018, 2019, "2019/2018"))
    assert periods(found) == ["2018", "2019", "2019"]
    assert not any(each["doubt"] for each in found)


def test_two_years_alone_are_a_financial_year_and_doubted_if_they_run_back():
    onward = under("!Pupils", header=("2016/2017", "2017/2018", "2018/2019"))[0]
    back = under("!Pupils", header=("2017/2016", "2018/2017", "2019/2018"))[0]
    assert (onward["period"], onward["doubt"]) == ("2016/17", None)
    assert "compare two years" in back["doubt"]


def test_dates_among_words_outrank_the_span_of_the_title():
    days = ["30 June 2021 (Q1)", "30 September 2021 (Q2)", "31 December 2021 (Q3)"]
    rows = [[f"As at {day}", *row[1:3]] for day, row in zip(days, BODY, strict=True)]
    title = ["!Tenants, April to December 2021"]
    assert figures(workbook([title, ["Town", "Old", "Young"], *rows]))["B4"]["period"] == (
        "2021-09-30"
    )


@pytest.mark.parametrize(
    ("labels", "first"),
    [
        (["201011", "201112", "201213"], "2010/11"),
        (["201617"] * 3, "2016/17"),
        (["20162017", "20172018", "20182019"], "2016/17"),
        (["201112", "201201", "201202"], "2011-12"),
    ],
)
def test_a_financial_year_may_be_packed(labels, first):
    rows = (f"{label},{row[0]},{row[1]}\n" for label, row in zip(labels, BODY, strict=True))
    assert figures("time_period,region,pupils\n" + "".join(rows), "csv")["C2"]["period"] == first


def test_a_packed_month_after_the_figures_is_none():
    rows = [[*row[:3], 202505] for row in BODY]
    found = figures(workbook([["Region", "Men", "Women", "Year-month"], *rows]))
    assert "D2" not in found
    assert found["B2"]["period"] == "2025-05"


def test_each_table_of_a_sheet_has_its_own_stated_part():
    def table(line):
        return [["!Arrivals by region"], [None, line], ["!Region", 2018, 2019, 2020], *BODY, [], []]

    found = figures(workbook([*table("Month: May"), *table("Period: January-May")]))
    assert periods([found["B4"], found["B12"]]) == ["2018-05", "2018-01/2018-05"]


def test_a_year_may_be_broken_over_two_lines_of_a_title():
    found = under("!地域別の出荷量（平成", "!28年中）", header=("米", "麦", "豆"))
    assert found[0]["period"] == "2016"
