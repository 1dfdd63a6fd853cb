"""Cut a label or a question into the words by which they are compared, in any of our languages.

A word has a *key*, without case, accents or plural. The name of a place is one word whatever its
language: ``Allemagne`` and ``German`` both give ``@DE``.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

from warehouse_crawler.language.areas import areas_in
from warehouse_crawler.language.ideas import ideas_of
from warehouse_crawler.language.lexicon import FILLER, Ideas, entries
from warehouse_crawler.language.periods import YEAR, is_period, is_year
from warehouse_crawler.language.stems import respell, root_of, singular
from warehouse_crawler.language.unit_words import currency_codes
from warehouse_crawler.language.vocabulary import ANY, Language, known_codes
from warehouse_crawler.language.words import UNSPACED, plain

PLACE = "@"  # starts the key of a place
_LONGEST_PHRASE = 6  # words
_LONGEST_WORD = 40  # letters; a longer run is an identifier
_LONGEST_TOTAL = 3  # words: "All industries" is a total, and a longer label says more
_SHORT_SCALE = 3  # letters: "mil" and "md" are other words too
_WORD = re.compile(rf"[{UNSPACED}]+|\d+[.,]\d+|[^\W_{UNSPACED}]+|[%€$£<>]|(?<=\d)\+(?!\d)")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_ONE_WORD = re.compile(rf"[^\W_{UNSPACED}]+").fullmatch
_CLAUSE = re.compile(r"(?s).{1,1000}(?!\S)|.{1,1000}")  # as much as `areas_in` reads
_IS_ABBREVIATION = re.compile(r"[A-Z]{2,3}(?:\d\d)?").fullmatch
_MEMBERS = re.compile(r"(?<=^E[UZ])\d.*")  # "EU27" is found as the EU
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u0640]")
_INITIALS = re.compile(r"\b(?:[A-Z]\.){2,}|\b[A-Z]\.[A-Z]\b")
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:[ ,\u00a0\u202f]\d{3})+(?!\d)")
_FOOTNOTED = re.compile(rf"([a-z]{{4,}})\d\d?|({YEAR})[a-z]")
_JOINED = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])|(?<=[A-Z]{2})(?=[a-z]{3})")
_MARK = re.compile(r"\((?:\d\d?|[a-z])\)")
_TOTAL = r"\W*(?:<labels.total>|<labels.all>)(?! <labels.not_total>)"
# The keys of the language files that give each kind of word. A later kind wins.
_KINDS = {
    "filler": ("questions.filler",),
    "plain": ("words.plain",),
    "total": ("words.total",),
    "time": ("words.time", "periods.year", "periods.quarter"),
    "unit": ("words.unit", "units.percent", "units.currency"),
    "negation": ("words.negation",),
    "stop": ("words.stop", "words.linking"),
}
_Value = TypeVar("_Value")


class Word(NamedTuple):
    """A word of a label or a question, in the form in which words are compared."""

    key: str
    text: str  # as written
    kind: str = ""  # total, plain, time, unit, filler, negation, place, year, code, or nothing
    phrase: str = ""  # the expression with synonyms that it is part of, after `with_phrases`

    @property
    def is_latin(self) -> bool:
        return self.key[:1] < "\u0370"

    def is_among(self, key: str) -> bool:
        """Whether the language files list this word under a key."""
        return ANY.equals(key, plain(self.text))


def place_of(key: str) -> str:
    """Return the code of the place that a key stands for, or an empty text."""
    return key.removeprefix(PLACE) if key.startswith(PLACE) else ""


def spaced_name(name: str) -> str:
    """Part the words of a file's name, and keep their case: ``realWages2020``."""
    return _JOINED.sub(" ", name)


def _table(key: str, language: Language = ANY) -> dict[str, str]:
    """Join the languages' tables for a key."""
    return {plain(name): str(v) for table in language.values(key) for name, v in table.items()}


@cache
def _kinds() -> dict[str, str]:
    scales = ANY.keyed({f"scales.{power}": "plain" for power in (3, 6, 9, 12)})
    kinds = {word: kind for word, kind in scales.items() if len(word) > _SHORT_SCALE}
    kinds |= dict.fromkeys(ANY.numbered("periods.months"), "time")
    kinds |= dict.fromkeys(map(str.lower, currency_codes()), "unit")
    kinds |= {word: kind for kind, keys in _KINDS.items() for k in keys for word in ANY.phrases(k)}
    return {respell(word.rstrip(".")): kind for word, kind in kinds.items()}


@cache
def _spelt_out() -> dict[str, str]:
    """Map signs to their words, and the words for small numbers to their digits."""
    return _table("words.signs") | {w: str(n) for w, n in ANY.numbered("words.numbers").items()}


def _tidied(text: str) -> str:
    text = _INITIALS.sub(lambda found: found[0].replace(".", "") + " ", _MARK.sub(" ", text))
    return _GROUPED.sub(lambda found: re.sub(r"\D", "", found[0]), _ACCENTS.sub("", text))


@lru_cache(maxsize=200_000)
def _word(piece: str) -> Word:
    bare = re.sub(r"(?<=\d)\.0{1,2}$", "", plain(piece).replace(",", "."))
    if footnoted := _FOOTNOTED.fullmatch(bare):
        bare = footnoted[1] or footnoted[2]
    bare = _spelt_out().get(bare) or respell(bare)
    kind = "year" if is_year(bare) else _kinds().get(bare, "")
    if not kind and not bare.isalpha() and re.search("[a-z]", bare):
        return Word(bare, piece, "code")
    return Word(singular(bare), piece, kind)


def _longest(
    keys: Sequence[str], at: int, known: Mapping[tuple[str, ...], _Value]
) -> tuple[_Value | None, int]:
    for length in range(min(_LONGEST_PHRASE, len(keys) - at), 0, -1):
        if found := known.get(tuple(keys[at : at + length])):
            return found, length
    return None, 1


def _place(area: str, text: str) -> Word:
    return Word(PLACE + _MEMBERS.sub("", area), text, "place")


def _ordinary(text: str) -> Iterator[Word]:
    for piece in _WORD.findall(text):
        if _IS_UNSPACED(piece):  # such text is compared by its pairs of characters
            yield from (_word(piece[n : n + 2]) for n in range(max(1, len(piece) - 1)))
        elif _IS_ABBREVIATION(piece) and (named := areas_in(piece, ANY)):
            yield _place(named[0].areas[0].id, piece)
        else:
            yield _word(piece[:_LONGEST_WORD])


def _with_places(text: str) -> Iterator[Word]:
    """A name must give one key wherever it stands, so its capitals are not looked at."""
    for clause in _CLAUSE.findall(_tidied(text)):
        at = 0
        for mention in areas_in(clause.replace("İ", "I").lower(), ANY):
            area, name = mention.areas[0].id, clause[mention.start : mention.end]
            if "-" in area and _ONE_WORD(name) and ideas_of(name):  # "federal" is seldom Brasília
                continue
            yield from _ordinary(clause[at : mention.start])
            yield _place(area, name)
            at = mention.end + clause[mention.end : mention.end + 1].isdigit()  # a footnote's mark
        yield from _ordinary(clause[at:])


@cache
def _kept() -> Container[tuple[str, ...]]:
    """Return, for each stop word that may matter: the word before, itself, and the word after."""
    listed = (phrase for value in ANY.values("words.not_stop") for phrase in value.split("|"))
    return {tuple(map(str.strip, re.split(r"[\[\]]", phrase))) for phrase in listed}


def words_of(text: str) -> list[Word]:
    """Return the words of a text that may tell figures apart."""
    return _without_stops(list(_with_places(text)))


def _without_stops(words: list[Word]) -> list[Word]:
    """Drop the stop words, but not where they are nouns or make a rate: ``nord-est``, ``1 an``."""
    found = []
    keys = ["", *("0" if word.key.isdigit() else word.key for word in words), ""]
    for before, word, after in zip(keys, words, keys[2:], strict=False):
        if word.kind != "stop":
            found.append(word)
        elif (before, word.key, "") in _kept() or ("", word.text, "") in _kept():
            found.append(word._replace(kind=""))
        elif ("", word.key, after) in _kept():
            number = _table("questions.numbers").get(word.key)
            found.append(Word(number, word.text) if number else word._replace(kind="plain"))
    return found


def _expressions() -> Iterable[list[str]]:
    """Return the groups of expressions that may stand for one another, across languages."""
    groups: dict[Ideas | int, list[str]] = defaultdict(list)
    for phrase, ideas in (entry for code in known_codes() for entry in entries(code)):
        if FILLER not in ideas:
            groups[ideas].append(phrase)
    for name, month in ANY.numbered("periods.months").items():
        groups[month].append(name)
    return groups.values()


@cache
def _keys_of(phrase: str) -> tuple[str, ...]:
    """Return a phrase's keys, or none if its stop words matter: "out of work" is not "work"."""
    keys = tuple(word.key for word in _without_stops(list(_ordinary(_tidied(phrase)))))
    return keys if len(keys) > 1 or len(_WORD.findall(phrase)) == 1 else ()


@cache
def _synonyms() -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Return the synonyms of each key, and of each root."""
    by_key: dict[str, set[str]] = defaultdict(set)
    by_root: dict[str, set[str]] = defaultdict(set)
    for group in _expressions():
        keys = {"_".join(each) for each in map(_keys_of, group) if each}
        for key in keys:
            by_key[key] |= keys
            by_root[root_of(key)] |= keys
    return dict(by_key), dict(by_root)


def synonyms_of(word: Word) -> set[str]:
    """Return the keys that may stand for a word, or for the expression that it is part of."""
    by_key, by_root = _synonyms()
    own = by_key.get(word.key) or by_root.get(root_of(word.key), set())
    return own | by_key.get(word.phrase, set())


@cache
def _phrases() -> tuple[dict[tuple[str, ...], str], Container[str]]:
    several = (each for group in _expressions() for each in group if not _ONE_WORD(each))
    found = {keys: "_".join(keys) for keys in map(_keys_of, several) if len(keys) > 1}
    return found, {keys[0] for keys in found}


def with_phrases(words: Iterable[Word]) -> list[Word]:
    """Give each word the expression with synonyms that it is part of."""
    words = list(words)
    keys, (phrases, starts), at = [word.key for word in words], _phrases(), 0
    while at < len(words):
        phrase, length = _longest(keys, at, phrases) if keys[at] in starts else ("", 1)
        if phrase:
            words[at : at + length] = [w._replace(phrase=phrase) for w in words[at : at + length]]
        at += length
    return words


def pieces_of(label: str) -> Iterator[tuple[list[Word], bool]]:
    """Yield the words of each dimension that a label packs, and whether they narrow the figure.

    "All industries" and "T3 2019" do not, whatever their words.
    """
    for piece in label.split(" ; "):
        words = words_of(piece)
        total = len(words) <= _LONGEST_TOTAL and ANY.pattern(_TOTAL).match(plain(piece))
        yield words, not (total or is_period(piece))
