"""Read the number that a question sets as a bound: "above 5%", "fewer than 2 million"."""

from __future__ import annotations

from typing import Literal, NamedTuple

from warehouse_crawler.language.asking.subjects import Question
from warehouse_crawler.language.numbers import Convention, read_number
from warehouse_crawler.language.vocabulary import any_of, language_of

Direction = Literal["up", "down"]
_POWERS = (3, 6, 9, 12)


class Threshold(NamedTuple):
    """A bound, the side of it that is asked about, and the question without it."""

    value: float
    direction: Direction
    rest: Question


def threshold_in(question: Question) -> Threshold | None:
    """Read the last bound of a question, unless it is an age."""
    language = language_of(question.draft.code)
    scales = language.keyed({f"scales.{power}": power for power in _POWERS})
    bounds = question.draft.find_all(
        r"(?:(?P<down><below>|<under>|<less> <than>)|<above>|<over>|<more> <than>) (?:<article> )?"
        r"(?P<money>[$€£])?(?P<digits>-?\d(?:[\d.,]| (?=\d{3}))*+)(?<![.,])"
        rf"(?: (?P<scale>{any_of(scales)}))?(?P<percent> ?<units.percent>| ?%)?(?![a-z]| <year>)"
    )
    if not bounds:
        return None
    found = bounds[-1]
    value = read_number(found["digits"], Convention(decimal=language.decimal)).value
    power = scales.get(found["scale"]) if found["scale"] else 0
    if value is None or power is None:
        return None
    rest = question.of_any_unit().strike(
        (found.start(), found.start("money" if found["money"] else "digits")),
        (found.start("digits"), found.end()),
    )
    if found["percent"]:
        rest = Question(rest.draft, rest.dated, "percent")
    return Threshold(value * 10**power, "down" if found["down"] else "up", rest)
