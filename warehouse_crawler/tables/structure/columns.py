"""Tell columns of figures from columns of labels: codes, years and identifiers are labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.numbers import is_flag, is_number
from warehouse_crawler.language.periods import YEAR, is_period, names_time
from warehouse_crawler.language.words import name_words

_ENOUGH_YEARS = 8  # among so many, values that repeat are years and not amounts near 2000
_SAMPLED = 100  # a longer list may be a sample, in which row numbers go up in wider steps
_ENOUGH_CLASSES = 20  # rows, before a few repeated numbers can be taken for classes
_HIGHEST_CLASS = 100  # classes are numbered with one or two digits
Item = TypeVar("Item")
_YEAR = re.compile(YEAR + r"(?:\.0)?(?:\W.*|[^\d\s])?")
_CODE_LIKE = re.compile(r"\d+(?:\.0)?")
_PADDED = re.compile(r"0\d+(?:\.\d+)?")
_NAMES_CODE = r"^<columns.code>|<columns.code>$|[a-z]{3}code$"
_NAMES_POSITION = r"(?:\w+ )?<columns.position>|<columns.attribute>|<columns.scale>"
_NAMES_AMOUNT = r"<columns.amount>|%"
_FIPS_SUFFIX = re.compile(r" ?fp\d*$")  # STATEFP10


def sampled(items: Sequence[Item], size: int = 400) -> Sequence[Item]:
    """Return at most *size* items, evenly spread."""
    return items[:: len(items) // size + 1]


def holds_figures(
    header: str,
    texts: Sequence[str],
    leading: bool,
    likely: bool | None = None,
    language: Language = ANY,
) -> bool:
    """Decide from a column's header and its cells that are not empty.

    *leading*: no column of figures lies to its left. *likely*: what its look suggests, if known.
    """
    texts = sampled(texts)
    not_numbers = {text for text in set(texts) if not is_number(text)}
    numbers = [text for text in texts if text not in not_numbers]
    if not numbers:
        signs = all(is_flag(text) for text in texts)
        lettered = any(text.isalpha() and len(text) == 1 for text in texts)
        return signs and (is_period(header, language) or bool(texts and likely and not lettered))
    others = [text for text in texts if text in not_numbers and not is_flag(text)]
    name = name_words(header)
    # A few words, each used often, are flags of the publisher's own.
    wordy = len(set(others)) > max(2, len(numbers) / 2) or (
        len(others) > len(numbers) and not likely
    )
    if wordy and not language.pattern(_NAMES_AMOUNT).fullmatch(name):
        return is_period(header, language)
    if is_period(header, language):
        return True
    return not _are_codes(name, numbers, others, leading, likely, language)


def _are_codes(
    name: str,
    numbers: list[str],
    others: list[str],
    leading: bool,
    likely: bool | None,
    language: Language,
) -> bool:
    if language.pattern(_NAMES_POSITION).fullmatch(name):
        return True
    amount = language.pattern(_NAMES_AMOUNT).search(name)
    if sum(bool(_PADDED.fullmatch(text)) for text in numbers if text[0] == "0") > (
        len(numbers) / 2 if amount else 0
    ):
        return True
    if all(_YEAR.fullmatch(text) for text in numbers) and not language.pattern(
        _NAMES_AMOUNT
    ).fullmatch(name):
        if names_time(name, language) or (
            len(numbers) >= _ENOUGH_YEARS and len(set(numbers)) < len(numbers) / 2
        ):
            return True
        if leading and not amount and not likely:
            return True
    if amount:
        return False
    if all(re.fullmatch(r"\d+[A-Za-z]", text) for text in numbers):  # 1E, 2b: no flagged figures
        return True
    whole = all(_CODE_LIKE.fullmatch(text) for text in numbers)
    if (language.pattern(_NAMES_CODE).search(name) and (whole or "code" in name)) or (
        whole and language.equals("periods.time", name)
    ):
        return True
    widths = set(map(len, numbers))
    if (
        leading
        and whole
        and language.equals("columns.serial", name)
        and (len(widths) == 1 or not likely)
    ):
        return True
    if leading and whole and language.equals("columns.row", name) and not likely:
        return True
    if likely is not None:
        return not likely and (leading or whole) and not any("%" in text for text in numbers)
    if names_time(name, language, whole=True):
        return whole or leading
    if leading and language.equals("columns.classes", _FIPS_SUFFIX.sub("", name)):
        return whole or len(widths) == 1
    return leading and whole and _look_like_codes(numbers, others)


def _look_like_codes(numbers: list[str], others: list[str]) -> bool:
    """Row numbers, a few classes numbered from 1, or 2A among 21 and 22."""
    values = list(map(float, numbers))
    steps = {b - a for a, b in pairwise(values)}  # of more than 1, in a sample of a long column
    counting = len(values) > 2 and (steps == {1} or (len(values) > _SAMPLED and len(steps) == 1))
    classes = (
        len(values) > _ENOUGH_CLASSES
        and len(set(values)) <= len(values) / 8
        and 0 < min(values) <= max(values) < _HIGHEST_CLASS
    )
    return counting or classes or any(re.fullmatch(r"\d+[A-Z]\d*", text) for text in others)
