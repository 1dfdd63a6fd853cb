"""What a plug-in gets for nothing, and what its failures cost."""

import json
import re

import psutil
import pytest

import warehouse_crawler as wc
from tests.extraction.conftest import PLUGIN
from tests.extraction.samples import SAILINGS, notices
from tests.helpers import run, warehouse
from tests.web import Reply, page, table
from warehouse_crawler.core.errors import UsageError

BY_EXTRACTOR = "select extractor, count(*) n from tuples group by all"
PROJECT_SPIDER = """
from warehouse_crawler.extractors.selectors import SelectorExtractor
from warehouse_crawler.spiders.site import SiteSpider

class Ports(SelectorExtractor):
    name = "ports"

    def parse(self, page):
        return [{"name": link} for link in page.css("li a")]

class PortsSpider(SiteSpider):
    name = "ports"
    extractors = ["tables", Ports]
"""


def counts(store):
    return {row["extractor"].removesuffix("@1"): row["n"] for row in store.sql(BY_EXTRACTOR)}


def of_plugins(store):
    return {name: n for name, n in counts(store).items() if not name.startswith("tables")}


def table_ids(store):
    return store.column("select id from tuples where extractor like 'tables@%' order by id")


def written(folder, **files):
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_bytes(content)
    return [folder / name.replace("_", ".") for name in files]


def test_a_plugin_gets_a_view_provenance_search_and_versions(store, tmp_path):
    (pdf,) = written(tmp_path, harbour_pdf=notices())
    store("add", pdf, "--extractors", "notices")
    rows = store.sql("select id, number, statement, source.page from notices order by number")
    assert [(row["statement"], row["page"]) for row in rows] == [
        ("The slipway closes at dusk.", 1),
        ("Dogs travel free.", 2),
    ]
    assert store.records("search", "dogs travel")[0]["id"] == rows[1]["id"]
    assert "harbour.pdf" in store("trace", rows[1]["id"]).out
    assert sorted(r.id for r in wc.extract(pdf, extractors="notices").tuples) == sorted(
        row["id"] for row in rows
    )
    assert "Every document" in store("reextract", "--extractors", "notices").err
    store("reextract", "--extractors", "notices", env={"NOTICES_VERSION": "2"})
    assert counts(store) == {"notices@2": 2}


def test_other_extractors_leave_the_tuples_of_those_not_named(store, tmp_path):
    (html,) = written(tmp_path, sailings_html=SAILINGS)
    store("add", html)
    before = table_ids(store)
    store("reextract", "--extractors", "sailings")
    assert table_ids(store) == before != []
    assert "Every document" in store("reextract").err
    # The page's table is a relation called sailings too, and has no place in this view.
    assert store.column("select port from sailings order by port") == ["Holm", "Skerry Point"]


@pytest.mark.usefixtures("real_children")
def test_a_plugin_that_fails_on_a_document_costs_only_its_own_tuples(store, tmp_path):
    ways = ("raises", "exits", "dies", "hangs", "swells", "chatters")
    files = written(tmp_path, **{f"{way}_csv": table().body for way in ways})
    limits = ("--max-seconds", 6, "--max-memory", 380)
    store("add", *files, "--extractors", "unruly,tables", *limits, status=1)
    assert len(table_ids(store)) == 2 * len(ways)
    said = {row["url"].rpartition("/")[2]: row["message"] for row in store.sql("from problems")}
    causes = {
        "raises.csv": r"ValueError: no \? luck, at sample_extractors.py:\d+",
        "exits.csv": "SystemExit: 3",
        "dies.csv": "ended with status 7",
        "hangs.csv": "more than 6 s",
        "swells.csv": "more than 380 MB",
    }
    assert said.keys() == causes.keys()
    for name, cause in causes.items():
        assert re.search(f"unruly.*{cause}", said[name])
    assert "unruly" in store("status").out
    assert not [p for p in psutil.Process().children(True) if "400_000" in " ".join(p.cmdline())]
    # What was whole before an exception is kept. A lost worker's half is not, and is tried again.
    assert of_plugins(store) == {"unruly": 3}
    assert "Every document" in store("reextract").err
    store("reextract", "--extractors", "unruly", env={"UNRULY_MENDED": "1"})
    assert of_plugins(store) == {"unruly": 6}
    assert len(store.sql("from problems")) == 2


@pytest.mark.parametrize("how", ["raises", "dies", "hangs"])
def test_a_plugin_that_cannot_be_loaded_is_named_once_and_tried_again(store, tmp_path, how):
    files = written(tmp_path, a_csv=table().body, b_csv=table(2).body)
    both = ("--extractors", "tables,unruly", "--max-seconds", 6)
    done = store("add", *files, *both, env={"UNRULY_LOAD": how}, status=1)
    assert done.err.count("unruly could not be loaded") == 1
    assert len(table_ids(store)) == 4
    assert "unruly could not be loaded" in store("status").out
    store("reextract", *both)
    assert of_plugins(store) == {"unruly": 2}
    assert store.sql("from problems") == []


def test_a_plugin_that_stops_loading_keeps_what_it_had_read(store, tmp_path):
    files, named = written(tmp_path, a_csv=table().body), "sample_extractors.Unruly"
    store("add", *files, "--extractors", named)
    for name in (named, "unruly"):
        store("reextract", "--extractors", name, env={"UNRULY_LOAD": "raises"}, status=1)
        assert counts(store) == {"unruly": 1}
        assert name in store("status").out
        store("reextract", "--extractors", name)
        assert store.sql("from problems") == []
    assert counts(store) == {"unruly": 1}


def test_a_crawl_takes_extractors_from_warehouse_toml(web, store, tmp_path):
    web.routes = {"/": page("s", "dies.csv"), "/s": Reply(SAILINGS), "/dies.csv": table()}
    (tmp_path / "statistics.py").write_text("from sample_extractors import Sailings")
    names = json.dumps(["tables", "statistics.py:Sailings", "unruly"])
    (tmp_path / "warehouse.toml").write_text(
        f'delay = 0\nextractors = {names}\n[sites.a]\nurl = "{web.url}"'
    )
    done = warehouse("crawl", cwd=tmp_path, env={"PYTHONPATH": str(PLUGIN)})
    assert "not extracted by unruly" in done.err
    assert of_plugins(store) == {"sailings": 2, "unruly": 2}
    assert len(table_ids(store)) == 4


def test_a_scrapy_project_names_a_class_of_its_own(web, store, tmp_path):
    web.routes = {"/": Reply(SAILINGS)}
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = harbour.settings")
    (tmp_path / "harbour").mkdir()
    (tmp_path / "harbour" / "settings.py").write_text(
        'ADDONS = {"warehouse_crawler.addon.Addon": 100}\nSPIDER_MODULES = ["harbour.ports"]'
    )
    (tmp_path / "harbour" / "ports.py").write_text(PROJECT_SPIDER)
    run("scrapy", "crawl", "ports", f"-aurl={web.url}", "-adelay=0", cwd=tmp_path)
    assert store.column("select name from ports order by name") == ["Holm", "Skerry Point"]
    assert len(table_ids(store)) == 2


def test_extract_outlives_a_plugin(tmp_path):
    (file,) = written(tmp_path, dies_csv=table().body)
    done = warehouse("extract", file, "--extractors=unruly,tables", "--format=jsonl", status=1)
    assert "not extracted by unruly" in done.err
    assert [record["relation"] for record in done.records] == ["sizes", "dies", "dies"]


def test_no_plugin_takes_the_name_of_another(store, tmp_path):
    files = written(tmp_path, a_csv=table().body)
    (tmp_path / "x.py").write_text(
        "from sample_extractors import Unruly\nclass Tables(Unruly): name = 'tables'"
    )
    store("add", *files)
    before = table_ids(store)
    said = store("reextract", "--extractors", f"{tmp_path}/x.py:Tables", status=1).err
    assert "a name of its own" in said
    assert table_ids(store) == before
    said = store("reextract", "--extractors", "unruly,sample_extractors:Unruly", status=1).err
    assert "another extractor is called unruly" in said


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ("notises", "Did you mean notices?"),
        (" , ", "name at least one"),
        ("lost.py:Rules", "lost.py: no such file"),
        ("rules.py", "file.py:Class"),
        ([type("Local", (), {"__module__": "__main__"})], "top level of a module"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_read(tmp_path, names, said):
    (file,) = written(tmp_path, a_csv=table().body)
    with pytest.raises(UsageError, match=re.escape(said)):
        wc.extract(file, extractors=names)
