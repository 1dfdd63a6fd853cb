"""Read a response's head up to a limit of our own.

Twisted hangs up in silence on a line of more than 16 kB, and takes any number of lines.
"""

from __future__ import annotations

from typing import Any, NoReturn

from scrapy.core.downloader.handlers.http11 import (
    _LenientHTTP11ClientFactory,
    _LenientHTTP11ClientProtocol,
    _LenientHTTPClientParser,
)

# The archive must be able to read back any head within these: see archive/reading.py.
MOST_BYTES = 256 * 1024
MOST_LINES = 1000


class LongHeadError(Exception):
    """The headers of a response are past a limit, and will be so again."""

    def __init__(self, limit: str) -> None:
        super().__init__(
            f"the response's headers are past the limit of {limit}. Tell the publisher; "
            "`warehouse add` takes a file that you got by hand"
        )


def long_head_in(error: BaseException) -> str | None:
    """Return the words for a head that was too long, if that is why Scrapy's download failed."""
    causes = (failure.value for failure in getattr(error.__cause__, "reasons", ()))
    return next((str(each) for each in causes if isinstance(each, LongHeadError)), None)


class _Parser(_LenientHTTPClientParser):
    MAX_LENGTH = MOST_BYTES
    _bytes = _lines = 0

    def lineReceived(self, line: bytes) -> None:
        self._bytes += len(line) + 1
        self._lines += 1
        if self._bytes > MOST_BYTES:
            self.lineLengthExceeded(line)
        if self._lines > MOST_LINES:
            raise LongHeadError(f"{MOST_LINES:,} lines")
        super().lineReceived(line)

    def lineLengthExceeded(self, line: bytes) -> NoReturn:
        raise LongHeadError(f"{MOST_BYTES // 1024} KiB")


class _Protocol(_LenientHTTP11ClientProtocol):
    def request(self, request: Any) -> Any:
        answer = super().request(request)
        assert self._parser
        self._parser.__class__ = _Parser  # as Scrapy does: Twisted has no way to choose the class
        return answer


class ClientFactory(_LenientHTTP11ClientFactory):
    """Makes the connections of a pool, each with those limits."""

    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)
