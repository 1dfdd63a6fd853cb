import gzip
import hashlib
import io
import random
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio import ArchiveIterator

from tests.archive.samples import CSV, SITE, day, response
from warehouse_crawler.archive import (
    CutShortError,
    WarcWriter,
    copy_body,
    read_original,
)
from warehouse_crawler.archive.reading import load, open_record
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.keys import hash_of


@pytest.fixture
def writer(tmp_path):
    with closing(WarcWriter(tmp_path, "site")) as writer:
        yield writer


def read_response(folder, location):
    with open_record(folder / location.file, location.offset, location.length) as record:
        return load(record)


def body_at(folder, location):
    out = io.BytesIO()
    copy_body(folder, location, out)
    return out.getvalue()


def records_in(path):
    """Read with warcio, which checks every digest."""
    with path.open("rb") as stream:
        records = ArchiveIterator(stream, check_digests="raise")
        return [(each.rec_headers, each.content_stream().read()) for each in records]


def test_any_response_comes_back_as_it_was(tmp_path, writer):
    values = st.text(st.characters(min_codepoint=33, max_codepoint=255, exclude_characters="@"))

    @settings(derandomize=True, deadline=None)
    @given(
        st.binary(), st.integers(200, 599), values, st.sampled_from([None, "time"]), st.booleans()
    )
    def check(body, status, value, truncated, is_local):
        sent = response("a", body, status, truncated=truncated, ETag=value)
        sent = replace(sent, url="file:///a") if is_local else sent
        assert read_response(tmp_path, writer.write(sent)) == sent

    check()


def test_warcio_reads_every_kind_of_record(tmp_path, writer):
    sent = response(
        "a.csv", gzip.compress(CSV), Content_Encoding="gzip", Transfer_Encoding="chunked"
    )
    location = writer.write(sent, mirror="copies/site")
    writer.write(replace(sent, fetched_at=day(1)), read_original(tmp_path, location))
    writer.write(response("a.csv", b"", 304, on=2), read_original(tmp_path, location))
    writer.write(replace(response(), url="file:///site/"))
    (tmp_path / "b.csv").write_bytes(CSV)
    writer.write_file("file:///b.csv", tmp_path / "b.csv", day(3), hashlib.sha256(CSV).hexdigest())

    info, first, same, unmodified, replayed, local = records_in(tmp_path / location.file)
    assert info[0]["WARC-Type"] == "warcinfo"
    assert first[1] == local[1] == body_at(tmp_path, location) == CSV
    assert replayed[1] == response().body
    assert first[0]["Warehouse-Mirror"] == "copies/site"
    assert first[0]["WARC-Payload-Digest"] == same[0]["WARC-Payload-Digest"]
    assert same[0]["WARC-Profile"].endswith("/identical-payload-digest") and same[1] == b""
    assert unmodified[0]["WARC-Profile"].endswith("/server-not-modified")
    assert unmodified[0]["WARC-Refers-To-Date"] == first[0]["WARC-Date"]


def test_no_secret_is_written(tmp_path, writer):
    sent = response(
        Set_Cookie="id=secret",
        Authorization="Basic secret",
        X_Auth_Token="secret",
        Location="https://me:secret@stats.example/next",
    )
    location = writer.write(replace(sent, url="https://me:secret@stats.example/"))
    assert b"secret" not in gzip.decompress((tmp_path / location.file).read_bytes())
    assert read_response(tmp_path, location).header("location") == SITE + "next"


def test_line_breaks_cannot_forge_a_header(tmp_path, writer):
    location = writer.write(response("a\r\nWARC-Type: x", CSV, ETag="a\r\n\r\nforged"))
    assert body_at(tmp_path, location) == CSV


def test_files_roll_over_and_are_never_reused(tmp_path):
    for _ in range(2):
        with closing(WarcWriter(tmp_path, "site", file_size=1000)) as writer:
            locations = [writer.write(response("a.csv", CSV)) for _ in range(3)]
            assert writer.sync() == {each.file: each.offset + each.length for each in locations}
    assert [len(records_in(path)) for path in tmp_path.iterdir()] == [2] * 6


def test_a_large_file_is_streamed_both_ways(tmp_path, writer):
    source, copy = tmp_path / "large.bin", tmp_path / "copy.bin"
    source.write_bytes(random.Random(0).randbytes(1_000_000) * 30)
    sha256 = hash_of(source)
    tracemalloc.start()
    with copy.open("wb") as out:
        copy_body(tmp_path, writer.write_file(source.as_uri(), source, day(0), sha256), out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000
    assert hash_of(copy) == sha256


def test_a_file_that_changed_is_not_archived_under_its_old_hash(tmp_path, writer):
    first = writer.write(response())
    (tmp_path / "a.csv").write_bytes(CSV + b"South,1,2\n")
    with pytest.raises(UnreadableError, match="changed"):
        writer.write_file(
            "file:///a.csv", tmp_path / "a.csv", day(0), hashlib.sha256(CSV).hexdigest()
        )
    assert (tmp_path / first.file).stat().st_size == first.offset + first.length


def test_a_revisit_has_the_digest_and_the_coding_of_its_original(tmp_path, writer):
    """Replay tools find the original by its digest, and decode it by the revisit's headers."""
    first = writer.write(response("a.csv", gzip.compress(CSV), Content_Encoding="gzip"))
    original = read_original(tmp_path, first)
    plain = writer.write(response("a.csv", CSV, on=1, Content_Length=str(len(CSV))), original)
    unmodified = writer.write(response("a.csv", b"", 304, on=2, ETag='"1"'), original)
    _, *records = records_in(tmp_path / first.file)
    assert len({fields["WARC-Payload-Digest"] for fields, _ in records}) == 1
    again = read_response(tmp_path, plain)
    assert (again.header("Content-Encoding"), again.header("Content-Length")) == ("gzip", "")
    assert records[2][0]["Content-Length"] == "0"
    assert read_response(tmp_path, unmodified) == response("a.csv", b"", 304, on=2, ETag='"1"')


def test_a_failed_write_leaves_whole_records(tmp_path, writer):
    resource = pytest.importorskip("resource")
    first = writer.write(response())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(OSError) as caught:
            writer.write(response("a.csv", random.Random(0).randbytes(9000)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert first.file in caught.value.filename
    writer.write(response("a.csv", CSV))
    assert [body for _, body in records_in(tmp_path / first.file)][1:] == [response().body, CSV]


def test_damage_never_gives_another_body(tmp_path, writer):
    location = writer.write(response("a.csv", CSV))
    path = tmp_path / location.file
    whole = path.read_bytes()
    # The first ten bytes are the gzip header, whose time and system do not matter.
    for at in [*range(location.offset + 10, len(whole), 13), len(whole) - 1]:
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            for read in (read_response, body_at):
                with pytest.raises(UnreadableError, match=location.file):
                    read(tmp_path, location)
    path.unlink()
    with pytest.raises(UnreadableError, match=location.file):
        read_response(tmp_path, location)


def test_a_record_without_its_whole_body_is_not_copied(tmp_path, writer):
    with pytest.raises(UnreadableError, match="revisit"):
        original = read_original(tmp_path, writer.write(response()))
        body_at(tmp_path, writer.write(response(), original))
    with pytest.raises(CutShortError):
        body_at(tmp_path, writer.write(response(truncated="disconnect")))
