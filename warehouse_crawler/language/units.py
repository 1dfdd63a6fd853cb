"""Find the unit, and the power of ten that it names, in a note or a label."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language.borrowing import may_name_scale
from warehouse_crawler.language.numbers import CURRENCY_SIGNS
from warehouse_crawler.language.periods import YEAR
from warehouse_crawler.language.unit_words import (
    UNIT_NEXT,
    may_be_english,
    plain_unit,
    scale_of,
    words_of,
)
from warehouse_crawler.language.vocabulary import (
    ANY,
    Language,
)
from warehouse_crawler.language.words import name_words, plain

__all__ = [
    "Unit", "as_unit", "has_scale_word", "has_unsure_scale", "is_mistakable", "is_money",
    "is_percent", "is_unit", "kind_of", "scale_of", "stated_scale", "unit_in", "without_scale",
]  # fmt: skip

_LONGEST_UNIT = 120  # characters
_MOST_WORDS = 10  # of a text that is a unit and nothing else
_LAST_WORDS = 4  # a unit that ends a label, with nothing to set it apart, has no more
_LONGEST_TEXT = 500  # characters that are searched

_IS_INDEX = r"= ?100\b"
_PERCENT = r"<units.percent>|^<units.percent_code>(?:_|$)"
_CHANGE = r"(?:%|<units.percent>).*<units.change>|<units.change>.*(?:%|<units.percent>)"
_PER_HUNDRED = r"^(?:<units.in> )?<units.per> (?:100|cent)$"
_PER = r"‰|<units.per> ?\w|<units.per_after>|\w ?/ ?\w|[$€£]/"
_ALONE = r"(?:<units.in> )?<units.counts>|<units.in> <units.durations>"
_STATED = r"(?:^|[(\[ ])<units.stated>(?: ?:|(?<=[\u4e00-\u9fff])) ?(.{1,100})"
_SENTENCE = r"((?:\S+ ){0,2})<units.verb> <units.in> (.+)"
_BASE_YEAR = rf"{YEAR}(?:[-–/]\d\d(?:\d\d)?)?"  # of constant prices, which may be a financial year
_LEADING = rf"(?:(?:<units.in>|<units.lead>|{_BASE_YEAR}) )*"
_TAIL = r"(?:<units.in>|[,;:]| [-–]) (?=([^,;:()]{1,60}))"
# A number that is part of a class, as in "8 000 € to 30 000 €", and not of a unit.
_AMOUNT = re.compile(
    rf"(?<![\d'=])(?<!= )(?<![\d][ ,.])(?<!\^)"
    rf"(?!10{{0,2}}[ ,.']?000|000|10\^|100? [mbt]\w+ion|{YEAR}\b)\d"
)
_NO_AMOUNT = rf"(?:<units.per>|<units.index>) [\d ,.]+|<units.lead> {_BASE_YEAR}\b|\bk?m[23]\b|co2"
_BARE_SCALE = r"(?:\((?:[A-Z][A-Za-z.]{0,2} )?|, |<units.in> |_(?=b))(<scales.alone>)\)?$"
_BESIDE_UNKNOWN = r"\([^\s()]{1,4} (?=\w\w)<scales.unread>\.?\)"  # a currency that is not listed
_MASS_OF = re.compile(r"(?:[kMG]?t|[kMGT]g) ?[A-Z][A-Z\d]\w{0,5}")  # a substance: tCO2, Gg NOx
_WIDE_SIGNS = str.maketrans("（）【】〔〕：％", "()()():%")
_BRACKETS = re.compile(r"[(\[]([^()\[\]]{1,90})[)\]]")


class Unit(NamedTuple):
    """A unit as the file writes it, with the factor that gives plain units."""

    text: str
    scale: float | None = None


def is_percent(unit: str, language: Language = ANY) -> bool:
    return "%" in unit or language.pattern(_PERCENT).search(plain_unit(unit)) is not None


def is_money(unit: str, language: Language = ANY) -> bool:
    words, text = words_of(language), plain_unit(unit)
    scale = words.scale.search(text)
    return bool(words.money.search(text) or (scale and scale["before"]))


@lru_cache(maxsize=20_000)
def kind_of(unit: str, language: Language = ANY) -> str | None:
    """Return a unit's kind, as figures give it; None for a bare scale, such as ``thousands``."""
    words, text = words_of(language), plain_unit(unit)
    if language.has("units.points", text):
        return "points"
    if language.pattern(_IS_INDEX).search(text) and not language.pattern(_CHANGE).search(text):
        return "index"
    if is_percent(unit, language) or language.pattern(_PER_HUNDRED).search(text):
        return "percent"
    if is_money(unit, language):
        return "currency"
    if language.pattern(_PER).search(text):
        return "rate"
    if language.has("units.index", text):
        return "index"
    if language.has("units.people", text):
        return "count"
    rest = language.pattern(r"<units.in>|<units.lead>|<scales.alone>").sub(
        "", words.scale.sub("", text)
    )
    return "other" if re.search(r"[^\W\d_xs]", rest) else None


def as_unit(text: str, language: Language = ANY) -> Unit:
    """Take a text that is known to be a unit, such as a cell of a column named Unit."""
    text = squeeze(text)
    if text[:1] in "([（" and text[-1:] in ")]）" and not re.search(r"[)\]]", text[1:-1]):
        text = text[1:-1].strip()
    first, _, rest = text.partition(" ")
    scale = scale_of(text, language)
    if said := language.pattern(_SENTENCE).fullmatch(text):  # "Dollar amounts are in thousands"
        money = [word for word in said[1].split() if is_money(word, language)]
        if money or not words_of(language).first(plain_unit(said[1])):
            return Unit(", ".join([*money, said[2]]), scale)
    return Unit(rest if rest and language.equals("units.in", plain(first)) else text, scale)


@lru_cache(maxsize=20_000)
def has_unsure_scale(unit: Unit, language: Language = ANY) -> bool:
    """Whether a unit's scale has another reading (``M$``), or may have been missed (``m``)."""
    words, text = words_of(language), plain_unit(unit.text)
    if unit.scale:
        return any(map(words.is_ambiguous, words.scales(text)))
    if may_be_english(language) and language.equals("scales.unread", text):
        return True
    return is_money(text, language) and scale_of(text) is not None  # in another language


@lru_cache(maxsize=20_000)
def has_scale_word(text: str, language: Language = ANY) -> bool:
    """Whether a word anywhere in a text may scale figures, though it be part of no unit."""
    found = words_of(language).scales(plain_unit(text[:_LONGEST_TEXT]))
    if any(each["named"] or each["before"] or each["after"] for each in found):
        return True
    if language.pattern(_BESIDE_UNKNOWN).search(plain(text[:_LONGEST_TEXT])):
        return True
    return may_be_english(language) and may_name_scale(text[:_LONGEST_TEXT])


def _has_amount(text: str, language: Language) -> bool:
    return bool(_AMOUNT.search(text) and _AMOUNT.search(language.pattern(_NO_AMOUNT).sub("", text)))


@lru_cache(maxsize=20_000)
def without_scale(unit: str, language: Language = ANY) -> str:
    """Return the unit of an amount: ``Thousands of dollars`` gives ``dollars``."""
    words, text = words_of(language), plain_unit(unit)
    shown = list(unit if len(unit) == len(text) else text)
    for found in words.scales(text):
        start, end = found.span(next((k for k in ("named", "before", "after") if found[k]), 0))
        money = words.money.search(text, start, end) if found[0][-1].isdigit() else None
        # A short word may hold its currency too, as TEUR and mdkr do.
        tails = (words.money.fullmatch(text[at:end]) and at for at in range(start + 1, end))
        end = next((at for at in tails if at and at - start <= len("mdr")), end)
        before = language.pattern(r"(?:<units.in> |\b100? |['`‘])$").search(text[:start])
        after = language.pattern(r"(?:s\b|\.)?(?: d['’]| <units.of>(?= ))?").match(text, end)
        start, end = before.start() if before else start, after.end() if after else end
        kept = range(*money.span()) if money else ()
        shown[start:end] = (shown[at] if at in kept else "" for at in range(start, end))
    return squeeze(re.sub(r"\(\W*?\)(?<![$€£¥%]\))", "", "".join(shown))).strip(" ,;:")


@lru_cache(maxsize=20_000)
def is_unit(text: str, language: Language = ANY) -> bool:
    """Whether a text gives a unit and nothing else: ``(en milliers d'euros)``."""
    if len(text) >= _LONGEST_UNIT:
        return False
    if _MASS_OF.fullmatch(text):
        return True
    bare = plain_unit(text).strip("()[] ")
    if language.pattern(_ALONE).fullmatch(bare.rstrip(".")):
        return bare != "no"  # "No." is a number, and "No" an answer
    if language.pattern(_STATED).match(bare):
        return True
    words, is_short = words_of(language), len(bare.split()) <= _MOST_WORDS
    is_index = language.pattern(r"<units.index>[^:]*100").match(bare) is not None
    if ": " in bare or not (is_short or is_index or words.scale.match(bare, len("lcu "))):
        return False
    word = words.first(bare)
    if not word or _has_amount(bare, language):
        return False
    lead = language.pattern(_LEADING).match(bare)
    opens = word.start() <= (lead.end() if lead else 0) + len("us")
    follows_code = word.start() == len("lcu ") and word.lastgroup == "named"
    return (opens and is_short) or is_index or follows_code


def is_mistakable(text: str, language: Language = ANY) -> bool:
    """Whether a text that reads as a unit may be a code or a name: ``1000``, ``Thousand Oaks``."""
    if not re.match(r"1[ ,.]?000|000\b|[A-Z][a-z]+ [A-Z][a-z]", text):
        return False
    words, bare = words_of(language), plain_unit(text)
    found = words.scale.match(bare)
    return (
        bool(found)
        and not language.pattern(UNIT_NEXT).match(bare, found.end() if found else 0)
        and not words.money.search(bare)
    )


def _as_written(text: str, found: str) -> str:
    """Return the end of a text, for the same end of its plain form."""
    count = len(found.split())
    return (
        " ".join(text.split()[-count:]) if text.isascii() or " " in found else text[-len(found) :]
    )


@lru_cache(maxsize=20_000)
def unit_in(text: str, language: Language = ANY) -> Unit | None:
    """Find the unit of a label or a title: all of it, in brackets, or after a comma or ``in``."""
    text = squeeze(text[:_LONGEST_TEXT].translate(_WIDE_SIGNS))
    if _MASS_OF.fullmatch(text):
        return Unit(text)
    if may_be_english(language) and (short := language.pattern(_BARE_SCALE).search(text)):
        money = words_of(language).money.search(plain_unit(text))
        return Unit(f"{money[0]} {short[1]}" if money else short[1], scale_of("$" + short[1]))
    if " " not in text and re.search(r"[a-z][A-Z][a-z]|\w_\w", text):
        return _unit_in_name(name_words(text), language)
    bare, words = plain_unit(text), words_of(language)
    if stated := language.pattern(_STATED).search(bare):
        unit = _as_written(text, stated[1]).rpartition(":")[2].strip()
        closes = unit.endswith((")", "]")) and "(" not in unit
        return as_unit(unit[:-1] if closes else unit, language)
    if not (
        "(" in text or words.first(bare) or language.pattern(_ALONE).fullmatch(bare.rstrip("."))
    ):
        return None
    if is_unit(text, language) and (text[0] in "([" or "(" not in text):
        return as_unit(text, language)
    for inner in reversed(_BRACKETS.findall(text)):
        inside = plain_unit(inner)
        named = words.first(inside) and not _has_amount(inside, language)
        counted = language.pattern("<units.durations>|<units.bracketed>|<scales.unread>").fullmatch(
            inside
        )
        # "(M)" and "(T)" mark men and totals more often than metres and tonnes.
        if (
            named
            or is_unit(inner, language)
            or (counted and not (len(inner) == 1 and inner.isupper()))
        ):
            return as_unit(inner, language)
    for found in language.pattern("(?i)" + _TAIL).finditer(text):
        tail = plain_unit(found[1])
        # "…, percentage who borrowed" describes some of the figures, and is no unit.
        describes = language.pattern("<units.percent> (?!<units.percent_of>)[a-z]").match(tail)
        if is_unit(found[1], language) and not describes and words.first(tail):
            return as_unit(found[1].rstrip(". "), language)
    if re.search(r"[^\d\s] ?%$|(?<!\d) %(?: |$)", text) or bare.startswith("%"):
        return Unit((language.pattern("<units.points>").search(bare) or "%")[0])
    return _last_words(text, language)


def _last_words(text: str, language: Language) -> Unit | None:
    """Find a unit that no punctuation sets apart: ``Turnover million euros``, ``Food 2015=100``."""
    bare = plain_unit(text)
    if base := re.search(r"(?:\S+ ?)= ?100\b[.,0]*$", bare):
        return Unit(_as_written(text, base[0]))
    for found in words_of(language).scales(bare)[:1]:
        rest = re.sub(r"\S*$", "", bare[: found.start()])
        is_named = found["named"] or found["before"] or found["after"] or found["power"]
        is_scale = is_named or (not _has_amount(bare, language) and _ends_in_unit(found, language))
        if is_scale and len(bare[len(rest) :].split()) <= _LAST_WORDS:
            unit = _as_written(text, bare[len(rest) :])
            return Unit(unit, scale) if (scale := scale_of(text, language)) else None
    return None


def _ends_in_unit(digits: re.Match[str], language: Language) -> bool:
    """Digits are a scale in ``Jobs 000s`` and ``Sales 1 000 EUR``, but not in ``Top 1000 list``."""
    rest = digits.string[digits.end() :]
    is_named = language.pattern(UNIT_NEXT).match(rest) or is_money(rest, language)
    before = digits.string[: digits.start()]
    is_times = before.endswith((" x ", *CURRENCY_SIGNS)) or digits[0].startswith("x")
    return is_times or "'" in digits[0] or rest in ("s", "'s") or bool(is_named)


def _unit_in_name(name: str, language: Language) -> Unit | None:
    """Find the unit in a column's name: ``gdp_million_crowns``, ``emp_pct``."""
    words = words_of(language)
    name = re.sub(r"(?<=[a-z] )(?<!per )(1?000s?)$", r"(\1)", name)
    found = words.first(name)
    if not found or _has_amount(name[found.start() :], language) or found[0].startswith("="):
        return None
    return Unit(name[found.start() :].strip("()"), scale_of(name, language))


def stated_scale(text: str, language: Language) -> float | None:
    """Read a cell of a column of scales: a word, a factor, or a power of ten as in SDMX."""
    if re.fullmatch(r"-?[1-9]|1[1-5]", text):
        return 10.0 ** int(text)
    return float(text) if re.fullmatch(r"10{1,15}", text) else scale_of(text, language)
