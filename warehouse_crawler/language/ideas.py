"""Find the ideas in a text, by which everyday words meet a table's words in any language.

"Died", "décès" and "Gestorbene" all give the idea ``death``. The words are under ``[ideas.words]``
in the language files, and ``data/en.toml`` says how the ideas relate to one another.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from warehouse_crawler.language.ages import Ages, age_of
from warehouse_crawler.language.lexicon import (
    FILLER,
    NONE,
    Ideas,
    key_of,
    lexicon_of,
    likeliest_language,
)
from warehouse_crawler.language.stems import root_of
from warehouse_crawler.language.vocabulary import ANY, Language, split_phrases
from warehouse_crawler.language.words import plain

__all__ = [
    "Ages",
    "Term",
    "age_of",
    "akin",
    "clash",
    "ideas_in",
    "ideas_of",
    "is_class",
    "is_flow",
    "is_light",
    "is_qualifier",
    "is_total",
    "is_verbal",
]

Weight = Literal["stop", "light", "content"]
_SHORTEST_VERB = 2  # letters before its ending
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f])"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|{_LETTER}+?(?<=[a-z]{{2}})(?=[A-Z][a-z])|{_LETTER}+|[%€$£]")
_BREAK = re.compile(r"[,;:()\[\]|>?!]")  # no phrase runs across one of these
_ASIDE = re.compile(r"\(\w{1,2}\)|\[[^\]]*\]|(?<=[a-z])\d\b")  # the mark of a footnote


class Term(NamedTuple):
    """A word or a set phrase of a text, with what it means."""

    start: int
    end: int
    text: str  # as written
    key: str  # the stem, which the forms of a word share
    ideas: Ideas  # it says all of these; none for a word that no language file lists
    weight: Weight  # a light word may go unmatched without changing the subject

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def meets(self, other: Term) -> bool:
        """Whether another term says all that this one does.

        Stems decide only for unlisted words, since "employer" and "employed" share theirs.
        """
        if self.ideas and other.ideas:
            return (self.ideas - _listed("light") or self.ideas) <= other.ideas
        return self.key == other.key


def ideas_in(text: str, language: Language | None = None) -> list[Term]:
    """Return every term of a text in order, stop words included. The longest phrase wins.

    Give the language only if it is that of this text: its meaning of a word then comes first.
    Without one, the text's own words suggest it.
    """
    return list(_terms(text, language or ANY))


def ideas_of(text: str, language: Language | None = None) -> Ideas:
    """Return all the ideas of a text."""
    return frozenset(idea for term in _terms(text, language or ANY) for idea in term.ideas)


@lru_cache(maxsize=100_000)
def _terms(text: str, language: Language) -> tuple[Term, ...]:
    if not language.codes:
        language = likeliest_language(_TOKEN.findall(text))
    ends = [found.span() for found in _BREAK.finditer(text)]
    starts = [0, *(end for _, end in ends)]
    stops = [*(start for start, _ in ends), len(text)]
    clauses = (list(_TOKEN.finditer(text, *span)) for span in zip(starts, stops, strict=True))
    return tuple(term for tokens in clauses for term in _clause(tokens, language))


def _clause(tokens: list[re.Match[str]], language: Language) -> Iterator[Term]:
    lexicon = lexicon_of(language)
    words, at = tuple(token[0].lower() for token in tokens), 0
    while at < len(words):
        ideas, length = lexicon.longest(words, at)
        start, end = tokens[at].start(), tokens[at + length - 1].end()
        whole = tokens[at].string
        text = whole[start:end]
        listed = _weights(language).get(plain(text))
        if short := _abbreviations().get(whole[start : end + 1].lower()):
            ideas = frozenset([short])
        elif listed == "stop" and len(text) > 1 and text.isupper() and not whole.isupper():
            listed = None  # an acronym: "US", "IT"
        elif listed == "stop":
            ideas = ideas if lexicon.is_own(text) else NONE
        elif not ideas and not listed:
            ideas = lexicon.compound(words[at])
        weight: Weight = listed or "content"
        if ideas:
            weight = "light" if ideas <= _listed("light") else "content"
        key = _numbers().get(plain(text)) or "_".join(map(key_of, words[at : at + length]))
        yield Term(start, end, text, root_of(key), ideas - {FILLER}, weight)
        at += length


@cache
def _abbreviations() -> dict[str, str]:
    return {k: idea for table in ANY.values("ideas.abbreviations") for k, idea in table.items()}


@cache
def _numbers() -> dict[str, str]:
    return {word: str(number) for word, number in ANY.numbered("words.numbers").items()}


@cache
def _weights(language: Language) -> dict[str, Weight]:
    light = ("words.plain", "words.total")
    weights: dict[str, Weight] = dict.fromkeys(light, "light")
    weights |= dict.fromkeys(("words.stop", "words.linking", "ideas.stop"), "stop")
    own = [(weight, value) for key, weight in weights.items() for value in language.values(key)]
    return {word: weight for weight, value in own for word in split_phrases(value)}


@cache
def _listed(name: str) -> Ideas:
    return frozenset(idea for value in ANY.values(f"ideas.{name}") for idea in value.split())


@cache
def _pairs(name: str) -> frozenset[tuple[str, str]]:
    groups = [line.split() for lines in ANY.values(f"ideas.{name}") for line in lines]
    return frozenset((a, b) for group in groups for a in group for b in group if a != b)


def _as_ideas(meaning: str | Term | Ideas) -> Ideas:
    if isinstance(meaning, str):
        return frozenset([meaning])
    return meaning.ideas if isinstance(meaning, Term) else frozenset(meaning)


def _related(name: str, a: str | Term | Ideas, b: str | Term | Ideas) -> bool:
    one, other = _as_ideas(a), _as_ideas(b)
    return any((x, y) in _pairs(name) for x in one - other for y in other - one)


def clash(a: str | Term | Ideas, b: str | Term | Ideas) -> bool:
    """Whether two ideas, terms or sets of ideas name different figures: imports and exports.

    What both sides have is set aside, so "imports" does not clash with "imports and exports".
    """
    return _related("clashes", a, b)


def akin(a: str | Term | Ideas, b: str | Term | Ideas) -> bool:
    """Whether people often say one for the other, as with rate and share. It is a weaker match."""
    return _related("akin", a, b)


def is_verbal(word: str, language: Language) -> bool:
    """Whether a word ends as the verbs and adverbs of its language do, and few of its nouns."""
    endings = (end for value in language.values("ideas.verbal") for end in value.split("|"))
    return any(word.endswith(end) and len(word) - len(end) >= _SHORTEST_VERB for end in endings)


def is_class(idea: str) -> bool:
    """Whether an idea names a kind of member, as "industry" does, and no member itself."""
    return idea in _listed("classes")


def is_flow(idea: str) -> bool:
    """Whether figures of this idea may be summed over time: births may, and population may not."""
    return idea in _listed("flows")


def is_light(idea: str) -> bool:
    """Whether an idea may go unsaid, in a question or in a table."""
    return idea in _listed("light")


def is_qualifier(idea: str) -> bool:
    """Whether an idea changes what a figure is, so that a question has to ask for it."""
    return idea in _listed("qualifiers")


@lru_cache(maxsize=100_000)
def is_total(label: str) -> bool:
    """Whether a member leaves its dimension whole: "Total", "Both sexes", "All industries".

    "All other industries", "Total fertility rate" and "All women" say more, and are no totals.
    """
    terms = [term for term in _terms(_ASIDE.sub(" ", label), ANY) if term.weight != "stop"]
    content = [term for term in terms if term.weight == "content"]
    if not any("total" in term.ideas for term in terms):
        return {tuple(term.ideas) for term in terms} in ({("person",)}, {("female",), ("male",)})
    ideas = {idea for term in content for idea in term.ideas}
    if any(map(is_qualifier, ideas)) or "other" in ideas or age_of(label):
        return False
    narrowing = [term for term in content if not (term.ideas and term.ideas <= _listed("classes"))]
    return not narrowing or (len(narrowing) == 1 and ANY.starts("labels.all", plain(label)))
