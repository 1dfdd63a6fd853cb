import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.formats.masks import Mask
from warehouse_crawler.formats.ranges import Range, column_index, column_letters
from warehouse_crawler.formats.workbooks.number_formats import formatter

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


@pytest.mark.parametrize(
    ("code", "number", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("0.0%", 0.081, "8.1%"),
        ("000", 1, "001"),
        ("#,##0", 2.5, "3"),
        ("0.00", 1.005, "1.01"),
        ("#\\ ##0", 1234567, "1 234 567"),
        ("#,##0_);(#,##0)", -1200, "(1,200)"),
        ('#,##0;"△ "#,##0', -3, "△ 3"),
        ('#,##0;-#,##0;"-"', 0, "-"),
        ("#,##0,", 1234000, "1,234"),
        ("0.0#", 2.5, "2.5"),
        ("[$€-40C] #,##0.00", 12, "€ 12.00"),
        (";;;", 7, ""),
        ("0;-0;;@", 0, "0"),
        ('[<5]"<5";0', 3, "<5"),
        ('[<5]"<5";0', 5, "5"),
        ('[=0]0;[<5]"*";0', 0, "0"),
        ('[=0]0;[<5]"*";0', 4, "*"),
        ('[<.01]"<1%";0%', 0.25, "25%"),
        ('"x"', -4, "x"),
        ("[Red]", 4, "4"),
    ],
)
def test_number_formats(code, number, shown):
    assert formatter(code)(number) == shown


@seeded
@given(st.text('0#?,.;%"\\_*[]@ E+-/dmy', max_size=12), st.floats(-1e300, 1e300))
def test_any_format_shows_something_or_is_a_mask(code, number):
    show = formatter(code)
    assert show is None or show(number) or isinstance(show(number), Mask)


@seeded
@given(st.integers(0, 20_000), st.integers(0, 2_000_000))
def test_a1_notation(col, row):
    assert column_index(column_letters(col)) == col
    assert Range.parse(str(Range(0, 0, row, col))) == (0, 0, row, col)
