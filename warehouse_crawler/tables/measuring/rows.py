"""The units of records, from those of their columns that give a unit, a scale or a subject."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.language import Language
from warehouse_crawler.language.units import Unit, is_mistakable, unit_in
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.measuring.around import TableUnits
from warehouse_crawler.tables.measuring.clues import Clue, clue_of
from warehouse_crawler.tables.measuring.evidence import NO_NUMBERS, Matrix, numbers_by_group
from warehouse_crawler.tables.measuring.measured import Measured, Measurer, columns_of

Source = tuple[pa.Array, Callable[[str], Label | None]]  # a column, and how its texts are read


def row_units(
    sources: Sequence[Source],
    scales: pa.Array | None,
    values: Matrix,
    table: TableUnits,
    column: Clue,
    sign: Unit | None = None,
) -> dict[str, pa.Array]:
    """Return the columns of a batch that give the units of its rows.

    The last of *sources* counts most. *scales* are those that a column states outright.
    """
    stated = pa.nulls(len(values), pa.float64()) if scales is None else scales
    facets = [_facet(stated, float), *(_facet(*source) for source in sources)]
    keys, at = arrays.for_each(lambda *key: key, facets)
    clues = [
        clue_of(list(filter(None, path)), table, numbers)
        for (_, *path), numbers in zip(keys, numbers_by_group(values, at, len(keys)), strict=True)
    ]
    measurer = Measurer(table, clues, [column._replace(numbers=NO_NUMBERS)])
    if not (column.units or column.wording):  # then it holds figures of every kind
        column = column._replace(numbers=NO_NUMBERS)
    found = [
        _scaled(measurer.measure(clue, column, sign), key[0])
        for clue, key in zip(clues, keys, strict=True)
    ]
    return columns_of(found, at)


def _facet(column: pa.Array, read: Callable[..., object]) -> tuple[list[object], np.ndarray]:
    coded = column.dictionary_encode()
    distinct, at = arrays.coded([*map(read, coded.dictionary.to_pylist()), None])
    return distinct, at[pc.fill_null(coded.indices, len(coded.dictionary)).to_numpy()]


def _scaled(found: Measured, scale: float | None) -> Measured:
    return found._replace(scale=scale, doubt=None) if scale else found


def label_in(text: str, language: Language) -> Label | None:
    """Read a member of a column of labels; None if it says nothing of the unit."""
    unit = unit_in(text, language)
    if unit and not is_mistakable(text, language):
        return Label(text, unit=unit)
    return Label(text) if wording_of(text, language) else None
