"""Addresses that pages do not link plainly, forms, and what stays out of reach."""

import json
import random

import pytest

from tests.portals.stand_ins import SHELL
from tests.web import Reply, Web, page, redirect, table
from warehouse_crawler import portals
from warehouse_crawler.frontier import read_page
from warehouse_crawler.frontier.form_trials import FIRST_TRIALS

SITE = "https://data.example"
HIDDEN = [
    ('<nav data-fetch-url="/menu/4" data-url="/wp-json/menu">', None),
    ('<script>__STATE__ = {"a": [{"href": "/2020"}]}; b = {"url": "/ajax"}</script>', "/2020"),
    ('<script>var files = [{"url": "/get/1", "type": "xlsx"}];</script>', "/get/1"),
    ("<script>location.replace('new/index.html')</script>", "/d/new/index.html"),
    ("<b onclick=\"get('a',b,'c.csv')\">A</b>", "/d/c.csv"),
    ("<b onclick=\"if (confirm('Sure?')) location='/items/4/delete'\">A</b>", None),
    ("""<a href="#" onClick="window.open('f/a.csv', '_blank')">A</a>""", "/d/f/a.csv"),
    ("""<tr onclick="document.location = 'view?id=4'"><td>A""", "/d/view?id=4"),
    ("""<a href="javascript:get(%27My%20file.xlsx%27)">A</a>""", "/d/My%20file.xlsx"),
    ("""<b onclick="downloadFile('/get/' + '12')">A</b>""", "/get/12"),
    ("""<b onclick="showPopup('table.aspx?id=1')">A</b>""", "/d/table.aspx?id=1"),
    (
        """<select onchange="location.href='/f/'+this.value+'.csv'"><option value="">Year
        <option>2020</select>""",
        "/f/2020.csv",
    ),
    ('<tr data-href="report"><td>A', "/d/report"),
    ("<tr DATA-HREF=/a.csv><td>A", "/a.csv"),
    ('<button data-download-url="/get/7">A</button>', "/get/7"),
    ('<div data-file="a.csv" data-title="b.csv" data-src="/photo/1">', "/d/a.csv"),
    ("""<div data-props='{"files": [{"url": "/get/1", "format": "CSV"}]}'>""", "/get/1"),
    ('<file-card href="/a.ods"></file-card>', "/a.ods"),
    (
        r'<script type="application/json">{"a": {"url": "\/a.csv", "name": "a.csv"}}</script>',
        "/a.csv",
    ),
    (
        r'<script>window.S={file:"\u002Fa.xlsx",logo:"/logo.png",t:"/i18n/en.json"}</script>',
        "/a.xlsx",
    ),
    (r'<script>push([1,"{\"href\":\"/a.csv\"}"])</script>', "/a.csv"),
    ("<script>d3.csv('a.csv'); fetch(base + '/b.csv'); get(`/${y}/c.csv`)</script>", "/d/a.csv"),
    ("<script>fetch('/data/a.json')</script>", "/data/a.json"),
    ('<link rel="alternate" type="application/rss+xml" href="/releases">', "/releases"),
    ("""<a href="/a.pdf" onclick="track('/downloads/a.pdf')">A</a>""", "/a.pdf"),
    ("""<b onclick="remove('/items/4/delete')">A</b>""", None),
    ("""<b onclick="location='/year/' + year">A</b>""", None),
    ('<b data-method="delete" data-url="/items/4" data-ratio="1.5" data-x="a/b">A</b>', None),
    (f'<link rel="alternate" type="application/rss+xml" href="{SITE}/d/feed/">', None),
]
MENU = "<select name=y><option value=''>Year<option>1<option value=2>Two<option disabled>3</select>"


def read(markup):
    return read_page(f"{SITE}/d/", markup.encode())


@pytest.mark.parametrize(("markup", "wanted"), HIDDEN)
def test_an_address_is_found_only_where_it_is_whole(markup, wanted):
    assert {link.url for link in read(markup).links} == ({SITE + wanted} if wanted else set())


def test_a_hidden_link_has_a_path_and_a_text():
    (link,) = read('<ul class="files"><li data-url="/a.csv">Births').links
    assert (link.path, link.text) == ("html body ul.files li @data-url", "Births")


def test_no_damage_to_a_page_raises_an_error():
    chance = random.Random(0)
    whole = "".join(markup for markup, _ in HIDDEN) + f"<form>{MENU}<button>Export</button></form>"
    for _ in range(200):
        found = read("".join(letter for letter in whole if chance.random() > 0.02))
        forms = list(portals.read_forms(found))
        list(portals.obstacles_in(found, forms))
        links = [*found.links, *(link for form in forms for link in form.links())]
        assert all(link.url.startswith("http") and link.path for link in links)


def test_schema_org_datasets():
    download = {"@type": "DataDownload", "contentUrl": "r/1", "name": "2020"}
    dataset = {"name": "Pay", "license": {"name": "CC0"}, "distribution": download}
    script = f'<script type="application/ld+json">{json.dumps({"@graph": [dataset]})}</script>'
    first, second = portals.described_in(read(f'{script}<meta itemprop="contentUrl" content="/2">'))
    assert (first.url, second.url) == (f"{SITE}/d/r/1", f"{SITE}/2")
    assert (first.description.title, first.description.licence) == ("Pay: 2020", "CC0")


@pytest.mark.parametrize(
    ("form", "queries"),
    [
        (
            f'<form action="/x?old=1"><input type=hidden name=a value="b c">{MENU}',
            "a=b+c&y=1 a=b+c&y=2",
        ),
        ("<form><input type=radio name=a value=1><input type=radio name=a value=2>", "a=1 a=2"),
        (
            f"<form>{MENU}<input type=checkbox name=b><input type=checkbox name=c checked>",
            "y=1&c=on y=2&c=on",
        ),
        (
            f"<form>{MENU}<button name=f value=h>Show</button><button name=f value=c>CSV</button>",
            "y=1&f=c y=2&f=c",
        ),
        (f"<form>{MENU}<input name=q><input type=submit value=Télécharger>", "y=1&q= y=2&q="),
        ("<form><input type=hidden name=id value=7><button>Download</button>", "id=7"),
        (f"<form>{MENU}<input name=q><button>Go</button>", ""),
        (f"<form>{MENU}<input name=q required><button>Download</button>", ""),
        (f"<form>{MENU}<input type=checkbox name=ok required><button>Download</button>", ""),
        (f"<form method=POST>{MENU}<button>Download</button>", ""),
        (f"<form>{MENU}<button formmethod=post>Download</button>", ""),
        (f"<form action=/search>{MENU}", ""),
        (f"<form>{MENU}<button>Delete PDF</button>", ""),
    ],
)
def test_what_a_form_submits(form, queries):
    forms = [each for each in portals.read_forms(read(form)) if each.is_submitted]
    found = [link.url.partition("?")[2] for each in forms for link in each.links()]
    assert found == queries.split()


def menus(*sizes):
    options = ("".join(f"<option>{n}" for n in range(size)) for size in sizes)
    return "".join(f"<select name={'abc'[n]}>{each}</select>" for n, each in enumerate(options))


def test_a_form_gives_a_limited_number_of_combinations():
    (form,) = portals.read_forms(read(f"<form>{menus(900, 900, 900)}"))
    urls = [link.url for link in form.links()]
    assert len(set(urls)) == len(urls) == portals.MAX_COMBINATIONS
    assert urls[1].endswith("?a=899&b=899&c=899")


def test_a_form_that_gives_nothing_is_dropped_and_one_that_gives_files_is_not(web, store):
    forms = f"<form action=get>{menus(4, 3)}</form><form action=view>{menus(20, 20)}</form>"
    web.routes["/"] = page(text=forms)
    web.fallback = lambda hit: table(hit.path) if "get" in hit.path else page(text=hit.path)
    store.crawl(web.url, "--no-extract", "--budget", 8)
    store.crawl(web.url, "--no-extract")
    assert len(store.file_names()) == 12
    assert sum("view" in path for path in web.paths) == FIRST_TRIALS


def test_the_summary_names_what_was_not_reached(web, store):
    postback = """<a href="javascript:__doPostBack('ctl00$ExportExcel','')">Go</a>"""
    pages = {
        "Reports.aspx": ("POST", f"<form method=post><input name=q>{postback}</form>"),
        "order": ("POST", f"<form method=post>{MENU}<button>Go</button></form>"),
        "by-name": ("field", "<form><input name=q required><button>Download</button></form>"),
        "chart": ("made by a script", "<button onclick='save()'>Export CSV</button>"),
        "app": ("--render", f"<a href=/>Home</a>{SHELL}"),
    }
    web.routes |= {f"/{name}": page(text=text) for name, (_, text) in pages.items()}
    web.routes["/contact"] = page(text="<form method=post><input name=a><button>Send</button>")
    web.routes["/login"] = page(text="<form method=post><input type=password name=p></form>")
    web.routes |= {"/": page(*pages, "contact", "secret.csv"), "/secret.csv": redirect("/login")}
    summary = store.crawl(web.url, "--no-extract").err
    under, heading = {}, ""
    for line in summary.splitlines():
        heading = heading if line.startswith(" ") else line
        under[line.split()[0].removeprefix(web.url)] = heading
    for name, (why, _) in (pages | {"secret.csv": ("login", "")}).items():
        assert why in under[name]
        assert "--url" in under[name]
    assert "contact" not in under
    assert not any(hit.body for hit in web.log)
    assert len(store.sql("select url from fetches where error like 'not reached%'")) == 5


def test_the_referer_is_a_browsers(web, store):
    with Web() as other:
        web.routes |= {"/": page("a/b"), "/a/b": page("/c.csv", f"{other.url}d.csv")}
        store.crawl(web.url, "--no-extract")
    assert web.hits("/c.csv")[0].headers["referer"] == f"{web.url}a/b"
    assert other.hits("/d.csv")[0].headers["referer"] == web.url


def test_a_feed_leads_to_its_enclosures(web, store):
    entry = '<entry><title>May</title><link rel="enclosure" href="get/1"/></entry>'
    web.routes["/"] = page(text='<link rel="alternate" type="application/atom+xml" href="new">')
    web.routes["/new"] = Reply(f"<feed>{entry}</feed>".encode(), "application/atom+xml")
    web.routes["/get/1"] = table()
    store.crawl(web.url, "--no-extract")
    assert [file["title"] for file in store.records("files")] == ["May"]


def test_a_file_got_by_hand_keeps_its_address(store, tmp_path):
    (path := tmp_path / "export.csv").write_bytes(table().body)
    store("add", path, "--url", "https://me:secret@data.example/Reports.aspx?id=1")
    (source,) = store.column("select source from tuples limit 1")
    assert (source["url"], source["mirror"]) == (f"{SITE}/Reports.aspx?id=1", str(path))
    store("verify")
    assert "one file" in store("add", tmp_path, "--url", SITE, status=2).err
    assert "web address" in store("add", path, "--url", "data.example", status=2).err
