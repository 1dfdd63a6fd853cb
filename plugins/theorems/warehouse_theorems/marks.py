"""Find the signs that end proofs: glyphs, words, and boxes drawn with rules."""

from __future__ import annotations

import re
import unicodedata

from warehouse_crawler.extractors.pdf import Box, Page
from warehouse_theorems import words
from warehouse_theorems.measures import ALIGNED, Measures
from warehouse_theorems.rows import Row

BOX = "□"
_GLYPH = re.compile(rf"(?:[□■∎▪◻◼☐▢❑◀◁◂◃◄♦◊◇◆⋄♢△▲⊣⊠]|⊓ ?⊔|⊔ ?⊓|\b{words.END_OF_PROOF}\.?)$")
# Fonts of symbols that give a code, or even a letter, for their boxes and triangles.
_SYMBOLS = re.compile(r"msam|lasy|wasy|xsya|dingbat|wingding", re.IGNORECASE)
_CODE = re.compile(r"[\x00-\x08\ufffd\uf000-\uf0ff]|ut|tu")
_BRACKETS = re.compile(r"ex\d*$|extension", re.IGNORECASE)  # these fonts give such codes too
_APART = 0.8  # ems between a formula and a sign that is no part of it
_SIDES = 0.3, 1.15  # ems: the least and the most for a drawn box
_SQUARE = 0.55  # the least ratio of a box's sides


def take_glyph(row: Row, paper: Measures) -> None:
    """Note the sign that ends a line, if it stands apart or follows the sentence."""
    last, before = row.spans[-1], row.spans[:-1]
    sign = last.text.strip(" ")
    if _BRACKETS.search(last.font):
        return
    flush = row.slack < paper.size
    apart = not before or last.left - before[-1].right > _APART * paper.size
    if found := _GLYPH.search(row.text):
        sign = found[0]
    elif not (
        (_SYMBOLS.search(last.font) and len(sign) == 1 and (sign in "2JC" or not sign.isalnum()))
        or (_CODE.fullmatch(sign) and last.font != paper.font and (apart or not flush))
        or (flush and apart and len(sign) == 1 and unicodedata.category(sign) == "So")
    ):
        return
    rest = row.text[: row.text.rindex(sign)].rstrip(" ")
    if paper.is_small(row) and not flush:
        return
    if (flush and apart) or rest.endswith(".") or (found and not rest and paper.is_at_margin(row)):
        row.mark = sign
        row.text = rest
        row.plain = words.folded(rest).strip()
        if before and last.text.strip(" ") == sign:
            row.slack += last.right - before[-1].right


def drawn_boxes(page: Page, paper: Measures) -> list[Box]:
    """Return the small squares that touch nothing else. One may be made of four rules."""
    least, most = (side * paper.size for side in _SIDES)
    groups: list[Box] = []
    for shape in page.shapes:
        if (
            groups
            and groups[-1].grown(1, 1).overlaps(shape)
            and max(shape.width, shape.height) < most
        ):
            last = groups.pop()
            shape = Box(
                min(last.left, shape.left),
                min(last.top, shape.top),
                max(last.right, shape.right),
                max(last.bottom, shape.bottom),
            )
        groups.append(shape)
    return [
        box
        for box in groups
        if max(least, _SQUARE * max(box.width, box.height)) < min(box.width, box.height)
        and max(box.width, box.height) < most
    ]


def take_boxes(column: list[Row], boxes: list[Box], paper: Measures) -> None:
    """Give each box to the line that it ends, or to the one over it if it has a line to itself."""
    edge = column[0].box.right + column[0].slack
    for box in boxes:
        flush = abs(box.right - edge) < paper.size
        over = [row for row in column if row.box.top < box.y]
        if not over or box.left > edge + ALIGNED:
            continue
        row = max(over, key=lambda row: row.main.baseline)
        if row.main.baseline > box.top:
            space = box.left - row.box.right
            if space > -1 and (flush or (row.ends_sentence and space < 3 * paper.size)):
                row.mark = BOX
        elif flush:
            row.mark = BOX
