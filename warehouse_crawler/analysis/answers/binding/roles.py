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


def role_of(term: Term, terms: Sequence[Term], language: Language) -> Role:
    """Return the role of one of a subject's terms."""
    if term.ideas:
        if term.ideas <= SOURCES or (term.ideas <= AGENTS and _reports(term, terms)):
            return "setting"
        is_verb = term.text.islower() and is_verbal(term.text, language)
        if is_verb and not any(map(is_flow, term.ideas)):
            return "verb"
        return "class" if all(is_class(i) or i in EVERYONE for i in term.ideas) else "topic"
    if term.text.islower():
        return "verb" if is_verbal(term.text, language) else "word"
    is_telling = term.start > 0 and not any(code in NOUNS_IN_CAPITALS for code in language.codes)
    return "name" if is_telling and term.text.istitle() else "word"


def _reports(term: Term, terms: Sequence[Term]) -> bool:
    """Whether a word is the agent: "police recorded thefts", or "thefts recorded by police"."""
    at = terms.index(term)
    before, after = terms[:at], terms[at + 1 :]
    if not any(each.weight == "content" for each in before):
        return bool(after) and _is_filler(after[0])
    narrows = bool(after) and after[0].weight == "content" and after[0].start == term.end + 1
    return _is_filler(before[-1]) and not narrows


def _is_filler(term: Term) -> bool:
    return term.weight == "light" and not term.ideas
