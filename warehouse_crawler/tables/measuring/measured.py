"""Settle a figure's unit from what its row, its column, its cell and its table each say.

The cell's own sign counts most, then the labels, then the text around the table. A unit that comes
from further out does not reach a line whose wording and numbers show another kind of figure.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.core.relations import ROW
from warehouse_crawler.core.text import shorten
from warehouse_crawler.language.units import Unit, has_unsure_scale
from warehouse_crawler.tables.measuring.around import AMOUNTS, SHARES, TableUnits
from warehouse_crawler.tables.measuring.clues import Clue
from warehouse_crawler.tables.measuring.evidence import NO_NUMBERS, PERCENT, Numbers

_MILLION = 1e6  # an amount for each person may be in thousands, but never in millions
_MEASURED = ("currency", "other")  # the kinds of unit that no count has
_RELATIVE = ("share", "rate", "change")  # the wordings that a percentage may have


class Measured(NamedTuple):
    """The keys of a figure that say what its value is in."""

    unit: str | None = None
    scale: float | None = None
    unit_kind: str | None = None
    doubt: str | None = None


_NOT_APPLIED = "scale: none was applied, but “{}” names one"
_PERCENTAGE = Measured("%", None, "percent")


def columns_of(found: Sequence[Measured], at: NDArray[np.intp]) -> dict[str, pa.Array]:
    """Return the columns of a batch, given the index in *found* of each of its tuples."""
    return {
        name: pa.array([each[n] for each in found], ROW.field(name).type).take(at)
        for n, name in enumerate(Measured._fields)
    }


class Measurer:
    """Gives each figure of one table its unit, given the clues of all its rows and columns."""

    def __init__(self, table: TableUnits, rows: Sequence[Clue], columns: Sequence[Clue]) -> None:
        self._table, self._kind = table, table.kind
        own = {clue.units[0] for clue in (*rows, *columns) if clue.units}
        self._labels_scale = any(unit.scale for unit in own)
        self._labels_scale |= table.is_declared
        self._labels_share = any(self._kind(unit) in SHARES for unit in own)
        self._one_amount = len({unit.text for unit in own if self._kind(unit) in AMOUNTS}) == 1
        self._columns_alike = len({clue.units[:1] for clue in columns}) == 1
        self._columns_differ = len({clue.units[:1] for clue in columns} - {()}) > 2
        self._is_named = any(clue.named for clue in (*rows, *columns))
        self._plain_rows = not any(clue.units or clue.wording for clue in rows)
        down, across = (
            [c.numbers for c in side if c.numbers != NO_NUMBERS] for side in (columns, rows)
        )
        # Units vary along the side that has lines of small numbers.
        self._by_column = any(each.small for each in down) or not across
        lines = down if self._by_column else across
        self._all_small = all(each.small for each in lines)
        self._all_fractions = all(each.is_fraction for each in lines if each.small)
        self._some_large = any(each.large for each in lines)
        self._some_decimals = not all(each.whole for each in down)
        self._amounts_whole = self._some_large and all(each.whole for each in lines if each.large)

    def measure(self, row: Clue, column: Clue, sign: Unit | None = None) -> Measured:
        """*sign* is what the cell itself shows: a percent or currency sign, or a scaled format."""
        found = self._from_labels(row, column)
        if sign is None:
            return found
        kind = self._kind(sign) if sign.text else found.unit_kind
        if sign.text and kind != "currency":
            if found.unit and found.unit_kind in (kind, "points"):
                return Measured(found.unit, sign.scale, found.unit_kind)
            return Measured(*sign, kind)
        if sign.scale and sign.scale > 1:  # $2.88M
            return Measured(*sign, kind)
        if sign.text and found.unit_kind in (*SHARES, "index", "count"):
            return Measured(sign.text, None, kind)
        # A format that shows thousands undoes the "thousands" of a heading: the cell holds units.
        scale = max(found.scale * sign.scale, 1.0) if found.scale and sign.scale else found.scale
        return Measured(found.unit or sign.text or None, scale, kind, found.doubt)

    def _from_labels(self, row: Clue, column: Clue) -> Measured:
        clues, line = (column, row), (column if self._by_column else row).numbers
        if any(c.wording == "sample" and not (c.units or c.numbers.small) for c in clues) and (
            row.wording != "sample" or self._columns_alike
        ):
            return Measured(unit_kind="count")
        if found := self._relative_unit(clues):
            return found
        amounts = [unit for clue in clues for unit in clue.units if self._kind(unit) in AMOUNTS]
        unit = self._amount(amounts) if amounts else self._of_table(clues, line)
        if unit and self._kind(unit) in SHARES:
            return self._relative(unit, line)
        for clue in clues:
            if not (clue.is_own and clue.units[0] == unit) and (found := self._apart(clue, unit)):
                return found
        if unit is None and (found := self._as_titled(clues, line)):
            return found
        return self._plain(unit, clues)

    def _relative_unit(self, clues: Sequence[Clue]) -> Measured | None:
        """A percentage or an index stays one, though it is of something that has a unit."""
        for kinds in (SHARES, ("index", "rate")):
            for clue in clues:
                if not clue.units or self._kind(clue.units[0]) not in kinds:
                    continue
                # A section's percent sign does not reach the amounts that follow the section.
                is_count = clue.wording == "count" and not clue.numbers.small
                if kinds == SHARES and not clue.is_own and (clue.numbers.large or is_count):
                    continue
                others = (self._apart(each, clue.units[0]) for each in clues if not each.is_own)
                return next(filter(None, others), None) or self._relative(
                    clue.units[0], clue.numbers
                )
        return None

    def _relative(self, unit: Unit, numbers: Numbers) -> Measured:
        kind = self._kind(unit)
        if kind in SHARES:
            return Measured(unit.text, 100.0 if numbers.percent_scale == PERCENT else None, kind)
        return Measured(*unit, kind)

    def _amount(self, units: Sequence[Unit]) -> Unit:
        """Give the nearest unit the scale of one further out: "Dollars" under "millions"."""
        unit, kind = units[0], self._kind(units[0])
        if unit.scale:
            named = next((each for each in units if not each.scale), None) if not kind else None
            return Unit(f"{named.text}, {unit.text}", unit.scale) if named else unit
        for outer in (each for each in (*units, *self._table.units) if each.scale):
            other, is_label = self._kind(outer), outer in units
            # Where some labels give a scale, those that give none mean it.
            if self._labels_scale and not is_label and not other == kind == "count":
                continue
            if other == kind != "other" or unit.text.lower().rstrip("s") in outer.text.lower():
                return outer
            if other is None and (is_label or kind == "count" or self._one_amount):
                return Unit(f"{unit.text}, {outer.text}", outer.scale)
        return unit

    def _of_table(self, clues: Sequence[Clue], line: Numbers) -> Unit | None:
        """Choose among the table's units, by the wording and by the look of the numbers."""
        wordings = {clue.wording for clue in clues} - {""}
        shares = [unit for unit in self._table.units if self._kind(unit) in SHARES]
        others = [unit for unit in self._table.units if unit not in shares]
        if shares and self._is_share(clues, line, bool(others)):
            return shares[0]
        for named in (clue.named for clue in clues if clue.named):
            if self._kind(named) not in SHARES or line.small or line == NO_NUMBERS:
                return named
        fitting = (unit for unit in others if self._kind(unit) in wordings)
        return next(fitting, next(iter(others), None))

    def _is_share(self, clues: Sequence[Clue], line: Numbers, has_rival: bool) -> bool:
        """Whether the percent sign of a title is meant for this figure."""
        for clue in clues:
            own = clue.numbers
            if own.percent_scale == 1 or (own.small and clue.wording in _RELATIVE):
                return True
            if clue.wording == "share" and not (own.whole or own.large):
                return True  # a rate of growth may pass 100
        others = {clue.wording for clue in clues} - {"", *_RELATIVE} - self._table.wordings
        if line.large or (line.whole and self._some_large):
            return False
        if has_rival:  # where labels mark some percentages, they mark them all
            is_apart = line.small and not (line.whole or self._all_small)
            return is_apart and not (others or self._labels_share or any(c.named for c in clues))
        return not others and not any(clue.numbers.large for clue in clues)

    def _apart(self, clue: Clue, unit: Unit | None) -> Measured | None:
        """Take a line out of the unit around it, where its words and numbers show another kind."""
        kind = self._kind(unit) if unit else None
        if kind in SHARES:
            return None
        if clue.wording in ("per head", "average"):
            return self._for_each(clue, unit)
        if clue.is_own:
            return None
        if kind != "rate" and self._is_percentage(clue, unit):
            return _PERCENTAGE
        if clue.wording == "count" and kind in ("currency", "index", "rate"):
            return Measured(unit_kind="count")
        is_count = clue.wording == "count" and "count" not in self._table.wordings
        if is_count and kind == "other" and clue.numbers.whole and unit in self._table.units:
            return Measured(unit_kind="count")
        # A wording that the title shares is the table's subject, for which its unit is meant.
        if kind not in AMOUNTS or (unit and clue.wording in self._table.wordings):
            return None
        if clue.wording == "index" and not clue.numbers.large:
            return Measured(unit_kind="index")
        is_ratio = clue.wording in ("share", "rate") and clue.numbers.small and not self._all_small
        return Measured() if is_ratio and unit else None

    def _is_percentage(self, clue: Clue, unit: Unit | None) -> bool:
        numbers = clue.numbers
        if numbers.percent_scale == 1:
            return clue.wording != "index"
        if not numbers.small:
            return False
        if clue.wording == "change":  # of whole numbers, a change with decimals is relative
            is_of_index = unit is not None and self._kind(unit) == "index"
            return not numbers.whole and (self._amounts_whole or is_of_index)
        is_subject = unit and "share" in self._table.wordings and self._all_small
        return clue.wording == "share" and not (numbers.is_fraction or is_subject)

    def _for_each(self, clue: Clue, unit: Unit | None) -> Measured | None:
        """An average, or an amount for each person, is not in the scale of the sums around it."""
        if unit is None:
            return Measured(unit_kind="rate" if clue.wording == "per head" else None)
        is_meant = clue.wording in self._table.wordings or unit in clue.units
        if not unit.scale or (is_meant and unit.scale < _MILLION and not clue.numbers.large):
            return None
        own = clue.units[0] if clue.units and not clue.units[0].scale else None
        return Measured(*own, self._kind(own)) if own else Measured()

    def _as_titled(self, clues: Sequence[Clue], line: Numbers) -> Measured | None:
        """Read the figures as the percentages that the title's wording alone announces."""
        if "share" not in self._table.wordings or not line.small or self._all_fractions:
            return None
        # Where labels mark some percentages, they mark them all.
        if self._labels_share or any(clue.wording not in ("", *_RELATIVE) for clue in clues):
            return None
        return _PERCENTAGE if self._all_small or not line.whole else None

    def _plain(self, unit: Unit | None, clues: Sequence[Clue]) -> Measured:
        kind = self._kind(unit) if unit else None
        counts = (clue.numbers for clue in clues if clue.wording == "count")
        if kind is None and any(unit or each.whole for each in counts):
            kind = "count"
        text, scale = unit or (None, None)
        heeded = clues[:1] if self._columns_differ and clues[0].is_own else clues
        if not scale and (unused := next(filter(None, (clue.unused for clue in heeded)), None)):
            return Measured(text, scale, kind, _NOT_APPLIED.format(shorten(unused)))
        if unit and has_unsure_scale(unit, self._table.language):
            return Measured(text, scale, kind, f"scale: “{text}” is read in more than one way")
        return Measured(text, scale, kind, self._doubt(clues) if kind in AMOUNTS else None)

    def _rival_units(self, column: Clue, row: Clue) -> str | None:
        """A row's unit may be an exception to the column's, unless every column names its own."""
        if not (column.is_own and row.is_own) or self._columns_differ:
            return None
        own, other = column.units[0], row.units[0]
        if self._kind(own) == self._kind(other) == "other" and own.scale != other.scale:
            return f"scale: the column says “{own.text}”, but the row says “{other.text}”"
        return None

    def _may_count(self, column: Clue) -> str | None:
        """A column such as "Employees" that alone has whole numbers may be a count of them."""
        units = self._table.units
        is_apart = column.names_things and column.numbers.whole and self._some_decimals
        if is_apart and not column.units and units and self._kind(units[0]) in _MEASURED:
            return f"unit: the table's “{units[0].text}” was applied, but the column may be a count"
        return None

    def _doubt(self, clues: Sequence[Clue]) -> str | None:
        table = self._table
        scales = {unit.scale for unit in table.units} - {None}
        is_inherited = scales and not any(clue.units or clue.named for clue in clues)
        column = clues[0].numbers
        if doubt := self._rival_units(*clues) or self._may_count(clues[0]):
            return doubt
        if is_inherited and len(scales) > 1:
            return "scale: the text around the table names several, and the first was taken"
        if is_inherited and self._amounts_whole and column.small and not column.whole:
            return "scale: the table's was applied, but this column has decimals and others do not"
        if table.unused and not (self._labels_scale or self._is_named):
            return _NOT_APPLIED.format(table.unused)
        if column.two_sizes and self._plain_rows:
            return "scale: some of the column's numbers are about a thousand times the others"
        return None
