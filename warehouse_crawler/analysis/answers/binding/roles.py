"""Tell what each word does in a subject, and so how much it matters if a table lacks it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from warehouse_crawler.language.ideas import Term, is_class, is_flow, is_verbal
from warehouse_crawler.language.vocabulary import Language

# setting: who counted, or how. verb: a verb or adverb that names no event. class: a word for a
# kind of member, or for people at large. name: a proper name. topic: any other listed word.
Role = Literal["setting", "verb", "class", "word", "topic", "name"]
SOURCES = frozenset({"census"})
AGENTS = frozenset({"police"})  # a setting only where they report something
EVERYONE = frozenset({"adult", "person", "other"})
NOUNS_IN_CAPITALS = ("de",)
NEAR = 12  # characters between a verb and its subject: an article, or what is left of a date


def role_of(term: Term, terms: Sequence[Term], language: Language) -> Role:
    """Return the role of one of a subject's terms."""
    if term.ideas:
        reports = any(
            other.weight == "light" and not other.ideas and is_verbal(other.text, language)
            for other in terms
            if max(other.start - term.end, term.start - other.end) <= NEAR
        )
        if term.ideas <= SOURCES or (reports and term.ideas <= AGENTS):
            return "setting"
        if is_verbal(term.text, language) and not any(map(is_flow, term.ideas)):
            return "verb"
        return "class" if all(is_class(i) or i in EVERYONE for i in term.ideas) else "topic"
    if term.text.islower():
        return "verb" if is_verbal(term.text, language) else "word"
    is_telling = term.start > 0 and not any(code in NOUNS_IN_CAPITALS for code in language.codes)
    return "name" if is_telling and term.text.istitle() else "word"
