"""Periods, read by the line and from the text around a table."""

import calendar
import datetime
import json
import random
from dataclasses import replace
from itertools import product

import pytest

from tests.tables.helpers import ORIGIN, document, figures, workbook
from warehouse_crawler import tables
from warehouse_crawler.core import unfold
from warehouse_crawler.language import language_of
from warehouse_crawler.language.periods import period_in
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.dating.around import table_period
from warehouse_crawler.tables.dating.axes import AxisPeriods
from warehouse_crawler.tables.dating.dated import dated
from warehouse_crawler.tables.labels import read_label

N = None
ROUNDS = 150
MONTHS = list(calendar.month_abbr)[1:]


def amounts(row, count=2):
    return [1000.5 + (row * 37 + col * 101) ** 2 % 613 for col in range(count)]


def down(title, heads, labels):
    """Read a table whose rows have these labels, and return the figures of its last column."""
    labels = [each if isinstance(each, tuple) else (each,) for each in labels]
    body = [[*each, *amounts(at)] for at, each in enumerate(labels)]
    found = figures(workbook([[f"!{title}"], [], [*heads, "Exports", "Imports"], *body]))
    return [found[f"{'ABCDE'[len(heads) + 1]}{4 + at}"] for at in range(len(labels))]


def across(title, headers, stubs=("North", "South", "East")):
    """Read a table under these header rows, and return the figures of its first row."""
    width = len(headers[-1]) - 1
    body = [[stub, *amounts(at, width)] for at, stub in enumerate(stubs)]
    found = figures(workbook([[f"!{title}"], [], *headers, *body]))
    return [found[f"{chr(ord('B') + at)}{3 + len(headers)}"] for at in range(width)]


def periods(found):
    return [each["period"] for each in found]


def bounds(figure):
    return figure["period"], figure["period_start"], figure["period_end"]


@pytest.mark.parametrize(
    ("code", "text", "period", "start", "end"),
    [
        ("en", "January to March 2023", "2023-Q1", "2023-01-01", "2023-03-31"),
        ("en", "Feb-Apr 2020", "2020-02/2020-04", "2020-02-01", "2020-04-30"),
        ("en", "Nov-Jan 2020", "2019-11/2020-01", "2019-11-01", "2020-01-31"),
        ("en", "April 2019 to March 2020", "2019/20", "2019-04-01", "2020-03-31"),
        ("en", "Year ended 30 June 2019", "2018/19", "2018-07-01", "2019-06-30"),
        ("en", "Year to 5 April 2019", "2018/19", "2018-04-06", "2019-04-05"),
        ("en", "Year ending December 2019", "2019", "2019-01-01", "2019-12-31"),
        ("en", "Three months to June 2021", "2021-Q2", "2021-04-01", "2021-06-30"),
        ("en", "Week ending 17 April 2020", "2020-04-17", "2020-04-11", "2020-04-17"),
        ("en", "Week 1 to 27, 2020", "2020-W01/2020-W27", "2019-12-30", "2020-07-05"),
        ("en", "2020-D045", "2020-02-14", "2020-02-14", "2020-02-14"),
        ("en", "2015-01-01/P5Y", "2015/2019", "2015-01-01", "2019-12-31"),
        ("en", "2015-04-01/P3M", "2015-Q2", "2015-04-01", "2015-06-30"),
        ("en", "2016/17 to 2018/19", "2016/2019", "2016-01-01", "2019-12-31"),
        ("en", "1Q20", "2020-Q1", "2020-01-01", "2020-03-31"),
        ("en", "Pupils (ISCED 2011), 2023", "2023", "2023-01-01", "2023-12-31"),
        ("de", "Januar bis Juni 2022", "2022-S1", "2022-01-01", "2022-06-30"),
        ("de", "Umsatz 2021 gegenüber 2020", "2021", "2021-01-01", "2021-12-31"),
        ("fr", "03/04/2023", "2023-04-03", "2023-04-03", "2023-04-03"),
        ("nl", "2020KW02", "2020-Q2", "2020-04-01", "2020-06-30"),
        ("nl", "2020MM02", "2020-02", "2020-02-01", "2020-02-29"),
        ("da", "2020U16", "2020-W16", "2020-04-13", "2020-04-19"),
        ("pl", "Stan w dniu 31 XII 2020 r.", "2020-12-31", "2020-12-31", "2020-12-31"),
        ("ja", "令和2年4～6月", "2020-Q2", "2020-04-01", "2020-06-30"),
        ("sv", "1 januari - 31 december 2023", "2023", "2023-01-01", "2023-12-31"),
    ],
)
def test_a_text_gives_a_period_and_its_days(code, text, period, start, end):
    found = period_in(text, "", language_of(code))
    assert (str(found), str(found.span.start), str(found.span.end)) == (period, start, end)


def test_year_month_and_day_in_three_columns():
    days = [(2018, month, day) for month in (1, 2) for day in range(1, 29)]
    assert down("Trade", ["Year", "Month", "Day"], days)[30]["period"] == "2018-02-03"


def test_quarters_are_known_by_their_cycle_under_each_year():
    found = across("Trade", [[N, 2020, N, N, N, 2021, N, N, N], [N, *["I", "II", "III", "IV"] * 2]])
    assert periods(found)[3:5] == ["2020-Q4", "2021-Q1"]


def test_classes_that_nothing_calls_quarters_are_none():
    found = down("Trade in 2020", ["Zone"], ["I", "II", "III", "IV"])
    assert set(periods(found)) == {"2020"}


def test_a_year_written_amid_its_months():
    rows = [(year if m == "Jun" else N, m) for year in (2019, 2020) for m in MONTHS]
    wanted = [f"{year}-{month:02}" for year in (2019, 2020) for month in range(1, 13)]
    assert periods(down("Trade", ["Year", "Month"], rows)) == wanted


def test_a_year_written_once():
    found = down("Trade", ["Month"], ["Nov 2019", "Dec", "Jan", "Feb"])
    assert periods(found) == ["2019-11", "2019-12", "2020-01", "2020-02"]


def test_the_months_of_a_financial_year():
    found = across("Trade, 2022/23", [["Region", *MONTHS[3:], *MONTHS[:3], "Total"]])
    assert periods(found)[8:] == ["2022-12", "2023-01", "2023-02", "2023-03", "2022/23"]


def test_short_years_continue_those_in_full():
    found = down("貿易の推移", ["年次"], ["平成29年", "30", "令和元年", "2", "3"])
    assert periods(found) == ["2017", "2018", "2019", "2020", "2021"]


@pytest.mark.parametrize(("step", "second"), [(1, "2015-02"), (3, "2015-Q2"), (12, "2016")])
def test_dates_stand_for_the_periods_that_they_open(step, second):
    dates = [datetime.date(2015 + n // 12, n % 12 + 1, 1) for n in range(0, 8 * step, step)]
    assert down("Trade", ["Date"], dates)[1]["period"] == second


def test_a_sample_of_every_third_month_is_not_quarterly():
    dates = [datetime.date(1950 + n // 12, n % 12 + 1, 1) for n in range(900)]
    assert periods(down("Trade", ["Date"], dates))[:2] == ["1950-01", "1950-02"]


def test_a_week_ends_on_its_stated_day():
    ends = [datetime.date(2020, 1, 3) + datetime.timedelta(7 * n) for n in range(5)]
    rows = [(f"Week {n}", end) for n, end in enumerate(ends, 1)]
    first = down("Trade", ["Week", "Week ended"], rows)[0]
    assert bounds(first) == ("2020-W01", "2019-12-28", "2020-01-03")


@pytest.mark.parametrize(
    ("title", "start", "end"),
    [
        ("Trade, years ended 30 June", "2018-07-01", "2019-06-30"),
        ("Stocks at 31 December", "2019-12-31", "2019-12-31"),
    ],
)
def test_the_title_says_which_days_a_year_stands_for(title, start, end):
    assert bounds(down(title, ["Year"], [2019, 2020, 2021])[0]) == ("2019", start, end)


def test_a_change_is_of_the_latest_period_beside_it():
    found = across("Trade", [["Region", 2019, 2020, 2021, "Change on previous year"]])
    assert (found[-1]["period"], found[-1]["doubt"]) == ("2021", None)


def test_a_period_out_of_step_is_doubted():
    found = down("Trade", ["Year"], [2011, 2012, 2013, 2041, 2015, 2016])
    assert [bool(each["doubt"]) for each in found] == [False, False, False, True, False, False]


@pytest.mark.parametrize(
    ("title", "name", "link", "period", "is_doubted"),
    [
        ("Trade", "trade2019.xlsx", "", "2019", True),
        ("Trade", "trade2019.xlsx", "Trade in 2019", "2019", False),
        ("Trade", "trade-2020-06-29.xlsx", "", None, False),
        ("Trade in 2018", "trade2019.xlsx", "", "2018", False),
        ("Trade, 1990-2020", "trade.xlsx", "", "1990/2020", True),
    ],
)
def test_the_names_that_lead_to_a_table_date_it_last(title, name, link, period, is_doubted):
    rows = [[region, *amounts(at)] for at, region in enumerate(("North", "South", "East"))]
    content = workbook([[f"!{title}"], [], ["Region", "Exports", "Imports"], *rows])
    (found,) = tables.extract(replace(document(content), name=name, link_text=link), "xlsx")
    figure = next(iter(unfold.figures(ORIGIN, found.relation, found.batches)))
    assert (figure["period"], bool(figure["doubt"])) == (period, is_doubted)


def test_a_cube_joins_a_year_and_a_bare_month():
    cube = {
        "version": "2.0",
        "class": "dataset",
        "id": ["year", "month"],
        "size": [1, 2],
        "dimension": {
            "year": {"category": {"index": ["2020"]}},
            "month": {"category": {"index": ["1", "2"]}},
        },
        "value": [5, 6],
    }
    (found,) = tables.extract(document(json.dumps(cube).encode()), "json")
    last = list(unfold.figures(ORIGIN, found.relation, found.batches))[-1]
    assert bounds(last) == ("2020-02", "2020-02-01", "2020-02-29")


def test_classes_of_years_are_no_periods():
    classes = ["Before 1919", "1919-1945", "1946-1970", "1971-1990"]
    assert set(periods(down("Dwellings in 2020", ["Dwelling"], classes))) == {"2020"}


def test_a_year_of_birth_dates_a_figure_only_if_nothing_else_does():
    rows = [("Men", 1990), (N, 1991), (N, 1992), ("Women", 1990), (N, 1991), (N, 1992)]
    assert set(periods(down("Traders in 2020", ["Sex", "Year of birth"], rows))) == {"2020"}
    first = down("Traders", ["Sex", "Year of birth"], rows)[0]
    assert (first["period"], bool(first["doubt"])) == ("1990", True)


def test_a_quarter_of_a_financial_year_is_doubted():
    first = down("Trade", ["Quarter"], [f"Q{n} 2019/20" for n in (1, 2, 3, 4)])[0]
    assert first["period"] == "2019/20"
    assert "which year" in first["doubt"]


def test_roman_numerals_past_four_make_a_line_of_months():
    found = down("Handel", ["Okres"], ["II 2020", "III 2020", "IV 2020", "V 2020"])
    assert periods(found) == ["2020-02", "2020-03", "2020-04", "2020-05"]


def test_any_labels_give_a_period_with_its_days_or_none():
    pieces = """2019 2020 2019/20 1990-1995 Jan Dec Feb-Apr Nov-Jan Q1 Q4 1 2 12 31 53 96 IV XII
    30.02. 2020-W53 2020-02-30 29-Feb 31/12/19 H2 Total Change 平成30年 2年 5月 202013 ending"""
    names = ["Year", "Month", "Day", "Week", "Week ended", "Year ended 29 February", "Date", "Area"]
    chance, pieces = random.Random(1), pieces.split()

    def text():
        return " ".join(chance.choices(pieces, k=chance.choice((1, 1, 1, 2, 3))))

    def side():
        heads = list(enumerate(chance.choices(names, k=2)))
        rows = ([read_label(text(), context)._replace(line=n, name=name) for n, name in heads]
                for _ in range(6))  # fmt: skip
        return AxisPeriods(list(rows), context).dated

    for _ in range(ROUNDS):
        context = Context([{"kind": "title", "text": f"Trade {text()}", "place": "A1"}], text())
        for row, column in product(side(), side()):
            period, start, end, doubt = dated(row, column, table_period(context))
            assert not period or (start <= end if start else doubt), (row, column)


@pytest.mark.parametrize(
    ("labels", "last"),
    [
        ([f"{year}/{n}" for year in (2019, 2020) for n in (1, 2, 3, 4)], "2020-Q4"),
        ([f"{year}{n:02}" for year in (2019, 2020) for n in range(1, 13)], "2020-12"),
        (["2001/2", "2002/3", "2003/4"], "2003/04"),
    ],
)
def test_the_cycle_tells_what_follows_a_year(labels, last):
    assert down("Trade", ["Period"], labels)[-1]["period"] == last


def test_months_that_are_not_understood_bring_a_doubt():
    rows = [(year, month) for year in (2019, 2020) for month in ("tammi", "helmi", "maalis")]
    first = down("Trade", ["Year", "Month"], rows)[0]
    assert first["period"] == "2019"
    assert "not understood" in first["doubt"]


def test_the_census_that_an_estimate_rests_on_dates_nothing():
    assert str(period_in("令和3年8月1日現在 (令和2年国勢調査を基準とした推計)")) == "2021-08-01"


def test_short_years_are_of_the_era_that_the_title_names():
    found = across(
        "歳入の推移 (平成23年度まで)", [["区分", "21年度", "22年度", "23年度"]], "市町村"
    )
    assert periods(found) == ["2009", "2010", "2011"]


def test_a_row_of_week_numbers_does_not_merely_number_the_columns():
    ends = [datetime.date(2020, 1, 3) + datetime.timedelta(7 * n) for n in range(6)]
    found = across("Deaths", [["Week number", *range(1, 7)], ["Week ended", *ends]])
    assert bounds(found[1]) == ("2020-W02", "2020-01-04", "2020-01-10")


@pytest.mark.parametrize(
    ("title", "label", "period", "doubted"),
    [
        ("Beds in October to December 2019", "December 2019", "2019-Q4", False),
        ("Beds in 2019", "December 2019", "2019-12", False),
        ("Beds in 2020", "2000", "2000", True),
    ],
)
def test_one_period_on_every_row_is_held_against_the_title(title, label, period, doubted):
    rows = "".join(f"{label},{town},{n}.5\n" for n, town in enumerate(("Avel", "Crag", "Quay"), 7))
    figure = figures(f"{title}\n\nPeriod,Town,Beds\n{rows}", "csv")["C4"]
    assert (figure["period"], bool(figure["doubt"])) == (period, doubted)


def test_an_era_after_the_number_of_a_table():
    assert str(period_in("６ 令和４年産の収穫量")) == "2022"


def records(heads, rows, title=""):
    """Read a CSV with these label columns, and return its figures in order."""
    lines = [",".join(map(str, (*row, amounts(at)[0]))) for at, row in enumerate(rows)]
    found = figures("\n".join([*([title, ""] if title else []), f"{heads},Exports", *lines]), "csv")
    return [each for each in found.values() if each["value"] >= 1000 and each["value"] % 1]


@pytest.mark.parametrize(("step", "period"), [(2, "2019"), (1, "2019-W02")])
def test_an_abbreviation_heads_weeks_only_if_they_follow_each_other(step, period):
    found = down("Trade in 2019", ["WK"], [f"{n:02}" for n in range(2, 20, step)])
    assert found[0]["period"] == period


def test_weeks_under_an_unknown_heading_are_known_by_the_turn_of_the_year():
    weeks = [(2020, n) for n in range(10, 54)] + [(2021, n) for n in range(1, 20)]
    assert periods(records("Year,RW", weeks))[43:45] == ["2020-W53", "2021-W01"]


def test_twelve_numbers_in_each_year_may_be_months():
    first = records("Year,Kk", product((2019, 2020), range(1, 13)))[0]
    assert (first["period"], "not understood" in first["doubt"]) == ("2019", True)


@pytest.mark.parametrize(
    ("title", "period", "is_doubted"),
    [("Trade to 2023", "2018", False), ("Pupils in 2010", "2010", True)],
)
def test_short_years_need_a_year_in_full_that_agrees(title, period, is_doubted):
    first = down(title, ["Year"], [str(n) for n in range(18, 24)])[0]
    assert (first["period"], bool(first["doubt"])) == (period, is_doubted)


@pytest.mark.parametrize(
    ("title", "period", "is_doubted"),
    [
        ("Trade in 2021 (declared in 2022)", "2021", False),
        ("Trade of 2021 declared in 2022", "2021/22", True),
        ("Trade, July 2021 to March 2022", "2021-07/2022-03", False),
    ],
)
def test_two_dates_are_a_span_only_if_they_are_joined(title, period, is_doubted):
    first = down(title, ["Region"], ["North", "South", "East"])[0]
    assert (first["period"], bool(first["doubt"])) == (period, is_doubted)


@pytest.mark.parametrize(
    "labels",
    [
        ["Q1", "Q2", "Q3", "Q4", "Q5"],
        ["Q1", "Median", "Q3"],
        ["March", "Ely", "Soham", "Wisbech", "Chatteris", "Ramsey"],
        ["2011", "1011", "3011", "4120"],
    ],
)
def test_labels_that_look_like_periods_only_when_alone(labels):
    assert set(periods(down("Trade in 2020", ["Class"], labels))) == {"2020"}


@pytest.mark.parametrize(
    ("title", "period", "is_doubted"),
    [
        ("Trade, January to May 2020", "2019-01/2019-05", True),
        ("Trade, January to May 2019 and 2020", "2019-01/2019-05", True),
        ("Trade in the first quarter", "2019-Q1", False),
        ("Trade in years from April to March", "2019", False),
        ("Marco regulatorio", "2019", False),
    ],
)
def test_the_months_that_a_title_names_are_those_of_each_year(title, period, is_doubted):
    first = across(title, [["Region", 2019, 2020]])[0]
    assert (first["period"], bool(first["doubt"])) == (period, is_doubted)


def test_dates_whose_order_is_unknown_bring_a_doubt():
    first = records("Date", [("01/02/2020",), ("05/03/2020",), ("04/06/2020",)])[0]
    assert (first["period"], bool(first["doubt"])) == ("2020", True)


def test_packed_months_are_known_by_the_year_in_the_title():
    rows = product((202001, 202002, 202003), ("North", "South"))
    assert records("Ref,Region", rows, "Trade in 2020")[0]["period"] == "2020-01"


def test_a_year_that_one_row_mentions_is_held_against_the_title():
    headers = [["Fund", "Sea", N, "Air", N], [N, *["Exports", "Imports"] * 2]]
    first = across("Trade in 2020", headers, ["Expo 2015 fund", "Roads", "Rail", "Ports"])[0]
    assert "only mentions 2015" in first["doubt"]


def test_labels_after_a_series_may_detail_its_last_period():
    last = across("Trade", [[N, "2018/19", "2019/20", "2020/21", "By sea"]])[-1]
    assert (last["period"], bool(last["doubt"])) == ("2020/21", True)


def test_two_columns_of_dates_bring_a_doubt():
    rows = [(2010 + n, 2012 + n, "North") for n in range(5)]
    assert "Claim year" in records("Loss year,Claim year,Region", rows)[0]["doubt"]


@pytest.mark.parametrize(
    ("code", "text", "period"),
    [
        ("es", "Base oct 2013-sep 2014=100", ""),
        ("en", "Prices in 2020 (2015 Q1=100)", "2020"),
        ("es", "Comercio desde 2010 hasta 2012", "2010/2012"),
        ("de", "Handel ab 2010", ""),
        ("es", "Gasto del Decreto 34/2019", ""),
    ],
)
def test_bases_and_open_ends_date_nothing(code, text, period):
    assert str(period_in(text, "", language_of(code))) == period


@pytest.mark.parametrize(
    ("texts", "period"),
    [
        (["Trade in 2019", "March 2021"], "2021-03"),
        (["Trade", "10 March 2021"], "2021-03-10"),
        (["Impfungen", "Datenstand: 09.12.21, 08:00 Uhr"], "2021-12-09"),
    ],
)
def test_a_date_that_may_be_that_of_publication_is_doubted(texts, period):
    found = table_period(Context([{"kind": "title", "text": t, "place": None} for t in texts]))
    assert (str(found.period), bool(found.doubt)) == (period, True)


def test_a_label_that_follows_each_period_shares_it():
    found = across("Trade in 2021", [["Region", "Jan", "Rank", "Feb", "Rank", "Mar", "Rank"]])
    assert periods(found)[1::2] == ["2021-01", "2021-02", "2021-03"]


def test_bare_records_are_dated_by_their_file():
    content = b"Region,Exports\nNorth,10.5\nSouth,20.5\nEast,31.5\n"
    (found,) = tables.extract(replace(document(content), name="trade-2019.csv"), "csv")
    figure = next(iter(unfold.figures(ORIGIN, found.relation, found.batches)))
    assert (figure["period"], figure["doubt"]) == ("2019", None)


def test_the_date_of_an_export_dates_no_figure():
    rows = "".join(f"{town},{n}.5,2026-06-02\n" for n, town in enumerate(("Avel", "Crag"), 7))
    figure = figures(f"Beds in 2024\n\nTown,Beds,Export date\n{rows}", "csv")["B4"]
    assert figure["period"] == "2024"


@pytest.mark.parametrize(
    ("title", "wanted"), [("Energy use", "2019"), ("Loans outstanding", "2019-12-31")]
)
def test_last_days_of_years_stand_for_the_years_unless_they_date_a_stock(title, wanted):
    found = down(title, ["Period end"], [datetime.date(year, 12, 31) for year in range(2019, 2023)])
    assert found[0]["period"] == wanted


@pytest.mark.parametrize(
    ("title", "form", "is_doubted"),
    [
        ("Trade", "FY2023 Q{}", True),
        ("Trade", "Q{} FY23", True),
        ("Trade in fiscal year 2023", "Q{}", True),
        ("Fiscal balance in 2023", "Q{}", False),
    ],
)
def test_a_quarter_of_a_financial_year_has_a_doubt(title, form, is_doubted):
    first = down(title, ["Quarter"], [form.format(n) for n in range(1, 5)])[0]
    assert first["period"] == "2023-Q1"
    assert ("financial year" in (first["doubt"] or "")) == is_doubted


def test_records_with_a_column_of_fiscal_years_have_doubtful_quarters():
    rows = [f"{y},Q{q},{amounts(y + q)[0]}" for y in (2022, 2023) for q in range(1, 5)]
    found = figures("\n".join(["fiscal_year,quarter,value", *rows]), "csv")
    assert "financial year" in found["C2"]["doubt"]


@pytest.mark.parametrize(("name", "wanted"), [("aid-202301.csv", "2023-01"), ("aid-201112.csv", N)])
def test_a_month_is_packed_into_the_name_of_a_file(name, wanted):
    found = figures("Region,Amount\nNorth,12.5\nSouth,14.5\nEast,19.5", "csv", name=name)
    assert found["B2"]["period"] == wanted


def test_a_column_of_periods_may_hold_their_change():
    labels = ("January-March 2015", "January-March 2016", "Change % 2016/2015")
    rows = [
        f"{place},{label},{amounts(at)[0] / (100 if '%' in label else 1)}"
        for at, (place, label) in enumerate(product(("North", "South", "East"), labels))
    ]
    found = figures("\n".join(["Region,Compared,Total", *rows]), "csv", name="thefts_2016.csv")
    assert periods(found[f"C{n}"] for n in (2, 3, 4)) == ["2015-Q1", "2016-Q1", "2016-Q1"]
    assert [found[cell]["unit_kind"] for cell in ("C3", "C4")] == [N, "percent"]


@pytest.mark.parametrize("stub", ["Asthma (ICD-10 v 2013)", "Floods of 10 May 2013"])
@pytest.mark.parametrize("gap", [[], [N]])
def test_numbered_weeks_keep_their_own_days(stub, gap):
    ends = [datetime.date(2015, 1, 2) + datetime.timedelta(7 * n) for n in range(8)]
    header = [["Week number", *gap, *range(1, 9)], ["Week ended", *gap, *ends], []]
    body = [[*gap, each, *amounts(at, 8)] for at, each in enumerate((stub, "Falls", "Burns"))]
    found = figures(workbook([["!Weekly admissions"], [], *header, *body]))
    assert bounds(found["C6" if gap else "B6"]) == ("2015-W01", "2014-12-27", "2015-01-02")


@pytest.mark.parametrize("total", [("1 to 8", "Year to date"), ("Weeks", "1 to 8")])
def test_a_total_of_weeks_has_their_days_and_is_not_the_last_week(total):
    ends = [datetime.date(2015, 1, 2) + datetime.timedelta(7 * n) for n in range(8)]
    header = [["Week number", *range(1, 9), total[0]], ["Week ended", *ends, total[1]]]
    body = [[each, *amounts(at, 9)] for at, each in enumerate(("Cuts", "Falls", "Burns"))]
    found = figures(workbook([["!Weekly admissions"], [], *header, *body]))
    assert bounds(found["J5"]) == ("2015-W01/2015-W08", "2014-12-27", "2015-02-20")


@pytest.mark.parametrize(
    ("title", "above", "start"),
    [
        ("Admissions", "Week ended", "2014-12-27"),
        ("Admissions by week ending", N, "2014-12-27"),
        ("Beds in use", N, "2015-01-02"),
    ],
)
def test_dates_that_are_said_to_end_weeks_have_seven_days(title, above, start):
    ends = [datetime.date(2015, 1, 2) + datetime.timedelta(7 * n) for n in range(4)]
    body = [[each, *amounts(at, 4)] for at, each in enumerate(("Cuts", "Falls", "Burns"))]
    rows = [[f"!{title}"], [], [N, above], ["Cause", *ends], *body]
    found = figures(workbook(rows, merges=["B3:E3"] if above else []))
    assert bounds(found["B5"]) == ("2015-01-02", start, "2015-01-02")


@pytest.mark.parametrize(
    ("years", "is_doubted"), [((2021, 2021), True), ((2023, 2023), False), ((2021, 2023), False)]
)
def test_a_header_of_one_period_must_agree_with_the_title(years, is_doubted):
    body = [[each, *amounts(at)] for at, each in enumerate(("North", "South", "East"))]
    header = [[N, *years], ["Region", "Exports", "Imports"]]
    figure = figures(workbook([["!Trade in 2023"], [], *header, *body]))["B5"]
    assert figure["period"] == str(years[0])
    assert ("every column says" in (figure["doubt"] or "")) == is_doubted


def test_records_under_an_abbreviation_for_week_ending_have_seven_days():
    rows = "".join(f"2015-01-{day:02},{day * day}.5\n" for day in (2, 9, 16))
    found = figures(f"W/E,Cases\n{rows}", "csv")
    assert bounds(found["B2"]) == ("2015-01-02", "2014-12-27", "2015-01-02")
