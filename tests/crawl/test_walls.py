"""A firewall's page is not the site, and pages that are merely alike are no firewall."""

import pytest

from tests.web import Reply, Web, fill, page, redirect, table
from warehouse_crawler.crawl.outlines import Outline

SECTIONS = 8
QUICK = "--no-extract", "-sWAREHOUSE_MAX_BACKOFF=0.01"


def notice(hit, *links):
    return page(*links, text=f"Sorry, {hit.path} is not for you today. Reference {hit.time}")


def sent_away(hit):
    return notice(hit, "/help") if "/sorry" in hit.path else redirect(f"/sorry?from={hit.path}")


WALLS = {
    "bare": notice,
    "with links": lambda hit: notice(hit, "/help", f"{hit.path}?again={hit.time}"),
    "script": lambda hit: Reply(b"<html><script>solve(%f)</script>" % hit.time, status=202),
    "plain text": lambda hit: Reply(b"Go away, %f" % hit.time, "text/plain"),
    "redirect": sent_away,
    "odd status": lambda hit: Reply(status=406),
}


def wall_up(web, wall, after):
    """Put a wall before the site after so many requests. Return what takes it down."""
    routes, web.routes, missing = web.routes, {}, web.fallback
    web.fallback = lambda hit: wall(hit) if len(web.log) > after else routes.get(hit.path, missing)

    def lift():
        web.routes, web.fallback = routes, missing

    return lift


@pytest.mark.parametrize("guise", WALLS)
def test_a_wall_ends_the_crawl_soon_and_the_next_run_loses_nothing(web, store, guise):
    fill(web, SECTIONS)
    lift = wall_up(web, WALLS[guise], after=5)
    assert "blocks us" in store.crawl(web.url, *QUICK, status=1).err
    assert len(web.log) <= 5 + 12
    assert store.file_names() == [path[1:] for path in web.paths[:5] if ".csv" in path]
    lift()
    store.crawl(web.url, *QUICK)
    assert len(store.file_names()) == SECTIONS


def test_a_wall_before_the_downloads_only(web, store):
    fill(web, SECTIONS)
    routes = dict(web.routes)
    lift = wall_up(web, lambda hit: notice(hit) if ".csv" in hit.path else routes[hit.path], 4)
    assert "blocks us" in store.crawl(web.url, *QUICK, status=1).err
    lift()
    store.crawl(web.url, *QUICK)
    assert len(store.file_names()) == SECTIONS


def test_a_wall_in_a_recrawl_outdates_nothing(web, store):
    fill(web, SECTIONS)
    store.crawl(web.url, *QUICK)
    before = store.records("files")
    wall_up(web, lambda hit: Reply(b"<html><script>solve()</script>"), after=0)
    store.crawl(web.url, *QUICK, status=1)
    assert store.records("files") == before
    assert store.column("select count(*) from fetches where outcome = 'page'") == [1 + SECTIONS]


@pytest.mark.parametrize(
    ("wall", "after"),
    [(notice, 0), (lambda hit: page(text="Access denied"), 1), (notice, 3)],
    ids=["from the start", "on the start page, in plain words", "on the last link"],
)
def test_a_wall_with_few_links_behind_it(web, store, wall, after):
    fill(web, 1)
    lift = wall_up(web, wall, after)
    assert "Its links are kept" in store.crawl(web.url, *QUICK, status=1).err
    lift()
    store.crawl(web.url, *QUICK)
    assert store.file_names() == ["0.csv"]


def test_a_wall_on_another_host_costs_that_hosts_files_for_one_run(web, store):
    with Web() as other:
        other.routes |= {f"/{n}.csv": table(n) for n in range(10)}
        web.routes["/"] = page(*(f"{other.url}{n}.csv" for n in range(10)))
        lift = wall_up(other, notice, after=3)
        assert "blocks us" in store.crawl(web.url, *QUICK).err
        assert len(other.log) == 7
        lift()
        store.crawl(web.url, *QUICK)
    assert len(store.file_names()) == 10


@pytest.mark.parametrize("alike", [notice, lambda hit: redirect("/")], ids=["page", "redirect"])
def test_answers_that_are_merely_alike_cost_one_probe(web, store, alike):
    web.routes |= {"/robots.txt": Reply(status=404), "/last": page("a.csv"), "/a.csv": table()}
    web.routes["/"], web.fallback = page(*(f"old{n}" for n in range(12)), "last"), alike
    done = store.crawl(web.url, "--policy", "bfs", *QUICK)
    assert len(web.log) == 2 + 12 + 2 + 1
    assert f"{len(web.log)} requests" in done.err
    assert store.column("select count(*) from fetches") == [len(web.log)]
    assert store.records("status")[0]["failed"] == []
    assert store.file_names() == ["a.csv"]


def test_files_behind_one_download_address_are_not_alike(web, store):
    web.routes["/"] = page(*(f"{n}.csv" for n in range(5)))
    for n in range(5):
        web.routes |= {f"/{n}.csv": redirect(f"/get?id={n}"), f"/get?id={n}": table(n)}
    store.crawl(web.url, *QUICK)
    assert len(web.log) == 2 + 10
    assert len(store.file_names()) == 5


def test_a_held_page_is_still_extracted_and_a_single_refusal_fails_alone(web, store):
    rows = "<tr><th>Area<th>2023<tr><td>North<td>1.5<tr><td>South<td>2.5"
    web.routes |= {"/": page("no", "figures"), "/figures": page(text=f"<table>{rows}</table>")}
    web.routes["/no"] = page(text="Toegang geweigerd.")
    assert "was refused" in store.crawl(web.url, "--policy", "bfs").err
    assert store.column("select count(*) from figures") == [2]
    assert len(store.records("status")[0]["failed"]) == 1


def test_a_site_that_gives_its_script_shell_for_every_address_is_no_wall(web, store):
    web.fallback = Reply(b'<html><div id="app"></div><script src="/app.js"></script></html>')
    assert "--render" in store.crawl(web.url, *QUICK).err


def test_pages_differ_by_their_words_or_their_links_and_not_by_numbers():
    def outline(path, *links, text):
        return Outline(f"http://example.org/{path}", body=page(*links, text=text).body)

    first = outline("jobs", "/help", "http://vendor.example/1", text="No jobs for you, id 4f2a")
    assert first.resembles(outline("pay", "/help", "//vendor/2", text="No pay for you, id"))
    assert not first.resembles(outline("pay", "/help", "a.csv", text="No jobs for you, id 4f2a"))
    assert not first.resembles(outline("pay", "/help", text="Wages rose again in March"))
