"""Read the words of a scanned page. This module needs the ``ocr`` extra."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import rapidocr
from numpy.typing import NDArray
from rapidocr.ch_ppocr_rec import TextRecInput
from scipy import ndimage

from warehouse_crawler.formats.pdf.geometry import Box, Word
from warehouse_crawler.formats.pdf.pixels import Mask, Scan

_LEAST_CERTAINTY = 0.5
_MAX_PATCHES = 4000  # on one page
_CAPITAL = 0.72  # the height of a digit, as a share of the font's size
_WIDE_FORMS = str.maketrans("，．：（）％－", ",.:()%-")
_DASH_INK = 0.6  # of a flat patch: a dash fills more of it, and dots less
_SPECK_PIXELS = 3  # a mark of so few is dust

Patch = tuple[int, int, int, int]  # left, top, right and bottom, in pixels


@cache
def _engine() -> Any:
    """Name the models in the package, so that rapidocr never goes to download any."""
    folder = Path(rapidocr.__file__).parent / "models"
    params: dict[str, Any] = {
        "Global.log_level": "critical",
        "Global.use_cls": False,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,  # workers already share the cores
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    }
    for step in ("Det", "Rec"):
        models = sorted(folder.glob(f"*_{step.lower()}_*.onnx"))
        if not models:
            raise ImportError(f"rapidocr came without its models in {folder}")
        params[f"{step}.model_path"] = str(models[-1])
    return rapidocr.RapidOCR(params=params)


def read_scan(scan: Scan) -> tuple[Scan, list[Word]]:
    """Return the page straight and upright, with its words."""
    scan = scan.straightened()
    patches = _detect(scan)
    tall = sum(b - t for left, t, right, b in patches if b - t > 1.5 * (right - left))
    if tall > sum(right - left for left, t, right, b in patches if right - left > 1.5 * (b - t)):
        scan = scan.turned(1)
        patches = _detect(scan)
    if _is_upside_down(scan, patches):
        scan, (width, height) = scan.turned(2), scan.image.size
        patches = [(width - r, height - b, width - left, height - t) for left, t, r, b in patches]
    return scan, list(_words(scan, patches)) if patches else []


def _detect(scan: Scan) -> list[Patch]:
    pixels = np.asarray(scan.image.convert("RGB"))
    boxes = getattr(_engine()(pixels, use_det=True, use_rec=False), "boxes", None)
    corners = np.asarray([] if boxes is None else boxes).round().astype(int).clip(0)
    return [(*each.min(0).tolist(), *each.max(0).tolist()) for each in corners][:_MAX_PATCHES]


def _recognise(crops: list[NDArray[np.uint8]]) -> list[tuple[str, float]]:
    engine = _engine()
    if engine.text_rec is None:  # it is loaded on first use
        engine(np.full((48, 48, 3), 255, np.uint8), use_det=False, use_rec=True)
    read = engine.text_rec(TextRecInput(img=[np.dstack([crop] * 3) for crop in crops]))
    return list(zip(read.txts, map(float, read.scores), strict=True))


def _is_upside_down(scan: Scan, patches: list[Patch]) -> bool:
    greys = np.asarray(scan.image)
    longest = sorted(patches, key=lambda patch: patch[0] - patch[2])[:4]
    crops = [greys[t:b, left : min(r, left + 10 * (b - t))] for left, t, r, b in longest]
    if not (crops := [crop for crop in crops if crop.size]):
        return False
    scores = [score for _, score in _recognise(crops + [crop[::-1, ::-1] for crop in crops])]
    return sum(scores[len(crops) :]) > sum(scores[: len(crops)])


def _words(scan: Scan, detected: list[Patch]) -> Iterator[Word]:
    ruled = scan.rules[1]
    ink = scan.ink & ~ruled
    greys = np.where(ruled, scan.paper, np.asarray(scan.image))
    patches = _phrases(ink, detected, ruled)
    if not patches:
        return
    usual = median(_baseline(ink, patch) - patch[1] for patch in patches)
    pad = max(2, round(usual / 4))
    crops = []
    for left, top, right, bottom in patches:
        more = max(pad, round(usual - (bottom - top)) // 2 + pad)
        crops.append(greys[max(top - more, 0) : bottom + more, max(left - pad, 0) : right + pad])
    for patch, (text, certainty) in zip(patches, _recognise(crops), strict=True):
        left, top, right, bottom = patch
        base, tall = float(_baseline(ink, patch)), float(_baseline(ink, patch) - top)
        if bottom - top < usual / 3:  # a dash, or dots
            base = (
                (top + bottom + usual) / 2
                if ink[top:bottom, left:right].mean() > _DASH_INK
                else base
            )
            text, certainty = ("-", 0.9) if base > bottom else (text, certainty)
        size = (usual if tall < 1.25 * usual else tall) / _CAPITAL
        box = Box(*(v / scan.scale for v in (left, base - 0.8 * size, right, base + 0.2 * size)))
        if certainty < _LEAST_CERTAINTY and text.strip():
            text = "\ufffd"  # a cell that cannot be read must not look empty
        yield from _spread(text.translate(_WIDE_FORMS), box, certainty)


def _phrases(ink: Mask, detected: list[Patch], ruled: Mask) -> list[Patch]:
    """Cut the detector's lines at wide gaps, and add the lone digits and dashes that it missed."""
    labels, _ = ndimage.label(ink, np.ones((3, 3)))
    marks = np.array([(c.start, r.start, c.stop, r.stop) for r, c in ndimage.find_objects(labels)])
    if not len(marks):
        return []
    marks = marks[np.bincount(labels.ravel())[1:] > _SPECK_PIXELS]
    x, y, heights = marks[:, ::2].mean(1), marks[:, 1::2].mean(1), marks[:, 3] - marks[:, 1]
    left_over = np.ones(len(marks), bool)
    lines = []
    for left, top, right, bottom in detected:
        inside = left_over & (left <= x) & (x <= right) & (heights < 1.2 * (bottom - top))
        inside &= abs(y - (top + bottom) / 2) < 0.42 * (bottom - top)
        if inside.any():
            lines.append(marks[inside])
            left_over &= ~inside
    if not lines:
        return []
    usual = median(int(np.max(line[:, 3] - line[:, 1])) for line in lines)
    patches = [patch for line in lines for patch in _cut(line, ruled)]
    widths = marks[:, 2] - marks[:, 0]
    digit = (heights > 0.6 * usual) & (heights < 1.3 * usual) & (widths < 2 * usual)
    dash = (heights < usual / 3) & (widths > 0.3 * usual) & (widths < 2 * usual)
    dash &= widths > 1.8 * heights
    rows = np.array([(top + bottom) / 2 for _, top, _, bottom in patches])
    missed: dict[int, list[int]] = {}
    for at in np.flatnonzero(left_over & (digit | dash))[:_MAX_PATCHES].tolist():
        if abs(rows - y[at]).min() < usual / 3:
            missed.setdefault(int((abs(rows - y[at]) < usual / 3).argmax()), []).append(at)
    return patches + [
        patch for line in missed.values() for patch in _cut(marks[line], ruled, usual)
    ]


def _cut(marks: NDArray[np.int_], ruled: Mask, least: float = 0) -> Iterator[Patch]:
    marks = marks[marks[:, 0].argsort()]
    tall = max(least, np.max(marks[:, 3] - marks[:, 1]))
    ends, y = np.maximum.accumulate(marks[:-1, 2]), int(marks[:, 1::2].mean())
    cuts = [
        at
        for at, (end, start) in enumerate(zip(ends, marks[1:, 0], strict=True), 1)
        if start - end > 0.85 * tall or ruled[y, end:start].any()
    ]
    for part in np.split(marks, cuts):
        (left, top), (right, bottom) = part[:, :2].min(0).tolist(), part[:, 2:].max(0).tolist()
        if max(right - left, bottom - top) > tall / 4:
            yield left, top, right, bottom


def _baseline(ink: Mask, patch: Patch) -> int:
    left, top, right, bottom = patch
    weights = ink[top:bottom, left:right].sum(1)
    return top + 1 + int(np.flatnonzero(weights >= 0.4 * np.median(weights))[-1])


def _spread(text: str, box: Box, certainty: float) -> Iterator[Word]:
    """Share a phrase's box among its words."""
    words = re.sub(r"(?<=\d[.,]) (?=\d+$)", "", text).split() if _is_digits(text) else text.split()
    space = 0.2 * box.height
    letter = (box.width - space * (len(words) - 1)) / max(1, sum(map(len, words)))
    left = box.left
    for word in words:
        right = left + max(letter, 0.1) * len(word)
        yield Word(left, box.top, right, box.bottom, word, box.height, certainty=certainty)
        left = right + space


def _is_digits(text: str) -> bool:
    return not any(letter.isalpha() for letter in text)
