"""The places that have an id of their own: what they are called, and what holds them."""

from __future__ import annotations

import gettext
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from warehouse_crawler.language.areas.names import key_of, split_kind
from warehouse_crawler.language.vocabulary import known_codes, written

_NO_PLACES = ("ZZ", "XA", "XB", "QO", "UN")  # CLDR's placeholders, and an organisation
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_UNION = re.compile(r"(EU|EZ)(\d\d)(?:_(\d{4}))?")  # with the number of its members


@dataclass(frozen=True)
class Area:
    """A place. Its kind is group, country, part, region, county, town or place."""

    id: str
    name: str
    kind: str


@cache
def facts() -> dict[str, Any]:
    """Return what ``areas.toml`` adds to ISO 3166 and CLDR."""
    return tomllib.loads(files(__package__).joinpath("areas.toml").read_text(encoding="utf-8"))


@cache
def listed(section: str, key: str) -> frozenset[str]:
    return frozenset(facts()[section].get(key, "").split())


@cache
def _iso(part: str) -> list[dict[str, str]]:
    """Read pycountry's file, which is several times quicker than making its objects."""
    import pycountry

    path = Path(pycountry.DATABASE_DIR, f"iso{part}.json")
    return list(json.loads(path.read_bytes())[part])


def _forms(name: str) -> list[str]:
    """ISO writes ``Wales [Cymru GB-CYM]`` and ``Svalbard (Arctic Region)``."""
    bare = re.sub(r" ?[A-Z]{2}-\w+\]|\]| ?\(.*\)|[*†]", "", name)
    return [form.strip() for form in re.split(r"\[| / ", bare) if form.strip()]


@cache
def _areas() -> dict[str, Area]:
    from babel import Locale

    found = {
        code: Area(code, name[0].upper() + name[1:], "country" if code.isalpha() else "group")
        for code, name in Locale("en").territories.items()
        if code not in _NO_PLACES
    }
    found |= {code: Area(code, found[code].name, "group") for code in ("EU", "EZ")}
    kinds = {
        each.strip(): kind for kind, types in facts()["types"].items() for each in types.split("|")
    }
    for each in _iso("3166-2"):
        kind = kinds.get(each["type"], "county" if "parent" in each else "region")
        head, _, lead = _forms(each["name"])[0].partition(", ")
        name = (
            f"{lead} {head}" if lead and not key_of(lead.split()[-1]) else _forms(each["name"])[0]
        )
        found[each["code"]] = Area(each["code"], name, kind)
    for code, (kind, names, *_) in facts()["added"].items():
        found[code] = Area(code, names.split("|")[0], kind)
    return found


@cache
def _holders() -> dict[str, str]:
    found = {}
    for each in _iso("3166-2"):
        country, parent = country_of(each["code"]), each.get("parent", "")
        found[each["code"]] = f"{country}-{parent.rpartition('-')[2]}" if parent else country
    for code, (_, _, *members) in facts()["added"].items():
        if "-" in code:
            found.setdefault(code, country_of(code))
        found |= dict.fromkeys(" ".join(members).split(), code)
    return found


@cache
def _same() -> dict[str, str]:
    return dict(pair.split("=") for pair in listed("territories", "same"))


def canonical(code: str) -> str:
    """Return the id of a territory, which may have two codes."""
    return _same().get(code, code)


def is_listed(code: str) -> bool:
    return code in _areas()


def kind_of(code: str) -> str:
    return _areas()[code].kind


def country_of(id: str) -> str:
    """``AU-NSW`` is in ``AU``. A group, or a place known only to its publisher, is its own."""
    return id.partition("/")[0].partition("-")[0]


def area_of(id: str) -> Area | None:
    """Return the area that has this id. A place in no list is named after its id."""
    if union := _UNION.fullmatch(id):
        return Area(id, f"{_areas()[union[1]].name} ({union[2]} countries)", "group")
    head, _, slug = id.rpartition("/")
    if slug and (head.startswith("~") or is_listed(head)):
        return Area(id, slug.partition(":")[2] or slug.replace("-", " ").title(), "place")
    return _areas().get(canonical(id))


def parents(id: str) -> list[str]:
    """Return the ids of the areas that contain this one, the smallest first, up to its country."""
    holder = id.rpartition("/")[0] if "/" in id else _holders().get(id, "")
    return [canonical(holder), *parents(canonical(holder))] if is_listed(holder) else []


def contains(outer_id: str, inner_id: str) -> bool:
    """Whether one area is a part of another. The world holds every other area."""
    return outer_id in parents(inner_id) or outer_id == "001" != inner_id


def _index(names: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    found: dict[str, dict[str, None]] = {}
    for name, code in names:
        spellings = [name, name.translate(_UMLAUTS)]
        if "-" in code and (short := split_kind(name))[1]:
            spellings += [short[0], short[0].removesuffix("s")]  # "Stockholms län"
        for spelling in spellings:
            if key := key_of(spelling):
                found.setdefault(key, {})[code] = None
    return {key: tuple(codes) for key, codes in found.items()}


def written_names(key: str, languages: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the names or adjectives of some language files, each with its place."""
    for language in languages:
        for code, names in written(language).get("places", {}).get(key, {}).items():
            yield from ((name.strip(), code) for name in names.split("|"))


@cache
def _common_names() -> dict[str, tuple[str, ...]]:
    """Index the names that count in any language: ISO's, ours, and all those of countries."""
    from babel import Locale

    names = list(written_names("names", known_codes()))
    for language in known_codes():
        names += [(name, code) for code, name in Locale(language).territories.items()]
    for each in _iso("3166-1"):
        keys = ("name", "common_name", "official_name")
        names += [(each[key], each["alpha_2"]) for key in keys if key in each]
    names += [(form, each["code"]) for each in _iso("3166-2") for form in _forms(each["name"])]
    spelt = facts()["spellings"].items()
    names += [(name, code) for code, each in spelt for name in each.split("|")]
    added = facts()["added"].items()
    ours = _index((name, code) for code, each in added for name in each[1].split("|"))
    return _index(each for each in names if is_listed(each[1])) | ours


@cache
def _translated_names(language: str) -> dict[str, tuple[str, ...]]:
    import pycountry
    from babel import Locale, localedata

    names = []
    for part, key in (("3166-1", "alpha_2"), ("3166-2", "code")):
        locales = [language, f"{language}_BR", f"{language}_CN", f"{language}_NO"]
        texts = gettext.translation(f"iso{part}", pycountry.LOCALES_DIR, locales, fallback=True)
        for each in _iso(part):
            if (name := texts.gettext(each["name"])) != each["name"]:
                names += [(form, each[key]) for form in (_forms(name) if key == "code" else [name])]
    if language not in known_codes() and localedata.exists(language):
        names += [(name, code) for code, name in Locale(language).territories.items()]
    return _index(each for each in names if is_listed(each[1]))


def named(name: str, languages: Iterable[str]) -> tuple[str, ...]:
    """Return the code of every listed place that bears a name."""
    key = key_of(name)
    indexes = (_common_names(), *map(_translated_names, languages))
    return tuple(dict.fromkeys(code for index in indexes for code in index.get(key, ())))


@cache
def abbreviations() -> dict[str, tuple[str, ...]]:
    """Map ``DE``, ``DEU``, ``TX`` and ``US-TX`` to the places that are so written."""
    pairs = [
        (each[key], each["alpha_2"]) for each in _iso("3166-1") for key in ("alpha_2", "alpha_3")
    ]
    pairs += [("EL", "GR"), ("UK", "GB"), ("XK", "XK"), ("XKX", "XK"), ("WLD", "001")]
    pairs += [("EUU", "EU"), ("EA", "EZ"), ("EMU", "EZ"), ("OED", "OECD")]
    for code in (each["code"] for each in _iso("3166-2")):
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
    groups = {code: code for code in _areas() if code.isdigit()}
    return groups | {each["numeric"]: each["alpha_2"] for each in _iso("3166-1")}


@cache
def regions_of(country: str) -> tuple[str, ...]:
    return tuple(code for code in _areas() if code.startswith(f"{country}-"))
