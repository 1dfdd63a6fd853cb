"""Read a question: its periods, and its words with all that may stand for each."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, takewhile

import numpy as np

from warehouse_crawler.analysis.search import times
from warehouse_crawler.analysis.search.chunks import Array, number_of
from warehouse_crawler.analysis.search.index import Index
from warehouse_crawler.analysis.search.meanings import CHANGE, NOT, POINTS, SHARE, Meant, with_ideas
from warehouse_crawler.language import Language
from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.areas.spellings import named
from warehouse_crawler.language.sentences import periods_in, sentence_language, words_in
from warehouse_crawler.language.stems import root_of, singular, stem_of
from warehouse_crawler.language.terms import PLACE, Word, place_of
from warehouse_crawler.language.vocabulary import ANY, FALLBACK
from warehouse_crawler.language.words import plain, split_words

LONGEST_QUESTION = 1000
MOST_WORDS = 40  # each costs a pass over the cells
STEM_LETTERS = 5  # shorter roots start too many unrelated words
MIN_SPELLING = 0.85  # the likeness left by one slip in a word of seven letters
# How surely another word means the same.
SYNONYM, INFLECTED, DERIVED = 0.75, 0.75, 0.55
VAGUE = 0.25  # the weight of a word such as "number" or "reached", beside one as rare
VAGUE_KINDS = ("total", "plain", "time", "unit", "filler", "year")
NEGATION_REACH = 3  # terms: "not currently in paid work"
CLIPPED = (3, 4, 5)  # the letters that are kept of a name that is cut short
_ACRONYM = re.compile(r"([A-Z]{2,6})s?")
COLUMNS = ("head", "labels", "notes")


@dataclass(frozen=True)
class Term:
    """One word of a question, with the indexed words that may stand for it."""

    word: Word
    forms: dict[str, float]  # the keys in the index that may stand for it, and how surely
    postings: tuple[Array, ...]  # the chunks that have one of them, for each of COLUMNS
    weight: float
    idea: str = ""  # its key; a word of several ideas gives a term for each
    areas: frozenset[str] = frozenset()  # the ids of the places that it may name, or help to

    @cached_property
    def initials(self) -> list[str]:
        """The first letters of the words that it may be short for: ``DOD`` may have one of "of"."""
        found = _ACRONYM.fullmatch(self.word.text)
        if not found or self.word.kind or self.idea:
            return []
        letters, linking = found[1].lower(), {each[0] for each in ANY.phrases("words.linking")}
        inner = (at for at in range(1, len(letters) - 1) if letters[at] in linking)
        return [letters, *(letters[:at] + letters[at + 1 :] for at in inner)]

    @cached_property
    def short_forms(self) -> list[str]:
        """The keys of the labels that may be short for a place: ``Ont.``, ``N.B.``."""
        words = split_words(plain(self.word.text)) if self.areas else []
        if len(words) > 1:
            return ["".join(word[0] for word in words)]
        return [singular(word[:n]) for word in words for n in CLIPPED if n < len(word)]

    @property
    def vague(self) -> bool:
        return self.word.kind in VAGUE_KINDS


@dataclass(frozen=True)
class Question:
    """A question as terms to look for, and the periods that it names."""

    terms: list[Term]
    periods: list[str]
    order: list[str]  # the keys of its words as they come, repeats included
    counts: bool  # whether it asks "how many"

    @cached_property
    def weights(self) -> Array:
        """Each term's share of the question. A word that no table has tells none apart."""
        shares = [
            each.weight * bool(each.forms or each.initials or each.areas) for each in self.terms
        ]
        weights = np.array(shares, np.float32)
        return weights / (weights.sum() or 1)

    @cached_property
    def kinds(self) -> set[str]:
        """The ideas of the kinds of figure that it asks for."""
        ideas = {each.idea for each in self.terms}
        ideas |= {SHARE[0]} if POINTS in ideas and ideas.isdisjoint(CHANGE) else set()
        return {idea for kind in (SHARE, CHANGE) if not ideas.isdisjoint(kind) for idea in kind}

    @cached_property
    def telling(self) -> Array:
        """Whether each term says what the figure is of."""
        return np.array([not each.vague and each.idea not in self.kinds for each in self.terms])

    @cached_property
    def numbers(self) -> list[str]:
        return [each.word.key for each in self.terms if each.word.key.isdigit() and not each.vague]

    @cached_property
    def pairs(self) -> Array:
        """The terms that stand side by side: a row of the first, and a row of the second."""
        terms = {each.word.key: at for at, each in enumerate(self.terms)}
        pairs = {(terms[a], terms[b]) for a, b in pairwise(self.order) if a in terms and b in terms}
        return np.array(sorted(pairs), np.int64).reshape(-1, 2).T

    @cached_property
    def areas(self) -> set[str]:
        return {area for each in self.terms for area in each.areas}

    @cached_property
    def negated(self) -> list[int]:
        """The terms that come soon after a negation."""
        denies = [each.word.kind == "negation" or each.idea in NOT for each in self.terms]
        return [at for at in range(len(denies)) if any(denies[max(0, at - NEGATION_REACH) : at])]

    @cached_property
    def in_another_script(self) -> bool:
        return not all(each.word.is_latin for each in self.terms)

    @cached_property
    def years(self) -> list[int]:
        return [at for at, each in enumerate(self.terms) if each.word.kind == "year"]

    @cached_property
    def table(self) -> tuple[Array, Array]:
        """Return the numbers of all forms in order, and how surely each stands for each term."""
        numbers = sorted({number_of(key) for each in self.terms for key in each.forms})
        rows = {number: row for row, number in enumerate(numbers)}
        strengths = np.zeros((len(numbers), len(self.terms)), np.float32)
        for column, term in enumerate(self.terms):
            for key, strength in term.forms.items():
                strengths[rows[number_of(key)], column] = strength
        return np.array(numbers, np.int64), strengths


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _derived(root: str, index: Index) -> list[str]:
    """Find derived words that the stemmers miss: ``abattus`` and ``abattage``."""
    if len(root) < STEM_LETTERS or not root.isalpha():
        return []
    return [
        key
        for other, key in index.words_from(root[:STEM_LETTERS])
        if key.isalpha()
        and (shared := _shared_start(root, other)) >= min(len(root), len(other)) - 1
        and shared >= max(len(root), len(other)) - 3
    ]


def _inflected(key: str, language: Language, index: Index) -> list[str]:
    """Find the forms that only the question's own stemmer joins: ``Kindern`` and ``Kinder``."""
    stem = stem_of(key, language)
    near = index.words_from(stem) if stem != key else []
    return [other for _, other in near if stem_of(other, language) == stem]


def _respelt(key: str, index: Index) -> list[str]:
    if len(key) <= STEM_LETTERS or not key.isalpha():
        return []
    near = (other for _, other in index.words_from(key[:3]) if abs(len(other) - len(key)) < 2)
    return [other for other in near if SequenceMatcher(None, key, other).ratio() > MIN_SPELLING]


def _forms(word: Word, meanings: list[str], language: Language, index: Index) -> dict[str, float]:
    root = root_of(word.key)
    forms = dict.fromkeys(_derived(root, index), DERIVED)
    forms |= dict.fromkeys(_inflected(word.key, language, index), INFLECTED)
    forms |= {key: SYNONYM for key in meanings if index.keys_with_root(key)}
    for key in index.keys_with_root(root):
        forms[key] = 1.0 if key == word.key else INFLECTED
    return forms or dict.fromkeys([] if meanings else _respelt(word.key, index), DERIVED)


def _terms(
    meant: Meant, areas: frozenset[str], language: Language, index: Index, size: int
) -> Iterator[Term]:
    word = meant.word
    for idea in meant.ideas or [""]:
        meanings = [*filter(None, [idea]), *meant.ages, *(PLACE + area for area in sorted(areas))]
        forms = _forms(word, meanings, language, index)
        postings = tuple(index.postings(column, forms) for column in COLUMNS)
        count = len(np.unique(np.concatenate(postings)))
        weight = 1 + math.log((size + 1) / (count + 1))
        # The words of a phrase are one idea, and the ideas of a word one word.
        weight /= math.sqrt(meant.words * max(1, len(meant.ideas)))
        if word.kind in VAGUE_KINDS:
            weight *= 0 if word.kind == "year" else VAGUE  # a year counts through the period
        yield Term(word, forms if count else {}, postings, weight, idea, areas)


def read_question(text: str, index: Index) -> Question:
    language = sentence_language(text)
    periods = periods_in(text, language)
    words = words_in(text, language, dated=bool(periods))
    words += [Word(year, year, "year") for period in periods for year in times.years(period)]
    distinct: dict[str, Word] = {}
    for word in words:
        undated = word.kind == "year" and not periods  # "base 2015"
        distinct.setdefault(word.key, word._replace(kind="") if undated else word)
    mentions, size = areas_in(text, language), index.size()
    terms: list[Term] = []
    for meant in with_ideas(list(distinct.values())[:MOST_WORDS], text, language):
        word = meant.word
        around = (m for m in mentions if f" {word.text} " in f" {text[m.start : m.end]} ")
        areas = {place_of(word.key), *(area.id for each in around for area in each.areas)} - {""}
        if not areas and not word.kind and not meant.ideas and word.text.istitle():
            areas = set(named(word.text, language.codes or [FALLBACK]))  # abroad: "Bavaria"
        terms += _terms(meant, frozenset(areas), language, index, size)
    counts = language.has("asking.how_many", plain(text))
    return Question(terms, periods, [word.key for word in words], counts)
