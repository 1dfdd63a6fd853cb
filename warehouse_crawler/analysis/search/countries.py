"""Tell which country a table is about when it does not say."""

from __future__ import annotations

import re
from functools import cache
from urllib.parse import urlsplit

from warehouse_crawler.analysis.search import lexicon
from warehouse_crawler.analysis.search.chunks import Chunk

PARTNERS = 5  # a table that names this many countries compares them
_DOMAINS = {"gov": "us", "mil": "us", "uk": "gb"}
_NO_ONES = {"eu", "io", "co", "tv", "me", "ai"}  # used by publishers of anywhere
_SCRIPTS = {"ar": re.compile(r"[\u0621-\u064a]{3}"), "ja": re.compile(r"[\u3040-\u30ff]")}
_FRENCH = re.compile(r"\b(?:de|des|du|les?|la|et|en|par|selon|aux?|ensemble)\b|[éèà]", re.I)
_ENGLISH = re.compile(r"\b(?:of|the|and|by|in|for|to|all|with|from|other|number|year)\b", re.I)


@cache
def _languages() -> dict[str, str]:
    return {f"@{code}": languages for code, languages, _ in lexicon.rows("places")}


def is_country(place: str) -> bool:
    return "-" not in place


def country_of(place: str) -> str:
    """``@au-nsw`` is in ``@au``."""
    return place.partition("-")[0]


def _speaks(place: str, language: str) -> bool:
    """Whether a country's own statistics are mostly published in this language."""
    return bool(language) and language in _languages().get(place, "").split()


def is_implied(place: str, chunk: Chunk) -> bool:
    """A national office seldom names its own country. Tell whether this one may be meant."""
    if not is_country(place) or place in chunk.places:
        return False
    if chunk.home:
        return chunk.home == place
    countries = [each for each in chunk.places if is_country(each)]
    if regions := {country_of(each) for each in chunk.places if not is_country(each)}:
        return place in regions
    # A table that lists several countries is about its partners; one that names one, about that.
    rivals = len(countries) < PARTNERS and any(_speaks(c, chunk.language) for c in countries)
    return _speaks(place, chunk.language) and not rivals


def of_address(url: str) -> str:
    domain = (urlsplit(url).hostname or "").rpartition(".")[2]
    place = f"@{_DOMAINS.get(domain, domain)}"
    return place if place in _languages() and domain not in _NO_ONES else ""


def language_of(text: str) -> str:
    for language, script in _SCRIPTS.items():
        if script.search(text):
            return language
    french, english = (len(words.findall(text[:5000])) for words in (_FRENCH, _ENGLISH))
    return "fr" if french > english else "en" if english else ""
