"""Tell which country a table is about when it does not say."""

from __future__ import annotations

from collections.abc import Sequence

from warehouse_crawler.analysis.search.chunks import Chunk
from warehouse_crawler.language import detect_language
from warehouse_crawler.language.areas.gazetteer import country_of
from warehouse_crawler.language.areas.keywords import is_region, publishes_in
from warehouse_crawler.language.sentences import script_language, sentence_language
from warehouse_crawler.language.vocabulary import FALLBACK

PARTNERS = 5  # a table that names this many countries compares them
SAMPLE = 40  # texts, which are enough to tell a table's language


def is_implied(place: str, chunk: Chunk) -> bool:
    """A national office seldom names its own country. Tell whether this one may be meant."""
    if is_region(place) or place in chunk.places:
        return False
    if chunk.home:
        return chunk.home == place
    if countries := {country_of(each) for each in chunk.places if is_region(each)}:
        return place in countries
    # A table that lists several countries is about its partners; one that names one, about that.
    named = any(publishes_in(each, chunk.language) for each in chunk.places)
    return publishes_in(place, chunk.language) and not (named and len(chunk.places) < PARTNERS)


def own_language(texts: Sequence[str]) -> str:
    """Return the code of a table's language. English beside another is a translation."""
    sample = texts[:SAMPLE]
    text = " ".join(sample)
    # The other half of a bilingual table may have few telling words, but its script shows.
    codes = script_language(text).codes or detect_language(sample).codes
    codes = codes or sentence_language(text).codes
    return min(codes, key=lambda code: code == FALLBACK, default="")
