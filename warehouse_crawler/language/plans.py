"""What a question asks for, and what a sentence asserts, as plain values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from warehouse_crawler.language.quantities import Quantity

Operation = Literal[
    "lookup", "change", "relative-change", "difference", "ratio", "share", "sum", "mean",
    "extreme", "rank", "count", "comparison",
]  # fmt: skip
Grain = Literal["day", "week", "month", "quarter", "half", "year", "span"]


@dataclass(frozen=True)
class When:
    """A period as a person says it. With no dates, it is counted back from another period."""

    text: str = ""
    period: str | None = None  # as in a figure: 2020-W16
    start: str | None = None  # ISO dates, both included
    end: str | None = None
    grain: Grain | None = None
    edge: Literal["start", "middle", "end"] | None = None  # "late 2023" is its last period
    running: bool = False  # "up to 20 June" asks for a running total
    back: int = 0  # in grains: "a year earlier" is 1


@dataclass(frozen=True)
class Subject:
    """One figure that is asked for, or a line of them.

    A place that a sentence names stays among its ``words``, since only a table can tell whether
    it is the area or a member. A program that knows may give ``area`` and ``dimensions``.
    """

    words: str
    when: When | None = None  # default: the latest
    unit_kind: str | None = None
    area: str | None = None  # an id or a name
    dimensions: Mapping[str, str] = field(default_factory=dict)
    instead: bool = False  # a piece of a sentence; a table tells which words all subjects share


@dataclass(frozen=True)
class Plan:
    """An operation on one or more subjects.

    A change goes from the first subject to the second. A difference, ratio, share or comparison
    sets the first against the second; a share with one subject is of that subject's total.
    """

    operation: Operation
    subjects: tuple[Subject, ...]
    language: str = "en"
    over: str = ""  # what varies in an extreme, rank, count, sum or mean: "state", "week"
    options: tuple[str, ...] = ()  # the name of each subject, for "which, A or B?"
    direction: Literal["up", "down"] | None = None  # highest, more, rose; or their opposites
    of: Operation = "lookup"  # what is ranked: "grew fastest" is an extreme of relative changes
    wants: Literal["amount", "label", "truth"] = "amount"
    place: int = 1  # of an extreme: the "second highest" is 2
    threshold: float | None = None  # "how many were above 5%?"


@dataclass(frozen=True)
class Assertion:
    """A plan, and the result that a sentence claims for it.

    With no ``quantity`` and no ``winner``, the claim is that the result lies in the plan's
    direction; for an extreme, that no earlier period of the subject's series lies further.
    """

    plan: Plan
    quantity: Quantity | None = None
    winner: str = ""  # the name that an extreme is said to give
    negative: bool = False  # the quantity is the size of a fall, a shortfall or a deficit
    earlier: bool = False  # the quantity is not the change, but the figure that it starts from
    negated: bool = False
    tentative: bool = False  # a guess at what was meant, which may support but never contradict
