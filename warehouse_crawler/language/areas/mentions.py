"""Find the places that a title or a question names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import takewhile

from warehouse_crawler.language.areas.gazetteer import (
    Area,
    area_of,
    countries_speaking,
    country_of,
    is_listed,
    kind_of,
)
from warehouse_crawler.language.areas.labels import Label, read_label
from warehouse_crawler.language.areas.names import is_vague, is_word, key_of, kind_named
from warehouse_crawler.language.areas.resolving import resolve
from warehouse_crawler.language.areas.spellings import is_in_a_name, named, written_names
from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import UNSPACED, plain

_WORD = re.compile(rf"[{UNSPACED}]|(?:E[UA]|UE)[-_ ]?\d\d(?:_\d{{4}})?\b|[^\W\d_{UNSPACED}]+")
_BREAK = re.compile(r"[;:()\[\]\d]|, |\. (?<!St\. )(?<!\b[A-Z]\. )")  # no name runs over these
_LOCAL = re.compile(r"(?:[A-Z][\w.'-]+ ){1,3}\w+, [A-Z]\w+(?: [A-Z][a-z]+)?")  # "Lee County, Iowa"
_LONGEST_NAME = 7  # words
_LONGEST_TEXT = 1000  # characters
_SHORTEST_NAME = 4  # letters; a shorter name of a region is too often something else


@dataclass(frozen=True)
class Mention:
    """The words ``text[start:end]``, and every area that they may name, the likeliest first."""

    start: int
    end: int
    areas: tuple[Area, ...]
    adjective: bool = False  # "Greek", which may tell a nationality or a product, and no area


@cache
def _adjectives(languages: tuple[str, ...]) -> dict[str, str]:
    return {key_of(word): code for word, code in written_names("adjectives", languages)}


@cache
def _adjective_words(languages: tuple[str, ...]) -> set[str]:
    return {word.removesuffix("s") for key in _adjectives(languages) for word in key.split()}


def areas_in(text: str, language: Language) -> list[Mention]:
    """Return the places that a title or a question names, in its order."""
    text = text[:_LONGEST_TEXT]
    names = list(_names(text, language))
    countries = countries_speaking(language.own) | {code for each in names for code in each[2]}
    found = list(_counties(text, language))
    taken = [range(each.start, each.end) for each in found]
    for start, end, codes, adjective in names:
        near = [code for code in codes if "-" not in code or country_of(code) in countries]
        areas = dict.fromkeys(filter(None, map(area_of, sorted(near, key=_size))))
        if areas and not any(start in each for each in taken):
            found.append(Mention(start, end, tuple(areas), adjective))
    return sorted(found, key=lambda each: each.start)


def local_name(text: str, language: Language) -> Label | None:
    """Read the town or county with which a phrase ends, if its kind stands with it.

    In "Crime in the city of Dallas" a word such as "of" shows that a name follows. With no such
    word the name must be a listed one, as in "Stadt Bern", or follow that of its region.
    """
    words = text.split()
    while words and words[-1].islower():
        words.pop()  # "in", before a year
    for at in range(max(0, len(words) - _LONGEST_NAME), len(words)):
        tail = words[at:]
        if not (kind_named(tail[0]) or (len(words) == 1 and re.match(f"[{UNSPACED}]", tail[0]))):
            continue
        label = read_label(" ".join(tail), language.codes)
        is_shown = label.places or label.holders or (tail[2:] and not key_of(tail[1]))
        is_name = label.holders or all(w.istitle() or not key_of(w) for w in label.name.split())
        is_local = label.kind in ("town", "county") and not label.whole
        if is_local and is_shown and is_name and not ANY.has("locating.other", plain(text)):
            return label
    return None


def _size(code: str) -> tuple[bool, bool]:
    return "-" in code, is_listed(code) and kind_of(code) in ("county", "town")


def _counties(text: str, language: Language) -> Iterator[Mention]:
    """Yield the unlisted places that are named with their kind and their region."""
    for found in _LOCAL.finditer(text):
        label = read_label(found[0], ())
        if label.kind and label.holders:
            (area,) = resolve([found[0]], heading=label.kind, language=language)
            if area:
                yield Mention(*found.span(), (area,))


def _names(text: str, language: Language) -> Iterator[tuple[int, int, tuple[str, ...], bool]]:
    """Yield the longest listed name that starts at each word."""
    words, at = list(_WORD.finditer(text)), 0
    is_cased = not text[1:].islower()
    while at < len(words):
        start, step = words[at].start(), 1
        run = takewhile(lambda word: _may_name(word[0], language), words[at : at + _LONGEST_NAME])
        for last in reversed(range(at, at + len(list(run)))):
            end = words[last].end()
            name = text[start:end]
            broken = _BREAK.search(name) and name != text.rstrip(". ")  # "Congo, Dem. Rep." is one
            if last > at and (broken or not key_of(words[last][0])):
                continue
            if not key_of(words[at][0]) and not (name.istitle() or name[:2] == "U."):
                break
            adjectives, key = _adjectives(language.own), key_of(name)
            code = adjectives.get(key) or adjectives.get(key.removesuffix("s"))
            if code and not named(name, ()):
                yield start, end, (code,), True
                step = last - at + 1
                break
            if codes := _places(name, language, is_cased):
                before = words[at - 1][0] if at and text[start - 1] in " -" else ""
                after = (
                    words[last + 1][0] if text[end : end + 1] == " " and words[last + 1 :] else ""
                )
                if not (_is_part_of_name(before, after, codes) or _goes_on(text[end:])):
                    yield start, end, codes, False
                step = last - at + 1
                break
        at += step


@lru_cache(maxsize=100_000)
def _may_name(word: str, language: Language) -> bool:
    if word[-1].isdigit() or re.match(f"[{UNSPACED}]", word):
        return True
    adjectival = _adjective_words(language.own)
    return all(
        each.removesuffix("s") in adjectival or is_in_a_name(each, language.codes)
        for each in key_of(word).split()
    )


def _places(name: str, language: Language, is_cased: bool) -> tuple[str, ...]:
    if name[-1].isdigit():
        return read_label(name, ()).whole
    codes = named(name, language.codes)
    if not codes or is_vague(name):
        return ()
    if name.islower() and is_cased:
        return tuple(code for code in codes if code in ("001", "EZ"))
    if name.isascii() and len(name) < _SHORTEST_NAME and not name.isupper():
        return ()
    if name.islower():  # too many counties have the name of a common thing
        return tuple(code for code in codes if not _size(code)[1])
    return codes if len(name) > 1 else ()


def _is_part_of_name(before: str, after: str, codes: tuple[str, ...]) -> bool:
    """Whether the words around a name make it another place's: ``West Texas``, ``Kansas City``."""
    if before[:1].isupper() and is_word("compass", before):
        return True
    kind = kind_named(after) if after.istitle() else ""
    kinds = {kind_of(code) for code in codes if is_listed(code)}
    if after.istitle() and kinds == {"group"}:
        return True  # "World Bank"
    return kind in ("town", "county") and not kinds & {"town", "county"}


def _goes_on(rest: str) -> bool:
    """Whether a name in an unspaced script runs on into that of a town within it."""
    town = re.match(rf"[{UNSPACED}]{{2,5}}", rest)
    return any(kind_named(each) == "town" for each in (town[0][1:] if town else ""))
