"""How well a figure fits a request, and which leftover words may be excused."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from warehouse_crawler.analysis.answers.binding.labels import Label
from warehouse_crawler.analysis.answers.binding.profiles import Member
from warehouse_crawler.analysis.answers.binding.request import (
    Need,
    Request,
)
from warehouse_crawler.language.ideas import clash

# Costs. Two figures whose costs differ by less than `choosing.MARGIN` fit equally well.
GAP = 1.5  # a word of the subject, or a narrowing of the figure, that is excused
PARTLY = 0.5  # a member that is named by only some of its words, whichever they are
INDIRECT = 0.3  # a word found by its kin; a rate or a mean that was not asked for
FAINT = 0.1  # a word found only in the title; a heading that was not named
TRACE = 0.02  # for each other word, which orders equals
# A short subject has no word to spare. One that fits in more words than these could hardly be
# about something else, and each further word excuses a loose one on either side.
WITHOUT_SLACK = 2
MOST_FROM_MEMBER = 2  # words that count so: a long name is still one thing
LOOSE, TOPICAL, NARROWING = 1, 2, 3  # how much of that slack a word of the subject takes


@dataclass
class Fit:
    """How a member, or a whole description, stands to a request."""

    cost: float = 0.0
    met: frozenset[Need] = frozenset()
    gaps: tuple[str, ...] = ()  # what narrows the figure, and a long subject may leave unsaid
    head: str = ""  # the gap that alone tells the table from others in its file
    setting: tuple[str, ...] = ()  # other topics that hold for the whole table
    against: tuple[str, ...] = ()  # what no subject may leave unsaid
    assumed: tuple[str, ...] = ()
    age: Literal["", "same", "part"] = ""
    unnamed: tuple[Member, ...] = ()  # members that are neither asked for nor totals
    implied: tuple[Member, ...] = ()  # members that follow from the rest, and need no naming
    defaults: tuple[Member, ...] = ()  # unnamed members that may be taken if all words are found
    missing: frozenset[Need] = frozenset()
    elsewhere: frozenset[Need] = frozenset()  # what other members name outright
    slack: int = 0
    is_partly: bool = False  # whether it says more than the request, and not only in its title
    other_unit: bool = False
    labels: tuple[Label, ...] = field(default=(), repr=False)

    def add(self, other: Fit) -> None:
        self.cost += other.cost
        self.met |= other.met
        self.gaps += other.gaps
        self.setting += other.setting
        self.against += other.against
        self.assumed += other.assumed
        self.is_partly |= other.is_partly
        self.age = other.age or self.age
        self.unnamed += other.unnamed
        self.labels += other.labels


def excuses(request: Request, fit: Fit, missing: frozenset[Need], more: int = 0) -> int | None:
    """Return how many words must be excused for a fit to stand, or None if they cannot be."""
    others = len(fit.gaps) + more
    if others > fit.slack or missing & fit.elsewhere:
        return None
    if not missing:
        return others
    held = frozenset().union(*(label.ideas for label in fit.labels))
    if any(need.is_firm or clash(need.idea, held - request.ideas) for need in missing):
        return None
    weights = {need.term: _weight(request, need, fit.met) for need in missing}
    # With words left over on both sides, one may have been put in the other's place.
    swapped = TOPICAL * (fit.is_partly and any(weights.values()))
    # Each further word that fits makes a chance likeness less likely than the one before did.
    room = fit.slack + max(0, fit.slack - 1)
    return len(weights) + others if sum(weights.values()) + others + swapped <= room else None


def _weight(request: Request, need: Need, met: frozenset[Need]) -> int:
    """Return how much slack a missing word takes: the more, the likelier it changes the figure."""
    if need.role == "setting":
        return 0 if met & request.content else TOPICAL
    if need.role == "verb" and request.links(need.term, met):
        return 0
    if need.role == "class":
        return LOOSE
    if need.role == "name" or request.narrows(need.term, met):
        return NARROWING
    return TOPICAL if need.idea else LOOSE
