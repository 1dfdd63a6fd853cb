"""What `changes` says after a second crawl."""

import re
import shutil

import pytest

from fixtures.demo import build
from tests.helpers import MODELS
from tests.revisions.test_pairing import NEW, OLD
from tests.revisions.test_workbooks import workbook
from tests.servers import new_database
from tests.web import Reply, page
from warehouse_crawler.analysis.revisions import changes, changing_crawls
from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse

SECOND = "2024-06-30T14:00:00Z"


def csv(text):
    return Reply(text.encode(), "text/csv")


def listed(store, **options):
    notes = []
    with Warehouse(store.folder) as opened:
        return list(changes(opened, tell=notes.append, **options)), notes


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_revised_vanished_and_unreadable_files(web, store, tmp_path, database):
    if database == "postgresql":
        with Warehouse(store.folder, create=True, catalogue=new_database()):
            pass
    book = workbook(tmp_path / "a.xlsx", Jobs=OLD).read_bytes()
    files = {f"/{name}.csv": csv(OLD) for name in ("jobs", "gone", "blank")}
    files["/cut.xlsx"] = Reply(book, "application/octet-stream")
    ports = "Port,2020,2021,2022\nAvel,43112,50277,51840\nIssel,97703,10134,11562\n"
    files["/ports-2023-03.csv"] = csv(ports)
    web.routes |= {"/": page(*files), **files}
    store.crawl(web.url)

    del web.routes["/gone.csv"]
    web.routes |= {
        "/": page(*files, "ports-2023-09.csv"),
        "/jobs.csv": csv(NEW),
        "/blank.csv": csv(OLD.splitlines()[0]),
        "/cut.xlsx": Reply(book[: len(book) // 2], "application/octet-stream"),
        "/ports-2023-09.csv": csv(ports.replace("11562", "11570")),
    }
    store.crawl(web.url)
    done = store("changes", "--format", "jsonl")
    assert [(c["change"], c["new"]["value"]) for c in done.records] == [
        ("revised", 21950),
        ("revised", 11570),
    ]
    assert all(text in done.err for text in ("gone.csv vanished", "blank.csv ch", "cut.xlsx ch"))
    for options in ({"since": "2000-01-01"}, {"crawl": 2}, {"as_of": "2999"}):
        assert [len(each) for each in listed(store, **options)] == [2, 3]
    assert listed(store, crawl=1) == listed(store, url="other") == ([], [])

    # Once it is mended, a file is compared with the last version that could be read.
    web.routes["/blank.csv"] = csv(NEW)
    store.crawl(web.url)
    [change], _ = listed(store)
    assert (change["old"]["value"], change["new"]["value"]) == (21902, 21950)


def test_of_two_crawls_in_one_second_only_the_later_lost_the_file(web, store):
    web.routes |= {"/": page("gone.csv"), "/gone.csv": csv(OLD)}
    store.crawl(web.url)
    del web.routes["/gone.csv"]
    store.crawl(web.url)
    with Warehouse(store.folder) as opened:
        with opened.catalogue.writing() as connection:
            connection.execute(schema.fetches.update().values(fetched_at=SECOND))
            gone = schema.versions.update().where(schema.versions.c.vanished_at.is_not(None))
            connection.execute(gone.values(vanished_at=SECOND))
        assert [each["crawl"] for each in changing_crawls(opened)] == [2]
    assert [len(listed(store, crawl=crawl)[1]) for crawl in (1, 2)] == [0, 1]


def test_a_wrappers_tuples(demo_site, store, tmp_path):
    site = shutil.copytree(demo_site, tmp_path / "site")
    path = next(iter(build.truth()["population"]))
    file = site / path / "index.html"

    def recrawl(html):
        file.write_text(html, encoding="utf-8")
        store("crawl", build.URL + path, "--mirror", site, "--allow", "^$", "--wrappers", MODELS)
        found, notes = listed(store)
        return [c for c in found if "fields" in (c["new"] or c["old"])], notes

    html = file.read_text(encoding="utf-8")
    assert recrawl(html) == ([], [])
    rows = re.findall(r"<tr\b.*?</tr>", html, re.DOTALL)
    number = re.search(r">(\d+,\d{3})<", rows[1])[1]
    html = html.replace(rows[1], rows[1].replace(number, "77,777", 1)).replace(rows[2], "")
    (revised, removed), notes = recrawl(html)
    assert (revised["change"], removed["change"], notes) == ("revised", "removed", [])
    [field] = revised["fields"]
    assert (revised["old"]["fields"][field], revised["new"]["fields"][field]) == (number, "77,777")
    query = "select new.fields[fields[1]] as text from changes where fields is not null"
    assert store.records("sql", query) == [{"text": "77,777"}]
    assert f"{field}: 77,777" in store("changes").out

    found, notes = recrawl(page(text="Our new look").body.decode())
    assert not found and any("by wrapper population" in note for note in notes)
