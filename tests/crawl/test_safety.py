"""Addresses, certificates and secrets. Public names exist only in a fake resolver and a proxy."""

import asyncio
import base64
import gzip
import os
import sys

import pytest
from scrapy.downloadermiddlewares import cookies
from scrapy.resolver import CachingThreadedResolver
from tldextract import TLDExtract
from twisted.internet import defer
from twisted.internet.error import DNSLookupError

from tests.web import Reply, Web, page, redirect, table
from warehouse_crawler.crawl.addresses import AddressGuard, AddressRefusedError, zone_of

NAMES = {
    "stats.example": "93.184.216.34",
    "www.stats.example": "93.184.216.34",
    "files.example": "93.184.216.35",
    "inside.example": "10.1.2.3",
    "self.example": "127.0.0.1",
}


class FakeResolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):
        if name == "127.0.0.1":
            return defer.succeed(name)
        return defer.succeed(NAMES[name]) if name in NAMES else defer.fail(DNSLookupError(name))


def crawl_by_proxy(store, proxy, url):
    """The proxy answers for every name itself, so nothing leaves the machine."""
    resolver = f"TWISTED_DNS_RESOLVER={__name__}.FakeResolver"
    environment = {"http_proxy": proxy.url, "https_proxy": proxy.url, "no_proxy": ""}
    return store.crawl(url, "-s", resolver, "--no-extract", env=environment)


def test_a_public_crawl_reaches_no_nearer_address_by_link_redirect_or_name(web, store):
    nearer = ["inside.example", "self.example", "localhost", "[::ffff:7f00:1]", "2130706433"]
    links = [f"http://{host}/a.csv" for host in [*nearer, "files.example"]]
    web.routes["http://stats.example/"] = page(*links, "/go")
    web.routes["http://stats.example/go"] = redirect("http://inside.example/b.csv")
    web.routes["http://files.example/a.csv"] = table()
    done = crawl_by_proxy(store, web, "http://stats.example/")
    assert {path.split("/")[2] for path in web.paths} == {"stats.example", "files.example"}
    assert store.file_names() == ["a.csv"]
    assert "private address" in done.err


def test_a_start_url_that_redirects_to_www_carries_the_scope(web, store):
    web.routes["http://stats.example/"] = redirect("http://www.stats.example/", 301)
    web.routes["http://www.stats.example/"] = page("more")
    web.routes["http://www.stats.example/more"] = page("a.csv")
    web.routes["http://www.stats.example/a.csv"] = table()
    crawl_by_proxy(store, web, "http://stats.example/")
    assert store.file_names() == ["a.csv"]


@pytest.mark.parametrize(
    ("address", "zone"),
    [
        ("0.0.0.0", "loopback"),
        ("::1", "loopback"),
        ("169.254.0.7", "link-local"),
        ("fe80::1", "link-local"),
        ("100.64.0.1", "private"),
        ("fd00::1", "private"),
        ("64:ff9b::a00:1", "private"),
        ("2002:c0a8:1::", "private"),
        ("93.184.216.34", "public"),
    ],
)
def test_zones(address, zone):
    assert zone_of(address) == zone


def test_a_loopback_crawl_looks_up_no_name():
    async def resolve(host):
        raise AssertionError(host)

    guard = AddressGuard("127.0.0.1", resolve)
    asyncio.run(guard.check("localhost"))
    for host in ("stats.example", "93.184.216.34"):
        with pytest.raises(AddressRefusedError):
            asyncio.run(guard.check(host))


def forbid_lookups():
    def audit(event, args):
        if event.startswith("socket.get") and args and args[0] not in ("127.0.0.1", "localhost"):
            os._exit(9)

    sys.addaudithook(audit)
    # The list that Scrapy would download for a cookie must not come from a cache.
    cookies._split_domain = TLDExtract(cache_dir=None)


def test_a_cookie_makes_no_lookup_of_its_own(web, store):
    web.routes["/"] = Reply(page("a.csv").body, headers={"Set-Cookie": "visit=1"})
    web.routes["/a.csv"] = table()
    store.crawl(web.url, prepare=forbid_lookups)
    assert web.hits("/a.csv")[0].headers["cookie"] == "visit=1"


def test_the_start_host_cannot_turn_private_later():
    answers = iter([["93.184.216.34"], ["93.184.216.34"], ["93.184.216.34", "10.0.0.1"]])

    async def resolve(host):
        return next(answers)

    guard = AddressGuard("stats.example", resolve)
    asyncio.run(guard.check("stats.example"))
    with pytest.raises(AddressRefusedError):
        asyncio.run(guard.check("stats.example"))


def test_secrets_go_to_their_own_host_and_into_no_file_or_log(web, store):
    with Web() as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        other.routes["/b.csv"] = table(2)
        start = page("a.csv", "away.csv")
        web.routes["/"] = Reply(start.body, headers={"Set-Cookie": "visit=cookie-secret"})
        web.routes |= {"/a.csv": table(), "/away.csv": redirect(elsewhere + "b.csv")}
        url = web.url.replace("//", "//reader:url-secret@")
        scrapys_own = "-sHTTPAUTH_PASS=setting-secret", "-sHTTPAUTH_DOMAIN=stats.example"
        done = store.crawl(url, "-sLOG_LEVEL=DEBUG", *scrapys_own, "--no-extract")
    token = base64.b64encode(b"reader:url-secret").decode()
    assert web.hits("/a.csv")[0].headers["authorization"] == f"Basic {token}"
    assert web.hits("/a.csv")[0].headers["cookie"] == "visit=cookie-secret"
    assert other.hits("/b.csv")
    assert not any({"authorization", "cookie"} & hit.headers.keys() for hit in other.log)
    written = [done.err.encode()]
    for path in filter(lambda path: path.is_file(), store.folder.rglob("*")):
        body = path.read_bytes()
        written.append(gzip.decompress(body) if path.suffix == ".gz" else body)
    assert not [text for text in written if b"-secret" in text or token.encode() in text]


def test_a_file_link_is_never_followed(web, store, tmp_path):
    (tmp_path / "own.csv").write_bytes(table().body)
    local = (tmp_path / "own.csv").as_uri()
    web.routes |= {"/": page(local, "go"), "/go": redirect(local)}
    store.crawl(web.url, "--no-extract")
    assert store.file_names() == []
