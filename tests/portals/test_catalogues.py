"""Crawl a stand-in for each kind of portal."""

import pytest

from tests.portals import stand_ins
from tests.portals.stand_ins import CHANGED, as_json
from tests.web import Reply, page, redirect, table


def files(store, web):
    return {f["source"]["url"].removeprefix(web.url): f for f in store.records("files")}


@pytest.mark.parametrize(
    ("portal", "titles"),
    [
        (
            stand_ins.socrata,
            {f"api/views/aaaa-000{n}/rows.csv?accessType=DOWNLOAD": f"aaaa-000{n}" for n in (1, 4)},
        ),
        (
            stand_ins.opendatasoft,
            {f"api/v2/catalog/datasets/set-{n}/exports/csv": f"Set {n}" for n in (0, 2)},
        ),
        (
            stand_ins.arcgis,
            {
                "api/download/v1/items/0a1b/csv?layers=0": "Trees",
                "a/FeatureServer/1/query?where=1%3D1&outFields=*&f=geojson": "Wells",
                "a/FeatureServer/1/query?where=1%3D1&outFields=*&f=geojson&resultOffset=1": "Wells",
            },
        ),
        (
            stand_ins.sdmx,
            {
                "sdmx/rest/data/JOBS": "Jobs",
                "sdmx/rest/dataflow/XX/JOBS/1.0?references=descendants": "Jobs",
            },
        ),
        (stand_ins.hydra, {"get/1": "Births", "get/2": "Deaths"}),
    ],
)
def test_a_catalogue_gives_its_files_and_is_not_one_itself(web, store, portal, titles):
    portal(web)
    store.crawl(web.url, "--no-extract")
    assert {url: file["title"] for url, file in files(store, web).items()} == titles
    assert len(web.log) <= len(titles) + 7


def test_a_table_is_found_and_shown_by_what_its_portal_says(web, store):
    stand_ins.ckan(web, [CHANGED], root="/open")
    store.crawl(web.url)
    (found,) = store.records("tables", "barge")
    said = found["title"], found["listing"]["description"], found["listing"]["licence"]
    assert said == ("Set 0", "Ferries & barges", "CC BY 4.0")


def test_descriptions_are_kept_survive_a_repair_and_spare_a_recrawl(web, store, tmp_path):
    dates = [CHANGED] * 5
    stand_ins.ckan(web, dates, root="/open")
    store.crawl(web.url, "--budget", 4, "--no-extract")
    store.crawl(web.url, "--no-extract")
    first = files(store, web)["open/get/4"]
    assert (first["title"], first["licence"]) == ("Set 4", "CC BY 4.0")
    assert first["modified"] == f"{CHANGED}Z"
    assert "package_search" in first["listed_in"]
    assert "/map" not in web.paths

    dates[3] = "2025-01-01T08:00:00"
    web.log.clear()
    done = store.crawl(web.url, "-O", tmp_path / "tuples.jsonl")
    assert [path for path in web.paths if "/get/" in path] == ["/open/get/3"]
    assert "same date (4)" in done.err
    assert len((tmp_path / "tuples.jsonl").read_text().splitlines()) == 10
    (traced,) = store.records("trace", store.column("select id from tuples order by source.url")[0])
    assert traced["file"]["title"] == "Set 0"
    assert ["package_search" in link["url"] for link in traced["links"]] == [False, True, False]

    before = files(store, web)
    for path in store.folder.glob("catalogue.sqlite*"):
        path.unlink()
    store("repair")
    assert files(store, web) == before


def test_where_robots_txt_forbids_the_api_the_pages_are_used(web, store):
    stand_ins.ckan(web, [CHANGED])
    web.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /api/", "text/plain")
    web.routes |= {"/dataset/": page("a.csv"), "/dataset/a.csv": table()}
    store.crawl(web.url, "--no-extract")
    assert store.file_names() == ["a.csv"]
    assert not [path for path in web.paths if path.startswith("/api/")]


def test_allow_keeps_a_crawl_out_of_the_catalogue(web, store):
    stand_ins.ckan(web, [CHANGED])
    store.crawl(web.url, "--no-extract", "--allow", "/dataset/")
    assert web.paths == ["/robots.txt", "/", "/dataset/", "/sitemap.xml"][: len(web.paths)]


def test_a_shell_that_answers_every_address_still_gives_its_data_json(web, store):
    dataset = {"title": "Pay", "distribution": [{"downloadURL": "latest"}]}
    web.routes |= {"/data.json": as_json({"dataset": [dataset]}), "/pay.csv": table()}
    web.routes["/latest"], web.fallback = redirect("/pay.csv"), page(text=stand_ins.SHELL)
    store.crawl(web.url, "--no-extract")
    assert {url: file["title"] for url, file in files(store, web).items()} == {"pay.csv": "Pay"}
    assert store.records("status")[0]["pages"] == 1


def test_a_server_that_ignores_the_offset_is_not_asked_for_ever(web, store):
    result = {"count": 10**9, "results": [{"resources": [{"url": "/a.csv"}]}]}
    web.routes["/a.csv"], web.fallback = table(), as_json({"success": True, "result": result})
    web.routes["/robots.txt"] = Reply(status=404)
    done = store.crawl(f"{web.url}api/3/action/package_search", "--no-extract")
    assert len(web.log) == 4
    assert "the same page again" in done.err


@pytest.mark.parametrize("export", [True, False])
def test_a_capped_table_is_marked_and_fetched_whole(web, store, tmp_path, export):
    stand_ins.socrata(web, '<a href="/resource/aaaa-0001.csv">Table</a>', export)
    done = store.crawl(web.url, "--no-extract")
    held = store.records("files", "--save", tmp_path / "saved")
    lines = {n for path in (tmp_path / "saved").iterdir() for n in path.read_text().splitlines()}
    assert len(lines) == 2501
    assert sorted(file["partial"] or "" for file in held) == (
        ["", "the server stopped at 1,000 rows"]
        if export
        else [
            "it has the rows after the first 2,000",
            "the server stopped at 1,000 rows",
            "the server stopped at 2,000 rows",
        ]
    )
    assert "marked as partial" in done.err
    assert "(partial)" in store("files", env={"COLUMNS": "200"}).out


@pytest.mark.parametrize("portal", [stand_ins.pxweb_1, stand_ins.pxweb_2])
def test_a_pxweb_table_comes_in_slices_and_can_be_replayed(web, store, tmp_path, portal):
    portal(web)
    store.crawl(web.url)
    wanted = sorted(year + ord(region) * 10_000 for region in "NSE" for year in (2021, 2022, 2023))
    assert store.column("select value from figures order by value") == wanted
    assert all("only a part of its table" in d for d in store.column("select doubt from figures"))
    held = files(store, web)
    assert [(f["title"], f["modified"], bool(f["partial"])) for f in held.values()] == [
        ("People", f"{CHANGED}Z", True)
    ] * 2
    assert sum(bool(hit.body) for hit in web.log) == (2 if portal is stand_ins.pxweb_1 else 0)
    replayed = type(store)(tmp_path / "replayed")
    replayed("crawl", "--mirror", store.folder, "--no-extract")
    assert files(replayed, web).keys() == held.keys()


def test_no_link_can_cause_a_post(web, store):
    query = "t.px?select=%7B%22Year%22:%5B%22*%22%5D%7D"
    web.routes["/"] = page("data.json", text=f'<a download href="/?{query[5:]}">Get</a>')
    web.routes["/data.json"] = as_json({"dataset": [{"distribution": [{"downloadURL": query}]}]})
    store.crawl(web.url, "--no-extract")
    assert f"/{query}" in web.paths
    assert not any(hit.body for hit in web.log)
