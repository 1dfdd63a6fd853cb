"""Describe each cell of a sketch, with its surroundings, as numbers for the classifier.

No feature knows a publisher, a file or an absolute position.
"""

from __future__ import annotations

import math
import re
import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.grid import Style
from warehouse_crawler.language import Language, periods
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.marks import note_mark
from warehouse_crawler.language.notes import (
    NAVIGATION,
    NOTE,
    SCOPE,
    SOURCE,
    TITLE,
)
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.words import UNSPACED, plain
from warehouse_crawler.tables.structure.sheet import DATE, FLAG, NUMBER, TEXT, YEAR
from warehouse_crawler.tables.structure.sketch import Sketch

_LONG_TEXT = 50  # characters. These four sizes are those that the model was trained with
_SHORTEST_NOTE = 12  # characters
_LONGEST_DATE = 24  # characters
_OTHER_SIZE = 0.4  # points from the sheet's usual font
Floats = NDArray[np.float32]

# The first channels are those that a cell also sees of its neighbours and of whole lines.
FILLED, FIGURE, WORDS, DATED, LONG, REMARK, BOLD, SHADED, RULED, WIDE = range(10)
_SHARED = 10
_TEXT_TRAITS = 14
_DATED = re.compile(rf"(?<!\d){periods.YEAR}(?!\d)|[a-z]{{3}}-\d\d$|\d ?年")
_CJK = re.compile(f"[{UNSPACED}]")


@lru_cache(maxsize=50_000)
def _text_traits(text: str, language: Language) -> tuple[float, ...]:
    bare = plain(text[:200])
    length = len(bare) + len(_CJK.findall(bare))
    return (
        length > _LONG_TEXT,
        bool(language.pattern(f"{SOURCE}|{NOTE}|{SCOPE}").match(bare)),
        bool(language.pattern(TITLE).match(bare)),
        note_mark(text.strip()) is not None and length > _SHORTEST_NOTE,
        length < _LONGEST_DATE and _DATED.search(bare) is not None,
        math.log1p(length) / 4,
        is_unit(text, language),
        aggregate_of(text, language) is not None,
        bare[:1] in "([" and bare[-1:] in ")]",
        bare.endswith((".", "。")) and not bare.endswith(".."),
        ":" in bare[:-1],
        bare.endswith(":"),
        text[0].isspace(),
        language.pattern(NAVIGATION).match(bare) is not None,
    )


def _number_traits(text: str) -> tuple[float, ...]:
    text = text.strip()
    return (text.isdigit(), len(text) > 1 and text[0] == "0" and text[1].isdigit(), text[0] == "(")


@lru_cache(maxsize=4096)
def _style_traits(style: Style) -> tuple[float, ...]:
    return (
        style.bold,
        bool(style.fill),
        bool(style.borders),
        style.size,
        zlib.crc32(style.fill.encode()) % 9973,
        style.italic,
        style.indent > 0,
        style.align in ("center", "across"),
        style.align == "right",
        "t" in style.borders,
        "b" in style.borders,
        "l" in style.borders or "r" in style.borders,
    )


def channels(sketch: Sketch) -> tuple[Floats, Floats]:
    """Return what each position shows by itself, and a number that stands for its look."""
    sheet = sketch.sheet
    cells, at = np.unique(sketch.cells[sketch.filled], return_inverse=True)
    kind, ids = sheet.kinds[cells], cells.tolist()
    wordy, numeric = kind == TEXT, kind == NUMBER
    text = np.zeros((len(ids), _TEXT_TRAITS), np.float32)
    if wordy.any():
        text[wordy] = [
            _text_traits(sheet.text(cell), sheet.language) for cell in cells[wordy].tolist()
        ]
    number = np.zeros((len(ids), 3), np.float32)
    if numeric.any():
        number[numeric] = [_number_traits(sheet.text(cell)) for cell in cells[numeric].tolist()]
    style = np.array([_style_traits(sheet.style(cell)) for cell in ids], np.float32)
    spans = np.array([(m.height, m.width) if (m := sheet.merges.get(c)) else (1, 1) for c in ids])
    size = style[:, 3] - np.median(style[:, 3])
    own = np.column_stack(
        [
            np.ones(len(ids)),
            numeric | (kind == FLAG),
            wordy,
            (kind == YEAR) | (kind == DATE) | (text[:, 4] > 0),
            text[:, 0],
            text[:, 1:4].max(1),
            style[:, :3],
            spans[:, 1] > 1,
            text[:, 1:],
            number,
            style[:, 5:],
            kind == FLAG,
            kind == YEAR,
            size > _OTHER_SIZE,
            size < -_OTHER_SIZE,
            spans[:, 0] > 1,
            np.minimum(spans[:, 1] / len(sketch.cols), 1) * (spans[:, 1] > 1),
        ]
    )
    planes = np.zeros((*sketch.cells.shape, own.shape[1]), np.float32)
    planes[sketch.filled] = own[at]
    look = np.zeros(sketch.cells.shape, np.float32)
    look[sketch.filled] = (style[:, 4] + style[:, 3] * 10_000 + style[:, 0] * 0.5)[at]
    return planes, look


def shifted(values: NDArray, by: int, axis: int = 0) -> NDArray:
    """Return what lies *by* lines further on, and zero past the edge."""
    out = np.zeros_like(values)
    source, target = np.swapaxes(values, 0, axis), np.swapaxes(out, 0, axis)
    if by > 0:
        target[:-by] = source[by:]
    else:
        target[-by:] = source[:by]
    return out


def _before_and_after(values: Floats, axis: int) -> list[Floats]:
    """How much there is on each side, in the same row or column: none, a little or a lot."""
    running = values.cumsum(axis)
    sides = running - values, values.sum(axis, keepdims=True) - running
    return [side / (np.abs(side) + 1) for side in sides]


def _nearness(marked: NDArray[np.bool_]) -> Floats:
    """For each line, how near the closest marked line is, before it and after it."""
    lines = np.arange(len(marked))
    before = np.maximum.accumulate(np.where(marked, lines, -10_000))
    after = np.minimum.accumulate(np.where(marked, lines, 20_000)[::-1])[::-1]
    distances = np.stack([lines - before, after - lines], 1)
    return np.hstack([1 / (1 + distances), 1 / (1 + distances / 6)]).astype(np.float32)


def _line_features(shared: Floats, starts: NDArray[np.bool_], gaps: NDArray, reach: int) -> Floats:
    """Describe each row (or column, given transposed input), with those around it."""
    filled, count = shared[:, :, FILLED], starts.sum(1)
    figures = (shared[:, :, FIGURE] * starts).sum(1)
    # The places where figures stand in this sheet: a header covers them, and a title does not.
    weight = shared[:, :, FIGURE].sum(0) / max(1, shared[:, :, FIGURE].sum())
    own = np.column_stack(
        [
            shared.sum(1)[:, 1:] / np.maximum(filled.sum(1), 1)[:, None],
            filled.mean(1),
            (filled * weight).sum(1),
            count == 1,
            np.minimum(count / max(1, np.percentile(count, 80)), 1.5),
            count / (count + 3),
            (gaps > 0).T,
            (gaps > 1).T,
        ]
    ).astype(np.float32)
    steps = [step for distance in range(1, reach + 1) for step in (-distance, distance)]
    numeric = figures >= max(1, 0.3 * figures.max())
    return np.hstack([own, *(shifted(own, step) for step in steps), _nearness(numeric)])


class Features:
    """The features of the filled positions, in three blocks: of cells, rows and columns.

    Kept apart, what a whole line shares goes through the classifier's first layer only once.
    """

    def __init__(self, sketch: Sketch) -> None:
        planes, look = channels(sketch)
        self.filled = sketch.filled
        self.at = np.nonzero(sketch.filled)
        shared = planes[:, :, :_SHARED]
        blocks = [planes, *self._around(shared, 5)]
        for axis in (0, 1):
            for step in (-1, 1):
                same_look = shifted(look, step, axis) == look
                same_cell = shifted(sketch.cells + 1, step, axis) == sketch.cells + 1
                blocks.append(np.stack([same_look, same_cell], 2))
        self.cells = np.hstack([block[self.at] for block in blocks], dtype=np.float32)
        self.rows = _line_features(shared, sketch.starts, sketch.row_gaps, 2)
        self.cols = _line_features(shared.swapaxes(0, 1), sketch.starts.T, sketch.col_gaps, 1)

    @staticmethod
    def _around(planes: Floats, far: int) -> list[Floats]:
        """The four neighbours, and of the first *far* channels all that lies on each side."""
        blocks = [shifted(planes, step, axis) for axis in (0, 1) for step in (-1, 1)]
        return blocks + [
            side for axis in (0, 1) for side in _before_and_after(planes[:, :, :far], axis)
        ]

    def dense(self) -> Floats:
        return np.hstack([self.cells, self.rows[self.at[0]], self.cols[self.at[1]]])
