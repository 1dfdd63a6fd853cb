"""A large table is stored at once, and indexed at its first use."""

import pytest

import warehouse_crawler as wc
from warehouse_crawler.analysis import indexing
from warehouse_crawler.analysis.revisions import linking
from warehouse_crawler.analysis.search.index import SearchIndex

PORTS = ("Holm", "Skerry", "Voe", "Wick")


def ferries(last, revised=0):
    rows = (
        f"{port},{year},{(year - 2000) * 977 + at * 131 + revised * (year == 2020)}"
        for year in range(2015, last + 1)
        for at, port in enumerate(PORTS)
    )
    return "\n".join(["port,year,passengers", *rows])


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "LARGE_TUPLES", 10)
    monkeypatch.setattr(linking, "SIGNED_FIGURES", 12)
    with wc.open(tmp_path / "w", create=True) as opened:
        yield opened


def indexed(opened):
    return SearchIndex(opened._store).glance(
        lambda db: db.execute("SELECT 1 FROM chunks").fetchall()
    )


def test_add_leaves_it_to_the_first_search(opened, tmp_path, capsys):
    (tmp_path / "ferries.csv").write_text(ferries(2020))
    (tmp_path / "buses.csv").write_text("town,year,buses\nHolm,2020,12\nVoe,2020,7\n")
    opened.add(tmp_path / "ferries.csv", tmp_path / "buses.csv")
    assert "over 10 rows" in capsys.readouterr().err
    assert len(indexed(opened)) == 1
    assert opened.search("passengers in Voe in 2019")[0].value == 19 * 977 + 2 * 131
    assert len(indexed(opened)) == len(opened.tables()) == 2
    opened.add(tmp_path / "buses.csv")
    assert "rows" not in capsys.readouterr().err


def test_its_editions_are_ordered_by_periods_past_its_head(opened, tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a").mkdir()
    (tmp_path / "b" / "ferries.csv").write_text(ferries(2020))
    (tmp_path / "a" / "ferries.csv").write_text(ferries(2021, revised=5))
    opened.add(tmp_path / "a" / "ferries.csv", tmp_path / "b" / "ferries.csv")
    id = opened.sql("select id from figures where value = ?", [20 * 977])[0].id
    assert [each.value for each in opened.revisions(id)] == [20 * 977, 20 * 977 + 5]
