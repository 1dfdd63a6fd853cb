"""Look at a page as a picture: its ink, its tilt and its rules."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter
from scipy import ndimage

from warehouse_crawler.formats.pdf.geometry import (
    Drawing,
    Matrix,
    Rule,
    joined_rules,
    quarter_turns,
)

Mask = NDArray[np.bool_]

_CONTRAST = 48  # grey levels between ink and what is around it
_MAX_TILT = 5.0  # degrees
_SHORTEST = (28, 16)  # points: of a rule across and a rule down, so that no letter is one
_THICKEST = 4  # points
_DARK_PAPER = 140  # of 255: on a darker ground, light marks are ink too
_LEAST_TILT = 0.05  # degrees: less is not worth the blur of turning the picture
_LEAST_INK = 100  # pixels: fewer show no direction
_INK_BESIDE_TYPE = 0.3  # of the pixels beside a run: letters have more ink there, rules less


@dataclass
class Scan:
    """A page as a grey picture, with the way from its pixels back to the page."""

    image: Image.Image  # in greys
    scale: float  # pixels to the point
    to_display: Matrix  # from points of this picture

    @property
    def size(self) -> tuple[float, float]:
        return self.image.width / self.scale, self.image.height / self.scale

    @cached_property
    def paper(self) -> NDArray[np.uint8]:
        """The picture without its ink: shaded bands, and the shadows of the scanner."""
        small = self.image.reduce(max(1, round(2 * self.scale)))
        smooth = small.filter(ImageFilter.MedianFilter(9))
        return np.asarray(smooth.resize(self.image.size, Image.Resampling.BILINEAR))

    @cached_property
    def ink(self) -> Mask:
        greys, paper = np.asarray(self.image, np.int16), self.paper
        return (paper - greys > _CONTRAST) | ((greys - paper > _CONTRAST) & (paper < _DARK_PAPER))

    def turned(self, turns: int) -> Scan:
        if not turns % 4:
            return self
        back = quarter_turns(turns, *self.size).inverse()
        image = self.image.rotate(-90 * turns, expand=True)
        return Scan(image, self.scale, back.then(self.to_display))

    def straightened(self) -> Scan:
        """Undo the tilt with which the sheet lay on the glass."""
        tilt = self._tilt()
        if abs(tilt) < _LEAST_TILT:
            return self
        cos, sin = math.cos(math.radians(tilt)), math.sin(math.radians(tilt))
        x, y = (side / 2 for side in self.size)
        back = Matrix(e=-x, f=-y).then(Matrix(cos, sin, -sin, cos, x, y))
        image = self.image.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=255)
        return Scan(image, self.scale, back.then(self.to_display))

    def _tilt(self) -> float:
        """Return the clockwise angle along which the ink lines up best."""
        ys, xs = self.ink.nonzero()
        if len(ys) < _LEAST_INK:
            return 0.0
        chosen = np.random.default_rng(0).integers(len(ys), size=60_000)
        ys, xs, room = ys[chosen], xs[chosen], sum(self.image.size)

        def sharpness(angle: float) -> float:
            slope = math.tan(math.radians(angle))
            sums = (np.bincount((v + room).astype(int)) for v in (ys - slope * xs, xs + slope * ys))
            return sum(float(np.square(each, dtype=float).sum()) for each in sums)

        rough = max(np.arange(-_MAX_TILT, _MAX_TILT + 0.1, 0.25).tolist(), key=sharpness)
        return max((rough + step / 20 for step in sorted(range(-4, 5), key=abs)), key=sharpness)

    @cached_property
    def rules(self) -> tuple[Drawing, Mask]:
        """The rules in points, and the pixels that they take."""
        across, wide = self._long_runs(self.ink, _SHORTEST[0])
        down, tall = self._long_runs(self.ink.T, _SHORTEST[1])
        taken = ndimage.maximum_filter(wide | tall.T, 3)
        return Drawing(joined_rules(across), joined_rules(down)), taken

    def _long_runs(self, ink: Mask, shortest: float) -> tuple[list[Rule], Mask]:
        length = round(shortest * self.scale) | 1
        thick = ink | np.roll(ink, 1, 0)  # a thin rule wavers by a pixel
        runs = ndimage.maximum_filter1d(ndimage.minimum_filter1d(thick, length, 1), length, 1)
        labels, _ = ndimage.label(runs)
        rules = []
        for label, (rows, cols) in enumerate(ndimage.find_objects(labels), 1):
            own = labels[rows, cols] == label
            if own.sum(0).mean() > _THICKEST * self.scale or self._is_type(ink, rows, cols):
                runs[rows, cols] &= ~own
            else:
                pixels = (rows.start + rows.stop) / 2, cols.start, cols.stop
                rules.append(Rule(*(each / self.scale for each in pixels)))
        return rules, runs

    def _is_type(self, ink: Mask, rows: slice, cols: slice) -> bool:
        """Whether a run is only the feet or the waists of letters that touch."""
        sides = (
            ink[at, cols].mean() for at in (rows.start - 2, rows.stop + 1) if 0 <= at < len(ink)
        )
        return cols.stop - cols.start < 80 * self.scale and max(sides, default=0) > _INK_BESIDE_TYPE
