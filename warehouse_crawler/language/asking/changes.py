"""Read a change between two periods."""

from __future__ import annotations

import re
from dataclasses import replace

from warehouse_crawler.language.asking.subjects import ASKS_PERCENT, THE, Question
from warehouse_crawler.language.asking.whens import ends_of
from warehouse_crawler.language.plans import Operation, Plan, When

MOVED = "(?P<up><rose>)|(?P<down><fell>)|<changed>"
HOW = r"(?:<how> )?(?:<how_much>|<how_many>)|^\W*<how>"
IN_POINTS = "(?:<preposition> )?<points>"
_IN_PERCENT = rf"{ASKS_PERCENT}|(?:<during> )?(?:<terms> )?<relative_change>(?: <terms>)?"


def movement_in(question: Question) -> re.Match[str] | None:
    """Find the word for a change. In "did growth fall?", growth is what changes."""
    found = question.draft.find_all(MOVED)
    return min(
        found, key=lambda x: bool(question.draft[slice(*x.span())].find("<growth>")), default=None
    )


def _ends(question: Question) -> tuple[When | None, When | None] | None:
    """Return the periods from and to which a change goes. None stands for the latest."""
    match question.dated:
        case ():
            return When(back=1), None
        case (only,) if only.when.back or only.role in ("since", "against"):
            return only.when, None
        case (only,) if only.when.grain == "span":
            return ends_of(only.when)
        case (only,):
            return When(grain=only.when.grain, back=1), only.when
        case (a, b) if not (a.when.back and b.when.back):
            first, last = sorted((a.when, b.when), key=lambda each: each.start or "")
            return first, last
    return None


def change_plan(question: Question, moved: re.Match[str]) -> Plan | None:
    """Read a change, given the word for it."""
    if (ends := _ends(question)) is None:
        return None
    word = question.draft[slice(*moved.span())]
    rate = question.find(rf"<rate> (?:<of> ?)?{re.escape(moved[0])}|{re.escape(moved[0])} <rate>")
    is_relative = (
        rate
        or word.find("<growth>")
        or question.find(_IN_PERCENT + "(?! <of>| <point>)")
        or question.find(ASKS_PERCENT)
    )
    operation: Operation = (
        "relative-change" if is_relative and not question.find("<points>") else "change"
    )
    rest = question.undated().strike((rate or moved).span()).without(IN_POINTS)
    rest = rest.without(rf"{ASKS_PERCENT}|(?:{_IN_PERCENT})(?! <of>)").without(HOW)
    subject = (
        rest.without(rf"<how>(?=[\W]*$)|(?:<during> )?{THE}<absolute>").of_any_unit().subject()
    )
    groups = moved.groupdict()
    return Plan(
        operation,
        tuple(replace(subject, when=each) for each in ends),
        question.draft.code,
        direction="up" if groups.get("up") else "down" if groups.get("down") else None,
    )
