"""What the labels and the numbers of one row or column say of its unit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from warehouse_crawler.language.units import Unit, has_scale_word, is_mistakable, is_unit
from warehouse_crawler.language.wording import wording_of
from warehouse_crawler.language.words import plain
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.measuring.around import AMOUNTS, TableUnits
from warehouse_crawler.tables.measuring.evidence import NO_NUMBERS, Numbers

_CLASS = (
    r"(?:<numbers.bound_before> |[<>] ?)\d|\d[\d ,.]* ?(?:[-–]|<periods.to>|<numbers.bound_after>)"
)


class Clue(NamedTuple):
    """What a row or a column says of the unit of its figures."""

    units: tuple[Unit, ...] = ()  # that its labels give, the nearest first
    is_own: bool = False  # whether the nearest label gives one, and not a heading over many
    wording: str = ""  # of the labels that are nearer than any unit; see wording_of
    numbers: Numbers = NO_NUMBERS
    named: Unit | None = None  # that a note states for what the labels name
    unused: str = ""  # a label that has a word for a scale, which was not read as one
    names_things: bool = False  # the nearest label is only a word for what is counted: "Employees"


def clue_of(path: Sequence[Label], table: TableUnits, numbers: Numbers = NO_NUMBERS) -> Clue:
    """Read a path from its nearest label outwards."""
    labels = [
        each._replace(unit=table.of_footnotes(each.marks)) if each.marks and not each.unit else each
        for each in reversed(path)
        if not each.only_period
    ]
    if labels and table.units and table.language.pattern(_CLASS).match(plain(labels[0].text)):
        labels = [_without_class_unit(label, table) for label in labels]
    units = tuple(label.unit for label in labels if label.unit)
    nearer = next((at for at, label in enumerate(labels) if label.unit), len(labels))
    # "Dollars" leaves open whether the table's scale applies, which "Median income" above it tells.
    is_open = units and not units[0].scale and table.kind(units[0]) in AMOUNTS
    wordings = (
        wording_of(each.text, table.language) for each in labels[: None if is_open else nearer]
    )
    named = None if units else table.named_by([label.text for label in labels])
    wording = next(filter(None, wordings), "")
    unused = (
        text
        for text in (label.text for label in labels if " " in label.text or "(" in label.text)
        if has_scale_word(text, table.language) and not is_mistakable(text, table.language)
    )
    things = any(table.language.equals("units.people", plain(each.text)) for each in labels[:1])
    is_own = bool(units) and not nearer
    return Clue(units, is_own, wording, numbers, named, next(unused, ""), things)


def _without_class_unit(label: Label, table: TableUnits) -> Label:
    """Over "15 to 24", the heading "Age (years)" gives the class's unit, not the figure's."""
    unit = label.unit
    is_of_class = (
        unit and label.text and not unit.scale and table.kind(unit) in ("other", "currency")
    )
    return (
        label._replace(unit=None)
        if is_of_class and not is_unit(label.text, table.language)
        else label
    )
