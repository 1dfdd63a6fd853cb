"""Editions that arrive out of their order."""

from itertools import permutations

import pytest

import warehouse_crawler as wc


def edition(last, first=2016):
    years = range(first, last + 1)
    rows = (
        ",".join([port, *(str(level + 377 * (year - 2000)) for year in years)])
        for port, level in (("Holm", 41203), ("Skerry", 18877), ("Voe", 73519))
    )
    return "\n".join(["Ferry passengers by port", "", ",".join(["Port", *map(str, years)]), *rows])


@pytest.mark.parametrize("order", list(permutations((2020, 2021, 2022)))[1::2], ids=str)
def test_each_new_figure_is_listed_once_whatever_the_order(tmp_path, order):
    with wc.open(tmp_path / "w", create=True) as opened:
        for last in order:
            (path := tmp_path / f"ferries-{last}.csv").write_text(edition(last))
            opened.add(path)
        added = [each.new.period for each in opened.changes(since="2000-01-01")]
    assert sorted(added) == 3 * ["2021"] + 3 * ["2022"]


def test_unrelated_tables_do_not_crowd_out_the_edition_before(tmp_path):
    """Three tables are nearer in time and share a value, and an older edition shares more."""
    files = {
        "ferries-2019": edition(2019),
        "ferries-2020": edition(2020, first=2018),
        "ferries-2024": edition(2024),
    }
    for last, subject in enumerate(("Eggs", "Bricks", "Letters"), 2021):
        files[subject] = (
            f"{subject} sold\n\nShop,2016,{last}\nQuay,47235,{last * 3}\nMill,17,{last}.5"
        )
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    with wc.open(tmp_path / "w", create=True) as opened:
        opened.add(*(tmp_path / f"{name}.csv" for name in files if name != "ferries-2024"))
        opened.add(tmp_path / "ferries-2024.csv")
        added = {each.new.period for each in opened.changes() if each.change == "added"}
    assert added == {"2016", "2017", "2021", "2022", "2023", "2024"}
