"""A line of the paper, with what is known of its place in the running text."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property

from warehouse_crawler.extractors.pdf import Box, Page, Span
from warehouse_theorems.words import OPERATOR, folded

_WORD = re.compile(rf"\b(?!{OPERATOR})[^\W\d_]{{2,}}")
_MATHEMATICAL = re.compile(r"math|mi\d*$|sy[a-c\d]*$|ex\d+$|^ms[ab]m|^eu|^xy|rsfs", re.IGNORECASE)
_FULL_STOP = re.compile(r"(?:(?<!\.\.)\.|[!?])[)\]”’\"]*\d?$")
_ITEM = re.compile(
    r"[•◦▪∙·–—∗*⋆▶▷-]\s|\(?(?:\d{1,2}|[a-zA-Z]|[ivxIVX]{1,4}|[A-Z]+\d)['′]?[.)]\s|[(\[]\w{1,4}[)\]]\s"
)
_PROSE_LETTERS = 12  # a line with fewer in its words is a formula, or the tail of a paragraph


def is_mathematical(span: Span) -> bool:
    return bool(_MATHEMATICAL.search(span.font))


@dataclass(eq=False)
class Row:
    """A line in its column. Distances are in points."""

    page: Page
    spans: list[Span]
    column: int = 0
    indent: float = 0  # from the column's left edge
    slack: float = 0  # to the column's right edge
    gap: float | None = None  # over it, beyond the usual; None atop a column or under a float
    mark: str | None = None  # the sign that ends a proof, which is not among the spans
    heading: bool = False
    inset: bool = False  # part of a list, a display or a quotation

    @cached_property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @cached_property
    def plain(self) -> str:
        return folded(self.text).strip()

    @cached_property
    def box(self) -> Box:
        left, top, right, bottom = zip(*(span.edges for span in self.spans), strict=True)
        return Box(min(left), min(top), max(right), max(bottom))

    @cached_property
    def worded(self) -> list[tuple[Span, int]]:
        """The spans that have words, each with the number of letters in them."""
        spans = (span for span in self.spans if not is_mathematical(span))
        counted = ((span, sum(map(len, _WORD.findall(span.text)))) for span in spans)
        return [pair for pair in counted if pair[1]]

    @cached_property
    def letters(self) -> int:
        return sum(count for _, count in self.worded)

    @cached_property
    def main(self) -> Span:
        """The span that gives the line its size and baseline."""
        largest = max((span.size for span, _ in self.worded), default=math.inf)
        return max(self.spans, key=lambda span: (round(min(span.size, largest)), len(span.text)))

    @property
    def is_wordy(self) -> bool:
        return self.letters >= _PROSE_LETTERS

    @property
    def ends_sentence(self) -> bool:
        return bool(_FULL_STOP.search(self.plain))

    @property
    def is_item(self) -> bool:
        return bool(_ITEM.match(self.plain))

    def span_at(self, position: int) -> Span:
        """Return the span of a character of ``plain``."""
        position += len(self.text) - len(self.text.lstrip())
        for span in self.spans:
            if (position := position - len(span.text)) < 0:
                break
        return span
