import pytest

from warehouse_crawler.tables.structure.columns import figure_columns


@pytest.mark.parametrize(
    ("header", "texts", "expected"),
    [
        ("x", ["001", "120"], False),
        ("dep", ["1", "2A", "21"], False),
        ("Year", ["2019", "2020"], False),
        ("SchoolID", ["481", "977"], False),
        ("Latitude", ["48.85", "45.76"], False),
        ("Number of ZIP codes", ["481", "977"], True),
        ("District Number", ["66431", "67447"], False),
        ("Poverty line", ["1102", "987"], True),
        ("Value", ["1990", "2003"], True),
        ("2019", ["1990", "2003"], True),
        ("Rate", ["nd", "nd", "4,5"], True),
    ],
)
def test_codes_are_not_measures(header, texts, expected):
    names = [f"farm {at}" for at in range(len(texts))]
    found = figure_columns(["farm", header, "cows"], [names, texts, ["4.5"] * len(texts)])
    assert (1 in found) is expected
