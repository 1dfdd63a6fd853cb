import gzip
import os
from datetime import UTC, datetime
from urllib.parse import unquote

import pytest

from tests.archive.live_site import walk
from tests.archive.samples import CSV, SITE
from warehouse_crawler.archive import open_mirror
from warehouse_crawler.core.errors import UsageError


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def page(*links):
    return ("<html>" + "".join(f'<a href="{link}">a</a>' for link in links)).encode()


@pytest.fixture
def site(tmp_path):
    (tmp_path / "secret.csv").write_bytes(CSV)
    files = {"index.html": page("x"), "x/index.html": page("/a b.csv"), "a b.csv": CSV}
    return fill(tmp_path / "site", files)


def test_a_file_has_its_own_time_and_type(site):
    os.utime(site / "a b.csv", (0, 86_400))
    answer = open_mirror(site, SITE).get(SITE + "a%20b.csv")
    assert (answer.body, answer.header("content-type")) == (CSV, "text/csv")
    assert answer.fetched_at == datetime(1970, 1, 2, tzinfo=UTC)


@pytest.mark.parametrize("alias", ["x", "x/index.html", "x/?utm_source=a", "x//", "%78", "link/"])
def test_one_file_is_one_page(site, alias):
    (site / "link").symlink_to("x")
    mirror = open_mirror(site, SITE)
    answer = mirror.get(SITE + alias)
    assert (answer.status, answer.header("Location")) == (301, SITE + "x/")
    assert mirror.get(SITE + "x/").status == 200


def test_a_page_is_served_under_the_first_of_its_two_names(site):
    mirror = open_mirror(fill(site, {"about.html": page()}), SITE)
    assert mirror.get(SITE + "about").status == 200
    assert mirror.get(SITE + "about.html").header("Location") == SITE + "about"


@pytest.mark.parametrize("url", [SITE, None])
def test_nothing_outside_is_read(site, url):
    (site / "out.csv").symlink_to(site.parent / "secret.csv")
    (site / "up").symlink_to(site.parent)
    (site / "loop").symlink_to("loop")
    os.mkfifo(site / "pipe")
    mirror = open_mirror(site, url)
    paths = ["../secret.csv", "%2e%2e%2fsecret.csv", "out.csv", "up/secret.csv", "loop", "pipe"]
    paths += [str(site.parent / "secret.csv"), "a%00", "a" * 5000, "no?/../../secret.csv"]
    urls = [mirror.start_url + path for path in paths]
    urls += [(site.parent / "secret.csv").as_uri(), "https://other.example/", "http://["]
    assert [each for each in urls if mirror.get(each).status != 404] == []


def test_without_a_url_sources_are_the_files_themselves(site):
    pages, files = walk(open_mirror(site, None))
    assert list(pages) == [site.as_uri() + "/", site.as_uri() + "/x/"]
    assert files == {(site / "a b.csv").as_uri(): CSV}


@pytest.mark.parametrize(
    ("start", "file"), [("x/", "a%20b.csv"), ("en/stats/", "en/stats/a%20b.csv")]
)
def test_the_folder_is_the_root_or_the_directory_of_the_url(site, start, file):
    mirror = open_mirror(site, SITE + start)
    assert mirror.get(mirror.start_url).status == 200
    assert mirror.get(SITE + file).body == CSV


def test_a_folder_with_no_start_page_is_listed(tmp_path):
    names = ["a & b.csv", "old.copy/c#1.csv", "c:d.csv", os.fsdecode(b"for\xeat.csv")]
    fill(tmp_path, dict.fromkeys(names, CSV))
    found = walk(open_mirror(tmp_path, None))[1]
    assert sorted(map(unquote, found)) == sorted(unquote((tmp_path / e).as_uri()) for e in names)


def test_a_warehouse_inside_the_mirror_is_not_listed(tmp_path):
    fill(tmp_path, {"a.csv": CSV, "warehouse/catalogue.sqlite": b"", "warehouse/b.csv": CSV})
    assert list(walk(open_mirror(tmp_path, None))[1]) == [(tmp_path / "a.csv").as_uri()]


def test_files_of_other_hosts_in_a_wget_copy(tmp_path):
    links = page("../cdn.example/a.csv", "https://cdn.example/b.csv", "https://no.example/c.csv")
    files = {"stats.example/index.html": links, "cdn.example/a.csv": CSV, "cdn.example/b.csv": CSV}
    found = walk(open_mirror(fill(tmp_path, files), SITE))[1]
    assert set(found) == {"https://cdn.example/a.csv", "https://cdn.example/b.csv"}
    with pytest.raises(UsageError, match=r"a copy of cdn\.example, stats\.example"):
        open_mirror(tmp_path, "https://other.example/")


def test_names_that_hold_what_a_crawl_drops_from_links(site):
    names = ["index.html?p=2&PHPSESSID=f00.html", "a.csv;jsessionid=F00", "x/get?id=1&utm_term=a"]
    mirror = open_mirror(fill(site, {name: name.encode() for name in names}), SITE)
    for asked, name in zip(["?p=2", "a.csv", "x/get?id=1"], names, strict=True):
        assert mirror.get(mirror.get(SITE + asked).header("Location")).body == name.encode()


def test_a_copy_of_one_section_is_entered_from_its_root(tmp_path):
    fill(tmp_path, {"stats.example/en/x/index.html": page("/a.csv"), "stats.example/a.csv": CSV})
    assert len(walk(open_mirror(tmp_path, None))[1]) == 1
    assert list(walk(open_mirror(tmp_path, SITE + "en/x/"))[1]) == [SITE + "a.csv"]


def test_accents_in_either_form_and_a_page_saved_gzipped(site):
    fill(site, {"e\u0301.csv": CSV, "index.html": gzip.compress(page("%C3%A9.csv"))})
    assert list(walk(open_mirror(site, SITE))[1].values()) == [CSV]


def test_a_large_file_is_cut_at_the_limit(site):
    answer = open_mirror(site, SITE).get(SITE + "a%20b.csv", limit=10)
    assert (answer.body, answer.truncated) == (CSV[:10], "length")


@pytest.mark.parametrize(
    ("name", "url", "message"),
    [
        ("absent", None, "no such mirror"),
        ("empty", None, "is empty"),
        ("index.html", None, "not a WARC"),
        ("", SITE + "absent.html", "no page for"),
        ("", "stats.example", "not an address"),
    ],
)
def test_an_unusable_mirror_is_refused(site, name, url, message):
    (site / "empty").mkdir()
    with pytest.raises(UsageError, match=message):
        open_mirror(site / name, url)
