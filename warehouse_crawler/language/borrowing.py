"""Borrow the months and the scales of a language that has no file, where a text shows them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence, Set
from functools import cache
from itertools import pairwise

from warehouse_crawler.language import cldr
from warehouse_crawler.language.spans import MONTHS
from warehouse_crawler.language.vocabulary import ANY, known_codes, split_phrases
from warehouse_crawler.language.words import HANGUL, plain

_UNACCENTED = ("id", "ms", "sw", "fil")  # the only ones tried on ASCII, as each is slow to load
_TELLING = re.compile(r"[a-z]{4,}|[^\W\da-z]{3,}")  # shorter words mean other things elsewhere
_UNIT = re.compile(r"[(\[:] ?([^\W\d][^\d()\[\]:,]{0,25})(?=[)\],]|$)")
_HANGUL = re.compile(f"[{HANGUL}]")
_LONGEST_INITIALS = 2  # bytes, so that "Tr" is passed over and "tỷ" is not
_LEAST_MONTHS = 2  # one may be a name
_SHORTEST_RUN = 4  # months in their order, which no other words spell by chance


@cache
def _telling(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """Return the months and the scales of a language that no language with a file shares."""
    lent = cldr.lent(code)
    known = {*ANY.numbered("periods.months"), *ANY.keyed({f"scales.{n}": n for n in (3, 6, 9, 12)})}
    known = {word.rstrip(".") for word in known}

    def own(values: list[str]) -> frozenset[str]:
        words = (word.rstrip(".") for word in split_phrases("|".join(values)))
        return frozenset(filter(_TELLING.fullmatch, words)) - known

    return own(lent["periods"]["months"]), own(list(lent["scales"].values()))


def _candidates(text: str) -> list[str]:
    """Return the languages with no file that are written in the scripts of a text."""
    letters = (each for each in set(text) if each.isalpha() and not each.isascii())
    scripts = sorted({unicodedata.name(each, "")[:3].title() for each in letters})
    return [code for each in scripts for code in cldr.written_in(each) if code not in known_codes()]


@cache
def _months(code: str) -> dict[str, int]:
    names = enumerate(cldr.month_names(code), 1)
    return {name.rstrip("."): at for at, forms in names for name in split_phrases(forms)}


def run_of_months(texts: Sequence[str]) -> dict[str, int]:
    """Return the most labels that are one language's months in their order, with their numbers."""
    scripts = {unicodedata.name(text[0], "")[:3].title() for text in texts if text[:1].isalpha()}
    best: dict[str, int] = {}
    for code in (code for each in sorted(scripts) for code in cldr.written_in(each)):
        found = {text: at for text in texts if (at := _months(code).get(plain(text).rstrip(".")))}
        is_run = all(after == before % MONTHS + 1 for before, after in pairwise(found.values()))
        if is_run and len(found) > max(len(best), _SHORTEST_RUN - 1):
            best = found
    return best


def may_name_scale(text: str) -> bool:
    """Whether a unit in brackets or after a colon opens with any language's word for a scale."""
    for unit in _UNIT.findall(text.lower()):
        for word in (word for code in _candidates(unit) for word in cldr.scale_words(code)):
            if _HANGUL.match(word):  # its unit is joined to it
                if re.fullmatch(rf"\w?{re.escape(word)} ?\w{{0,2}}", unit):
                    return True
            elif len(word.encode()) > _LONGEST_INITIALS and unit.split()[0] == word:
                return True
    return False


def lender_of(text: str, words: Set[str]) -> str:
    """Return the code of the language whose months and scales are most among a text's words."""

    def evidence(code: str) -> int:
        months, scales = _telling(code)
        return len(months & words) + _LEAST_MONTHS * len(scales & words)

    best = max((*_UNACCENTED, *_candidates(text)), key=evidence)
    return best if evidence(best) >= _LEAST_MONTHS else ""
