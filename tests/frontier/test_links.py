import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.frontier import read_page, read_sitemap, sitemaps

HOME = "http://a.example/"


def found(body, content_type=""):
    body = body.encode() if isinstance(body, str) else body
    return [link.url.removeprefix(HOME) for link in read_page(HOME, body, content_type).links]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<frameset><frame src=a><frame src=b></frameset>", ["a", "b"]),
        ("<map><area href=a></map><iframe src=b></iframe>", ["a", "b"]),
        ("<object data=a.pdf></object><embed src=b.pdf>", ["a.pdf", "b.pdf"]),
        ("<meta http-equiv=Refresh content=\"2;url='a b'\">", ["a%20b"]),
        ("<meta http-equiv=refresh content='0; a'>", ["a"]),
        ("<meta http-equiv=refresh content='" + "\n" * 20_000 + "'>", []),
        ("<meta http-equiv=refresh content=60><meta name=x content='0;url=a'>", []),
        ("<a href=a>1</a></body></html><a href=b>2</a><html><a href=c>", ["a", "b", "c"]),
        (f"<a href=a></a><style>{'p{}' * 3000}</style><base href=/s/><base href=/t/>", ["s/a"]),
        ("<div><font>" * 1500 + "<a href=a>1<a href=b>2", ["a", "b"]),
        ("<a href='get?a=1&region=2&amp;b'>", ["get?a=1&region=2&b"]),
        ("<a href=a.JPG></a><link rel=stylesheet href=b><script src=c></script><img src=d>", []),
        ("<!-- <a href=a> --><script>'<a href=b>'</script><a href=#c></a><a name=d>", []),
        ("<link rel=next href=a><link rel=alternate type=text/csv href=b>", ["a", "b"]),
        ("<select><option value=/a/b>A<option value=2020>B<option value=N/A></select>", ["a/b"]),
        ("<noscript><a href=a>A</a></noscript>", ["a"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_finds_links_as_a_browser(markup, expected):
    assert found(markup) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding(encoding):
    assert found("<a href='été'>x</a>\r\n".encode(encoding)) == ["%C3%A9t%C3%A9"]


def test_a_link_has_its_path_and_text():
    body = (
        b"<div id=m class='a b'><a href=x> Births\n <b>2020</b></a><a href=y><img alt=Deaths></a>"
    )
    births, deaths = read_page(HOME, body).links
    assert (births.path, births.text) == ("html body div#m.a.b a", "Births 2020")
    assert deaths.text == "Deaths"


def test_the_link_limit_and_script_shells():
    page = read_page(HOME, b"<a href=a></a><a href=b></a><script></script>", max_links=1)
    assert page.cut and len(page.links) == 1 and not page.script_shell
    assert read_page(HOME, b"<div id=app></div><script src=a.js></script>").script_shell


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("Updated 2024-01-02 10:11:12", "Updated 2025-03-04 01:02:03", True),
        ("Mis à jour le 1er février 2024", "Mis à jour le 12 mars 2025", True),
        ("<script>a</script><input value=1>", "<script>b</script><input value=2>", True),
        ("<a href=p?t=0123456789abcdef0>P</a>", "<a href=p?t=fedcba98765432100>P</a>", True),
        ("Population 1412000000", "Population 1411000000", False),
        ("Births 2023", "Births 2024", False),
        ("<table><tr><td>A<td>2024-01-02</table>", "<table><tr><td>A<td>2024-01-03</table>", False),
        ("<a href=2024-01-02.csv>Latest</a>", "<a href=2024-01-03.csv>Latest</a>", False),
    ],
)
def test_only_stamps_and_tokens_leave_the_fingerprint_alone(before, after, same):
    one, other = (read_page(HOME, text.encode()).fingerprint for text in (before, after))
    assert (one == other) == same


_PIECES = ["<a href=", "x", ">", "</a>", "<base href=", "'", "<meta ", "\0", "<!--", "é", "</html>"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=15), st.binary(max_size=4))
def test_no_markup_is_too_broken(pieces, noise):
    page = read_page(HOME, noise + "".join(pieces).encode())
    assert all(link.url.startswith("http") and link.path for link in page.links)
    assert len(page.fingerprint) == 16


URLSET = f"""<?xml version="1.0"?><!-- <url><loc>{HOME}old</loc></url> -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><lastmod>1970-01-02</lastmod><loc> {HOME}a?x=1&amp;y=2&region=3 </loc>
<image:image><image:loc>{HOME}picture</image:loc></image:image></url>
<url><loc><![CDATA[{HOME}b]]></loc><lastmod>soon</lastmod></url><url><loc>{HOME}cut-sho"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda b: b.decode().encode("utf-16")])
def test_a_sitemap_as_they_are_really_written(pack):
    links = read_sitemap(HOME, pack(URLSET.encode()))
    expected = [(HOME + "a?x=1&y=2&region=3", 86_400), (HOME + "b", None)]
    assert [(link.url, link.lastmod) for link in links] == expected


def test_indexes_lists_and_what_is_no_sitemap():
    index = f"<sitemapindex><sitemap><loc>{HOME}s.xml.gz</loc></sitemap></sitemapindex>"
    assert [link.hint for link in read_sitemap(HOME, index.encode())] == ["sitemap"]
    assert len(read_sitemap(HOME + "sitemap.txt", f"{HOME}a\r\n{HOME}b\r\n".encode())) == 2
    for body in (b"", b"<html><urlset>", b"a,b\n1,2", b"\x1f\x8bdamaged"):
        assert read_sitemap(HOME + "sitemap.xml", body) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_list_of_addresses_as_it_is_saved(encoding, ending):
    lines = ["", f"\ufeff{HOME}a b.csv ", "# old", f"{HOME}c {HOME}d\t2020-01-02", ""]
    links = read_sitemap(HOME + "urls.txt.gz", gzip.compress(ending.join(lines).encode(encoding)))
    assert [link.url for link in links] == [HOME + "a%20b.csv", HOME + "c", HOME + "d"]


def test_a_sitemap_expands_no_entity_and_is_unpacked_within_a_limit(monkeypatch):
    body = '<!DOCTYPE u [<!ENTITY e "secret">]><urlset><url><loc>/&e;</loc></url>'
    assert [link.url for link in read_sitemap(HOME, body.encode())] == [HOME + "&e;"]
    monkeypatch.setattr(sitemaps, "MAX_BYTES", 10_000)
    long = gzip.compress(b"<urlset>" + b"<url><loc>/page</loc></url>" * 10_000)
    assert 300 < len(read_sitemap(HOME, long)) < 400
