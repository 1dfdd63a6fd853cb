"""What the wording of a label says: that it is a total, a part, a rate or a count."""

from __future__ import annotations

from functools import cache, lru_cache

from warehouse_crawler.language.vocabulary import ANY, Language
from warehouse_crawler.language.words import plain

_LONGEST = 200  # characters of a label that are read
_OF_WHICH = r"\W*<labels.of_which>"
_TOTAL = (
    r"^(?:<labels.total>|<labels.all>)(?! <labels.not_total>)|<labels.total>\)?$"
    r"|^(?:<labels.total_alone>|_t)$"  # _T is the code that SDMX gives to a total
)


@lru_cache(maxsize=50_000)
def aggregate_of(label: str, language: Language = ANY) -> str | None:
    """Return "total" or "of which" if the label says that its figures are counted elsewhere."""
    text = plain(label[:_LONGEST])
    if language.pattern(_OF_WHICH).match(text):
        return "of which"
    return "total" if language.pattern(_TOTAL).search(text) else None


@cache
def aggregate_sieve(language: Language) -> str:
    """Return an expression for Arrow that passes over most labels which are no aggregates."""
    keys = ("labels.total", "labels.all", "labels.total_alone", "labels.of_which")
    return language.sieve(*keys) + "|_t"


def is_bare_of_which(label: str, language: Language = ANY) -> bool:
    """Whether a label says "of which" and nothing else."""
    return language.pattern(_OF_WHICH + r"[ :.,-]*").fullmatch(plain(label)) is not None


@lru_cache(maxsize=50_000)
def quantity_of(label: str, language: Language = ANY) -> str:
    """Return "rate" or "count" where the wording shows which it is, and else an empty text."""
    text = plain(label[:_LONGEST])
    if language.has("labels.rate", text):
        return "rate"
    return "count" if language.starts("labels.number_of", text) else ""
