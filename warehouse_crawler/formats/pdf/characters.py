"""Read a page's characters into words, each with its box, look and direction."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.pdf.geometry import NEARLY_WHITE, Matrix, Word, around, quarter_turns
from warehouse_crawler.language.superscripts import raise_text

MAX_CHARACTERS = 200_000  # on one page

_BOLD = re.compile(rb"bold|black|heavy|demi|[-,.]bd?\b|cmbx", re.IGNORECASE)
_ITALIC = re.compile(rb"italic|oblique|[-,.]it?\b", re.IGNORECASE)
_FIXED = re.compile(rb"courier|mono(?!type)|consol|typewriter|lettergothic|cmtt", re.IGNORECASE)
# PDFium gives U+0002 for a hyphen that ends a line. Symbol fonts put their signs in a private area.
_SPELLINGS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
    **dict.fromkeys((0x02, 0xAD, 0xFFFE, 0xF02D), "-"),
    **dict.fromkeys((0xF0B7, 0xF0A7), "•"),
    **{0: "\ufffd", 0xF020: " ", 0xF0A3: "≤", 0xF0B1: "±", 0xF0B3: "≥", 0x200B: "", 0xFEFF: ""},
}
_CODE_POINTS = 0x110000  # Unicode has so many; a broken font may give a higher code
_MAX_SLANT = 0.06  # of a quarter turn, about 5 degrees; text that slants more is in no row
_text_object = ctypes.CFUNCTYPE(ctypes.c_void_p, raw.FPDF_TEXTPAGE, ctypes.c_int)(
    ctypes.cast(raw.FPDFText_GetTextObject, ctypes.c_void_p).value or 0
)  # gives an address, which can be compared


class _Look(NamedTuple):
    turns: int | None  # clockwise quarter turns that set the text upright; None if it slants
    size: float
    bold: bool
    italic: bool
    fixed: bool
    white: bool
    hidden: bool
    font: bytes | int  # its name, or else its address, which holds while the page is open


@dataclass(slots=True)
class _Run:
    """Characters of one look that touch. Its edges are in the page's own space."""

    text: str
    look: _Look
    left: float
    bottom: float
    right: float
    top: float
    origin: tuple[float, float]
    spaced: bool  # a typed space comes before it


class PageText:
    """The words of a page, by the quarter turns of the displayed page that set them upright."""

    def __init__(self, page: pdfium.PdfPage, to_display: Matrix) -> None:
        self._size = page.get_size()
        self._to_display = to_display
        self.words: dict[int, list[Word]] = {}
        text = page.get_textpage()
        try:
            runs = list(read_runs(text, to_display))
            self.text = _plain(text.get_text_range())
        finally:
            text.close()
        self.hidden = sum(run.look.hidden for run in runs) > len(runs) / 2
        self._gather(runs)

    def _gather(self, runs: list[_Run]) -> None:
        """Slanted text, such as a watermark, and text off the page are left out."""
        turned = [quarter_turns(turns, *self._size) for turns in range(4)]
        pages = [turn.box(0, 0, *self._size) for turn in turned]
        maps = [self._to_display.then(turn) for turn in turned]
        seen = set()
        for run in runs:
            turns, size, bold, italic, fixed, white, *_ = run.look
            if turns is None:
                continue
            box = maps[turns].box(run.left, run.bottom, run.right, run.top)
            base = maps[turns].point(*run.origin)[1]
            edges = box.left, base - 0.8 * size, box.right, base + 0.2 * size
            word = Word(*edges, sound(run.text), size, bold, italic, fixed, white, run.spaced)
            key = run.text, round(box.left), round(base), white  # bold may be text printed twice
            if key in seen or not pages[turns].holds(word):
                continue
            seen.add(key)
            words = self.words.setdefault(turns, [])
            if run.spaced or not words or not _attach(words[-1], word):
                words.append(word)

    def upright(self, turns: int) -> list[Word]:
        """Return the words of one direction, with the lines that cross it as single words."""
        words = list(self.words.get(turns, ()))
        for other in ((turns + 1) % 4, (turns + 3) % 4):
            back = quarter_turns(other, *self._size).inverse()
            move = back.then(quarter_turns(turns, *self._size))
            for line in _blocks(self.words.get(other, [])):
                text = " ".join(word.text for word in line)
                box = move.box(*around(line).edges)
                words.append(Word(*box.edges, text, line[0].size, line[0].bold, turned=True))
        return words


def read_runs(page: pdfium.PdfTextPage, to_display: Matrix, prose: bool = False) -> Iterator[_Run]:
    """For *prose*, keep codes such as form feed, where TeX's fonts have ligatures, and heed the
    spaces that PDFium infers, as the box of an italic letter may cover the gap after it.
    """
    if (count := page.count_chars()) > MAX_CHARACTERS:
        raise UnreadableError(f"it has more than {MAX_CHARACTERS:,} characters")
    text = page.raw
    rect, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    code_at, box_at = raw.FPDFText_GetUnicode, raw.FPDFText_GetLooseCharBox
    run, source, spaced = None, -1, False
    for index in range(count):
        code = code_at(text, index)
        letter = _SPELLINGS.get(code, chr(code) if code < _CODE_POINTS else "\ufffd")
        if not letter or letter.isspace():
            typed = bool(letter) and not raw.FPDFText_IsGenerated(text, index)
            if not (prose and typed and letter < " "):
                spaced = spaced or typed or (prose and letter == " ")
                continue
        box_at(text, index, rect)
        left, bottom, right, top = rect.left, rect.bottom, rect.right, rect.top
        if (own := _text_object(text, index)) != source:
            source, look = own, _look(text, index, rect, to_display)
        elif run and not spaced:
            reach = 0.12 * look.size
            if (
                run.left - reach < right
                and left < run.right + reach
                and run.bottom - reach < top
                and bottom < run.top + reach
            ):
                run.text += letter
                run.left, run.right = min(run.left, left), max(run.right, right)
                run.bottom, run.top = min(run.bottom, bottom), max(run.top, top)
                continue
        if run:
            yield run
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        run = _Run(letter, look, left, bottom, right, top, (x.value, y.value), spaced)
        spaced = False
    if run:
        yield run


def _look(text: raw.FPDF_TEXTPAGE, index: int, rect: raw.FS_RECTF, along: Matrix) -> _Look:
    m, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(128), ctypes.c_int()
    raw.FPDFText_GetMatrix(text, index, m)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), flags)
    size = raw.FPDFText_GetFontSize(text, index)
    sign = math.copysign(1, size)
    dx, dy = along.a * m.a + along.c * m.b, along.b * m.a + along.d * m.b
    quarters = -math.atan2(sign * dy, sign * dx) / (math.pi / 2)
    size = abs(size * (m.a * m.d - m.b * m.c)) / (math.hypot(m.a, m.b) or 1)
    tall = rect.top - rect.bottom if abs(m.a) > abs(m.b) else rect.right - rect.left
    if not tall / 3 < size < tall * 12:  # a Type 3 font has a scale of its own
        size = tall
    item = raw.FPDFText_GetTextObject(text, index)
    mode = raw.FPDFTextObj_GetTextRenderMode(item)
    return _Look(
        round(quarters) % 4 if abs(quarters - round(quarters)) < _MAX_SLANT else None,
        max(size, 0.5),
        bool(_BOLD.search(name.value)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
        bool(_ITALIC.search(name.value) or flags.value & 64),
        bool(_FIXED.search(name.value)),
        mode == raw.FPDF_TEXTRENDERMODE_FILL and _is_white(text, index),
        mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        name.value or ctypes.cast(raw.FPDFTextObj_GetFont(item), ctypes.c_void_p).value or 0,
    )


def _is_white(text: raw.FPDF_TEXTPAGE, index: int) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    known = raw.FPDFText_GetFillColor(text, index, red, green, blue, alpha)
    return bool(known) and min(red.value, green.value, blue.value) > NEARLY_WHITE


def _attach(word: Word, rest: Word) -> bool:
    """Add a run to the word that it touches. A small, raised run is a mark, never more digits."""
    size = max(word.size, rest.size)
    rise = (word.bottom - 0.2 * word.size) - (rest.bottom - 0.2 * rest.size)
    if not -0.4 * size < rest.left - word.right < 0.12 * size or abs(rise) > 0.6 * size:
        return False
    if word.white != rest.white:
        return False
    if rise > 0.15 * size and rest.size < 0.95 * size:
        rest.text = raise_text(rest.text)
    elif rise < -0.15 * size and word.size < 0.95 * size:
        word.text = raise_text(word.text)
    elif abs(rise) > 0.4 * size:
        return False
    if rest.size > word.size:
        word.top, word.bottom, word.size, word.bold = rest.top, rest.bottom, rest.size, rest.bold
    word.text += rest.text
    word.right = max(word.right, rest.right)
    return True


def _blocks(words: list[Word]) -> Iterator[list[Word]]:
    line: list[Word] = []
    for word in words:
        if line and not (abs(word.y - line[-1].y) < 2 and word.left - line[-1].right < word.size):
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def sound(text: str) -> str:
    """Pair the halves of characters beyond U+FFFF, and compose accents."""
    if text.isascii():
        return text
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", whole)


def _plain(text: str) -> str:
    """A word that was broken at the end of a line is made whole, so that a search finds it."""
    return sound(re.sub("[\x02\ufffe\r]", "", text).translate(_SPELLINGS)).strip()
