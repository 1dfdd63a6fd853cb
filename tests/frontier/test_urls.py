import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse_crawler.frontier import resolve, url_key

BASE = "http://a.example/x/y.html?q=1"


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("z.csv", "http://a.example/x/z.csv"),
        ("..\\f\\z.csv", "http://a.example/f/z.csv"),
        ("  wrap\nped.csv\t", "http://a.example/x/wrapped.csv"),
        ("é t.csv#row=2", "http://a.example/x/%C3%A9%20t.csv"),
        ("?p=2", "http://a.example/x/y.html?p=2"),
        ("#top", BASE),
        ("http:z", "http://a.example/x/z"),
        ("//b.example", "http://b.example/"),
        ("HTTPS://user:secret@Été.example:443/a/../b", "https://xn--t-9fab.example/b"),
        (
            "/p.jsp;jsessionid=AB12.node1?id=3&PHPSESSID=f0&utm_source=a",
            "http://a.example/p.jsp?id=3",
        ),
        ("/p?session_id=42&sid=7&flag", "http://a.example/p?session_id=42&sid=7&flag"),
        ("/p?sessionid=0123456789abcdef01234567", "http://a.example/p"),
        ("mailto:a@b", None),
        ("javascript:void(0)", None),
        ("file:///etc/hosts", None),
        ("http://[", None),
    ],
)
def test_resolves_as_a_browser(href, expected):
    assert resolve(BASE, href) == expected


def test_a_query_is_in_the_encoding_of_the_page():
    assert resolve(BASE, "/é?v=é→", "cp1252") == "http://a.example/%C3%A9?v=%E9%26%238594%3B"
    assert resolve(BASE, "/?v=é", "utf-16") == "http://a.example/?v=%C3%A9"


def test_a_redirect_keeps_its_session_id():
    assert resolve(BASE, "/p?PHPSESSID=1", tidy=False) == "http://a.example/p?PHPSESSID=1"


def test_files_are_reached_only_from_files():
    assert resolve("file:///site/a/", "../b.csv") == "file:///site/b.csv"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://a.example/x", "https://www.a.example/x/"),
        ("http://a.example/x/", "http://a.example/x/index.html"),
        ("http://a.example/%c3%a9%7E", "http://a.example/%C3%A9~"),
        ("http://a.example/?a=1&b=2", "http://a.example/?b=2&a=1"),
        ("http://a.example/(S(abc123))/p.aspx", "http://a.example/p.aspx"),
    ],
)
def test_spellings_share_a_key(one, other):
    assert url_key(one) == url_key(other)


def test_resources_do_not():
    paths = ["/a.csv", "/A.csv", "/a.csv?v=2", "/a/b", "/a%2Fb", "/?a=1&b", "/?a=1%26b", ":81/a/b"]
    assert len({url_key(f"http://a.example{path}") for path in paths}) == len(paths)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.text(" /\\.:?#&=%;@[]é\n\0\ud800ahtp1", max_size=14), st.sampled_from(["utf-8", "cp1252"])
)
def test_any_href_gives_a_stable_url_or_none(href, encoding):
    if url := resolve(BASE, href, encoding):
        assert url.isascii() and url.startswith(("http://", "https://"))
        assert url_key(resolve(BASE, url)) == url_key(url)
