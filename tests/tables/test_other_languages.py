"""Scales and months in languages that have no file, and scales that stand in rows of metadata."""

import pytest

from tests.tables.helpers import figures, workbook
from warehouse_crawler.language.periods import normalise_period

BODY = [["Aa", 1520, 1634, 1701], ["Bb", 2210, 2189, 2305], ["Cc", 987, 1003, 1050]]
YEARS = [None, 2021, 2022, 2023]


def under(line):
    return figures(workbook([[line], [], YEARS, *BODY]))["B4"]


@pytest.mark.parametrize(
    ("line", "scale"),
    [
        ("Вывоз леса, тыс. тонн", 1e3),
        ("Sản lượng lúa (Triệu tấn)", 1e6),
        ("Produksi padi (ribu ton)", 1e3),
        ("财政收入(万元)", 1e4),
    ],
)
def test_a_scale_is_read_in_another_language(line, scale):
    assert under(line)["scale"] == scale


@pytest.mark.parametrize(
    "line", ["취업자 (단위: 천명)", "Doanh thu (Tỷ đồng)", "Nüfus (Bin kişi)", "Multiplier: 1000"]
)
def test_a_scale_that_is_not_applied_brings_a_doubt(line):
    assert under(line)["doubt"].startswith("scale:")


@pytest.mark.parametrize("line", ["인천 인구 (명)", "Công ty (doanh nghiệp)"])
def test_a_word_that_only_holds_a_scale_is_none(line):
    assert (under(line)["scale"], under(line)["doubt"]) == (None, None)


@pytest.mark.parametrize(
    ("months", "last"),
    [
        (["январь", "январь-февраль", "январь-апрель"], "2021-01/2021-04"),
        (["Ocak", "Şubat", "Mart"], "2021-03"),
    ],
)
def test_months_under_a_year_are_read_in_another_language(months, last):
    found = figures(workbook([[None, 2021], [None, *months], *BODY], merges=["B1:D1"]))
    assert found["D3"]["period"] == last


def test_a_row_of_multipliers_scales_its_columns():
    text = "Series,Loans,Branches\nUnit:,Currency,Number\nMultiplier:,1000000,1\n"
    text += "Currency:,USD,NA\nPeriod,LN.M,BR.M\n"
    text += "".join(f"2020-0{n},{n}41.5,{n}7.25\n" for n in range(1, 9))
    found = figures(text, "csv")
    assert (found["B6"]["scale"], found["C6"]["scale"]) == (1e6, None)


def test_a_quarter_may_be_written_as_a_fraction():
    assert normalise_period("2019.3/4") == "2019-Q3"
    assert normalise_period("2019/3/4") == "2019-03-04"


def test_multipliers_under_a_single_header_are_no_record():
    text = "Year,Loans,Deposits\nMultiplier,1000,1000000\n2019,31.5,44.2\n2020,35.1,46.8\n"
    found = figures(text + "2021,37.3,49.9\n", "csv")
    assert "B2" not in found
    assert (found["B3"]["scale"], found["C3"]["scale"]) == (1e3, 1e6)
