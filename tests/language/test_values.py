import math

import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.language import ANY
from warehouse_crawler.language.labels import aggregate_of, aggregate_sieve
from warehouse_crawler.language.marks import note_mark, split_marks
from warehouse_crawler.language.numbers import infer_convention, is_flag, read_number
from warehouse_crawler.language.periods import normalise_period, period_hint
from warehouse_crawler.language.units import unit_in

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize(
    ("text", "value", "flag", "unit"),
    [
        ("1 234,5", 1234.5, None, None),
        ("1\u202f234\xa0567", 1234567, None, None),
        ("4,898.277", 4898.277, None, None),
        ("1.234.567,8", 1234567.8, None, None),
        ("1'234.5", 1234.5, None, None),
        ("12,34,567", 1234567, None, None),
        ("−3", -3, None, None),
        ("△3", -3, None, None),
        ("▲ 1,200.5", -1200.5, None, None),
        ("5-", -5, None, None),
        ("8,1 %", 8.1, None, "%"),
        ("$1,200.50", 1200.5, None, "$"),
        ("1.5E+03", 1500, None, None),
        ("١٢٫٥", 12.5, None, None),
        ("12.3 p", 12.3, "p", None),
        ("12.3ʳ", 12.3, "r", None),
        ("63 (18.5%)", 63, "(18.5%)", None),
        ("4.1 ± 0.2", 4.1, "± 0.2", None),
        ("$2.88M", 2.88, None, "$M"),
        ("45**", 45, "**", None),
        ("7 (e)", 7, "e", None),
    ],
)
def test_numbers(text, value, flag, unit):
    assert read_number(text) == (value, flag, unit, None)


@pytest.mark.parametrize(
    "text", ["nd", "s", "NC", "///", "<5", "..", "-", "(D)", ":", "n.a.", "[x]", "#N/A"]
)
def test_flags_are_never_zero(text):
    assert is_flag(text)
    assert read_number(text)[:2] == (None, text)


@pytest.mark.parametrize(
    "text", ["2020-01", "1.2.3", "12 34", "1e999", "nan", "inf", "1_000", "(5"]
)
def test_near_numbers_give_no_value(text):
    assert read_number(text).value is None


def test_the_column_settles_a_separator():
    assert read_number("1,234", infer_convention(["1,234", "0,5"])) == (1.234, None, None, None)
    assert read_number("1,234", infer_convention(["1,234", "7.25"])) == (1234, None, None, None)
    assert read_number("1.234", infer_convention(["1.234", "2.000.000"])).value == 1234


def test_doubt_is_recorded():
    assert "may mark decimals" in read_number("1,234", infer_convention(["1,234", "567"])).doubt
    assert read_number("1,234", infer_convention(["1,234", "0,5", "0.5"])).doubt
    loss = read_number("(12)", infer_convention(["(12)", "30", "41"]))
    assert loss.value == -12 and loss.doubt


def test_a_column_of_brackets_holds_standard_errors():
    assert read_number("(0.4)", infer_convention(["(0.4)", "(1.2)"])) == (0.4, None, None, None)


@seeded
@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_written_numbers_read_back(cents, signs):
    text = f"{cents / 100:,.2f}".translate(str.maketrans(",.", signs))
    assert read_number(text) == (cents / 100, None, None, None)


@seeded
@given(st.text("0123456789 ,.()-−%*ep²/TQ:mai€", max_size=14) | st.text(max_size=30))
def test_any_text_can_be_read(text):
    reading = read_number(text)
    assert reading.value is None or math.isfinite(reading.value)
    assert reading.value is not None or reading.flag or not text.strip()
    assert (normalise_period(text) or "2000")[:4].isdigit()
    assert split_marks(text)[0] or not text.strip()
    assert (unit := unit_in(text)) is None or unit.scale is None or unit.scale >= 1000


@pytest.mark.parametrize(
    ("period", "texts"),
    [
        (
            "2023",
            [
                "2023",
                "2023 (p)",
                "2023**",
                "2023ʳ",
                "2023p",
                "FY2023",
                "2023年",
                "令和5年度",
                "Jobs in 2023",
            ],
        ),
        (
            "2023-Q3",
            ["T3 2023", "2023Q3", "2023-T3", "T3_2023", "3e trimestre 2023", "3ᵉ trim. 2023"],
        ),
        ("2023-Q3", ["Third quarter 2023", "September quarter 2023", "Q3/2023", "3. Quartal 2023"]),
        (
            "2023-07",
            ["2023-07", "2023M07", "juillet 2023", "Jul-23", "juil. 2023", "07/2023", "Juli 2023"],
        ),
        ("2022/23", ["2022/23", "2022-23", "2022–2023", "FY 2022-23"]),
        ("1999/00", ["1999-00", "1999-2000"]),
        ("2010/2015", ["2010-2015", "de 2010 à 2015", "Change from 2010 to 2015"]),
        (
            "2021-01-01",
            ["au 1ᵉʳ janvier 2021", "January 1, 2021", "01.01.2021", "2021-01-01T00:00:00"],
        ),
        ("2023-S1", ["S1 2023", "1er semestre 2023"]),
        ("2019", ["GDP in 2019 (2015=100)", "2019, in constant 2010 dollars", "03/04/2019"]),
        (
            None,
            ["Released 18 Dec 2017", "base 100 en 2015", "2000 € ou plus", "12019", "0.2019", "Q3"],
        ),
    ],
)
def test_periods(period, texts):
    assert {text: normalise_period(text) for text in texts} == dict.fromkeys(texts, period)


def test_neighbours_settle_a_period():
    assert normalise_period("2011-12", period_hint(["2011-11", "2011-12"])) == "2011-12"
    assert normalise_period("2011-12", period_hint(["2010-11", "2011-12"])) == "2011/12"
    assert normalise_period("03/04/2023", period_hint(["25/04/2023"])) == "2023-04-03"
    assert normalise_period("03/04/2023", period_hint(["04/25/2023"])) == "2023-03-04"


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("[Millions of dollars]", ("Millions of dollars", 1e6)),
        ("en milliers", ("milliers", 1e3)),
        ("Dépenses (en milliards d'euros)", ("milliards d'euros", 1e9)),
        ("Exports, in thousands of tonnes", ("thousands of tonnes", 1e3)),
        ("unité : affaire", ("affaire", None)),
        ("$'000", ("$'000", 1e3)),
        ("（単位 百万円）", ("百万円", 1e6)),
        ("Deaths (per thousand)", ("per thousand", None)),
        ("Part des femmes (en %)", ("%", None)),
        ("Cities of more than 1 million", None),
        ("De 8 000 € à 30 000 €", None),
        ("Euro area", None),
        ("Loans, percentage who borrowed", None),
        ("Population (Male)", None),
    ],
)
def test_units(text, unit):
    assert unit_in(text) == unit


@pytest.mark.parametrize(
    ("text", "label", "marks"),
    [
        ("2012**", "2012", ("**",)),
        ("2023 (p)", "2023", ("p",)),
        ("2023ʳ", "2023", ("r",)),
        ("Chypre⁽³,⁴⁾", "Chypre", ("3", "4")),
        ("Alabama\\1\\ ........", "Alabama", ("1",)),
        ("Area in km²", "Area in km²", ()),
        ("1ᵉʳ degré", "1ᵉʳ degré", ()),
        ("Vitamin (a)", "Vitamin (a)", ()),
        ("Wages (1)", "Wages", ("1",)),
        ("Group 2", "Group 2", ()),
    ],
)
def test_marks(text, label, marks):
    assert split_marks(text, {"1"}) == (label, marks)


def test_a_numbered_note_does_not_take_the_number_of_a_label():
    assert split_marks("Quintile 1", {"1"}) == ("Quintile 1", ())
    assert split_marks("Q1", {"1"}) == ("Q1", ())


def test_marks_of_notes():
    notes = ["(1) Revised", "* Estimate", "² Break", "a/ Gap", "2019 was odd"]
    assert list(map(note_mark, notes)) == ["1", "*", "2", "a", None]


def test_aggregates():
    labels = [
        "Total",
        "Ensemble",
        "合 計",
        "dont femmes",
        "Of which: rail",
        "Total fertility rate",
        "Allier",
    ]
    assert list(map(aggregate_of, labels)) == ["total"] * 3 + ["of which"] * 2 + [None] * 2
    passed = pc.match_substring_regex(labels, aggregate_sieve(ANY), ignore_case=True).to_pylist()
    assert passed == [True] * 6 + [False]
