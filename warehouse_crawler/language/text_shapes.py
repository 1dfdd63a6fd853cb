"""Reduce a text to its words, label, shape and kind, without regard to its language.

Saved wrappers name these results in their features, and these tokens in their delimiters. The
patterns are therefore part of the wrapper format, and do not follow those that read numbers and
periods: a change here changes the tuples of wrappers that users have already trained.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache

from warehouse_crawler.core.text import fold
from warehouse_crawler.language.vocabulary import ANY

LONGEST_PLACEHOLDER = 5  # characters of a mark for a missing value


CURRENCY_PADDING = "$€£¥ "  # what may stand before an amount, and differ between pages
TOKEN = re.compile(r"[^\W\d_]+|\d+|\s|.")
TOKEN_KINDS = {
    "word": re.compile(r"\S+"),
    "number": re.compile(r"(?:(?<!\w)[-+−–])?(?:\d+(?:[.,]\d+| \d{3}(?!\d))*|(?<!\w)\.\d+)"),
    "digits": re.compile(r"\d+"),
    "letters": re.compile(r"[^\W\d_]+"),
}

STEM = 5  # letters kept of a word
MOST_WORDS = 8  # of one text; a label is told by its first ones
LONGEST_LABEL = 40  # characters; the end of a long text varies more than its start
LONGEST_SHAPE = 10  # characters, for the same reason
LETTERS_PER_DIGIT = 6  # a text with more characters than this for each digit is still a name


_WORD = re.compile(r"[^\W\d_]+|[%#±°$€£]")
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+(?:[ '’.-]+[^\W\d_]+)*")
_NUMBER = re.compile(r"[-+−–(]?[$€£]? ?[-+−–]?(?:\d[\d ,.']*|[.,]\d+) ?[%€)]?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_FIGURES = re.compile(r"\d+(?:[., ]\d+)*")
_MASK = bytes.maketrans(b"012345678", b"9" * 9)


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """Return a text's first distinct words, cut so that ``Points`` and ``Point`` agree."""
    return tuple({word[:STEM]: None for word in _WORD.findall(fold(text))})[:MOST_WORDS]


@lru_cache(maxsize=20_000)
def label(text: str) -> str:
    """Return a text without its case, accents, figures and closing punctuation."""
    return _FIGURES.sub("9", fold(text)).strip(" .:*")[:LONGEST_LABEL]


@lru_cache(maxsize=20_000)
def shape(text: str) -> str:
    """``12.5 km`` has the shape ``9 a``."""
    return _FIGURES.sub("9", _LETTERS.sub("a", text))[:LONGEST_SHAPE]


@lru_cache(maxsize=20_000)
def kind(text: str) -> str:
    """Return ``empty``, ``year``, ``number``, ``words``, ``mixed`` or ``mark``."""
    if not text:
        return "empty"
    if _NUMBER.fullmatch(text):
        return "year" if _YEAR.fullmatch(text) else "number"
    if _DIGITS.search(text):
        named = text[0].isalpha() and LETTERS_PER_DIGIT * sum(map(str.isdigit, text)) < len(text)
        return "words" if named else "mixed"
    return "words" if _LETTERS.search(text) else "mark"


def mask_digits(text: str) -> str:
    """Write every digit as 9, so that most figures of a page share their cached features.

    Words, label and shape stay the same. So does the kind, unless the whole text is a year.
    """
    return text.encode("utf-8", "surrogatepass").translate(_MASK).decode("utf-8", "surrogatepass")


@cache
def _placeholders() -> frozenset[str]:
    return frozenset(ANY.phrases("wrappers.placeholder"))


def is_placeholder(text: str) -> bool:
    """Whether a text could stand for a missing value."""
    return len(text) <= LONGEST_PLACEHOLDER and (
        not any(map(str.isalnum, text)) or text.lower() in _placeholders()
    )
