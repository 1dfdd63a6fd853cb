"""Read a clause that sets a figure above or below others: comparisons, superlatives, records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.areas.names import kinds_in
from warehouse_crawler.language.asking.drafts import GAP, STRUCK, Draft
from warehouse_crawler.language.asking.pairs import read_pair
from warehouse_crawler.language.asking.subjects import Question
from warehouse_crawler.language.asking.whens import nth_of, place_before
from warehouse_crawler.language.claiming.clauses import Clause, Direction
from warehouse_crawler.language.claiming.ellipsis import Times, content_of, joined, places_in
from warehouse_crawler.language.claiming.figures import Reading
from warehouse_crawler.language.ideas import Term, ideas_in
from warehouse_crawler.language.plans import Assertion, Operation, Plan, Subject, When
from warehouse_crawler.language.vocabulary import language_of

_DEGREE = "(?:(?P<down><claims.lower>|<less>)|<claims.higher>|<more>|<claims.alike>)"
_BEYOND = "(?:(?P<down><below>)|<above>)"
_OTHER_SIDE = r"(?:<than>|<as>|<against>)(?! ?[$€£]?\d)"
_RECORD = "(?:<article> )?(?:(?P<down><claims.record_low>)|<claims.record_high>)(?: <of>)?"


def comparisons(clause: Clause, times: Times) -> list[Reading] | None:
    """Read "A was higher than B", by so much if there is a number. None if it compares nothing."""
    if not (sides := _sides(clause)):
        return None
    left, right, direction = sides
    code, quantity = left.code, clause.quantity
    negation = None if quantity else left.find(f"<claims.negation>{GAP}$")
    left = left.strike(negation.span()) if negation else left
    if not (quantity or negation) and (top := _above_all(left, right, direction, times.now)):
        return [(top,)]
    first, second = times.now, times.then or times.now
    if len(clause.dated) == 2 and not any(x.role == "against" for x in clause.dated[:1]):
        first, second = (each.when for each in clause.dated)
    pairs = [(Subject(left.words),) * 2] if first != second else []
    if right.find("<average>") and not places_in(right):
        pairs = [(Subject(left.words), Subject(joined(left, right).words))]
    elif content_of(right):
        # A name that opens a text would be taken for a word with the capital of any first word.
        opens = [any(not x[:start].words for start, _ in places_in(x)) for x in (left, right)]
        one, other = (
            ", " * is_name + each.text.replace(STRUCK, " ")
            for each, is_name in zip((left, right), opens, strict=True)
        )
        pairs = list(read_pair(Question.of(one, code).of_any_unit(), Question.of(other, code)))
    readings: list[Reading] = []
    for a, b in pairs:
        subjects = replace(a, when=first), replace(b, when=second)
        plan = Plan("difference", subjects, code, direction=direction)
        negative = bool(quantity and not quantity.times and direction == "down")
        claim = Assertion(plan, quantity, negative=negative, negated=bool(negation))
        readings += _by_how_much(claim)
    return readings


def _above_all(left: Draft, right: Draft, way: Direction, when: When | None) -> Assertion | None:
    """Read "A had more than any other state", and "no state had more than A"."""
    others = right.find("<any_other>")
    found = others or left.find(r"^\W*(?:<preposition> )?<no_other>")
    side, rest = (right, left) if others else (left, right)
    kinds = [x for x in content_of(side) + _kinds(side) if found and x.start >= found.end()]
    names = places_in(rest)
    if not found or not kinds or not names:
        return None
    kind, name = min(kinds, key=lambda each: each.start), names[0]
    words = joined(rest.strike(name), side.strike(found.span(), kind.span)).words
    plan = Plan("extreme", (Subject(words, when),), left.code, kind.text, direction=way)
    return Assertion(replace(plan, wants="label"), winner=rest.text[slice(*name)])


def _kinds(draft: Draft) -> list[Term]:
    return [x for x in ideas_in(draft.text, language_of(draft.code)) if kinds_in(x.text)]


def _sides(clause: Clause) -> tuple[Draft, Draft, Direction] | None:
    """Part a clause into what is compared, and what it is compared with."""
    draft, quantity = joined(clause.before, clause.after), clause.quantity
    start = len(clause.before.text) if quantity else 0
    degree, beyond = draft.find(_DEGREE, start), draft.find(rf"{_BEYOND}(?! ?\d)", start)
    than = draft.find(_OTHER_SIDE, degree.end() if degree else start)
    is_factor = bool(quantity and quantity.times)

    def follows(word: re.Match[str]) -> bool:
        """In "5% earn more than men" and "5% are below it", the number sizes no difference."""
        between = draft[start : word.start()]
        return not quantity or is_factor or not (content_of(between) or between.find("<auxiliary>"))

    if degree and than and follows(degree):
        left = draft[: than.start()].strike(degree.span())
        return left, draft[than.end() :], "down" if degree["down"] else "up"
    is_count = quantity and not (quantity.percent or is_factor)  # "2 million below the line"
    if beyond and follows(beyond) and not is_count:
        return draft[: beyond.start()], draft[beyond.end() :], "down" if beyond["down"] else "up"
    # With no comparative: "up 5% compared with the average", "twice that of Wales".
    lead = draft.find("<against>", start) if is_factor or clause.role == "by" else None
    if is_factor and not lead:
        lead = than
        if not lead and clause.after.find(f"^{GAP}(?:<article>|<of>|<that>)"):
            lead = draft.find(GAP, start)
    if lead and content_of(draft[lead.end() :]):
        return draft[: lead.start()], draft[lead.end() :], clause.direction or "up"
    return None


def _by_how_much(claim: Assertion) -> Iterator[Reading]:
    quantity, (a, b) = claim.quantity, claim.plan.subjects

    def read(operation: Operation, *subjects: Subject) -> Assertion:
        return replace(claim, plan=replace(claim.plan, operation=operation, subjects=subjects))

    if quantity and quantity.times:
        ratio = read("ratio", b, a) if claim.plan.direction == "down" else read("ratio", a, b)
        yield (ratio,)
        # "Three times higher" is also said of four times as high.
        more = replace(quantity, value=quantity.value + 1)
        if quantity.text[0].isdigit() and quantity.value > 1:
            yield (replace(ratio, quantity=more, tentative=True),)
    elif quantity and quantity.percent and not quantity.points:
        yield (read("relative-change", b, a),)
        yield (replace(claim, tentative=True),)
    else:
        yield (claim,)


def superlative(draft: Draft, when: When | None) -> Assertion | None:
    """Read "Texas had the most arrests of any state" as the answer to "which had the most?"."""
    degree = draft.find("(?P<down><least>)|<most>")
    verb = degree and draft[: degree.start()].find("<claims.copula>|<claims.recorded>")
    if not degree or not verb or not content_of(name := draft[: verb.start()]):
        return None
    place, start = place_before(draft, degree.span())
    if draft[verb.end() : start].find(r"<claims.one_of>|<ordinals>|<claims.negation>|\d"):
        return None
    rest = draft.strike((0, verb.end()), (start, degree.end()))
    among = rest.find(r"<among> (?:<article> ?)?")
    terms = [x for x in ideas_in(rest.text, language_of(draft.code)) if x.weight != "stop"]
    # What is ranked: a kind of place that is named, the noun after "of any", or the name's kind.
    nouns = [x for x in terms if kinds_in(x.text)]
    nouns = nouns or [x for x in terms if among and x.start >= among.end()]
    kinds = [x.areas[0].kind for x in areas_in(name.text, language_of(draft.code))]
    if not nouns and not kinds:
        return None
    if nouns:
        rest = rest.strike(nouns[0].span, among.span() if among else (0, 0))
    plan = Plan(
        "extreme",
        (Subject(rest.words, when),),
        draft.code,
        over=nouns[0].text if nouns else str(kinds[0]),
        direction="down" if degree["down"] else "up",
        wants="label",
        place=place,
    )
    return Assertion(plan, winner=name.words, tentative=not nouns)


def ranking(draft: Draft, when: When | None) -> Assertion | None:
    """Read "Chile ranked 12th for wages". It may count from either end, so cannot contradict."""
    found = draft.find(r"<rank> (<ordinals>|\d+<periods.endings>)")
    names = places_in(draft[: found.start()], guess=False) if found else []
    if not found or len(names) != 1:
        return None
    name, place = draft.text[slice(*names[0])], nth_of(found[1], draft.code)
    kinds = [x.areas[0].kind for x in areas_in(name, language_of(draft.code))]
    subject = Subject(draft.strike(names[0], found.span()).words, when)
    plan = Plan("extreme", (subject,), draft.code, str(kinds[0]) if kinds else "area", place=place)
    return Assertion(replace(plan, direction="up", wants="label"), winner=name, tentative=True)


def without_record(clause: Clause) -> tuple[Clause, Direction | None]:
    """Strike "a record high" from a clause, and say which way it goes."""
    found = clause.before.find(_RECORD) or clause.after.find(_RECORD)
    if not found:
        return clause, None
    before, after = clause.before.without(_RECORD), clause.after.without(_RECORD)
    return replace(clause, before=before, after=after), "down" if found["down"] else "up"
