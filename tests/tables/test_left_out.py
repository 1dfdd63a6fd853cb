"""Figures and dates that only their neighbours tell from labels."""

from random import Random

import pytest

from tests.tables.helpers import fields, figures
from tests.tables.test_layout import TOWNS, amounts, figure_columns
from warehouse_crawler.tables.structure import columns as structure


def test_a_series_under_the_name_of_a_class_has_figures():
    chance = Random(1)
    regions = {
        f"{town} Region": sorted(chance.sample(range(low, low + low // 5, 100), 25))
        for town, low in zip(TOWNS, (140_000, 1_100_000, 350_000, 47_000), strict=False)
    }
    assert figure_columns(Year=range(1996, 2021), **regions) == ["B", "C", "D", "E"]


def test_a_running_number_after_the_years_is_still_a_label():
    assert figure_columns(Year=range(2001, 2011), qz=range(101, 111), Cases=amounts()) == ["C"]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Age", [24310, 608, 2, 13749, 0, 0, 0, 57, 4620, 881], True),
        ("Age", [20, 25, 30, 35, 40] * 2, False),
        ("Unknown", [0] * 10, True),
    ],
)
def test_a_column_between_figures(name, values, expected):
    columns = {"Town": TOWNS, "Cases": amounts(), name: values, "Total": amounts(seed=1)}
    sample = [list(map(str, each)) for each in columns.values()]
    assert (2 in structure.figure_columns(list(columns), sample)) == expected


@pytest.mark.parametrize("form", ["07/{:02}/{}", "{:02}/07/{}"])
def test_months_on_a_fixed_day_show_the_order_of_a_date(form):
    months = [(10, 2019), (11, 2019), (12, 2019), (1, 2020), (2, 2020)]
    rows = "".join(f"{form.format(*each)},{each[0] * 3}.5\n" for each in months)
    found = figures(f"Date,Rate\n{rows}", "csv")["B2"]
    assert (found["period"], found["doubt"]) == ("2019-10-07", None)


def test_the_same_days_of_two_years_stay_in_doubt():
    rows = "".join(f"07/{n:02}/{year},{n * 3}.5\n" for year in (2019, 2020) for n in range(1, 13))
    assert figures(f"Date,Rate\n{rows}", "csv")["B3"]["doubt"]


def test_spaces_separate_fields_under_quoted_names():
    text = '"town" "rain" "snow" "sun"\n"Old Quay" 4,01 0,5 7,25\n"Issel" 3,97  6,5\n'
    found = figures(text, "csv")
    assert fields(text)[0]["town"] == "Old Quay"
    assert (found["B2"]["value"], found["D3"]["value"]) == (4.01, 6.5)
