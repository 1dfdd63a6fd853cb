"""Read the data cells of a table in a grid."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.language import Language
from warehouse_crawler.language.numbers import (
    Convention,
    Reading,
    infer_convention,
    read_number,
    shared_decimal,
)
from warehouse_crawler.language.superscripts import level_text
from warehouse_crawler.language.units import Unit, scale_of
from warehouse_crawler.tables.structure.columns import sampled
from warehouse_crawler.tables.structure.layout import Layout

_SIGN = re.compile(r"[%‰$€£¥]")
_SHOWN_SCALED = re.compile(r"[0#],+(?![,0#?])")


@dataclass
class DataCells:
    """Matrices over a table's rows and its columns of figures."""

    cells: NDArray[np.int32]  # -1 where there is no figure
    values: NDArray[np.float64]
    signs: list[Unit | None]
    sign_at: NDArray[np.intp]  # index in signs
    flags: NDArray[np.object_]
    doubts: NDArray[np.object_]
    decimal: str | None = None

    def signs_of(self, col: int) -> list[Unit | None]:
        """Return the signs that a column's numbers show, the commonest first."""
        counts = Counter(self.sign_at[~np.isnan(self.values[:, col]), col].tolist())
        return [self.signs[index] for index, _ in counts.most_common()]


def read_cells(layout: Layout, decimal: str | None) -> DataCells:
    sheet = layout.sheet
    cells = np.where(layout.has_data[:, None], layout.own[:, layout.measures], -1)
    flags, doubts = np.full(cells.shape, None), np.full(cells.shape, None)
    data = DataCells(
        cells, sheet.numbers[cells], [None], np.zeros(cells.shape, np.intp), flags, doubts
    )
    _read_stored_signs(layout, data)
    written = (cells >= 0) & np.isnan(data.values)
    every = map(sheet.text, sampled(cells[written].tolist()))
    data.decimal = shared_decimal(every, decimal, sheet.language)
    for col in np.flatnonzero(written.any(0)).tolist():
        rows = np.flatnonzero(written[:, col])
        texts = [sheet.text(cell) for cell in cells[rows, col].tolist()]
        convention = _convention(texts, data.values[:, col], data.decimal, sheet.language)
        known = {text: read_number(text, convention) for text in set(texts)}
        _store(data, rows, col, [known[text] for text in texts])
    for col, measure in enumerate(layout.measures):
        if measure in layout.marks:
            beside = layout.own[:, layout.marks[measure]]
            for row in np.flatnonzero((beside >= 0) & layout.has_data).tolist():
                flags[row, col] = flags[row, col] or level_text(layout.text(beside[row])).strip(
                    "\\/"
                )
                cells[row, col] = cells[row, col] if cells[row, col] >= 0 else beside[row]
    return data


def _convention(
    texts: list[str], stored: NDArray[np.float64], decimal: str | None, language: Language
) -> Convention:
    convention = infer_convention(sampled(texts), decimal, language)
    if convention.brackets == "negative" and not np.isnan(stored).all():
        return Convention(
            convention.decimal, "unclear", convention.mixed
        )  # a minus would be stored
    return convention


def _store(data: DataCells, rows: NDArray[np.intp], col: int, readings: list[Reading]) -> None:
    values, flags, units, doubts = zip(*readings, strict=True)
    data.values[rows, col] = np.array(values, float)
    data.flags[rows, col], data.doubts[rows, col] = flags, doubts
    if any(units):
        data.sign_at[rows, col] = [
            _index(data.signs, Unit(unit, scale_of(unit)) if unit else None) for unit in units
        ]


def _index(signs: list[Unit | None], sign: Unit | None) -> int:
    if sign not in signs:
        signs.append(sign)
    return signs.index(sign)


def _read_stored_signs(layout: Layout, data: DataCells) -> None:
    """A cell shown as 8.1% stores 0.081: its unit is % and its scale 100."""
    grid = layout.sheet.grid
    stored = ~np.isnan(data.values)
    cells = data.cells[stored].tolist()
    texts = [grid.texts[cell] for cell in cells]
    scaled = {
        code
        for code in {grid.styles[cell].number_format for cell in cells}
        if _SHOWN_SCALED.search(code)
    }
    if not scaled and not _SIGN.search("".join(texts)):
        return
    indexes = []
    for cell, text in zip(cells, texts, strict=True):
        found, code = _SIGN.search(text), grid.styles[cell].number_format
        sign = Unit(found[0]) if found else None
        if sign and sign.text == "%":
            sign = Unit("%", 100.0 if _is_fraction(text, grid.numbers[cell], code) else None)
        elif code in scaled and (commas := _SHOWN_SCALED.search(code)):
            sign = Unit(sign.text if sign else "", 0.001 ** commas[0].count(","))
        indexes.append(_index(data.signs, sign))
    data.sign_at[stored] = indexes


def _is_fraction(text: str, number: float, code: str) -> bool:
    if "%" in code:
        return "%" in re.sub(r'"[^"]*"|\\.', "", code)
    shown = read_number(text, Convention("," if "," in text else ".")).value
    return shown is None or abs(shown - 100 * number) <= abs(shown - number)
