import gzip
import json
import random
import zipfile
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from tests.archive.samples import CSV, SITE, day, response
from warehouse_crawler.archive import (
    IndexedMirror,
    Location,
    WarcWriter,
    open_mirror,
    read_original,
)
from warehouse_crawler.core.errors import UnreadableError, UsageError


def record(path, block, kind="response", name="", fields=""):
    """A record as other archivers write them."""
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{SITE}{path}>\r\n{fields}"
        f"WARC-Record-ID: <urn:{name or path}>\r\nWARC-Date: 2020-05-01T12:00:00Z\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def ok(body, headers=b""):
    return b"HTTP/1.1 200 OK\r\n" + headers + b"\r\n" + body


RECORDS = [
    record("robots.txt", ok(b"User-agent: *")),
    record("", ok(b"<html>Home</html>", b"Content-Type: text/html\r\n")),
    record("a.csv", ok(CSV)),
    record("b.csv", ok(CSV[::-1])),
]
PLAIN = b"".join(RECORDS)
PACKED = b"".join(gzip.compress(each, mtime=0) for each in RECORDS)


@pytest.fixture
def mirror_of(tmp_path):
    opened = []

    def open_bytes(content, url=None):
        (tmp_path / "site.warc").write_bytes(content)
        opened.append(open_mirror(tmp_path / "site.warc", url))
        return opened[-1]

    yield open_bytes
    for mirror in opened:
        mirror.close()


@pytest.mark.parametrize("content", [PLAIN, PACKED, gzip.compress(PLAIN)], ids=len)
def test_any_compression(mirror_of, content):
    mirror = mirror_of(content)
    assert (mirror.start_url, list(mirror.warnings)) == (SITE, [])
    answer = mirror.get(SITE + "a.csv")
    assert (answer.body, answer.fetched_at.isoformat()) == (CSV, "2020-05-01T12:00:00+00:00")
    assert mirror.get(SITE + "c.csv").status == 404
    cut = mirror.get(SITE + "a.csv", limit=10)
    assert (cut.body, cut.truncated) == (CSV[:10], "length")


@pytest.mark.parametrize("content", [PLAIN, PACKED, gzip.compress(PLAIN)], ids=len)
def test_a_cut_tail_costs_one_record_and_is_reported(mirror_of, content):
    mirror = mirror_of(content[:-60])
    assert mirror.get(SITE + "a.csv").body == CSV
    assert "cut short" in mirror.warnings[0]
    with pytest.raises(UnreadableError):
        mirror.get(SITE + "b.csv")


def test_records_after_damage_are_found(mirror_of):
    members = [gzip.compress(each, mtime=0) for each in RECORDS]
    members[2] = members[2][:-200]
    mirror = mirror_of(b"".join(members))
    assert mirror.get(SITE + "b.csv").body == CSV[::-1]
    assert len(mirror.warnings) == 1


def test_no_damage_gives_a_wrong_body_or_a_traceback(mirror_of):
    chance, statuses = random.Random(0), set()
    for _ in range(300):
        damaged = bytearray(PACKED[: chance.randint(1, len(PACKED) * 2)])
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        with suppress(UsageError, UnreadableError):
            answer = mirror_of(bytes(damaged)).get(SITE + "a.csv")
            assert answer.body == CSV or answer.status == 404
            statuses.add(answer.status)
    assert statuses == {200, 404}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_wacz(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "site.wacz", "w", method) as package:
        package.writestr("archive/1.warc.gz", PACKED)
        package.writestr("archive/2.warc", record("start", ok(b"Start")))
        pages = [{"format": "json-pages-1.0"}, {"url": SITE + "start"}]
        package.writestr("pages/pages.jsonl", "\n".join(map(json.dumps, pages)))
    with closing(open_mirror(tmp_path / "site.wacz", None)) as mirror:
        assert mirror.get(mirror.start_url).body == b"Start"
        assert mirror.get(SITE + "b.csv").body == CSV[::-1]
        assert not mirror.warnings


@pytest.mark.parametrize(
    ("stored", "body", "truncated"),
    [
        (b"3;x=1\r\na,b\r\n2\r\n\n1\r\n0\r\nTrailer: 1\r\n\r\n", b"a,b\n1", None),
        (b"a,b\n1", b"a,b\n1", None),
        (b"3\r\na,b\r\n9\r\n\n1", b"a,b\n1", "disconnect"),
        (b"3\r\na,b\r\n", b"a,b", "disconnect"),
    ],
)
def test_chunks(mirror_of, stored, body, truncated):
    block = b"HTTP/1.1 100 Continue\r\n\r\n" + ok(stored, b"Transfer-Encoding: chunked\r\n")
    answer = mirror_of(record("", block)).get(SITE)
    assert (answer.status, answer.body, answer.truncated) == (200, body, truncated)


def test_the_answer_to_a_form_is_not_the_page(mirror_of):
    post = record("a.csv", b"POST /a.csv", "request", "q", "WARC-Concurrent-To: <urn:posted>\r\n")
    mirror = mirror_of(PLAIN + record("a.csv", ok(b"Thanks"), name="posted") + post)
    assert mirror.get(SITE + "a.csv").body == CSV


def test_part_of_a_file_is_marked_as_cut(mirror_of):
    part = b"HTTP/1.1 206 Partial\r\nContent-Range: bytes 0-2/%d\r\n\r\na,b"
    mirror = mirror_of(record("part", part % 90) + record("all", part % 3))
    assert mirror.get(SITE + "part").truncated
    assert (mirror.get(SITE + "all").status, mirror.get(SITE + "all").truncated) == (200, None)


def test_spellings_of_a_url(mirror_of):
    paths = ["", "d%c3%a9c%c3%a8s.csv", "get?b=2&a=1&PHPSESSID=f00", "q?a=1%262", "q?a=1&2"]
    mirror = mirror_of(b"".join(record(each, ok(each.encode())) for each in paths))
    assert mirror.get("https://STATS.example:443/décès.csv#top").body == paths[1].encode()
    assert mirror.get(SITE + "get?a=1&b=2").body == paths[2].encode()
    assert [mirror.get(SITE + each).body.decode() for each in paths] == paths
    assert mirror.get(SITE + "get?a=1&b=3").status == 404


def test_the_start_url_must_be_in_the_mirror(mirror_of):
    assert mirror_of(PLAIN, "http://stats.example/").start_url == SITE
    with pytest.raises(UsageError, match=f"first page is {SITE}"):
        mirror_of(PLAIN, "https://other.example/")


@pytest.mark.parametrize(
    "content", [b"", CSV, gzip.compress(CSV), b"PK\x03\x04", b"WARC/"], ids=len
)
def test_what_is_no_mirror_is_refused(mirror_of, content):
    with pytest.raises(UsageError, match=r"site\.warc"):
        mirror_of(content)


def test_the_latest_good_capture_wins(tmp_path):
    with closing(WarcWriter(tmp_path, "site")) as writer:
        writer.write(response("a.csv", CSV, on=2))
        writer.write(response("a.csv", b"old", on=1))
        writer.write(response("a.csv", b"busy", 503, on=3))
        writer.write(response("a.csv", b"", 302, on=4, Location="a.csv"))
        writer.write(response("a.csv", CSV[:9], on=5, Content_Length=str(len(CSV))))
    assert open_mirror(tmp_path, None).get(SITE + "a.csv").body == CSV


@pytest.fixture
def two_crawls(tmp_path):
    """The second crawl has only revisits: a 304, and the same bytes without their gzip."""
    first = [response(), response("a.csv", gzip.compress(CSV), Content_Encoding="gzip")]
    second = [response("", b"", 304, on=7), response("copy.csv", CSV, on=7, Content_Length="1")]
    with closing(WarcWriter(tmp_path, "a")) as one, closing(WarcWriter(tmp_path, "b")) as two:
        bodies, index = {}, {}
        for old, new in zip(first, second, strict=True):
            bodies[new.url] = one.write(old)
            index[new.url] = two.write(new, read_original(tmp_path, bodies[new.url]))
    return index, bodies


@pytest.mark.parametrize("way", ["files", "index", "index with bodies"])
def test_revisits_get_their_bodies(tmp_path, two_crawls, way):
    index, bodies = two_crawls
    mirror = open_mirror(tmp_path, None)
    if way != "files":
        mirror = IndexedMirror(tmp_path, SITE, index, bodies if "bodies" in way else None)
    assert mirror.get(SITE) == response(on=7)
    copy = mirror.get(SITE + "copy.csv")
    assert gzip.decompress(copy.body) == CSV and copy.fetched_at == day(7)
    assert (copy.header("Content-Encoding"), copy.header("Content-Length")) == ("gzip", "")
    assert mirror.get(SITE + "absent").status == 404


def test_a_revisit_does_not_look_outside_its_mirror(tmp_path, two_crawls):
    mirror = open_mirror(tmp_path / two_crawls[0][SITE].file, None)
    with pytest.raises(UnreadableError, match="all the WARC files"):
        mirror.get(SITE)
    outside = IndexedMirror(tmp_path / "below", SITE, {SITE: Location("../a.warc.gz", 0, 9)})
    with pytest.raises(UnreadableError, match="outside"):
        outside.get(SITE)


def test_versions_with_one_date_are_told_apart_by_digest(tmp_path):
    old, new = (replace(response(body=body), url="file:///a.csv") for body in (b"old", b"new"))
    with closing(WarcWriter(tmp_path, "site")) as writer:
        writer.write(old)
        writer.write(new, read_original(tmp_path, writer.write(new)))
    assert open_mirror(tmp_path, None).get(new.url).body == b"new"
