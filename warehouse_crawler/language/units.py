"""Find the unit, and the power of ten that it names, in a note or a label."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.core.text import fold, squeeze

_SCALES = (
    (1e12, r"trillions?\b|billionen|兆|万亿"),
    (1e9, r"billions?\b|milliard|miliard|miles de millones|thousand million|\b(?:bn|mrd"
          r"|mds?)\b|十億|[$£€]b\b|مليار"),
    (1e8, r"億|亿"),
    (1e6, r"million|millon|milion|milho|\b(?:mn|mio|mln)\b|[$£€] ?m\b|\bm[€$]|\bmeur\b|百万|مليون"),
    (1e4, r"万(?!分)"),
    (1e3, r"thousand|millier|tausend|\bmiles de\b|en miles|migliaia|milhares|['’]000"
          r"|\b000s|\bk€|[$£€]k\b|千|\b(?:بال)?(?:الف|الاف)\b"
          r"|(?:^|\bin |\bx ?|[$£€] ?)1[ ,.]?000(?![ ,.]?\d)|^\$?000$"),
)  # fmt: skip
_SCALE_PATTERNS = [(scale, re.compile(pattern)) for scale, pattern in _SCALES]
_MEASURES = (
    r"%|‰|[$€£¥]|per ?cent(?:ages?)?\b|pourcent|prozent|porcentaje|\b(?:dollars?"
    r"|euros?(?![- ](?:area|zone))|pounds|yen"
    r"|riyals?|francs?|usd|eur|gbp|chf|sar|sdr|lcu|tonnes?|tons?|kg|km2?|m[23]|ha|hectares?|[kmgt]wh"
    r"|litres?|liters?|ktep|ktoe|barrels)\b|\b(?:per|pour|p\.) 10[0 ,]*\b|\b(?:per|pour) 1[ ,]000"
    r"|= ?100\b|\bbase 100|円|元$|ريال"
)
_UNIT_WORD = re.compile("|".join([_MEASURES, *(pattern for _, pattern in _SCALES)]))
# Words that are a unit only when they stand alone.
_COUNT = re.compile(
    r"(?:en |in )?(?:numbers?|no\.|nombre|effectifs?|anzahl|units?|unites|index"
    r"|indice|points?|ratio)"
    r"|(?:en|in) (?:years|annees|ans|months|mois|days|jours|hours|heures|persons|personnes)"
)
_BRACKETED_COUNT = re.compile(
    r"years|annees|months|mois|days|jours|hours|heures|persons|人|件|t|g|m|cm"
)
_STATED = re.compile(
    r"(?:^|[(\[ ])(?:(?:unit[eé]?s?(?: of measure| de mesure)?|einheit"
    r"|unidad(?:es)?|unità) ?:|[単单]位 ?:?)"
    r" ?(.{1,100})",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"[(\[]([^()\[\]]{1,90})[)\]]")
_TAIL = re.compile(r"(?:\b(?:en|in|as an?|as)|[,;:]| [-–]) (?=([^,;:()]{1,60}))", re.IGNORECASE)
_LEADING = re.compile(
    r"(?:(?:en|in|as an?|as|all|figures|values|amounts|numbers|data|donnees|montants|are|current"
    r"|constant|chained|us|u\.s\.|a|au|\d{4}|number of) )*"
)
_RATE = re.compile(r"\b(?:per|pour|par|je|por) (?:\w+ )?$")
_AMOUNT = re.compile(
    r"(?<![\d'’=])(?<!= )(?<!per )(?<!pour )(?<!base )(?<![\d][ ,.])(?!1[ ,.]?000"
    r"|000|[12]\d{3}\b)\d"
)


class Unit(NamedTuple):
    text: str  # as the file writes it
    scale: float | None = None


def scale_of(text: str) -> float | None:
    """``Millions of euros`` gives 1e6; ``per thousand`` is a rate, and gives nothing."""
    plain = fold(unicodedata.normalize("NFKC", text))
    found = [(scale, m) for scale, pattern in _SCALE_PATTERNS if (m := pattern.search(plain))]
    found = [(scale, m) for scale, m in found if not _RATE.search(plain[: m.start()])]
    # "Thousand million" and 百万 hold two words; two words apart are two units, for two figures.
    if not found or any(
        m.start() > found[0][1].end() or m.end() < found[0][1].start() for _, m in found
    ):
        return None
    return found[0][0]


def as_unit(text: str) -> Unit:
    """Take a text that is known to be a unit, such as a cell of a column named Unit."""
    text = squeeze(text)
    if text[:1] in "([（" and text[-1:] in ")]）" and not re.search(r"[)\]]", text[1:-1]):
        text = text[1:-1].strip()
    text = re.sub(r"^(?:[Ee]n|[Ii]n) ", "", text)
    return Unit(text, scale_of(text))


@lru_cache(maxsize=20_000)
def is_unit(text: str) -> bool:
    """Whether a text gives a unit and nothing else: ``(en milliers d'euros)``."""
    plain = (
        fold(unicodedata.normalize("NFKC", squeeze(text))).strip("()[]. ")
        if len(text) < 120
        else ""
    )
    if _COUNT.fullmatch(plain) or (plain == "no" and "." in text) or _STATED.match(plain):
        return True
    lead = _LEADING.match(plain)
    start = lead.end() if lead else 0
    word = _UNIT_WORD.search(plain)
    if not word or ": " in plain or _AMOUNT.search(plain):
        return False
    return (word.start() <= start + 2 and len(plain.split()) <= 10) or bool(
        re.match(r"(?:index|indice|base)\b[^:]*100|\w{3} (?:mill|bill|thous)", plain)
    )


@lru_cache(maxsize=20_000)
def unit_in(text: str) -> Unit | None:
    """Find the unit of a label or a title: all of it, in brackets, or after a comma or ``in``."""
    text = squeeze(
        unicodedata.normalize("NFKC", text[:500])
        if "（" in text or "単" in text or "单" in text
        else text[:500]
    )
    if stated := _STATED.search(text):
        unit = stated[1].strip()
        return as_unit(unit[:-1] if unit.endswith((")", "]")) and "(" not in unit else unit)
    plain = fold(text)
    if not (_UNIT_WORD.search(plain) or _COUNT.search(plain) or "(" in text):
        return None
    if is_unit(text) and (text[0] in "([" or "(" not in text):
        return as_unit(text)
    for inner in reversed(_BRACKETS.findall(text)):
        named = _UNIT_WORD.search(fold(inner)) and not _AMOUNT.search(fold(inner))
        if (
            named
            or is_unit(inner)
            or _BRACKETED_COUNT.fullmatch(inner if len(inner) < 3 else fold(inner))
        ):
            return as_unit(inner)
    for tail in _TAIL.findall(text):
        # "…, percentage who borrowed" describes some of the figures, and is no unit.
        if (
            is_unit(tail)
            and not re.match(r"percent\w* (?!of|point|change)", fold(tail))
            and _UNIT_WORD.search(fold(tail))
        ):
            return as_unit(tail.rstrip(". "))
    return Unit("%") if re.search(r"[^\d\s] ?%$", text) or plain.startswith("%") else None
