"""Tell whether two answers are one page under two addresses, without reading either in full."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.crawl.hosts import host_of
from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.frontier.urls import file_name, resolve, split
from warehouse_crawler.language.links import says_refusal, tokens

# One page differs from itself by a reference number, a time, and the address that was asked for.
LENGTH_SLACK = 500  # bytes, beside that address
LENGTH_SHARE = 0.1  # of a long page, whose script may be scrambled anew each time
MOST_OTHER_WORDS = 6
OTHER_WORDS_SHARE = 0.25  # of a short page
LONGEST_NOTICE = 1500  # characters; a longer page that speaks of refusal is about it
SAMPLED_LINKS = 5
_LINK = re.compile(rb"""<(?:a|area|i?frame)\b[^<>]*?\s(?:href|src)\s*=\s*["']?([^"'\s>#]+)""", re.I)
_WAY_ON = re.compile(rb"<(?:script|form|table|link|meta[^<>]*refresh)\b|\s(?:onclick|data-)", re.I)


@dataclass(eq=False)
class Outline:
    """What an answer looks like: where it was redirected, its links and its words.

    Nearly all pages are told apart by their length or their links, so the rest is worked out late.
    """

    url: str  # as asked for
    redirected_to: str = ""
    body: bytes | None = None  # None for a data file, and for a redirect that is not followed
    is_unfollowed: bool = False  # it is such a redirect
    content_type: str = ""
    is_small: bool = False  # enough to ask for again
    is_challenge: bool = False  # by a firewall's own header

    def resembles(self, other: Outline) -> bool:
        if any(each.body is None and not each.is_unfollowed for each in (self, other)):
            return False
        if self.body is None or other.body is None:
            here, there = (each.redirected_to.partition("?")[0] for each in (self, other))
            return bool(here) and here == there
        slack = LENGTH_SLACK + LENGTH_SHARE * len(self.body) + len(self.url) + len(other.url)
        if abs(len(self.body) - len(other.body)) > slack:
            return False
        if self._has_link_beyond(other) or other._has_link_beyond(self):
            return False
        differing = (self._words ^ other._words) - set(tokens(unquote(f"{self.url} {other.url}")))
        allowed = min(MOST_OTHER_WORDS, OTHER_WORDS_SHARE * len(self._words | other._words))
        return len(differing) <= allowed

    @cached_property
    def is_bare(self) -> bool:
        """Whether it links to nothing that a crawl would follow, but the home page and itself."""
        links = (found[1] for found in _LINK.finditer(self.body or b""))
        return self.body is not None and not any(map(self._leads_on, links))

    @property
    def is_dead_end(self) -> bool:
        """Whether it is bare, and has no script, form or table either."""
        return self.is_bare and not _WAY_ON.search(self.body or b"")

    @property
    def refuses(self) -> bool:
        """Whether it says that we are not let in."""
        return self.is_challenge or (len(self.text) <= LONGEST_NOTICE and says_refusal(self.text))

    @cached_property
    def text(self) -> str:
        try:
            root = parse_html(self.body or b"", self.content_type)
        except UnreadableError:
            return ""
        etree.strip_elements(root, "script", "style", with_tail=False)
        return squeeze(" ".join(map(str, root.itertext())))

    @cached_property
    def _words(self) -> set[str]:
        return {word for word in tokens(self.text) if word.isalpha()}

    @cached_property
    def _paths(self) -> set[bytes]:
        return {link.partition(b"?")[0] for link in _LINK.findall(self.body or b"")}

    def _has_link_beyond(self, other: Outline) -> bool:
        own, body = self._address.partition("?")[0], self.body or b""
        # A page's own links lie between its menus, so a few from there mostly spare the rest.
        for found in islice(_LINK.finditer(body, len(body) // 2), SAMPLED_LINKS):
            path = found[1].partition(b"?")[0]
            if path not in (other.body or b"") and self._leads_on(path, own):
                return True
        return any(self._leads_on(path, own) for path in self._paths - other._paths)

    @property
    def _address(self) -> str:
        return self.redirected_to or self.url

    def _leads_on(self, link: bytes, own: str = "") -> bool:
        url = resolve(self._address, link.decode("utf-8", "replace"))
        if url is None or url in (own, self._address, self.url):
            return False
        _, _, path, query = split(url)
        is_on_site = host_of(url) == host_of(self._address)
        return (is_on_site and (path != "/" or bool(query))) or bool(type_in_name(file_name(url)))
