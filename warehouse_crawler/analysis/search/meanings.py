"""Give each word of a label or a question the ideas that the lexicon finds for it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.ages import find_age
from warehouse_crawler.language.ideas import ideas_in
from warehouse_crawler.language.terms import Word
from warehouse_crawler.language.words import plain, split_words

IDEA = "#"  # starts the key of an idea
# The ideas that make a kind of figure. Within a kind, one is often said for another.
SHARE = ("#share", "#rate")
CHANGE = ("#change", "#decrease", "#difference")
POINTS = "#point"  # a difference of shares, which people also say for a share
NOT = ("#not",)
LONGEST_AGED = 300  # characters; the ages in a longer text are not those of its figures
_AGE = re.compile(r"(?<!\d)\d\d?(?!\d)").search


class Meant(NamedTuple):
    """A word, with the keys of the ideas that it, or the phrase around it, stands for."""

    word: Word
    ideas: tuple[str, ...] = ()
    words: int = 1  # of that phrase
    ages: tuple[str, ...] = ()  # the key of the range of ages that it helps to name

    @property
    def keys(self) -> tuple[str, ...]:
        return self.word.key, *self.ideas, *self.ages


@cache
def qualifiers() -> frozenset[str]:
    """Return the keys of the ideas that change what a figure is, besides those of its kind."""
    keys = (IDEA + idea for value in ANY.values("ideas.qualifiers") for idea in value.split())
    return frozenset(keys) - {*SHARE, *CHANGE, *NOT}


def _ages(text: str, is_question: bool) -> dict[str, tuple[str]]:
    """Give the words of a range of ages one key, which is also that of a question's "seniors"."""
    may_have = _AGE(text) and len(text) < LONGEST_AGED
    found = find_age(text) if may_have or is_question else None
    if found is None:
        return {}
    key = f"{IDEA}{found.ages.low}-{found.ages.high}"
    return dict.fromkeys(split_words(plain(text[found.start : found.end])), (key,))


def with_ideas(
    words: Iterable[Word], text: str, language: Language | None = None
) -> Iterator[Meant]:
    """Pair the words of a text with their ideas. One that the lexicon finds light becomes plain."""
    terms = {
        piece: term
        for term in ideas_in(text, language)
        if term.ideas or term.weight == "light"
        for piece in split_words(plain(term.text)) or [term.text]
    }
    ages = _ages(text, language is not None)
    for word in words:
        aged = ages.get(plain(word.text), ())
        term = None if word.kind == "place" else terms.get(plain(word.text))
        if term is None:
            yield Meant(word, ages=aged)
        else:
            kind = word.kind or ("plain" if term.weight == "light" else "")
            ideas = tuple(IDEA + idea for idea in sorted(term.ideas))
            yield Meant(word._replace(kind=kind), ideas, len(term.text.split()), aged)
