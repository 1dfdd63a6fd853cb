"""Take the name of a place apart: its words, and the word that tells what kind of place it is."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from functools import cache, lru_cache

from warehouse_crawler.language.vocabulary import (
    ANY,
    FALLBACK,
    Language,
    known_codes,
    language_of,
    split_phrases,
    written,
)
from warehouse_crawler.language.words import UNSPACED, name_words, plain, split_words

KINDS = ("town", "county", "region")  # each is a key of the section "places"
_LEVELS = (*KINDS, *(f"{kind}_headings" for kind in KINDS), "country", "place")
LEVEL = "|".join(f"<places.{key}>" for key in _LEVELS)  # what places may be called
SAINT = "st"  # stands for every form of the word
_SIGNS = str.maketrans({"ß": "ss", "ı": "i", "ð": "d", "ʻ": "", "‘": " "})
_EDGES = " ,-–/:"
_ALIKE = 0.6  # of the letters of a word, in another language or a shorter form
_LONGEST_KIND = 4  # words, as in "Freie und Hansestadt"


@cache
def _phrases(key: str) -> frozenset[str]:
    return frozenset(" ".join(split_words(each)) for each in ANY.phrases(f"places.{key}"))


def is_word(key: str, text: str) -> bool:
    """Whether a text is one of the phrases of a key of the section "places"."""
    return " ".join(split_words(plain(text))) in _phrases(key)


@lru_cache(maxsize=50_000)
def is_vague(name: str) -> bool:
    """Whether a name is an everyday word, or only a direction, such as ``North West``."""
    return is_word("everyday", name) or is_direction(name)


def is_direction(name: str) -> bool:
    words = key_of(name).split()
    return bool(words) and _phrases("compass").issuperset(words)


def words_of(name: str) -> list[str]:
    """Return the plain words of a name, with "Saint" and its short forms as one."""
    saints = _phrases("saint")
    return [
        SAINT if word in saints else word for word in split_words(plain(name).translate(_SIGNS))
    ]


@lru_cache(maxsize=50_000)
def key_of(name: str) -> str:
    """Return what the spellings of a name share: ``Rioja, La`` and ``LA RIOJA`` have one key."""
    links = _phrases("links")
    return " ".join(sorted(word for word in words_of(name) if word not in links))


def are_alike(one: str, other: str) -> bool:
    """Whether two names may be forms of one, word for word: ``Alicante`` and ``Alacant``."""
    ones, others = words_of(one), words_of(other)
    return len(ones) == len(others) and all(
        a[0] == b[0] and SequenceMatcher(None, a, b).ratio() >= _ALIKE and not is_direction(a)
        for a, b in zip(ones, others, strict=True)
        if a != b
    )


def slug_of(name: str) -> str:
    """Return a name as it stands in an id, with an article that was put last in front again."""
    if len(forms := name.split("/")) > 1 and are_alike(*forms[:2]):
        return min(map(slug_of, forms))  # in two languages, of which either may come first
    if (found := re.fullmatch(r"(.+?)(?:, | \()([\w']{1,3})\)?", name)) and not key_of(found[2]):
        name = f"{found[2]} {found[1]}"
    return "-".join(word for word in words_of(name) if word not in _phrases("and"))


@cache
def _kinds() -> dict[str, str]:
    return {phrase: kind for kind in reversed(KINDS) for phrase in _phrases(kind)}


def kind_named(text: str) -> str:
    """Return the kind of place that a text is the word for, or an empty text."""
    return _kinds().get(" ".join(split_words(plain(text))), "")


def split_kind(name: str) -> tuple[str, str]:
    """Part a name from its kind: ``Kreis Kleve`` gives ``Kleve`` and ``county``."""
    if re.match(f"[{UNSPACED}]{{3}}", name):
        return (name[:-1], kind) if (kind := kind_named(name[-1])) else (name, "")
    words = list(re.finditer(r"[^\s,()]+", name))
    for count in range(min(_LONGEST_KIND, len(words) - 1), 0, -1):
        cut = words[-count].start()
        rest = name[:cut].rstrip(_EDGES + "(")
        # "Kansas City" is a name, and "Baltimore city" a name with its kind.
        is_name = name[cut - 1] == " " and name[cut - 2] != "," and not name[cut:].islower()
        if (kind := kind_named(name[cut:])) and not (is_name and is_word("in_names", name[cut:])):
            rest = re.sub(r",? (\w\w)$", lambda last: last[0] if key_of(last[1]) else "", rest)
            return rest, kind
    inverted = re.fullmatch(r"(.+), (.+) (\w\w)", name)  # "Bristol, City of"
    if inverted and not key_of(inverted[3]) and (kind := kind_named(inverted[2])):
        return inverted[1], kind
    for count in range(min(_LONGEST_KIND, len(words) - 1), 0, -1):
        cut = words[count].start()
        link = re.match(r"([a-z]{1,5})[ '’]", name[cut:])
        linked = link is not None and not key_of(link[1])
        if (kind := kind_named(name[:cut])) and (linked or not is_word("in_names", name[:cut])):
            return name[cut + (link.end() if link and linked else 0) :].lstrip(_EDGES), kind
    return name, ""


def heads_seats(heading: str) -> bool:
    """Whether a heading is over chief towns: ``State capital`` is, ``State and capital`` is not."""
    rest, count = ANY.pattern("<places.seats>|<places.seat>").subn(" ", name_words(heading))
    if not count or not _phrases("and").isdisjoint(rest.split()):
        return False
    return _phrases("fillers").issuperset(key_of(ANY.pattern(LEVEL).sub(" ", rest)).split())


@lru_cache(maxsize=2000)
def kinds_in(heading: str) -> frozenset[str]:
    """Return the kinds of place that a heading names, with "place" for one such as "Area"."""
    if heads_seats(heading):
        return frozenset({"town"})
    text = name_words(heading)
    kinds = {kind for kind in (*KINDS, "country", "place") if ANY.has(f"places.{kind}", text)}
    kinds |= {kind for kind in KINDS if ANY.has(f"places.{kind}_headings", text)}
    return frozenset(() if ANY.has("places.classes", text) else kinds)


@lru_cache(maxsize=2000)
def language_of_heading(heading: str) -> Language:
    """Return the languages whose word for a town a heading has, unless that is English too."""
    words = set(name_words(heading).split())
    files = {code: written(code).get("places", {}) for code in known_codes()}
    codes = [
        code
        for code, places in files.items()
        if words
        & {w for key in ("town", "town_headings") for w in split_phrases(places.get(key, ""))}
    ]
    return ANY if FALLBACK in codes else language_of(*codes)


@lru_cache(maxsize=2000)
def heads_places(heading: str) -> bool:
    """Whether a heading says that its labels are places: ``State`` does, ``State aid`` does not."""
    words = ANY.pattern(LEVEL).sub(" * ", name_words(heading)).split()
    others = [
        word for word in words if word != "*" and key_of(word) and word not in _phrases("fillers")
    ]
    is_first = words[:1] == ["*"] and not key_of("".join(words[1:2]))  # "Region of residence"
    return bool(kinds_in(heading)) and (is_first or len(others) < words.count("*"))
