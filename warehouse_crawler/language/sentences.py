"""Read a question or a claim: its language, its periods and its words."""

from __future__ import annotations

import re
from functools import cache

from warehouse_crawler.language.periods import YEAR, find_periods
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.language.terms import Word, with_phrases, words_of
from warehouse_crawler.language.vocabulary import (
    ANY,
    Language,
    any_of,
    known_codes,
    language_of,
    split_phrases,
    written,
)
from warehouse_crawler.language.words import plain, split_words

_PRICE_BASE = rf"<questions.base> {YEAR}\b|\b{YEAR} ?(?:= ?100|<questions.base_after>)"


@cache
def _listed(code: str, section: str, *names: str) -> frozenset[str]:
    values = (written(code).get(section, {}).get(name, "") for name in names)
    return frozenset(split_phrases("|".join(values)))


def sentence_language(text: str) -> Language:
    """Judge by the stop words, as a sentence has too few others. Without any, give ``ANY``."""
    words = split_words(plain(text))

    def evidence(code: str) -> tuple[int, int]:
        sure, shared = _listed(code, "words", "linking", "stop"), _listed(code, "questions", "stop")
        count = sum(word in sure or word in shared for word in words)
        # One word that other languages have too tells nothing: "war deaths" is not German.
        # Of equals, the language with more stop words is one whose sentences can be read.
        return 0 if count == 1 and sure.isdisjoint(words) else count, len(sure)

    best = max(known_codes(), key=evidence)
    return language_of(best) if evidence(best)[0] else ANY


@cache
def date_numbers(language: Language) -> re.Pattern[str]:
    """Find, in plain text, the numbers of a date that would be taken for an age or an amount."""
    month, ordinal = (any_of(language.numbered(f"periods.{k}")) for k in ("months", "ordinals"))
    day, of = r"\d\d?(?:<periods.endings>|\.)?", "(?:<questions.dating> )?"
    return language.pattern(
        rf"\b{day}(?= {of}{month},? {of}{YEAR})|(?<=[a-z] ){day}(?=, {YEAR})"
        rf"|(?<=\d{{4}})(?:[-/–]\d\d){{1,2}}\b|\b(?:\d\d?[/.]){{1,2}}(?={YEAR}\b)"
        rf"|(?:\b{day}|{ordinal})(?=[ -](?:<periods.quarter>|<periods.half>))"
    )


def plain_in_place(text: str) -> str:
    """Make a text plain without moving a letter, so that a match in it is one in the text."""
    letters = (plain(letter.replace("−", "-")) or " " for letter in text)
    return "".join(new[0] if new[0].isalpha() or len(new) == 1 else " " for new in letters)


@cache
def _dating_words(language: Language) -> frozenset[str]:
    listed = [
        word for key in ("months", "ordinals") for word in language.numbered(f"periods.{key}")
    ]
    for key in ("periods.quarter", "periods.half", "questions.dating"):
        listed += language.phrases(key)
    return frozenset(word.rstrip(".") for word in listed)


def periods_in(sentence: str, language: Language) -> list[str]:
    """Return the periods that a sentence names. Two years also name the run between them."""
    # Other words are blanked: above a table, "released in 2016" would date the file, not a figure.
    dating = _dating_words(language)
    dates = language.pattern(_PRICE_BASE).sub(" ", plain(sentence))
    dates = re.sub(r"\b[a-z]{2,}\b", lambda word: word[0] if word[0] in dating else "z", dates)
    dates = re.sub(r"\bz(?:\W+z\b)+", "z", dates)
    periods = [str(period) for period in find_periods(dates, "", language)[0] if period.year]
    years = sorted(int(period) for period in periods if period.isdigit())
    if len(years) == 2:
        first, last = years
        periods.append(f"{first}/{last % 100:02}" if last == first + 1 else f"{first}/{last}")
    return [period for period in periods if span_of(period)]


def words_in(sentence: str, language: Language, dated: bool, phrased: bool = False) -> list[Word]:
    """Return a sentence's words, without its stop words and, if *dated*, the days of its dates."""
    for found in date_numbers(language).finditer(plain_in_place(sentence)) if dated else ():
        sentence = sentence[: found.start()] + " " * len(found[0]) + sentence[found.end() :]
    stop = frozenset().union(*(_listed(code, "questions", "stop") for code in language.codes))
    words = with_phrases(words_of(sentence)) if phrased else words_of(sentence)
    return [word for word in words if word.kind or plain(word.text) not in stop]
