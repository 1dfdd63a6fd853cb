"""Tell which country a table is about when it does not say."""

from __future__ import annotations

import re
from functools import cache
from urllib.parse import urlsplit

from warehouse_crawler.search import lexicon

_DOMAINS = {"gov": "us", "mil": "us", "uk": "gb"}
_NO_ONES = {"eu", "io", "co", "tv", "me", "ai"}  # used by publishers of anywhere
_FRENCH = re.compile(r"\b(?:de|des|du|les?|la|et|en|par|selon|aux?|ensemble)\b|[éèà]", re.I)
_ENGLISH = re.compile(r"\b(?:of|the|and|by|in|for|to|all|with|from|other)\b", re.I)


@cache
def _languages() -> dict[str, str]:
    return {f"@{code}": languages for code, languages, _ in lexicon.rows("places")}


def is_country(place: str) -> bool:
    return "-" not in place


def country_of(place: str) -> str:
    """``@au-nsw`` is in ``@au``."""
    return place.partition("-")[0]


def speaks(place: str, language: str) -> bool:
    """Whether a country's own statistics are mostly published in this language."""
    return bool(language) and language in _languages().get(place, "").split()


def of_address(url: str) -> str:
    domain = (urlsplit(url).hostname or "").rpartition(".")[2]
    place = f"@{_DOMAINS.get(domain, domain)}"
    return place if place in _languages() and domain not in _NO_ONES else ""


def language_of(text: str) -> str:
    french, english = (len(words.findall(text[:5000])) for words in (_FRENCH, _ENGLISH))
    return "fr" if french > english else "en" if english else ""
