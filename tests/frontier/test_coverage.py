import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import web as replies
from tests.frontier.sites import Crawler, Site, page
from warehouse_crawler.frontier.coverage import PATH, Coverage, Progress, estimate


def library(studies=300):
    routes = {"/": page(*(f"/study/{n}" for n in range(studies)))}
    return Crawler(Site(routes | {f"/study/{n}": page(f"/f/{n}.csv") for n in range(studies)}))


def test_the_range_holds_the_truth_as_a_crawl_goes_on_over_several_runs():
    crawler, found, said = library(), 0, []
    for _ in range(3):
        crawler.run(budget=161)
        found += len(crawler.files)
        said.append(crawler.frontier.coverage())
        assert said[-1].low <= 100 * found / 300 <= said[-1].high
        assert crawler.open().coverage() == said[-1]
    assert said[0].percent < said[1].percent < said[2].percent


@pytest.mark.parametrize("budget", [1, 20, 2000])
def test_nothing_is_said_too_early_or_when_no_link_waits(budget):
    crawler = library()
    crawler.run(budget=budget)
    assert crawler.frontier.coverage() is None


def test_revisits_are_not_files_left_to_find():
    crawler = library(60)
    crawler.run()
    crawler.run(budget=70)
    assert crawler.frontier.is_recrawl and len(crawler.frontier)
    assert crawler.frontier.coverage() is None


def test_files_in_sight_are_counted():
    crawler = Crawler(Site({"/": page(*(f"/{n}.csv" for n in range(40)))}))
    crawler.run(budget=11)
    assert crawler.frontier.coverage() == Coverage(25, 25, 25)
    assert crawler.frontier.coverage().sentence() == "About 25% of this site's files found."


def test_a_wide_range_is_given_without_its_middle():
    assert "35" not in Coverage(35, 5, 95).sentence()
    told = "About 90% of this site's files found (probably 70% to 100%)."
    assert Coverage(90, 70, 100).sentence() == told


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.floats(-15, 15))
def test_an_estimate_lies_in_its_range_and_never_claims_everything(fetched, waiting, sign):
    names = json.loads(PATH.read_text(encoding="utf-8"))["quantiles"]["0.5"]
    said = estimate(Progress(fetched, fetched + waiting, dict.fromkeys(names, sign)))
    assert 0 <= said.low <= said.percent <= said.high <= 100
    assert said.percent < 100


def test_a_crawl_and_status_tell_it(web, store):
    web.routes["/"] = replies.page(*(f"/study{n}" for n in range(120)))
    for n in range(120):
        web.routes[f"/study{n}"] = replies.page(f"/t{n}.csv")
        web.routes[f"/t{n}.csv"] = replies.table(n)
    told = store.crawl(web.url, "--budget", 80, "--no-extract").err.splitlines()
    [sentence] = [line for line in told if "% of this site's files found" in line]
    assert sentence in store("status").out
