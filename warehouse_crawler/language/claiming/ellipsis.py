"""Give each clause the words and periods that it leaves to its neighbours, or to the article."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import groupby

from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.asking.drafts import GAP, Draft
from warehouse_crawler.language.asking.whens import Dated, ends_of, stretch
from warehouse_crawler.language.claiming.clauses import Clause
from warehouse_crawler.language.ideas import Term, clash, ideas_in
from warehouse_crawler.language.plans import When
from warehouse_crawler.language.vocabulary import language_of, written

_PHRASE = r"(?:(?! <auxiliary>| <preposition>|,).)*"  # what a preposition governs
_STARTS = ("since", "between", "start_from", "against")


@dataclass(frozen=True)
class Context:
    """What the sentences before were about."""

    subject: str = ""
    place: str = ""
    when: When | None = None


@dataclass(frozen=True)
class Times:
    """The period of a clause's figure, and the one that a change is counted from."""

    now: When | None = None
    then: When | None = None


def joined(*drafts: Draft) -> Draft:
    text, plain = " ".join(x.text for x in drafts), " ".join(x.plain for x in drafts)
    return Draft(text, plain, drafts[0].code)


def content_of(draft: Draft) -> list[Term]:
    terms = ideas_in(draft.text, language_of(draft.code))
    return [term for term in terms if term.weight == "content"]


def places_in(draft: Draft, guess: bool = True) -> list[tuple[int, int]]:
    """Find the listed places, and the names with capitals that may be unlisted ones.

    With *guess*, an unknown word counts even where any noun would have a capital.
    """
    spans = [(each.start, each.end) for each in areas_in(draft.text, language_of(draft.code))]
    has_capital_nouns = written(draft.code)["questions"].get("capital_nouns")
    small = [each.start() for each in draft.find_all("<article>|<preposition>|<auxiliary>")]
    words = re.finditer(r"[^\W\d_]+|[^\s-]", draft.text)
    for is_name, run in groupby(words, lambda x: x[0].istitle() and x.start() not in small):
        names = list(run)
        start, end = names[0].start(), names[-1].end()
        if not is_name or any(a < end and start < b for a, b in spans):
            continue
        is_telling = not has_capital_nouns and re.search(r"\w", draft.text[: names[-1].start()])
        is_known = any(term.ideas or term.weight != "content" for term in ideas_in(names[0][0]))
        if is_telling or (guess and not is_known):
            spans.append((start, end))
    return sorted(spans)


def filled(full: Draft, fragment: Draft) -> Draft:
    """Strike from a phrase what a fragment takes the place of: "in Wales", before "in England"."""
    own, lead = content_of(fragment), fragment.find(f"^{GAP}(<preposition>)")
    if places_in(fragment) and (places := places_in(full)):
        return full.strike(*places)
    if opposed := [x.span for x in content_of(full) if any(clash(x, each) for each in own)]:
        return full.strike(*opposed)
    phrases = full.find_all(rf"\b{lead[1]}\b{_PHRASE}") if lead and own else []
    return full.strike(*(each.span() for each in phrases[-1:]))


def completed(clauses: list[Clause]) -> list[Clause]:
    """Repeat in each clause the words that it shares with the one before or after it."""
    done = clauses[:1]
    for clause in clauses[1:]:
        last, before, after = done[-1], clause.before, clause.after
        than = after.find("<than>|<as>|<above>|<below>")
        own = joined(before, after[: than.start()] if than else after)
        if within := before.find(f"^{GAP}<claims.including>"):
            before = joined(last.before, last.after, before.strike(within.span()))
        elif not content_of(before) and _is_restated(last, clause):
            before = joined(last.before, last.after)
        elif _is_adjunct(before):
            if not content_of(before) and not than:
                done[-1] = replace(last, after=joined(last.after, _shared_tail(last.after, after)))
            if _is_adjunct(after[: than.start()] if than else after):
                after = joined(filled(last.after, own), after)
            elif len(content_of(after)) == 1 < len(nouns := content_of(last.after)):
                rest = filled(last.after, after)  # "40% of men smoke, against 20% of women"
                after = joined(after, rest[nouns[0].end :] if rest == last.after else rest)
            before = joined(filled(last.before, own), before)
        elif not content_of(after):
            after = filled(last.after, before)
        done.append(replace(clause, before=before, after=after))
    return done


def _is_restated(last: Clause, clause: Clause) -> bool:
    """Whether a percentage gives the last count again: "2 million, or 5% of the workforce"."""
    assert last.quantity and clause.quantity
    is_share = clause.quantity.percent and clause.after.find(f"^{GAP}<of>")
    return bool(is_share) and not last.quantity.percent


def _is_adjunct(draft: Draft) -> bool:
    """Whether some words say only where or among whom, or nothing at all."""
    is_led = draft.find(f"^{GAP}(?!<of>)<preposition>") and not draft.find("<auxiliary>")
    return bool(is_led) or not content_of(draft.strike(*places_in(draft)))


def _shared_tail(first: Draft, second: Draft) -> Draft:
    """Find what is said once for both in "300 men and 200 women died in Wales"."""
    nouns, others = content_of(first), content_of(second)
    if _is_adjunct(second) or _is_adjunct(first) or places_in(first):
        return second[:0]
    if len(nouns) == 1:
        return second[others[0].end :]
    tail = None if first.find("<preposition>") else second.find("<preposition>")
    return second[tail.start() :] if tail else second[:0]


def times_of(clauses: list[Clause], context: Context) -> list[Times]:
    """Date each clause. One that names no period has that of the nearest clause that does."""
    own = [_own_times(clause) for clause in clauses]
    times = []
    for at, each in enumerate(own):
        others = [*own[:at][::-1], *own[at + 1 :]]
        now = next((x.now for x in (each, *others) if x.now), None)
        then = next((x.then for x in (each, *others) if x.then), None)
        if clauses[at].role == "level" and (each.now or not each.then):
            then = each.then if each.now else None
        if not now and context.when and str((then and then.start) or "") < str(context.when.start):
            now = context.when
        times.append(Times(now, then))
    return times


def _own_times(clause: Clause) -> Times:
    dated = list(clause.dated)
    moves = (
        clause.role != "level" or clause.direction or (clause.quantity and clause.quantity.times)
    )
    if not moves and (when := stretch(dated)) and not when.back:
        return Times(when)
    if len(dated) == 1 and dated[0].when.grain == "span" and (ends := ends_of(dated[0].when)):
        return Times(ends[1], ends[0])
    if len(dated) > 1:
        first, *_, last = sorted((x.when for x in dated), key=lambda when: when.start or "")
        return Times(last, first)
    if dated and _is_start(dated[0], clause):
        return Times(then=dated[0].when)
    return Times(dated[0].when if dated else None)


def _is_start(dated: Dated, clause: Clause) -> bool:
    follows = dated.span[0] >= clause.at
    return bool(dated.when.back or dated.role in _STARTS or (clause.role == "from" and follows))
