"""Tell whether a figure is about what a claim is about: its subject, place and period."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from warehouse_crawler.search import lexicon, places, times
from warehouse_crawler.search.questions import Concept, Question
from warehouse_crawler.search.ranking import IN_NAMES, NEARBY, Hit
from warehouse_crawler.search.reading import Reader
from warehouse_crawler.search.words import Word, words_of
from warehouse_crawler.tables.values.periods import is_period
from warehouse_crawler.unfold import Record

VERB = 0.3  # the weight of a verb that the table lacks: tables speak in nouns
_VERB = re.compile(r"[a-z]{3,}ed|\w{3,}(?:ait|aient|ient|ont|èrent)")
_AUXILIARY = r"\b(?:a|ont|avait|avaient|été|sont|est|was|were|had|has|have|been) {}\b"
_DATED = times.STRADDLING - 0.15


@dataclass(frozen=True)
class Subject:
    """A claim without its number."""

    text: str
    question: Question

    def is_name(self, word: Word) -> bool:
        """A capital letter within a sentence marks a town, a firm or the like."""
        titled = word.text[0].isupper() and not word.text.isupper()
        return titled and not word.kind and not self.text.lstrip("; ").startswith(word.text)

    def _is_verb(self, word: Word) -> bool:
        after_auxiliary = re.search(_AUXILIARY.format(re.escape(word.text)), self.text)
        participle = after_auxiliary and re.search(r"(?:[éiu]e?s?|en|t|d)$", word.text)
        return bool(participle or _VERB.fullmatch(word.text))

    @cached_property
    def telling(self) -> list[tuple[int, Concept, float]]:
        """The concepts that say what is counted, each with its position and its weight."""
        return [
            (at, each, each.weight * (VERB if self._is_verb(each.word) else 1))
            for at, each in enumerate(self.question.concepts)
            if not each.vague and each.word.kind not in ("place", "unit")
        ]

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(key for each in self.question.concepts for key in each.forms)


class Fit:
    """One figure against one subject. Its record is read only if it comes to that."""

    def __init__(self, subject: Subject, hit: Hit, reader: Reader) -> None:
        self.subject, self.hit, self._reader = subject, hit, reader

    @cached_property
    def figure(self) -> Record:
        return self._reader.record(self.hit) or {"value": None, "labels": [], "title": None}

    @cached_property
    def missing(self) -> list[Word]:
        return [c.word for at, c, _ in self.subject.telling if self.hit.found[at] <= NEARBY]

    @cached_property
    def coverage(self) -> float:
        """The share of the subject that the figure accounts for."""
        telling = self.subject.telling
        lacking = sum(weight for at, _, weight in telling if self.hit.found[at] <= NEARBY)
        return 1 - lacking / sum(weight for *_, weight in telling) if telling else 0.0

    def _unasked(self, text: str) -> list[Word]:
        forms = self.subject.forms
        words = [] if is_period(text) else words_of(text)
        return [word for word in words if word.key not in forms and word.phrase not in forms]

    @cached_property
    def unasked(self) -> frozenset[str]:
        """The words by which the labels narrow the figure, and that the claim does not have."""
        words = (word for label in self.figure["labels"] for word in self._unasked(label))
        narrowing = (word for word in words if word.kind in ("", "place", "negation"))
        return frozenset(w.key for w in narrowing if w.text.lower() not in lexicon.kind("variant"))

    @cached_property
    def negated(self) -> bool:
        """Whether one of them says "non-resident" where the other says "resident"."""
        if any(word.kind == "negation" for word in self.missing):
            return True
        for label in self.figure["labels"]:
            words, unasked = words_of(label), self._unasked(label)
            for word, following in zip(words, words[1:], strict=False):
                if word.key in ("non", "not") and word in unasked and following not in unasked:
                    return True
        return False

    @property
    def dated(self) -> bool:
        return not self.subject.question.periods or self.hit.period >= _DATED

    @cached_property
    def may_be_dated(self) -> bool:
        """Whether the table at least mentions the year, and does not date the figure otherwise."""
        question, block = self.subject.question, self.hit.entry.block
        mentioned = any(self.hit.found[year] > NEARBY for year in question.years)
        return self.dated or (mentioned and len(block.periods) <= 2 and self._has_the_month())

    def _has_the_month(self) -> bool:
        spans = [times.span_of(period) for period in self.subject.question.periods]
        if any(span and (span.days == 1 or span.days > 300) for span in spans):
            return True
        concepts = zip(self.subject.question.concepts, self.hit.found, strict=True)
        return any(each.word.kind == "time" and found >= IN_NAMES for each, found in concepts)

    @cached_property
    def placed(self) -> bool:
        if any(self.subject.is_name(word) and not word.phrase for word in self.missing):
            return False
        concepts = zip(self.subject.question.concepts, self.hit.found, strict=True)
        asked = {each.word.key: found for each, found in concepts if each.word.kind == "place"}
        if not all(found > NEARBY or self._is_implied(key) for key, found in asked.items()):
            return False
        if any(found == 1 for found in asked.values()):  # its own labels name the place
            return True
        # A national claim is not judged on a region, nor on a row of another country.
        wider = {places.country_of(key) for key in asked}
        in_labels = [w.key for label in self.figure["labels"] for w in self._unasked(label)]
        in_title = [w.key for w in self._unasked(self.figure["title"] or "") if "-" in w.key]
        others = {key for key in in_labels + in_title if key.startswith("@")} - wider
        return not others or (not asked and len(self.hit.entry.block.places) < 4)

    def _is_implied(self, place: str) -> bool:
        """A national office seldom names its own country."""
        block = self.hit.entry.block
        if not places.is_country(place) or place in block.places:
            return False
        if block.home:
            return block.home == place
        if regions := {places.country_of(p) for p in block.places if not places.is_country(p)}:
            return place in regions
        rivals = [other for other in block.places if places.speaks(other, block.language)]
        return places.speaks(place, block.language) and (not rivals or len(block.places) > 20)

    @property
    def assumed(self) -> list[str]:
        """The places of the claim that the table does not name."""
        concepts = zip(self.subject.question.concepts, self.hit.found, strict=True)
        return [c.word.text for c, found in concepts if c.word.kind == "place" and found <= NEARBY]

    def outdoes(self, other: Fit) -> bool:
        """Whether, in one table, this is plainly the figure meant and the other its neighbour."""
        if self.hit.entry is not other.hit.entry or self.hit.score <= other.hit.score:
            return False
        if set(self.missing) < set(other.missing):
            return True
        return not other.missing and self.unasked < other.unasked
