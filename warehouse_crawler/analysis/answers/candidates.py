"""Tell whether a figure is about what a claim is about: its subject, place and period."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from warehouse_crawler.analysis.search import countries, times
from warehouse_crawler.analysis.search.questions import Question, Term
from warehouse_crawler.analysis.search.ranking import IN_NAMES, IN_NOTES, NEARBY, Hit
from warehouse_crawler.analysis.search.records import RecordLoader
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.language import Language, sentences
from warehouse_crawler.language.areas.gazetteer import country_of
from warehouse_crawler.language.areas.keywords import is_region
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.language.terms import (
    Word,
    pieces_of,
    place_of,
    words_of,
)

TIED = 0.015  # in score
VERB = 0.2  # the weight of a verb that the table lacks: tables speak in nouns
_DATED = times.STRADDLING - 0.15
_YEARLONG_DAYS = 300  # a period of more days is a year or several, and names no month


@dataclass(frozen=True)
class Subject:
    """A claim without its number."""

    text: str
    language: Language
    question: Question

    def is_name(self, word: Word) -> bool:
        return sentences.is_name(word, self.text, self.language)

    def is_verb(self, word: Word) -> bool:
        return sentences.is_verb(word, self.text, self.language)

    @cached_property
    def telling(self) -> list[tuple[int, Term, float]]:
        """The terms that say what is counted, each with its position and its weight."""
        return [
            (at, each, math.sqrt(each.weight) * (VERB if self.is_verb(each.word) else 1))
            for at, each in enumerate(self.question.terms)
            if not each.vague and each.word.kind not in ("place", "unit")
        ]

    @cached_property
    def _forms(self) -> frozenset[str]:
        return frozenset(key for each in self.question.terms for key in each.forms)

    def has(self, word: Word) -> bool:
        return word.key in self._forms or word.phrase in self._forms


def _picks_out(word: Word, wholly_unasked: bool) -> bool:
    """In a label that is partly asked for, most other words only complete its name."""
    if word.kind or word.key.isdigit() or word.is_among("words.group"):
        return True
    return wholly_unasked and not word.is_among("words.variant")


class Candidate:
    """A figure that may be the one a claim is about. Its record is loaded when needed."""

    def __init__(self, subject: Subject, hit: Hit, loader: RecordLoader) -> None:
        self.subject, self.hit, self._loader = subject, hit, loader

    @cached_property
    def figure(self) -> Record:
        return self._loader.record(self.hit) or {"value": None, "labels": [], "title": None}

    @cached_property
    def missing(self) -> list[Word]:
        return [c.word for at, c, _ in self.subject.telling if self.hit.found[at] <= NEARBY]

    @property
    def lacks_a_noun(self) -> bool:
        return not all(map(self.subject.is_verb, self.missing))

    @cached_property
    def coverage(self) -> float:
        """The share of the subject that the figure accounts for."""
        telling = self.subject.telling
        lacking = sum(weight for at, _, weight in telling if self.hit.found[at] <= NEARBY)
        return 1 - lacking / sum(weight for *_, weight in telling) if telling else 0.0

    def _unasked(self, text: str) -> list[Word]:
        return [word for word in words_of(text) if not self.subject.has(word)]

    @cached_property
    def unasked(self) -> frozenset[str]:
        """The words by which the labels pick out something that the claim does not name."""
        found = set()
        for label in self.figure["labels"]:
            for words, narrows in pieces_of(label):
                words = [w for w in words if w.kind in ("", "place", "negation") and w.is_latin]
                unasked = [word for word in words if not self.subject.has(word)]
                if narrows and not label.isdigit():  # a number alone is a code or a rank
                    wholly = len(unasked) == len(words)
                    found |= {word.key for word in unasked if _picks_out(word, wholly)}
        return frozenset(found)

    def _is_one_choice_and(self, other: Candidate) -> bool:
        """Whether the other has as much of the claim, under another label that was not asked for.

        A label that all like figures have, such as a country's continent, is no such choice.
        """
        if other.hit.entry is not self.hit.entry or not other.named >= self.named:
            return False
        labels = (words_of(label) for label in self.figure["labels"])
        spelt = {w.key for words in labels for w in words if w.text[-1].islower()}  # not codes
        return not self.unasked & spelt <= other.unasked

    def is_substitute(self, candidates: Sequence[Candidate]) -> bool:
        """Whether the claim names one thing, and this is another of the table's several things."""
        return self.lacks_a_noun and any(map(self._is_one_choice_and, candidates))

    def has_rival_in(self, other: Candidate) -> bool:
        """Whether nothing in the claim prefers this figure to another of its table."""
        if other.hit.entry is not self.hit.entry:
            return False
        tied = self.hit.score - other.hit.score < TIED
        return tied or (other.hit.period >= self.hit.period and self._is_one_choice_and(other))

    def is_headed(self, key: str) -> bool:
        """Whether the labels or the title have a word of this key, and not just a footnote."""
        terms = zip(self.subject.question.terms, self.hit.found, strict=True)
        return any(each.word.is_among(key) and found > IN_NOTES for each, found in terms)

    @cached_property
    def named(self) -> frozenset[int]:
        """The terms of the claim that the figure's own labels have."""
        terms = enumerate(self.subject.question.terms)
        return frozenset(at for at, each in terms if self.hit.own[at] and not each.vague)

    @cached_property
    def negated(self) -> bool:
        """Whether one of them says "non-resident" where the other says "resident"."""
        if any(word.kind == "negation" for word in self.missing):
            return True
        for label in self.figure["labels"]:
            words, unasked = words_of(label), self._unasked(label)
            for word, following in pairwise(words):
                if word in unasked and following not in unasked and word.is_among("words.negating"):
                    return True
        return False

    @property
    def dated(self) -> bool:
        return not self.subject.question.periods or self.hit.period >= _DATED

    @cached_property
    def may_be_dated(self) -> bool:
        """Whether the table at least mentions the year, and does not date the figure otherwise."""
        question, chunk = self.subject.question, self.hit.entry.chunk
        mentioned = any(self.hit.found[year] > NEARBY for year in question.years)
        return self.dated or (mentioned and len(chunk.periods) <= 2 and self._has_the_month())

    @property
    def undated(self) -> bool:
        """Whether the table says nothing at all of when."""
        return (
            len(self.hit.entry.chunk.periods) == 1
            and not self.may_be_dated
            and not any(word.kind == "year" for word in words_of(self.figure["title"] or ""))
        )

    def _has_the_month(self) -> bool:
        spans = [span_of(period) for period in self.subject.question.periods]
        if any(span and (span.days == 1 or span.days > _YEARLONG_DAYS) for span in spans):
            return True
        terms = zip(self.subject.question.terms, self.hit.found, strict=True)
        return any(each.word.kind == "time" and found >= IN_NAMES for each, found in terms)

    @cached_property
    def placed(self) -> bool:
        if any(self.subject.is_name(word) and not word.phrase for word in self.missing):
            return False
        terms = zip(self.subject.question.terms, self.hit.found, strict=True)
        asked = {
            place_of(each.word.key): found for each, found in terms if each.word.kind == "place"
        }
        chunk = self.hit.entry.chunk
        if not all(
            found > NEARBY or countries.is_implied(key, chunk) for key, found in asked.items()
        ):
            return False
        if any(found == 1 for found in asked.values()):  # its own labels name the place
            return True
        # A national claim is not judged on a region, nor on a row of another country.
        wider = {country_of(key) for key in asked}
        in_labels = [w.key for label in self.figure["labels"] for w in self._unasked(label)]
        in_title = [w.key for w in self._unasked(self.figure["title"] or "") if is_region(w.key)]
        others = set(filter(None, map(place_of, in_labels + in_title))) - wider
        return not others or (not asked and len(chunk.places) < countries.PARTNERS)

    @property
    def assumed(self) -> list[str]:
        """The place or period of the claim, where the table states none."""
        question = self.subject.question
        terms = zip(question.terms, self.hit.found, strict=True)
        found = [c.word.text for c, found in terms if c.word.kind == "place" and found <= NEARBY]
        return found + question.periods[:1] * self.undated

    def outdoes(self, other: Candidate) -> bool:
        """Whether, in one table, this is plainly the figure meant and the other its neighbour."""
        if self.hit.entry is not other.hit.entry or self.hit.score <= other.hit.score:
            return False
        if set(self.missing) < set(other.missing):
            return True
        if other.named < self.named and other.unasked - self.unasked:
            return True
        return not other.missing and self.unasked < other.unasked
