"""Read the path of each column from stacked headers."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.core.relations import Note
from warehouse_crawler.language.periods import NO_PERIOD, names_time, period_hint
from warehouse_crawler.language.units import Unit, as_unit, stated_scale, unit_in
from warehouse_crawler.language.words import plain
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Heading, Label, heading, read_label
from warehouse_crawler.tables.paths.spans import spread_headings
from warehouse_crawler.tables.paths.sums import sums_neighbours
from warehouse_crawler.tables.paths.wrapping import is_unfinished, is_unspaced, joined
from warehouse_crawler.tables.structure.headers import are_multipliers, is_numbering
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.repeats import companions
from warehouse_crawler.tables.structure.sheet import DATE, NUMBER, YEAR
from warehouse_crawler.tables.structure.surroundings import note_place

KEYED_ROWS = 4  # named header rows; so many describe each series, and do not only label it
Path = list[Label]
_NAMED_TOTAL = r"<labels.total>,? [^\W\d]"
_BROKEN = re.compile(r"[^\W\d]-$")
_UNSCALED = ("0", "1")
_STATUS = re.compile(r"\(([a-z]{1,2}|\d\d?|\*+)\)|(\*+)")


def _is_ragged(line: list[int], above: list[int]) -> bool:
    """Whether the row above holds only the first lines of the longer headings."""
    upper = [cell for cell in above if cell >= 0]
    return len(upper) == len(set(upper)) < len(set(line) - {-1})


def _is_one_text(keys: list[str]) -> bool:
    """Whether the texts beside the header rows are one heading: "Age", "reached", "in years"."""
    lines = list(filter(None, keys))
    goes_on = any(line[0].islower() and " " in line for line in lines[1:])
    return len(lines) >= KEYED_ROWS and lines[0][0].isupper() and goes_on


class ColumnPaths:
    """The paths that some header rows give to the columns of figures."""

    def __init__(self, layout: Layout, rows: Sequence[int], context: Context) -> None:
        self._layout, self._context = layout, context
        self.paths: list[Path] = [[] for _ in layout.measures]
        self.notes: list[list[Note]] = [[] for _ in layout.measures]
        rows = [row for row in rows if not self._only_numbers_columns(row, rows)]
        lines = [layout.cells[row, layout.measures].tolist() for row in rows]
        keys = [self._key(row) for row in rows]
        self._is_typed = _is_one_text(keys)
        keys = [""] * len(keys) if self._is_typed else keys
        # A header of many named rows describes each series: its unit, first date, length.
        self._is_keyed = sum(map(bool, keys)) >= KEYED_ROWS
        spread_headings(layout, lines)
        for at, (row, line, key) in enumerate(zip(rows, lines, keys, strict=True)):
            self._add(
                row, line, lines[at - 1] if at else [-1] * len(line), key, at in (0, len(lines) - 1)
            )
        texts = [tuple(label.text for label in path) for path in self.paths]
        for at, owner in companions(texts).items():
            if texts[at][:-1] == texts[owner][:-1]:
                self.paths[at] = [*self.paths[owner], self.paths[at][-1]._replace(line=-1)]

    def _only_numbers_columns(self, row: int, rows: Sequence[int]) -> bool:
        """1, 2, 3 under "Years since arrival" are labels: nothing else tells the columns apart."""
        layout = self._layout
        if not is_numbering([layout.text(cell) for cell in layout.own[row].tolist() if cell >= 0]):
            return False
        if self._context.language.has("periods.week", plain(self._key(row))):
            return False
        over = layout.cells[:, layout.measures]
        others = over[[each for each in rows if each != row]]
        return len(set(map(tuple, others.T.tolist()))) > len(set(over[row].tolist())) / 2

    def _key(self, row: int) -> str:
        layout = self._layout
        cells = [cell for cell in layout.own[row, : layout.measures[0]].tolist() if cell >= 0]
        return layout.text(cells[-1]) if cells and cells[-1] not in layout.sheet.merges else ""

    def _add(self, row: int, line: list[int], above: list[int], key: str, outer: bool) -> None:
        layout, sheet = self._layout, self._layout.sheet
        texts = {cell: layout.text(cell) for cell in line if cell >= 0}
        hint = period_hint(texts.values())
        is_unit = sheet.language.equals("units.stated", plain(key).rstrip(" :"))
        are_factors = are_multipliers(sheet.language, key, texts.values())
        describes = (
            self._is_keyed
            and key
            and not (outer or is_unit or names_time(plain(key), sheet.language, whole=True))
            and all(sheet.kinds[c] in (NUMBER, DATE, YEAR) for c in texts)
        )
        rest = ""  # of a broken word; "Birth-" and "Death-" may share one "rate"
        for at, (cell, path) in enumerate(zip(line, self.paths, strict=True)):
            is_broken = bool(path) and _BROKEN.search(path[-1].text) and cell != above[at]
            if rest and cell < 0 and path and _BROKEN.search(path[-1].text):
                path[-1] = joined([path[-1], Label(rest)], self._context, hint)
            rest = texts[cell] if is_broken and cell >= 0 and texts[cell][0].islower() else ""
            if cell < 0 or cell == above[at]:
                continue
            text = texts[cell]
            if are_factors and text not in _UNSCALED:
                unit = Unit(text, stated_scale(text, sheet.language))
                path.append(Label(text, unit=unit, line=row, name=key))
            elif describes:
                self.notes[at].append(
                    Note(kind="note", text=f"{key}: {text}", place=note_place(sheet, cell))
                )
            elif path and (mark := _STATUS.fullmatch(text)) and not unit_in(text, sheet.language):
                path[-1] = path[-1]._replace(marks=(*path[-1].marks, mark[1] or mark[2]))
            elif rest or (path and self._is_wrapped(at, line, above, path[-1])):
                path[-1] = joined([path[-1], Label(text)], self._context, hint)
            else:
                label = read_label(
                    text, self._context, hint, sheet.grid.dates.get(sheet.position(cell))
                )
                label = label._replace(line=row, name=key)
                path.append(
                    label._replace(unit=as_unit(label.text, sheet.language)) if is_unit else label
                )

    def _is_wrapped(self, at: int, line: list[int], above: list[int], before: Label) -> bool:
        """Whether a cell only goes on with the words of the one above it."""
        if above[at] < 0 or self._is_keyed or "b" in self._layout.sheet.style(above[at]).borders:
            return False
        for near in (at - 1, at + 1):
            if 0 <= near < len(line) and (line[near] == line[at]) != (above[near] == above[at]):
                return False
        lower = read_label(self._layout.text(line[at]), self._context)
        unspaced = is_unspaced(before.text[-1]) and is_unspaced(lower.text[0])
        spans = line.count(line[at]) > 1
        alone = lower.unit or before.only_period or ((spans or unspaced) and lower.period.year)
        goes_on = lower.text[0].islower() or (unspaced and not (spans or lower.aggregate))
        # One text typed over every column heads them all.
        if {before.text} == set(map(self._layout.text, above)) and len(above) > 1:
            goes_on = False
        elif not (spans or before.aggregate or lower.aggregate or lower.period != NO_PERIOD):
            is_typed = self._is_typed or _is_ragged(line, above)
            goes_on = goes_on or (is_typed and lower.text[:2].isalpha())
        return (goes_on and not alone) or is_unfinished(before.text, self._context.language)

    def under(self, outer: ColumnPaths) -> None:
        """Headers met inside the body replace the last of those above, or add to them."""

        def variety(paths: list[Path], level: int) -> int:
            return len({path[level].text for path in paths if path})

        replaces = variety(self.paths, -1) >= max(2, 0.7 * variety(outer.paths, -1))
        replaces = replaces and not all(path[-1].unit for path in self.paths if path)
        for at, (own, old) in enumerate(zip(self.paths, outer.paths, strict=True)):
            if replaces and own:
                old = old[: max(0, len(old) - len(own))]
            elif (
                own
                and old
                and own[-1].unit
                and old[-1].unit
                and old[-1].unit.text == old[-1].text.strip("()")
            ):
                old = old[:-1]
            self.paths[at] = old + own
            self.notes[at] = outer.notes[at] + self.notes[at]

    def headings(self, values: NDArray[np.float64]) -> list[Heading]:
        # "Total" over every column, or as the only one, is counted nowhere else.
        shared = set.intersection(*({label.text for label in path} for path in self.paths))
        found = []
        for at, (path, notes) in enumerate(zip(self.paths, self.notes, strict=True)):
            kinds = [
                label.aggregate for label in path if label.aggregate and label.text not in shared
            ]
            # "Total assets" beside "Sales" is a measure like any other.
            if (
                kinds == ["total"]
                and self._context.language.pattern(_NAMED_TOTAL).match(plain(path[-1].text))
                and not sums_neighbours(values, at)
            ):
                kinds = []
            own = heading(
                path, self._context, "of which" if "of which" in kinds else next(iter(kinds), None)
            )
            found.append(own._replace(notes=own.notes + tuple(notes)))
        return found
