"""Stream XML without following any external entity, and write true XPaths without a whole tree."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.encodings import detect_encoding
from warehouse_crawler.formats.filetypes.textual import as_text, root_tag
from warehouse_crawler.formats.support.text import open_text

Element = etree._Element
_CHUNK = 1 << 16
_DECLARATION = re.compile(r"\s*(?:<\?xml[^>]*?(?:encoding\s*=\s*[\"']([\w.:-]+)[^>]*)?\?>)?")


def head_of(document: Document) -> str:
    return as_text(document.read(32_768)) or ""


def is_rdf(document: Document) -> bool:
    return root_tag(head_of(document).lstrip("\ufeff")) == "rdf"


def _encoding(document: Document) -> str:
    """Editors change a file's encoding and leave its declaration, so the bytes go first."""
    found = detect_encoding(document)
    declared = _DECLARATION.match(head_of(document).lstrip("\ufeff"))
    name = ((declared and declared[1]) or "utf").lower()
    if found.startswith("utf") or "utf" in name or "ascii" in name:
        return found
    try:
        b"<".decode(name)
    except (LookupError, UnicodeError):
        return found
    return "cp1252" if name in ("iso-8859-1", "latin1") else name


def events(
    document: Document, kinds: Sequence[str], tags: Sequence[str] | None = None
) -> Iterator[tuple[str, Element]]:
    """Yield ``start`` and ``end`` events; *tags* are local names. Call :func:`forget` on each."""
    make: Any = etree.XMLPullParser  # its stubs lack most of these options
    parser = make(
        kinds,
        tag=tags and [f"{{*}}{tag}" for tag in tags],
        encoding="utf-8",
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        with open_text(document, _encoding(document)) as stream:
            chunk = _DECLARATION.sub(_line_breaks, stream.read(_CHUNK), 1) or " "
            while chunk:
                parser.feed(chunk.encode())
                yield from parser.read_events()
                chunk = stream.read(_CHUNK).removesuffix("\x1a")
        parser.close()
        yield from parser.read_events()
    except etree.XMLSyntaxError as error:
        raise UnreadableError(
            f"is not well-formed XML ({error.msg}). Mend it there, or download it again."
        ) from None


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def whole_tree(document: Document) -> Element:
    found = events(document, ["start"])
    root = next(found)[1]
    for _ in found:
        pass
    return root


def forget(element: Element) -> None:
    """Free an element that has ended, and the one before it if it is of the same kind."""
    element.clear()
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None and parent is not None and previous.tag == element.tag:
        parent.remove(previous)


@lru_cache(maxsize=10_000)
def local(tag: Any) -> str:
    return str(tag).rpartition("}")[2]


@lru_cache(maxsize=10_000)
def step(tag: Any) -> str:
    """Name an element in a way that needs no table of namespace prefixes."""
    return f"*[local-name()='{local(tag)}']" if "}" in tag else tag


def path_of(element: Element, start: Element | None = None) -> str:
    """Return the XPath of an element whose earlier siblings are all still in the tree."""
    if element is start:
        return ""
    parent = element.getparent()
    if parent is None:
        return f"/{step(element.tag)}"
    name = f"{{*}}{local(element.tag)}" if "}" in element.tag else element.tag
    position = 1 + sum(1 for _ in element.itersiblings(name, preceding=True))
    return f"{path_of(parent, start)}/{step(element.tag)}[{position}]"


def children(element: Element, path: str, name: str) -> Iterator[tuple[Element, str]]:
    """Yield the children that have a local name, each with its XPath."""
    for position, child in enumerate(element.iterchildren(f"{{*}}{name}"), 1):
        yield child, f"{path}/{step(child.tag)}[{position}]"


def text_in(element: Element, name: str) -> str | None:
    """Return the text of a child; of several languages, the first."""
    texts = (each.text for each in element.iterchildren(f"{{*}}{name}"))
    return next((text for text in texts if text and text.strip()), None)
