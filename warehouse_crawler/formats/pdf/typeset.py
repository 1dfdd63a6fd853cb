"""Read a PDF as it was typeset: lines in the order of writing, each with its fonts and its box."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2 as pdfium

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.pdf.characters import read_runs, sound
from warehouse_crawler.formats.pdf.drawing import painted_boxes
from warehouse_crawler.formats.pdf.files import PDFIUM, opened, page_count
from warehouse_crawler.formats.pdf.fonts import described, hangs, spelt
from warehouse_crawler.formats.pdf.geometry import SAME_SIZE, Box, around
from warehouse_crawler.formats.pdf.pages import display_matrix, is_garbled

# Distances in ems.
_SPACE = 0.14  # a narrower gap is kerning
_WIDE_GAP = 0.9  # a wider gap ends a span
_SCRIPT = 0.55  # an index is no further from its line's baseline
_OPERATOR = 0.95  # nor is a large operator or a radical, which hangs from its origin
_BACKSTEP = 2.0  # a line goes back no further to set such a sign
_STAMP = 200  # characters: no more on a picture of a page are a stamp or a running head
_SCANNED = 0.7  # of a page's area: a picture this large is the page itself


@dataclass(slots=True, eq=False)
class Span(Box):
    """Text in one font and size, on one baseline, with no wide gap. It is one em high."""

    text: str  # begins with a space if one parts it from the span before
    font: str  # such as "CMTI10"; fonts without a name are "#1", "#2"... throughout the file
    size: float  # in points
    bold: bool
    italic: bool
    baseline: float


@dataclass(slots=True, eq=False)
class Line(Box):
    """One line of one column, with its indices and exponents."""

    spans: list[Span]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans).strip()


@dataclass
class Page:
    """The upright text of a page, and where else it has ink."""

    number: int  # from 1
    width: float
    height: float
    lines: list[Line] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)  # around each rule, path and picture
    unread: str | None = None  # why it has no lines, and what to try; None for a blank page


def read_pages(document: Document) -> Iterator[Page]:
    """Yield each page. Raises UnreadableError if the file is encrypted or damaged.

    Lines come in the order in which the file writes them. From TeX and word processors, that is
    the order of reading, column by column.
    """
    nameless: dict[int, str] = {}
    held = []  # a font without a name is known by its address, as long as a page of it is open
    with opened(document) as pdf:
        with PDFIUM:
            count = page_count(pdf)
        for index in range(count):
            with PDFIUM:
                known = len(nameless)
                try:
                    source = pdf[index]
                    page = _read(source, index + 1, nameless)
                except (pdfium.PdfiumError, UnreadableError) as error:
                    why = f"it cannot be read ({error}). Fetch it again, or repair it with qpdf."
                    page = Page(index + 1, 0, 0, unread=why)
                else:
                    if len(nameless) > known:
                        held.append(source)
                    else:
                        source.close()
            yield page


def _read(source: pdfium.PdfPage, number: int, nameless: dict[int, str]) -> Page:
    page = Page(number, *source.get_size())
    page.shapes = painted_boxes(source, display_matrix(source))
    lines = [_line(words) for words in _rows(_in_order(_words(source, nameless)))]
    text = "".join(line.text for line in lines)
    pictured = any(b.width * b.height > _SCANNED * page.width * page.height for b in page.shapes)
    if is_garbled(text):
        page.unread = "its fonts do not say which letters they draw. Look for another copy."
    elif (
        pictured and len(text) < _STAMP and any(source.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    ):
        page.unread = "it is scanned, so its text is only a picture. Look for a typeset copy."
    else:
        page.lines = lines
    return page


def _words(page: pdfium.PdfPage, nameless: dict[int, str]) -> Iterator[Span]:
    matrix = display_matrix(page)
    with closing(page.get_textpage()) as text:
        for run in read_runs(text, matrix, prose=True):
            look = run.look
            if look.turns != 0:
                continue
            if isinstance(look.font, int):
                font = nameless.setdefault(look.font, f"#{len(nameless) + 1}")
                bold = italic = False
            else:
                font, bold, italic = described(look.font)
            left, _, right, _ = matrix.box(run.left, run.bottom, run.right, run.top).edges
            base, size = matrix.point(*run.origin)[1], look.size
            edges = left, base - 0.8 * size, right, base + 0.2 * size
            letters = " " * run.spaced + run.text
            yield Span(*edges, letters, font, size, bold or look.bold, italic or look.italic, base)


def _in_order(words: Iterable[Span]) -> Iterator[Span]:
    """PDFium may put a large operator in the line over its own, as it hangs from up there."""
    held: list[Span] = []
    for word in words:
        while held:
            drop = (word.baseline - held[0].baseline) / held[0].size
            if abs(drop) < _OPERATOR and (drop < 0 or word.left < held[0].left):
                break
            yield held.pop(0)
        if hangs(word.text, word.font):
            held.append(word)
        else:
            yield word
    yield from held


def _rows(words: Iterable[Span]) -> Iterator[list[Span]]:
    row: list[Span] = []
    for word in words:
        if not row:
            anchor = word
        em, drop = max(word.size, anchor.size), abs(word.baseline - anchor.baseline)
        if row and drop > em * (
            _OPERATOR if word.left > row[-1].right - _BACKSTEP * em else _SCRIPT
        ):
            yield row
            row, anchor = [], word
        elif word.size > anchor.size + SAME_SIZE or (
            word.size > anchor.size - SAME_SIZE and len(word.text) > 1 and word.text.isalpha()
        ):
            anchor = word
        row.append(word)
    if row:
        yield row


def _line(words: list[Span]) -> Line:
    spans = words[:1]
    for word in words[1:]:
        last = spans[-1]
        gap = (word.left - last.right) / max(word.size, last.size)
        if (gap > _SPACE or gap < -_BACKSTEP) and not word.text.startswith(" "):
            word.text = " " + word.text
        if (
            word.font == last.font
            and word.bold == last.bold
            and -_BACKSTEP < gap < _WIDE_GAP
            and abs(word.size - last.size) < SAME_SIZE
            and abs(word.baseline - last.baseline) < _SCRIPT * word.size / 2
        ):
            last.text += word.text
            last.right = max(last.right, word.right)
            last.baseline, last.top, last.bottom = word.baseline, word.top, word.bottom
        else:
            spans.append(word)
    for span in spans:
        span.text = spelt(sound(span.text), span.font)
    return Line(*around(spans).edges, spans)
