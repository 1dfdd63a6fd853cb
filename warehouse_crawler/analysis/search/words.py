"""Cut French or English text into words that can be compared.

A word has a *key*, without case, accents or plural, and a *root*, which its derived forms share.
The name of a place is one word whatever its language: ``Allemagne`` and ``German`` give ``@de``.
"""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from typing import NamedTuple

import Stemmer

from warehouse_crawler.analysis.search import lexicon
from warehouse_crawler.core.text import fold
from warehouse_crawler.language.periods import is_period

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_IDEOGRAPHS}]+|\d+[.,]\d+|[^\W_{_IDEOGRAPHS}]+|[%€$£<>]|(?<=\d)\+(?!\d)")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u0640]")
_INITIALS = re.compile(r"\b(?:[A-Z]\.){2,}|\b[A-Z]\.[A-Z]\b")
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:[ ,\u00a0\u202f]\d{3})+(?!\d)")
_FOOTNOTED = re.compile(r"([a-z]{4,})\d\d?|((?:19|20)\d\d)[a-z]")
_MARK = re.compile(r"\((?:\d\d?|[a-z])\)")
# Spellings are made one: organisation and organization, labour and labor.
_AMERICAN = re.compile(r"(?<=[a-z]{3}[iy])z(?=[eai])|(?<=[a-z]{2}[bl]o)u(?=r)")
_ALL = re.compile(r"(?i)\W*(?:all|tous|toutes|both|les deux|ensemble|total)\b(?! other| autres)")
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_SIGNS = {"%": "percent", "€": "euro", "$": "dollar", "£": "pound", "<": "under", ">": "over"}
_SIGNS |= {"+": "over"}
_LONGEST_PHRASE = 6
_LONGEST_WORD = 40
_stemmers = threading.local()  # a stemmer must not be shared between threads

Phrases = Mapping[tuple[str, ...], str]


class Word(NamedTuple):
    """A word of a label or question, in the form in which words are compared."""

    key: str
    text: str  # as written
    kind: str = ""  # total, plain, time, unit, filler, negation, place, year, code, or nothing
    phrase: str = ""  # the expression of the lexicon that it is part of

    @property
    def is_latin(self) -> bool:
        return self.key[:1] < "\u0370"


def is_place(key: str) -> bool:
    return key.startswith("@")


def _singular(word: str) -> str:
    if len(word) < 4:
        return "an" if word == "ans" else word
    if word.endswith("aux") and len(word) > 5 and not word.endswith("eaux"):
        return word[:-3] + "al"
    if word.endswith(("eaux", "eux")) or (word[-1] == "s" and word[-2] != "s"):
        word = word[:-1]
    return word[:-2] + "y" if word.endswith("ie") and len(word) > 4 else word


@lru_cache(maxsize=200_000)
def root_of(key: str) -> str:
    """Stem as English and as French in turn, since a label is too short to tell its language."""
    if len(key) < 5 or not key.isalpha():
        return key
    if not hasattr(_stemmers, "both"):
        _stemmers.both = Stemmer.Stemmer("english"), Stemmer.Stemmer("french")
    for stemmer in _stemmers.both * 2:
        stem = stemmer.stemWord(key)
        key = stem if len(stem) >= 4 else key
    return key


@lru_cache(maxsize=200_000)
def number_of(key: str) -> int:
    """Return the number that stands for a key in the index."""
    digest = blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


@cache
def _kinds() -> dict[str, str]:
    names = ("filler", "plain", "total", "time", "unit", "negation", "stop")
    return {word: name for name in names for word in lexicon.kind(name)}


@cache
def spelt_numbers() -> dict[str, str]:
    lists = [words.split() for name, words in lexicon.rows("kinds") if name == "number"]
    return {word: str(at) for words in lists for at, word in enumerate(words) if word != "_"}


def _pieces(text: str) -> list[str]:
    text = _INITIALS.sub(lambda found: found[0].replace(".", "") + " ", _MARK.sub(" ", text))
    text = _GROUPED.sub(lambda found: re.sub(r"\D", "", found[0]), _ACCENTS.sub("", text))
    pieces = []
    for piece in _WORD.findall(text):
        if "\u3040" <= piece[0] <= "\u9fff":  # written without spaces
            pieces += [piece[at : at + 2] for at in range(max(1, len(piece) - 1))]
        else:
            pieces.append(piece[:_LONGEST_WORD])
    return pieces


@lru_cache(maxsize=200_000)
def _word(piece: str) -> Word:
    plain = fold(piece).replace("œ", "oe").replace("æ", "ae").replace(",", ".")
    plain = re.sub(r"(?<=\d)\.0{1,2}$", "", plain)
    if footnoted := _FOOTNOTED.fullmatch(plain):
        plain = footnoted[1] or footnoted[2]
    plain = _AMERICAN.sub(lambda found: "s" if found[0] == "z" else "", plain)
    plain = _SIGNS.get(plain) or spelt_numbers().get(plain, plain)
    kind = _kinds().get(plain, "")
    if _YEAR.fullmatch(plain):
        kind = "year"
    elif not kind and not plain.isalpha() and re.search("[a-z]", plain):
        return Word(plain, piece, "code")
    return Word(_singular(plain), piece, kind)


@cache
def _places() -> Phrases:
    """Names in capitals, such as US, count only when so written."""
    return {
        tuple(each if name.isupper() else _word(each).key for each in _pieces(name)): f"@{code}"
        for code, _, names in lexicon.rows("places")
        for name in names.split("|")
    }


@cache
def _place_starts() -> frozenset[str]:
    return frozenset(name[0] for name in _places())


def _longest(keys: Sequence[str], at: int, known: Phrases) -> tuple[str, int]:
    for length in range(min(_LONGEST_PHRASE, len(keys) - at), 0, -1):
        if found := known.get(tuple(keys[at : at + length])):
            return found, length
    return "", 1


def _with_places(words: list[Word]) -> Iterator[Word]:
    keys, at = [word.key for word in words], 0
    while at < len(words):
        place, length = "", 1
        if keys[at] in _place_starts():
            place, length = _longest(keys, at, _places())
        if not place and words[at].text.isupper():
            place = _places().get((words[at].text,), "")
        text = " ".join(word.text for word in words[at : at + length])
        yield Word(place, text, "place") if place else words[at]
        at += length


def _meaningful(words: list[Word]) -> Iterator[Word]:
    """Drop the small words, but not where they are nouns or make a rate: ``1 an``, ``nord-est``."""
    for at, word in enumerate(words):
        before = words[at - 1].key if at else ""
        after = words[at + 1].key if at + 1 < len(words) else ""
        if word.kind != "stop":
            yield word
        elif word.key == "an" and (before.isdigit() or before in ("un", "par")):
            yield from [Word("1", "un")] * (before == "un")
            yield word._replace(kind="")
        elif word.key == "par" and after in ("habitant", "tete", "personne"):
            yield Word("per", word.text, "plain")
        elif word.text.lower() == "maïs" or (
            word.key == "est" and (before in ("nord", "sud", "l") or word.text == "Est")
        ):
            yield word._replace(kind="")


def _plain_words(text: str) -> list[Word]:
    return list(_meaningful(list(_with_places([_word(piece) for piece in _pieces(text)]))))


@cache
def synonym_groups() -> list[list[tuple[str, ...]]]:
    lines = (row[0].split("|") for row in lexicon.rows("synonyms"))
    groups = ([tuple(w.key for w in _plain_words(each)) for each in line] for line in lines)
    return [[keys for keys in group if keys] for group in groups]


@cache
def _phrases() -> tuple[Phrases, frozenset[str]]:
    found = {keys: "_".join(keys) for group in synonym_groups() for keys in group if len(keys) > 1}
    return found, frozenset(keys[0] for keys in found)


def words_of(text: str) -> list[Word]:
    words = _plain_words(text)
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
        yield words, not (is_period(piece) or (len(words) <= 3 and _ALL.match(piece)))
