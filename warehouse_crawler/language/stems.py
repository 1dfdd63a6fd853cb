"""Reduce the forms of a word to one: its singular, its key, its root, or its stem."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

from warehouse_crawler.language.vocabulary import ANY, Language, language_of

SHORTEST_STEM = 4  # letters: a shorter stem is shared by unrelated words
_stemmers = threading.local()  # a stemmer must not be shared between threads


@cache
def _rewriter(key: str) -> Callable[[str], str]:
    """Join every language's rules for a key, each a regular expression and its replacement."""
    rules = [rule for rules in ANY.values(key) for rule in rules]
    joined = re.compile("|".join(f"({pattern})" for pattern, _ in rules))
    return lambda word: joined.sub(lambda found: rules[(found.lastindex or 1) - 1][1], word)


@lru_cache(maxsize=200_000)
def singular(word: str) -> str:
    """Return the form that a plain word shares with its plural. It may not be a word itself."""
    return _rewriter("words.plurals")(word)


def respell(word: str) -> str:
    """Make the spellings of a plain word one: ``organization`` and ``organisation``."""
    return _rewriter("words.spellings")(word)


def _snowball(name: str, word: str) -> str:
    if not hasattr(_stemmers, name):
        setattr(_stemmers, name, Stemmer.Stemmer(name))
    stem: str = getattr(_stemmers, name).stemWord(word)
    return stem if len(stem) >= SHORTEST_STEM else word


def stem_of(word: str, language: Language) -> str:
    """Stem a plain word whose language is known. Without a stemmer, it stays as it is."""
    names = language.values("words.stemmer") if language.codes else []
    return _snowball(names[0], word) if names else word


@cache
def _root_languages() -> list[Language]:
    return [language_of(code) for codes in ANY.values("words.roots") for code in codes]


@lru_cache(maxsize=200_000)
def root_of(word: str) -> str:
    """Stem a word of no known language, as a label is too short to tell one.

    The stemmers take turns, twice over, so that ``condamnation`` meets ``condamne``.
    """
    if len(word) > SHORTEST_STEM and word.isalpha():
        for language in _root_languages() * 2:
            word = stem_of(word, language)
    return word
