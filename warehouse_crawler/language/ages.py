"""Read the ages that a label or a sentence names: "over-85s", "15 à 24 ans", "kids"."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain

OLDEST = 120  # years; a greater number is no age
_NUMBER = r"(?<![\d.,$£€])(?P<{}>\d{{1,3}})(?!\d|[.,]\d| \d{{3}}| ?%)"
_LOW, _HIGH = _NUMBER.format("low"), _NUMBER.format("high")
_YEARS = r"(?:[- ]?<ages.years>|'?s\b)?"
# Each form, with what to add to its upper number. The first that is found wins.
_FORMS = (
    (rf"{_LOW}{_YEARS}[- ]*(?:<ages.to>|-)[- ]*(?:<ages.under>|<)[- ]*{_HIGH}{_YEARS}", -1),
    (rf"{_LOW}{_YEARS}[- ]*(?:<ages.to>|-)[- ]*{_HIGH}{_YEARS}", 0),
    (rf"{_LOW}{_YEARS}[- ]*(?:<ages.and_over>|\+){_YEARS}", 0),
    (rf"{_HIGH}{_YEARS}[- ]*<ages.and_under>{_YEARS}", 0),
    (rf"(?:<ages.up_to>|<=|≤)[- ]*(?:<ages.aged> )?{_HIGH}{_YEARS}", 0),
    (rf"(?:<ages.under>|<)[- ]*(?:<ages.aged> )?{_HIGH}{_YEARS}", -1),
    (rf"(?:<ages.over>|>=?|≥)[- ]*(?:<ages.aged> )?{_LOW}{_YEARS}", 0),
    (rf"(?P<single>){_LOW}{_YEARS}", 0),
)
_ONLY_AGE = r"<ages.old>|<ages.aged>|\d'?s\b|\+"  # "years" may be a duration instead
_LEAD = r"(?:<ages.aged>:? ?)?(?:<ages.lead> )?"


class Ages(NamedTuple):
    """A range of ages in whole years, both ends included."""

    low: int
    high: int | None  # None for "and over"

    def holds(self, inner: Ages) -> bool:
        below = self.high is None or (inner.high is not None and inner.high <= self.high)
        return self.low <= inner.low and below


class AgePhrase(NamedTuple):
    """The place in a text where ages are named."""

    start: int
    end: int
    ages: Ages
    exact: bool  # false for a word such as "children", which publishers define differently


def age_of(text: str) -> Ages | None:
    """Return the ages that a text names. "Over 65" includes 65, as people mean it to."""
    found = find_age(text)
    return found.ages if found else None


@lru_cache(maxsize=100_000)
def find_age(text: str) -> AgePhrase | None:
    """Find the ages in a text. Numbers count if they are all of it, or if words show an age."""
    # Folded letter by letter, so that positions hold in the text as it was given.
    folded = "".join(plain(letter)[:1] or " " for letter in re.sub("[–—‑−]", "-", text))
    folded = folded.replace("_", " ")
    for form, shift in _FORMS if re.search(_LOW, folded) else ():
        for found in ANY.pattern(_LEAD + form).finditer(folded):
            if (ages := _ages(found, shift)) and _is_age(found):
                return AgePhrase(*found.span(), ages, exact=True)
    groups = [each for table in ANY.values("ages.groups") for each in table.items()]
    for span, words in groups:
        if named := re.search(rf"\b(?:{plain(words)})\b", folded):
            low, _, high = span.partition("-")
            return AgePhrase(*named.span(), Ages(int(low), int(high) if high else None), False)
    return None


def _ages(found: re.Match[str], shift: int) -> Ages | None:
    parts = found.groupdict()
    low = int(parts.get("low", 0))
    high = low if "single" in parts else int(parts["high"]) + shift if "high" in parts else None
    if "single" in parts and re.search(r"\d'?s$", found[0]):  # "in their 20s"
        return Ages(low, low + 9) if low % 10 == 0 and ANY.has("ages.their", found.string) else None
    return Ages(low, high) if low <= (OLDEST if high is None else high) <= OLDEST else None


def _is_age(found: re.Match[str]) -> bool:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if ANY.pattern(r"[- ]*<ages.other_units>").match(after):
        return False
    if ANY.pattern(_ONLY_AGE).search(found[0]):
        return True
    if ANY.pattern(r"<ages.durations>[- ]?$").search(before):
        return False
    if ANY.has("ages.years", found[0]):
        return True
    if "single" in found.groupdict():
        return False
    return not (before + after).strip(" .()") or bool(
        ANY.pattern(r"<ages.people> $").search(before)
    )
