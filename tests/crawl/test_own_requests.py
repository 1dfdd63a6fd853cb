"""Requests that a subclass yields, and those that a downloader middleware returns."""

import gzip

from tests.crawl import project
from tests.crawl.project import crawl
from tests.helpers import Store
from tests.web import Reply, page, redirect, table

ROTATE = {"DOWNLOADER_MIDDLEWARES": {f"{project.__name__}.Rotate": 600}}
ROBOTS = Reply(b"User-agent: *\nDisallow: /secret", "text/plain")


def asking(*paths):
    return page(text="".join(f"<b>{path}</b>" for path in paths))


def test_each_request_reaches_its_callback_or_its_errback(web, tmp_path):
    paths = [
        "plain",
        "plain",
        "packed",
        "moved",
        "flaky",
        "missing",
        "broken",
        "secret",
        "sneak",
        "file:///none",
    ]
    web.routes |= {
        "/robots.txt": ROBOTS,
        "/": Reply(b"<i>form</i>" + asking(*paths).body),
        "/plain": page(text="<p>Plain</p><b>deeper</b>"),
        "/deeper": page(text="<p>Deeper</p>"),
        "/packed": Reply(gzip.compress(b"<p>Packed</p>"), headers={"Content-Encoding": "gzip"}),
        "/moved": redirect("/here"),
        "/here": page(text="<p>Here</p>"),
        "/flaky": lambda hit: Reply(
            b"<p>Back</p>", status=503 - 303 * (len(web.hits("/flaky")) > 1)
        ),
        "/broken": Reply(status=500),
        "/sneak": redirect("/secret2"),
        "/form": lambda hit: Reply(b"<p>%s</p>" % hit.body),
    }
    done = crawl(tmp_path, "asking", web, WAREHOUSE_MAX_BACKOFF=0.01)
    assert {item["asked"]: item.get("text") or item["why"] for item in done.items} == {
        "plain": "Plain",
        "deeper": "Deeper",
        "packed": "Packed",
        "moved": "Here",
        "flaky": "Back",
        "form": "q=1",
        "missing": 404,
        "broken": 500,
        "secret": "robots.txt forbids it",
        "sneak": "robots.txt forbids it",
        "file:///none": "it is out of the crawl's scope",
    }
    assert len(done.items) == 11
    assert sum(item.get("mine") == 1 for item in done.items) == 5
    assert not [path for path in web.paths if "secret" in path]
    store = Store(tmp_path / "warehouse")
    assert store.column("select count(*) from fetches where status > 0") == [len(web.log)]
    store("verify")


def test_the_budget_and_the_delay_hold_and_the_rest_reach_their_errback(web, tmp_path):
    web.routes["/"], web.fallback = asking(*"abcde"), page(text="<p>Here</p>")
    done = crawl(tmp_path, "asking", web, "-abudget=4", "-adelay=0.2")
    assert web.paths == ["/robots.txt", "/", "/a", "/b"]
    assert web.log[3].time - web.log[2].time >= 0.2
    assert [item["asked"] for item in done.items if "budget" in item.get("why", "")] == [*"cde"]


def test_requests_made_at_the_start_and_when_idle_go_to_parse_page(web, tmp_path):
    web.routes |= {f"/{name}": page(text=f"<h1>{name}.</h1>") for name in ("", "first", "last")}
    done = crawl(tmp_path, "early", web)
    assert sorted(item["title"] for item in done.items) == [".", "first.", "last."]


def test_depth_limit_holds_for_links_and_own_requests(web, tmp_path):
    web.routes["/"] = page("one", text="<b>own1</b>")
    web.routes |= {"/one": page("two", text="<b>own2</b>"), "/own1": asking("own3")}
    crawl(tmp_path, "asking", web, DEPTH_LIMIT=1)
    assert set(web.paths) - {"/robots.txt", "/sitemap.xml"} == {"/", "/one", "/own1"}


def test_a_request_that_a_middleware_returns_takes_the_place_of_the_first(web, tmp_path):
    def needing(way, refusal, reply):
        return lambda hit: reply if hit.headers.get("x-way") == way else refusal

    def silent(hit):
        if "x-way" not in hit.headers:
            raise ConnectionError
        return table(3)

    names = "before", "after", "lost", "old", "secret-old", "loop", "members"
    web.routes |= {
        "/robots.txt": Reply(b"User-agent: *\nDisallow: /secret-new", "text/plain"),
        "/": page(*(f"{name}.csv" for name in names), text="<b>own</b>"),
        "/before.csv": needing("before", Reply(status=400), table(1)),
        "/after.csv": needing("after", Reply(status=418), table(2)),
        "/lost.csv": silent,
        "/new.csv": table(4),
        "/members.csv": lambda hit: table(5) if web.hits("/login") else Reply(status=402),
        "/login": page(),
        "/own": needing("after", Reply(status=418), page(text="<p>Own</p>")),
    }
    done = crawl(tmp_path, "asking", web, **ROTATE)
    kept = ["after.csv", "before.csv", "lost.csv", "members.csv", "new.csv"]
    assert Store(tmp_path / "warehouse").file_names() == kept
    assert {"asked": "own", "text": "Own", "mine": 1} in done.items
    assert {"logged": "in"} in done.items
    assert not web.hits("/secret-new.csv")
    assert "loop.csv: a downloader middleware replaced the request 20 times" in done.err
    assert f": {len(web.log)} requests" in done.err


def test_a_middleware_that_always_tries_again_stays_within_the_budget(web, tmp_path):
    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(status=418)}
    assert "budget is spent" in crawl(tmp_path, "site", web, "-abudget=6", **ROTATE).err
    assert len(web.log) == 6
