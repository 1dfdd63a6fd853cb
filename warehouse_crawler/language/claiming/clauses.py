"""Cut a sentence into one clause for each number that it claims, and say what role each has."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from warehouse_crawler.language.ages import find_age
from warehouse_crawler.language.asking.drafts import GAP, Draft
from warehouse_crawler.language.asking.whens import Dated, find_whens
from warehouse_crawler.language.periods import is_year
from warehouse_crawler.language.plans import When
from warehouse_crawler.language.quantities import Claimed, Number, Quantity, numbers_in
from warehouse_crawler.language.vocabulary import language_of

Direction = Literal["up", "down"]
Role = Literal["level", "by", "from", "to"]

MOVE = "(?:<claims.rose>|<claims.fell>|<claims.passed>)"
YEAR_BEFORE = When(back=1, grain="year")
EMPTY = "<claims.empty>(?! <of>)"
EACH = "(?:<per>|<claims.each>) (?:<day>|<week>|<month>)"
_HOW_OFTEN = rf"^ (?:\w+ \w+ )?{EACH}"  # "3 times a week" is no factor
_LEAD = "(?:<claims.to>|<claims.from>|<claims.by>)"
_IN_A_PHRASE = "<preposition> $"  # "grants to 33 colleges", but not "rose to 33"
_ENDS_A_PHRASE = f"{MOVE}|<claims.contrast> $"
# Where one clause may end and the next begin, the surest first.
_CUTS = (
    r";|,? <claims.contrast>|,? (?=<claims.including>)",
    r", <claims.joins>",
    r",(?= )|\((?![^)]*\))| - |:",
    r" <claims.joins>",
    rf"(?=(?:{MOVE} )?{_LEAD} ?$)",
)


@dataclass(frozen=True)
class Clause:
    """The words on each side of a claimed number, with their periods struck out."""

    text: str
    before: Draft
    after: Draft
    quantity: Quantity | None = None
    dated: tuple[Dated, ...] = ()  # their spans count from the start of the clause
    at: int = 0  # and so does this, the place of the number
    role: Role = "level"
    direction: Direction | None = None
    verb: str = ""  # that gave the direction
    negated: bool = False


def clauses_of(sentence: Draft) -> list[Clause]:
    """Return no clause if the sentence claims no number."""
    numbers = _claimed(sentence)
    edges = [0, *(at for pair in pairwise(numbers) for at in _cut(sentence, *pair) or ()), None]
    clauses = [
        _clause(sentence[start:end], number, start or 0)
        for number, start, end in zip(numbers, edges[::2], edges[1::2], strict=False)
    ]
    read: list[Clause] = []
    for at, clause in enumerate(clauses):
        following = clauses[at + 1] if at + 1 < len(clauses) else None
        read.append(_with_role(clause, read[-1] if read else None, following))
    return read


def dates_in(draft: Draft) -> tuple[Dated, ...]:
    """Find the periods, and mark those that a change is set against: "up 5% on 2019"."""
    return tuple(
        replace(each, role="against")
        if (each.when.grain != "day" and draft[slice(*each.span)].find("^<claims.on>"))
        or draft[: each.span[0]].find("(?:<than>|<as>) ?$")
        else each
        for each in find_whens(draft)
    )


def move_in(draft: Draft) -> tuple[tuple[int, int], Direction | None] | None:
    """Find the last word for a rise or a fall that is no noun of the subject: "the rise in"."""
    rest = draft.without("<claims.not_moved>")
    rest = rest.without(rf"<article> ?{MOVE} <preposition> ?(?=\w)")
    for found in rest.find_all(MOVE)[-1:]:
        word = draft[slice(*found.span())]
        is_up, is_down = word.find("<claims.rose>"), word.find("<claims.fell>")
        return found.span(), "down" if is_down else "up" if is_up else None
    return None


def _claimed(sentence: Draft) -> list[Number]:
    """Leave out the numbers that describe a subject, as in "the poorest 10% own 2%"."""
    dates = [range(*each.span) for each in find_whens(sentence)]
    numbers = numbers_in(sentence.text, language_of(sentence.code))
    undated = [
        x for x in numbers if x.rating is Claimed.SURELY or not any(x.start in y for y in dates)
    ]
    numbers = (
        undated if undated or len(dates) < 2 else [x for x in numbers if is_year(x.quantity.text)]
    )
    age = find_age(sentence.text)
    best = max((each.rating for each in numbers), default=Claimed.NEVER)
    kept: list[Number] = []
    for number in numbers:
        before = sentence[: number.start]
        describes = _is_named(before) or (age and age.start < number.end <= age.end)
        describes = describes or (before.find(_IN_A_PHRASE) and not before.find(_ENDS_A_PHRASE))
        if number.quantity.times and sentence[number.end :].find(_HOW_OFTEN):
            continue
        if number.rating < best and (number.rating < Claimed.MAYBE or describes):
            continue
        if kept and (both := _range(sentence, kept[-1], number)):
            kept[-1] = both
        elif not kept or _cut(sentence, kept[-1], number):
            kept.append(number)
        elif _standing(sentence, number) > _standing(sentence, kept[-1]):
            kept[-1] = number
    return kept


def _standing(sentence: Draft, number: Number) -> tuple[bool, Claimed, bool]:
    """Of two numbers in one clause, one that has an article or bounds a class is not claimed."""
    is_bound = number.quantity.bound in ("more-than", "less-than")
    opens = not sentence[: number.start].find(r"\w")
    return not _is_named(sentence[: number.start]), number.rating, opens or not is_bound


def _is_named(before: Draft) -> bool:
    return bool(before.find(r"(?:<claims.articles>|'s) (?:[a-z]+ )?$"))


def _range(sentence: Draft, low: Number, high: Number) -> Number | None:
    """Read "between 5 and 6 million" as one number, with the range for its precision."""
    lead = sentence[: low.start].find("<claims.between> $")
    if not lead or not sentence[low.end : high.start].find("^ <and> (?:<article> )?$"):
        return None
    least, most = low.quantity.value, high.quantity.value
    if least < most / 1000:  # the scale is said once for both
        least *= 1000 ** ((len(str(int(most))) - 1) // 3)
    text = sentence.text[lead.start() : high.end]
    middle = replace(high.quantity, text=text, value=(least + most) / 2, step=abs(most - least))
    return Number(lead.start(), high.end, middle) if least < most else None


def _cut(sentence: Draft, first: Number, second: Number) -> tuple[int, int] | None:
    """Return where the first number's clause ends, and where the second's begins."""
    gap = sentence[first.end : second.start]
    dates = [each.span for each in find_whens(gap)]
    for template in _CUTS:
        for found in reversed(gap.find_all(template)):
            if not any(start < found.start() < end for start, end in dates):
                return first.end + found.start(), first.end + found.end()
    return None


def _clause(draft: Draft, number: Number, offset: int) -> Clause:
    start, end = number.start - offset, number.end - offset
    dated = dates_in(draft.strike((start, end)))
    rest = draft.strike(*(each.span for each in dated))
    after = Draft.of(f" {number.counted}", draft.code) if number.counted else rest[:0]
    after = Draft(after.text + rest.text[end:], after.plain + rest.plain[end:], draft.code)
    if number.quantity.currency:
        after = after.without(r"^ ?(?:<of> ?)?(?:<units.currency>|[€$£])")
    before = rest[:start].without(EMPTY)
    after = after.without(EMPTY)
    return Clause(draft.text.strip(" ,.;)"), before, after, number.quantity, dated, start)


def _with_role(clause: Clause, previous: Clause | None, following: Clause | None) -> Clause:
    """Tell a level from a change, and strike the words that say which it is."""
    before, after = clause.before, clause.after
    early, late = move_in(before), move_in(after)
    span, direction = early or late or ((0, 0), previous.direction if previous else None)
    moves = bool(early or late or (previous and previous.role != "level"))

    def led(key: str, each: Clause = clause) -> bool:
        return bool(each.before.find(rf"<claims.{key}>{GAP}$"))

    is_linked = before.find(rf"<auxiliary> {_LEAD}{GAP}$")  # "était de 5 %"
    goes_on = bool(following and led("to", following) and _is_like(clause, following))
    between = before[span[1] :] if early else after[: span[0]]
    is_beside = (early or late) and between.find(rf"^{GAP}(?:<article>{GAP})?$")  # "up 5%"
    role: Role = "level"
    if led("from") and (goes_on or (moves and not led("by"))):
        role = "from"
    elif led("to") and moves:
        role = "to"
    elif (moves and led("by") and not is_linked) or is_beside:
        role = "by"
    elif previous and previous.role == "by" and not before.find("<claims.copula>"):
        role = "by" if _is_like(clause, previous) and not (early or late) else role
    verb = ""
    if role != "level":
        verb = (before if early else after).text[slice(*span)]
        before, after = (before.strike(span), after) if early else (before, after.strike(span))
        before = before.without(rf"{_LEAD}{GAP}$")
    dated = clause.dated
    if role == "by" and any(each.find("<claims.in_a_year>") for each in (before, after)):
        before, after = (each.without("<claims.in_a_year>") for each in (before, after))
        dated += (Dated(YEAR_BEFORE, (0, 0), "against"),)
    negation = before.find(rf"<claims.negation>{GAP}(?:<preposition>{GAP})?$")
    return replace(
        clause,
        before=before.strike(negation.span()) if negation else before,
        after=after,
        dated=dated,
        role=role,
        direction=direction if role != "level" else None,
        verb=verb,
        negated=bool(negation),
    )


def _is_like(one: Clause, other: Clause) -> bool:
    assert one.quantity and other.quantity
    return one.quantity.percent == other.quantity.percent
