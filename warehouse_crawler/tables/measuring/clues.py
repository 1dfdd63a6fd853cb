"""What the labels and the numbers of one row or column say of its unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from warehouse_crawler.language.units import Unit
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.measuring.around import AMOUNTS, TableUnits
from warehouse_crawler.tables.measuring.evidence import NO_NUMBERS, Numbers


class Clue(NamedTuple):
    """What a row or a column says of the unit of its figures."""

    units: tuple[Unit, ...] = ()  # that its labels give, the nearest first
    is_own: bool = False  # whether the nearest label gives one, and not a heading over many
    wording: str = ""  # of the labels that are nearer than any unit; see wording_of
    numbers: Numbers = NO_NUMBERS
    named: Unit | None = None  # that a note states for what the labels name


def clue_of(path: Sequence[Label], table: TableUnits, numbers: Numbers = NO_NUMBERS) -> Clue:
    """Read a path from its nearest label outwards."""
    labels = [label for label in reversed(path) if not label.only_period]
    units = tuple(label.unit for label in labels if label.unit)
    nearer = next((at for at, label in enumerate(labels) if label.unit), len(labels))
    # "Dollars" leaves open whether the table's scale applies, which "Median income" above it tells.
    is_open = units and not units[0].scale and table.kind(units[0]) in AMOUNTS
    wordings = (
        wording_of(each.text, table.language) for each in labels[: None if is_open else nearer]
    )
    named = None if units else table.named_by([label.text for label in labels])
    return Clue(units, bool(units) and not nearer, next(filter(None, wordings), ""), numbers, named)
