"""A table as it is printed on one page."""

from __future__ import annotations

from dataclasses import dataclass, field

from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.pdf.columns import Columns
from warehouse_crawler.formats.pdf.geometry import Box, Matrix, around
from warehouse_crawler.formats.pdf.lines import Phrase, levels


@dataclass(eq=False)
class Piece:
    """A cell. Its rows and columns count from 0, and include the last."""

    phrases: list[Phrase]
    first: int
    last: int
    row: int = 0
    last_row: int = 0

    @property
    def box(self) -> Box:
        return around(self.phrases)

    @property
    def text(self) -> str:
        if len(self.phrases) == 1:
            return self.phrases[0].text
        text = ""
        for level in levels(self.phrases):
            broken = text.endswith("-") and text[-2:-1].isalpha() and level[0].text[0].islower()
            text += ("" if broken or not text else " ") + " ".join(p.text for p in level)
        return text

    def meets(self, other: Piece) -> bool:
        """Whether the two have a column in common."""
        return self.first <= other.last and other.first <= self.last

    def take(self, other: Piece) -> None:
        self.phrases += other.phrases
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


@dataclass(eq=False)
class Printed:
    """The part of a table that stands on one page: its cells, columns and notes."""

    pieces: list[Piece]
    columns: Columns
    depth: int  # rows of headers
    box: Box
    framed: bool = False  # rules part its columns
    page: int = 0
    to_display: Matrix = field(default_factory=Matrix)
    recognised: bool = False  # its text comes from OCR
    notes: list[Note] = field(default_factory=list)
    fragment: bool = False  # too small for a table, unless it continues one
    opens_page: bool = False  # no running text comes before it
    closes_page: bool = False

    @property
    def shown(self) -> Box:
        """Its box on the page as displayed."""
        return self.to_display.box(*self.box.edges)

    @property
    def height(self) -> int:
        return 1 + max(piece.last_row for piece in self.pieces)

    @property
    def header(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.row < self.depth]

    @property
    def body(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.row >= self.depth]
