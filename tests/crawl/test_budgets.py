import json

import pytest

from tests.web import Reply, page, redirect, table


@pytest.fixture
def busy(web):
    """Every link takes a redirect, and some a retry."""
    web.routes["/"] = page(*(f"/go{n}" for n in range(8)))
    for n in range(8):
        web.routes[f"/go{n}"] = redirect(f"/page{n}")
        web.routes[f"/page{n}"] = page(f"/t{n}.csv")
        web.routes[f"/t{n}.csv"] = lambda hit, n=n: (
            Reply(status=503) if n % 3 == 0 and len(web.hits(hit.path)) == 1 else table(n)
        )
    return web


@pytest.mark.parametrize("budget", [1, 3, 12])
def test_the_request_budget_is_exact(busy, store, budget):
    done = store.crawl(busy.url, "--budget", budget, "--no-extract")
    assert len(busy.log) == budget
    assert "budget is spent" in done.err


def test_the_same_command_goes_on_and_its_feed_holds_the_earlier_tuples(busy, store, tmp_path):
    feed = tmp_path / "out.jsonl"
    while "Finished" not in store.crawl(busy.url, "--budget", 15, "-O", feed).err:
        assert len(busy.log) < 60
    assert len(busy.hits("/")) == 1
    ids = [json.loads(line)["id"] for line in feed.read_text().splitlines()]
    assert sorted(ids) == store.column("select id from tuples order by id")
    assert len(ids) == 16


@pytest.mark.parametrize("policy", ["auer", "bfs", "random"])
def test_a_data_file_goes_ahead_of_any_page(busy, store, policy):
    store.crawl(busy.url, "--policy", policy, "--no-extract")
    for n in range(8):
        assert busy.paths[busy.paths.index(f"/page{n}") + 1] == f"/t{n}.csv"


def test_the_byte_budget_holds_and_an_oversized_file_does_not_block_the_crawl(web, store):
    rows = b"a,b\n" + b"1,2\n" * 1000
    web.routes["/"] = page("huge.csv", *(f"{n}.csv" for n in range(4)))
    web.routes["/huge.csv"] = Reply(rows * 10, "text/csv")
    web.routes |= {f"/{n}.csv": Reply(rows + b"%d,0\n" % n, "text/csv") for n in range(4)}
    store.crawl(web.url, "--budget-bytes", "10kB", "--no-extract")
    assert store.column("select sum(bytes) from fetches")[0] <= 10_000
    assert len(store.file_names()) == 2
    store.crawl(web.url, "--budget-bytes", "10kB", "--no-extract")
    assert store.file_names() == ["0.csv", "1.csv", "2.csv", "3.csv"]
    assert "larger than budget_bytes" in store("status").out


def test_types_allow_and_deny(web, store):
    web.routes["/"] = page("/stats/", "/news/", "a.csv", "old.csv", "b.pdf", "/get")
    web.routes["/stats/"] = page("/files/c.csv")
    web.routes["/get"] = web.routes["/b.pdf"] = Reply(b"%PDF-1.4\n", "application/pdf")
    web.routes |= {"/a.csv": table(1), "/old.csv": table(2), "/files/c.csv": table(3)}
    options = "--types", "csv", "--allow", "/stats/|/get", "--deny", "old", "--no-extract"
    store.crawl(web.url, *options)
    assert store.file_names() == ["a.csv", "c.csv"]
    assert not {"/news/", "/old.csv", "/b.pdf"} & set(web.paths)
