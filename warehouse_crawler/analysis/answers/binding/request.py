"""Turn a subject into needs: the ideas, words, places and ages that a figure must account for."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from warehouse_crawler.analysis.answers.binding.labels import Label, label_of, words_in
from warehouse_crawler.analysis.answers.binding.likeness import forms_of
from warehouse_crawler.analysis.answers.binding.places import place_given, places_in
from warehouse_crawler.analysis.answers.binding.roles import Role, role_of
from warehouse_crawler.analysis.answers.binding.timing import DAYS
from warehouse_crawler.language.ages import Ages, find_age
from warehouse_crawler.language.areas.names import kind_named
from warehouse_crawler.language.ideas import Term, akin, ideas_in, is_light, is_qualifier
from warehouse_crawler.language.lexicon import NONE, entries
from warehouse_crawler.language.periods import is_year
from warehouse_crawler.language.plans import Subject
from warehouse_crawler.language.quantities import RATE_BASE
from warehouse_crawler.language.vocabulary import known_codes, language_of

PROPORTIONS = frozenset({"rate", "share"})
CHANGES = frozenset({"change", "decrease"})  # a table of changes holds the falls too
# Ideas that tell how a table is laid out or its figures are expressed, and narrow nothing.
MANNERS = frozenset({*DAYS, "age", "sex", "dollar", "euro", "nominal", "region", "municipality"})
NEGATIONS = frozenset({"not", "excluding"})
PEOPLE = frozenset({"person", "female", "male"})
SHORTEST_ACRONYM = 2
FEWEST_TO_CLIP = 3  # content words; with fewer, too little shows what a clipped word stands for
ADJECTIVES_AFTER = ("fr", "es", "it", "pt")
LINK = 4  # characters between a place and the word for its kind: "ville de Bordeaux"


@dataclass(frozen=True, eq=False)
class Need:
    """One idea of a subject's term, or a word that has none."""

    term: Term
    idea: str
    words: frozenset[str]
    is_light: bool
    kind: str = ""  # of place, if the word stands beside one: "New York City"
    role: Role = "topic"
    forms: frozenset[str] = frozenset()  # the roots by which the warehouse knows an unlisted word

    @property
    def is_firm(self) -> bool:
        """Whether no length of subject excuses a figure that lacks this."""
        return bool(self.kind) or is_qualifier(self.idea) or is_year(self.term.text)

    @cached_property
    def acronym(self) -> str:
        letters = self.term.text.removesuffix("s")
        is_one = letters.isupper() and letters.isalpha() and len(letters) >= SHORTEST_ACRONYM
        return letters.lower() if is_one else ""

    @cached_property
    def initials(self) -> str:
        """The letters by which a table may write a set phrase."""
        words = self.term.text.lower().split()
        return "".join(word[0] for word in words) if len(words) >= SHORTEST_ACRONYM else ""

    def is_in(self, label: Label) -> bool:
        if self.acronym and not self.idea and label.spelt_by(self.acronym):
            return True
        if self.initials in label.acronyms:
            return True
        if not self.idea:
            return self.term.key in label.stems or not self.forms.isdisjoint(label.stems)
        return (
            self.idea in label.ideas
            or self.term.key in label.unlisted
            or (len(self.words) > 1 and self.words <= label.words)
            or (self.idea in CHANGES and bool(CHANGES & label.ideas))
        )


class Request:
    """A subject, ready to be compared with labels."""

    def __init__(self, subject: Subject, language: str, db: sqlite3.Connection) -> None:
        self.subject, self.language = subject, language
        tongue = language_of(language)
        text = "; ".join((subject.words, *subject.dimensions.values()))
        self.places = places_in(text, tongue, db)
        self.age = find_age(text)
        self.ages = self.age and self.age.ages
        self.text, taken = text, [(place.start, place.end) for place in self.places]
        taken += [(self.age.start, self.age.end)] if self.age and self.age.exact else []
        for start, end in taken:
            text = f"{text[:start]}{';' * (end - start)}{text[end:]}"
        self.terms = [t for t in _without_base(text, ideas_in(text, tongue)) if t.weight != "stop"]
        self.needs = list({(n.idea or n.term.key): n for n in self._needs(db)}.values())
        if subject.area:
            self.places.append(place_given(subject.area, tongue, db))
        self._complete()
        self.ideas = frozenset(need.idea for need in self.needs) - {""}
        self.ideas |= CHANGES if self.ideas & CHANGES else set()
        self.words = words_in(self.text) | words_in(subject.when.text if subject.when else "")
        names = (n.words for n in self.needs if not n.idea and n.term.text.istitle())
        self.names = frozenset().union(*names)
        self.stems = frozenset(term.key for term in self.terms)
        self.forms = frozenset().union(*(need.forms for need in self.needs))
        self.content = frozenset(need for need in self.needs if not need.is_light)
        self.unit_kind = subject.unit_kind
        if self.ideas & PROPORTIONS and self.unit_kind in (None, "count"):
            self.unit_kind = "rate"
        self._akin: dict[Label, frozenset[Need]] = {}
        self._met: dict[Label, frozenset[Need]] = {}

    @cached_property
    def is_share_of_place(self) -> bool:
        """Whether it asks how much of one area's figure is in another, which must be computed."""
        if self.subject.unit_kind != "percent" or len(self.places) < 2:
            return False
        outer, inner = self.places[0], self.places[-1]
        is_apart = any(outer.end <= term.start < inner.start for term in self.terms)
        is_last = all(term.start < inner.start for term in self.terms)
        return is_apart and is_last and any(map(outer.holds, inner.ids))

    def met_by(self, label: Label) -> frozenset[Need]:
        if label not in self._met:
            self._met[label] = frozenset(need for need in self.needs if need.is_in(label))
        return self._met[label]

    def akin_to(self, label: Label) -> frozenset[Need]:
        """Return the needs for which people often say one of a label's ideas."""
        if label not in self._akin:
            near = (need for need in self.content if need.idea and akin(need.idea, label.ideas))
            self._akin[label] = frozenset(near)
        return self._akin[label]

    def says(self, term: Term) -> bool:
        """Whether the subject says all that a label's term does."""
        if words_in(term.text) <= self.words or term.key in self.forms:
            return True
        if not term.ideas:
            return term.key in self.stems
        implied = PROPORTIONS if self.unit_kind in ("percent", "rate", "points") else frozenset()
        rest = term.ideas - self.ideas - implied - MANNERS
        return all(is_light(idea) or akin(idea, self.ideas) for idea in rest)

    def asks(self, term: Term) -> bool:
        """Whether a label's term is one of the subject's own, and not just harmless."""
        return any(
            need.idea in term.ideas or need.term.key == term.key or term.key in need.forms
            for need in self.content
            if need.idea not in PROPORTIONS
        )

    def narrows(self, term: Term, met: frozenset[Need]) -> bool:
        """Whether a word stands where it would narrow another: "bus" fares, spent on "buses"."""
        others = [need.term for need in met & self.content]
        if self.language in ADJECTIVES_AFTER:
            return any(0 <= term.start - other.end <= 2 * LINK for other in others)
        is_linked = any(1 < term.start - other.end <= LINK + 1 for other in others)
        return is_linked or any(0 <= other.start - term.end <= 1 for other in others)

    def links(self, term: Term, met: frozenset[Need]) -> bool:
        """Whether a verb only joins words that were found.

        A listed verb must have its object: ferries "carried" passengers, but men were "jailed".
        One with an object and no subject is an adjective: arrests for "attempted" murder.
        """
        starts = [need.term.start for need in met & self.content]
        has_object = any(self.text[term.end : start].isspace() for start in starts)
        nouns = (need for need in met if not is_qualifier(need.idea))
        has_subject = any(self.text[n.term.end : term.start].isspace() for n in nouns)
        if (has_object and not has_subject) or (term.ideas and not has_object):
            return False
        return bool(starts) and min(starts) < term.start < max(starts)

    def negates(self, term: Term) -> bool:
        return any(term.meets(own) or own.meets(term) for own in label_of(self.text).denied)

    def _needs(self, db: sqlite3.Connection) -> Iterator[Need]:
        is_long = sum(term.weight == "content" for term in self.terms) >= FEWEST_TO_CLIP
        for term in self.terms:
            beside = any(
                0 <= term.start - place.end <= 1 or 0 <= place.start - term.end <= LINK
                for place in self.places
                if not place.adjective
            )
            kind = kind_named(term.text) if beside else ""
            role = role_of(term, self.terms, language_of(self.language))
            is_open = not term.ideas and term.weight == "content"
            forms = forms_of(term.key, db, is_long and term.text.islower()) if is_open else NONE
            for idea in sorted(term.ideas) or [""]:
                light = not kind and (term.weight == "light" or is_light(idea))
                yield Need(term, idea, words_in(term.text), light, kind, role, forms)

    def _complete(self) -> None:
        """Add what goes without saying: people alone are a population, and life starts at birth."""
        ideas = {need.idea for need in self.needs}
        topics = [n for n in self.needs if not (n.is_light or n.kind or is_qualifier(n.idea))]
        topics = [need for need in topics if not self.is_age(need)]
        if not topics and (ideas & PEOPLE or self.age or any(p.adjective for p in self.places)):
            whole = Term(0, 0, self.subject.words, "", frozenset({"population"}), "content")
            self.needs.append(Need(whole, "population", frozenset(), False))
        self.usual_ages = None
        if "life_expectancy" in ideas and not any(t.key.isdigit() for t in self.terms):
            self.usual_ages = Ages(0, 0)
            self.needs = [
                replace(need, is_light=True)
                if need.idea in ("birth", "duration") or self.is_age(need)
                else need
                for need in self.needs
            ]

    def is_age(self, need: Need) -> bool:
        return self.age is not None and self.age.start <= need.term.start < self.age.end


def _without_base(text: str, terms: list[Term]) -> list[Term]:
    """Make light the base in "per 100,000 inhabitants". After a word like "over", it is a limit."""
    people = {t.start - 1: t.end for t in terms if t.ideas == {"population"}}
    bases = [
        range(found.start(), people.get(found.end(), found.end()))
        for found in RATE_BASE.finditer(text)
        if not any(t.weight == "content" and t.end + 1 == found.start() for t in terms)
    ]
    return [t._replace(weight="light") if any(t.start in b for b in bases) else t for t in terms]


@cache
def phrases_by_idea() -> dict[str, list[str]]:
    """Return the ways to say each idea, in all languages."""
    found = defaultdict(list)
    for phrase, ideas in (entry for code in known_codes() for entry in entries(code)):
        for idea in ideas:
            found[idea].append(phrase)
    return dict(found)
