"""What the released version stored opens whole. fixtures/released/make.py says how it was made."""

import gzip
import json
import re
import shutil
from datetime import datetime
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

import warehouse_crawler as wc
from fixtures.released.make import HERE, VIEWS, unfinished_site
from tests.web import Web
from warehouse_crawler.crawl import assembly
from warehouse_crawler.documents import Document
from warehouse_crawler.wrappers.teaching import Lesson

EXPECTED = json.loads((HERE / "expected.json").read_text())
WRAPPERS = ("--wrappers", HERE / "wrappers")


@pytest.fixture
def released(store):
    shutil.copytree(HERE / "warehouse", store.folder)
    return store


def as_released(value, released):
    """Leave out the keys that records have gained since."""
    if isinstance(released, dict):
        return {key: as_released(value[key], each) for key, each in released.items()}
    if isinstance(released, list):
        return [as_released(*pair) for pair in zip(value, released, strict=True)]
    return value


def assert_same(found, expected):
    def in_order(records):
        return sorted(records, key=lambda each: str(each.get("id") or each["source"]["url"]))

    assert expected
    assert as_released(in_order(found), in_order(expected)) == in_order(expected)


def test_a_tidy_export_asks_for_a_new_reading(released):
    figure = EXPECTED["figures"][0]["id"]
    with wc.open(released.folder) as opened, pytest.raises(wc.UsageError, match="reextract"):
        opened.export(table=figure)


def test_every_view_gives_what_it_gave(released):
    for view in VIEWS:
        assert_same(released.sql(f"select * from {view}"), EXPECTED[view])
    released("verify")


def test_the_keys_of_an_observation_come_with_reextract(released):
    query = "select id, amount, measure, dimensions from figures order by source.url, source.cell"
    old = released.sql(query)[0]
    assert old | {"id": None} == dict.fromkeys(old)
    assert released.records("status")[0]["outdated"] > 0
    released("reextract", *WRAPPERS)
    new = released.sql(query)[0]
    assert None not in (new["amount"], new["dimensions"])
    assert released.records("status")[0]["outdated"] == 0
    assert released.records("trace", old["id"])


def test_the_revision_and_its_earlier_figure_are_there(released):
    changes = released.records("changes", "--crawl", 2)
    assert as_released(changes, EXPECTED["changes"]) == EXPECTED["changes"] != []
    first = next(each["fetched_at"] for each in EXPECTED["fetches"] if each["crawl"] == 2)
    earlier = max(e["fetched_at"] for e in EXPECTED["fetches"] if e["fetched_at"] < first)
    (id,) = released.column("select id from figures where value = 1250", "--as-of", earlier)
    assert released.records("trace", id)[0]["current"] is False


def on_the_same_day():
    """Or the pages that the release fetched would be due for another visit."""
    last = datetime.fromisoformat(max(each["fetched_at"] for each in EXPECTED["fetches"]))
    assembly.time = SimpleNamespace(time=last.timestamp)


def test_the_half_finished_crawl_goes_on(released):
    url, requested = EXPECTED["unfinished"]["url"], set(EXPECTED["unfinished"]["requested"])
    with Web(port=int(url.rstrip("/").rpartition(":")[2])) as web:
        web.routes = unfinished_site()
        released.crawl(url, prepare=on_the_same_day)
    assert sorted(set(web.paths) - {"/robots.txt"}) == sorted(web.routes.keys() - requested)
    assert {"0.csv", "1.csv", "2.csv"} <= set(released.file_names())
    released("verify")


def lose_catalogue(store):
    for path in store.folder.glob("catalogue.sqlite*"):
        path.unlink()


def test_a_lost_catalogue_is_rebuilt_from_warcs_without_a_journal(released):
    links = "select url, status, outcome, linked_from, link_text, redirected_from, sha256, "
    links += 'fetched_at, crawl, warc, "offset" from fetches order by id'
    fetches = released.sql(links)
    lose_catalogue(released)
    released("repair", *WRAPPERS)
    assert released.sql(links) == fetches
    for view in ("files", "harvests"):
        assert_same(released.sql(f"select * from {view}"), EXPECTED[view])
    values = released.column("select value from figures")
    assert sorted(values) == sorted(each["value"] for each in EXPECTED["figures"])
    assert len(released.records("changes", "--crawl", 2)) == 1


def test_segments_that_have_been_given_manifests_outlive_the_catalogue(released):
    released("repair")
    lose_catalogue(released)
    released("repair")
    assert_same(released.sql("select * from tuples"), EXPECTED["tuples"])


def test_the_wrapper_gives_the_same_tuples(store):
    store("add", HERE / "examples" / "lake.html", *WRAPPERS)
    found = store.sql("select farm, crop, tonnes from harvests")
    (extractor,) = store.column("select extractor from relations where name = 'harvests'")
    assert extractor in {each["extractor"] for each in EXPECTED["tuples"]}
    rows = (HERE / "examples" / "lake.csv").read_text().splitlines()[1:]
    assert [",".join(each.values()) for each in found] == rows


def test_the_lesson_resumes():
    pages = [(Document(path.read_bytes()), "html") for path in sorted(HERE.glob("examples/*.html"))]
    lesson = Lesson.from_json(json.loads((HERE / "taught" / "crops.lesson").read_text()), pages)
    assert (lesson.steps, lesson.is_accepted(0), lesson.next_page()) == (3, True, 1)
    tonnes = [guess.values["tonnes"].text for guess in lesson.hypothesis(1)]
    assert tonnes == ["200", "207", "214", "221"]


def test_no_file_holds_a_local_path():
    local = re.compile(rb"file:/|/(tmp|home|Users|root|work|var)/")
    for path in HERE.rglob("*"):
        if path.is_file() and path.suffix != ".pyc":
            content = path.read_bytes()
            if path.suffix == ".gz":
                content = gzip.decompress(content)
            elif path.suffix == ".parquet":
                content += str(pq.read_table(path).to_pylist()).encode()
            assert not local.search(content), path
