"""What binding gives: the cells that a subject names, or why there are none."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from warehouse_crawler.analysis.observations import Dimensions, Observations, When
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language.areas import Area
from warehouse_crawler.language.plans import Subject

Reason = Literal["no-subject", "other-place", "other-period", "other-unit", "ambiguous"]
Over = Literal["areas", "members", "periods"]


@dataclass(frozen=True)
class Cell:
    """One observation. Only :meth:`record` reads the disk."""

    table: Observations = field(repr=False)
    at: int

    @property
    def id(self) -> str:
        return self.table.id(self.at)

    @property
    def amount(self) -> float:
        return float(self.table.amount[self.at])

    @property
    def value(self) -> float:
        return float(self.table.value[self.at])

    @property
    def scale(self) -> float:
        return float(self.table.scale[self.at])

    @property
    def unit(self) -> str | None:
        return self.table.unit.at(self.at)

    @property
    def unit_kind(self) -> str | None:
        return self.table.unit_kind.at(self.at)

    @property
    def measure(self) -> str | None:
        return self.table.measure.at(self.at)

    @property
    def dimensions(self) -> Dimensions:
        return self.table.dimensions.at(self.at)

    @property
    def area(self) -> Area | None:
        return self.table.area.at(self.at)

    @property
    def when(self) -> When | None:
        return self.table.when.at(self.at)

    @property
    def doubt(self) -> str | None:
        return self.table.doubt.at(self.at)

    def record(self) -> Record:
        """Return the whole figure, with its source."""
        return self.table.records([self.at])[0]


@dataclass(frozen=True)
class Bound:
    """The cell that a subject names, or the cells that make it up.

    No answer may rest on one that has ``rivals``, though a claimed number may choose among them.
    """

    subject: Subject
    language: str
    cells: tuple[Cell, ...]
    split: Literal["periods", "members"] | None = None  # what several cells differ by
    complete: bool = True  # whether they cover what was asked for, each part once
    label: str = ""  # in a line, the area, member or period that this one is for
    ideas: frozenset[str] = frozenset()  # of what is measured, which tell a flow from a stock
    assumed: tuple[str, ...] = ()  # "the latest period, 2023"
    rivals: tuple[Bound, ...] = ()  # they fit as well, and have other amounts
    superseded: tuple[Bound, ...] = ()  # earlier editions with other amounts, the latest first
    excused: float = 0  # words, of the subject or of the table, that the other lacks
    cost: float = 0  # of the fit; the lower, the likelier

    @property
    def cell(self) -> Cell:
        return self.cells[0]

    @property
    def amount(self) -> float:
        """The sum of the cells. Whether a sum makes sense is for the caller to say."""
        return sum(cell.amount for cell in self.cells)


@dataclass(frozen=True)
class Line:
    """The same figure for each area, member or period, without their totals."""

    members: tuple[Bound, ...]
    over: Over
    complete: bool = True  # whether none is missing, and none holds another
    assumed: tuple[str, ...] = ()
    rivals: tuple[Line, ...] = ()  # they fit as well, so only a result that all give will do


@dataclass(frozen=True)
class Unbound:
    """Why a subject names no figure. If it is ambiguous, ``nearest`` has the candidates."""

    reason: Reason
    missing: tuple[str, ...] = ()  # the subject's words that are not accounted for
    nearest: tuple[Cell, ...] = ()
    detail: str = ""  # a sentence, where the reason and the words do not say it all
