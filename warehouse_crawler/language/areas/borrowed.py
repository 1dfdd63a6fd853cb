"""Read the names of countries in a language that has no file, as CLDR gives them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from warehouse_crawler.language.areas.gazetteer import area_of, facts
from warehouse_crawler.language.areas.lines import RUN
from warehouse_crawler.language.vocabulary import Language, split_phrases
from warehouse_crawler.language.words import plain


@cache
def _countries(code: str) -> dict[str, str]:
    from babel import Locale

    names = Locale(code).territories.items() if code in facts()["partners"] else ()
    return {plain(name): area.name for id, name in names if (area := area_of(id))}


def in_english(labels: Sequence[str], language: Language) -> Sequence[str]:
    """Translate the countries of a line that has several. One alone may be a total of regions."""
    for names in map(_countries, language.lent):
        found = {text: name for text in labels if (name := names.get(plain(text)))}
        if len(found) >= RUN:
            return [found.get(text, text) for text in labels]
    return labels


def tells_partners(text: str, language: Language) -> bool:
    """Whether a heading or a title in such a language speaks of partners or flows."""
    stems = (split_phrases(facts()["partners"].get(code, "")) for code in language.lent)
    return any(stem in plain(text) for each in stems for stem in each)
