import csv

import pytest

from tests.helpers import warehouse
from tests.revisions.test_pairing import NEW, OLD
from warehouse_crawler.analysis.revisions import changes, later_editions, revisions_of
from warehouse_crawler.analysis.revisions.tuples import tuple_changes
from warehouse_crawler.store.warehouse import Warehouse


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def values(found):
    return [(change["old"]["value"], change["new"]["value"]) for change in found]


def test_diff_shows_values_and_sources(tmp_path):
    files = written(tmp_path, "a.csv", OLD), written(tmp_path, "b.csv", NEW)
    done = warehouse("diff", *files)
    assert all(text in done.out for text in ("21902", "21950", "a.csv", "b.csv", "D3"))
    assert "1 revised, 0 added, 0 removed" in done.err
    [row] = csv.DictReader(warehouse("diff", *files, "--format", "csv").out.splitlines())
    assert (row["old_value"], row["new_place"]) == ("21902.0", "D3")
    assert "nothing.csv" in warehouse("diff", files[0], tmp_path / "nothing.csv", status=1).err


def test_versions_of_one_url(store, tmp_path):
    for text in (OLD, NEW, OLD):
        store("add", written(tmp_path, "jobs.csv", text))
    assert values(store.records("changes")) == [(21950, 21902)]
    with Warehouse(store.folder) as opened:
        [change] = changes(opened, crawl=2)
        assert len(list(changes(opened, since="2000-01-01"))) == 2
        assert not list(changes(opened, url="other")) and not list(changes(opened, as_of="2000"))
        history = revisions_of(opened, change["new"]["id"])
    assert [figure["value"] for figure in history] == [21902, 21950, 21902]


@pytest.mark.parametrize("step", [1, -1])
def test_editions_are_ordered_by_their_names_whichever_came_first(store, tmp_path, step):
    for name, text in [("jobs-2023-03.csv", OLD), ("jobs-2023-09.csv", NEW)][::step]:
        store("add", written(tmp_path, name, text))
    with Warehouse(store.folder) as opened:
        [change] = changes(opened)
        assert values([change]) == [(21902, 21950)]
        assert revisions_of(opened, change["old"]["id"]) == [change["old"], change["new"]]
        assert len(later_editions(opened)) == 1


def test_tables_that_the_series_join_are_editions_though_no_value_stays(store, tmp_path):
    head = "Deaths by date of occurrence\n\nRegion,2020,2021,2022"
    old = f"{head}\nNorth,1041,1073,1105\nSouth,2087,2134,2190\n"
    new = f"{head},2023\nNorth,1070,1101,1139,1150\nSouth,2141,2195,2251,2260\n"
    store("add", written(tmp_path, "first.csv", old), written(tmp_path, "deaths.csv", new))
    with Warehouse(store.folder) as opened:
        assert values(changes(opened, kinds=["revised"]))[::5] == [(1041, 1070), (2190, 2251)]


def test_regions_that_share_rows_are_not_editions(store, tmp_path):
    for name, text in (("coast.csv", OLD), ("hills.csv", NEW)):
        store("add", written(tmp_path, name, text))
    assert store.records("changes") == []


def test_the_demo_has_two_editions_of_one_table(demo):
    found = demo.records("changes")
    names = {
        c[side]["source"]["url"].rpartition("/")[2]
        for c in found
        for side in ("old", "new")
        if c[side]
    }
    assert names == {"regional-gdp-2024.csv", "regional-gdp-2025.csv"}
    assert {change["change"] for change in found} == {"revised", "added"}


def test_tuples_are_paired_by_what_is_not_a_number():
    def tuples(*rows):
        return [
            {"id": str(row), "fields": dict(zip(("town", "year", "people"), row, strict=True))}
            for row in rows
        ]

    olds = tuples(("Avel", "2022", "1,200"), ("Avel", "2023", "1,250"), ("Issel", "2023", "90"))
    news = tuples(("Issel", "2023", "90"), ("Avel", "2023", "1,260"), ("Avel", "2024", "1,300"))
    assert [(c["change"], c["old"], c["new"]) for c in tuple_changes(olds, news)] == [
        ("revised", olds[1], news[1]),
        ("added", None, news[2]),
        ("removed", olds[0], None),
    ]


def test_a_page_that_gains_its_first_table_has_added_figures(store, tmp_path):
    rows = "".join(f"<tr><td>{line.replace(',', '<td>')}" for line in OLD.splitlines())
    for body in ("<p>Due in May", f"<table>{rows}</table>"):
        store("add", written(tmp_path, "jobs.html", f"<!DOCTYPE html><html><body>{body}"))
    with Warehouse(store.folder) as opened:
        assert [change["change"] for change in changes(opened)] == ["added"] * 12
