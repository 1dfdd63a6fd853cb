"""Settle the language of a document, from what it declares or from its text."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import Any

from warehouse_crawler.language.borrowing import lender_of
from warehouse_crawler.language.vocabulary import (
    Language,
    borrowed,
    known_codes,
    language_of,
    split_phrases,
    written,
)
from warehouse_crawler.language.words import HANGUL, UNSPACED, name_words

_TEXTS = 150  # distinct texts that are looked at
_REPEATS = 10  # how often a label may recur among them
_LEAST_EVIDENCE = 2  # words that belong to one language alone; a single one may be chance
_SECOND_LANGUAGE = 0.4  # of the first one's evidence: a bilingual table has about as much of each
_MOST_LANGUAGES = 2
_LONGEST_CODE = 2  # bytes; so short a word is as often the code of a place
_SURE = 5  # words of evidence, past which no language without a file is looked for
_TELLING = (
    "language.common", "columns.amount", "columns.classes", "labels.total", "notes.source",
    "notes.title", "periods.year", "periods.month", "periods.quarter", "units.counts",
)  # fmt: skip
_PIECE = re.compile(rf"[{UNSPACED}{HANGUL}]|[^\W\d_{UNSPACED}{HANGUL}]{{2,}}")
_LETTERS = re.compile(r"[^\W\d_]")


def _telling(sections: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    values = (sections.get(s, {}).get(n, "") for s, n in (key.split(".") for key in _TELLING))
    phrases = (each for value in values for each in split_phrases(value) if " " not in each)
    return (word for phrase in phrases for word in _PIECE.findall(phrase))


@cache
def _lenders() -> dict[str, frozenset[str]]:
    """Return the telling words of each borrowed language, less those of any that has a file."""
    return {
        code: frozenset(word for word in _telling(each) if len(word.encode()) > _LONGEST_CODE)
        - _owners().keys()
        for code, each in borrowed().items()
    }


@cache
def _owners() -> dict[str, list[str]]:
    """Return, for each telling word, the languages that have it."""
    owners = defaultdict(list)
    for code in known_codes():
        for word in set(_telling(written(code))):
            owners[word].append(code)
    return owners


def detect_language(texts: Iterable[str], declared: str | None = None) -> Language:
    """Judge by the first texts that hold letters. Give ``ANY`` when they tell too little.

    What a document declares counts as evidence, but does not overrule its text: pages often keep
    the language of their template.
    """
    worded = islice(filter(_LETTERS.search, texts), _TEXTS * _REPEATS)
    distinct = list(dict.fromkeys(worded))[:_TEXTS]
    words = {word for text in distinct for word in _PIECE.findall(name_words(text))}
    evidence = defaultdict(
        float, dict.fromkeys(language_of(declared).codes, float(_LEAST_EVIDENCE))
    )
    for codes in filter(None, map(_owners().get, sorted(words))):
        for code in codes:
            evidence[code] += 1 / len(codes) ** 2
    best = sorted(evidence, key=evidence.__getitem__, reverse=True)[:_MOST_LANGUAGES]
    least = max(_LEAST_EVIDENCE, _SECOND_LANGUAGE * max(evidence.values(), default=0))
    language = language_of(*(code for code in best if evidence[code] >= least))
    lenders = Counter({code: len(own & words) for code, own in _lenders().items()})
    if (lender := lenders.most_common(1)[0])[1] >= least + bool(language.codes):
        return language.borrowing(lender[0])
    is_sure = max(evidence.values(), default=0) >= _SURE
    return language if is_sure else language.borrowing(lender_of("".join(distinct), words))
