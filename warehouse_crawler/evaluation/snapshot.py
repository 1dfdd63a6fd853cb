"""Read each document of a mirror once, and keep only what the frontier needs of it."""

from __future__ import annotations

import copy
import hashlib
import sys
import zlib
from dataclasses import dataclass
from http import HTTPStatus

from protego import Protego

from warehouse_crawler import archive
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import decode
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.filetypes import download_name, sniff, type_in_name
from warehouse_crawler.frontier import Link, Scope, read_page, read_sitemap, resolve

# As in a crawl with the default limits.
MAX_BYTES = 1 << 30
MAX_REDIRECTS = 10

_WHOLE = (200, 203)  # statuses whose body is the document
_GONE = (404, 410)  # statuses that are not worth a retry

_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Answer:
    """What a mirror gives for one URL, reduced to what the frontier reads."""

    kind: str  # that of an Outcome, or "redirect"
    size: int = 0
    location: str = ""
    links: tuple[Link, ...] = ()
    file_type: str | None = None
    sha256: str | None = None
    packed_words: bytes = b""

    def words(self) -> list[str]:
        return zlib.decompress(self.packed_words).decode().split()


class Snapshot:
    """A mirror whose documents are parsed once and cached, so that many crawls can be run."""

    def __init__(self, mirror: archive.Mirror, scope: Scope) -> None:
        self._mirror, self._scope = mirror, scope
        self._answers: dict[str, Answer] = {}
        self._rules: dict[str, Protego] = {}
        self._links: dict[tuple[object, ...], Link] = {}  # pages share their menus

    def scope(self) -> Scope:
        """A scope for one crawl, which may move it."""
        return copy.deepcopy(self._scope)

    def answer(self, url: str) -> Answer:
        if url not in self._answers:
            try:
                self._answers[url] = self._read(self._mirror.get(url, MAX_BYTES))
            except UnreadableError:
                self._answers[url] = Answer("failed")
        return self._answers[url]

    def known_redirect(self, url: str) -> str:
        """Where a URL that was already read redirects to, or ""."""
        return self._answers[url].location if url in self._answers else ""

    def rules(self, url: str) -> Protego:
        """The rules in the robots.txt at *url*."""
        if url not in self._rules:
            try:
                response = self._mirror.get(url, MAX_BYTES)
                body = _decoded(response) if response.status == HTTPStatus.OK else b""
            except UnreadableError:
                body = b""
            self._rules[url] = Protego.parse(decode(body, "utf-8"))
        return self._rules[url]

    def _read(self, response: archive.Response) -> Answer:
        url, size = response.url, len(response.body)
        if response.status in _REDIRECTS and (location := response.header("Location")):
            written = location.encode("latin-1", "replace").decode("utf-8", "replace")
            target = resolve(url, written, tidy=False)
            return Answer("redirect", size, target) if target else Answer("failed", size)
        if response.status not in _WHOLE or response.truncated:
            return Answer("gone" if response.status in _GONE else "failed", size)
        body, content_type = _decoded(response), response.header("Content-Type")
        name = download_name(url, response.header("Content-Disposition"))
        kind = sniff(Document(body, url, name, content_type))
        size, sha256 = len(body), hashlib.sha256(body).hexdigest()
        if kind.role == "page":
            page = read_page(url, body, content_type)
            words = zlib.compress(" ".join(page.words()).encode("utf-8", "replace"), 1)
            return Answer("page", size, "", self._kept(page.links), None, sha256, words)
        if kind.role == "file" and {kind.type, type_in_name(name)} & self._scope.types:
            return Answer("file", size, file_type=kind.type, sha256=sha256)
        if kind.role != "file" and (links := read_sitemap(url, body)) is not None:
            return Answer("sitemap", size, links=tuple(links), sha256=sha256)
        return Answer("other", size, sha256=sha256)

    def _kept(self, links: list[Link]) -> tuple[Link, ...]:
        """Copy links out of their page's tree, which is too large to keep."""
        kept = []
        for link in links:
            key = (link.url, sys.intern(link.path), link.text, link.hint)
            if key not in self._links:
                self._links[key] = Link(*key)
            kept.append(self._links[key])
        return tuple(kept)


def _decoded(response: archive.Response) -> bytes:
    return archive.decode_body(response.body, response.header("Content-Encoding"), MAX_BYTES)
