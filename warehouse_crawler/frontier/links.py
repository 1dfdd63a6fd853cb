"""Find a page's links as a browser does.

This is the crawl's hot path. Most links of a page are menus that the frontier already knows, so
a link's DOM path and text are worked out only when someone asks for them.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from urllib.parse import unquote

from lxml import etree

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import decode_html, parse_html
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.filetypes import is_media_name, type_in_name
from warehouse_crawler.frontier.scripts import handlers_in, hidden_addresses
from warehouse_crawler.frontier.urls import LONGEST_CACHED, file_name, resolve
from warehouse_crawler.language.links import date_stamp, says_change, tokens

MAX_LINKS = 50_000  # of one page, so that one page cannot fill the frontier
LONGEST_TEXT = 120  # characters kept of a link's text, which is stored for each link
DEEPEST_PATH = 24  # steps kept, counted from the link upwards

LONGEST_STEP = 200  # characters kept of one step of a path
MOST_TEXT_NODES = 20  # read in a link, since an unclosed one may hold the rest of the page
MOST_RAW_TEXT = 2000  # characters of those, before white space is squeezed
MOST_ELEMENTS = 10  # searched for the title of a link that has no text
MENU_LINKS = 30  # a page that scripts fill may still have so many links round the empty place

_TARGETS = {
    "a": "href",
    "area": "href",
    "link": "href",
    "frame": "src",
    "iframe": "src",
    "embed": "src",
    "object": "data",
    "meta": "content",
    "option": "value",
}
_FROM_ROOT = ("/", "https://", "http://")
_HINTING = frozenset(("download", "type"))  # the attributes of an anchor that `_hint` reads
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.I)
# A menu that jumps to the chosen option has addresses for values; a form's has plain words.
_ADDRESS = re.compile(r"(?:https?:/|\.{0,2})/\w|[\w/-]+\.(?:s?html?|php|aspx?|pdf|csv|xlsx?|zip)\b")
_DATA_TYPE = re.compile(r"csv|tab-separated|excel|spreadsheet|pdf")
_FEED_TYPE = re.compile(r"(?:atom|rss)\+xml")
# The empty element that React, Vue, Angular and their like build a page in.
_MOUNT = re.compile(
    rb"""<(?:app-root|\w+ [^<>]*?id=["']?(?:app|root|__next|__nuxt)\b)[^<>]*>\s*</"""
)
_OTHER_TAGS = re.compile(
    rf"</?(?!(?:{'|'.join(_TARGETS)}|base|script|style|textarea|title)\b)[a-z][^<>]*>", re.I
)
_VISIBLE_TEXT = etree.XPath(
    "//text()[not(parent::script or parent::style or parent::noscript)]", smart_strings=False
)
_CELL_TEXT = etree.XPath("//tr[td[2]]/td//text()", smart_strings=False)
_RANDOM_ID = (
    r"\b(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16,}\b|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
)
_VOLATILE_PARAMETER = re.compile(r"[?&][^=&?]*=(?:(?=[\w-]*\d)[\w-]{16,}|1\d{9}(?:\d{3})?)(?=&|$)")


class Link:
    """A URL that a page or a sitemap names."""

    __slots__ = ("_element", "_path", "_text", "hint", "lastmod", "url")

    def __init__(
        self, url: str, path: str = "", text: str = "", hint: str = "", lastmod: float | None = None
    ) -> None:
        self.url = url
        # What it is said to be: "file", "sitemap", "embedded", "form" (a submission), "listing"
        # (a page of a catalogue), "listed" (a file that a catalogue names) or "".
        self.hint = hint
        self.lastmod = lastmod  # from a sitemap or a catalogue, in seconds since 1970
        self._path = path
        self._text = text
        self._element: etree._Element | None = None

    @property
    def path(self) -> str:
        """The DOM path, such as ``body div#main ul.files li a``."""
        if not self._path and self._element is not None:
            self._path = dom_path(self._element)
        return self._path

    @property
    def text(self) -> str:
        """What the link says, or else its title or the description of its picture."""
        if not self._text and self._element is not None:
            self._text = element_text(self._element)[:LONGEST_TEXT]
        return self._text

    def __repr__(self) -> str:
        return f"Link({self.url!r}, {self.path!r}, {self.text!r})"


class Page:
    """An HTML document and its links: the plain ones in document order, then those in scripts
    and attributes. A URL may come more than once."""

    def __init__(self, url: str, body: bytes, content_type: str, max_links: int) -> None:
        text, self.encoding = decode_html(body, content_type)
        self.url, self.root = url, _parse(body, content_type, text)
        self.base = _base(self.root, url, self.encoding)
        is_wide = self.encoding.startswith(("utf-16", "utf-32"))
        self.markup = (text.encode(errors="replace") if is_wide else body).lower()  # to search in
        self.handlers = handlers_in(self.root, self.markup)  # `javascript:` links join them
        self.links = list(islice(self._plain_links(), max_links + 1))
        self._plain_count = len(self.links)
        self.links += islice(self._hidden_links(), max_links + 1 - len(self.links))
        self.cut = len(self.links) > max_links
        del self.links[max_links:]

    def _plain_links(self) -> Iterator[Link]:
        base, encoding = self.base, self.encoding
        root = resolve(base, "/") or base
        for element in self.root.iter(*_TARGETS):
            is_anchor = element.tag == "a"
            href = element.get("href") if is_anchor else _target(element, self.url)
            if not href or href[0] == "#":
                continue
            # Menus repeat on every page, and most of their links need only the root of the base.
            if href.startswith(_FROM_ROOT) and len(href) <= LONGEST_CACHED:
                target = _followed_from_root(root, href, encoding)
            else:
                target = _followed(base, href, encoding)
            if target:
                is_plain = is_anchor and _HINTING.isdisjoint(element.keys())
                link = Link(target, "", "", "" if is_plain else _hint(element))
                link._element = element
                yield link
            elif href.lstrip().lower().startswith("javascript:"):
                self.handlers.append((element, "href", unquote(href)))

    def _hidden_links(self) -> Iterator[Link]:
        """Such a link's path ends in what holds it, so that each way of hiding is its own arm."""
        linked = [link.url for link in self.links]
        for found in hidden_addresses(self.root, self.markup, self.handlers, linked):
            target = resolve(self.base, found.href, self.encoding)
            if not target or target == self.url or _is_media(target):
                continue
            # A script may guard an action with a question, which a crawl would not be asked.
            if found.is_file or not says_change(found.href):
                path = f"{dom_path(found.element)} @{found.holder[:LONGEST_STEP]}"
                text = found.text if found.element.tag == "script" else element_text(found.element)
                yield Link(target, path, squeeze(text)[:LONGEST_TEXT], "file" * found.is_file)

    @cached_property
    def links_to_file(self) -> bool:
        return any(link.hint == "file" or type_in_name(file_name(link.url)) for link in self.links)

    @property
    def script_shell(self) -> bool:
        """Whether JavaScript seems to build the page: it has no links, or an empty frame."""
        if len(self.links) > MENU_LINKS or next(self.root.iter("script"), None) is None:
            return False
        return not self.links or (bool(_MOUNT.search(self.markup)) and not self.links_to_file)

    @cached_property
    def _steady_text(self) -> str:
        return _volatile().sub("", squeeze(" ".join(_VISIBLE_TEXT(self.root))))  # type: ignore[arg-type]

    def words(self) -> set[str]:
        """The words and numbers that a reader sees, without date stamps and tokens."""
        words = tokens(self._steady_text)
        # Small numbers soon stop being new to a site, so each is joined to the two words before.
        figures = (
            f"{first}|{second}|{word}"
            for first, second, word in zip(words, words[1:], words[2:], strict=False)
            if word[0].isdigit() and (not word.isalnum() or (first + second).isdigit())
        )
        return {*words, *figures}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the visible text and the plain links, without date stamps and tokens."""
        urls = (_VOLATILE_PARAMETER.sub("", link.url) for link in self.links[: self._plain_count])
        # A date or a code that fills a cell of a table is data, not a stamp.
        cells = (squeeze(text) for text in _CELL_TEXT(self.root))  # type: ignore[union-attr,arg-type]
        content = " ".join([self._steady_text, *urls, *filter(_volatile().fullmatch, cells)])
        return hashlib.blake2b(content.encode("utf-8", "replace"), digest_size=8).hexdigest()


def read_page(url: str, body: bytes, content_type: str = "", max_links: int = MAX_LINKS) -> Page:
    """Read the page that was fetched from *url*. Broken markup never raises an error."""
    return Page(url, body, content_type, max_links)


@cache
def _volatile() -> re.Pattern[str]:
    """What may differ each time that a page is served, while its content stays the same."""
    return re.compile(f"{date_stamp()}|{_RANDOM_ID}")


def _parse(body: bytes, content_type: str, text: str) -> etree._Element:
    try:
        return parse_html(body, content_type)
    except UnreadableError:  # nested too deeply for a tree; the links need none
        flat = _OTHER_TAGS.sub(" ", text)
    flat = re.sub(r"<(?:a|object|iframe|option)\b[^<>]*>[^<]*", _closed, flat, flags=re.I)
    try:
        return parse_html(flat.encode("utf-8", "replace"), "text/html; charset=utf-8")
    except UnreadableError:
        return etree.Element("html")


def _closed(found: re.Match[str]) -> str:
    return f"{found[0]}</{re.split(r'[^a-zA-Z]', found[0])[1]}>"


def _base(root: etree._Element, url: str, encoding: str) -> str:
    for element in root.iter("base"):
        if (href := element.get("href")) is not None:
            return resolve(url, href, encoding) or url
    return url


def _target(element: etree._Element, page_url: str) -> str | None:
    value = element.get(_TARGETS[element.tag])
    if not value:
        return None
    if element.tag == "meta":
        refresh = element.get("http-equiv", "").strip().lower() == "refresh"
        found = _REFRESH.match(squeeze(value)) if refresh else None
        return found and (found[1] or found[2] or found[3])
    if element.tag == "link":
        rel = element.get("rel", "").lower()
        if rel == "alternate" and _FEED_TYPE.search(element.get("type", "")):
            # WordPress gives each post a feed of its comments, which would double the requests.
            is_own = page_url.count("/") > "http://host/".count("/") and value == f"{page_url}feed/"
            return None if is_own else value
        data = rel == "alternate" and _DATA_TYPE.search(element.get("type", ""))
        return value if data or rel in ("next", "sitemap", "enclosure") else None
    if element.tag == "option":
        return value if _ADDRESS.match(value) else None
    return value


def _hint(element: etree._Element) -> str:
    if element.tag in ("meta", "frame", "iframe"):
        return "embedded"
    if element.tag == "link" and element.get("rel", "").lower() == "sitemap":
        return "sitemap"
    if element.get("download") is not None or _DATA_TYPE.search(element.get("type") or ""):
        return "file"
    return ""


def _followed(base: str, href: str, encoding: str) -> str | None:
    """Return the URL of a link, unless it is no web address or names a picture or the like."""
    target = resolve(base, href, encoding)
    return None if target is None or _is_media(target) else target


_followed_from_root = lru_cache(maxsize=4096)(_followed)


@lru_cache(maxsize=20_000)
def _is_media(url: str) -> bool:
    return is_media_name(file_name(url))


def dom_path(element: etree._Element) -> str:
    steps = [element, *islice(element.iterancestors(), DEEPEST_PATH - 1)]
    return " ".join(_step(each.tag, each.get("id"), each.get("class")) for each in reversed(steps))


@lru_cache(maxsize=10_000)
def _step(tag: str, identifier: str | None, classes: str | None) -> str:
    step = tag + "".join(f"#{name}" for name in (identifier or "").split()[:1])
    return (step + "".join(f".{name}" for name in (classes or "").split()))[:LONGEST_STEP]


def element_text(element: etree._Element) -> str:
    text = squeeze(" ".join(islice(element.itertext(), MOST_TEXT_NODES))[:MOST_RAW_TEXT])  # type: ignore[arg-type]
    if text:
        return text
    labels = (
        each.get(name)
        for each in islice(element.iter(), MOST_ELEMENTS)
        for name in ("title", "aria-label", "alt")
    )
    return squeeze(next(filter(None, labels), ""))
