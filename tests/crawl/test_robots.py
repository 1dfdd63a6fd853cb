"""robots.txt, by the sections of RFC 9309."""

import pytest

from tests.web import Reply, page, table
from warehouse_crawler.crawl.robots import MAX_BYTES, Rules, product_tokens

AGENT = "Mozilla/5.0 (compatible; warehouse-crawler/1; +https://news.example/google)"


@pytest.mark.parametrize(
    ("agent", "tokens"),
    [
        (AGENT, {"warehouse-crawler"}),
        ("Newsroom/2 Warehouse-Crawler/1", {"newsroom", "warehouse-crawler"}),
        ("Mozilla/5.0 (compatible; NewsBot/2)", {"newsbot"}),
        ("Mozilla/5.0 (X11) not-warehouse-crawler", set()),
    ],
)
def test_our_token_is_found_wherever_it_stands(agent, tokens):
    assert product_tokens(agent) == tokens


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        # 2.2.1: whole tokens in any case; groups combine; * is for those that no group names.
        ("User-agent: *|Disallow: /a|User-agent: WAREHOUSE-crawler/1.0|Disallow: /b", "b"),
        ("User-agent: *|Disallow: /a|User-agent: warehouse|User-agent: google|Disallow: /b", "a"),
        ("User-agent: *|Disallow: /a|User-agent: x|Disallow: /b|User-agent: *|Disallow: /c", "ac"),
        ("User-agent: *|Disallow: /|User-agent: warehouse-crawler", ""),
        ("User-agent: *|Disallow:|User-agent: x|Disallow: /", ""),
        ("User-agent: *|Disallow|User-agent: x|Disallow: /", ""),
        ("User-agent: *bot|Disallow: /", ""),
        # 2.2.2: the longest rule wins, and Allow wins a tie; rules before any group do not count.
        ("Disallow: /a|User-agent: *|Disallow: /b|Allow: /b|Allow: /|Disallow: /c", "c"),
        ("User-agent: *|Disallow: /A|Disallow: /%62", "b"),
        # 2.2.3: comments, wildcards and ends.
        ("User-agent: * # all|Disallow: /*a$ # no|Disallow: /b/$", "a"),
        # 2.2.4: other records do not end a group.
        ("User-agent: *|Sitemap: /s|Noise: 1||User-agent: x|Disallow: /a||Disallow: /b", "ab"),
        ("User-agent: *|Crawl-delay: 1|User-agent: x|Disallow: /a", "a"),
        ("User-agent: *|Crawl-delay: 1||User-agent: x|Disallow: /", ""),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_groups_and_rules(text, forbidden, line_end):
    rules = Rules.parse(text.replace("|", line_end).encode(), AGENT, 0)
    assert "".join(x for x in "abc" if not rules.allows(f"http://example.org/{x}")) == forbidden


def test_a_rule_is_read_after_500_kib_and_never_by_half():
    body = b"User-agent: *\n" + b"#\n" * 260_000 + b"Disallow: /a\n"
    body += b"#" * (MAX_BYTES - len(body) - len(b"\nAllow: /a")) + b"\nAllow: /a/public\n"
    assert not Rules.parse(body, AGENT, 0).allows("http://example.org/a")


def test_rules_hold_in_any_2xx_answer_of_any_type_and_page_hints_are_not_rules(web, store):
    rules = b"User-agent: warehouse-crawler\nDisallow: /secret\n"
    web.routes["/robots.txt"] = Reply(rules, "image/png", status=203)
    hints = '<meta name="robots" content="nofollow, noarchive"><a rel="nofollow" href="a.csv">A</a>'
    web.routes |= {"/": page("secret.csv", text=hints), "/a.csv": table(X_Robots_Tag="noarchive")}
    store.crawl(web.url, "-s", f"USER_AGENT={AGENT}", "--no-extract")
    assert not web.hits("/secret.csv")
    assert store.file_names() == ["a.csv"]


def test_rules_that_a_limit_kept_us_from_reading_forbid_everything(web, store):
    web.routes |= {"/robots.txt": Reply(b"#" * 2000, "text/plain"), "/": page()}
    assert "DOWNLOAD_MAXSIZE" in store.crawl(web.url, "-sDOWNLOAD_MAXSIZE=1000", status=1).err
    assert web.paths == ["/robots.txt"]
