import pytest

from tests.frontier.sites import HOME, Crawler, Site, crawl, page, redirect, table
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.frontier import Frontier, Link, Outcome, Scope, Strategy

OTHER = "http://files.example"


def test_other_hosts_give_files_and_never_pages():
    links = [f"{OTHER}/a.csv", f"{OTHER}/portal", f"{HOME}:81/", f"{OTHER}/get?format=csv", "/go"]
    routes = {"/": page(*links), "/go": redirect(f"{OTHER}/p"), f"{OTHER}/p": page("/b.csv")}
    assert set(crawl(routes)) == {"/", links[0], links[3], "/go", f"{OTHER}/p"}
    assert crawl(routes, scope={"offsite_files": False}) == ["/", "/go"]


def test_the_sitemap_of_another_site_is_not_ours():
    sitemap = f"<urlset><url><loc>{OTHER}/b.csv</loc></url></urlset>".encode()
    routes = {"/": page("/a.csv", "/go"), "/go": redirect(f"{OTHER}/map.xml")}
    requests = crawl(routes | {f"{OTHER}/map.xml": sitemap})
    assert requests == ["/", "/a.csv", "/go", f"{OTHER}/map.xml"]


def test_a_site_that_gives_nothing_is_asked_for_its_sitemap():
    routes = {"/": page(), "/sitemap.xml": b"<urlset><url><loc>/a.csv</loc></url></urlset>"}
    assert crawl(routes) == ["/", "/sitemap.xml", "/a.csv"]


def test_allow_narrows_pages_and_deny_excludes_files_too():
    routes = {"/": page("/données/a", "/jobs", "/a.csv", "/old/b.csv", "/c.pdf", "/d.pptx")}
    scope = {"allow": "données", "deny": "/old/|example/$", "types": ["csv"]}
    assert crawl(routes, scope=scope) == ["/", "/a.csv", "/donn%C3%A9es/a"]


def test_loopback_is_never_left():
    scope = Scope("http://127.0.0.1:8000/")
    scope.move_to(HOME)
    assert not scope.admits(f"{HOME}/a.csv", as_file=True)
    assert not scope.admits_redirect("http://127.0.0.1.example/")
    assert scope.admits("http://localhost:9/a.csv", as_file=True)


def test_a_start_url_that_moves_carries_the_scope():
    crawler = Crawler(Site({"/": redirect(f"{OTHER}/"), f"{OTHER}/": page("a"), f"{OTHER}/a": ""}))
    assert crawler.run(budget=2) == ["/", f"{OTHER}/"]
    assert crawler.run() == [f"{OTHER}/a"]


def test_a_folder_keeps_links_within_itself():
    frontier = Frontier(Scope("file:///site/"), Strategy("bfs"))
    frontier.begin()
    start = frontier.choose()
    links = [Link("file:///a.csv"), Link(f"{HOME}/b.csv"), Link("file://host/site/c.csv")]
    frontier.done(start, Outcome("page", start.url, links))
    assert [entry.url for entry in iter(frontier.choose, None)] == ["file:///site/a.csv"]


def test_mistakes_are_refused():
    for make in (lambda: Scope("ftp://a"), lambda: Scope(HOME, allow="("), lambda: Strategy("x")):
        with pytest.raises(UsageError):
            make()


def test_a_page_is_fetched_once_under_any_spelling():
    routes = {"/": page("/x", "/x/", "/x/index.html"), "/x": redirect("/x/"), "/x/": page("/x")}
    assert crawl(routes) == ["/", "/x", "/x/"]


@pytest.mark.parametrize(
    "routes",
    [
        {"/": page("/x", "/x/"), "/x/": page("/a.csv")},
        {"/": page("/x/", "/p"), "/p": page("/x/index.html"), "/x/index.html": page("/a.csv")},
        {"/": page("/x", "/x/"), "/x": table("x"), "/x/": page("/a.csv")},
        {"/": "<frameset><frame src=index.html></frameset>", "/index.html": page("/a.csv")},
    ],
)
def test_another_spelling_is_tried_when_it_may_differ(routes):
    assert "/a.csv" in crawl(routes, policy="bfs")


def test_a_redirect_that_the_site_always_makes_is_spared():
    routes = {"/": page(*(f"/s/{n}" for n in range(20)), "/s/odd"), "/s/odd": page("/a.csv")}
    for n in range(20):
        routes |= {f"/s/{n}": redirect(f"/s/{n}/"), f"/s/{n}/": page(f"/s/{n}")}
    requests = crawl(routes, policy="bfs")
    assert len(requests) == 1 + 3 + 20 + 3
    assert requests[-3:] == ["/s/odd/", "/s/odd", "/a.csv"]


def test_redirects_end_and_their_target_is_fetched_once():
    routes = {"/": page("/ping", "/a", "/b", "/end"), "/end": page("/end")}
    routes |= {"/ping": redirect("/pong"), "/pong": redirect("/ping")}
    crawler = Crawler(Site(routes | {"/a": redirect("/end"), "/b": redirect("/end")}))
    for _ in range(2):
        requests = crawler.run(policy="bfs")
        assert requests.count("/end") == 1 and requests.count("/ping") == 2
