"""Put a failed request into words, and tell whether trying again may help."""

from __future__ import annotations

from http import HTTPStatus

from scrapy import exceptions

from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.crawl.addresses import UnknownHostError
from warehouse_crawler.crawl.tls_errors import lasting_cause
from warehouse_crawler.frontier.options import without_credentials

BLOCKING_STATUSES = frozenset({401, 403, 407, 451})
_WORDS: dict[type[BaseException], str] = {
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.CannotResolveHostError: "the host name is not found",
    exceptions.ResponseDataLossError: "the transfer was cut short",
}


def status_words(status: int) -> str:
    try:
        return f"HTTP {status} {HTTPStatus(status).phrase}"
    except ValueError:
        return f"HTTP {status}"


def error_words(error: BaseException) -> tuple[str, bool]:
    """Return the cause, and whether it may pass."""
    text = squeeze(without_credentials(str(error)))
    if cause := lasting_cause(error):
        return cause, False
    if isinstance(error, UnknownHostError | exceptions.DownloadTimeoutError):
        return text, True
    if isinstance(error, exceptions.DownloadFailedError):
        secure = "OpenSSL" in text
        return "the TLS handshake failed" if secure else "the connection was lost", True
    return _WORDS.get(type(error)) or shorten(f"{type(error).__name__}: {text}", 200), True
