"""Read what a page draws: rules, filled boxes, curves and images."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from warehouse_crawler.formats.pdf.geometry import (
    NEARLY_WHITE,
    Box,
    Drawing,
    Matrix,
    Rule,
    around,
    joined_rules,
)

MAX_OBJECTS = 100_000  # on one page; the rest of a map or a dense chart is not looked at
MAX_SEGMENTS = 300_000
_MAX_FILLS = 4000  # with more, their edges are not taken for rules
_MAX_DEPTH = 12  # of forms within forms
_THIN = 3.5  # points: a filled box that is no thicker is a rule
_LEVEL = 0.8  # points by which the ends of a level line may differ
_WHITE = 0xFFFFFF

Points = list[tuple[float, float]]


def read_drawing(page: pdfium.PdfPage, matrix: Matrix) -> Drawing:
    """*matrix* leads from the page's own space to the view's."""
    painter = _Painter()
    for item, kind, outer in islice(_objects(page.raw, matrix), MAX_OBJECTS):
        if kind == raw.FPDF_PAGEOBJ_PATH:
            painter.add_path(item, outer)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            painter.add_image(_bounds(item, outer))
        elif kind == raw.FPDF_PAGEOBJ_SHADING:
            painter.tinted.append(_bounds(item, outer))
    return painter.drawing()


def painted_boxes(page: pdfium.PdfPage, matrix: Matrix) -> list[Box]:
    """Return the bounds of each path, picture and shading, however small."""
    objects = islice(_objects(page.raw, matrix), MAX_OBJECTS)
    return [_bounds(item, outer) for item, _, outer in objects]


def _objects(holder: Any, matrix: Matrix, depth: int = 0) -> Iterator[tuple[Any, int, Matrix]]:
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(holder)):
        item = get(holder, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            yield from _objects(item, _matrix(item).then(matrix), depth + 1)
        elif kind != raw.FPDF_PAGEOBJ_TEXT:
            yield item, kind, matrix


def _matrix(item: Any) -> Matrix:
    m = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, m)
    return Matrix(m.a, m.b, m.c, m.d, m.e, m.f)


def _bounds(item: Any, matrix: Matrix) -> Box:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(item, *edges)
    return matrix.box(*(edge.value for edge in edges))


def _colour(read: Any, item: Any) -> int | None:
    """Return 0xRRGGBB, or None for paint that cannot be seen."""
    red, green, blue, alpha = parts = [ctypes.c_uint() for _ in range(4)]
    if not read(item, *parts):
        return 0
    if min(red.value, green.value, blue.value) > NEARLY_WHITE:
        return _WHITE if alpha.value else None
    return red.value << 16 | green.value << 8 | blue.value if alpha.value else None


def _figures(item: Any, count: int, matrix: Matrix) -> Iterator[tuple[Points, Points]]:
    """Yield each subpath's points, and those of them that a curve leads to."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points: Points = []
    curved: Points = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(item, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO and points:
            yield points, curved
            points, curved = [], []
        points.append(matrix.point(x.value, y.value))
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            curved.append(points[-1])
        if raw.FPDFPathSegment_GetClose(segment):
            points.append(points[0])
    if points:
        yield points, curved


class _Painter:
    def __init__(self) -> None:
        self._lines: list[tuple[Box, int]] = []  # each with its colour
        self._fills: list[tuple[Box, int]] = []  # in the order of painting
        self._art: list[Box] = []
        self._images: list[Box] = []
        self._budget = MAX_SEGMENTS
        self.tinted: list[Box] = []

    def add_image(self, box: Box) -> None:
        if min(box.width, box.height) <= _THIN:  # old drivers draw rules as stretched pixels
            self._lines.append((box, 0))
        else:
            self._images.append(box)

    def add_path(self, item: Any, outer: Matrix) -> None:
        count = raw.FPDFPath_CountSegments(item)
        self._budget -= count
        if self._budget < 0:
            self._art.append(_bounds(item, outer))
            return
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(item, filled, stroked)
        fill = _colour(raw.FPDFPageObj_GetFillColor, item) if filled.value else None
        stroke = _colour(raw.FPDFPageObj_GetStrokeColor, item) if stroked.value else None
        if fill not in (None, _WHITE) or (stroke is not None and count == 2):
            self.tinted.append(_bounds(item, outer))  # a band may also be one thick stroke
        for points, curved in _figures(item, count, _matrix(item).then(outer)):
            if len(points) > 1:
                self._add_figure(points, set(curved), fill, stroke)

    def _add_figure(
        self, points: Points, curved: set[tuple[float, float]], fill: int | None, stroke: int | None
    ) -> None:
        xs, ys = zip(*points, strict=True)
        box = Box(min(xs), min(ys), max(xs), max(ys))
        if min(box.width, box.height) <= _THIN:
            if (colour := fill if stroke is None else stroke) is not None:
                self._lines.append((box, colour))
            return
        sides, slant = [], 0.0
        for (x, y), (x2, y2) in pairwise(points):
            side = Box(min(x, x2), min(y, y2), max(x, x2), max(y, y2))
            if min(side.width, side.height) <= _LEVEL and (x2, y2) not in curved:
                sides.append(side)
            else:
                slant += side.width + side.height
        if slant > 0.5 * (box.width + box.height):  # more than rounded corners
            self._art.append(box)
            return
        if stroke is not None:
            self._lines += [(side, stroke) for side in sides]
        if fill is not None:
            self._fills.append((box, fill))

    def drawing(self) -> Drawing:
        fills = self._fills if len(self._fills) <= _MAX_FILLS else []
        paint = _Paint(fills)
        white = [box for box, colour in self._lines if colour == _WHITE]
        under = paint.colours([(box.x, box.y) for box in white])
        lines = [box for box, colour in self._lines if colour != _WHITE]
        lines += [box for box, colour in zip(white, under, strict=True) if colour != _WHITE]
        lines += paint.edges()
        return Drawing(
            joined_rules(Rule(b.y, b.left, b.right) for b in lines if b.width >= b.height),
            joined_rules(Rule(b.x, b.top, b.bottom) for b in lines if b.width < b.height),
            self._art,
            [box for box, colour in fills if colour != _WHITE],
            _whole_images(self._images),
            self.tinted + self._images + self._art,
        )


class _Paint:
    """The filled boxes of a page, one over another."""

    def __init__(self, fills: list[tuple[Box, int]]) -> None:
        self._boxes = [box for box, _ in fills]
        paper = (-np.inf, -np.inf, np.inf, np.inf)
        self._edges = np.array([*(box.edges for box in reversed(self._boxes)), paper]).T
        self._colours = np.array([*(colour for _, colour in reversed(fills)), _WHITE])

    def colours(self, points: Points) -> list[int]:
        left, top, right, bottom = self._edges
        seen: list[int] = []
        for start in range(0, len(points), 500):
            x, y = np.array(points[start : start + 500]).T[:, :, None]
            inside = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
            seen += self._colours[inside.argmax(1)].tolist()
        return seen

    def edges(self) -> list[Box]:
        """Return the sides where the colour changes: a cell is often painted line by line."""
        sides, probes = [], []
        for box in self._boxes:
            for y in (box.top, box.bottom):
                sides.append(Box(box.left, y, box.right, y))
                probes += [(box.x, y - 0.7), (box.x, y + 0.7)]
            for x in (box.left, box.right):
                sides.append(Box(x, box.top, x, box.bottom))
                probes += [(x - 0.7, box.y), (x + 0.7, box.y)]
        seen = self.colours(probes)
        return [side for at, side in enumerate(sides) if seen[2 * at] != seen[2 * at + 1]]


def _whole_images(images: list[Box]) -> list[Box]:
    """Scanners and printer drivers cut a picture into strips."""
    whole: list[Box] = []
    for image in images:
        last = whole[-1] if whole else None
        if last and abs(last.left - image.left) < 1 and last.shared_height(image) > -1:
            whole[-1] = around((last, image))
        else:
            whole.append(image)
    return whole
