"""Read a clause that gives a level, a share or a change as the assertions that it may make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from warehouse_crawler.language.asking.arithmetic import read_parts
from warehouse_crawler.language.asking.drafts import GAP, Draft
from warehouse_crawler.language.asking.subjects import Question
from warehouse_crawler.language.claiming.clauses import EACH, MOVE, YEAR_BEFORE, Clause, Direction
from warehouse_crawler.language.claiming.ellipsis import Times, content_of, joined, places_in
from warehouse_crawler.language.plans import Assertion, Operation, Plan, Subject, When
from warehouse_crawler.language.vocabulary import FALLBACK, split_phrases, written

Reading = tuple[Assertion, ...]  # all of these must hold


def tentatively(reading: Reading) -> Reading:
    return tuple(replace(each, tentative=True) for each in reading)


def levels(clause: Clause, times: Times) -> Iterator[Reading]:
    """Read a number as a published figure, and a percentage also as a share to be worked out."""
    draft, quantity = joined(clause.before, clause.after), clause.quantity
    assert quantity
    subject = Subject(draft.words, times.now, _unit_kind(clause))
    negative = bool(draft.find("<claims.deficit>")) and quantity.value > 0
    if clause.role == "level" and times.then and draft.find("<together>"):
        added = replace(subject, words=draft.without("<together>").words)
        parts = tuple(replace(added, when=each.when) for each in clause.dated)
        if len(parts) > 1 and clause.dated[-1].role == "and":
            yield (Assertion(Plan("sum", parts, draft.code), quantity),)
            return
    if clause.role == "from" or (clause.role == "level" and times.then):
        if times.then and times.then.start:
            subject = replace(subject, when=times.then)
        else:
            plan = Plan("change", _ends(subject, times), draft.code)
            yield (Assertion(plan, quantity, earlier=True, tentative=not times.then),)
            return
    # Neither "300 a day" nor "300 since 2010" need be the sum of the periods that a table has.
    is_open = bool(draft.find(EACH) or (subject.when and not subject.when.end))
    plan = Plan("lookup", (subject,), draft.code)
    level = Assertion(plan, quantity, negative=negative, tentative=is_open)
    if clause.role == "to" and clause.direction:
        for moved in moves(subject, times, clause.direction, draft.code):
            yield level, *moved
        return
    if draft.find("<combined>"):
        level = replace(level, plan=_lookup(subject, draft.without("<combined>")))
    yield (level,)
    if not quantity.percent:
        yield from _sums(level, draft)
    if subject.unit_kind == "count":
        other = replace(level.plan, subjects=(replace(subject, unit_kind=None),))
        yield (replace(level, plan=other, tentative=True),)
    if quantity.percent and not quantity.points:
        part = replace(subject, unit_kind=None)
        if whole := _whole(clause):
            shares = part, replace(part, words=whole)
            yield (replace(level, plan=Plan("share", shares, draft.code)),)
        yield (replace(level, plan=Plan("share", (part,), draft.code), tentative=True),)


def _lookup(subject: Subject, draft: Draft) -> Plan:
    return Plan("lookup", (replace(subject, words=draft.words),), draft.code)


def _sums(level: Assertion, draft: Draft) -> Iterator[Reading]:
    """Read "A and B together had 300". With no word for a sum, each may have had as many."""
    is_said, (subject,) = bool(draft.find("<together>")), level.plan.subjects
    rest = draft.without("<together>").words
    for plan in read_parts(Question.of(f"; {rest}", draft.code), "sum", is_said):
        parts = (replace(subject, words=x.words, instead=x.instead) for x in plan.subjects)
        added = replace(plan, subjects=tuple(parts))
        yield (replace(level, plan=added, tentative=level.tentative or not is_said),)


def moves(subject: Subject, times: Times, direction: Direction, code: str) -> Iterator[Reading]:
    """Assert a rise or a fall, of any size."""
    for each in _bases(times):
        yield (Assertion(Plan("change", _ends(subject, each), code, direction=direction)),)


def changes(clause: Clause, times: Times) -> Iterator[Reading]:
    """Read a number as a change: one that is published, or else one between two figures."""
    draft, quantity, code = joined(clause.before, clause.after), clause.quantity, clause.before.code
    assert quantity
    is_relative = quantity.percent and not quantity.points
    kind = None if is_relative or quantity.times else _unit_kind(clause)
    kind = kind or ("count" if draft.find("<claims.number_of>") else None)
    subject = Subject(draft.words, times.now, kind)
    is_loose = bool(Draft.of(clause.verb, code).find("<claims.loosely_moved>"))
    claim = Assertion(
        Plan("change", (), code, direction=clause.direction),
        quantity,
        negative=clause.direction == "down" and quantity.value > 0,
        tentative=is_loose and not times.then,
    )

    def read(operation: Operation, *subjects: Subject) -> Reading:
        return (replace(claim, plan=replace(claim.plan, operation=operation, subjects=subjects)),)

    if quantity.times:
        ends = _ends(subject, times)[:: 1 if claim.negative else -1]
        yield (Assertion(Plan("ratio", ends, code), quantity),)
        return
    if draft.find("<claims.revised>"):  # between editions, and not between periods
        yield tentatively(read("lookup", replace(subject, unit_kind=_unit_kind(clause))))
        return
    is_one_step = not times.then or _is_next(times)
    if times.now or is_one_step:
        when = times.now if is_one_step else _stretch(times)
        words = f"{subject.words} {split_phrases(written(FALLBACK)['claims']['change'])[0]}"
        published = read("lookup", Subject(words, when, _unit_kind(clause)))
        yield tentatively(published) if times.then else published
        if quantity.points:  # a figure in points is a change, whatever its label
            yield tentatively(read("lookup", Subject(subject.words, when, "points")))
    if not is_one_step and draft.find("<average>|<claims.yearly>"):
        return  # a change for each year is not the change over all of them
    operation: Operation = "relative-change" if is_relative else "change"
    for each in _bases(times):
        yield read(operation, *_ends(subject, each))
    if is_relative and not kind:  # of the number, if the rate was found first; or loosely, points
        yield tentatively(read(operation, *_ends(replace(subject, unit_kind="count"), times)))
        yield tentatively(read("change", *_ends(replace(subject, unit_kind="percent"), times)))
    if is_loose and not times.then:  # the verb may be the table's own word: "jobs lost"
        named = Subject(f"{subject.words} {clause.verb}", times.now, _unit_kind(clause))
        yield (Assertion(Plan("lookup", (named,), code), quantity, tentative=True),)
        if draft.find(MOVE):  # what is itself a rise "adds" its own size
            yield (Assertion(Plan("lookup", (subject,), code), quantity),)


def _is_next(times: Times) -> bool:
    now, then = times.now, times.then
    if then and then.back:
        return then.back == 1
    if not (now and now.start and then and then.end):
        return False
    return (date.fromisoformat(now.start) - date.fromisoformat(then.end)).days == 1


def _bases(times: Times) -> list[Times]:
    """A change with no stated start is on the period before, or on the year before."""
    if times.then or (times.now and times.now.grain == "year" and not times.now.edge):
        return [times]
    return [times, replace(times, then=YEAR_BEFORE)]


def _ends(subject: Subject, times: Times) -> tuple[Subject, Subject]:
    then = times.then or When(back=1, grain=times.now.grain if times.now else None)
    return replace(subject, when=then), replace(subject, when=times.now)


def _stretch(times: Times) -> When | None:
    now, then = times.now, times.then
    if not (now and then and then.start):
        return now
    text, period = f"{then.text} – {now.text}", f"{then.period}/{now.period}"
    return When(text, period if now.grain == "year" else None, then.start, now.end, "span")


def _unit_kind(clause: Clause) -> str | None:
    """A whole number before a noun counts things, as the answer to "how many" does."""
    quantity, code = clause.quantity, clause.after.code
    assert quantity
    if quantity.percent or quantity.currency:
        return "percent" if quantity.percent else "currency"
    if quantity.step < 1 or not clause.after.find(rf"^{GAP}\w"):
        return None
    how_many = written(code)["asking"]["how_many"].split("|")[0]
    asked = joined(clause.before, Draft.of(how_many, code), clause.after)
    return Question.of(asked.text, code).unit_kind


def _whole(clause: Clause) -> str:
    """Find what a percentage is of: the deaths in "40% of the deaths in Wales involved Covid"."""
    before, after = clause.before, clause.after
    if not after.find(f"^{GAP}<claims.of>"):
        return ""
    verb = after.find("<claims.copula>")
    if not verb and not content_of(before.strike(*places_in(before))):
        return ""
    whole = after[: verb.start()] if verb else after
    rest = joined(before, after[len(whole.text) :])
    places = [rest[start:end] for start, end in places_in(rest) if verb]
    return joined(whole.without(f"^{GAP}<claims.of>"), *places).words
