"""Choose table ranges from what the classifier believes of each cell.

The surest block of data is a seed. The likely edges around it make a few hundred candidates, of
which a second network picks one. That table is taken out, and the next seed is sought.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.structure.features import Floats, shifted
from warehouse_crawler.tables.structure.model import (
    BOTTOM,
    COLUMN_HEADER,
    DATA,
    INSIDE,
    LEFT,
    RIGHT,
    ROW_HEADER,
    TITLE,
    TOP,
)
from warehouse_crawler.tables.structure.sheet import Integers
from warehouse_crawler.tables.structure.sketch import Sketch

_ROW_EDGES, _COL_EDGES = 5, 3  # candidates for each side
_SURE = 0.5
_LEAST_DATA = 2.5  # cells, for a table that is not the sheet's first

Chooser = Callable[[Integers, Floats], tuple[int, float]]  # candidates -> index and confidence


def search(sketch: Sketch, beliefs: Floats, choose: Chooser) -> Iterator[tuple[Range, float]]:
    """Yield ranges of the sketch that do not overlap, each with a confidence."""
    planes = np.concatenate([beliefs, sketch.filled[:, :, None]], 2, dtype=np.float32)
    taken = np.zeros(sketch.filled.shape, bool)
    unexplained = beliefs[:, :, DATA] * sketch.starts
    first = True
    while seed := _seed(unexplained):
        areas = _candidates(planes, taken, seed)
        index, confidence = choose(areas, _describe(sketch, planes, areas))
        area = Range(*areas[index].tolist())
        data = unexplained[area.slices].sum()
        unexplained[area.slices] = 0
        if area.height > 1 and (data >= _LEAST_DATA or (first and area.width > 1)):
            yield area, confidence
            taken[area.slices], planes[area.slices], first = True, 0, False


def _seed(data: Floats) -> tuple[int, int] | None:
    sure = np.where(data > _SURE, data, 0)
    if not sure.any():
        return None
    support = sure
    for axis in (0, 1, 0, 1):
        support = support + shifted(support, 1, axis) + shifted(support, -1, axis)
    row, col = np.unravel_index(np.argmax(support * sure), data.shape)
    return int(row), int(col)


def _candidates(planes: Floats, taken: NDArray[np.bool_], seed: tuple[int, int]) -> Integers:
    row, col = seed
    near_rows = slice(max(0, row - 2), row + 3)
    by_col = planes[near_rows].sum(0)
    lefts, rights = _edges(by_col, taken[row], col, (LEFT, RIGHT), _COL_EDGES)
    by_row = planes[:, lefts[0] : rights[0] + 1].sum(1)
    tops, bottoms = _edges(by_row, taken[:, col], row, (TOP, BOTTOM), _ROW_EDGES)
    by_col = planes[tops[0] : bottoms[0] + 1].sum(0)
    lefts, rights = _edges(by_col, taken[row], col, (LEFT, RIGHT), _COL_EDGES)
    areas = np.stack(np.meshgrid(tops, lefts, bottoms, rights, indexing="ij"), -1).reshape(-1, 4)
    areas = np.vstack([areas, [row, col, row, col]])  # always free, if all others overlap a table
    sums = np.pad(taken.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    top, left, bottom, right = (areas + np.array([0, 0, 1, 1])).T
    free = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] == 0
    free[-1] = not free[:-1].any()
    return areas[free]


def _edges(
    sums: Floats, taken: NDArray[np.bool_], start: int, outputs: tuple[int, int], count: int
) -> list[Integers]:
    """Walk away from the seed on both sides, and return the likeliest places to stop."""
    found = []
    for output, lines in zip(
        outputs, (np.arange(start, -1, -1), np.arange(start, len(sums))), strict=True
    ):
        lines = lines[(taken[lines].cumsum() == 0) & (sums[lines, -1] > 0)]
        means = sums[lines] / sums[lines, -1:]
        inside, edge = means[:, INSIDE], means[:, output]
        stop = np.clip((edge + inside * (1 - shifted(inside, 1))) / 2, 1e-3, 0.9)
        reached = shifted(np.log((1 - stop) * np.maximum(inside, 0.2)).cumsum(), -1)
        found.append(lines[np.argsort(-(reached / 2 + np.log(stop)), kind="stable")[:count]])
    return found


def _describe(sketch: Sketch, planes: Floats, areas: Integers) -> Floats:
    top, left, bottom, right = areas.T
    rows = _describe_lines(planes, sketch.row_gaps, (left, right), (top, bottom), (TOP, BOTTOM))
    cols = _describe_lines(
        planes.swapaxes(0, 1), sketch.col_gaps, (top, bottom), (left, right), (LEFT, RIGHT)
    )
    return np.column_stack([*rows, *cols]).astype(np.float32)


def _describe_lines(
    planes: Floats,
    gaps: Integers,
    across: tuple[Integers, Integers],
    along: tuple[Integers, Integers],
    outputs: tuple[int, int],
) -> list[NDArray]:
    """Describe each candidate's first and last lines, those just outside, and those between."""
    # Only the lines near the candidates matter, however long the sheet is.
    start, stop = max(0, along[0].min() - 1), along[1].max() + 2
    first, last = along[0] - start + 1, along[1] - start + 1
    running = np.pad(planes[start:stop].cumsum(1), ((1, 1), (1, 0), (0, 0)))
    width = running.shape[1]
    pairs, pair = np.unique(across[0] * width + across[1], return_inverse=True)
    sums = running[:, pairs % width + 1] - running[:, pairs // width]  # line, pair, output
    counts = np.rint(sums[:, :, -1])
    means = np.clip(sums[:, :, :-1] / np.maximum(counts, 1)[:, :, None], 1e-3, 1 - 1e-3)
    there = counts > 0
    inside, opens, closes = (means[:, :, output] for output in (INSIDE, *outputs))
    header = means[:, :, COLUMN_HEADER if outputs[0] == TOP else ROW_HEADER]
    apart = np.pad(gaps[:, start:stop] > 0, ((0, 0), (1, 1)))
    spaced = np.broadcast_to(apart[0][:, None], there.shape)

    def between(values: NDArray, low: Integers, high: Integers) -> NDArray:
        total = values.cumsum(0)
        return np.log1p(np.maximum(total[high, pair] - total[low - 1, pair], 0))

    return [
        -np.log(opens[first, pair]) / 3,
        -np.log(closes[last, pair]) / 3,
        -np.log(inside[first, pair]) / 3,
        -np.log(inside[last, pair]) / 3,
        -np.log1p(-inside[first - 1, pair]) / 3,
        -np.log1p(-inside[last + 1, pair]) / 3,
        between(-np.log1p(-opens), first + 1, last),
        between(-np.log1p(-closes), first, last - 1),
        between(-np.log(inside) * there, first, last),
        between(means[:, :, TITLE] * there, first, last),
        between(header * shifted(means[:, :, DATA] * (1 - header), -1), first + 1, last),
        between(spaced, first + 1, last),
        between(~there, first, last),
        between(there, first, last) / 3,
        header[first, pair],
        header[first - 1, pair],
        header[last + 1, pair],
        opens[last + 1, pair],
        closes[first - 1, pair],
        means[last, pair, DATA],
        means[last + 1, pair, DATA],
        means[first - 1, pair, DATA],
        there[first, pair] & there[last, pair],
        apart[0, first],
        apart[1, last],
    ]
