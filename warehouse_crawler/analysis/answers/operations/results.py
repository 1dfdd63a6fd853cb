"""What an operation gives, and how its working is written."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass

from warehouse_crawler.analysis.answers.binding import Bound, Cell, Reason, Unbound
from warehouse_crawler.analysis.answers.binding.labels import STEP
from warehouse_crawler.core.text import shorten
from warehouse_crawler.language.plans import Operation

NEAREST = 5  # figures shown beside a refusal
LONGEST_FACET = 100  # characters of a title or a label in a sentence; the evidence has it whole
SAME = 0.005  # two results within half a percent of each other are one answer


@dataclass(frozen=True)
class Result:
    """The outcome of an operation. No answer may rest on one that has ``rivals``."""

    operation: Operation
    value: float | str | bool
    working: str
    operands: tuple[Bound, ...]  # those that decide it come first
    amount: float  # the number behind the value: a winner's figure, a comparison's difference
    unit: str | None = None  # of the amount
    unit_kind: str | None = None
    step: float = 0  # the rounding of the cells leaves the amount within half of this
    notes: tuple[str, ...] = ()  # what the operation assumed
    rivals: tuple[Result, ...] = ()  # from bindings that fit as well, with other values
    superseded: tuple[Result, ...] = ()  # from earlier editions, with other values

    @property
    def cells(self) -> tuple[Cell, ...]:
        return tuple(dict.fromkeys(cell for bound in self.operands for cell in bound.cells))

    @property
    def assumed(self) -> tuple[str, ...]:
        said = (each for bound in self.operands for each in bound.assumed)
        return tuple(dict.fromkeys((*said, *self.notes)))

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (cell.doubt for cell in self.cells))))

    def agrees_with(self, other: Result) -> bool:
        if isinstance(self.value, str | bool) or isinstance(other.value, str | bool):
            return self.value == other.value
        return math.isclose(self.value, other.value, rel_tol=SAME)


class RefusalError(Exception):
    """Ends an operation that cannot be done. ``evaluate`` returns its ``unbound``."""

    def __init__(self, unbound: Unbound) -> None:
        self.unbound = unbound


def refusal(reason: Reason, detail: str, cells: Iterable[Cell] = ()) -> RefusalError:
    return RefusalError(Unbound(reason, (), tuple(dict.fromkeys(cells))[:NEAREST], detail))


def tidy(value: float) -> float:
    """Drop the noise of binary fractions."""
    return float(f"{value:.12g}") + 0.0


def facets(cell: Cell) -> list[str]:
    """List what a cell is about: its measure, each step to its members, its area and period."""
    steps = (step for _, member in cell.dimensions for step in member.split(STEP))
    said = (cell.measure, *steps, cell.area and cell.area.name, cell.when and cell.when.period)
    return list(dict.fromkeys(each for each in said if each))


def shared_facets(cells: Iterable[Cell]) -> list[str]:
    first, *others = map(facets, cells)
    return [each for each in first if all(each in other for other in others)]


def listed(said: Iterable[str]) -> str:
    return ", ".join(map(_shortened, said))


def _shortened(facet: str) -> str:
    """Keep the end whole, since that is what tells a label from those beside it."""
    half = LONGEST_FACET // 2
    end = facet.rfind(STEP) if STEP in facet else max(0, len(facet) - half)
    return shorten(facet[:end], max(half, LONGEST_FACET - len(facet[end:]))) + facet[end:]


def about(bound: Bound, known: Container[str] = ()) -> str:
    """Say what a bound figure is about in the table's words, but for those that are *known*."""
    said = [each for each in shared_facets(bound.cells) if each not in known]
    if bound.split == "periods" and (dated := sorted(c.when for c in bound.cells if c.when)):
        said.append(f"{dated[0].period} to {dated[-1].period}")
    return listed(said) or bound.subject.words
