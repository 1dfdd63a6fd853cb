import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

from tests.archive.samples import CSV
from warehouse_crawler.archive import CutShortError, TooLargeError, decode_body
from warehouse_crawler.archive.decoding import decoded, zstd
from warehouse_crawler.core.errors import UnreadableError

LIMIT = 10_000_000
CODINGS = pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", lambda data: gzip.compress(data, 1)),
        ("deflate", lambda data: zlib.compress(data, 1)),
        ("deflate", lambda data: zlib.compress(data, 1, wbits=-15)),
        ("br", lambda data: brotli.compress(data, quality=1)),
        ("zstd", zstd.compress),
        ("gzip, BR", lambda data: brotli.compress(gzip.compress(data, 1), quality=1)),
    ],
)


@CODINGS
def test_a_body_comes_back_however_it_is_split(coding, pack):
    chance = random.Random(0)
    for body in (b"", b"a", CSV, CSV * 300, chance.randbytes(300_000), bytes(1 << 18)):
        packed = pack(body)
        assert decode_body(packed, coding, LIMIT) == body
        step = chance.randint(1, 5000)
        pieces = [packed[at : at + step] for at in range(0, len(packed), step)]
        assert b"".join(decoded(pieces, coding)) == body


@CODINGS
def test_a_cut_stream_is_never_taken_for_a_whole_one(coding, pack):
    packed = pack(CSV)
    for length in [*range(12, len(packed), 7), *range(len(packed) - 9, len(packed))]:
        with pytest.raises(CutShortError):
            decode_body(packed[:length], coding, LIMIT)


@CODINGS
def test_a_bomb_is_refused_without_being_unpacked(coding, pack):
    packed = pack(bytes(60_000_000))
    tracemalloc.start()
    with pytest.raises(TooLargeError, match="1,000,000 bytes"):
        decode_body(packed, coding, 1_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd", "identity", "UTF-8", ""])
def test_an_untrue_coding_leaves_the_body_alone(coding):
    texts = [bytes([first]) + CSV[:size] for first in range(32, 127) for size in (9, 40, 2000)]
    for body in (b"", b"%PDF-1.4\n\x00\x01", b"PK\x03\x04\x14\x00", b"\xef\xbb\xbf" + CSV, *texts):
        assert decode_body(body, coding, LIMIT) == body


def test_only_the_declared_layer_is_removed():
    inner = gzip.compress(CSV)
    assert decode_body(gzip.compress(inner), "gzip", LIMIT) == inner


def test_members_are_joined_and_trailing_rubbish_ignored():
    packed = gzip.compress(CSV) + gzip.compress(b"more") + b"\r\n<!-- 3 ms -->"
    assert decode_body(packed, "x-gzip", LIMIT) == CSV + b"more"


def test_a_wrong_checksum_is_damage():
    packed = bytearray(gzip.compress(CSV))
    packed[-6] ^= 1
    with pytest.raises(UnreadableError, match="damaged"):
        decode_body(bytes(packed), "gzip", LIMIT)


def test_the_limit_is_exact_and_holds_for_a_plain_body():
    assert decode_body(CSV, "", len(CSV)) == CSV
    with pytest.raises(TooLargeError):
        decode_body(CSV, "", len(CSV) - 1)
