"""Convert between a value of a page and its location, which a browser can send and a file keep."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lxml import etree

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.wrappers.alignment import Unplaced, align, relation
from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.nodes import Node
from warehouse_crawler.wrappers.occurrences import TextIndex
from warehouse_crawler.wrappers.page import Page

SHOWN_BEFORE = 30  # characters before a value in its context, where its label usually is
SHOWN_AFTER = 20  # and after it, so that the context fits on one line


@dataclass(frozen=True)
class Pick:
    """The location of a value: an element, or a part of its text.

    *xpath* is a path in the tree of ``markup.parse_html`` or ``parse_xml`` (in a JSON file it is a
    pointer; in a sheet, a cell such as ``B4``). Alone, it means the element's whole text. *start*
    and *end* count characters of that text as a reader sees it: trimmed, with white space squeezed,
    and without footnote marks. *text* picks its occurrence in the element that lies nearest to
    *start*, so offsets taken from a browser's selection need not be exact.
    """

    xpath: str
    start: int | None = None
    end: int | None = None
    text: str | None = None


class Locator:
    """The conversion between picks and values on one page."""

    def __init__(self, page: Page):
        self.page = page

    @cached_property
    def text_index(self) -> TextIndex:
        return TextIndex(self.page.tree)

    def pick(self, value: Value) -> Pick:
        tree = self.page.tree
        node = tree.element_around(value.start, value.end)
        name, text = self._name(node), tree.text[value.start : value.end]
        start = value.start - self._node(name).start
        return Pick(name, start, start + len(text), text)

    def value(self, pick: Pick) -> Value:
        """Raise UsageError if the pick names no text."""
        tree, node = self.page.tree, self._node(pick.xpath)
        whole = tree.text_of(node)
        start, end = pick.start or 0, len(whole) if pick.end is None else pick.end
        if pick.text is not None and whole[start:end] != (text := squeeze(pick.text)):
            starts = [at for at in range(len(whole)) if whole.startswith(text, at)]
            words = [
                at for at in starts if self.text_index.stands_alone(node.start + at, len(text))
            ]
            start = min(words or starts, key=lambda at: abs(at - (pick.start or 0)), default=-1)
            end = start + len(text)
        if not 0 <= start < end <= len(whole) or not whole[start:end].strip():
            asked = repr(pick.text) if pick.text is not None else f"text from {start} to {end}"
            raise UsageError(f"{pick.xpath} has no {asked}. Its text is {shorten(whole)!r}.")
        start += node.start + (whole[start] == " ")
        end += node.start - (whole[end - 1] == " ")
        around = tree.spans_around(start, end)
        if not around:
            raise UsageError(f"{pick.xpath} holds several cells or blocks. Pick a value in one.")
        return Value(start, end, around[0])

    def context(self, pick: Pick) -> str:
        text, (start, end, _) = self.page.tree.text, self.value(pick)
        before, after = text[max(start - SHOWN_BEFORE, 0) : start], text[end : end + SHOWN_AFTER]
        return f"{before}[{text[start:end]}]{after}"

    def occurrences(self, typed: str) -> list[Value]:
        if found := self.text_index.find(squeeze(typed)):
            return found
        nearest = self.text_index.nearest(typed)
        hint = f" The nearest text is {shorten(nearest)!r}." if nearest else ""
        raise UsageError(f"{shorten(typed)!r} is not on this page.{hint}")

    def locate(self, texts: Mapping[str, str], near: Iterable[Pick]) -> dict[str, Pick]:
        row = list(texts.values())
        found = {text: self.occurrences(text) for text in row}
        others = list(map(self.value, near))

        def closeness(value: Value) -> float:
            whole = value[:2] == (value.span.start, value.span.end)
            return whole + sum(relation(value, other)[1] for other in others)

        placed: Sequence[Value | None]
        if others:
            placed = [max(found[text], key=closeness) for text in row]
        else:
            placed = align([Unplaced(self.page, [row], found)], list(texts))[0][0]
        return {name: self.pick(value) for name, value in zip(texts, placed, strict=True) if value}

    def _name(self, node: Node) -> str:
        return str(next(iter(self.page.source.place(node).values())))

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        # A cell or a pointer may name an element and what is inside it: the outermost wins.
        return {self._name(node): node for node in reversed(self.page.tree.nodes)}

    @cached_property
    def _by_element(self) -> dict[etree._Element, Node]:
        return {node.element: node for node in reversed(self.page.tree.nodes)}

    def _node(self, name: str) -> Node:
        node = self._nodes.get(name)
        if node is None and self.page.source.medium in ("html", "xml"):
            try:
                found = self.page.source.root.xpath(name)
            except (etree.XPathError, ValueError):
                found = []
            if isinstance(found, list) and len(found) == 1:
                node = self._by_element.get(found[0])  # type: ignore[arg-type]
        if node is None:
            raise UsageError(f"{shorten(name)!r} does not name one element with visible text.")
        return node
