"""Read a sentence as its parts, each with the ways in which it may be understood."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace

from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.asking import language_in
from warehouse_crawler.language.asking.drafts import GAP, Draft
from warehouse_crawler.language.asking.whens import month_names, stretch
from warehouse_crawler.language.claiming import figures, orders
from warehouse_crawler.language.claiming.clauses import EMPTY, Clause, clauses_of, dates_in, move_in
from warehouse_crawler.language.claiming.ellipsis import (
    Context,
    Times,
    completed,
    content_of,
    filled,
    joined,
    places_in,
    times_of,
)
from warehouse_crawler.language.claiming.figures import Reading, tentatively
from warehouse_crawler.language.lexicon import likeliest_language
from warehouse_crawler.language.plans import Assertion, Plan, Subject
from warehouse_crawler.language.quantities import Quantity
from warehouse_crawler.language.words import split_words

_ATTRIBUTION = (
    r"<claims.according> ?[^,\d]+(?:,|\.?$)|, [^,\d]*<claims.said>[^,\d]{0,40}$"
    r"|^[^,\d]*<claims.said>,? <claims.that>"
)


@dataclass(frozen=True)
class Part:
    """One number of a sentence, or its one comparison. It is true if any reading is."""

    text: str
    quantity: Quantity | None
    readings: tuple[Reading, ...]


@dataclass(frozen=True)
class Sentence:
    """A sentence's parts, what it took from those before it, and what it leaves to the next."""

    parts: tuple[Part, ...]
    carried: tuple[str, ...]
    context: Context


def read_sentence(text: str, context: Context | None = None) -> Sentence:
    """Return no part if the sentence claims no number, comparison, trend or superlative."""
    text, context = unicodedata.normalize("NFC", text), context or Context()
    language = likeliest_language(split_words(text))
    draft = Draft.of(text, language if language.codes else language_in(text))
    draft = _without_source(draft)
    if context.when and not dates_in(draft):
        draft, context = _dated_by(draft, context)
    clauses = clauses_of(draft) or [_numberless(draft)]
    first, taken = _in_context(clauses[0], context)
    clauses = completed([first, *clauses[1:]])
    times = times_of(clauses, context)
    parts = []
    for clause, each in zip(clauses, times, strict=True):
        readings = _readings(clause, each)
        if draft.find("<claims.unasserted>"):
            readings = [tentatively(reading) for reading in readings]
        if clause.negated:  # "did not fall to 5%" denies one of two things, so settles neither
            readings = [(replace(x[0], negated=True),) for x in readings if len(x) == 1]
        if readings or clause.quantity:
            parts.append(Part(clause.text, clause.quantity, tuple(readings)))
    if context.when and times[0].now == context.when and not any(x.dated for x in clauses):
        taken.append(context.when.text)
    return Sentence(tuple(parts), tuple(taken), _left_by(clauses, times[0]))


def _without_source(draft: Draft) -> Draft:
    """Strike who says so. The year of a source dates the claim, unless the claim has its own."""
    draft = draft.without(_ATTRIBUTION)
    if not (source := draft.find(r"<claims.according>[^,\d]*(\d{4})[^,\d]*(?:,|\.?$)")):
        return draft
    if dates_in(rest := draft.strike(source.span())):
        return rest
    return draft.strike((source.start(), source.start(1) - 1), (source.end(1) + 1, source.end()))


def _dated_by(draft: Draft, context: Context) -> tuple[Draft, Context]:
    """Give a month the article's year. Take no period for a sentence with a time of its own."""
    year = context.when and context.when.start and context.when.start[:4]
    if year and (month := draft.find(f"<preposition> {month_names(draft.code)}")):
        year_named = Draft.of(year, draft.code)
        return joined(draft[: month.end()], year_named, draft[month.end() :]), context
    is_timed = draft.find("<year>|<month>|<week>|<latest>|<claims.timed>")
    return draft, replace(context, when=None) if is_timed else context


def _numberless(draft: Draft) -> Clause:
    dated = dates_in(draft)
    rest = draft.strike(*(each.span for each in dated)).without(EMPTY)
    clause = Clause(draft.text, rest, rest[:0], dated=dated)
    if not (moved := move_in(rest)) or not moved[1]:
        return clause
    negation = rest.find(f"<claims.negation>{GAP}(?:<auxiliary> )?(?=<claims.rose>|<claims.fell>)")
    rest = rest.strike(moved[0], negation.span() if negation else (0, 0))
    return replace(clause, before=rest, direction=moved[1], negated=bool(negation))


def _readings(clause: Clause, times: Times) -> list[Reading]:
    clause, record = orders.without_record(clause)
    draft, quantity = joined(clause.before, clause.after), clause.quantity
    subject = Subject(draft.words, times.now)
    if record:
        return _records(clause, times, Plan("extreme", (), draft.code, direction=record))
    if factor := _as_factor(clause):
        ratios = orders.comparisons(replace(clause, quantity=factor), times) or []
        return [*ratios, *map(tentatively, figures.levels(clause, times))]
    if (compared := orders.comparisons(clause, times)) is not None:
        return compared
    if not quantity and clause.direction:
        return list(figures.moves(subject, times, clause.direction, draft.code))
    if not quantity:
        highest = orders.superlative(draft, times.now) or orders.ranking(draft, times.now)
        return [(highest,)] if highest else []
    if clause.role == "by" or (quantity.times and clause.before.words):
        return list(figures.changes(clause, times))
    readings = list(figures.levels(clause, times))
    if highest := orders.superlative(clause.before, times.now):
        own = Draft.of(f"{highest.winner} {highest.plan.subjects[0].words}", draft.code)
        readings += [(*x, highest) for x in figures.levels(replace(clause, before=own), times)]
    return readings


def _as_factor(clause: Clause) -> Quantity | None:
    """Read the fraction of "half as many as" or "was a third of the average" as a ratio."""
    quantity, after = clause.quantity, clause.after
    if not quantity or not quantity.percent or clause.role != "level":
        return None
    is_linked = clause.before.find(f"<claims.copula>{GAP}$") and not re.search(r"\d", quantity.text)
    is_factor = is_linked and content_of(clause.before) and after.find(f"^{GAP}<claims.of>")
    if not (is_factor or after.find(f"^{GAP}<claims.alike>")):
        return None
    value, step = quantity.value / PERCENT, quantity.step / PERCENT
    return replace(quantity, value=value, step=step, percent=False, times=True)


def _records(clause: Clause, times: Times, plan: Plan) -> list[Reading]:
    """Assert that a figure lies beyond all before it, or all since the period that is named."""
    since = [each for each in clause.dated if each.role == "since"]
    if since and (others := [each for each in clause.dated if each not in since]):
        times = Times(stretch(others))
    elif since:
        times = Times()
    start = tuple(Subject("", each.when) for each in since[:1])
    if not clause.quantity:
        words = joined(clause.before, clause.after).without("<claims.to>").words
        return [(Assertion(replace(plan, subjects=(Subject(words, times.now), *start))),)]
    if clause.role == "by":  # a record change is not looked for
        return []
    return [
        (level, Assertion(replace(plan, subjects=(*level.plan.subjects, *start))))
        for level, *_ in figures.levels(replace(clause, direction=None), times)
        if level.plan.operation == "lookup"
    ]


def _in_context(clause: Clause, context: Context) -> tuple[Clause, list[str]]:
    """Add the subject and the place that a sentence takes for granted."""
    own, taken = joined(clause.before, clause.after), []
    places = places_in(own, guess=False)
    if context.subject and not content_of(own.strike(*places)) and clause.quantity:
        taken.append(filled(Draft.of(context.subject, own.code), own).words)
    if context.place and not places:
        taken.append(context.place)
    before = joined(*(Draft.of(each, own.code) for each in taken), clause.before)
    return replace(clause, before=before) if taken else clause, taken


def _left_by(clauses: list[Clause], times: Times) -> Context:
    """A sentence about several places or subjects leaves none for the next to take."""
    subjects, places = set(), set()
    for clause in clauses:
        own = joined(clause.before, clause.after)
        spans = places_in(own, guess=False)
        places.add(" ".join(dict.fromkeys(own.text[start:end] for start, end in spans)))
        subjects.add(own.strike(*spans).words if clause.quantity else "")
    subject, place = (each.pop() if len(each) == 1 else "" for each in (subjects, places))
    return Context(subject, place, times.now)
