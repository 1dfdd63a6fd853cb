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
from warehouse_crawler.language.vocabulary import (
    ANY,
    FALLBACK,
    LETTER,
    Language,
    any_of,
    known_codes,
)
from warehouse_crawler.language.words import UNSPACED, name_words, plain

_POWERS = (3, 4, 5, 6, 7, 8, 9, 12)  # that have a name: 4 and 8 in East Asia, 5 and 7 in India
_LONGEST_ABBREVIATION = 2  # letters; "M", "md" and "bn" are scales only beside a currency
_LONGEST_UNIT = 120  # characters
_MOST_WORDS = 10  # of a text that is a unit and nothing else
_LAST_WORDS = 4  # a unit that ends a label, with nothing to set it apart, has no more
_NEAR = 30  # characters before a scale, in which words may claim it
_LONGEST_TEXT = 500  # characters that are searched

# A power of ten in digits: 10^6, '000, (000s), x 1 000, in 1,000,000, 10 000 persons.
_ZEROS = r"(?:[ ,.']?000){1,3}(?![ ,.]?\d)"
_IN_DIGITS = (
    rf"10\^(?P<power>[369]|12)(?!\d)"
    rf"|(?<![\w,.:/-])(?<!\d[ '])[,'`‘]?000(?:[ ,.']?000)?(?![ ,.]?\d)"
    rf"|(?:^|<units.in> |[^\W\d], (?=[\d ,.]+$)|\bx ?|× ?|[{CURRENCY_SIGNS}(*] ?)1{_ZEROS}"
    r"|(?:^|(?<=\())10[ ,]?000(?= ?<units.people>| <units.currency>| <units.measures>)"
)
# What makes a scale a part of a number, a class's bound or a rate's base, and not of a unit.
_SPOKEN_FOR = (
    rf"(?:<units.per> ?(?:\w+ )?|/ ?|(?:<numbers.bound_before>|<units.threshold>) "
    rf"[{CURRENCY_SIGNS}]?|[<>≤≥]=? ?)"
    rf"(?:10* ?)?$|(?<![\d.,=])(?<!= )(?!{YEAR} ?$|1 ?$|100? $)"
    rf"\d[\d.,]* ?$"
    rf"|[{CURRENCY_SIGNS}] ?\d+ $|\d ?(?:[-–]|<periods.to>) ?[{CURRENCY_SIGNS}]?10* $"
)
_OPENS_CLASS = (
    rf"<units.per_after>|(?: ?[^\s\d(]{{1,12}})?? ?(?:<numbers.bound_after>|<units.threshold_after>|\+$)"
    rf"| ?(?:[-–]|<periods.to>) ?(?:<numbers.bound_before> )?[{CURRENCY_SIGNS}]?(?!{YEAR}[-/ ].)\d"
)
_UNIT_NEXT = r" ?(?:<units.of>|<units.currency>|<units.measures>|<units.people>|<units.bracketed>)"
_RAISED_POWER = re.compile(r"(?<!\d)10([³⁶⁹])")
_RATIO = r"%|‰|<units.percent>|<units.per> (?:10[0 ,.]*\b|1[ ,.]000|<scales.3>|<scales.6>)"
_RATIO += r"|= ?100\b|<units.index> 100"
_IS_INDEX = r"= ?100\b"
_CHANGE = r"(?:%|<units.percent>).*<units.change>|<units.change>.*(?:%|<units.percent>)"
_PER_HUNDRED = r"^(?:<units.in> )?<units.per> (?:100|cent)$"
_PER = r"‰|<units.per> ?\w|<units.per_after>|\w ?/ ?\w|[$€£]/"
_ALONE = r"(?:<units.in> )?<units.counts>|<units.in> <units.durations>"
_STATED = r"(?:^|[(\[ ])<units.stated>(?: ?:|(?<=[\u4e00-\u9fff])) ?(.{1,100})"
_LEADING = rf"(?:(?:<units.in>|<units.lead>|{YEAR}) )*"
_TAIL = r"(?:<units.in>|[,;:]| [-–]) (?=([^,;:()]{1,60}))"
# A number that is part of a class, as in "8 000 € to 30 000 €", and not of a unit.
_AMOUNT = re.compile(
    rf"(?<![\d'=])(?<!= )(?<![\d][ ,.])(?<!\^)(?!10?[ ,.]?000|000|10\^|100? [mbt]\w+ion|{YEAR}\b)\d"
)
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
            rf"(?P<after>{abbreviated})(?!{LETTER}|\d)|{_IN_DIGITS}"
        )
        self.scale, self.money = language.pattern(scale), language.pattern(money)
        self._others = language.pattern(f"{_RATIO}|<units.measures>|<units.points>")
        self._language = language

    def scales(self, text: str) -> list[re.Match[str]]:
        """Find the words of a plain text that scale its figures."""
        return [each for each in self.scale.finditer(text) if self._scales_figures(each)]

    def _scales_figures(self, found: re.Match[str]) -> bool:
        language, word = self._language, found["named"]
        before, after = found.string[: found.start()], found.string[found.end() :]
        if language.pattern(_SPOKEN_FOR).search(before[-_NEAR:]):
            return False
        if language.pattern(_OPENS_CLASS).match(after):
            return False
        if word and re.match(f"[{UNSPACED}]{{2}}", word[-1] + after):  # 千人, but not 千葉
            return bool(language.pattern(_UNIT_NEXT).match(after) or self.scale.match(after))
        if word and language.equals("scales.unsure", word) and not word.endswith("."):
            is_foreign = language.codes[:1] in ((), (FALLBACK,)) and len(word) > len("mill")
            return bool(
                language.pattern(_UNIT_NEXT).match(after)
                or self.money.match(after.lstrip())
                or self.scale.match(after.lstrip())
                or before.rstrip().endswith(tuple(CURRENCY_SIGNS))
                or not (is_foreign or re.match(r" ?\w", after))
            )
        return True

    def first(self, text: str) -> re.Match[str] | None:
        """Find the first word of a plain text that belongs to a unit."""
        found = [*self.scales(text)[:1], self.money.search(text), self._others.search(text)]
        return min(filter(None, found), key=re.Match.start, default=None)

    def power(self, found: re.Match[str]) -> int:
        word = found["named"] or found["before"] or found["after"]
        if not word:
            return int(found["power"] or found[0].count("0"))
        # Chinese and Japanese offices write "100 million yen" in English.
        times = re.search(r"(?<![\d.,])1(00?) $", found.string[: found.start()])
        return self._powers[word.rstrip(".").replace("-", " ")] + (len(times[1]) if times else 0)


_words_of = cache(_UnitWords)


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED_POWER.sub(r"10^\1", text))
    return plain(text)


@lru_cache(maxsize=20_000)
def scale_of(text: str, language: Language = ANY) -> float | None:
    """``Millions of euros`` gives 1e6; ``per thousand`` is a rate, and gives nothing."""
    words, text = _words_of(language), _plain(text)
    found = words.scales(text)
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


@lru_cache(maxsize=20_000)
def kind_of(unit: str, language: Language = ANY) -> str | None:
    """Return a unit's kind, as figures give it; None for a bare scale, such as ``thousands``."""
    words, text = _words_of(language), _plain(unit)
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
    rest = language.pattern(r"<units.in>|<units.lead>").sub("", words.scale.sub("", text))
    return "other" if re.search(r"[^\W\d_xs]", rest) else None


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


def is_mistakable(text: str, language: Language = ANY) -> bool:
    """Whether a text that reads as a unit may be a code or a name: ``1000``, ``Thousand Oaks``."""
    if not re.match(r"1[ ,.]?000|000\b|[A-Z][a-z]+ [A-Z][a-z]", text):
        return False
    words, bare = _words_of(language), _plain(text)
    found = words.scale.match(bare)
    return (
        bool(found)
        and not language.pattern(_UNIT_NEXT + "| ?[$€£]").match(bare, found.end() if found else 0)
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
    text = squeeze(re.sub("[（）：％]", lambda sign: _plain(sign[0]), text[:_LONGEST_TEXT]))
    if " " not in text and re.search(r"[a-z][A-Z][a-z]|\w_\w", text):
        return _unit_in_name(name_words(text), language)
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
    if re.search(r"[^\d\s] ?%$|(?<!\d) %(?: |$)", text) or bare.startswith("%"):
        return Unit((language.pattern("<units.points>").search(bare) or "%")[0])
    return _last_words(text, language)


def _last_words(text: str, language: Language) -> Unit | None:
    """Find a unit that no punctuation sets apart: ``Turnover million euros``, ``Food 2015=100``."""
    bare = _plain(text)
    if base := re.search(r"(?:\S+ ?)= ?100\b[.,0]*$", bare):
        return Unit(_as_written(text, base[0]))
    for found in _words_of(language).scales(bare)[:1]:
        rest = re.sub(r"\S*$", "", bare[: found.start()])
        is_named = found["named"] or found["before"] or found["after"] or found["power"]
        if (is_named or "'" in found[0]) and len(bare[len(rest) :].split()) <= _LAST_WORDS:
            unit = _as_written(text, bare[len(rest) :])
            return Unit(unit, scale) if (scale := scale_of(text, language)) else None
    return None


def _unit_in_name(name: str, language: Language) -> Unit | None:
    """Find the unit in a column's name: ``gdp_million_crowns``, ``emp_pct``."""
    words = _words_of(language)
    name = re.sub(r"(?<=[a-z] )(?<!per )(1?000s?)$", r"(\1)", name)
    found = words.first(name)
    if not found or _has_amount(name[found.start() :], language) or found[0].startswith("="):
        return None
    return Unit(name[found.start() :].strip("()"), scale_of(name, language))
