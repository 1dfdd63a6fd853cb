"""Replay what the real wget and HTTrack make of a site."""

from contextlib import closing
from urllib.parse import unquote

import pytest

from tests.archive.live_site import FILES, PAGES, csv_of, run, serving, walk
from warehouse_crawler.archive import open_mirror


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


def check(path, url, *, given, true_urls=True):
    """Every file is found once, under the URL that it had; and no page comes twice."""
    with closing(open_mirror(path, url if given else None)) as mirror:
        pages, files = walk(mirror)
    assert sorted(files.values()) == sorted(map(csv_of, FILES))
    if true_urls:
        assert {unquote(key).partition("?utm")[0]: body for key, body in files.items()} == {
            url + each[1:].partition("?utm")[0]: csv_of(each) for each in FILES
        }
    titles = [title for title in pages.values() if title in PAGES]
    assert len(titles) == len(set(titles))
    return {unquote(key): title for key, title in pages.items()}


@pytest.mark.parametrize("options", ["", "-E", "-k", "-E -k", "-Ek --restrict-file-names=windows"])
def test_wget_folders(tmp_path, url, options):
    run("wget", "-m", *options.split(), url, folder=tmp_path)
    [host] = tmp_path.iterdir()
    for folder in (tmp_path, host):
        pages = check(folder, url, given=True)
        for path in ("/", "/stats/", "/stats/?year=2023", "/list.php?page=2"):
            assert pages[url + path[1:]] == path
        # Links that wget left absolute give the address away; converted ones do not.
        check(folder, url, given=False, true_urls="k" not in options)


@pytest.mark.parametrize("options", ["", "--compression=gzip", "--no-warc-compression"])
def test_wget_warcs(tmp_path, url, options):
    run("wget", "-m", "--warc-file=site", *options.split(), url, folder=tmp_path)
    [warc] = tmp_path.glob("site.warc*")
    assert check(warc, url, given=False) == {url + path[1:]: path for path in PAGES}


def test_wget_warcs_in_several_files_with_revisits(tmp_path, url):
    first = "--warc-file=../first", "--warc-cdx", "--warc-max-size=4000"
    run("wget", "-m", *first, url, folder=tmp_path / "1")
    second = "--warc-file=../second", "--warc-dedup=../first.cdx", "--no-warc-compression"
    run("wget", "-m", *second, url, folder=tmp_path / "2")
    assert len(list(tmp_path.glob("first*.warc.gz"))) > 2
    assert b"WARC-Type: revisit" in (tmp_path / "second.warc").read_bytes()
    check(tmp_path, url, given=True)


def test_an_httrack_project_even_if_moved(tmp_path, url):
    made = tmp_path / "made"
    full_speed = "-%c0", "-A0", "--disable-security-limits"  # lifts its caps on bandwidth and rate
    run("httrack", url, "-O", str(made), "-q", *full_speed, folder=made)
    project = made.rename(tmp_path / "moved")
    assert check(project, url, given=True).items() >= {url + e[1:]: e for e in PAGES}.items()
    check(project, url, given=False, true_urls=False)
    [host] = project.glob("127.*")
    check(host, url, given=True, true_urls=False)
