"""Gather words into phrases, which wide gaps and rules part, and phrases into lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from warehouse_crawler.formats.pdf.geometry import Box, Rule, Word, around
from warehouse_crawler.language.numbers import is_flag, is_number
from warehouse_crawler.language.periods import YEAR
from warehouse_crawler.language.superscripts import raise_text
from warehouse_crawler.language.units import scale_of

_GAP = 0.7  # of the font's size: the widest space between the words of a phrase
_FIXED_GAP = 0.9
_THIN_GAP = 0.42  # the widest gap between the thousands of a number, if no space was typed
_LEADER = re.compile(r"[.…·_]+")
_ENDS_IN_LEADER = re.compile(r"(?<=[^.…])(?:\.{4,}|…{2,}\.*)(?=[^.…]|$)")
_TYPED_RULE = re.compile(r"[-_=─━═+|]{8,}")
_TYPED_BAR = re.compile(r"[|│┃║]")
_THOUSANDS = re.compile(r"[^\w.,]{0,3}\d{1,3} \d{3}(?:[.,]\d+)?(?![\d.,])\D{0,4}")
_BEFORE_NUMBER = re.compile(r"[A-Z]{0,2}\$|[€£¥<>≤≥±]")
_YEAR = re.compile(YEAR + r"(?:[-–/]\d\d(?:\d\d)?)?(?:\D{0,4}| ?\(\d\))")
# (1.2-3.4), 63 (18.5%) and 4.1 ± 0.2
_COMPOUND = re.compile(r"(?:[-–−]?\d[\d.,]*%? ?)?[(\[][-–−+\d.,;%\s]+[)\]]|\d[\d.,]* ?± ?\d[\d.,]*")
_SCALED = re.compile(r"([$€£])\d[\d.,]* ?([^\W\d]+)\*{0,3}")  # $2.8M
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
BULLET = re.compile(r"[•●○◦▪■□◆♦►▸➢✓\ue000-\uf8ff]")

Boxed = TypeVar("Boxed", bound=Box)
_SMALL = 0.85  # of the size of the text beside it: smaller type may be a footnote's mark
_RAISED = 0.25  # of the font's size: how far such a mark stands above the line
_SAME_LINE = 0.4  # of the height of two boxes: how far their middles differ on one line
_TALLEST_LINE = 14  # points: a large heading must not draw in the lines beside it
_BULLET_GAP = 3  # of the font's size: a hanging indent after a bullet
_CURRENCY_GAP = 8  # of the font's size: the widest cell of accounts
_MISSING_DOTS = 3  # up to so many stand for a missing figure; more are a leader
_PERCENT_GAP = 1.5  # type sizes: a per cent sign so near still belongs to its number


@lru_cache(maxsize=20_000)
def is_value(text: str) -> bool:
    """Whether a text is what stands in a data cell: a number, an interval, or a sign for none."""
    if is_number(text) or is_flag(text) or _COMPOUND.fullmatch(text):
        return True
    scaled = _SCALED.fullmatch(text)
    return bool(scaled and scale_of(scaled[1] + scaled[2]))


def is_figure(text: str) -> bool:
    """Whether a text is a value, and unlikely to head a column as a year does."""
    return is_value(text) and not _YEAR.fullmatch(text)


@dataclass(slots=True, eq=False)
class Phrase(Box):
    """Words on one line that no wide gap or rule parts: a cell, or a line of one."""

    words: list[Word]
    text: str
    size: float
    bold: bool
    led: bool = False  # a row of dots follows it

    @classmethod
    def of(cls, words: list[Word]) -> Phrase:
        main = max(words, key=lambda word: (round(word.size), len(word.text)))
        texts = [_as_seen(word, main) for word in words]
        if sum(bool(_RIGHT_TO_LEFT.search(text)) for text in texts) > len(texts) / 2:
            texts.reverse()
        edges = words[0].left, main.top, max(word.right for word in words), main.bottom
        return cls(*edges, words, " ".join(texts), main.size, main.bold)


@dataclass(slots=True, eq=False)
class Line(Box):
    """The phrases that stand side by side at one height."""

    phrases: list[Phrase]  # from left to right
    size: float

    @classmethod
    def of(cls, phrases: list[Phrase]) -> Line:
        return cls(*around(phrases).edges, phrases, max(phrase.size for phrase in phrases))

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


def _as_seen(word: Word, main: Word) -> str:
    raised = word.size < _SMALL * main.size and word.bottom < main.bottom - _RAISED * main.size
    return raise_text(word.text) if raised else word.text


def levels(boxes: Iterable[Boxed]) -> list[list[Boxed]]:
    """Group boxes that stand on one line, from the top down and from left to right."""
    groups: list[list[Boxed]] = []
    guide = None
    for box in sorted(boxes, key=lambda box: box.y):
        if guide and box.y - guide.y <= _SAME_LINE * min(
            max(box.height, guide.height), _TALLEST_LINE
        ):
            groups[-1].append(box)
            guide = box if box.height > 1.15 * guide.height else guide
        else:
            groups.append([box])
            guide = box
    return [sorted(group, key=lambda box: box.left) for group in groups]


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    return [Line.of(level) for level in levels(phrases)]


def typed_rules(words: list[Word]) -> tuple[list[Word], list[Rule], list[Rule]]:
    """Part the words from the rules, across and down, that were typed as dashes and bars."""
    kept, across, down = [], [], []
    for word in words:
        if _TYPED_RULE.fullmatch(word.text):
            across.append(Rule(word.y, word.left, word.right))
        elif word.fixed and _TYPED_BAR.fullmatch(word.text):
            down.append(Rule(word.x, word.top - word.size / 2, word.bottom + word.size / 2))
        else:
            kept.append(word)
    return kept, across, down


def phrases_of(words: Sequence[Word], down: Sequence[Rule]) -> list[Phrase]:
    phrases = [Phrase.of([word]) for word in words if word.turned]
    for level in levels(word for word in words if not word.turned):
        y = level[0].y
        phrases += _phrases(level, [rule.at for rule in down if rule.start < y < rule.end])
    return phrases


def _phrases(level: list[Word], walls: list[float]) -> Iterator[Phrase]:
    words: list[Word] = []
    for word in _without_leaders(level):
        if words and (word is None or _parted(words, word, walls)):
            if word is None and words[-1].text.count(".") == 1 and words[-1].text[1:].endswith("."):
                words[-1] = replace(words[-1], text=words[-1].text[:-1])  # the first of the dots
            phrase = Phrase.of(words)
            phrase.led = word is None
            yield phrase
            words = []
        if word:
            words.append(word)
    if words:
        yield Phrase.of(words)


def _without_leaders(level: list[Word]) -> Iterator[Word | None]:
    """Yield None for a row of dots. Two or three dots on their own stand for a missing figure."""
    dots: list[Word] = []
    for word in (*level, None):
        is_dots = word is not None and _LEADER.fullmatch(word.text)
        if word and is_dots and (not dots or word.left - dots[-1].right < _GAP * word.size):
            dots.append(word)
            continue
        yield from (
            [None] if sum(len(d.text) + d.text.count("…") for d in dots) > _MISSING_DOTS else dots
        )
        dots = [word] if word and is_dots else []
        if word and not is_dots:
            yield from _cut_at_leader(word)


def _cut_at_leader(word: Word) -> Iterator[Word | None]:
    found = _ENDS_IN_LEADER.search(word.text)
    if not found:
        yield word
        return
    before, after = word.text[: found.start()], word.text[found.end() :]
    letter = min(0.6 * word.size, 2 * word.width / (len(word.text) + len(before + after)))
    yield replace(word, text=before, right=word.left + letter * len(before))
    yield None
    if after:
        yield replace(word, text=after, left=word.right - letter * len(after))


def _parted(words: list[Word], word: Word, walls: list[float]) -> bool:
    last = words[-1]
    if any(last.right - 2 < x < word.left + 2 and last.x < x < word.x for x in walls):
        return True
    gap = (word.left - last.right) / max(last.size, word.size)
    if len(words) == 1 and BULLET.fullmatch(last.text):
        return gap > _BULLET_GAP or is_value(word.text)
    if len(words) == 1 and _BEFORE_NUMBER.fullmatch(last.text) and is_number(word.text):
        return gap > _CURRENCY_GAP  # accounts set the currency sign at the far side of the cell
    if gap > (_FIXED_GAP if last.fixed else _GAP):
        return gap > _PERCENT_GAP or word.text != "%" or not is_number(last.text)
    if min(word.size, last.size) < _SMALL * max(word.size, last.size):
        return False  # a footnote's mark
    if not (word.text[-1].isdigit() and last.text[-1] in "0123456789%" and is_number(word.text)):
        return _BEFORE_NUMBER.fullmatch(word.text) is not None and is_number(words[0].text)
    close = word.spaced or last.fixed or gap < _THIN_GAP
    if close and _THOUSANDS.fullmatch(f"{last.text} {word.text}"):
        return False
    return is_number(" ".join(each.text for each in words))  # two numbers in tight columns
