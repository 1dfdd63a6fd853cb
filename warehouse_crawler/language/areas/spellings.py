"""Find the listed places that bear a name or an abbreviation. Each index is made at first use."""

from __future__ import annotations

import gettext
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache, lru_cache

from warehouse_crawler.language.areas.gazetteer import (
    country_of,
    facts,
    groups,
    is_listed,
    iso_entries,
    iso_forms,
    listed,
)
from warehouse_crawler.language.areas.names import SAINT, is_vague, key_of, split_kind, words_of
from warehouse_crawler.language.vocabulary import known_codes, written

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_FEWEST_SHARING = 4  # names, for a word of theirs to be their kind
_ALIKE = 0.9  # one letter in ten may differ, which keeps Slovakia from Slovenia


def _index(names: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Index names, and what is left of them without their kind if no neighbour is so called."""
    found: dict[str, dict[str, None]] = {}
    shortened = []
    for name, code in names:
        for spelling in {name, name.translate(_UMLAUTS)}:
            found.setdefault(key_of(spelling), {})[code] = None
        if "-" in code and (short := split_kind(name))[1]:
            # Swedish writes "Stockholms län".
            shortened += [(key_of(each), code) for each in (short[0], short[0].removesuffix("s"))]
        if "-" in code and (usual := usual_words(country_of(code))):
            shortened.append((" ".join(w for w in key_of(name).split() if w not in usual), code))
    taken = {(key, country_of(code)) for key in found for code in found[key] if "-" in code}
    for key, code in shortened:
        if (key, country_of(code)) not in taken:
            found.setdefault(key, {})[code] = None
    return {key: tuple(codes) for key, codes in found.items() if key}


@cache
def _largest_regions() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for each in iso_entries("3166-2"):
        if "parent" not in each:
            found.setdefault(each["code"][:2], []).append(each["name"])
    return found


@cache
def usual_words(country: str) -> set[str]:
    """Return the words that the names of a country's regions share, such as Czech ``kraj``."""
    names = _largest_regions().get(country, [])
    words = Counter(word for name in names for word in key_of(name).split())
    usual = (word for word, count in words.items() if count >= max(_FEWEST_SHARING, len(names) / 3))
    return {word for word in usual if word != SAINT and not is_vague(word)}


def _stem(word: str) -> str:
    """Return what a word shares with its forms in `_index`, which may lack its last letter."""
    word = word.rstrip("s")
    return word if word.isascii() else word[:2]


class _Names:
    """Names with their places. Only those that share a word with a key are ever taken apart."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        self._names = [each for each in dict.fromkeys(names) if is_listed(each[1])]
        self._with_stem: dict[str, list[tuple[str, str]]] = {}
        self._indexes: dict[str, dict[str, tuple[str, ...]]] = {}
        for each in self._names:
            name = each[0]
            spelt = name if name.isascii() else f"{name} {name.translate(_UMLAUTS)}"
            for word in {_stem(word) for word in words_of(spelt)}:
                self._with_stem.setdefault(word, []).append(each)

    def has_word(self, word: str) -> bool:
        return _stem(word) in self._with_stem

    def get(self, key: str) -> tuple[str, ...]:
        stems = [_stem(word) for word in key.split() if word != SAINT] or [key]
        rarest = min(stems, key=lambda stem: len(self._with_stem.get(stem, ())))
        if rarest not in self._with_stem:
            return ()
        if rarest not in self._indexes:
            self._indexes[rarest] = _index(self._with_stem[rarest])
        return self._indexes[rarest].get(key, ())

    def within(self, country: str) -> dict[str, tuple[str, ...]]:
        """Index the names of a country's regions, or with no country those of countries."""
        return _index(each for each in self._names if each[1].rpartition("-")[0] == country)


def written_names(key: str, languages: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the names or adjectives of some language files, each with its place."""
    for language in filter(known_codes().__contains__, languages):
        for code, names in written(language).get("places", {}).get(key, {}).items():
            yield from ((name.strip(), code) for name in names.split("|"))


@cache
def _common_names() -> _Names:
    """Return the names that count in any language: ISO's, ours, and all those of countries."""
    from babel import Locale, localedata

    names = list(written_names("names", known_codes()))
    for language in filter(localedata.exists, known_codes()):
        names += [(name, code) for code, name in Locale(language).territories.items()]
    for each in iso_entries("3166-1"):
        keys = ("name", "common_name", "official_name")
        names += [(each[key], each["alpha_2"]) for key in keys if key in each]
    names += [
        (form, each["code"]) for each in iso_entries("3166-2") for form in iso_forms(each["name"])
    ]
    spelt = facts()["spellings"].items()
    names += [(name, code) for code, each in spelt for name in each.split("|")]
    for country, suffixes in facts()["suffixes"].items():
        regions = [each for each in names if each[1].startswith(f"{country}-")]
        names += [(f"{name} {end}", code) for name, code in regions for end in suffixes.split()]
    return _Names(names)


@cache
def _added_names() -> dict[str, tuple[str, ...]]:
    added = facts()["added"].items()
    return _index((name, code) for code, each in added for name in each[1].split("|"))


def _in_any_language(key: str) -> tuple[str, ...]:
    """In its own country, an added place comes before a listed one: London is not the City."""
    ours, others = _added_names().get(key, ()), _common_names().get(key)
    return (*ours, *(c for c in others if not ours or country_of(c) != country_of(ours[0])))


@cache
def _translated_names(language: str) -> _Names:
    import pycountry
    from babel import Locale, localedata

    names = []
    for part, key in (("3166-1", "alpha_2"), ("3166-2", "code")):
        locales = [language, f"{language}_BR", f"{language}_CN", f"{language}_NO"]
        texts = gettext.translation(f"iso{part}", pycountry.LOCALES_DIR, locales, fallback=True)
        for each in iso_entries(part):
            if (name := texts.gettext(each["name"])) != each["name"]:
                names += [
                    (form, each[key]) for form in (iso_forms(name) if key == "code" else [name])
                ]
    if language not in known_codes() and localedata.exists(language):
        names += [(name, code) for code, name in Locale(language).territories.items()]
    return _Names(names)


def named(name: str, languages: Iterable[str]) -> tuple[str, ...]:
    """Return the code of every listed place that bears a name."""
    key = key_of(name)
    translated = (code for each in languages for code in _translated_names(each).get(key))
    return tuple(dict.fromkeys((*_in_any_language(key), *translated)))


@cache
def _added_words() -> frozenset[str]:
    return frozenset(word for key in _added_names() for word in key.split()) | {SAINT}


def is_in_a_name(word: str, languages: Iterable[str]) -> bool:
    """Whether a word of a key may be part of a listed name. Few are, and this is quick."""
    lists = (_common_names(), *map(_translated_names, languages))
    return word in _added_words() or any(each.has_word(word) for each in lists)


@cache
def abbreviations() -> dict[str, tuple[str, ...]]:
    """Map ``DE``, ``DEU``, ``TX`` and ``US-TX`` to the places that are so written."""
    pairs = [
        (each[key], each["alpha_2"])
        for each in iso_entries("3166-1")
        for key in ("alpha_2", "alpha_3")
    ]
    pairs += [("EL", "GR"), ("UK", "GB"), ("XK", "XK"), ("XKX", "XK"), ("WLD", "001")]
    pairs += [("EUU", "EU"), ("EA", "EZ"), ("EMU", "EZ"), ("OED", "OECD")]
    for code in (each["code"] for each in iso_entries("3166-2")):
        pairs.append((code, code))
        if code[3:].isalpha() and code[:2] in listed("countries", "abbreviated"):
            pairs.append((code[3:], code))
    found: dict[str, tuple[str, ...]] = {}
    for letters, code in pairs:
        found[letters] = (*found.get(letters, ()), code)
    return found


@cache
def numbered_countries() -> dict[str, str]:
    """Map the numbers of UN M49 to countries and groups."""
    numbered = {code: code for code in groups() if code.isdigit()}
    return numbered | {each["numeric"]: each["alpha_2"] for each in iso_entries("3166-1")}


@cache
def _names_in(country: str) -> dict[str, str]:
    keys = (*_common_names().within(country), *_added_names())
    found = ((key, _in_any_language(key)) for key in keys)
    return {key: c for key, codes in found for c in codes if c.rpartition("-")[0] == country}


@lru_cache(maxsize=10_000)
def misspelt(name: str, country: str) -> str:
    """Return the region of a country, or with no country the country, that a name nearly spells."""
    names, key = _names_in(country), key_of(name)
    if "." in name and key:  # cut short, as in "Mecklenburg-Vorp."
        starts = sorted(key.split())
        begun = {
            code
            for each, code in names.items()
            if len(words := each.split()) == len(starts) and all(map(str.startswith, words, starts))
        }
        return begun.pop() if len(begun) == 1 else ""
    close = get_close_matches(key, names, cutoff=_ALIKE)
    meant = {
        names[each]
        for each in close
        if each.count(" ") == key.count(" ") and abs(len(each) - len(key)) <= 1
    }
    return meant.pop() if len(meant) == 1 else ""
