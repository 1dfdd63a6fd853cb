"""Find the places where a typed value stands in a page."""

from __future__ import annotations

import difflib
import unicodedata
from collections import defaultdict
from functools import cached_property

from warehouse_crawler.core.text import fold
from warehouse_crawler.language.numbers import Convention, read_number
from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.tree import Span, Tree

MAX_PARTS = 2_000  # occurrences of one value inside longer texts

LONGEST_VALUE = 5_000  # characters; longer spans are whole sections, and are not indexed
NEAREST_FACTOR = 4  # a text so many times longer than a value is not offered as the nearest
NEAREST_SLACK = 40  # unless it is within so many characters of that
NEAREST_LIKENESS = 0.3  # low, since even a poor hint shows what the page holds
ACROSS_BLOCKS = 3  # a value may cross blocks if it is at least one part in so many of their span

_LOOK_ALIKES = str.maketrans("−–—‐‑’‘“”\u200b\u00ad", "-----''\"\"  ")


def _loosely(text: str) -> str:
    """Drop what a keyboard or a spreadsheet changes, and keep every offset."""
    lowered = text.translate(_LOOK_ALIKES).lower()
    return lowered if len(lowered) == len(text) else text.translate(_LOOK_ALIKES)


def _numbers(text: str) -> set[float]:
    """Return what a figure may mean, with a decimal point or with a decimal comma."""
    readings = (read_number(text, Convention(sign, brackets="aside")) for sign in ".,")
    bare = (each.value for each in readings if not each.flag and each.unit in (None, "%"))
    return {value for value in bare if value is not None}


class TextIndex:
    """An index of a page's text, which finds the occurrences of a typed value."""

    def __init__(self, tree: Tree):
        self.tree = tree
        self.by_text: dict[str, list[Span]] = defaultdict(list)
        for span in tree.spans:
            if 0 < span.end - span.start < LONGEST_VALUE:
                self.by_text[tree.text_of(span)].append(span)
        self._edges = {offset for leaf in tree.leaves for offset in leaf[:2]}

    def whole(self, typed: str) -> list[Value]:
        return [Value(span.start, span.end, span) for span in self.by_text.get(typed, ())]

    def exact(self, typed: str) -> list[Value]:
        """Return the spans with that text, and the parts of spans that do not cut a word."""
        return sorted(
            {*self.whole(typed), *self._parts(self.tree.text, typed)}, key=lambda v: v[:2]
        )

    def loose(self, typed: str) -> list[Value]:
        """Allow for other dashes, quotes, case and forms of accents, and for Excel's figures."""
        forms = {_loosely(unicodedata.normalize(form, typed)) for form in ("NFC", "NFD")}
        found = [value for form in forms for value in self._parts(self._loose_text, form)]
        for number in _numbers(typed):
            found += [Value(span.start, span.end, span) for span in self._by_number.get(number, ())]
        return sorted(set(found), key=lambda value: value[:2])

    def find(self, typed: str) -> list[Value]:
        """Return the exact occurrences; with none, the loose ones, or those inside a word."""
        if not typed:
            return []
        return self.exact(typed) or self.loose(typed) or self._parts(self.tree.text, typed, True)

    def stands_alone(self, start: int, length: int) -> bool:
        """Whether a stretch begins and ends without splitting a word or a figure."""
        return self._is_boundary(start) and self._is_boundary(start + length)

    def nearest(self, typed: str) -> str | None:
        """Return the page's text that is most like a value."""
        longest = NEAREST_FACTOR * len(typed) + NEAREST_SLACK
        texts = {fold(text): text for text in self.by_text if len(text) < longest}
        close = difflib.get_close_matches(fold(typed), texts, n=1, cutoff=NEAREST_LIKENESS)
        return texts[close[0]] if close else None

    @cached_property
    def _loose_text(self) -> str:
        return _loosely(self.tree.text)

    @cached_property
    def _by_number(self) -> dict[float, list[Span]]:
        found: dict[float, list[Span]] = defaultdict(list)
        for text, spans in self.by_text.items():
            for number in _numbers(text):
                found[number] += spans
        return found

    def _parts(self, text: str, typed: str, anywhere: bool = False) -> list[Value]:
        found: list[Value] = []
        start = text.find(typed)
        while start >= 0 and len(found) < MAX_PARTS:
            end = start + len(typed)
            if anywhere or self.stands_alone(start, len(typed)):
                around = self.tree.spans_around(start, end)
                if around and self._stays_in_block(start, end, around[0]):
                    found.append(Value(start, end, around[0]))
            start = text.find(typed, start + 1)
        return found

    def _stays_in_block(self, start: int, end: int, span: Span) -> bool:
        """Whether a stretch is in one cell or block, so that ``1 2`` is not read across two."""
        first, last = (self.tree.leaves[self.tree.leaf_at(at)][2] for at in (start, end - 1))
        return first.cell is last.cell and (
            first.block is last.block or span.end - span.start < ACROSS_BLOCKS * (end - start)
        )

    def _is_boundary(self, offset: int) -> bool:
        if offset in self._edges:
            return True
        text = self.tree.text
        before, after = text[offset - 1], text[offset]
        if before.isdigit() and after in ".," and text[offset + 1 : offset + 2].isdigit():
            return False
        if after.isdigit() and before in ".," and text[offset - 2 : offset - 1].isdigit():
            return False
        return not (
            (before.isalpha() and after.isalpha()) or (before.isdigit() and after.isdigit())
        )
