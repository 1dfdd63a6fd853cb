"""What the words of a link, a URL or a page tell a crawler.

A link is judged before its page is read, so its language is not known, and all of them are tried.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache

from warehouse_crawler.language.numbers import Convention, read_number
from warehouse_crawler.language.periods import YEAR
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import UNSPACED, plain

STEM = 6  # letters kept of a word, which serves as a stemmer for any language
SHORTEST_PREFIX = 4  # a shorter word is the start of too many unrelated ones
CUES = ("promising", "unpromising")  # keys of [links]: words that suggest data, or its absence

_RUN = re.compile(r"[^\W\d_]{2,}|\d+")  # URLs join words and numbers, as in report2020
_YEAR = re.compile(YEAR)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_TOKEN = re.compile(r"\w+(?:[.,]\d+)*")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_ANY_MONTH = r"[^\W\d]{3,10}\.?"
_CALENDAR_YEAR = r"(?:1[89]|2\d)\d\d"  # later than any statistic: a site's calendar has no end


def stems(text: str) -> list[str]:
    """Return the starts of a text's distinct words. A number, unless a year, gives its length."""
    found = [
        word[:STEM] if not word.isdigit() or _YEAR.fullmatch(word) else f"#{len(word)}"
        for word in _RUN.findall(plain(text))
    ]
    return list(dict.fromkeys(found))


def is_same_word(stem: str, other: str) -> bool:
    """Whether two stems may be forms of one word."""
    short, long = sorted((stem, other), key=len)
    if not long.startswith(short):
        return False
    return len(short) >= SHORTEST_PREFIX or long[len(short) :] in _plurals()


def cues_in(words: list[str], text: str) -> tuple[str, ...]:
    """Return those of the CUES that a link has, given its stems and its text."""
    found = [cue for cue in CUES if not _stems_of(cue).isdisjoint(words)]
    if not text.isascii() and _UNSPACED.search(text):  # there, a stem may hold several words
        return tuple(c for c in CUES if c in found or ANY.has(f"links.{c}", plain(text)))
    return tuple(found)


def says_download(url: str) -> bool:
    """Whether a decoded URL has a word for fetching one file."""
    return _download().search(plain(url)) is not None


def says_refusal(text: str) -> bool:
    """Whether a page's text tells a visitor that it is blocked, or must prove to be a person."""
    return ANY.has("links.refusal", plain(text))


@lru_cache(maxsize=4096)
def offers_file(text: str) -> bool:
    """Whether the words of a button, or a name in its code, promise a file."""
    words = plain(_CAMEL_CASE.sub(" ", text))
    return says_download(words) or ANY.has("links.offers_file", words)


@lru_cache(maxsize=4096)
def says_change(text: str) -> bool:
    """Whether the words of a button or a URL name an action that changes something."""
    return ANY.has("links.changes_state", plain(_CAMEL_CASE.sub(" ", text)))


def has_page_number(url: str) -> bool:
    """Whether a decoded URL numbers a page of a list, as ``?page=2`` does."""
    return ANY.pattern(r"\b<links.page>[=/]\d").search(url) is not None


def is_dated(url: str) -> bool:
    """Whether a URL holds a date, a Unix time, or a parameter that is named after a period."""
    return _date_in_url().search(url) is not None


def stated_size(text: str) -> float | None:
    """Return the bytes that a link's text announces, as in ``XLSX, 2,5 Mo``."""
    found = _size().search(text)
    if found is None:
        return None
    amount = read_number(found[1], Convention("," if "," in found[1] else ".")).value
    return amount and amount * 1000 ** " kmg".index(found[2].lower())


def tokens(text: str) -> list[str]:
    """Return the words and figures of a page in lower case, with each figure in one piece."""
    return _TOKEN.findall(text.lower())


@cache
def date_stamp() -> str:
    """Return a regular expression for a full date or a time of day, in text as it is written."""
    ending, joiner = _choice("day_ending"), _choice("date_joiner")
    return (
        r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
        rf"|\b\d\d?(?:{ending}|\.| {joiner})? {_ANY_MONTH}(?: {joiner}|,)? \d{{4}}"
        rf"|\b{_ANY_MONTH} \d\d?, \d{{4}}"
    )


@cache
def _date_in_url() -> re.Pattern[str]:
    return re.compile(
        rf"(?<![\d.]){_CALENDAR_YEAR}(?:[-/_.]?[01]\d(?!\d)|[-/_.]\d(?!\d)|[01]\d[0-3]\d(?!\d))"
        r"|\d\d?[-.]\d\d?[-.]\d{4}|[=/]1\d{9}(?!\d)"
        rf"|[?&_]{_choice('date_parameter')}(?:%5D|])?=",
        re.IGNORECASE,
    )


@cache
def _download() -> re.Pattern[str]:
    """In the plural, or with ``_id``, such a word names a page about files."""
    return re.compile(f"{_choice('download')}(?!{_choice('plural')}|_id)")


@cache
def _size() -> re.Pattern[str]:
    return re.compile(rf"(\d{{1,4}}(?:[.,]\d{{1,3}})?)\s?([kmg])i?{_choice('byte')}\b", re.I)


@cache
def _stems_of(cue: str) -> frozenset[str]:
    return frozenset(stems(" ".join(ANY.phrases(f"links.{cue}"))))


@cache
def _plurals() -> frozenset[str]:
    return frozenset(("", *ANY.phrases("links.plural")))


def _choice(name: str) -> str:
    """Return a key's phrases as alternatives that need not be whole words."""
    return f"(?:{'|'.join(map(re.escape, ANY.phrases(f'links.{name}')))})"
