"""Describe a column of numbers for the classifier that tells figures from codes.

Codes keep one width, count up, recur as a key or go one-to-one with a name. Figures spread over
magnitudes, have zeros, signs and separators, and resemble the figures beside them.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from statistics import median
from typing import TypeVar

from warehouse_crawler.language import Language
from warehouse_crawler.language.numbers import is_flag, is_number
from warehouse_crawler.language.periods import is_period, names_time
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.words import name_words

Item = TypeVar("Item")
SAMPLE = 60  # texts of a column that are looked at for its spread, and as many for its order
_YEARS = range(1800, 2101)
_LAST_MONTH, _LAST_WEEK, _OLDEST = 12, 53, 120
_LONGEST_KEY = 3  # digits of a line number or a class; a code of constant width has at least these
# A whole number, perhaps as a program writes it (12.0), as a rank (12.) or with a mark (2019 p).
_WHOLE = re.compile(r"\(?(\d{1,18})\)?(?:\.0{0,2}|\s?[^\d\s.,%$€£][^\d]{0,3}|\s\(\d\))?")
_PADDED = re.compile(r"0\d+(?:\.\d+)?")
_GROUPED = re.compile(r"\d[,. '’]\d{3}(?!\d)")
_SIGNED = re.compile(r"^[-+−–△▲]|[%$€£¥]")
_DATE = re.compile(r"(?:19|20)\d\d(?:0?[1-4]|[0-5]\d|[01]\d[0-3]\d)")
_LETTERED = re.compile(r"(?=.*\d)[\dA-Z._-]{2,}|\d+[a-z]")
_OUTLINE = re.compile(r"\d\d?(?:\.\d\d?)*\.?")
_EDITION = re.compile(r" ?\d+$")  # of a classification: "Area code 2013"
_NAMES = (
    r"^<columns.code>|<columns.code>$|[a-z]{3}code$",
    r"^<columns.serial>$",
    r"^<columns.row>$",
    r"<columns.row>$",
    r"^(?:<columns.amount>|<labels.total>|%)$",
    r"<columns.amount>|<labels.total>|%",
    r"^<columns.classes>(?: ?fp)? ?\d*$",
    r"<columns.classes>",
)


def sampled(items: Sequence[Item], size: int = 400) -> Sequence[Item]:
    """Return at most *size* items, evenly spread."""
    return items[:: len(items) // size + 1]


class Column:
    """A column's header, and those of its texts that are not empty, in their order.

    *above* is the heading over the header, if there is one.
    """

    def __init__(self, header: str, texts: Sequence[str], above: str = "") -> None:
        self.header, self.above, self.texts = header, above, texts
        self.name = name_words(header)
        self.sample = sampled(texts, SAMPLE)
        rest = {text for text in set(self.sample) if not is_number(text)}
        self.numbers = [text for text in self.sample if text not in rest]
        self.words = [text for text in self.sample if text in rest and not is_flag(text)]

    @cached_property
    def wholes(self) -> list[int]:
        return _wholes(self.numbers)

    @cached_property
    def size(self) -> float:
        """The usual length of its numbers."""
        return median(map(len, self.numbers)) if self.numbers else 0

    @cached_property
    def fractional(self) -> float:
        return 1 - len(self.wholes) / max(len(self.numbers), 1)

    @property
    def is_text(self) -> bool:
        return len(self.words) > len(self.numbers)


def _wholes(texts: Sequence[str]) -> list[int]:
    return [int(found[1]) for text in texts if (found := _WHOLE.fullmatch(text))]


def _share(pattern: re.Pattern[str], texts: Sequence[str]) -> float:
    return sum(1 for text in texts if pattern.fullmatch(text)) / max(len(texts), 1)


def traits(columns: Sequence[Column], at: int, leading: bool, language: Language) -> list[float]:
    """*leading*: no column of figures lies to the left."""
    column = columns[at]
    own, above = _named(column.header, language), _named(column.above, language)
    return [
        *own,
        *above[:6],
        *_form(column),
        *_order(column),
        leading,
        *_place(columns, at),
    ]


@lru_cache(maxsize=10_000)
def _named(header: str, language: Language) -> tuple[bool, ...]:
    name = name_words(header)
    coded, *others = (language.pattern(each) for each in _NAMES)
    return (
        bool(coded.search(_EDITION.sub("", name))),
        *(bool(each.search(name)) for each in others),
        names_time(name, language, whole=True),
        names_time(name, language),
        is_period(header, language),
        bool(header) and is_unit(header, language),
        not name,
        name.count(" ") > 2,
    )


def _form(column: Column) -> list[float]:
    numbers, wholes, count = column.numbers, column.wholes, len(column.numbers)
    widths = Counter(map(len, numbers))
    width, usual = widths.most_common(1)[0]
    are_whole, largest = len(wholes) == count, max(wholes, default=0)
    return [
        math.log(count) / 4,
        1 - column.fractional,
        are_whole,
        math.sqrt(_share(_PADDED, numbers)),
        any(map(_GROUPED.search, numbers)),
        any(map(_SIGNED.search, numbers)),
        wholes.count(0) > 1,
        len(column.sample) > count + len(column.words),  # it has flags
        len(column.words) / len(column.sample),
        _share(_LETTERED, column.words),
        _share(_LETTERED, [text for text in numbers if text[-1].isalpha()]),
        _share(_OUTLINE, numbers) == 1 and 0 < column.fractional < 1,
        usual / count,
        len(widths) == 1 and width >= _LONGEST_KEY and count > 2,
        min(len(widths) - 1, 4) / 2,
        min(width, 12) / 6,
        len({text[0] for text in numbers}) / min(count, 9),
        sum(each in _YEARS for each in wholes) / count,
        _share(_DATE, numbers) == 1,
        *(are_whole and largest <= most for most in (_LAST_MONTH, _LAST_WEEK, _OLDEST)),
        are_whole and all(each % 5 == 0 for each in wholes),
    ]


def _order(column: Column) -> list[float]:
    """How the first values follow each other, and how all recur."""
    head = [text for text in column.texts[:SAMPLE] if text[:1].isdigit() or text[-1:].isdigit()]
    values = _wholes(head) if column.fractional < 1 / 2 else []
    steps = [after - before for before, after in pairwise(values)]
    moves = [step for step in steps if step]
    count, moved = max(len(steps), 1), max(len(moves), 1)
    uses, distinct = Counter(head), set(column.wholes) | set(values)
    usual = Counter(moves).most_common(1)[0][1] if len(moves) > 1 else 0
    return [
        steps.count(1) / count,
        sum(abs(step) == 1 for step in moves) / moved,
        usual / moved,
        sum(step > 0 for step in moves) / moved,
        len(moves) > 1 and min(moves) > 0,
        len(moves) > 1 and max(moves) < 0,
        sum(a == b for a, b in pairwise(head)) / max(len(head) - 1, 1),
        len(set(column.numbers)) / len(column.numbers),
        len(set(column.numbers)) == 1,
        len(uses) > 1 and min(uses.values()) > 1,
        # In a key that cycles, each value has always the same one after it.
        len(head) * 2 / 3 >= len(uses) > 1 and len(set(pairwise(head))) <= len(uses),
        bool(values) and values[0] == 1,
        bool(distinct) and min(distinct) == 0,
        len(distinct) / (max(distinct) - min(distinct) + 1) if len(distinct) > 1 else 0,
    ]


def _place(columns: Sequence[Column], at: int) -> list[float]:
    column = columns[at]
    left = next((each for each in reversed(columns[:at]) if each.sample), None)
    later = [each for each in columns[at + 1 : at + 9] if each.numbers or each.words]
    right = later[0] if later else None
    beside = [each for each in (left, right) if each]
    numeric = [each for each in beside if each.numbers and not each.is_text]
    return [
        left is None,
        bool(left and left.is_text),
        bool(right and right.is_text),
        any(each.is_text for each in later),
        all(each.is_text for each in later),
        any(_go_together(column, each) for each in beside if each.is_text),
        any(_are_alike(column, each) for each in numeric),
        bool(numeric) and all(each.fractional > 1 / 2 for each in numeric),
    ]


def _go_together(codes: Column, names: Column) -> bool:
    """Whether each code has one name, and each name one code, though they recur."""
    pairs = set(zip(codes.sample, names.sample, strict=False))
    recur = len(codes.texts) == len(names.texts) and 1 < len(pairs) < len(codes.sample) - 1
    return recur and len(set(codes.sample)) == len(set(names.sample)) == len(pairs)


def _are_alike(one: Column, other: Column) -> bool:
    return abs(one.size - other.size) < 1 and abs(one.fractional - other.fractional) < 1 / 2
