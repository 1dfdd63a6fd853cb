import json

import pytest

from fixtures.demo import build
from tests.frontier.sites import HOME, Site, page
from tests.helpers import warehouse
from warehouse_crawler.archive import open_mirror
from warehouse_crawler.evaluation import Snapshot, compare, simulate
from warehouse_crawler.evaluation.measures import Run
from warehouse_crawler.frontier import POLICIES, Frontier, Scope, Strategy


@pytest.mark.parametrize("policy", ["auer", "random"])
def test_it_makes_the_requests_of_a_real_replay(policy, demo_site, store):
    options = ["--mirror", demo_site, "--policy", policy, "--seed", 3, "--no-extract"]
    store.crawl(build.URL, *options)
    scope = Scope(build.URL)
    frontier = Frontier(scope, Strategy(policy, seed=3))
    frontier.begin()
    steps = list(simulate(Snapshot(open_mirror(demo_site, build.URL), scope), frontier))
    query = "select url from fetches where outcome != 'refused' order by id"
    assert len(steps) > 200
    assert [step.url for step in steps] == store.column(query)


def test_the_measures_of_a_site_small_enough_to_count():
    routes = {
        "/": page("/a", "/b", "/c"),
        "/a": page(),
        "/b": page(),
        "/c": page("/1.csv", "/2.csv"),
    }
    comparison = compare(Snapshot(Site(routes), Scope(HOME)), ["bfs", "random"], seeds=2)
    bfs, random, omniscient = comparison.records()
    assert comparison.whole.all_requests == 7  # with robots.txt
    assert (bfs["requests_50"], bfs["requests_90"]) == (round(6 / 7, 4), 1)
    assert (bfs["wasted_90"], bfs["volume_90"]) == (5, 1)
    assert (omniscient["wasted_90"], random["area_requests"], random["runs"]) == (2, 1, 2)
    assert omniscient["area_requests"] / bfs["area_requests"] == pytest.approx(7, 0.01)


def test_the_command_writes_measures_and_plots(demo_site, tmp_path):
    arguments = ["--url", build.URL, "--seeds", 1, "-o", tmp_path, "--format", "jsonl"]
    records = warehouse("evaluate", demo_site, *arguments).records
    wasted = {record["policy"]: record["wasted_90"] for record in records}
    assert list(wasted) == [*POLICIES, "omniscient"]
    assert wasted["omniscient"] <= min(wasted["auer"], wasted["bfs"])
    assert json.loads((tmp_path / "measures.json").read_text())["policies"] == records
    for name in ("requests.png", "volume.png"):
        assert (tmp_path / name).read_bytes().startswith(b"\x89PNG")


def test_mistakes_get_one_message(tmp_path):
    (tmp_path / "index.html").write_text(page())
    assert "no data file" in warehouse("evaluate", tmp_path, status=1).err
    assert "no such mirror" in warehouse("evaluate", tmp_path / "absent", status=2).err
    assert "bfs" in warehouse("evaluate", tmp_path, "--policies", "bsf", status=2).err


def test_the_default_policy_keeps_near_breadth_first_on_the_demo_site(demo_site):
    """It does not beat it there: see the limits in docs/scheduler.md."""

    def wasted(policy):
        frontier = Frontier(snapshot.scope(), Strategy(policy))
        frontier.begin()
        return Run.of(list(simulate(snapshot, frontier))).wasted

    snapshot = Snapshot(open_mirror(demo_site, build.URL), Scope(build.URL))
    auer, bfs = wasted("auer"), wasted("bfs")
    assert auer.cost(0.9 * len(bfs.got)) < 1.1 * bfs.cost(0.9 * len(bfs.got))
