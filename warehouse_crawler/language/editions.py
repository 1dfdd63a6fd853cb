"""Tell what stays the same in a label or a title between editions, and what dates it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.periods import YEAR, find_periods, is_year
from warehouse_crawler.language.spans import YEAR_DIGITS, Moment, end_of
from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.vocabulary import ANY, FALLBACK, any_of, language_of
from warehouse_crawler.language.words import plain

# Signs and numbers are words here: "<15" and "15" are different labels.
_WORD = re.compile(r"(?<![\w)])-(?=\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥+%$€£¥]")
# Two digits in brackets are more often a count than a mark: "Euro area (19)".
_KEY = r"(?:\d|1[01]|[a-z]|<numbers.status>)"
_MARKS = (
    rf"[(\[] ?(?:<notes.note> ?\d{{0,2}}|<editions.status>|{_KEY}(?:[,;] ?{_KEY})*) ?[)\]]"
    r"|(?<=[a-z]{4})\d(?:,\d)*$|(?<=\S) \d[/)]$|[*†‡]+"
    r"|(?<=[12]\d{3})[ ,-]*(?:<editions.status>|[pre]\b)"
)
_LEAD = (
    r"^(?:(?:\d\d?(?:\.\d\d?)*|[a-z]|[ivx]{1,4})(?:[.)]| [-–]) (?=[^\W\d]))?"
    r"(?:\W*<labels.of_which>)?"
)
_YEAR = re.compile(rf"(?<!\d){YEAR}(?!\d)")
_PACKED = re.compile(r"(?<!\d)(20\d\d)(0[1-9]|1[0-2])([0-3]\d)?(?!\d)")
_NUMERIC_DATE = re.compile(rf"(?<!\d){YEAR}(?:[-/.]\d\d(?!\d)){{1,2}}")
_GLUED_YEAR = re.compile(rf"(?<=[a-z]{{2}})(?={YEAR}(?!\d))")
ANY_DATE = "#"
_VERSION = r"<editions.version> ?(\d{1,2})(?!\d)"


@dataclass(frozen=True)
class Name:
    """A text that names a table, parted into its subject and what dates its edition."""

    words: frozenset[str]
    numbers: tuple[str, ...]
    dates: frozenset[Moment]
    stage: int  # below zero for "provisional", above for "revised" or "v2"


@cache
def _singulars(*keys: str) -> frozenset[str]:
    return frozenset(singular(word.rstrip(".")) for key in keys for word in ANY.phrases(key))


@cache
def _scale() -> re.Pattern[str]:
    words = language_of(FALLBACK).keyed({f"scales.{power}": power for power in (3, 6, 9, 12)})
    named = any_of(word for word in words if len(word) > 1 or not word.isascii())
    return ANY.pattern(rf"(<units.per> )?(?:{named}|(?<!\d)'000s?\b|\b000s\b)")


def _unscaled_words(text: str) -> list[str]:
    """Drop ``thousands`` from a plain text, but not from a rate such as ``per thousand``."""
    return _WORD.findall(_scale().sub(lambda found: found[0] if found[1] else " ", text))


def _content(words: list[str]) -> list[str]:
    return [each for each in map(singular, words) if each not in _singulars("words.linking")]


def spelling(text: str) -> str:
    """Write a label without its case, accents and punctuation."""
    return " ".join(_WORD.findall(plain(text)))


def unmarked(text: str) -> str:
    """Return a label as plain text, without its footnote and provisional marks."""
    bare = plain(split_marks(text)[0])
    rest = ANY.pattern(_MARKS).sub(" ", bare).strip()
    return rest if _WORD.search(rest) else bare


def years_in(text: str) -> list[str]:
    return _YEAR.findall(text)


def dating_years(text: str) -> list[str]:
    """Return a plain text's years, unless they define its figures, as a price base does."""
    years = years_in(text)
    return [] if years and ANY.pattern("= ?100|<editions.base>").search(text) else years


def _is_date_word(word: str) -> bool:
    """Whether a word could be part of a date, in a text that is known to hold a year."""
    if word.isdigit():
        return is_year(word)
    listed = _singulars("editions.dating", "periods.quarter", "periods.endings")
    return word in listed or bool(find_periods(word)[0])


@lru_cache(maxsize=5000)
def undated(text: str) -> str:
    """Spell a heading or an address with one sign for each date: ``sales #, table 2``."""
    periods, says_no_more = find_periods(text)
    if periods and says_no_more:
        return ANY_DATE
    bare = _GLUED_YEAR.sub(" ", _PACKED.sub(r" \1 ", unmarked(text).replace("_", " ")))
    if not dating_years(bare):
        return " ".join(_WORD.findall(bare))
    words = _WORD.findall(bare)
    dated = [_is_date_word(word) for word in words]
    for at, word in enumerate(words):  # the 3 of "2024-3", "Q3" and "3 May", but not of "table 3"
        if word.isdigit() and len(word) < YEAR_DIGITS:
            before_name = any(dated[at + 1 : at + 2]) and not words[at + 1].isdigit()
            dated[at] = (at > 0 and dated[at - 1]) or before_name
    signs = (ANY_DATE if is_date else word for word, is_date in zip(words, dated, strict=True))
    return " ".join(word for word, _ in groupby(signs))


@lru_cache(maxsize=5000)
def loose_words(text: str) -> list[str]:
    """Return the words that carry a label's meaning: no dates, scales, plurals or numbering."""
    bare = ANY.pattern(_LEAD).sub("", unmarked(text)).replace("_", " ")
    words = _unscaled_words(bare)
    if dating_years(bare):
        words = [word for word in words if not _is_date_word(word)]
    words = _content(words) or words
    totals = _singulars("labels.total", "labels.all")
    return [word for word in words if word not in totals] or ["total"] * bool(words)


def changes_scope(word: str) -> bool:
    """Whether a loose word changes what a series covers, however little its values move."""
    listed = _singulars("words.negation", "editions.scope")
    return word[0] in "0123456789<>≤≥+%" or word in listed


@lru_cache(maxsize=5000)
def plain_unit(unit: str) -> str:
    """Write a unit without its scale: ``Thousands of euros`` gives ``euro``."""
    return " ".join(sorted(_content(_unscaled_words(unmarked(unit)))))


def _dates(text: str) -> list[Moment]:
    periods = [str(period) for period in find_periods(text)[0] if period.year]
    return [end_of(period) for period in periods or years_in(text)]


def release_dates(note: str) -> list[Moment]:
    """Return the dates in a note such as ``Last updated 3 May 2024``."""
    found = ANY.pattern(r"<periods.published>(.{0,40})").search(plain(note))
    return _dates(found[1]) if found else []


def read_name(text: str) -> Name:
    """Read a title, the name of a sheet, or an address."""
    bare = plain(text).replace("_", " ")
    bare = _PACKED.sub(lambda found: " " + "-".join(filter(None, found.groups())) + " ", bare)
    bare = _GLUED_YEAR.sub(" ", bare)
    dates, version = _dates(bare), ANY.pattern(_VERSION).search(bare)
    early, late = _singulars("editions.early"), _singulars("editions.late")
    neutral = _singulars("editions.neutral", "editions.version") - late
    stage = sum((word in late) - (word in early) for word in _content(_WORD.findall(bare)))
    words = loose_words(_NUMERIC_DATE.sub(" ", ANY.pattern(_VERSION).sub(" ", bare)))
    words = [word for word in words if word not in neutral and not (dates and _is_date_word(word))]
    return Name(
        frozenset(word for word in words if not word[0].isdigit()) - early - late,
        tuple(word for word in words if word[0].isdigit()),
        frozenset(dates),
        int(version[1]) if version else stage,
    )
