"""What a later run makes of what an earlier one saved."""

import random

import pytest

from tests.frontier.sites import DAY, HOME, NOW, Crawler, Site, office, page, redirect
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.frontier import POLICIES, Entry, LinkRow, Outcome


def test_runs_cut_anywhere_add_up_to_one_crawl():
    chance, crawler, requests = random.Random(0), Crawler(Site(office(60, 20))), []
    whole = Crawler(crawler.site).run()
    while len(requests) < len(whole):
        requests += crawler.run(budget=chance.randrange(1, 15), policy=chance.choice(POLICIES))
        assert not crawler.frontier.is_recrawl
    assert sorted(requests) == sorted(whole)
    assert len(crawler.frontier) == 0 == sum(arm.waiting for arm in crawler.arms.values())


def test_what_was_learned_is_kept():
    crawler = Crawler(Site(office(studies=60)))
    crawler.run(budget=60)
    assert ["alpha" in path for path in crawler.run(budget=30)] == [False] * 30


def test_a_link_in_mid_redirect_still_waits():
    crawler = Crawler(Site({"/": page("/a"), "/a": redirect("/b"), "/b": page("/b.csv")}))
    crawler.run(budget=1)
    assert crawler.frontier.follow(crawler.frontier.choose(), f"{HOME}/b")
    crawler.save()
    assert crawler.run() == ["/a", "/b", "/b.csv"]


def test_a_failed_link_is_tried_by_the_next_run():
    crawler = Crawler(Site({"/": page("/a.csv", "/b"), "/b": page()}))
    crawler.run(budget=1)
    entry = crawler.frontier.choose()
    crawler.frontier.done(entry, Outcome("failed", entry.url))
    crawler.save()
    assert crawler.run() == ["/a.csv", "/b"]


def test_options_may_change_between_runs():
    crawler = Crawler(Site({"/": page("/a", "/b", "/c")}))
    crawler.run(budget=1)
    assert crawler.run(scope={"deny": "/[bc]$"}) == ["/a"]
    assert crawler.run(scope={"deny": "/c$"}) == ["/b"]


def test_a_stored_link_has_the_keys_of_version_1():
    row = LinkRow(1, HOME, "page", None, "", 0, 1, '{"spare":"/x","barren":2,"quiet":3}')
    entry = Entry.from_row(row)
    assert (entry.other_spelling, entry.pages_since_reward, entry.unchanged) == ("/x", 2, 3)
    assert entry.row() == row


def test_a_later_format_is_refused():
    crawler = Crawler(Site({"/": page()}))
    crawler.run()
    crawler.state = b'{"version": 99}'
    with pytest.raises(WarehouseError, match="Upgrade"):
        crawler.open()


def test_a_recrawl_goes_first_where_files_were_and_then_everywhere():
    routes = office()
    crawler = Crawler(Site(routes))
    first = crawler.run()
    routes["/omega/7"] = page("/f/7.csv", "/new.csv")
    routes["/omega/"] = routes["/omega/"].replace("</ol>", page("/omega/new") + "</ol>")
    routes["/omega/new"] = page("/newer.csv")
    second = crawler.run(now=NOW + DAY)
    assert crawler.frontier.is_recrawl
    assert sorted(second) == sorted([*first, "/new.csv", "/omega/new", "/newer.csv"])
    assert second.index("/newer.csv") < 8 and second.index("/new.csv") < 45


def test_revisits_join_an_unfinished_crawl_only_when_due():
    routes = office()
    crawler = Crawler(Site(routes))
    done = set(crawler.run(budget=100))
    routes["/omega/"] = page("/new.csv")
    assert len(set(crawler.run(budget=20, now=NOW + 60)) - done) == 20
    assert "/new.csv" in crawler.run(budget=20, now=NOW + DAY)
    assert not crawler.frontier.is_recrawl


def test_a_page_that_keeps_changing_comes_early():
    routes = office(40, 10)
    crawler = Crawler(Site(routes))
    for day in range(5):
        routes["/alpha/33"] = page(f"/{day}.csv")
        requests = crawler.run(now=NOW + day * DAY)
    assert requests.index("/4.csv") < 6


def test_a_sitemap_tells_what_to_revisit():
    routes = office() | {"/robots.txt": f"Sitemap: {HOME}/map.xml".encode()}

    def publish(changed):
        urls = (
            f"<url><loc>{path}</loc><lastmod>2024-{'10-05' if path in changed else '01-01'}"
            "</lastmod></url>"
            for path in office()
        )
        routes["/map.xml"] = f"<urlset>{''.join(urls)}</urlset>".encode()

    publish([])
    crawler = Crawler(Site(routes))
    crawler.run()
    publish(["/alpha/150"])
    assert "/alpha/150" in crawler.run(budget=4, now=NOW + 2 * DAY)


def test_nothing_starves_under_a_small_daily_budget():
    routes = office(8, 25)
    crawler = Crawler(Site(routes))
    crawler.run()
    revisited = set()
    for day in range(1, 30):
        routes |= {f"/omega/{n}": page(f"/f/{n}-{day}.csv") for n in range(25)}
        revisited.update(crawler.run(budget=41, now=NOW + day * DAY))
    assert {f"/alpha/{n}" for n in range(8)} <= revisited
