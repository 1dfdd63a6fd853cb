"""Read the prose of an article, saved as text, as a page or from a word processor."""

from __future__ import annotations

import re

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.edited import typed_text
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats import word
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.html.text import apply_style_sheets, text_of

_NOT_PROSE = ("head", "nav", "aside", "footer", "table", "button", "sup")
_OTHER_FORMATS = (b"%PDF", b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0")
# A blank line, or the start of an item or a heading. Any other line may have been wrapped.
_BREAK = re.compile(r"\n\s*\n|^[ \t]*(?:[-*•>]|#+|\d\d?[.)])[ \t]+", re.MULTILINE)
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)


def paragraphs_of(document: Document) -> list[str]:
    """Return the headings and paragraphs, without tables, menus, hidden text or note marks."""
    try:
        return [text for each in _paragraphs(document) if (text := squeeze(each))]
    except UnreadableError as error:
        raise UnreadableError(f"{document.name}: {error}") from None


def _paragraphs(document: Document) -> list[str]:
    kind = sniff(document).type
    if kind in ("docx", "odt"):
        return word.paragraphs(document)
    content = document.read()
    if kind == "html":
        root = parse_html(content)
        apply_style_sheets(root)
        etree.strip_elements(root, *_NOT_PROSE, with_tail=False)
        articles = root.findall(".//article")
        return text_of(articles[0] if len(articles) == 1 else root).split("\n")
    text = typed_text(content)
    if content.startswith(_OTHER_FORMATS) or "\0" in text:
        raise UnreadableError("is not text, HTML, DOCX or ODT. Save the article as one of these.")
    return paragraphs_in(text)


def paragraphs_in(text: str) -> list[str]:
    """Return the headings and paragraphs of plain text."""
    whole = _HEADING.sub("\\g<0>\n", "\n".join(text.splitlines()))
    return [paragraph for each in _BREAK.split(whole) if (paragraph := squeeze(each))]
