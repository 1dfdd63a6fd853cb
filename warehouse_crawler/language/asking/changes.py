"""Read a change between two periods."""

from __future__ import annotations

import re
from dataclasses import replace

from warehouse_crawler.language.asking.bounds import Direction
from warehouse_crawler.language.asking.drafts import STRUCK
from warehouse_crawler.language.asking.subjects import BY_PERCENT, SCALE, THE, Question
from warehouse_crawler.language.asking.whens import ends_of
from warehouse_crawler.language.plans import Plan, When

MOVED = r"(?P<up><rose>|<rose_particle>(?=\W*$))|(?P<down><fell>|<fell_particle>(?=\W*$))|<changed>"
HOW = rf"(?:<how> )?(?:<how_many>(?: {SCALE})?|<how_much>)|^\W*+(?!<how_much>|<how_many>)<how>"
IN_POINTS = "(?:<preposition> )?<points>"
# "Which town lost the most people?" is a change, but "how many days were lost?" is not.
_LOSS = "(?P<up><gained>)|(?P<down><lost>)"
_ASKS_LOSS = rf"(?:<gained>|<lost>) {THE}{STRUCK}|<how_many>.* <auxiliary>.* (?:<gained>|<lost>)"
_IN_PERCENT = (
    rf"<how_fast>|{BY_PERCENT}"
    r"|(?:<during> )?(?:<terms> )?<relative_change>(?: <terms>)?(?! <of>| <point>)"
)


def movement_in(question: Question) -> re.Match[str] | None:
    """Find the word for a change. In "did growth fall?", growth is what changes."""
    found = question.draft.without("<not_moved>").find_all(MOVED)
    is_stretch = question.dated[1:] or any(x.role == "since" for x in question.dated)
    if not found and is_stretch and question.find(_ASKS_LOSS):
        found = question.draft.without(f"<auxiliary> (?:{_LOSS})").find_all(_LOSS)
    return min(
        found, key=lambda x: bool(question.draft[slice(*x.span())].find("<growth>")), default=None
    )


def _ends(question: Question) -> tuple[When | None, When | None] | None:
    """Return the periods from and to which a change goes. None stands for the latest."""
    match question.dated:
        case ():
            return When(back=1), None
        case (only,) if only.when.back or only.role in ("since", "start_from", "against"):
            return only.when, None
        case (only,) if only.when.grain == "span":
            return ends_of(only.when)
        case (only,) if only.role not in ("until", "between"):
            return When(grain=only.when.grain, back=1), only.when
        case (a, b) if not (a.when.back and b.when.back):
            first, last = sorted((a.when, b.when), key=lambda each: each.start or "")
            return first, last
    return None


def change_plan(question: Question, moved: re.Match[str]) -> Plan | None:
    """Read a change, given the word for it."""
    if (ends := _ends(question)) is None:
        return None
    start, end = moved.span()
    is_relative = question.draft[start:end].find("<growth>") or question.find(_IN_PERCENT)
    if rate := question.draft[:start].find("<rate> <of> ?$"):
        start, is_relative = rate.start(), rate
    elif rate := question.draft[end:].find("^ <rate>"):
        end, is_relative = end + rate.end(), rate
    direction: Direction | None = None
    if either := question.draft[end:].find("^ <or> (?:<rose>|<fell>)"):
        end += either.end()
    elif moved.lastgroup in ("up", "down"):
        direction = "up" if moved.lastgroup == "up" else "down"
    rest = question.undated().strike((start, end)).without(IN_POINTS).without(_IN_PERCENT)
    rest = rest.without(HOW).without(rf"<parted_verb>|<how>(?=\W*$)|(?:<during> )?{THE}<absolute>")
    subject = rest.of_any_unit().subject()
    return Plan(
        "relative-change" if is_relative and not question.find("<points>") else "change",
        tuple(replace(subject, when=each) for each in ends),
        question.draft.code,
        direction=direction,
    )
