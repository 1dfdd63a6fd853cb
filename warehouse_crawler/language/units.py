"""Find the unit, and the power of ten that it names, in a note or a label."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from warehouse_crawler.core.text import squeeze
from warehouse_crawler.language import cldr
from warehouse_crawler.language.numbers import CURRENCY_SIGNS
from warehouse_crawler.language.periods import YEAR
from warehouse_crawler.language.vocabulary import ANY, LETTER, Language, any_of, known_codes
from warehouse_crawler.language.words import plain

_POWERS = (3, 4, 6, 8, 9, 12)  # those that have a name; 4 and 8 in Japanese and Chinese
_LONGEST_ABBREVIATION = 2  # letters; "M", "md" and "bn" are scales only beside a currency
_LONGEST_UNIT = 120  # characters
_MOST_WORDS = 10  # of a text that is a unit and nothing else
_LONGEST_TEXT = 500  # characters that are searched

_THOUSANDS = (
    rf"'000|\b000s|^\$?000$|(?:^|<units.in> |\bx ?|[{CURRENCY_SIGNS}] ?)1[ ,.]?000(?![ ,.]?\d)"
)
_RATIO = r"%|‰|<units.percent>|<units.per> (?:10[0 ,.]*\b|1[ ,.]000)|= ?100\b|<units.index> 100"
_ALONE = r"(?:<units.in> )?<units.counts>|<units.in> <units.durations>"
_STATED = r"(?:^|[(\[ ])<units.stated>(?: ?:|(?<=[\u4e00-\u9fff])) ?(.{1,100})"
_LEADING = rf"(?:(?:<units.in>|<units.lead>|{YEAR}) )*"
_TAIL = r"(?:<units.in>|[,;:]| [-–]) (?=([^,;:()]{1,60}))"
# A number that is part of a class, as in "8 000 € to 30 000 €", and not of a unit.
_AMOUNT = re.compile(rf"(?<![\d'=])(?<!= )(?<![\d][ ,.])(?!1[ ,.]?000|000|{YEAR}\b)\d")
_NO_AMOUNT = r"(?:<units.per>|<units.index>) [\d ,.]+|\bk?m[23]\b|co2"
_BRACKETS = re.compile(r"[(\[]([^()\[\]]{1,90})[)\]]")


class Unit(NamedTuple):
    """A unit as the file writes it, with the factor that gives plain units."""

    text: str
    scale: float | None = None


@cache
def currency_codes() -> tuple[str, ...]:
    """Return the ISO codes of the currencies of our languages, but those that are also words."""
    codes = {code for language in known_codes() for code in cldr.currencies(language)}
    words = ANY.phrases("units.not_currency")
    return tuple(sorted(code for code in codes if code.lower() not in words))


class _UnitWords:
    """The words of one language that name a scale, a currency or any other unit."""

    def __init__(self, language: Language) -> None:
        written = language.keyed({f"scales.{power}": power for power in _POWERS})
        self._powers = {word.rstrip("."): power for word, power in reversed(written.items())}
        short = [w for w in written if re.fullmatch(rf"[a-z]{{1,{_LONGEST_ABBREVIATION}}}\.?", w)]
        abbreviated = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
        named = any_of(word for word in written if word not in short)
        names = [*language.phrases("units.currency"), *map(str.lower, currency_codes())]
        glued = "|".join(re.escape(name) for name in names if re.fullmatch("[a-z]{2,3}", name))
        money = f"[{CURRENCY_SIGNS}]|{any_of(names)}(?![- ]<units.no_money>)"
        scale = (
            rf"(?P<named>{named})|(?<!{LETTER})(?P<before>{abbreviated}) ?(?:[{CURRENCY_SIGNS}]"
            rf"|(?:{glued})(?!{LETTER}))|(?:[{CURRENCY_SIGNS}]|(?<!{LETTER})(?:{glued}) ) ?"
            rf"(?P<after>{abbreviated})(?!{LETTER}|\d)|{_THOUSANDS}"
        )
        self.scale, self.money = language.pattern(scale), language.pattern(money)
        self._others = language.pattern(f"{_RATIO}|<units.measures>")

    def first(self, text: str) -> re.Match[str] | None:
        """Find the first word of a plain text that belongs to a unit."""
        found = (each.search(text) for each in (self.scale, self.money, self._others))
        return min(filter(None, found), key=re.Match.start, default=None)

    def power(self, found: re.Match[str]) -> int:
        word = found["named"] or found["before"] or found["after"]
        return self._powers[word.rstrip(".").replace("-", " ")] if word else 3


_words_of = cache(_UnitWords)


def _plain(text: str) -> str:
    return plain(text if text.isascii() else unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=20_000)
def scale_of(text: str, language: Language = ANY) -> float | None:
    """``Millions of euros`` gives 1e6; ``per thousand`` is a rate, and gives nothing."""
    words, text = _words_of(language), _plain(text)
    rate = language.pattern(r"<units.per> ?(?:\w+ )?$")
    found = [each for each in words.scale.finditer(text) if not rate.search(text[: each.start()])]
    found = [m for m in found if not language.starts("units.per_after", text[m.end() :])]
    powers = list(map(words.power, found))
    joined = len(found) == 2 and found[1].start() - found[0].end() <= len(" de ")
    if joined and powers[0] < powers[1]:  # "thousand million", "miles de millones"
        return 10.0 ** sum(powers)
    # Two scales that stand apart are the units of two figures.
    return 10.0 ** powers[0] if len(set(powers)) == 1 else None


def is_percent(unit: str, language: Language = ANY) -> bool:
    return "%" in unit or language.has("units.percent", _plain(unit))


def is_money(unit: str, language: Language = ANY) -> bool:
    words, text = _words_of(language), _plain(unit)
    scale = words.scale.search(text)
    return bool(words.money.search(text) or (scale and scale["before"]))


def as_unit(text: str, language: Language = ANY) -> Unit:
    """Take a text that is known to be a unit, such as a cell of a column named Unit."""
    text = squeeze(text)
    if text[:1] in "([（" and text[-1:] in ")]）" and not re.search(r"[)\]]", text[1:-1]):
        text = text[1:-1].strip()
    first, _, rest = text.partition(" ")
    scale = scale_of(text, language)
    return Unit(rest if rest and language.equals("units.in", plain(first)) else text, scale)


def _has_amount(text: str, language: Language) -> bool:
    return bool(_AMOUNT.search(text) and _AMOUNT.search(language.pattern(_NO_AMOUNT).sub("", text)))


@lru_cache(maxsize=20_000)
def is_unit(text: str, language: Language = ANY) -> bool:
    """Whether a text gives a unit and nothing else: ``(en milliers d'euros)``."""
    if len(text) >= _LONGEST_UNIT:
        return False
    bare = _plain(text).strip("()[] ")
    if language.pattern(_ALONE).fullmatch(bare.rstrip(".")):
        return bare != "no"  # "No." is a number, and "No" an answer
    if language.pattern(_STATED).match(bare):
        return True
    word = _words_of(language).first(bare)
    if not word or ": " in bare or _has_amount(bare, language):
        return False
    lead = language.pattern(_LEADING).match(bare)
    opens = word.start() <= (lead.end() if lead else 0) + len("us")
    return (opens and len(bare.split()) <= _MOST_WORDS) or bool(
        language.pattern(r"<units.index>[^:]*100").match(bare)
        or (word.start() == len("lcu ") and word.lastgroup == "named")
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
    text = squeeze(re.sub("[（）：％]", lambda sign: _plain(sign[0]), text[:_LONGEST_TEXT]))
    bare, words = _plain(text), _words_of(language)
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
        inside = _plain(inner)
        named = words.first(inside) and not _has_amount(inside, language)
        counted = language.pattern("<units.durations>|<units.bracketed>").fullmatch(inside)
        # "(M)" and "(T)" mark men and totals more often than metres and tonnes.
        if (
            named
            or is_unit(inner, language)
            or (counted and not (len(inner) == 1 and inner.isupper()))
        ):
            return as_unit(inner, language)
    for found in language.pattern("(?i)" + _TAIL).finditer(text):
        tail = _plain(found[1])
        # "…, percentage who borrowed" describes some of the figures, and is no unit.
        describes = language.pattern("<units.percent> (?!<units.percent_of>)[a-z]").match(tail)
        if is_unit(found[1], language) and not describes and words.first(tail):
            return as_unit(found[1].rstrip(". "), language)
    return Unit("%") if re.search(r"[^\d\s] ?%$", text) or bare.startswith("%") else None
