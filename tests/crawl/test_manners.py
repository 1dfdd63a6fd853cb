import signal
import time
from itertools import pairwise

import psutil
import pytest

from tests.helpers import wait_for
from tests.web import Reply, Web, page, redirect, table
from warehouse_crawler.crawl.hosts import retry_after
from warehouse_crawler.crawl.robots import Rules


def robots(*lines):
    return Reply("\n".join(lines).encode(), "text/plain")


def gaps(hits):
    return [after.time - before.time for before, after in pairwise(hits)]


def test_by_default_it_waits_a_second_names_itself_and_listens_on_nothing(web, store):
    web.routes |= {"/": page("a.csv", "b.csv"), "/a.csv": table(), "/b.csv": table(2)}
    with store.start("crawl", web.url) as crawl:
        wait_for(lambda: web.hits("/"))
        sockets = psutil.Process(crawl.pid).net_connections()
        assert "--allow" in crawl.communicate()[1]
    assert not [each for each in sockets if each.status == psutil.CONN_LISTEN]
    assert web.paths[0] == "/robots.txt"
    assert min(gaps(web.log)) >= 1
    assert all(hit.headers["user-agent"].startswith("warehouse-crawler/") for hit in web.log)


def test_a_slow_robots_file_holds_every_request_and_only_one_is_ever_under_way(web, store):
    under_way = []

    def slowly(reply):
        def route(hit):
            under_way.append(1)
            time.sleep(0.05)
            hit.together = len(under_way)
            under_way.pop()
            return reply

        return route

    with Web() as other:
        other.routes["/robots.txt"] = slowly(robots("User-agent: *", "Disallow: /no"))
        other.fallback = slowly(table())
        web.routes["/"] = page(*(f"{other.url}{w}{n}.csv" for n in range(5) for w in ("no", "yes")))
        store.crawl(web.url, "--no-extract")
    assert sorted(other.paths) == ["/robots.txt", *(f"/yes{n}.csv" for n in range(5))]
    assert {hit.together for hit in other.log} == {1}


def test_rules_hold_through_redirects_and_crawl_delay_is_kept(web, store):
    web.routes["/robots.txt"] = redirect("/rules.txt", 301)
    web.routes["/rules.txt"] = robots(
        "\ufeffUser-agent: *", "Disallow: /", "", "User-agent: Warehouse-Crawler",
        "Disallow: /private/", "Allow: /private/ok.csv", "Disallow: /*?print", "Crawl-delay: 0.3",
    )  # fmt: skip
    web.routes["/"] = page("private/ok.csv", "private/no.csv", "list?print=1", "go")
    web.routes |= {"/private/ok.csv": table(), "/go": redirect("/private/draft")}
    store.crawl(web.url, "--no-extract")
    assert sorted(web.paths[2:]) == ["/", "/go", "/private/ok.csv"]
    assert min(gaps(web.log[1:])) >= 0.3


@pytest.mark.parametrize(("status", "allowed"), [(403, True), (429, False), (501, False)])
def test_a_robots_file_that_fails(web, store, status, allowed):
    web.routes |= {"/robots.txt": Reply(status=status), "/": page()}
    store.crawl(web.url, "--no-extract", status=0 if allowed else 1)
    assert bool(web.hits("/")) == allowed


def test_retry_after_holds_its_own_host_only(web, store):
    with Web() as other:
        other.routes["/a.csv"] = lambda hit: (
            table() if len(other.log) > 2 else Reply(status=429, headers={"Retry-After": "2"})
        )
        other.routes["/b.csv"] = table(2)
        web.routes |= {"/": page(f"{other.url}a.csv", f"{other.url}b.csv", "next"), "/next": page()}
        store.crawl(web.url, "--no-extract")
    refusal = other.hits("/a.csv")[0]
    assert all(hit.time - refusal.time >= 2 for hit in other.log if hit.time > refusal.time)
    assert web.hits("/next")[0].time - refusal.time < 2
    assert store.file_names() == ["a.csv", "b.csv"]


def test_a_very_long_retry_after_ends_the_crawl_with_its_link_waiting(web, store):
    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(status=503, headers={"Retry-After": "7200"})}
    assert "pause of 7,200 s" in store.crawl(web.url, "--no-extract", status=1).err
    web.routes["/a.csv"] = table()
    store.crawl(web.url, "--no-extract")
    assert store.file_names() == ["a.csv"]


@pytest.mark.parametrize("status", [403, 503])
def test_a_site_that_goes_down_or_blocks_us_ends_the_crawl_which_can_go_on(web, store, status):
    def serve(hit):
        if 6 < len(web.log) < 20:
            return Reply(status=status)
        return page(*(f"{n}.csv" for n in range(30))) if hit.path == "/" else table(hit.path)

    web.routes["/robots.txt"], web.fallback = robots(), serve
    quick = "-s", "WAREHOUSE_MAX_BACKOFF=0.3", "--no-extract"
    assert "down or blocks us" in store.crawl(web.url, *quick, status=1).err
    assert len(web.log) == 14
    assert gaps(web.log)[-1] >= 0.3
    web.log += [web.log[0]] * 6
    store.crawl(web.url, *quick)
    assert len(store.file_names()) == 30


def test_many_broken_links_on_a_working_site_are_listed_and_tried_again_later(web, store):
    web.routes["/"] = page(*(f"{n}.csv" for n in range(12)))
    web.routes |= {"/robots.txt": robots(), "/sitemap.xml": Reply(status=404)}
    web.fallback = Reply(status=403)
    store.crawl(web.url, "--no-extract")
    assert len(store.records("status")[0]["failed"]) == 12
    web.fallback = table()
    store.crawl(web.url, "--no-extract")
    assert store.records("status")[0]["failed"] == []
    assert len(store.file_names()) == 12


def test_ctrl_c_does_not_wait_for_a_stalled_download(web, store):
    def stall():
        yield b"a,b\n"
        web.closing.wait(60)

    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(stall(), "text/csv")}
    with store.start("crawl", web.url, "--delay", 0) as crawl:
        wait_for(lambda: web.hits("/a.csv"))
        crawl.send_signal(signal.SIGINT)
        said = crawl.communicate(timeout=30)[1]
    assert "Interrupted" in said
    assert "Traceback" not in said
    web.routes["/a.csv"] = table()
    assert "Going on" in store.crawl(web.url).err
    assert store.file_names() == ["a.csv"]


def test_retry_after_as_a_date_is_set_against_the_servers_clock():
    assert retry_after("Mon, 01 Jan 2024 00:00:30 GMT", "Mon, 01 Jan 2024 00:00:00 GMT") == 30
    assert [retry_after(text) for text in ("", "soon", "-5", "nan", "inf", "7")] == [0] * 5 + [7]


def test_the_longest_rule_wins_and_escapes_do_not_matter():
    body = "User-agent: *\nDisallow: /données\nAllow: /données/ouvertes$\n".encode()
    rules = Rules.parse(body, "warehouse-crawler/1 (x)", 0)
    assert not rules.allows("http://example.org/donn%C3%A9es/ouvertes/2")
    assert rules.allows("http://example.org/donn%C3%A9es/ouvertes")
