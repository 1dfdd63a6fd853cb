"""A second crawl: conditional requests, versions and history."""

import os
import shutil

from fixtures.demo import build
from tests.helpers import MODELS, Store
from tests.web import Reply, page, redirect, table

PEOPLE = "select fields['people'] from tuples where fields['area'] = 'North' order by source.url"


def validated(reply, tag):
    def route(hit):
        if hit.headers.get("if-none-match") == tag:
            return Reply(b"", None, 304)
        return Reply(reply.body, reply.type, headers={"ETag": tag})

    return route


def test_an_unchanged_page_answers_304_and_still_gives_its_links_and_tuples(web, store, tmp_path):
    web.routes |= {
        "/": validated(page("a.csv", "b.pdf"), '"p"'),
        "/a.csv": validated(table(), '"a"'),
    }
    web.routes["/b.pdf"] = Reply(b"%PDF-1.4\n", "application/pdf")
    store.crawl(web.url, "--types", "csv")
    before, segments = store.sql("select * from tuples"), set(store.folder.glob("segments/*"))
    store.crawl(web.url, "-O", tmp_path / "out.jsonl")
    assert [hit.status for hit in web.hits("/") + web.hits("/a.csv")] == [200, 304, 200, 304]
    assert store.file_names() == ["a.csv", "b.pdf"]
    assert store.sql("select * from tuples") == before
    assert set(store.folder.glob("segments/*")) == segments
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 2


def test_a_changed_file_is_a_new_version_and_old_ids_still_resolve(web, store, tmp_path):
    web.routes["/"] = page("a.csv")
    ids = []
    for value in (10, 11, 10):
        web.routes["/a.csv"] = table(value)
        store.crawl(web.url)
        assert store.column(PEOPLE) == [str(value)]
        ids += store.column("select min(id) from tuples")
    assert ids[0] == ids[2] != ids[1]
    (old,) = store.records("trace", ids[1])
    assert (old["fields"]["people"], old["current"]) == ("11", False)
    assert store.column("select count(*) from tuples") == [2]

    then = Store(tmp_path / "then")
    then("crawl", "--mirror", store.folder, "--mirror-as-of", 2)
    assert then.column(PEOPLE) == ["11"]
    assert len(web.hits("/a.csv")) == 3


def test_a_vanished_file_is_marked_and_kept(web, store):
    names = ["gone.csv", "soft.csv", "moved.csv"]
    web.routes |= {"/": page(*names), **{f"/{name}": table(name) for name in names}}
    store.crawl(web.url)
    del web.routes["/gone.csv"]
    web.routes |= {"/soft.csv": page(text="Withdrawn"), "/moved.csv": redirect("/")}
    assert "3 vanished" in store.crawl(web.url).err
    assert store.column("select count(vanished_at) from files") == [3]
    assert len(store.column(PEOPLE)) == 3


def test_a_page_whose_stamp_alone_differs_is_no_change(web, store):
    for stamp in ("2024-05-01 10:00", "2024-06-02 11:30"):
        web.routes["/"] = page(text=f"<p>Printed {stamp}</p>")
        store.crawl(web.url, "--no-extract")
    assert store.column("select count(distinct sha256) from fetches") == [1]


def test_a_signed_download_is_cited_by_its_lasting_address(web, store):
    web.routes["/"] = page("a.csv")
    web.routes["/a.csv"] = lambda hit: redirect(f"/bucket/a.csv?X-Amz-Signature={len(web.log)}")
    web.fallback = lambda hit: table() if "bucket" in hit.path else Reply(status=404)
    for _ in range(2):
        store.crawl(web.url)
    assert store.column("select source.url from tuples") == [web.url + "a.csv"] * 2


def test_as_of_shows_what_a_url_held_then(store, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_bytes(page("a.csv").body)
    for value, when in ((10, 1_600_000_000), (11, 1_700_000_000)):
        (site / "a.csv").write_bytes(table(value).body)
        os.utime(site / "a.csv", (when, when))
        store("crawl", "--mirror", site)
    held = [
        store.column(PEOPLE, "--as-of", day) for day in ("2019-01-01", "2020-09-13", "2024-01-01")
    ]
    assert held == [[], ["10"], ["11"]]


def test_a_new_wrapper_reaches_unchanged_pages_and_a_redesign_is_reported(
    demo_site, store, tmp_path
):
    site = shutil.copytree(demo_site, tmp_path / "site")
    paths = list(build.truth()["population"])
    crawl = "crawl", build.URL + paths[0], "--mirror", site, "--allow", "^$"
    store(*crawl)
    store(*crawl, "--wrappers", MODELS)
    assert store.column("select count(*) from population")[0] > 0
    (site / paths[0] / "index.html").write_bytes(page(text="Our new look").body)
    done = store(*crawl, "--wrappers", MODELS)
    for said in (done.err, store("status").out):
        assert "Wrapper population no longer fits" in said
        assert paths[0] in said
