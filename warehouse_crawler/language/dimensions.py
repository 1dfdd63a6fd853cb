"""Recognise the usual dimensions by their members, and find the subject in a title."""

from __future__ import annotations

import re
from functools import lru_cache

from warehouse_crawler.language.periods import find_periods, names_time
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import plain, split_words

_LONGEST_MEMBER = 60  # characters; a longer label says more than a sex or an age
_LONGEST_SPAN = 9  # words
_SEX = r"(?:<dimensions.sexes>\W*)+"  # a bilingual label says it twice
_NUMBERS = r"[<>≤≥]? ?\d{1,3}(?:\W{1,3}|\W*[a-z ]{1,14}\W*)?(?:\d{1,3})?"
_AGE = (
    rf"(?:[a-z]+ ){{0,3}}{_NUMBERS} ?<dimensions.years_old>(?:\W*[^\W\d]+){{0,3}}\W*"
    rf"|<dimensions.aged>\W*(?:[a-z]+ )?{_NUMBERS}(?:\W*[^\W\d]+){{0,3}}\W*"
)
_NUMBERED = r"<notes.title>\W{0,2}[a-z]{0,3}[-.]?\d|第\d|(?:[a-z]\.)?\d{1,3}(?:\.\d*)+ |[a-z]\.\d"
_NUMBERING = re.compile(r"^\W*(?:\S+ ?)??[A-Z]{0,3}[-.]?\d[\w.\-/]*\W*")
_BREAKS = re.compile(r"( [-–—] |[,;:] |\s*[(\[（][^()\[\]（）]*[)\]）]\s*)")
# "2016 State totals", "Life table 2016/2018 in age groups"
_EDITION = re.compile(r"(\D+ (?=\d{4}/\d{4} [a-z]{2} ))?(\d{4}(?:[-/]\d{2,4})?) (?=[^\W\d])")
_WORD = re.compile(r"\S+")


@lru_cache(maxsize=50_000)
def dimension_of(label: str, language: Language = ANY) -> str | None:
    """Return "sex" or "age" if the label is a member of that dimension, and says nothing else."""
    if len(label) > _LONGEST_MEMBER:
        return None
    text = plain(label)
    if language.pattern(_SEX).fullmatch(text):
        return "sex"
    return "age" if language.pattern(_AGE).fullmatch(text) else None


def is_time_caption(text: str, language: Language = ANY) -> bool:
    """Whether a text only says what kind of period stands beside it: ``Week ended``."""
    words = split_words(plain(text))
    is_short = 0 < len(words) <= 2 and not any(map(str.isdigit, text))
    return is_short and names_time(words[0], language, whole=True)


def split_breakdown(text: str, language: Language = ANY) -> tuple[str, str]:
    """``Deaths by age group`` gives ``Deaths`` and ``age group``."""
    for word in _WORD.finditer(text):
        if language.starts("dimensions.by", plain(text[word.start() :])):
            words = text[word.start() :].split()
            sizes = range(len(words), 0, -1)
            by = (n for n in sizes if language.equals("dimensions.by", plain(" ".join(words[:n]))))
            return text[: word.start()], " ".join(words[next(by, 1) :]).strip(" :")
    return text, ""


def is_numbered(title: str, language: Language = ANY) -> bool:
    """Whether a title opens with the number of its table: ``Table 3``, ``3.1`` or ``L.215``."""
    return language.pattern(_NUMBERED).match(plain(title)) is not None


@lru_cache(maxsize=1000)
def subject_of(title: str, language: Language = ANY) -> str:
    """``Table 3. Deaths registered by sex, 2020 (thousands)`` gives ``Deaths registered``."""
    if is_numbered(title, language):
        title = _NUMBERING.sub("", title, count=1)
    title = split_breakdown(title, language)[0]
    if (edition := _EDITION.match(title)) and find_periods(edition[2], "", language)[1]:
        title = (edition[1] or "") + title[edition.end() :]
    for found in _BREAKS.finditer(title):  # the commas of a span of dates do not break it
        if _is_span(title[found.end() :], language):
            title = title[: found.start()] + found[0].rstrip(" ,;:")
            break
    pieces = _BREAKS.split(title)
    kept = [
        piece
        for before, text in zip(["", *pieces[1::2]], pieces[::2], strict=True)
        for piece in _worth_keeping(before, text, language)
    ]
    return "".join(kept).strip(" ,;:.-–—")


def _is_span(text: str, language: Language) -> bool:
    """``April 1, 2010 to July 1, 2019``: a date, one word or sign, and a date."""
    words = text.split()
    return any(
        all(find_periods(" ".join(end), "", language)[1] for end in (words[:at], words[at + 1 :]))
        for at in range(1, len(words) - 1)
        if len(words) <= _LONGEST_SPAN
    )


def _worth_keeping(before: str, text: str, language: Language) -> tuple[str, ...]:
    """Keep a piece of a title, and the break before it, unless it is only a period or a unit."""
    if split_words(before) and _qualifies(before.strip(" ()[]（）"), language):
        before = " "
    words = text.split()
    for at in range(len(words)):  # "Births in 2023"
        if any(map(str.isdigit, words[-1])) and find_periods(" ".join(words[at:]), "", language)[1]:
            text = " ".join(words[:at])
            break
    if not text or _qualifies(text, language):
        return (before,) if split_words(before) else ()
    return before, text


def _qualifies(text: str, language: Language) -> bool:
    return is_unit(text, language) or find_periods(text, "", language)[1]
