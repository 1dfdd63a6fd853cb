"""Editions that arrive out of their order."""

from itertools import permutations

import pytest

import warehouse_crawler as wc


def edition(last):
    years = range(2016, last + 1)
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
