"""Another Scrapy project adopts the spider, the scheduler and the pipelines in one line."""

import hashlib

import pytest

from tests.crawl import project
from tests.crawl.project import crawl
from tests.web import fill, page, table

THEIR_ITEM = {"title": "Café", "stamped": True}


@pytest.fixture
def cafe(web):
    web.routes |= {"/": page("a.csv", "menu", text="<h1>Café</h1>"), "/a.csv": table()}
    return web


@pytest.mark.parametrize(
    ("spider", "tuples", "items"), [("site", 2, []), ("titles", 2, [THEIR_ITEM]), ("shop", 0, [])]
)
def test_in_another_project(cafe, tmp_path, spider, tuples, items):
    done = crawl(tmp_path, spider, cafe, ITEM_PIPELINES={f"{project.__name__}.Stamp": 300})
    assert done.items == items
    assert len(done.tuples) == tuples
    assert "WARNING" not in done.err
    assert (tmp_path / "warehouse").exists() == bool(tuples)
    assert cafe.log[0].headers["user-agent"] == "their-newsroom"


def test_a_pipeline_sees_plain_fields_and_live_stats(cafe, tmp_path):
    pipelines = {f"{project.__name__}.Before": 150, f"{project.__name__}.Inspect": 900}
    done = crawl(tmp_path, "site", cafe, ITEM_PIPELINES=pipelines)
    assert "sources before provenance: None ['', '']" in done.err
    (seen,) = [each for each in done.records if each["item"]["role"] == "file"]
    source = done.tuples[0]["source"]
    assert source["url"] == cafe.url + "a.csv"
    assert seen["item"] == {
        "url": cafe.url + "a.csv",
        "name": "a.csv",
        "role": "file",
        "type": "csv",
        "size": len(table().body),
        "source": {name: source[name] for name in ("url", "sha256", "fetched_at", "mirror")},
        "tuple_count": 2,
        "problems": [],
    }
    stats = seen["stats"]
    assert stats["warehouse/files"] == 1
    assert stats["scheduler/dequeued"] >= 3
    assert [stats[f"{step}/tuples"] for step in ("extraction", "provenance", "storage")] == [2] * 3


@pytest.mark.parametrize("spider", ["titles", "shop"])
def test_a_projects_items_get_their_source_when_it_asks(web, tmp_path, spider):
    web.routes |= {"/": page("tea"), "/tea": page(text="<h1>Tea</h1>")}
    done = crawl(tmp_path, spider, web, WAREHOUSE_SOURCE_FIELD="origin")
    (origin,) = [item["origin"] for item in done.items if item["title"] == "Tea"]
    assert origin["url"] == web.url + "tea"
    assert origin["sha256"] == hashlib.sha256(web.routes["/tea"].body).hexdigest()
    assert origin["fetched_at"].endswith("Z")


def test_an_item_without_the_field_is_kept_with_one_warning(cafe, tmp_path):
    done = crawl(tmp_path, "declared", cafe, WAREHOUSE_SOURCE_FIELD="origin")
    assert done.items == [{"title": "one"}, {"title": "two"}]
    assert done.err.count("Bare gets no source") == 1


def test_a_spider_middleware_that_drops_documents_hangs_nothing(web, tmp_path):
    fill(web, 2)
    swallow = {f"{project.__name__}.Swallow": 500}
    done = crawl(tmp_path, "site", web, "-areward=quality", SPIDER_MIDDLEWARES=swallow)
    assert "Finished" in done.err
    assert web.hits("/0.csv")
    assert web.hits("/1.csv")
