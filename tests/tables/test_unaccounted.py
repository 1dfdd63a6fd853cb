"""What a reading cannot account for is read after all, or brings a doubt."""

from datetime import date, timedelta

import pytest
from openpyxl.styles import Alignment

from tests.tables.helpers import figures, ranges, workbook
from warehouse_crawler.language import language_of
from warehouse_crawler.language.periods import normalise_period
from warehouse_crawler.language.units import unit_in

PORTS = [["Old Quay", 1520, 1634], ["Lantern Rock", 2210, 2189], ["Port Avel", 987, 1003]]


def titled(title, header=("Port", "Arrivals", "Departures")):
    return figures(workbook([[title], [], header, *PORTS]))


@pytest.mark.parametrize(
    ("code", "text", "period"),
    [
        ("en", "between 9th March and 28th December 2020", "2020-03-09/2020-12-28"),
        ("fr", "entre janvier et juin 2020", "2020-S1"),
        ("en", "Q1-Q3 2020", "2020-01/2020-09"),
        ("de", "1. bis 3. Quartal 2020", "2020-01/2020-09"),
        ("pl", "I-III kwartał 2020", "2020-01/2020-09"),
        ("en", "Table 1 - 2nd quarter 2020", "2020-Q2"),
        ("en", "2019 Q4-2020 Q1", "2019-Q4/2020-Q1"),
        ("en", "2020 (Jan-Jun)", "2020-S1"),
        ("en", "March 1-15, 2020", "2020-03-01/2020-03-15"),
        ("de", "vom 1.3. bis 30.4.2020", "2020-03-01/2020-04-30"),
        ("es", "Ene-Mar/20", "2020-Q1"),
        ("fr", "1er sem. 2020", "2020-S1"),
    ],
)
def test_a_run_is_not_taken_for_one_of_its_ends(code, text, period):
    assert normalise_period(text, language=language_of(code)) == period


@pytest.mark.parametrize(
    "when",
    [
        "first nine months of 2020",
        "YTD June 2020",
        "March and September 2020",
        "2020 (up to August)",
        "2019-20 (April-December)",
        "as on 10-07-2016",
    ],
)
def test_a_title_that_says_more_of_time_than_was_read_brings_a_doubt(when):
    assert titled(f"Ferries of the port, {when}")["B4"]["doubt"].startswith("period:")


@pytest.mark.parametrize(
    "title",
    [
        "Ferries that may sail, 2020",
        "Ferries at 1 January, by port, 2020",
        "Ferries in the first quarter, by port, 2020",
    ],
)
def test_a_title_whose_time_is_all_read_brings_none(title):
    assert titled(title)["B4"]["doubt"] is None


@pytest.mark.parametrize(
    "header", [["Port", "Arrivals", "Previous year"], ["Port", "Arrivals", "Year to date"]]
)
def test_a_column_of_another_time_brings_a_doubt(header):
    found = titled("Ferries, 2020", header)
    assert found["B4"]["doubt"] is None
    assert found["C4"]["doubt"].startswith("period:")


def test_headers_that_differ_by_a_joined_year_are_dated():
    rows = "".join(f"{name},{a},{b}\n" for name, a, b in PORTS)
    assert figures("NAME,BIRTHS2018,BIRTHS2019\n" + rows, "csv")["C2"]["period"] == "2019"
    assert figures("NAME,BIRTHS2018,BIRTHS3019\n" + rows, "csv")["C2"]["period"] is None


def test_months_before_the_first_january_are_of_the_year_before():
    months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
    rows = [
        [2019 + n // 12 if n % 12 == 0 else None, months[n % 12], 30.5 + n, 61.25 - n]
        for n in range(10, 41)
    ]
    found = figures(workbook([["Year", "Month", "Buying", "Selling"], *rows]))
    assert (found["C2"]["period"], found["C4"]["period"]) == ("2019-11", "2020-01")


def test_a_day_without_figures_heads_no_section():
    rows = [[f"2024-01-{day:02}", None if day % 7 == 6 else 3.5 + day] for day in range(1, 25)]

    def centre(book):
        for cell in book.active["A"]:
            cell.alignment = Alignment(horizontal="center")

    found = figures(workbook([["Day", "Price"], *rows], edit=centre))
    assert found["B9"]["labels"] == ["2024-01-08", "Price"]


def test_a_second_column_of_periods_dates_the_figures_after_it():
    rows = [
        [f"{y}-{y % 100 + 1}", y / 7, y / 9, None, y, y / 11, y / 13] for y in range(2011, 2021)
    ]
    header = ["Financial year", "Prices", "Output", None, "Calendar year", "Prices", "Output"]
    found = figures(workbook([header, *rows]))
    assert (found["B2"]["period"], found["F2"]["period"]) == ("2011/12", "2011")


def test_percentages_that_never_pass_one_may_be_fractions():
    def shares(factor):
        rows = (
            f"Port {name},{factor * (0.113 + n / 13):.3f}\n" for n, name in enumerate("ABCDEFGHI")
        )
        return figures("Port,Percentage on time\n" + "".join(rows), "csv")["B2"]

    assert "fraction" in shares(1)["doubt"]
    assert shares(100)["doubt"] is None


def test_a_first_row_of_figures_is_no_silent_header():
    rows = [[1960 + n, 449_661_874 + n * n * 90_311] for n in range(12)]
    assert all(
        len(each["labels"]) < 2 or each["doubt"] for each in figures(workbook(rows)).values()
    )


@pytest.mark.parametrize("label", ["Sales £000", "Output, 1000 t", "Corn 1,000 bushels"])
def test_digits_beside_a_unit_are_a_scale(label):
    assert unit_in(label, language_of("en")).scale == 1000


def test_a_long_daily_series_is_one_table_across_its_weekends():
    days = (date(2020, 1, 1) + timedelta(n) for n in range(700))
    rows = [[f"{day:%d-%m-%Y}", None if day.weekday() > 4 else 5.25 + day.day] for day in days]
    content = workbook([["Date", "Rate"], *rows, [], ["Notes"], ["RATE", "Selling", "Daily"]])
    assert ranges(content) == ["A1:B701"]


@pytest.mark.parametrize("mark", ["1)", "¹", "(a)", "*"])
def test_a_footnote_gives_its_scale_to_the_label_that_bears_it(mark):
    header = ["Port", f"Arrivals {mark}", "Departures"]
    found = figures(workbook([["Ferries, 2020"], header, *PORTS, [f"{mark} In thousands."]]))
    assert (found["B3"]["scale"], found["C3"]["scale"]) == (1000, None)


def test_a_footnote_of_the_title_gives_its_scale_to_all():
    rows = [["Ferries, 2020 1)"], ["Port", "Arrivals", "Departures"], *PORTS, ["1) In thousands."]]
    assert figures(workbook(rows))["C3"]["scale"] == 1000


def test_a_thousand_tonnes_is_a_unit_and_no_figure():
    found = figures(workbook([["Port", "Coal", "Sales"], [None, "1000 t", "Mio. EUR"], *PORTS]))
    assert (found["B3"]["scale"], found["C3"]["scale"]) == (1e3, 1e6)


def test_march_ends_a_financial_year_of_quarterly_months():
    months = ("June", "September", "December", "March")
    rows = [
        [year if month == "June" else None, month, 30.5 + n, 61.25 - n]
        for year in ("2018-19", "2019-20")
        for n, month in enumerate(months)
    ]
    found = figures(workbook([["Year", "Month", "Exports", "Imports"], *rows]))
    assert [found[cell]["period"] for cell in ("C4", "C5", "C6")] == [
        "2018-12",
        "2019-03",
        "2019-06",
    ]


def by_month(header):
    rows = [[year, *(3.5 + (year * n) % 17 for n in range(1, 13))] for year in (2018, 2019, 2020)]
    return figures(workbook([["Rainfall"], ["Year", *header], *rows]))


def test_initials_of_months_are_read():
    found = by_month("JFMAMJJASOND")
    assert [found[cell]["period"] for cell in ("B3", "G3", "H4")] == [
        "2018-01",
        "2018-06",
        "2019-07",
    ]
    assert by_month("ABCDEFGHIJKL")["B3"]["period"] == "2018"


def test_twelve_numbered_columns_beside_years_bring_a_doubt():
    assert "not understood" in by_month(range(1, 13))["C3"]["doubt"]


def test_the_year_of_a_yearbook_brings_a_doubt():
    assert "edition" in titled("Statistical Yearbook 2021")["B4"]["doubt"]


@pytest.mark.parametrize(
    ("header", "months", "periods"),
    [
        ("FY2019", "Nov Dec Jan Feb", ["2018-11", "2018-12", "2019-01", "2019-02"]),
        ("2019年度", "4月 5月 12月 1月", ["2019-04", "2019-05", "2019-12", "2020-01"]),
    ],
)
def test_the_months_of_a_financial_year_fall_in_two_years(header, months, periods):
    rows = [[month, 30.5 + n, 61.25 - n] for n, month in enumerate(months.split())]
    found = figures(workbook([[None, header, header.replace("19", "20")], *rows]))
    assert [found[f"B{row}"]["period"] for row in range(2, 6)] == periods


def test_records_name_halves_and_other_parts_of_a_year():
    rows = "2019,1,12.5\n2019,2,14.25\n2020,1,11.5\n2020,2,17.75\n"
    assert figures("Año,Semestre,Valor\n" + rows, "csv")["C3"]["period"] == "2019-S2"
    rows = "".join(f"{y},{n},Norte,{y / n:.2f}\n" for y in (2019, 2020) for n in range(1, 7))
    assert "not understood" in figures("Año,Bimestre,Zona,Valor\n" + rows, "csv")["D3"]["doubt"]


def test_a_year_and_month_with_a_point_is_no_figure():
    rows = "".join(f"A1,2019.{month:02},{month * 7.3:.1f},PC_ACT\n" for month in (3, 6, 9, 12))
    found = figures("Series,Period,Value,Unit\n" + rows, "csv")
    assert "B2" not in found
    assert (found["C2"]["period"][:4], found["C2"]["unit_kind"]) == ("2019", "percent")


def test_the_dates_of_release_over_a_series_do_not_undate_it():
    keys = "Title,Output\nCode,ABCD\nUnit,%\nRelease date,14-12-2021\nNext release,22 May 2022\n"
    found = figures(keys + "2017,1.5\n2018,2.5\n2019 Q1,3.5\n2019 Q2,1.25\n2019 Q3,0.5\n", "csv")
    assert (found["B8"]["period"], found["B8"]["doubt"]) == ("2019-Q1", None)


def test_a_finer_date_of_other_years_does_not_outrank_the_year():
    def period(lag):
        rows = (f"Museum {n},{2010 + n},{2010 + n - lag}-01-2{n},{n}531.5\n" for n in range(5))
        return figures("Name,Year,Date listed,Visits\n" + "".join(rows), "csv")["D2"]["period"]

    assert (period(9), period(0)) == ("2010", "2010-01-20")


def test_sentences_above_a_gap_are_no_headings():
    remark = (
        "Since the new count began, the figures cannot be compared with those of earlier years."
    )
    notes = [["!Harbour statistics", remark, "Table 1"], ["!Ferries, 2020", remark, "All ports"]]
    found = figures(workbook([*notes, [], ["Port", "Arrivals", "Departures"], *PORTS]))
    assert found["B5"]["labels"] == ["Old Quay", "Arrivals"]
