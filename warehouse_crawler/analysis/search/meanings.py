"""Give each word of a label or a question the ideas that the lexicon finds for it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from warehouse_crawler.language import Language
from warehouse_crawler.language.ideas import ideas_in
from warehouse_crawler.language.terms import Word
from warehouse_crawler.language.words import plain, split_words

IDEA = "#"  # starts the key of an idea
# The ideas that make a kind of figure. Within a kind, one is often said for another.
SHARE = ("#share", "#rate")
CHANGE = ("#change", "#decrease", "#difference")
NOT = ("#not",)


class Meant(NamedTuple):
    """A word, with the keys of the ideas that it, or the phrase around it, stands for."""

    word: Word
    ideas: tuple[str, ...] = ()
    words: int = 1  # of that phrase

    @property
    def keys(self) -> tuple[str, ...]:
        return self.word.key, *self.ideas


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
    for word in words:
        term = None if word.kind == "place" else terms.get(plain(word.text))
        if term is None:
            yield Meant(word)
        else:
            kind = word.kind or ("plain" if term.weight == "light" else "")
            ideas = tuple(IDEA + idea for idea in sorted(term.ideas))
            yield Meant(word._replace(kind=kind), ideas, len(term.text.split()))
