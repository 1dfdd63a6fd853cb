import base64
import json
import re
from importlib.resources import files
from urllib.parse import quote

import pytest

from tests.helpers import ROOT
from tests.web_app.serving import serving
from warehouse_crawler.analysis.answers.asking import EXPLANATIONS
from warehouse_crawler.analysis.answers.verdicts import REASONS
from warehouse_crawler.analysis.series.alignment import REASONS as JOINS
from warehouse_crawler.web.app import ACTIONS, FILES, PAGES
from warehouse_crawler.web.pages import FRENCH

JSON = {"Content_Type": "application/json"}


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (None, {"Host": "rebound.example"}, 421),
        (None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "image"}, 403),
        (None, {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}, 200),
        (b"{}", JSON | {"Origin": "http://127.0.0.1:1"}, 403),
        (b"{}", JSON | {"Origin": "null"}, 403),
        (b"{}", {"Content_Type": "text/plain"}, 415),
        (b"[", JSON, 400),
        (b'{"url": "file:///etc/"}', JSON, 400),
    ],
)
def test_other_origins_hosts_and_bad_bodies_change_nothing(app, body, headers, status):
    assert app.ask("/api/sites", body, **headers).status == status
    assert not (app.store.folder.parent / "warehouse.toml").exists()


def test_another_address_needs_a_password_which_is_then_asked_of_all(store):
    assert "WAREHOUSE_PASSWORD" in store("serve", "--host", "0.0.0.0", status=2).err
    with serving(store, WAREHOUSE_PASSWORD="sésame") as app:
        right, wrong = (base64.b64encode(t.encode()).decode() for t in ("me:sésame", "me:other"))
        assert app.ask("/static/app.css").status == 401
        assert app.ask("/", Authorization=f"Basic {wrong}").status == 401
        assert (
            "This warehouse is empty"
            in app.ask("/", Authorization=f"Basic {right}").read().decode()
        )


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("select * from read_text('warehouse/catalogue.sqlite')", "no other file"),
        ("copy (select 1) to 'out.csv'", "read-only"),
        ("select repeat(repeat('x', 50000), 60000 + range) from range(9)", "MB|[Mm]emory"),
    ],
)
def test_sql_reads_no_file_writes_none_and_has_limits(app, query, said):
    answer = json.load(app.ask(f"/api/sql?q={quote(query)}"))
    assert re.search(said, answer["error"])


def test_the_catalogue_is_paged_and_filtered(app):
    answer = json.load(app.ask("/api/tables?type=csv&n=2&page=2"))
    assert [table["type"] for table in answer["tables"]] == ["csv", "csv"]
    assert answer["total"] > 4
    assert not json.load(app.ask("/api/search?q=ferry&site=other.example"))["results"]
    assert app.ask("/api/tables?doubtful=perhaps").status == 400


def test_large_results_are_paged(app):
    answer = json.load(app.ask(f"/api/sql?page=3&q={quote('select range as n from range(250)')}"))
    assert ([row["n"] for row in answer["rows"]], answer["pages"]) == (list(range(200, 250)), 3)


def test_crawled_text_stays_text(empty_app, store, tmp_path):
    (tmp_path / "<b>.csv").write_text("name,people\n<script>zebra</script>,10\n=zebra(),20\n")
    store("add", tmp_path / "<b>.csv")
    figure = store.column("select min(id) from figures")[0]
    asked = "/search?q=zebra", "/tables?q=zebra", "/check?claim=<b>"
    for path in (*asked, f"/source/{figure}", f"/table/{figure}"):
        page = empty_app.ask(path)
        assert "script-src 'self'" in page.headers["Content-Security-Policy"]
        html = page.read().decode()
        assert "&lt;" in html
        assert not re.search('<script>zebra|<b>[."]|href="file:', html)
    assert figure in [p["id"] for p in json.load(empty_app.ask(f"/api/series/{figure}"))["points"]]
    version = json.load(empty_app.ask(f"/api/source/{figure}"))["version"]
    assert (
        empty_app.ask(f"/archive/{version}/file")
        .headers["Content-Disposition"]
        .startswith("attachment")
    )
    assert ",=zebra" not in empty_app.ask(f"/export/table/{figure}.csv").read().decode()
    for path in (
        f"table/{figure}.csv?",
        f"series/{figure}.csv?",
        "search.csv?q=zebra&",
        "sql.csv?q=select+id+from+figures&",
    ):
        tidy = empty_app.ask(f"/export/{path}tidy=1").read().decode()
        assert tidy.startswith("\ufeffmeasure,")
        assert ",=zebra" not in tidy


@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_page_answers_and_a_wrong_address_says_so(app, language):
    figure = json.load(app.ask("/api/search?q=ferry+passengers"))["results"][0]["id"]
    site = json.load(app.ask("/api/sites"))["sites"][0]["name"]
    paths = ["/", "/check?claim=3+ferries+in+2023", "/changes?all=1", "/teach", "/sql", "/sites"]
    for path in [
        *paths,
        "/tables",
        f"/sites/{site}",
        f"/source/{figure}",
        f"/table/{figure}?page=99",
    ]:
        page = app.ask(path, Accept_Language=language)
        assert (page.status, f'<html lang="{language}">' in page.read().decode()) == (200, True)
    for path in ["/source/" + "0" * 20 + "-1", "/lessons/x", "/sites/x", "/archive/x/file", "/x"]:
        assert app.ask(path).status == 404


def test_every_text_has_its_french_and_every_route_is_documented():
    templates = files("warehouse_crawler.web").joinpath("templates").iterdir()
    texts = {t for each in templates for t in re.findall(r'_\("([^"]+)"', each.read_text("utf-8"))}
    assert texts | {*REASONS.values(), *EXPLANATIONS.values(), *JOINS} == FRENCH.keys()
    for english, french in FRENCH.items():
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", french))
    manual = (ROOT / "docs" / "web.md").read_text("utf-8")
    assert [path for path in [*PAGES, *FILES, *ACTIONS] if path not in manual] == []
