"""The places that have an id of their own: their kinds, and what holds them."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from warehouse_crawler.language.areas.names import key_of
from warehouse_crawler.language.vocabulary import Language, known_codes, written

_NO_PLACES = ("ZZ", "XA", "XB", "QO", "UN")  # CLDR's placeholders, and an organisation
_DOMAINS = {"GOV": "US", "MIL": "US", "UK": "GB"}
_OPEN_DOMAINS = ("EU", "IO", "CO", "TV", "ME", "AI")  # used by publishers of anywhere
_ANNOTATED = re.compile(r"[\[\](/*†]")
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
def iso_entries(part: str) -> list[dict[str, str]]:
    """Read pycountry's file, which is several times quicker than making its objects."""
    import pycountry

    path = Path(pycountry.DATABASE_DIR, f"iso{part}.json")
    return list(json.loads(path.read_bytes())[part])


def iso_forms(name: str) -> list[str]:
    """ISO writes ``Wales [Cymru GB-CYM]`` and ``Svalbard (Arctic Region)``."""
    if not _ANNOTATED.search(name):
        return [name.strip()]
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
    for each in iso_entries("3166-2"):
        kind = kinds.get(each["type"], "county" if "parent" in each else "region")
        head, _, lead = iso_forms(each["name"])[0].partition(", ")
        name = (
            f"{lead} {head}"
            if lead and not key_of(lead.split()[-1])
            else iso_forms(each["name"])[0]
        )
        found[each["code"]] = Area(each["code"], name, kind)
    for code, (kind, names, *_) in facts()["added"].items():
        found[code] = Area(code, names.split("|")[0], kind)
    return found


@cache
def _holders() -> dict[str, str]:
    found = {}
    for each in iso_entries("3166-2"):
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


def country_of_host(host: str) -> str:
    """Return the country whose domain a host is in, or an empty text."""
    domain = host.rpartition(".")[2].upper()
    code = _DOMAINS.get(domain, domain)
    is_country = is_listed(code) and kind_of(code) == "country"
    return code if is_country and code not in _OPEN_DOMAINS else ""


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


@cache
def regions_of(country: str) -> tuple[str, ...]:
    return tuple(code for code in _areas() if code.startswith(f"{country}-"))


def is_inside(code: str, holder: str) -> bool:
    """Whether a listed subdivision lies in an area, even if it has a country's code as well."""
    return code != holder and (country_of(code) == holder or contains(holder, code))


def is_kind(code: str, kinds: Iterable[str]) -> bool:
    """Whether a listed place may be what a label or a heading calls a town, county or region."""
    kind = kind_of(code) if is_listed(code) else "group"
    is_town = kind == "town" or code in listed("territories", "towns")
    fits = {"town": is_town, "county": is_town or kind == "county", "region": "-" in code}
    return any(fits.get(each, True) for each in kinds)


@cache
def homes_of(languages: tuple[str, ...]) -> frozenset[str]:
    """Return the countries that the languages' own files name: Germany, but not Austria."""
    files = (written(code) for code in languages if code in known_codes())
    homes = (each.get("places", {}).get("countries", "") for each in files)
    return frozenset("|".join(homes).split("|")) - {""}


@cache
def countries_speaking(languages: tuple[str, ...]) -> frozenset[str]:
    """Return the countries whose regions a text in these languages may name without more ado."""
    return homes_of(languages).union(*(listed("spoken", code) for code in languages))


def sole_country(language: Language) -> str:
    """Return the country of a language that only one country speaks, or an empty text."""
    spoken = countries_speaking(language.codes)
    return min(spoken) if len(spoken) == 1 else ""


@cache
def groups() -> tuple[str, ...]:
    return tuple(code for code, area in _areas().items() if area.kind == "group")
