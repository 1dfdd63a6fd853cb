"""The unit, the scale and the kind of unit that each figure gets."""

import io
import json
import zipfile

import pytest

from tests.tables.helpers import figures, workbook
from warehouse_crawler.language import language_of
from warehouse_crawler.language.units import kind_of, scale_of, unit_in

BODY = [
    ["Region", 2021, 2022, 2023],
    ["North", 1520, 1634, 1701],
    ["South", 2210, 2189, 2305],
    ["East", 987, 1003, 1050],
    ["West", 3345, 3391, 3420],
]


def measured(found, cell):
    return found[cell]["scale"] or 1, found[cell]["unit_kind"]


@pytest.mark.parametrize(
    ("text", "language", "scale"),
    [
        ("Output (x 1,000,000)", "en", 1e6),
        ("Riders (000'S)", "en", 1e3),
        ("Sales, £'000", "en", 1e3),
        ("Distance (10^6 miles)", "en", 1e6),
        ("Produção (10³ t)", "pt", 1e3),
        ("Output (100 million yuan)", "en", 1e8),
        ("Persons (10 000 persons)", "en", 1e4),
        ("Loans (Rs crore)", "en", 1e7),
        ("Beschäftigte, 1000", "de", 1e3),
        ("Umsatz Mio. EUR", "de", 1e6),
        ("Umsatz in TEUR", "de", 1e3),
        ("Ocupados (miles)", "es", 1e3),
        ("Miles de millones de pesos", "es", 1e9),
        ("Sysselsatta, 1000-tal", "sv", 1e3),
        ("Ausgaben 1 000 EUR", "de", 1e3),
        ("500 bis 1 000 EUR", "de", None),
        ("Ludność w tys.", "pl", 1e3),
        ("人口（千人）", "ja", 1e3),
        ("gdp_million_crowns", "en", 1e6),
        ("千葉", "ja", None),
        ("5万人以上", "ja", None),
        ("人口10万人当たり", "ja", None),
        ("Length (miles)", "en", None),
        ("Mill Creek", "en", None),
        ("Alder County, MD", "en", None),
        ("Over $1 million", "en", None),
        ("$1 million or more", "en", None),
        ("1 million to 5 million", "en", None),
        ("1 000 et plus", "fr", None),
        ("1,000 - 1,999", "en", None),
        ("Deaths per 100 thousand", "en", None),
        ("Births (per 1,000)", "en", None),
        ("Fälle je 1 000 Einwohner", "de", None),
    ],
)
def test_the_scale_of_a_label(text, language, scale):
    unit = unit_in(text, language_of(language))
    assert (unit and unit.scale) == scale


@pytest.mark.parametrize(
    ("unit", "kind"),
    [
        ("% of GDP", "percent"),
        ("percentage points", "points"),
        ("2015=100", "index"),
        ("Mio. EUR", "currency"),
        ("per 1,000 inhabitants", "rate"),
        ("thousand persons", "count"),
        ("tonnes", "other"),
        ("thousands", None),
    ],
)
def test_kinds(unit, kind):
    assert kind_of(unit) == kind


def test_two_scales_apart_are_no_scale():
    assert scale_of("thousands of persons and millions of hours") is None


@pytest.mark.parametrize(
    ("above", "below", "scale"),
    [
        ("Billions of dollars; amounts outstanding, not adjusted", None, 1e9),
        ("(Data are from a sample. Numbers in thousands, errors in percentage points.)", None, 1e3),
        (None, "Note: Figures are in thousands, except rates.", 1e3),
        (None, "Note: Firms with sales over $1 million are left out.", 1),
        (None, "Note: Figures are rounded to the nearest thousand.", 1),
    ],
)
def test_a_scale_in_the_text_around(above, below, scale):
    found = figures(workbook([["!Table 1. Jobs by region"], [above], [], *BODY, [], [below]]))
    assert (found["C5"]["scale"] or 1, found["C5"]["doubt"]) == (scale, None)


def test_a_scale_in_the_corner_or_the_name_of_the_sheet():
    corner = [["£ million", *BODY[0][1:]], *BODY[1:]]
    assert measured(figures(workbook(corner)), "C2") == (1e6, "currency")
    named = workbook(BODY, edit=lambda book: setattr(book.active, "title", "Sales (EUR million)"))
    assert measured(figures(named), "C2") == (1e6, "currency")


def test_a_scale_that_was_not_used_is_a_doubt():
    note = "Note: The ministry reports in thousands to the agency that compiled these series."
    found = figures(workbook([["!Table 1. Jobs by region"], [], *BODY, [], [note]]))
    assert found["C4"]["scale"] is None
    assert "scale: none was applied" in found["C4"]["doubt"]


def test_a_row_of_units():
    rows = [
        ["Region", "Employed", "Unemployed", "Unemployment rate"],
        [None, "000", "(000)", "%"],
        *([name, a, b // 20, c / 300] for name, a, b, c in BODY[1:]),
    ]
    found = figures(workbook(rows))
    assert [measured(found, c) for c in ("B3", "C3", "D3")] == [
        (1e3, None),
        (1e3, None),
        (1, "percent"),
    ]


def test_the_scale_of_a_table_stops_at_other_kinds_of_figure():
    rows = [
        ["!Table 2. The economy (millions of euros)"],
        [],
        BODY[0],
        ["Output", 15200, 16340, 17010],
        ["Corporate bonds", 52.1, 61.3, 70.9],
        ["Mutual fund shares", 42.1, 41.3, 40.9],
        ["Output per capita", 31200, 32900, 33400],
        ["Share of exports", 31.2, 32.9, 33.4],
        ["Debt ratio", 1.2, 1.4, 1.3],
        ["Price index", 100, 104.2, 109.8],
        ["Number of firms", 812, 830, 845],
    ]
    found = figures(workbook(rows))
    assert [measured(found, f"C{row}") for row in range(4, 12)] == [
        *[(1e6, "currency")] * 3, (1, None), (1, "percent"), (1, None), (1, "index"), (1, "count"),
    ]  # fmt: skip


def test_a_title_gives_each_column_its_unit():
    rows = [
        ["!Table 3. Population (thousands) and output (million euros), 2022"],
        [],
        ["Region", "Population", "Output"],
        *(row[:3] for row in BODY[1:]),
    ]
    found = figures(workbook(rows))
    assert [measured(found, cell) for cell in ("B4", "C4")] == [(1e3, None), (1e6, "currency")]


def test_a_plain_unit_takes_the_scale_of_the_title():
    rows = [
        ["!Table 4. Jobs (numbers in thousands)"],
        [],
        ["Region", "Jobs", None, "Median pay"],
        [None, "Number", "Percent", "Dollars"],
        *([name, a, b / 100, c] for name, a, b, c in BODY[1:]),
    ]
    found = figures(workbook(rows, ["B3:C3"]))
    assert [measured(found, f"{col}5") for col in "BCD"] == [
        (1e3, "count"),
        (1, "percent"),
        (1, "currency"),
    ]


def test_arithmetic_shows_a_percentage():
    total = sum(row[2] for row in BODY[1:])
    rows = [
        ["!Table 5. Jobs (thousands)"],
        [],
        ["Region", "Before", "After", "Trend", "Structure", "Structure (%)"],
        *(
            [n, a, b, round(100 * b / a - 100, 1), round(100 * b / total, 1), b / total]
            for n, a, b, _ in BODY[1:]
        ),
    ]
    found = figures(workbook(rows))
    assert [measured(found, f"{col}4") for col in "CDEF"] == [
        (1e3, None),
        (1, "percent"),
        (1, "percent"),
        (100, "percent"),
    ]


def test_a_code_or_a_name_is_no_scale():
    found = figures("place,year,births\nThousand Oaks,2022,410\nAlder,2022,380\n", "csv")
    assert found["C2"]["scale"] is None
    rows = [
        ["Account", *BODY[0][1:]],
        *([f"{1000 + 100 * n} Fees", *r[1:]] for n, r in enumerate(BODY[1:])),
    ]
    assert figures(workbook(rows))["C2"]["scale"] is None


def test_records_with_a_unit_and_a_scale_in_columns():
    text = "item,year,unit,scale,value\n"
    text += "Jobs,2022,Persons,thousands,412.5\nPay,2022,Dollars,units,31.2\n"
    found = figures(text, "csv")
    assert [measured(found, cell) for cell in ("E2", "E3")] == [(1e3, "count"), (1, "currency")]


def test_a_column_of_two_magnitudes_is_doubted():
    values = [1520, 1634, 1701, 1755, 1802000, 1850000, 1910000, 1975000]
    text = "year,area,jobs\n" + "".join(f"{2010 + n},North,{v}\n" for n, v in enumerate(values))
    assert "a thousand times" in figures(text, "csv")["C2"]["doubt"]


@pytest.mark.parametrize(
    ("header", "values", "value", "is_doubted"),
    [
        ("a;b", ["14.870", "2.155", "1.240", "986"], 14870, False),
        ("a;b", ["14.870", "2.155", "1.240"], 14.87, True),
        ("a;b", ["14.870", "2.15", "986"], 14.87, False),
        ("Bundesland und Kreis;Anzahl der Fälle insgesamt", ["14.870", "2.155"], 14870, False),
        ("Name of the area;Deaths of persons", ["27,994", "8,410"], 27994, False),
    ],
)
def test_what_settles_a_separator(header, values, value, is_doubted):
    text = header + "\n" + "".join(f"Place {chr(65 + n)};{v}\n" for n, v in enumerate(values))
    figure = figures(text, "csv")["B2"]
    assert (figure["value"], "may mark" in (figure["doubt"] or "")) == (value, is_doubted)


def test_columns_that_differ_by_period_share_a_unit():
    rows = [
        ["Region", "Sheep", None, "Farms"],
        [None, 2022, 2023, 2023],
        [None, "(000)", None, "Number"],
        *BODY[1:],
    ]
    found = figures(workbook(rows, ["B1:C1"]))
    assert [found[cell]["scale"] for cell in ("B4", "C4", "D4")] == [1e3, 1e3, None]


def test_other_sheets_give_a_unit_and_explain_a_flag():
    def edit(book):
        book.active.title = "T1"
        book.create_sheet("Contents").append(["T1", "Output by region", "million euros"])
        book.create_sheet("Notes").append(["x", "withheld to protect a firm"])

    rows = [*BODY, ["Isles", "x", "[z]", 12]]
    found = figures(workbook(rows, edit=edit), sheet="T1")
    assert measured(found, "C2") == (1e6, "currency")
    assert found["B6"]["flag_meaning"] == "withheld to protect a firm"
    assert found["C6"]["flag_meaning"] == "not applicable"


def test_fields_written_as_formulas():
    found = figures('school,year,pupils\n="007",2022,="412"\n="012",2022,="1038"\n', "csv")
    assert (found["C3"]["value"], found["C3"]["labels"][0]) == (1038, "012")


@pytest.mark.parametrize(("is_whole", "values"), [(True, [1234, None]), (False, [1.234, -999])])
def test_what_a_data_package_declares(is_whole, values):
    schema = {"missingValues": ["-999"], "fields": [{"name": "deaths", "groupChar": "."}]}
    descriptor = json.dumps({"resources": [{"path": "d.csv", "schema": schema}]})
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("p/d.csv", "region,year,deaths\nNorth,2020,1.234\nSouth,2020,-999\n")
        archive.writestr("p/datapackage.json", descriptor if is_whole else descriptor[:-9])
    found = figures(stream.getvalue(), "zip")
    assert [found[cell]["value"] for cell in ("C2", "C3")] == values


def test_a_spreadsheet_that_shows_thousands_stores_units():
    names = ("office", "table", "text", "style")
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in names)

    def cell(value):
        stored = f' office:value="{value}000" table:style-name="c"' if str(value).isdigit() else ""
        return f"<table:table-cell{stored}><text:p>{value}</text:p></table:table-cell>"

    rows = [["Region", "People (thousands)"], *(row[:2] for row in BODY[1:])]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    content = f"""<office:document {spaces}
      xmlns:n="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"
      office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
      <n:number-style style:name="N"><n:number n:display-factor="1000"/></n:number-style>
      <style:style style:name="c" style:data-style-name="N"/>
      <table:table table:name="T">{body}</table:table></office:document>"""
    assert figures(content, "fods")["B2"]["amount"] == 1_520_000


def test_the_unit_of_the_classes_is_not_that_of_the_figures():
    ages = ("15 to 24", "25 to 44", "45 to 64", "65 and over")
    rows = [
        ["!Table 6. Smokers (%)"],
        [],
        ["Age (years)", *BODY[0][1:]],
        *([age, *(n / 100 for n in row[1:])] for age, row in zip(ages, BODY[1:], strict=True)),
    ]
    assert measured(figures(workbook(rows)), "C4") == (1, "percent")


def test_stored_numbers_keep_one_magnitude_in_any_language():
    amounts = [595_095, 824_757, 918_297, 702_114, 1_173_967, 1_204_310, 1_388_021, 1_092_455]
    rows = [["Región y provincia", "Total de ingresos por año"]]
    rows += [[f"Provincia de {chr(65 + n)}", amount] for n, amount in enumerate(amounts)]
    found = figures(workbook(rows, formats={f"B{n}": "#,##0" for n in range(2, 10)}))
    assert found["B2"]["doubt"] is None


def test_one_count_whose_total_is_100_is_no_percentage():
    parts = [[20 + 7 * col * row for col in range(8)] for row in range(1, 6)]
    rows = [["State", *(f"Group {letter}" for letter in "ABCDEFGH")]]
    rows += [[f"State {letter}", *row] for letter, row in zip("ABCDE", parts, strict=True)]
    rows.append(["Total", *map(sum, zip(*parts, strict=True))])
    assert figures(workbook(rows))["B2"]["unit_kind"] is None


def test_a_note_that_defines_a_column_gives_it_alone_its_scale():
    rows = [[name, 1000 + a, b * 90, a * 80, c * 7] for name, a, b, c in BODY[1:]]
    book = workbook(
        [
            ["Town", "Pupils", "Total", "Teaching", "Teaching aids"],
            *rows,
            [],
            ["Total: The cost in thousands of dollars for the year."],
            ["Teaching: The cost of teaching in thousands of dollars for the year."],
            ["Teaching aids: What one class spends on books."],
        ]
    )
    found = figures(book)
    assert [found[cell]["scale"] for cell in ("B2", "C2", "D2", "E2")] == [None, 1e3, 1e3, None]


@pytest.mark.parametrize(
    "header", ["Loans million euros owed by firms of 10 staff", "Exports M USD", "Visits (m)"]
)
def test_a_scale_in_a_header_that_is_unread_or_ambiguous_is_doubted(header):
    found = figures(workbook([["Region", header, "Farms", "Shops"], *BODY[1:]]))
    assert found["B2"]["doubt"].startswith("scale: ")
    assert found["C2"]["doubt"] is None


def test_small_decimals_beside_whole_amounts_may_not_share_their_scale():
    rows = [[name, a, b / 100] for name, a, b, _ in BODY[1:]]
    title = ["Sales (million euros)"]
    found = figures(workbook([title, [], ["Region", "Turnover", "Staff per firm"], *rows]))
    assert found["B5"]["doubt"] is None
    assert found["C5"]["doubt"].startswith("scale: ")


def test_a_scale_on_the_cover_alone_raises_a_doubt():
    def add_cover(book):
        book.create_sheet("Cover").append(["Unit: billion euros"])

    assert "billion euros" in figures(workbook(BODY, edit=add_cover))["B2"]["doubt"]


def test_the_base_of_a_survey_is_a_count_under_percent_signs():
    rows = [["Smokes", 21.5, 18.2], ["Drinks", 60.1, 51.7], ["Runs", 9.4, 8.8]]
    found = figures(workbook([["Habit", "Men (%)", "Women (%)"], *rows, ["Bases", 640.5, 702.1]]))
    assert (measured(found, "B2"), measured(found, "B5")) == ((1, "percent"), (1, "count"))


def test_a_rate_of_growth_past_100_takes_the_percent_sign_of_the_title():
    rows = [[name, a, b / 7] for name, a, b, _ in BODY[1:]]
    book = workbook([["Visitors (persons, %)"], [], ["Region", "Arrivals", "Growth rate"], *rows])
    assert measured(figures(book), "C5") == (1, "percent")


@pytest.mark.parametrize(
    "text",
    [
        "RATE.D.USD.000_FLAGS,,\nRates of exchange,,\n"
        "Bank,2022,2023\nNorth,1.5,1.6\nSouth,1.7,1.9\n",
        "Rates,,,\n,,Year,\nIndex,Bank,2022,2023\n"
        "1,North,1.5,1.6\n2,South,1.7,1.9\n3,East,1.2,1.1\n",
    ],
)
def test_a_series_code_or_a_heading_of_row_numbers_is_no_unit(text):
    assert {(each["unit"], each["scale"]) for each in figures(text, "csv").values()} == {
        (None, None)
    }


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("Visitors (hundreds)", 100),
        ("Visitors, in hundreds", 100),
        ("Visitors (hundreds of thousands)", 1e5),
        ("Visitors (in 100 000)", 1e5),
        ("Sales in 100 000 euros", 1e5),
        ("Deaths in 100 000 births", None),
        ("Risk of 1 in 100 000", None),
        ("Deaths per 100 000", None),
    ],
)
def test_hundreds_and_hundreds_of_thousands_are_scales(text, scale):
    unit = unit_in(text, language_of("en"))
    assert (unit and unit.scale) == scale


def farms(title, *header):
    body = [["North", 1520.5, 311], ["South", 2210.2, 476], ["East", 987.9, 198]]
    return figures(workbook([[f"!{title}"], [], *header, *body]))


def test_a_number_of_things_does_not_take_the_measure_of_the_title():
    found = farms("Harvest (thousand tonnes)", ["Region", "Wheat", "Number of farms"])
    assert [measured(found, cell) for cell in ("B4", "C4")] == [(1000, "other"), (1, "count")]


def test_whole_numbers_of_people_under_a_title_of_money_have_a_doubt():
    found = farms("Farms (million euros)", ["Region", "Turnover", "Employees"])
    assert found["B4"]["doubt"] is None
    assert "may be a count" in found["C4"]["doubt"]


def test_the_unit_of_a_broken_heading_of_ages_is_not_that_of_the_figures():
    header = [["Age", "Survivors", "Deaths"], ["in years", "at that age", "before the next"]]
    body = [[age, 9000.5 - age * 71, 30.5 + age * age] for age in range(8)]
    found = figures(workbook([["!Life table"], [], *header, *body]))
    assert found["B5"]["unit"] is None


@pytest.mark.parametrize(
    ("units", "is_doubted"), [(["tCO2", "tCH4", "tNOx"], False), (["tonnes"] * 3, True)]
)
def test_the_unit_of_a_column_outranks_the_scale_of_a_row(units, is_doubted):
    fuels = ("Gas (thousand m3)", "Coal", "Oil", "Wood")
    body = [[fuel, *row[1:]] for fuel, row in zip(fuels, BODY[1:], strict=True)]
    header = [["Fuel", "Carbon dioxide", "Methane", "Nitrogen oxides"], [None, *units]]
    found = figures(workbook([["!Emissions, 2020"], [], *header, *body]))
    assert (found["B5"]["unit"], found["B5"]["scale"]) == (units[0], None)
    assert bool(found["B5"]["doubt"]) == is_doubted


def test_quality_codes_beside_measurements_are_no_figures():
    rows = [f"2020-03-{day:02},{day * 1.3:.1f},{8 - day % 7 // 6 * 3}" for day in range(1, 20)]
    found = figures("\n".join(["Date,Rainfall,Rainfall quality code", *rows]), "csv")
    assert {cell[0] for cell in found} == {"B"}


def test_a_heading_in_two_languages_spans_its_block():
    towns = [f"Town {letter}" for letter in "ABCDEFGHJ"]
    header = [
        [None, "Prix demandés", *[None] * 8, "Moyenne"],
        [None, "Asking prices", *[None] * 8, "Mean"],
        ["Year", *towns, "All towns"],
    ]
    body = [
        [2015 + n, *(2000.5 + (n * 31 + c * 57) ** 2 % 911 for c in range(10))] for n in range(6)
    ]
    found = figures(workbook([["!Housing"], [], *header, *body]))
    assert "Asking prices" in " ".join(found["E6"]["labels"])


def test_a_scale_under_one_heading_stays_in_its_column():
    head = [
        ["!Farms, 2020"],
        ["Region", "Farms", "Area", "Tractors"],
        [None, None, "(thousand ha)"],
    ]
    found = figures(workbook([*head, ["North", 4120, 35.2, 5120], ["South", 3811, 31.1, 4990]]))
    assert [found[cell]["scale"] for cell in ("B4", "C4", "D4")] == [None, 1000, None]
