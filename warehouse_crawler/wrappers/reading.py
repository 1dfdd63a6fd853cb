"""Read an element tree as a person would: one text, with the stretch that each element covers."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lxml import etree

from warehouse_crawler.wrappers.nodes import Node

_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark "  # noqa: SIM905
    "nobr q s samp small span strike strong sub sup time tt u var wbr input".split()
)
_UNSEEN = frozenset({"script", "style", "template", "svg", "colgroup", "link"})
_MAYBE_UNSEEN = _UNSEEN | {"sup", "span"}
_ROLES = {
    "table": "table",
    "grid": "table",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[.{1,20}\]|\(?\w{1,2}\)|[*†‡§]+")


@dataclass(frozen=True)
class Reading:
    """The options that say what counts as a page's text. Training chooses them."""

    notes: bool = False  # keep footnote marks
    hidden: bool = False  # keep inline elements that a browser hides, such as sort keys
    glued: bool = False  # a line break gives no space
    attributes: tuple[str, ...] = ()  # HTML attributes to read as text; XML's are always read
    separator: str = ""  # ends a line, where one text holds several tuples


class Reader:
    """A single pass over a tree that builds its text and nodes, with a browser's white space."""

    def __init__(self, html: bool, reading: Reading):
        self.html, self.reading = html, reading
        self.pieces: list[str] = []
        self.nodes: list[Node] = []
        self.leaves: list[tuple[int, int, Node]] = []  # the text nodes: start, end and parent
        self.lines: list[tuple[int, int, Node]] = []
        self.length = 0
        self.space = False  # whether a space goes before the next text
        self.line: tuple[int, Node] | None = None
        self.preformatted = 0
        self.reads_attributes = bool(reading.attributes) or not html

    def walk(self, root: etree._Element) -> None:
        stack = [(self.open(root, root.tag, None), iter(root))]
        while stack:
            node, children = stack[-1]
            for element in children:
                tag = element.tag
                if tag == "br":
                    self.end_line()
                elif isinstance(tag, str) and not (
                    tag in _MAYBE_UNSEEN and self.is_unseen(element, tag)
                ):
                    child = self.open(element, tag, node)
                    if len(element):
                        stack.append((child, iter(element)))
                        break
                    self.close(child)
                if tail := element.tail:
                    self.write(tail, node)
            else:
                stack.pop()
                self.close(node)
                if node.parent and (tail := node.element.tail):
                    self.write(tail, node.parent)

    def is_unseen(self, element: etree._Element, tag: str) -> bool:
        if not self.html:
            return False
        if tag == "sup" and not self.reading.notes and _is_note_mark(element):
            return True
        # Hidden blocks are tabs and folded sections, which a reader can open.
        if tag == "span" and not self.reading.hidden:
            names = element.keys()  # one call, where most elements have neither attribute
            return "hidden" in names or (
                "style" in names and bool(_HIDDEN.search(element.get("style", "")))
            )
        return tag in _UNSEEN

    def open(self, element: etree._Element, tag: str, parent: Node | None) -> Node:
        if self.html:
            if tag in ("div", "span"):
                tag = _ROLES.get(element.get("role", ""), tag)
            elif tag == "pre":
                self.preformatted += 1
            inline = tag in _INLINE
        else:
            tag = tag.rpartition("}")[2]
            inline = parent is not None and _is_in_prose(element, parent)
        node = Node(tag, element, parent, inline)
        self.nodes.append(node)
        if not inline and (self.line or not self.space):
            self.end_line()
        if self.reads_attributes and (self.html or not inline):
            self.read_attributes(node)
        if text := element.text:
            self.write(text, node)
        return node

    def read_attributes(self, owner: Node) -> None:
        for name, value in owner.element.items():
            if not self.html or name in self.reading.attributes:
                self.end_line(apart=True)
                node = Node(f"@{name!s}", owner.element, owner, inline=False)
                self.nodes.append(node)
                self.write(str(value), node)
                self.close(node)
                self.space = True

    def close(self, node: Node) -> None:
        if node.start < 0:
            node.start = self.length
        node.end = self.length
        if node.block is node:
            if self.line or not self.space:
                self.end_line(node.tag in ("td", "th"))
            if self.preformatted and node.tag == "pre":
                self.preformatted -= 1

    def end_line(self, apart: bool = False) -> None:
        if self.line:
            self.lines.append((self.line[0], self.length, self.line[1]))
            self.line = None
        if apart or not self.reading.glued:
            self.space = True

    def write(self, raw: str, node: Node) -> None:
        if raw.isspace() and not self.preformatted:
            self.space = True
            return
        separator = self.reading.separator
        if self.preformatted and "\n" in raw:
            for line in raw.split("\n")[:-1]:
                self.write(line + " ", node)
                self.end_line()
            raw = raw.rpartition("\n")[2]
        if separator and separator in raw:
            *parts, raw = raw.split(separator)
            for part in parts:
                self.append(part, node)
                self.break_at(separator, node)
        self.append(raw, node)

    def break_at(self, separator: str, node: Node) -> None:
        for text in (separator, ""):  # the separator is a line of its own
            space = self.space
            self.end_line()
            self.space = space
            self.append(text, node)

    def append(self, raw: str, node: Node) -> None:
        text = " ".join(raw.split())
        if not text:
            self.space = self.space or bool(raw)
            return
        start = self.length
        if start and (self.space or raw[0].isspace()):
            self.pieces.append(" ")
            start += 1
        waiting: Node | None = node
        while waiting and waiting.start < 0:
            waiting.start, waiting = start, waiting.parent
        if not self.line:
            self.line = start, node.block
        self.pieces.append(text)
        self.length = end = start + len(text)
        self.leaves.append((start, end, node))
        self.space = raw[-1].isspace()


def _is_note_mark(sup: etree._Element) -> bool:
    """Tell ``[1]``, or a linked ``a``, from the superscripts of ``km²`` and ``1er``."""
    text = "".join(map(str, sup.itertext())).strip()
    return bool(_NOTE_MARK.fullmatch(text)) or sup.find(".//a") is not None


def _is_in_prose(element: etree._Element, parent: Node) -> bool:
    """XML has no list of inline tags: an element is inline if text stands beside it."""
    before = element.getprevious()
    beside = (parent.element.text if before is None else before.tail, element.tail)
    return any(text and not text.isspace() for text in beside)
