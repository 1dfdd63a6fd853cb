"""The compact forms of the frontier hold just what plain ones would."""

import random

import numpy as np
import pytest

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.feature_rows import FeatureRows
from warehouse_crawler.frontier.features import WIDTH
from warehouse_crawler.frontier.link_table import LinkTable


def test_feature_rows_survive_being_compressed():
    chance, rows, plain = np.random.default_rng(0), FeatureRows(open_blocks=5), np.zeros((0, WIDTH))
    for links in range(10, 600, 5):
        rows.make_room(links)
        plain = np.pad(plain, ((0, links - len(plain)), (0, 0)))
        ids = chance.permutation(links)[: chance.integers(12)]
        rows[ids] = plain[ids] = chance.integers(2**26, size=(len(ids), WIDTH))
        ids = chance.integers(links, size=chance.integers(30))
        assert np.array_equal(rows[ids], plain[ids])
        assert np.array_equal(rows.row(links - 1), plain[-1])
    assert np.array_equal(rows[np.arange(len(plain))], plain)


def test_the_table_finds_the_latest_link_of_each_url_as_it_grows():
    table, chance, latest = LinkTable(None), random.Random(0), {}
    arm = table.arm("a", "")
    for _ in range(3000):
        number = chance.randrange(4000)
        latest[number] = table.create(f"https://a.example/{number}", "", arm, None)
    for number in range(4000):
        assert table.find(f"http://www.a.example/{number}/") is latest.get(number)


@pytest.mark.parametrize(
    "url", ["https://a.example/é?x=//y", "https://a.example", "file:///a/b", "a/a", "", "/\udcff"]
)
@pytest.mark.parametrize("text", ["", "ÿ 統計\n\0", "\udcff"])
def test_an_entry_gives_back_its_url_and_text(url, text):
    entry = Entry(255, url, "before", 0, 0)
    entry.text = text
    stored = Entry.from_row(entry.row())
    assert (stored.id, stored.url, stored.text) == (255, url, text)


def test_a_change_to_one_entry_leaves_its_like_alone():
    one, other = (Entry(id, f"https://a.example/{id}", "", 0, 3) for id in range(2))
    one.visits += 1
    one.url = "http://b.example/"
    assert (one.visits, one.depth, one.url) == (1, 3, "http://b.example/")
    assert (other.visits, other.depth, other.url) == (0, 3, "https://a.example/1")
