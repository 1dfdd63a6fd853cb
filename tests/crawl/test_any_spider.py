"""An ordinary CrawlSpider, with SCHEDULER as the only setting of ours."""

import random

import pytest

from tests.crawl.project import crawl
from tests.web import Reply, page, redirect

BANDIT = {"SCHEDULER": "warehouse_crawler.crawl.scheduler.BanditScheduler", "ADDONS": {}}
SHELVES, PER_SHELF, BARREN = 6, 5, 120


@pytest.fixture
def shop(web):
    """Products lie behind shelves, which give no item. Only the DOM path tells links apart."""
    chance = random.Random(1)
    names = iter(f"/p{number}" for number in chance.sample(range(1000, 9999), 200))
    shelves, barren = ([next(names) for _ in range(count)] for count in (SHELVES, BARREN))

    def box(kind, paths):
        return "".join(f'<div class="{kind}"><a href="{path}">See</a></div>' for path in paths)

    links = [box("a", [path]) for path in barren] + [box("b", [path]) for path in shelves]
    chance.shuffle(links)
    web.routes["/"], web.fallback = page(text="".join(links)), page()
    for shelf in shelves:
        products = [next(names) for _ in range(PER_SHELF)]
        web.routes[shelf] = page(text=box("c", products))
        web.routes |= {path: page(text=f"<h1>{path}</h1>") for path in products}
    return web


def test_it_finds_the_items_sooner_than_scrapys_scheduler(shop, tmp_path):
    short = {"CONCURRENT_REQUESTS": 1, "CLOSESPIDER_PAGECOUNT": 60}
    stock = crawl(tmp_path, "shop", shop, **short)
    ours = crawl(tmp_path, "shop", shop, **short, **BANDIT)
    assert len(ours.items) == SHELVES * PER_SHELF
    assert len(stock.items) < 0.7 * len(ours.items)
    assert not (tmp_path / "warehouse").exists()


def test_every_link_is_requested_once_across_a_jobdir(shop, tmp_path):
    job = {"JOBDIR": tmp_path / "job", **BANDIT}
    first = crawl(tmp_path, "shop", shop, CLOSESPIDER_PAGECOUNT=20, CONCURRENT_REQUESTS=4, **job)
    assert len(shop.log) < 40
    second = crawl(tmp_path, "shop", shop, **job)
    assert len(first.items + second.items) == SHELVES * PER_SHELF
    paths = [path for path in shop.paths if path != "/"]
    assert len(paths) == len(set(paths)) == BARREN + SHELVES * (1 + PER_SHELF)


def test_redirects_and_retries_reach_their_callback(web, tmp_path):
    web.routes |= {"/": page("moved", "flaky"), "/moved": redirect("/here")}
    web.routes["/here"] = page(text="<h1>Here</h1>")
    web.routes["/flaky"] = lambda hit: (
        page(text="<h1>Back</h1>") if len(web.hits("/flaky")) > 1 else Reply(status=503)
    )
    done = crawl(tmp_path, "shop", web, DEPTH_PRIORITY=1, **BANDIT)
    assert sorted(item["title"] for item in done.items) == ["Back", "Here"]
    assert "DEPTH_PRIORITY" in done.err
