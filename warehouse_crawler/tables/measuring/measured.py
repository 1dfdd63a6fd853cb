"""Settle a figure's unit from what its row, its column, its cell and its table each say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from warehouse_crawler.language.units import Unit, kind_of
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.measuring.around import AMOUNTS, TableUnits
from warehouse_crawler.tables.measuring.evidence import NO_NUMBERS, PERCENT, Numbers

_SHARES = ("percent", "points")
_MILLION = 1e6  # an amount for each person may be in thousands, but never in millions


class Clue(NamedTuple):
    """What a row or a column says of the unit of its figures."""

    units: tuple[Unit, ...] = ()  # that its labels give, the nearest first
    is_own: bool = False  # whether the nearest label gives one, and not a heading over many
    wording: str = ""  # of the labels that are nearer than any unit; see wording_of
    numbers: Numbers = NO_NUMBERS


class Measured(NamedTuple):
    """The keys of a figure that say what its value is in."""

    unit: str | None = None
    scale: float | None = None
    unit_kind: str | None = None
    doubt: str | None = None


def columns_of(found: Sequence[Measured], at: NDArray[np.intp]) -> dict[str, pa.Array]:
    """Return the columns of a batch, given the index in *found* of each of its tuples."""
    return {
        name: pa.array(
            [each[n] for each in found], pa.float64() if name == "scale" else pa.string()
        ).take(at)
        for n, name in enumerate(Measured._fields)
    }


def clue_of(path: Sequence[Label], table: TableUnits, numbers: Numbers = NO_NUMBERS) -> Clue:
    """Read a path from its nearest label outwards."""
    labels = [label for label in reversed(path) if not label.only_period]
    units = tuple(label.unit for label in labels if label.unit)
    nearer = next((at for at, label in enumerate(labels) if label.unit), len(labels))
    # A currency with no scale leaves open whether the table's applies, which the wording tells.
    read = (
        labels if units and not units[0].scale and _is_amount(units[0], table) else labels[:nearer]
    )
    wording = next(filter(None, (wording_of(each.text, table.language) for each in read)), "")
    if not units and (named := table.named_by([label.text for label in labels])):
        return Clue((named,), False, wording, numbers)
    return Clue(units, bool(units) and not nearer, wording, numbers)


def _is_amount(unit: Unit, table: TableUnits) -> bool:
    return kind_of(unit.text, table.language) in AMOUNTS


class Measurer:
    """Gives each figure of one table its unit. *clues* are those of all its rows and columns."""

    def __init__(self, table: TableUnits, rows: Sequence[Clue], columns: Sequence[Clue]) -> None:
        self._table, self._language = table, table.language
        own = {clue.units[0] for clue in (*rows, *columns) if clue.units}
        self._labels_scale = any(unit.scale for unit in own)
        self._one_unit = len({u.text for u in own if _is_amount(u, table)}) == 1
        # Units vary along the side that has lines of small numbers.
        self._by_column = any(clue.numbers.small for clue in columns) or not any(
            clue.numbers != NO_NUMBERS for clue in rows
        )
        lines = columns if self._by_column else rows
        self._all_small = all(clue.numbers.small or clue.numbers == NO_NUMBERS for clue in lines)

    def measure(self, row: Clue, column: Clue, sign: Unit | None = None) -> Measured:
        """*sign* is what the cell itself shows: a percent or currency sign, or a scaled format."""
        found = self._from_words(row, column)
        if sign is None:
            return found
        kind = self._kind(sign) if sign.text else found.unit_kind
        if sign.text in ("%", "‰") or kind == "points":
            is_same = found.unit and found.unit_kind in (kind, "points")
            return Measured(
                *((found.unit, sign.scale, found.unit_kind) if is_same else (*sign, kind))
            )
        if (sign.scale or 1) > 1 or found.unit_kind in (*_SHARES, "index"):  # $2.88M
            return Measured(
                sign.text or found.unit, sign.scale if (sign.scale or 1) > 1 else None, kind
            )
        # A format that shows thousands undoes the "thousands" of a heading: the cell holds units.
        scale = max(found.scale * sign.scale, 1.0) if found.scale and sign.scale else found.scale
        return Measured(found.unit or sign.text or None, scale, kind, found.doubt)

    def _kind(self, unit: Unit) -> str | None:
        return kind_of(unit.text, self._language)

    def _from_words(self, row: Clue, column: Clue) -> Measured:
        line = (column if self._by_column else row).numbers
        clues = column, row
        for clue in clues:  # a percentage of, or a change in, something is still a percentage
            if clue.units and self._kind(clue.units[0]) in _SHARES and self._fits(clue, clues):
                return self._percentage(clue.units[0], clue.numbers)
        given = [u for clue in clues for u in clue.units if self._kind(u) not in _SHARES]
        if rate := next(
            (
                c.units[0]
                for c in clues
                if c.units and c.units[0] in given and not _is_amount(c.units[0], self._table)
            ),
            None,
        ):
            return Measured(*rate, self._kind(rate))
        amounts = [unit for unit in given if _is_amount(unit, self._table)]
        unit = self._amount(amounts) if amounts else self._of_table(clues, line)
        if unit and self._kind(unit) in _SHARES:
            return self._percentage(unit, line)
        for clue in clues:
            if found := self._from_wording(clue, unit, amounts):
                return found
        if unit is None and "share" in self._table.wordings and self._fits_title(line, clues):
            return Measured("%", None, "percent")
        return self._plain(unit, clues)

    def _fits(self, clue: Clue, clues: Sequence[Clue]) -> bool:
        """A heading's percent sign does not reach the amounts that follow its section."""
        return clue.is_own or not (
            clue.numbers.large or (clue.wording == "count" and not clue.numbers.small)
        )

    def _fits_title(self, line: Numbers, clues: Sequence[Clue]) -> bool:
        is_other = any(clue.wording not in ("", "share", "change", "rate") for clue in clues)
        return line.small and not line.whole and not is_other and line.percent_scale != PERCENT

    def _percentage(self, unit: Unit, numbers: Numbers) -> Measured:
        return Measured(
            unit.text, 100.0 if numbers.percent_scale == PERCENT else None, self._kind(unit)
        )

    def _amount(self, units: Sequence[Unit]) -> Unit:
        """Give the nearest unit the scale of one further out: "Dollars" under "millions"."""
        unit = units[0]
        kind = self._kind(unit)
        if unit.scale:
            named = next((u for u in units[1:] if not u.scale), None) if kind is None else None
            return Unit(f"{named.text}, {unit.text}", unit.scale) if named else unit
        outer = [each for each in units[1:] if each.scale]
        stated = [] if self._labels_scale else [u for u in self._table.units if u.scale]
        for each in (*outer, *stated):
            other = self._kind(each)
            if other == kind != "other" or plain_in(unit.text, each.text):
                return each
            if other is None and (each in outer or kind == "count" or self._one_unit):
                return Unit(f"{unit.text}, {each.text}", each.scale)
        return unit

    def _of_table(self, clues: Sequence[Clue], line: Numbers) -> Unit | None:
        """Choose among the table's units, by the wording and by the look of the numbers."""
        units, wordings = self._table.units, {clue.wording for clue in clues}
        shares = [unit for unit in units if self._kind(unit) in _SHARES]
        others = [unit for unit in units if unit not in shares]
        if shares and not others:
            is_amount = line.large or any(
                c.numbers.large
                or (
                    c.wording in ("count", "per head", "average", "index")
                    and c.wording not in self._table.wordings
                    and not (c.numbers.small and c.wording == "count" and not c.numbers.whole)
                )
                for c in clues
            )
            return None if is_amount else shares[0]
        if shares and (
            any(
                c.numbers.percent_scale == 1
                or (c.numbers.small and c.wording in ("share", "rate", "change"))
                for c in clues
            )
            or (
                line.small
                and not line.whole
                and not self._all_small
                and not wordings & {"count", "average", "per head"}
            )
        ):
            return shares[0]
        wanted = "count" if "count" in wordings else "index" if "index" in wordings else ""
        return next((u for u in others if self._kind(u) == wanted), next(iter(others), None))

    def _from_wording(self, clue: Clue, unit: Unit | None, own: Sequence[Unit]) -> Measured | None:
        """Take a line out of the unit around it, where its words and numbers show another kind."""
        wording, numbers = clue.wording, clue.numbers
        kind, scale = (self._kind(unit), unit.scale) if unit else (None, None)
        if clue.is_own and clue.units[0] == unit:
            return None
        is_subject = wording in self._table.wordings  # then the table's unit is meant for it
        if wording in ("per head", "average"):
            if not scale or (is_subject and scale < _MILLION and not numbers.large):
                return None if unit or wording == "average" else Measured(None, None, "rate")
            if clue.units and clue.units[0].scale and not numbers.large and scale < _MILLION:
                return None
            bare = next((each for each in own if not each.scale), None)
            return Measured(bare.text, None, self._kind(bare)) if bare else Measured()
        if clue.is_own or kind not in AMOUNTS:
            return (
                Measured("%", None, "percent")
                if wording in ("share", "change") and kind == "index" and numbers.percent_scale == 1
                else None
            )
        if numbers.percent_scale == 1 and wording != "index":
            return Measured("%", None, "percent")
        if wording == "share" and numbers.small and not (unit and is_subject and self._all_small):
            if numbers.is_fraction:
                return Measured()
            return Measured("%", None, "percent")
        if wording == "index" and not numbers.large and not (scale and is_subject):
            return Measured(None, None, "index")
        if wording == "rate" and numbers.small and not (is_subject or self._all_small) and unit:
            return Measured(None, None, "rate")
        if wording == "count" and kind == "currency":
            return Measured(None, None, "count")
        return None

    def _plain(self, unit: Unit | None, clues: Sequence[Clue]) -> Measured:
        wordings = {clue.wording for clue in clues}
        kind = self._kind(unit) if unit else None
        if kind in ("index", "rate") and "count" in wordings and not any(c.units for c in clues):
            unit = kind = None
        if kind is None and "count" in wordings:
            kind = "count"
        doubt = None
        scales = {each.scale for each in self._table.units if self._kind(each) in AMOUNTS} - {None}
        if len(scales) > 1 and not any(clue.units for clue in clues):
            doubt = "scale: the text around the table names several, and the first was taken"
        elif self._table.unused and not self._labels_scale and kind in AMOUNTS:
            doubt = f"scale: none was applied, but “{self._table.unused}” names one"
        return Measured(*(unit or (None, None)), kind, doubt)


def plain_in(part: str, whole: str) -> bool:
    return part.casefold().rstrip("s") in whole.casefold()
