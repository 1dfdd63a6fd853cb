"""Stream XML without following any external entity."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.xpaths import Element, child_paths, local
from warehouse_crawler.formats.filetypes.textual import as_text, root_tag
from warehouse_crawler.formats.support.text import detect_encoding, open_text

_CHUNK = 1 << 16
_DECLARATION = re.compile(r"\s*(?:<\?xml[^>]*?(?:encoding\s*=\s*[\"']([\w.:-]+)[^>]*)?\?>)?")


def head_of(document: Document) -> str:
    return as_text(document.read(32_768)) or ""


def is_rdf(document: Document) -> bool:
    return root_tag(head_of(document)) == "rdf"


def _encoding(document: Document) -> str:
    declared = _DECLARATION.match(head_of(document))
    return detect_encoding(document, declared[1] if declared else None)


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


def children(element: Element, path: str, name: str) -> Iterator[tuple[Element, str]]:
    """Yield the children that have a local name, each with its XPath."""
    return (pair for pair in child_paths(element, path) if local(pair[0].tag) == name)


def text_in(element: Element, name: str) -> str | None:
    """Return the text of a child; of several languages, the first."""
    texts = (each.text for each in element.iterchildren(f"{{*}}{name}"))
    return next((text for text in texts if text and text.strip()), None)
