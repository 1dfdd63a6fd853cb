"""Fold text and split it into words, so that spellings which differ in form alone compare equal."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from warehouse_crawler.core.text import fold, squeeze

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, which put no space between words
HANGUL = "\uac00-\ud7a3"  # Korean, which joins a number, a noun and its particles

_WORD = re.compile(rf"[{UNSPACED}]+|[^\W_{UNSPACED}]+")
_PADDING = re.compile(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LONGEST_HEADER = 200  # characters; the rest of a longer header does not say what its column is
# Letters that Unicode does not write as a base and an accent, but that people type as one.
_BARE = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "ـ": ""}
)


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Drop case, accents and extra spaces. Every phrase of a language is compared in this form."""
    if text.isascii():
        return squeeze(text).lower()
    return _PADDING.sub("", unicodedata.normalize("NFC", squeeze(fold(text)))).translate(_BARE)


def split_words(text: str) -> list[str]:
    """Return the runs of letters and digits, as written. Punctuation and ``_`` part them."""
    return _WORD.findall(text)


@lru_cache(maxsize=10_000)
def name_words(name: str) -> str:
    """Spell out the name of a column or a file: ``REF_DATE`` and ``refDate`` give ``ref date``."""
    spaced = _CAMEL_CASE.sub(" ", name[:_LONGEST_HEADER])
    return " ".join(re.findall(r"[^\W_]+°?|%", plain(spaced)))
