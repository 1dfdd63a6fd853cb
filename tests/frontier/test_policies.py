import json
import random

import pytest

from tests.frontier.sites import HOME, Crawler, Site, crawl, office, page, table
from warehouse_crawler.frontier import POLICIES, Link, Outcome, auer, features, priors, regression


def cost(requests, wanted=".csv"):
    """The place of the last wanted request."""
    return max(n for n, path in enumerate(requests, 1) if wanted in path)


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_reaches_everything_once_and_files_first(policy):
    chance = random.Random(1)
    routes = {"/": page("/p0")}
    for n in range(60):
        others = (f"/p{chance.randrange(60)}" for _ in range(3))
        routes[f"/p{n}"] = page(f"/p{(n + 1) % 60}", *others, *[f"/{n}.csv"] * (n % 5 == 0))
    requests = crawl(routes, policy=policy)
    assert sorted(requests) == sorted([*routes, *(f"/{n}.csv" for n in range(0, 60, 5))])
    assert all(requests[requests.index(f"/p{n}") + 1] == f"/{n}.csv" for n in range(0, 60, 5))
    assert crawl(routes, policy=policy) == requests


def test_breadth_first_and_depth_first():
    routes = {"/": page("/a", "/b"), "/a": page("/a1"), "/b": page("/b1")}
    assert crawl(routes, policy="bfs") == ["/", "/a", "/b", "/a1", "/b1"]
    assert crawl(routes, policy="dfs") == ["/", "/b", "/b1", "/a", "/a1"]


@pytest.mark.parametrize("policy", ["auer", "thompson"])
def test_learning_beats_breadth_first(policy):
    assert cost(crawl(office(), policy=policy)) < 100 < cost(crawl(office(), policy="bfs"))


def test_the_words_of_a_link_tell_within_one_arm():
    items = [(f"/i/{n}x", "zork" if n % 7 == 0 else "plugh") for n in range(140)]
    routes = {path: page(*[f"{path}.csv"] * (text == "zork")) for path, text in items}
    assert cost(crawl(routes | {"/": page(*items)})) < 65


def test_listings_earn_credit_for_what_they_reveal():
    routes = {"/": page(*(f"/{kind}/{n}" for n in range(40) for kind in ("aa", "bb")))}
    for n in range(40):
        routes[f"/bb/{n}"] = page(*(f"/item/{n}-{k}" for k in range(4)), within="ol")
    requests = crawl(routes, lambda path: page(*[f"{path}.csv"] * path.startswith("/item")))
    assert sum(path.startswith("/aa") for path in requests[: cost(requests)]) < 15


def test_a_small_shortlist_and_window_lose_nothing(monkeypatch):
    monkeypatch.setattr(auer, "SHORTLIST", 8)
    for module in (auer, regression):
        monkeypatch.setattr(module, "WINDOW", 30)
    requests = crawl(office())
    assert len(set(requests)) == len(requests) == len(office()) + 30
    assert cost(requests) < 130


def test_downloads_without_an_extension_come_to_go_first():
    routes = {"/": page(*(f"/get?id={n}" for n in range(20)), *(f"/p{n}" for n in range(20)))}
    requests = crawl(routes | {f"/get?id={n}": table(n) for n in range(20)}, policy="dom")
    assert cost(requests, "/get") < 24


def test_previews_named_like_files_come_to_wait_their_turn():
    previews = [f"/view/{n}.csv" for n in range(30)]
    routes = {"/": page("/list", *previews), "/list": page("/a.csv")}
    requests = crawl(routes | dict.fromkeys(previews, page()), policy="bfs")
    assert requests.index("/a.csv") < 10 and len(requests) == 33


def test_the_response_corrects_the_reward():
    routes = {"/": page("/p"), "/p": page("/a.csv", "/dead.csv", "/get"), "/dead.csv": None}
    crawler = Crawler(Site(routes | {"/get": table(1), "/p": routes["/p"].replace("ul", "ol")}))
    crawler.run()
    (arm,) = (arm for arm in crawler.frontier.arms() if arm.example == f"{HOME}/p")
    assert (arm.pulls, arm.estimate, arm.waiting) == (1, 2, 0)


def two_sections(one, other):
    """Two sections of 40 pages; the functions give each page's content."""
    routes = {"/": page(*(f"/{name}/{n}" for n in range(40) for name in ("aa", "bb")))}
    return routes | {f"/{s}/{n}": f(n) for n in range(40) for s, f in (("aa", one), ("bb", other))}


def share_of_bb(requests):
    pages = [path for path in requests if path[:4] in ("/aa/", "/bb/")][:40]
    return sum(path.startswith("/bb/") for path in pages) / len(pages)


def test_quality_prefers_tables_to_reports():
    routes = two_sections(lambda n: page(f"/{n}.pdf", f"/{n}b.pdf"), lambda n: page(f"/{n}.csv"))
    routes |= {f"/{n}.csv": table(n, 5000) for n in range(40)}

    def report(path):
        return b"%PDF-1.4\n" + path.encode() * 3000

    assert share_of_bb(crawl(routes, report, budget=130, reward="quality")) > 0.75
    assert share_of_bb(crawl(routes, report, budget=130)) < 0.5


def test_about_favours_a_subject():
    routes = two_sections(
        lambda n: page((f"/{n}.csv", "Road traffic")), lambda n: page((f"/x{n}.csv", "Chômeurs"))
    )
    assert share_of_bb(crawl(routes, about="taux de chomeur")) > 0.8


def test_under_a_byte_budget_value_is_per_byte():
    routes = two_sections(
        lambda n: page(f"/{n}.csv", f"/y{n}.csv") + " " * 500_000, lambda n: page(f"/x{n}.csv")
    )
    assert share_of_bb(crawl(routes, budget=90, per_byte=True)) > 0.8


def test_pages_that_feed_wrappers_are_the_goal_under_tuples():
    frontier = Crawler(None).open(reward="tuples")
    start = frontier.choose()
    links = [Link(f"{HOME}/{name}/{n}", "a") for n in range(40) for name in ("aa", "bb")]
    frontier.done(start, Outcome("page", start.url, links))
    requests = []
    for _ in range(40):
        entry = frontier.choose()
        requests.append(entry.url.removeprefix(HOME))
        frontier.done(entry, Outcome("page", entry.url))
        frontier.extracted(entry, 50, 5 * ("/bb/" in entry.url))
    assert share_of_bb(requests) > 0.8


def test_the_crawl_dries_up():
    crawler = Crawler(Site(office()))
    requests = crawler.run(patience=25)
    assert crawler.frontier.dried_up and len(requests) == cost(requests) + 25


def test_a_sitemap_does_not_hide_what_pages_say_of_a_link():
    routes = office()
    urls = "".join(f"<url><loc>{HOME}{path}</loc></url>" for path in [*routes, "/orphan.csv"])
    routes["/robots.txt"] = f"Sitemap: {HOME}/map.xml".encode()
    crawler = Crawler(Site(routes | {"/map.xml": f"<urlset>{urls}</urlset>".encode()}))
    requests = crawler.run()
    assert len(crawler.files) == 31 and cost(requests) < 100
    assert len(requests) == len(set(requests))


def test_a_barren_family_is_not_tried_anew_under_each_dom_path():
    lists = [
        page(*(f"/memo/{kind}{n}x" for n in range(6)), within=f"ul class={kind}")
        for kind in "abcdefghijklmnopqrst"
    ]
    studies = [f"/study/{n}" for n in range(60)]
    routes = {"/": "".join([*lists, page(*studies, within="ol")]).replace("</body></html>", "")}
    routes |= {path: page(*[f"{path}.csv"] * (n % 3 == 0)) for n, path in enumerate(studies)}
    requests = crawl(routes, lambda path: page(text=path))
    assert sum(path.startswith("/memo") for path in requests[: cost(requests)]) < 15


def test_a_large_family_is_sampled_before_small_ones():
    small = [f"/{a}{b}/item" for a in "bcdfg" for b in "aeiou"]
    large = [f"/zz/item{n}" for n in range(80)]
    requests = crawl({"/": page(*small, *large)}, lambda path: page(text=path), budget=6)
    assert set(requests) & set(large)


def test_the_siblings_of_a_rich_year_page_do_not_wait():
    names = ("rules", "dates", "tools", "people", "venue", "entries")
    paths = [f"/{year}/{name}" for year in range(2010, 2022) for name in names]
    routes = {path: page(*[f"{path}.csv"] * path.endswith("entries")) for path in paths}
    requests = crawl(routes | {"/": page(*paths)})
    rich = [at for at, path in enumerate(requests) if path.endswith("entries")]
    assert rich[-1] - rich[0] < 2 * len(rich)


def test_variants_of_a_visited_page_wait_for_other_pages():
    variants = [f"/list?{name}=1" for name in ("sort", "view", "size", "lang", "mode", "skin")]
    others = [f"/{name}" for name in ("north", "south", "east", "west", "centre", "coast")]
    requests = crawl({"/": page("/list", *variants, *others)}, lambda path: page(text=path))
    assert sum(path.startswith("/list") for path in requests[:9]) <= 3


def test_the_stored_first_guess_weighs_every_trait():
    weights = json.loads(priors.PATH.read_text(encoding="utf-8"))["weights"]
    assert set(weights) == {*features.TRAITS, "bias"}
