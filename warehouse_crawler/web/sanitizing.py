"""Write an archived page again, as text and structure only.

Each element carries its number in our own tree, so a click or a mark reaches the right node
whatever the browser's parser makes of the markup. Without the site's styles, what they hid shows.
"""

from __future__ import annotations

from collections.abc import Collection
from html import escape

from lxml import etree

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.xpaths import XPaths

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self'; frame-ancestors 'self'; "
    "form-action 'none'; base-uri 'none'"
)


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_DROPPED = _tags("head script style template svg math iframe frame object embed meta link title")
_IN_TABLE = _tags("caption thead tbody tfoot tr th td")
_KEPT = _tags("table ul ol li dl dt dd h1 h2 h3 h4 h5 h6 pre blockquote b strong i em sup sub")
_VOID = _tags("br hr")
_BLOCKS = _tags(
    "html body div p section article header footer nav main aside form fieldset figure figcaption "
    "details summary address center option tr"
)


class NumberedPage:
    """A page's elements in document order."""

    def __init__(self, document: Document) -> None:
        self._root = parse_html(document.read(), document.content_type)
        self._elements = list(self._root.iter(etree.Element))
        self._numbers = {element: number for number, element in enumerate(self._elements)}

    def xpath_of(self, number: int) -> str:
        return XPaths(short=True)[self._elements[number]]

    def number_of(self, xpath: str) -> int | None:
        try:
            found = self._root.xpath(xpath)
        except etree.XPathError:
            return None
        return self._numbers.get(found[0]) if isinstance(found, list) and found else None  # type: ignore[arg-type]

    def html(self, marked: Collection[int | None] = (), first: int | None = None) -> str:
        out = [
            '<!DOCTYPE html><meta charset="utf-8">',
            '<link rel="stylesheet" href="/static/sanitized.css">',
        ]
        walk, tables = etree.iterwalk(self._root, ("start", "end")), 0
        for event, element in walk:
            name = _name_for(str(element.tag), tables > 0)
            tables += (name == "table") * (1 if event == "start" else -1)
            if event == "end":
                out += [
                    f"</{name}>" if name and name not in _VOID else "",
                    escape(element.tail or ""),
                ]
            elif name is None:
                walk.skip_subtree()
            else:
                number = self._numbers[element]
                looks = f"{'marked ' * (number in marked)}{'link' * (element.tag == 'a')}"
                anchor = ' id="marked"' * (number == first)
                out.append(f'<{name} data-n="{number}" class="{looks}"{anchor}{_spans(element)}>')
                out.append(escape(element.text or ""))
        return "".join(out)


def _name_for(tag: str, in_table: bool) -> str | None:
    if tag in _DROPPED:
        return None
    if tag in _KEPT or tag in _VOID or (in_table and tag in _IN_TABLE):
        return tag
    return "div" if tag in _BLOCKS else "span"


def _spans(element: etree._Element) -> str:
    spans = ((name, (element.get(name) or "").strip()) for name in ("colspan", "rowspan"))
    return "".join(f' {name}="{size}"' for name, size in spans if size.isdecimal())
