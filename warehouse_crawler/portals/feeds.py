"""Atom and RSS feeds, whose entries name files as enclosures."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from lxml import etree

from warehouse_crawler.frontier import resolve
from warehouse_crawler.portals.contract import Answer, Item, Listing, Portal
from warehouse_crawler.portals.values import described, text

_ROOT = re.compile(rb"<(?:\w+:)?(?:feed|rss)[\s>]|purl\.org/rss/1\.0")
_ROOT_WITHIN = 2048  # bytes
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_LINK_IN_TEXT = re.compile(r"""<a\s[^<>]*?href=["']([^"'<>]+)""")
_MEDIA = re.compile(r"(?:image|audio|video)/")
_DATES = ("updated", "pubDate", "date", "published")


class Feeds(Portal):
    """Reads a feed. A page's link to one is a link like any other, for the policy to judge."""

    name = "feed"
    is_catalogue = False

    def read(self, answer: Answer) -> Listing | None:
        # OData publishes tables as Atom.
        if not _ROOT.search(answer.head, 0, _ROOT_WITHIN) or answer.has(b"/08/dataservices"):
            return None
        body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", answer.body.lstrip())
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        try:
            root = etree.fromstring(body, parser, base_url=answer.url)
        except etree.XMLSyntaxError:
            return None
        if root is None or root.tag.rpartition("}")[2] not in ("feed", "rss", "RDF"):
            return None
        items = [item for entry in root.iter("{*}entry", "{*}item") for item in _items(entry)]
        links = (*root.iterfind("{*}link"), *root.iterfind("{*}channel/{*}link"))
        older = (
            _address(e, e.get("href")) for e in links if e.get("rel") in ("next", "prev-archive")
        )
        # The pages of a feed of news are many, and the site's own pages lead to the same.
        has_files = any(item.kind != "page" for item in items)
        return Listing(items, next(older, None) if has_files else None)


def _address(element: etree._Element, href: str | None) -> str | None:
    return resolve(element.base or "", href.strip()) if href and href.strip() else None


def _items(entry: etree._Element) -> Iterator[Item]:
    dates = (entry.findtext(f"{{*}}{name}") for name in _DATES)
    said = described(text(entry.findtext("{*}title")), text(entry.findtext("{*}rights")), *dates)
    for element in entry.iterchildren("{*}link", "{*}enclosure", "{*}content"):
        own_text = element.text if element.tag.endswith("link") else None
        href = element.get("href") or element.get("url") or element.get("src") or own_text
        if (url := _address(element, href)) and (kind := _kind(element)):
            yield Item(url, kind, said)
    for element in entry.iterchildren("{*}description", "{*}summary", "{*}content", "{*}encoded"):
        for href in _LINK_IN_TEXT.findall(element.text or ""):
            if url := _address(element, href.replace("&amp;", "&")):
                yield Item(url, "page")


def _kind(element: etree._Element) -> Literal["file", "listing", "page"] | None:
    relation, media_type = element.get("rel", "alternate"), element.get("type", "")
    if _MEDIA.match(media_type) or relation not in ("alternate", "enclosure", "section", "related"):
        return None
    if "atom" in media_type:  # as in INSPIRE's download services: a feed for each dataset
        return "listing"
    is_link = element.tag.endswith("link") and relation in ("alternate", "related")
    return "page" if "html" in media_type or (is_link and not media_type) else "file"
