import csv
import io
import random

import pytest

from tests.tables.helpers import document, fields, figures, problems, ranges, tuples
from warehouse_crawler import tables
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.delimited import blocks
from warehouse_crawler.formats.delimited.grids import detect_dialect
from warehouse_crawler.tables import delimited as records

FRENCH = [
    ["code", "région", "valeur"],
    ["001", "Côte-d'Or, nord", "1 234,5"],
    ["2A", "Île de Ré", "nd"],
]


def written(rows, separator=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **options).writerows(rows)
    return stream.getvalue()


def as_fields(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"]
)
def test_separators_and_encodings(separator, encoding):
    assert fields(written(FRENCH, separator).encode(encoding)) == as_fields(FRENCH)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp932", ["区分", "東京都", "大阪府の市町村"]),
        ("gbk", ["地区", "北京市", "河北省"]),
        ("cp949", ["구분", "서울시", "부산 인구"]),
        ("cp1251", ["Регион", "Москва", "Тверская область"]),
        ("cp1250", ["Województwo", "Łódzkie", "Śląskie i Małopolskie"]),
        ("cp1252", ["Größe", "Köln", "São Paulo"]),
    ],
)
def test_legacy_encodings(encoding, names):
    rows = [[names[0], "n"], [names[1], "12"], [names[2], "35"]]
    assert fields(written(rows).encode(encoding)) == as_fields(rows)


def test_an_accent_far_into_the_file_settles_its_encoding():
    text = "name,n\n" + "plain,1\n" * 20_000 + "Orléans,2\n"
    assert fields(text.encode("cp1252"))[-1]["name"] == "Orléans"


def test_a_separator_that_the_header_lacks_loses():
    assert fields("tool,id,n\n" + "a,gi|16|ref|NP.1|,102\n" * 10)[0]["id"] == "gi|16|ref|NP.1|"


def test_one_column_of_numbers_is_not_cut_at_its_decimal_commas():
    assert fields("x\n1,5\n22,75\n3") == [{"x": "1,5"}, {"x": "22,75"}, {"x": "3"}]


def test_a_row_is_a_tuple_with_its_range():
    found = tuples('sep=;\na;b;b;\n"x\ny";1;2;\n\n  z ;3;;\n', name="prices.csv")
    assert [each["source"]["cell"] for each in found] == ["A2:C2", "A4:C4"]
    assert found[0]["relation"] == "prices"
    assert [each["fields"] for each in found] == [
        {"a": "x y", "b": "1", "b (2)": "2"},
        {"a": "z", "b": "3", "b (2)": None},
    ]


def test_a_file_without_a_header_loses_no_row():
    assert fields("Lyon,1.5\nNice,2.5\n")[0] == {"A": "Lyon", "B": "1.5"}


def test_titles_and_notes_are_no_records():
    text = (
        "Jobs in 2021 (thousands)\n\narea,men,women\nNorth,10,x\nSouth,12,14\n\n"
        "x: withheld\nSource: Census 2024\n"
    )
    assert ranges(text, "csv") == ["A3:C5"]
    figure = figures(text, "csv")["C4"]
    assert (figure["value"], figure["flag"], figure["flag_meaning"]) == (None, "x", "withheld")
    assert (figure["period"], figure["unit"], figure["scale"]) == ("2021", "thousands", 1000)
    assert {"kind": "source", "text": "Source: Census 2024", "place": "A8"} in figure["notes"]


def test_columns_that_qualify_a_value():
    text = (
        "REF_DATE,GEO,GeoCode,UOM,SCALAR_FACTOR,VALUE,STATUS,DECIMALS\n"
        "2011-11,Total,1,Dollars,millions,10.5,,1\n2011-12,Yukon,60,Dollars,millions,3.5,E,1\n"
    )
    found = figures(text, "csv")
    assert list(found) == ["F2", "F3"]
    figure = found["F3"]
    assert (figure["period"], figure["unit"], figure["scale"], figure["flag"]) == (
        "2011-12",
        "Dollars",
        1e6,
        "E",
    )
    assert (found["F2"]["aggregate"], figure["aggregate"]) == ("total", None)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("year,month,sales\n2023,6,10.5\n2023,7,11.5\n", "C3"),
        ("Year,Jun,Jul\n2022,1.5,2.5\n2023,3.5,4.5\n", "C3"),
        ("area,updated,2023M07\nNorth,2024-01-05,3\nSouth,2024-01-05,4\n", "C3"),
    ],
)
def test_the_period_of_a_figure(text, cell):
    assert figures(text, "csv")[cell]["period"] == "2023-07"


def test_an_ambiguous_column_carries_its_doubt():
    figure = figures("area;people\nNorth;1.234\nSouth;987\n", "csv")["B2"]
    assert figure["raw"] == "1.234" and "may mark thousands" in figure["doubt"]
    assert (
        figures("area;people;rate\nNorth;1.234;0,5\nSouth;987;1,25\n", "csv")["B2"]["value"] == 1234
    )


def test_stacked_headers_give_a_cross_table():
    text = (
        ",2019,,2020,\n,Men,Women,Men,Women\nNorth,11,12,13,14\nSouth,15,16,17,18\nEast,5,6,7,8\n"
    )
    assert figures(text, "csv")["E4"]["labels"] == ["South", "2020", "Women"]


def test_a_row_that_is_too_wide_is_kept_and_reported():
    text = "area,n\nNorth,1\nSouth, East,2\nWest,3\nCoast,4\n"
    assert fields(text)[1] == {"area": "South", "n": "East", "C": "2"}
    assert [each.kind for each in problems(text, "csv")] == ["doubt"]


def test_a_quote_that_is_never_closed_is_reported():
    text = 'area,n\nNorth,1\n"South,2\nWest,3\nEast,4\n'
    assert "row 3" in problems(text, "csv")[0].message


@pytest.mark.parametrize("text", ["", "\n\n", "a,b,c\n"])
def test_no_records(text):
    assert [each.kind for each in problems(text, "csv")] == ["empty"]


def test_binary_is_refused():
    with pytest.raises(UnreadableError, match="binary"):
        list(tables.extract(document(random.Random(0).randbytes(2000)), "csv"))


@pytest.mark.parametrize("seed", range(12))
def test_streaming_gives_the_same_as_reading_whole(seed, monkeypatch):
    chance = random.Random(seed)
    names = ["a", "b c", 'say "hi"', "x,y", "two\nlines", "é\n", " pad ", ""]
    rows = [["name", "year", "value"]]
    for _ in range(150):
        row = [
            chance.choice(names),
            chance.randint(2000, 2020),
            chance.choice(["1.5", "nd", "", "-20"]),
        ]
        rows.append(
            row
            if chance.random() > 0.02 * (seed % 3)
            else chance.choice([[], row[:2], [*row, "more"]])
        )
    text = written(
        [*rows, ["z", 2001, 3], [], ["Source: a survey"]], lineterminator=["\n", "\r\n"][seed % 2]
    )
    monkeypatch.setattr(records, "MAX_LAID_OUT", 0)
    whole = tuples(text), figures(text, "csv")
    monkeypatch.setattr(records, "STREAMED", 100)
    monkeypatch.setattr(blocks, "_CHUNK", 150)
    assert len(whole[0]) > 140
    assert (tuples(text), figures(text, "csv")) == whole


def test_codes_of_several_shapes_are_records():
    text = (
        "industry_code\tproduct_code\tname\n11--\t11--\tLogs\t\n1133\t1133\tLogs\t\n"
        "1134\t1135\tPulp\t\n"
    )
    assert len(fields(text)) == 3 and not figures(text, "csv")


def test_a_marked_year_heads_a_column():
    text = "Region,2020,2021,2022 (p)\nNorth,10412,10733,11051\nSouth,9100,9050,9200\n"
    figure = figures(text, "csv")["D2"]
    assert (figure["labels"], figure["period"]) == (["North", "2022"], "2022")


def test_the_separator_is_found_below_a_long_preamble():
    text = "# A remark on the method\n" * 60 + "port;tonnes\n" + "Brest;1,5\nSète;2,5\n" * 50
    assert detect_dialect(document(text)).separator == ";"
