"""Decode and parse HTML and XML, in one way for links, wrappers, tables and provenance.

Every ``xpath`` in a source is a path in the tree that this module builds.
"""

from __future__ import annotations

import re

from lxml import etree
from w3lib.encoding import http_content_type_encoding

from warehouse_crawler.core.encoding import encoding_of
from warehouse_crawler.core.errors import UnreadableError

_DECLARED = re.compile(
    rb"""<meta\s[^<>]{0,200}?charset\s*=\s*["']?\s*([\w:.-]+)"""
    rb"""|<\?xml[^<>]{0,100}?encoding\s*=\s*["']([\w:.-]+)""",
    re.IGNORECASE,
)
_DECLARED_WITHIN = 16_384  # bytes; scripts and styles often come before the declaration
# A browser reads on after these tags; libxml2 would start a second tree.
_EARLY_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
_TABLE_TAG = re.compile(rb"<\0?[tT]\0?[aA]\0?[bB]\0?[lL]\0?[eE]")  # in UTF-16 too


def may_have_table(body: bytes) -> bool:
    """Tell without parsing it whether a page is worth searching for tables."""
    return bool(_TABLE_TAG.search(body))


def decode_html(body: bytes, content_type: str = "") -> tuple[str, str]:
    """Return a page's text and its encoding, which the header or else ``<meta>`` may declare."""
    declared = http_content_type_encoding(content_type)
    if not declared and (found := _DECLARED.search(body, 0, _DECLARED_WITHIN)):
        # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        declared = re.sub(r"(?i)utf-?16.*", "utf-8", (found[1] or found[2]).decode())
    encoding = encoding_of(body, declared)
    return body.decode(encoding, "replace"), encoding.removesuffix("-sig")


def parse_html(body: bytes, content_type: str = "") -> etree._Element:
    """Parse a page, however broken. Unlike a browser's, the tree has no implied ``tbody``."""
    text = _EARLY_END.sub("", decode_html(body, content_type)[0])
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(text.encode("utf-8", "replace"), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise UnreadableError("elements are nested more than 2,048 deep, so the page was not read")
    return etree.Element("html") if root is None else root


def parse_xml(body: bytes) -> etree._Element:
    """Parse XML without following any external entity or DTD."""
    parser = etree.XMLParser(
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(body.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"not well-formed XML ({error.msg}). Download it again.") from None
