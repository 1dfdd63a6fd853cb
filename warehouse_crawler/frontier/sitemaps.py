"""Read sitemaps and their indexes (sitemaps.org), as XML or as a list of URLs."""

from __future__ import annotations

import html
import re
import zlib
from datetime import UTC, datetime

from warehouse_crawler.core.markup import decode_html
from warehouse_crawler.formats.filetypes import is_media_name
from warehouse_crawler.frontier.links import Link
from warehouse_crawler.frontier.urls import file_name, resolve

MAX_BYTES = 64 * 2**20  # unpacked; the protocol allows 50 MB

HEAD_BYTES = 8192  # enough to reach the root element, past any declaration and comment

_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Real sitemaps are often ill-formed (a bare `&`, a cut tail), which an XML parser would refuse
# or, worse, repair by dropping text. No declared entity is expanded either, this way.
_FIELD = re.compile(
    r"<(?:(?!image:|video:)[\w.-]+:)?(url|sitemap|loc|lastmod)(?:\s[^<>]*)?>"
    r"\s*+(?:<!\[CDATA\[([^<>]*?)\]\]>|([^<]*))"
)
# An address in a list may hold spaces. It ends with its line, at a tab, or where another begins.
_LISTED = re.compile(r"(?:\A\s*|(?<=\s))(https?://\S+(?: ++(?!https?://|#)\S+)*)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


def read_sitemap(url: str, body: bytes) -> list[Link] | None:
    """Return the links of a sitemap, or None if *body* is not one."""
    head = _COMMENT.sub("", _text(body, HEAD_BYTES))
    root = _ROOT.search(head)
    if root and root[1] in ("urlset", "sitemapindex"):
        index = root[1] == "sitemapindex"
        places = _xml_places(_COMMENT.sub("", _text(body, MAX_BYTES)))
    elif not root and _LISTED.match(head):
        index = False
        places = [(found[1], None) for found in _LISTED.finditer(_text(body, MAX_BYTES))]
    else:
        return None
    return [
        Link(target, "sitemap", hint="sitemap" if index else "", lastmod=lastmod)
        for place, lastmod in places
        if (target := resolve(url, place)) and (index or not is_media_name(file_name(target)))
    ]


def _text(body: bytes, limit: int) -> str:
    for _ in range(2):  # servers gzip a .gz again
        if body.startswith(b"\x1f\x8b"):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, limit)
            except zlib.error:
                return ""
    return decode_html(body[:limit])[0].replace("\ufeff", "")  # each included script may add one


def _xml_places(text: str) -> list[tuple[str, float | None]]:
    records: list[dict[str, str]] = [{}]
    for found in _FIELD.finditer(text):
        if found[1] in ("url", "sitemap"):
            records.append({})
        elif found.end() < len(text):  # else it was cut short
            value = found[2] or _ENTITY.sub(lambda entity: html.unescape(entity[0]), found[3] or "")
            records[-1].setdefault(found[1], value.strip())
    return [(each["loc"], _moment(each.get("lastmod", ""))) for each in records if each.get("loc")]


def _moment(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
