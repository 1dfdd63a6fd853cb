"""The units of a cross table, from the paths of its rows and columns and the signs in its cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core import arrays
from warehouse_crawler.language import Language
from warehouse_crawler.language.units import is_mistakable, is_unit
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Axis, Label
from warehouse_crawler.tables.measuring.around import TableUnits
from warehouse_crawler.tables.measuring.clues import Clue, clue_of
from warehouse_crawler.tables.measuring.evidence import Matrix, Numbers, numbers_by_column
from warehouse_crawler.tables.measuring.measured import Measurer, columns_of
from warehouse_crawler.tables.numbers.cells import DataCells

Path = tuple[Label, ...]

_CODE = re.compile(r"\d[ ,.]?\d{2,3}\b")
_FEWEST_CODES = 2  # labels like "1100" in a line, which show that its "1000" is one of them


def cross_units(
    rows: Axis,
    columns: Axis,
    data: DataCells,
    positions: NDArray[np.intp],
    context: Context,
    corner: Sequence[str] = (),
) -> dict[str, pa.Array]:
    """Return the columns of a batch that give the units of the figures at these positions."""
    table = TableUnits(context, [*_lone_units(columns, context), *corner])
    by_row = _clues(rows, _numbers(rows.at.T, data.values.T, len(rows.headings)), table, True)
    by_column = _clues(
        columns, _numbers(columns.at, data.values, len(columns.headings)), table, False
    )
    found, at = arrays.for_each(
        Measurer(table, by_row, by_column).measure,
        [
            rows.facet(by_row, positions),
            columns.facet(by_column, positions),
            (data.signs, data.sign_at.ravel()[positions]),
        ],
    )
    return columns_of(found, at)


def _lone_units(columns: Axis, context: Context) -> list[str]:
    """Return a unit that stands alone in the top row of the header, and so is for all columns."""
    tops = {each.path[0] for each in columns.headings if len(each.path) > 1}
    first = min((label.line for each in columns.headings for label in each.path), default=-1)
    labels = [label for label in tops if label.line == first]
    # A scale in brackets at the right edge is no heading, whatever else stands in its row.
    if (units := [each for each in labels if each.unit]) == list(columns.headings[-1].path[:1]):
        is_apart = any(each.text[0] == "(" and each.unit and each.unit.scale for each in units)
        labels = units if is_apart else labels
    texts = [each.text for each in labels]
    return texts if len(texts) == 1 and is_unit(texts[0], context.language) else []


def _with_shared_units(paths: list[Path], language: Language) -> list[Path]:
    """Columns that differ only by period share a unit that is typed under one of them."""

    def subject(path: Path) -> tuple[str, ...]:
        return tuple(label.text for label in path if not label.only_period)

    units = {
        subject(path[:-1]): path[-1]
        for path in paths
        if len(path) > 1
        and path[-2].only_period
        and path[-1].unit
        and is_unit(path[-1].text, language)
    }
    return [
        (*path, units[subject(path)])
        if path and path[-1].only_period and subject(path) in units
        else path
        for path in paths
    ]


def _numbers(at: NDArray[np.intp], values: Matrix, count: int) -> list[Numbers]:
    """Describe the numbers under each path. A header inside the body starts new columns."""
    found = [Numbers()] * count
    starts = [0, *(np.flatnonzero(at[1:].max(1) != at[:-1].max(1)) + 1).tolist()]
    for start, stop in zip(starts, [*starts[1:], len(at)], strict=True):
        lines = np.flatnonzero(~np.isnan(values[start:stop]).all(0))
        described = numbers_by_column(values[start:stop, lines])
        for index, numbers in zip(at[start, lines].tolist(), described, strict=True):
            found[index] = numbers
    return found


def _clues(axis: Axis, numbers: list[Numbers], table: TableUnits, are_rows: bool) -> list[Clue]:
    labels = {label for each in axis.headings for label in each.path}
    sections = {each.path[0] for each in axis.headings if len(each.path) > 1}
    codes = Counter(
        each.line
        for each in labels
        if not (each.unit or each.only_period) and _CODE.match(each.text)
    )

    paths = [each.path for each in axis.headings]
    if not are_rows:
        paths = _with_shared_units(paths, table.language)

    @cache
    def checked(label: Label, is_last: bool) -> Label:
        """Take the unit from a label that is a code or a name: "1000", "Thousand Oaks"."""
        if not label.unit or not is_mistakable(label.text, table.language):
            return label
        if not label.text[0].isdigit():
            is_other = are_rows and is_last
        elif are_rows and label.text.isdigit() and label not in sections:
            is_other = len({each.unit for each in labels if each.line == label.line} - {None}) == 1
        else:
            is_other = codes[label.line] >= _FEWEST_CODES
        return label._replace(unit=None) if is_other else label

    return [
        clue_of([checked(label, label is path[-1]) for label in path], table, own)
        for path, own in zip(paths, numbers, strict=True)
    ]
