"""Undo Content-Encoding and chunking, a bounded piece at a time."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, cast

import brotli
from isal import igzip_lib

from warehouse_crawler.core.errors import UnreadableError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PIECE = 1 << 18  # bytes handled at a time: this bounds memory, whatever a body expands to
GZIP_MARK = b"\x1f\x8b"
_ZSTD_MARK = b"\x28\xb5\x2f\xfd"
_DAMAGE = cast(tuple[type[Exception], ...], (igzip_lib.IsalError, zstd.ZstdError))
_MOST_CODINGS = 5  # servers apply one, or two by mistake
_TRIAL = 1 << 16  # a coding without a signature is tried on this many bytes
_TRIAL_OUTPUT = 16 * _TRIAL  # bytes that were not encoded fail long before they give this much
_LONGEST_LINE = 1 << 17
_LONGEST_CHUNK_HEAD = 256
_PLAINLY_NOT_ENCODED = re.compile(
    rb"PK\x03\x04|%PDF-|\xd0\xcf\x11\xe0|\x1f\x8b|\xff\xfe|\xfe\xff|[\t\n\r\x20-\xff]+\Z"
)

Pieces = Iterator[bytes]


class CutShortError(UnreadableError):
    """A body ends early: fetch it again."""


class TooLargeError(UnreadableError):
    """A body decodes to more than the limit."""


def decode_body(body: bytes, content_encoding: str, limit: int | None = None) -> bytes:
    """Decode a body. A coding that the bytes do not bear out is taken as not applied."""
    pieces, size = [], 0
    for piece in decoded([body], content_encoding, limit):
        size += len(piece)
        _check_size(size, limit)
        pieces.append(piece)
    return b"".join(pieces)


def decoded(body: Iterable[bytes], content_encoding: str, limit: int | None = None) -> Pieces:
    """Decode a body as a stream. *limit* bounds the result of each coding."""
    codings = [each.strip() for each in content_encoding.lower().split(",")]
    codings = [each for each in codings if each in ("gzip", "x-gzip", "deflate", "br", "zstd")]
    if len(codings) > _MOST_CODINGS:
        raise UnreadableError(f"the body is compressed more than {_MOST_CODINGS} times over")
    pieces = iter(body)
    for coding in reversed(codings):
        pieces = _undo(coding, pieces, limit)
    return pieces


def _check_size(size: int, limit: int | None) -> None:
    if limit is not None and size > limit:
        raise TooLargeError(f"the body is larger than the limit of {limit:,} bytes once decoded")


def _undo(coding: str, pieces: Pieces, limit: int | None) -> Pieces:
    head = _take(pieces, _TRIAL)
    decode = _decoder(coding, head) if head else iter
    size = 0
    for piece in decode(_sliced(chain([head], pieces))):
        size += len(piece)
        _check_size(size, limit)
        yield piece


def _take(pieces: Pieces, size: int) -> bytes:
    """Take at least *size* bytes, if there are that many."""
    head = b""
    while len(head) < size and (piece := next(pieces, None)) is not None:
        head += piece
    return head


def _sliced(pieces: Pieces) -> Pieces:
    """Decoders copy the input that they have left, so never hand them much."""
    return (piece[at : at + _TRIAL] for piece in pieces for at in range(0, len(piece), _TRIAL))


def _decoder(coding: str, head: bytes) -> Callable[[Pieces], Pieces]:
    if coding in ("gzip", "x-gzip", "deflate") and GZIP_MARK.startswith(head[:2]):
        return lambda pieces: _members(pieces, gzip_decoder, GZIP_MARK)
    if coding == "zstd" and _ZSTD_MARK.startswith(head[:4]):
        return lambda pieces: _members(pieces, zstd.ZstdDecompressor, _ZSTD_MARK)
    # These have no signature, and servers send deflate both with and without its zlib wrapper.
    candidates = {"br": [_brotli], "deflate": [_zlib, _deflate]}.get(coding, [])
    return next((each for each in candidates if _fits(each, head[:_TRIAL])), iter)


def _fits(decode: Callable[[Pieces], Pieces], head: bytes) -> bool:
    size = 0
    try:
        for piece in decode(iter([head])):
            size += len(piece)
            if size > _TRIAL_OUTPUT:
                return True
    except CutShortError:
        return not _PLAINLY_NOT_ENCODED.match(head)
    except UnreadableError:
        return False
    return size > 0 or not _PLAINLY_NOT_ENCODED.match(head) or len(head) == 1


def gzip_decoder() -> Any:
    return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)


def one_member(decoder: Any, pieces: Pieces) -> Pieces:
    """Decode up to the end of one compressed stream; ``decoder.unused_data`` is what follows."""
    while not decoder.eof:
        data = next(pieces, None) if decoder.needs_input else b""
        try:
            piece = decoder.decompress(data or b"", PIECE)
        except _DAMAGE as error:
            raise UnreadableError(f"the compressed data is damaged ({error})") from None
        if piece:
            yield piece
        elif data is None and not decoder.eof:
            raise CutShortError("the compressed data is cut short")


def _members(pieces: Pieces, make_decoder: Callable[[], Any], mark: bytes) -> Pieces:
    """Decode streams that follow each other. As browsers do, ignore rubbish after the last."""
    rest = b""
    while True:
        decoder = make_decoder()
        yield from one_member(decoder, chain([rest], pieces))
        rest = decoder.unused_data
        rest += _take(pieces, len(mark) - len(rest))
        if not rest.startswith(mark):
            return


def _zlib(pieces: Pieces) -> Pieces:
    return one_member(igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB), pieces)


def _deflate(pieces: Pieces) -> Pieces:
    decoder = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)
    yield from one_member(decoder, pieces)
    if decoder.unused_data.strip():  # with no checksum, plain text can pass for a short stream
        raise UnreadableError("the compressed data is damaged (bytes follow its end)")


def _brotli(pieces: Pieces) -> Pieces:
    decoder = brotli.Decompressor()
    try:
        for data in pieces:
            yield decoder.process(data, output_buffer_limit=PIECE)
            while not decoder.is_finished():
                piece = decoder.process(b"", output_buffer_limit=PIECE)
                if not piece and decoder.can_accept_more_data():
                    break
                yield piece
    except brotli.error as error:
        raise UnreadableError(f"the compressed data is damaged ({error})") from None
    if not decoder.is_finished():
        raise CutShortError("the compressed data is cut short")


class Reader:
    """Lines and counted bytes out of a stream of pieces."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = iter(pieces)
        self._buffer = b""
        self._at = 0
        self.position = 0

    def _fill(self) -> bool:
        piece = next((each for each in self._pieces if each), b"")
        self._buffer, self._at = self._buffer[self._at :] + piece, 0
        return bool(piece)

    def _advance(self, size: int) -> bytes:
        piece = self._buffer[self._at : self._at + size]
        self._at += len(piece)
        self.position += len(piece)
        return piece

    def peek(self, size: int) -> bytes:
        while len(self._buffer) - self._at < size and self._fill():
            pass
        return self._buffer[self._at : self._at + size]

    def line(self, longest: int = _LONGEST_LINE) -> bytes:
        """Read a line with its ending; b"" at the end of the stream."""
        while (end := self._buffer.find(b"\n", self._at, self._at + longest)) < 0:
            if len(self._buffer) - self._at >= longest or not self._fill():
                return self._advance(longest)
        return self._advance(end + 1 - self._at)

    def exactly(self, size: int) -> Pieces:
        while size > 0:
            if not self.peek(1):
                raise CutShortError("the data is cut short")
            piece = self._advance(size)
            size -= len(piece)
            yield piece

    def rest(self) -> Pieces:
        while self.peek(1):
            yield self._advance(len(self._buffer))


_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(;[^\n]*)?\r?\n")


def dechunked(body: Reader) -> Pieces:
    """Join chunks. Some archivers have done so already, and kept the header all the same."""
    first = _CHUNK_SIZE.match(body.peek(_LONGEST_CHUNK_HEAD))
    if first:
        end = first.end() + int(first[1], 16)
        after = body.peek(end + 1)[end:] if end < PIECE else b""
    if not first or after not in (b"", b"\r", b"\n"):
        yield from body.rest()
        return
    while size := _CHUNK_SIZE.fullmatch(body.line()):
        if not int(size[1], 16):
            return
        yield from body.exactly(int(size[1], 16))
        body.line()
    raise CutShortError("the chunks of the body are cut short")
