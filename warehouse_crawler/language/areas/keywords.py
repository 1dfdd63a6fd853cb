"""The names of places that search takes as keywords: few enough to need no context.

A place is a code: ISO 3166-1 for a country (``DE``), ISO 3166-2 for one of its regions (``DE-BY``),
and UN M49 or a usual abbreviation for a group of countries (``150``, ``EU``). The names come from
CLDR and ISO 3166, and are loaded at their first use.
"""

from __future__ import annotations

import gettext
from collections.abc import Iterator, Mapping
from functools import cache

from warehouse_crawler.language.areas.gazetteer import is_listed, iso_entries, iso_forms, kind_of
from warehouse_crawler.language.vocabulary import ANY, known_codes
from warehouse_crawler.language.words import plain, split_words

Name = tuple[str, ...]  # plain words; or one word in capitals, which counts only when so written

_NO_PLACES = ("ZZ", "XA", "XB", "QO", "UN")  # CLDR's placeholders, and an organisation
# ISO 3166 lists these both as countries and as regions. Statistics treat them as regions.
_REGIONS = {"GP": "FR-971", "MQ": "FR-972", "GF": "FR-973", "RE": "FR-974", "YT": "FR-976"}
_DOMAINS = {"GOV": "US", "MIL": "US", "UK": "GB"}
_OPEN_DOMAINS = ("EU", "IO", "CO", "TV", "ME", "AI")  # used by publishers of anywhere


def _name(text: str) -> Name:
    return (text,) if text.isupper() and text.isalnum() else tuple(split_words(plain(text)))


def _aliases() -> Iterator[tuple[str, str]]:
    for aliases in (*ANY.values("places.names"), *ANY.values("places.adjectives")):
        yield from (
            (name.strip(), code) for code, names in aliases.items() for name in names.split("|")
        )


def _territories() -> Iterator[tuple[str, str]]:
    from babel import Locale, localedata

    for language in filter(localedata.exists, known_codes()):
        yield from ((name, code) for code, name in Locale(language).territories.items())
    for each in iso_entries("3166-1"):
        yield from ((each[key], each["alpha_2"]) for key in ("name", "common_name") if key in each)


def _regions() -> Iterator[tuple[str, str]]:
    """Yield the largest regions of the countries that the language files name."""
    import pycountry

    listed = [*ANY.values("places.countries"), *ANY.values("places.other_countries")]
    countries = set("|".join(listed).split("|"))
    translations = [
        gettext.translation("iso3166-2", pycountry.LOCALES_DIR, [language], fallback=True)
        for language in known_codes()
    ]
    for region in iso_entries("3166-2"):
        if region["code"][:2] in countries and "parent" not in region:
            translated = (each.gettext(region["name"]) for each in translations)
            for name in dict.fromkeys([region["name"], *translated]):
                for form in iso_forms(name):
                    head, _, lead = form.partition(", ")
                    yield f"{lead} {head}".strip(), region["code"]


@cache
def place_names() -> Mapping[Name, tuple[str, ...]]:
    """Map each name to the places that bear it, a country before a region.

    Names that are also everyday words, such as German ``Island`` for Iceland, are left out.
    """
    found: dict[Name, tuple[str, ...]] = {}
    for text, code in dict.fromkeys([*_aliases(), *_territories(), *_regions()]):
        name, code = _name(text), _REGIONS.get(code, code)
        if name and code not in (*_NO_PLACES, *found.get(name, ())):
            found[name] = (*found.get(name, ()), code)
    for word in ANY.phrases("places.everyday"):
        found.pop(tuple(word.split()), None)
    return found


def is_region(place: str) -> bool:
    return "-" in place


def country_of_host(host: str) -> str:
    """Return the country whose domain a host is in, or an empty text."""
    domain = host.rpartition(".")[2].upper()
    code = _DOMAINS.get(domain, domain)
    is_country = is_listed(code) and kind_of(code) == "country"
    return code if is_country and code not in _OPEN_DOMAINS else ""
