"""Compare a column's name with the names of a code list, and one file's name with another's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from string import ascii_lowercase, digits

from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.vocabulary import ANY, known_codes, split_phrases, written
from warehouse_crawler.language.words import name_words, split_words

Words = tuple[str, ...]
# The least likeness when a column's name contains a list's, and when it is within the list's.
CONTAINS, WITHIN = 0.7, 0.5
SHORTEST_WORD = 3  # letters: a shorter abbreviation starts too many words


_R_PREFIX = re.compile(r"^X(?=\d)")  # R writes the column 1st_class as X1st_class


@lru_cache(maxsize=50_000)
def says(key: str, word: str) -> bool:
    """Whether the language files list a word of a name under ``codelists.KEY``.

    Digits only number a column or date it: ``ISO3`` says "iso", and ``LAD21CD`` says "cd".
    """
    bare = word.rstrip(digits).rstrip(ascii_lowercase)
    forms = word, word.rstrip(digits), word[len(bare) :] if bare[-1:].isdigit() else ""
    return any(ANY.equals(f"codelists.{key}", form) for form in forms if form)


def is_generic(word: str) -> bool:
    """Whether a word says what a file or a sheet is, and not what it is about."""
    return word in _language_marks() or word in _listed("file") or word in _listed("code")


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(ANY.phrases(f"codelists.{key}"))


@cache
def _language_marks() -> dict[str, str]:
    marks = {code: written(code).get("codelists", {}).get("language", "") for code in known_codes()}
    return {mark: code for code, value in marks.items() for mark in split_phrases(value)}


def languages_in(words: Words) -> frozenset[str]:
    """Return the languages that a name says it is in: ``fr`` for ``libelle_fra``."""
    return frozenset(filter(None, map(_language_marks().get, words)))


@lru_cache(maxsize=50_000)
def words_of(name: str) -> Words:
    return tuple(split_words(name_words(_R_PREFIX.sub("", name))))


@lru_cache(maxsize=50_000)
def subject_of(name: str) -> Words:
    """Keep the words that say what is coded: ``region`` of ``REGION_CODE`` and of ``CL_REGION``."""
    linking = ANY.phrases("words.linking")
    words = [w for w in words_of(name) if w not in _listed("code") and w not in linking]
    if words and words[0] in _listed("prefix"):
        del words[0]
    return tuple(map(_without_suffix, words))


def _without_suffix(word: str) -> str:
    """``areacode`` and ``lad21nm`` are about ``area`` and ``lad21``."""
    stem = word.rstrip(ascii_lowercase)
    if stem[-1:].isdigit() and any(word[len(stem) :] in _listed(key) for key in ("code", "label")):
        return stem
    stems = (word.removesuffix(suffix) for suffix in _listed("suffix"))
    return min((each for each in stems if len(each) >= SHORTEST_WORD), key=len, default=word)


def topic_of(name: str) -> Words:
    """Do as :func:`subject_of` for a file's or a sheet's name."""
    return tuple(word for word in subject_of(name) if not is_generic(word))


def _alike(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    abridged = (
        len(short) >= SHORTEST_WORD
        and short.isalpha()
        and long.isalpha()
        and long.startswith(short)
    )
    return abridged or singular(short) == singular(long)


def _share(words: Words, others: Words) -> float:
    return sum(any(_alike(word, other) for other in others) for word in words) / len(words)


@lru_cache(maxsize=200_000)
def likeness(column: Words, listed: Words) -> float:
    """Return 1 for the same name, 0.5 to 0.95 for a name within the other, or else less."""
    if not column or not listed:
        return 0.0
    if singular("".join(column)) == singular("".join(listed)):
        return 1.0
    of_column, of_list = _share(column, listed), _share(listed, column)
    if of_list == 1:  # `sex` decodes `sex of driver`
        return CONTAINS + 0.25 * of_column
    if of_column == 1:  # but `age band` may not decode `age`
        return WITHIN + 0.25 * of_list
    return 0.25 * (of_column + of_list)


def without(words: Words, others: Sequence[str]) -> Words:
    return tuple(word for word in words if word not in others)


def name_overlap(first: Words, second: Words) -> float:
    """Tell how far two files' names agree, from 0 to 1."""
    every = {*first, *second}
    return len(set(first) & set(second)) / len(every) if every else 0.0
