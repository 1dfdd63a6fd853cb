"""Read one page, as text or as a picture, into the views in which to look for tables."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from warehouse_crawler.formats.pdf.characters import PageText
from warehouse_crawler.formats.pdf.drawing import read_drawing
from warehouse_crawler.formats.pdf.files import picture
from warehouse_crawler.formats.pdf.geometry import Box, Drawing, Matrix, View, Word, quarter_turns
from warehouse_crawler.formats.pdf.lines import levels
from warehouse_crawler.formats.pdf.prose import is_caption, is_figure_caption

if TYPE_CHECKING:
    from warehouse_crawler.formats.pdf.pixels import Scan

_OWN_VIEW = 20  # words: as many that run sideways may be a table of their own
_STAMP = 30  # words: no more on a picture of a page are a stamp or a running head
_OUTLINES = 300  # curves: as many on a page without words are letters, drawn as shapes
_SCAN_SCALE = 200 / 72
_MAX_SIDE = 4000  # pixels
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_MAX_UNMAPPED = 0.3  # of a page's characters; a few are only symbols or bullets
_MAX_WHITE = 0.9  # of a page's words; more cannot be meant to be unseen
_SCANNED = 0.5  # of a page's area: a picture this large is the page itself
_LOGO = 0.05  # of a page's area: a smaller picture is not worth OCR
_FEW_UNMAPPED = 10  # characters: a page that is allowed no more has too little text to judge
_PICTURE_WIDTH = 150  # points: a picture must be wider to hold the columns of a table
_PICTURE_HEIGHT = 40  # points: and taller, to hold a header and some rows


@dataclass
class Page:
    """A page's text, and a view for each direction in which its words run."""

    text: str
    views: list[View] = field(default_factory=list)
    needs_ocr: bool = False


def display_matrix(page: pdfium.PdfPage) -> Matrix:
    """Lead from the page's own space to points from its top left corner as displayed."""
    left, bottom, right, top = page.get_bbox()
    turn = quarter_turns(page.get_rotation() // 90, right - left, top - bottom)
    return Matrix(1, 0, 0, -1, -left, top).then(turn)


def is_garbled(text: str) -> bool:
    """Whether a page's fonts do not say which letters they draw."""
    return len(_UNMAPPED.findall(text)) > _MAX_UNMAPPED * len(text) > _FEW_UNMAPPED


def read_page(page: pdfium.PdfPage, number: int) -> Page:
    to_display, size = display_matrix(page), page.get_size()
    text = PageText(page, to_display)
    if is_garbled(text.text):
        return Page("", needs_ocr=True)
    ways = sorted(text.words, key=lambda turns: -len(text.words[turns])) or [0]
    views = []
    for turns in ways:
        if turns == ways[0] or len(text.words[turns]) >= _OWN_VIEW:
            turn = quarter_turns(turns, *size)
            drawing = read_drawing(page, to_display.then(turn))
            box = turn.box(0, 0, *size)
            words = _visible(text.upright(turns), drawing)
            views.append(View(number, box, words, drawing, turn.inverse()))
    main = views[0]
    pictured = sum(box.width * box.height for box in main.drawing.images) / (size[0] * size[1])
    if len(main.words) <= _STAMP and not text.hidden:
        drawn = pictured > (_SCANNED if main.words else _LOGO) or len(main.drawing.art) > _OUTLINES
        if drawn and not any(map(is_figure_caption, text.text.splitlines())):
            return Page(text.text, views, needs_ocr=True)
    if text.hidden and pictured > _SCANNED:  # a scan that its publisher has put through OCR
        return Page(text.text, [_over_scan(main, _scan(page).turned(ways[0]))])
    return Page(text.text, views, needs_ocr=_has_pictured_table(main))


def _visible(words: list[Word], drawing: Drawing) -> list[Word]:
    """White on white is a typist's way to line things up: a reader sees no such digit or word."""
    if sum(word.white for word in words) > _MAX_WHITE * len(words):
        return words  # more likely a colour that was misread
    return [w for w in words if not w.white or any(box.holds(w) for box in drawing.tinted)]


def _has_pictured_table(view: View) -> bool:
    """Whether a picture without words stands right under a table's caption."""
    for image in view.drawing.images:
        if (
            image.width > _PICTURE_WIDTH
            and image.height > _PICTURE_HEIGHT
            and not any(map(image.holds, view.words))
        ):
            above = Box(image.left - 100, image.top - 50, image.right, image.top)
            for level in levels(filter(above.holds, view.words)):
                text = " ".join(word.text for word in level)
                if is_caption(text) and not is_figure_caption(text):
                    return True
    return False


def _scan(page: pdfium.PdfPage) -> Scan:
    from warehouse_crawler.formats.pdf.pixels import Scan

    image = picture(page, min(_SCAN_SCALE, _MAX_SIDE / max(page.get_size())), grey=True)
    return Scan(image, image.width / page.get_width(), Matrix())


def _over_scan(view: View, scan: Scan) -> View:
    scan = scan.straightened()
    move = view.to_display.then(scan.to_display.inverse())
    words = []
    for word in view.words:
        x, y = move.point(word.x, word.y)
        left, top, right, bottom = Box(x, y, x, y).grown(word.width / 2, word.height / 2).edges
        words.append(replace(word, left=left, top=top, right=right, bottom=bottom))
    return View(view.number, view.box, words, scan.rules[0], scan.to_display, recognised=True)


def recognise_page(page: pdfium.PdfPage, number: int) -> Page:
    """Read a page by OCR. Raises ImportError without the extra."""
    from warehouse_crawler.formats.pdf.ocr import read_scan

    scan, words = read_scan(_scan(page))
    text = "\n".join(" ".join(word.text for word in level) for level in levels(words))
    view = View(number, Box(0, 0, *scan.size), words, scan.rules[0], scan.to_display, True)
    return Page(text, [view])
