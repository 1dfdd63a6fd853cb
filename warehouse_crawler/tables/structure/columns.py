"""Tell columns of figures from columns of labels: codes, years and identifiers are labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from warehouse_crawler.language import words
from warehouse_crawler.language.numbers import is_flag, is_number
from warehouse_crawler.language.periods import is_period

Item = TypeVar("Item")
_YEAR = re.compile(r"(?:1[789]|20)\d\d(?:\.0)?(?:\W.*|[^\d\s])?")
_CODE_LIKE = re.compile(r"\d+(?:\.0)?")
_PADDED = re.compile(r"0\d+(?:\.\d+)?")
_IDENTIFIER = (
    r"(?:codes?|id|ids|identifiant|identifier|cod|codigo|codice|cd|zip|zipcode|postcode|fips|siren"
    r"|siret|insee|isbn|phone|telephone|fax|naics|sic|isic|nace|coicop|ags|plz|geoid|geocode|codgeo"
    r"|cds|dguid|uid|コード|番号|代码)"
)
_NAMES_CODE = re.compile(rf"^{_IDENTIFIER}\b|\b{_IDENTIFIER}$|[a-z]{{3}}code$")
# These name a code before the figures, and a figure among them: "District number", "Line".
_NAMES_SERIAL = re.compile(r"\w+ (?:number|no|nr|num|key)|line|key|numero(?: .*)?|n°.*")
_NAMES_ROW = re.compile(r"no|nr|num|rank|rang|ranking")
_NAMES_POSITION = re.compile(
    r"(?:\w+ )?(?:lat|latitude|lon|lng|longitude|coordinate|easting|northing)"
)
_NAMES_AMOUNT = re.compile(
    r"\b(?:values?|valeurs?|wert|valor|number of|nombre|nb|count|total|amount"
    r"|montant|population|rate"
    r"|taux|percent|share|average|mean|median|obs|per|change)\b|%"
)
NAMES_TIME = re.compile(
    r"\b(?:years?|yr|annees?|an|annee|jahr|ano|anno|jaar|time|period[eo]?|date|datum|fecha|fy|exercice"
    r"|millesime|quarter|trimestre|month|mois|monat|mes|week|semaine|day|jour)\b|^(?:年|年度|年份|السنة)$"
)
_NAMES_CLASS = re.compile(
    r"(?:state|county|tract|block|region|reg|dep|departement|district|commune|com|province|country"
    r"|municipality|ward|precinct|zone|sex|sexe|gender|age|grade|class|type|category|level|sumlev|group"
    r"|division|section|decile|quintile|item)(?: ?fp\d*)?"
)
_NAMES_ATTRIBUTE = re.compile(
    r"decimals|unit mult|power ?code|scalar factor|multiplier|base per|version"
)


@lru_cache(maxsize=10_000)
def header_words(header: str) -> str:
    """``REF_DATE`` and ``refDate`` both give ``ref date``."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200])
    return " ".join(re.findall(r"[^\W_]+°?|%", words.plain(spaced)))


def sampled(items: Sequence[Item], size: int = 400) -> Sequence[Item]:
    """Return at most *size* items, evenly spread."""
    return items[:: len(items) // size + 1]


def holds_figures(
    header: str, texts: Sequence[str], leading: bool, likely: bool | None = None
) -> bool:
    """Decide from a column's header and its cells that are not empty.

    *leading*: no column of figures lies to its left. *likely*: what its look suggests, if known.
    """
    texts = sampled(texts)
    not_numbers = {text for text in set(texts) if not is_number(text)}
    numbers = [text for text in texts if text not in not_numbers]
    if not numbers:
        signs = all(is_flag(text) for text in texts)
        lettered = any(text.isalpha() and len(text) == 1 for text in texts)
        return signs and (is_period(header) or bool(texts and likely and not lettered))
    others = [text for text in texts if text in not_numbers and not is_flag(text)]
    name = header_words(header)
    # A few words, each used often, are flags of the publisher's own.
    wordy = len(set(others)) > max(2, len(numbers) / 2) or (
        len(others) > len(numbers) and not likely
    )
    if wordy and not _NAMES_AMOUNT.fullmatch(name):
        return is_period(header)
    if is_period(header):
        return True
    return not _are_codes(name, numbers, others, leading, likely)


def _are_codes(
    name: str, numbers: list[str], others: list[str], leading: bool, likely: bool | None
) -> bool:
    if _NAMES_POSITION.fullmatch(name) or _NAMES_ATTRIBUTE.fullmatch(name):
        return True
    amount = _NAMES_AMOUNT.search(name)
    if sum(bool(_PADDED.fullmatch(text)) for text in numbers if text[0] == "0") > (
        len(numbers) / 2 if amount else 0
    ):
        return True
    if all(_YEAR.fullmatch(text) for text in numbers) and not _NAMES_AMOUNT.fullmatch(name):
        if NAMES_TIME.search(name) or (len(numbers) >= 8 and len(set(numbers)) < len(numbers) / 2):
            return True
        if leading and not amount and not likely:
            return True
    if amount:
        return False
    if all(re.fullmatch(r"\d+[A-Za-z]", text) for text in numbers):  # 1E, 2b: no flagged figures
        return True
    whole = all(_CODE_LIKE.fullmatch(text) for text in numbers)
    if (_NAMES_CODE.search(name) and (whole or "code" in name)) or (name == "date" and whole):
        return True
    widths = set(map(len, numbers))
    if leading and whole and _NAMES_SERIAL.fullmatch(name) and (len(widths) == 1 or not likely):
        return True
    if leading and whole and _NAMES_ROW.fullmatch(name) and not likely:
        return True
    if likely is not None:
        return not likely and (leading or whole) and not any("%" in text for text in numbers)
    if NAMES_TIME.fullmatch(name) or name in ("time period", "ref date"):
        return whole or leading
    if leading and _NAMES_CLASS.fullmatch(name):
        return whole or len(widths) == 1
    return leading and whole and _look_like_codes(numbers, others)


def _look_like_codes(numbers: list[str], others: list[str]) -> bool:
    """Row numbers, a few classes numbered from 1, or 2A among 21 and 22."""
    values = list(map(float, numbers))
    steps = {b - a for a, b in pairwise(values)}  # of more than 1, in a sample of a long column
    counting = len(values) > 2 and (steps == {1} or (len(values) > 100 and len(steps) == 1))
    classes = (
        len(values) > 20
        and len(set(values)) <= len(values) / 8
        and 0 < min(values) <= max(values) < 100
    )
    return counting or classes or any(re.fullmatch(r"\d+[A-Z]\d*", text) for text in others)
