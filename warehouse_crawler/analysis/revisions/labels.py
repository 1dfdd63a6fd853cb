"""Reduce a label to what stays the same from one edition to the next."""

from __future__ import annotations

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from warehouse_crawler.core.text import fold
from warehouse_crawler.language.marks import split_marks
from warehouse_crawler.language.periods import Period, find_periods

_MASK = (1 << 64) - 1
_WORD = re.compile(r"(?<![\w)])-(?=\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥+%$€£¥]")
_STATUS = (
    r"provisional|preliminary|prelim|revised|final|provisoires?|revisee?s?|(?:semi-)?definiti(?:f|ve)s?"
    r"|vorlaufig|revidiert|endgultig|provisorio|revisado|definitivo|速報値?|確報値?|確定値?|改定値?"
)
# Two digits in brackets are more often a count than a mark: "Euro area (19)".
_KEY = r"(?:\d|1[01]|[a-z]|prov\.?|rev\.?|sd)"
_MARKS = re.compile(
    rf"""[(\[]\ ?(?:notes?\ ?\d\d?|注\ ?\d?|{_STATUS}|estimated?|{_KEY}(?:[,;]\ ?{_KEY})*)\ ?[)\]]
    | (?<=[a-z]{{4}})\d(?:,\d)*$ | (?<=\S)\ \d[/)]$ | [*†‡]+
    | (?<=[12]\d{{3}})[ ,-]*(?:{_STATUS}|estimated?|[pre])\b""",
    re.VERBOSE,
)
_NUMBERING = re.compile(r"^(?:\d\d?(?:\.\d\d?)*|[a-z]|[ivx]{1,4})(?:[.)]| [-–]) (?=[^\W\d])")
_PART_OF = re.compile(r"^\W*(?:of which|dont|davon|darunter)\b")
_SCALES = re.compile(
    r"\b(?:thousand|million|billion|millier|milliard|tausend|millionen|milliarden|millones|mn|bn)s?\b"
    r"|(?<!\d)['’]000s?\b|\b000s\b|百万|千"
)
_RATE = re.compile(r"\b(?:per|pour|par|je|por) $")
# Years that define a figure, and so must stay: a price base, a point of comparison.
_BASE = re.compile(r"= ?100|\b(?:base|constants?|chained|prices?|prix|ppp|since|depuis)\b")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_FILLERS = frozenset(
    re.split(" ", "the of and in for at de du des d la le les l et en au aux der die das und del y")
)
_TOTALS = frozenset(("total", "all", "ensemble", "insgesamt"))
_DATE_WORDS = re.compile(r"[qtshm]|quarter|trimestre|st|nd|rd|th|er|fy|年|月|日")


class Label(NamedTuple):
    """Hashes of a label's forms, from the strictest to the loosest."""

    exact: int  # without case, accents and punctuation
    unmarked: int  # also without footnote and provisional marks
    loose: int  # the sum of its words, without dates, scales, plurals and numbering
    years: int  # the sum of the years that `loose` leaves out


def hash_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def words_in(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def _unmarked(text: str) -> str:
    plain = fold(split_marks(text)[0])
    rest = _MARKS.sub(" ", plain).strip()
    return rest if _WORD.search(rest) else plain


def stem(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] in "sx" else word


def without_scale(plain: str) -> str:
    """Drop ``thousands`` from a folded text, but not from a rate such as ``per thousand``."""
    return _SCALES.sub(lambda m: m[0] if _RATE.search(plain, 0, m.start()) else " ", plain)


def is_date_word(word: str) -> bool:
    """Whether a word could be part of a date, in a text that is known to hold a year."""
    if word.isdigit():
        return bool(_YEAR.fullmatch(word))
    return bool(_DATE_WORDS.fullmatch(word) or find_periods(word)[0])


def _periods(plain: str) -> tuple[tuple[Period, ...], bool]:
    # A long run of digits is a code, and tables hold millions of those.
    return ((), False) if plain.isdigit() and len(plain) != 4 else find_periods(plain)


@lru_cache(maxsize=5000)
def loose_words(text: str) -> list[str]:
    """Return the words that carry a label's meaning."""
    plain = without_scale(_PART_OF.sub("", _NUMBERING.sub("", _unmarked(text))).replace("_", " "))
    words = _WORD.findall(plain)
    if _YEAR.search(plain) and not _BASE.search(plain):
        words = [word for word in words if not is_date_word(word)]
    words = [stem(word) for word in words if word not in _FILLERS] or words
    return [word for word in words if word not in _TOTALS] or ["total"] * bool(words)


@lru_cache(maxsize=50_000)
def read_label(text: str) -> Label:
    exact = hash_of(" ".join(words_in(text)) or text)
    if text.isdigit() and len(text) != 4:
        return Label(exact, exact, exact, 0)
    plain = _unmarked(text)
    periods, alone = _periods(plain)
    if alone and len(periods) == 1:
        year, part = periods[0]
        named = hash_of(f"{year} {part}")
        return Label(exact, named, 0, hash_of(year)) if year else Label(exact, named, named, 0)
    years = () if _BASE.search(plain) else _YEAR.findall(plain)
    return Label(
        exact,
        hash_of(" ".join(_WORD.findall(plain)) or text),
        sum(map(hash_of, loose_words(text))) & _MASK,
        sum(map(hash_of, years)) & _MASK,
    )


@lru_cache(maxsize=5000)
def plain_unit(unit: str) -> str:
    """Write a unit without its scale: ``Thousands of euros`` gives ``euro``."""
    words = _WORD.findall(without_scale(_unmarked(unit)))
    return " ".join(sorted(stem(word) for word in words if word not in _FILLERS))
