"""Give the text of an element as a reader sees it: nothing hidden, and note marks raised."""

from __future__ import annotations

import re

from lxml import etree

from warehouse_crawler.core.xpaths import Element
from warehouse_crawler.language.superscripts import raise_text

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(("br", "p", "div", "li", "tr", "td", "th", "dt", "dd", "hr", *HEADINGS))
_SILENT = frozenset(("script", "style", "template", "select", "textarea", "svg", "noscript"))
_UNDISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_UNSEEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:font-size|opacity)\s*:\s*0[a-z%]*\s*(?:[;!]|$)"
    r"|(?:left|text-indent)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
# The classes of common frameworks, whose style sheets are in other files.
_UNSEEN_CLASS = re.compile(
    r"(?:^|\s)(?:sr-only|[\w-]*visually-?hidden|wb-inv|screen-?reader[\w-]*|show-for-sr|sort-?key"
    r"|invisible|(?:hidden|hide|d-none)(?!.*(?::|\bd-\w\w-|\bvisible-)))(?:\s|$)",
    re.IGNORECASE,
)
_MARK_CLASS = re.compile(r"foot-?note|noteref|\b(?:fn|sup|superscript)\b", re.IGNORECASE)
_MARK = re.compile(r"\s*[\[(]?(?:\d{1,2}|[A-Za-z])[\])]?\s*")
_CLASS_SELECTOR = re.compile(r"(?:(?:table|tr|td|th)\s+)*([a-z]*)\.([\w-]+)")


def apply_style_sheets(root: Element) -> None:
    """Copy into ``style`` what the page's own sheets say of a class that is hidden or raised."""
    rules: dict[tuple[str, str], str] = {}
    shown: set[str] = set()  # in some state, or on some screen
    for sheet in root.iter("style"):
        css = re.sub(r"(?s)/\*.*?(?:\*/|$)|<!--|-->", "", sheet.text or "")
        depth = int(sheet.get("media", "all") not in ("all", "screen", ""))
        for block in css.split("}"):
            *selectors, body = block.split("{")
            depth += len(selectors) - 1
            found = _UNSEEN.search(body) or _RAISED.search(body)
            for selector in selectors[-1].split(",") if selectors else ():
                named = _CLASS_SELECTOR.fullmatch(selector.strip())
                if found and named and not depth and len(selectors) == 1:
                    rules[named[1], named[2]] = found[0]
                elif not found and "display" in body:
                    shown.update(re.findall(r"\.([\w-]+)", selector))
    for element in root.iterfind(".//table//*[@class]") if rules else ():
        for name in set(element.get("class", "").split()) - shown:
            own = element.get("style", "")
            rule = rules.get((element.tag, name)) or rules.get(("", name))
            if rule and "display" not in own:
                element.set("style", f"{own};{rule}")


def text_of(cell: Element) -> str:
    """Only ``<br>`` and blocks break a line."""
    if not len(cell):
        return (cell.text or "").replace("\n", " ")
    levels: list[list[str]] = [[]]
    walk = etree.iterwalk(cell, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            unseen = element is not cell and is_unseen(element)
            levels.append([] if unseen else [(element.text or "").replace("\n", " ")])
            if unseen:
                walk.skip_subtree()
            continue
        inner = "".join(levels.pop())
        if element.tag == "sup" or (element is not cell and _is_mark(element, inner, levels)):
            inner = raise_text(inner.strip().strip("[]"))
        levels[-1].append(f"\n{inner}\n" if element.tag in _BLOCKS else inner)
        if element is not cell:
            levels[-1].append((element.tail or "").replace("\n", " "))
    return "".join(levels[0]).strip("\n")


def _is_mark(element: Element, text: str, levels: list[list[str]]) -> bool:
    """Is this the mark of a note, which a style sheet raises?"""
    if not element.keys() or not _MARK.fullmatch(text):
        return False
    if _RAISED.search(element.get("style", "")):
        return True
    before = "".join(part for level in levels for part in level)
    if not before.strip():
        return False
    if _MARK_CLASS.search(f"{element.get('class', '')} {element.get('role', '')}"):
        return True
    target = element.get("href") if element.tag == "a" else None
    return target is not None and (
        before.rstrip()[-1].isdigit() or ("#" in target and not before[-1].isspace())
    )


def is_undisplayed(element: Element) -> bool:
    """Such an element takes no room."""
    return element.get("hidden") is not None or bool(_UNDISPLAYED.search(element.get("style", "")))


def is_unseen(element: Element) -> bool:
    return (
        element.tag in _SILENT
        or element.get("hidden") is not None
        or bool(_UNSEEN.search(element.get("style", "")))
        or bool(_UNSEEN_CLASS.search(element.get("class", "")))
    )
