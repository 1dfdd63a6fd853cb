"""Large bodies go through the disk, and broken ones are resumed."""

import gzip
import hashlib
import resource
import signal
import time

import pytest
from warcio import ArchiveIterator

from tests.helpers import wait_for
from tests.web import Reply, page
from warehouse_crawler.archive import Response
from warehouse_crawler.crawl import site_scheduler, spool
from warehouse_crawler.crawl.partials import Partial, Partials, validator_of

ROWS = 3000
BODY = b"area,people\n" + b"".join(b"Town %d,%d\n" % (n, n * n) for n in range(ROWS))
OTHER = BODY.replace(b"1", b"2")
OLD, NOW = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"
QUICK = "-sWAREHOUSE_MAX_BACKOFF=0.01", "--no-extract"


def spill_early():
    spool.IN_MEMORY = site_scheduler.IN_MEMORY = 1000


def breaking(body, most, headers, *, then=None):
    """A server of ranges that hangs up after *most* bytes of each answer, or calls *then*."""

    def pieces(start):
        yield body[start : start + most]
        if then and start + most < len(body):
            then()

    def route(hit):
        is_current = hit.headers.get("if-range") in headers.values()
        start = int(hit.headers["range"][len("bytes=") : -1]) if is_current else 0
        said = {**headers, "Content-Length": len(body) - start, "Set-Cookie": "a=cookie-secret"}
        if start:
            said["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        return Reply(pieces(start), "text/csv", 206 if start else 200, said)

    return route


def hashes(store):
    return sorted(file["source"]["sha256"] for file in store.records("files"))


def sha256(body):
    return hashlib.sha256(body).hexdigest()


def leftovers(store):
    return [path for path in store.folder.glob("downloads/**/*") if path.is_file()]


def test_large_bodies_reach_the_archive_and_extraction(web, store):
    web.routes["/"] = page("a.csv", "b.csv", text="A long page. " * 200)
    web.routes["/a.csv"] = Reply(BODY, "text/csv")
    web.routes["/b.csv"] = Reply(gzip.compress(OTHER), None, headers={"Content-Encoding": "gzip"})
    store.crawl(web.url, prepare=spill_early)
    assert hashes(store) == sorted([sha256(BODY), sha256(OTHER)])
    assert store.column("select count(*) from tuples") == [2 * ROWS]
    assert not leftovers(store)
    store("verify")


@pytest.mark.parametrize(
    ("sent", "headers", "prepare"),
    [
        (BODY, {"Last-Modified": OLD}, None),
        (gzip.compress(BODY), {"ETag": '"1"', "Content-Encoding": "gzip"}, spill_early),
    ],
    ids=["by date", "compressed"],
)
def test_a_broken_download_is_resumed_and_archived_whole(web, store, sent, headers, prepare):
    most = len(sent) // 10 + 1
    web.routes |= {"/": page("a.csv"), "/a.csv": breaking(sent, most, headers)}
    store.crawl(web.url, *QUICK, prepare=prepare)
    assert sum(hit.sent for hit in web.hits("/a.csv")) == len(sent)
    assert hashes(store) == [sha256(BODY)]
    assert not leftovers(store)
    whole = []
    with next(store.folder.glob("archive/*.warc.gz")).open("rb") as warc:
        for record in ArchiveIterator(warc, check_digests="raise"):
            fields = record.rec_headers
            if ".csv" in fields.get("WARC-Target-URI", "") and not fields.get("WARC-Truncated"):
                status, body = record.http_headers.get_statuscode(), record.content_stream().read()
                whole.append((status, body, fields["Warehouse-Resumed-At"].split(", ")))
    assert whole == [("200", BODY, [str(most * n) for n in range(1, 10)])]


@pytest.mark.parametrize("answer", ["whole", "another edition's range", "416"])
def test_a_file_that_changed_meanwhile_is_fetched_from_its_start(web, store, answer):
    def changed(hit):
        if "range" not in hit.headers or answer == "whole":
            return Reply(OTHER, "text/csv", headers={"ETag": '"2"'})
        said = {"ETag": '"2"', "Content-Range": f"bytes 5000-{len(OTHER) - 1}/{len(OTHER)}"}
        return Reply(status=416) if answer == "416" else Reply(OTHER[5000:], "text/csv", 206, said)

    first = breaking(BODY, 5000, {"ETag": '"1"'})
    web.routes["/"] = page("a.csv")
    web.routes["/a.csv"] = lambda hit: (changed if len(web.hits(hit.path)) > 1 else first)(hit)
    store.crawl(web.url, *QUICK)
    assert web.hits("/a.csv")[1].headers["range"] == "bytes=5000-"
    assert hashes(store) == [sha256(OTHER)]
    assert not leftovers(store)


def test_silence_and_ctrl_c_lose_no_bytes_and_the_next_run_goes_on(web, store):
    route = breaking(BODY, 20_000, {"ETag": '"1"'}, then=lambda: web.closing.wait(60))
    web.routes |= {"/": page("a.csv"), "/a.csv": route}
    with store.start("crawl", web.url, "--delay", 0, "-sDOWNLOAD_TIMEOUT=2", *QUICK) as crawl:
        wait_for(lambda: len(web.hits("/a.csv")) > 1)
        time.sleep(0.2)
        crawl.send_signal(signal.SIGINT)
        assert "Interrupted" in crawl.communicate(timeout=30)[1]
    assert not [path for path in leftovers(store) if b"secret" in path.read_bytes()]
    store.crawl(web.url, *QUICK)
    assert [hit.status for hit in web.hits("/a.csv")] == [200, 206, 206]
    assert hashes(store) == [sha256(BODY)]


def small_disk():
    spill_early()
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))


def test_a_disk_that_cannot_take_a_download_ends_the_crawl_with_the_cause(web, store):
    web.routes |= {"/": page("a.csv"), "/a.csv": Reply(BODY * 60, "text/csv")}
    assert "disk is full" in store.crawl(web.url, *QUICK, prepare=small_disk, status=1).err
    assert not leftovers(store)
    store.crawl(web.url, *QUICK)
    assert hashes(store) == [sha256(BODY * 60)]


def head(status=200, **headers):
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return Response("http://example.org/a.csv", status, pairs, b"", None)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"ETag": 'W/"1"', "Last_Modified": OLD, "Date": NOW},
        {"ETag": '"1"', "Accept_Ranges": "none"},
        {"Last_Modified": NOW, "Date": NOW},
        {"Last_Modified": OLD, "Date": NOW, "Content_Encoding": "gzip"},
    ],
)
def test_a_body_without_a_strong_validator_is_not_resumed(headers):
    assert not validator_of(head(**headers))


@pytest.mark.parametrize("span", ["bytes 4-9/10", "bytes 5-10/11", "bytes 5-9/*", ""])
def test_only_the_missing_part_is_joined(span):
    partial = Partial("a.part", 5, 10, '"1"', {"ETag": '"1"'}, [])
    assert partial.joined(head(206, Content_Range="bytes 5-9/10")).header("Content-Length") == "10"
    assert not partial.joined(head(206, Content_Range="bytes 5-9/10", Content_Encoding="gzip"))
    assert not partial.joined(head(206, Content_Range=span))


def test_what_a_killed_run_left_is_cut_back_or_cleared(tmp_path):
    partials = Partials(tmp_path)
    start = partials.spool()
    start.write(b"12345")
    partials.keep("url", head(ETag='"1"'), start, 10)
    with (tmp_path / partials.find("url").file).open("ab") as file:
        file.write(b"\0\0")
    (tmp_path / "orphan.part").write_bytes(b"1")
    (tmp_path / "torn.json").write_bytes(b'{"format": 1, "fi')
    partials = Partials(tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    rest = partials.spool(partials.find("url"))
    rest.write(b"67890")
    assert rest.content() == b"1234567890"
    rest.close()
