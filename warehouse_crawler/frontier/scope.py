"""Decide which URLs a crawl may request."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.system import without_drive
from warehouse_crawler.formats.filetypes import DEFAULT_TYPES, is_media_name, type_in_name
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.urls import file_name, resolve, split

MAX_URL_LENGTH = 4000  # a longer URL is nearly always part of a trap


class Scope:
    """The URLs that a crawl may request: the pages of one host, and the files that they link."""

    def __init__(
        self,
        start_url: str,
        allow: str | None = None,
        deny: str | None = None,
        offsite_files: bool = True,
        types: Iterable[str] = DEFAULT_TYPES,
        max_url_length: int = MAX_URL_LENGTH,
    ) -> None:
        start = resolve(start_url, start_url)
        if start is None:
            raise UsageError(f"{start_url} is not a web address. Write it as https://example.org/.")
        self.start_url = start
        self.types = frozenset(types)
        self.max_url_length = max_url_length
        self._allow = _pattern("allow", allow)
        self._deny = _pattern("deny", deny)
        self._hosts = {_site(start)}
        self._loopback = is_loopback(split(start).host)
        self._folder = start[: start.rfind("/") + 1] if start.startswith("file:") else ""
        self._offsite_files = offsite_files and not self._folder

    def move_to(self, url: str) -> None:
        """Add the host that the start URL redirects to."""
        if self.reachable(url):
            self._hosts.add(_site(url))

    def on_site(self, url: str) -> bool:
        return url.startswith(self._folder) if self._folder else _site(url) in self._hosts

    def reachable(self, url: str) -> bool:
        """Whether the kind of address is open to this crawl at all."""
        if self._folder:
            return url.startswith(self._folder)
        scheme, host, _, _ = split(url)
        return scheme in ("http", "https") and (not self._loopback or is_loopback(host))

    def placed(self, links: Iterable[Link]) -> Iterable[Link]:
        """In a folder with no address, a link to ``/x`` means ``x`` in that folder."""
        return map(self._placed, links) if self._folder else links

    def _placed(self, link: Link) -> Link:
        disk = f"file://{split(self._folder).host}"  # a network drive has a host
        if not link.url.startswith(f"{disk}/") or f"{link.url}/".startswith(self._folder):
            return link
        url = self._folder + without_drive(link.url.removeprefix(disk))[1:]
        return Link(url, link.path, link.text, link.hint, link.lastmod)

    def admits(self, url: str, as_file: bool) -> bool:
        """Whether to follow a link that is expected to be a data file, or else a page."""
        if not self.admits_redirect(url):
            return False
        if as_file:
            return True
        return self.on_site(url) and (self._allow is None or _matches(self._allow, url))

    def admits_redirect(self, url: str) -> bool:
        """Whether to follow a redirect, which may lead to a data file under any name."""
        if len(url) > self.max_url_length or not self.reachable(url):
            return False
        if self._deny and _matches(self._deny, url):
            return False
        return self._offsite_files or self.on_site(url)

    def unwanted(self, url: str) -> bool:
        """Whether the URL's extension names media, or a type that was not asked for."""
        name = file_name(url)
        named = type_in_name(name)
        return named not in self.types if named else is_media_name(name)


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    """Whether a host, with or without a port, is this machine by its very name."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _site(url: str) -> str:
    return split(url).host.removeprefix("www.")


def _matches(pattern: re.Pattern[str], url: str) -> bool:
    """Search a URL with and without its escapes, since people write patterns both ways."""
    return bool(pattern.search(url) or ("%" in url and pattern.search(unquote(url))))


def _pattern(option: str, text: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(text) if text else None
    except re.error as error:
        raise UsageError(
            f"{option}={text} is not a regular expression ({error}). "
            "Put a backslash before a character such as ( ? or * to mean that character."
        ) from None
