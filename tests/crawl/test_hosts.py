"""Hosts go side by side, each with one request at a time, and one's trouble is its own."""

import threading
import time
from contextlib import ExitStack
from itertools import pairwise

import pytest

from tests.web import Reply, Web, page, redirect, table


@pytest.fixture
def hosts(web):
    """Three hosts, the site's own first. Its start page links four files of each, host by host."""
    with ExitStack() as stack:
        hosts = [web, stack.enter_context(Web()), stack.enter_context(Web())]
        for host in hosts:
            host.routes["/robots.txt"], host.fallback = Reply(status=404), table()
        web.routes["/"] = page(*(f"{host.url}{n}.csv" for host in hosts for n in range(4)))
        yield hosts


def test_hosts_overlap_and_each_keeps_its_delay(hosts, store):
    together = threading.Barrier(len(hosts), timeout=20)

    def meet(hit):
        together.wait()
        hit.answered = time.monotonic()
        return table(hit.headers["host"] + hit.path)

    for host in hosts:
        host.fallback = meet
    store("crawl", hosts[0].url, "--delay", 0.1, "--no-extract")
    assert not together.broken
    assert len(store.file_names()) == 12
    for host in hosts:
        assert all(after.time - before.answered >= 0.1 for before, after in pairwise(host.log[-4:]))


def test_a_long_download_holds_up_no_other_host(web, store):
    with Web() as other:
        last = threading.Event()
        other.routes["/long.csv"] = lambda hit: table() if last.wait(20) else Reply(status=404)
        web.routes |= {"/": page(f"{other.url}long.csv", "1"), "/1": page("2"), "/2": page("a.csv")}
        web.routes["/a.csv"] = lambda hit: last.set() or table(2)
        store.crawl(web.url, "--no-extract")
    assert store.file_names() == ["a.csv", "long.csv"]


def test_the_request_budget_is_exact_over_all_hosts(hosts, store):
    assert "budget is spent" in store.crawl(hosts[0].url, "--budget", 9, "--no-extract").err
    assert sum(len(host.log) for host in hosts) == 9
    assert store.column("select count(*) from fetches") == [9]


def test_downloads_under_way_share_the_byte_budget(hosts, store):
    def slowly(hit):
        body = table(hit.headers["host"]).body.ljust(4000, b"\n")
        pieces = (time.sleep(0.1) or body[at : at + 1000] for at in range(0, 4000, 1000))
        return Reply(pieces, "text/csv", headers={"Content-Length": 4000})

    for host in hosts:
        host.fallback = slowly
    store.crawl(hosts[0].url, "--budget-bytes", "10kB", "--no-extract")
    assert store.column("select sum(bytes) from fetches")[0] <= 10_000
    assert len(store.file_names()) == 2


def test_a_redirect_to_a_host_waits_behind_its_robots_file(web, store):
    with Web() as other:
        other.routes["/robots.txt"] = lambda hit: Reply(status=503 if len(other.log) < 3 else 404)
        other.fallback = lambda hit: table(hit.path)
        web.routes["/"] = page(f"{other.url}a.csv", "b.csv")
        web.routes["/b.csv"] = redirect(f"{other.url}b2.csv")
        store.crawl(web.url, "--no-extract")
    assert store.file_names() == ["a.csv", "b2.csv"]


def test_a_dead_https_twin_costs_its_own_links_only(web, store):
    twin = web.url.replace("http", "https")
    web.routes |= {"/": page(f"{twin}old.csv", f"{twin}older.csv", "a.csv"), "/a.csv": table()}
    limits = "-sRETRY_TIMES=9", "-sWAREHOUSE_MAX_BACKOFF=0.01", "-sDOWNLOAD_TIMEOUT=2"
    store.crawl(web.url, *limits, "--no-extract")
    assert store.file_names() == ["a.csv"]
