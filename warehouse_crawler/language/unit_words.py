"""Find the words of a text that belong to a unit, and the power of ten that they name."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache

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
from warehouse_crawler.language.words import UNSPACED, plain

_THOUSAND = 3  # as a power of ten
_POWERS = (2, 3, 4, 5, 6, 7, 8, 9, 12)  # that have a name: 4 and 8 in East Asia, 5 and 7 in India
_LONGEST_ABBREVIATION = 2  # letters; "M", "md" and "bn" are scales only beside a currency
_NEAR = 30  # characters before a scale, in which words may claim it

# A power of ten in digits: 10^6, '000, (000s), x 1 000, in 1,000,000, 10 000 persons.
_ZEROS = r"(?:[ ,.']?000){1,3}(?![ ,.]?\d)"
_IN_DIGITS = (
    rf"10\^(?P<power>[369]|12)(?!\d)"
    rf"|(?<![\w,.:/-])(?<!\d[ '])[,.'`‘]?000(?:[ ,.']?000)?(?![ ,.]?\d)"
    rf"|(?:^|<units.in> |[^\W\d], (?=[\d ,.]+$)|\bx ?|× ?|[{CURRENCY_SIGNS}(*] ?)1{_ZEROS}"
    # "In 100 000" ends its text or precedes money, unlike the rate "1 in 100 000 births".
    rf"|(?:(?<!\d )<units.in> |\bx ?|× ?)100?[ ,.']?000"
    rf"(?=s?(?:\)|$)| ?[{CURRENCY_SIGNS}]| <units.currency>| <units.measures>)"
    r"|(?<=[a-z,] )1[ ,.]?000(?= (?:[$€£]|[a-z]{1,4}\.?|<units.measures>)$)"
    r"|(?:^|(?<=\())10[ ,]?000(?= ?<units.people>| [a-z]+\)?$)"
)
# What makes a scale a part of a number, a class's bound or a rate's base, and not of a unit.
_SPOKEN_FOR = (
    rf"(?:<units.per> ?(?:\w+ )?|/ ?|(?:<numbers.bound_before>|<units.threshold>) "
    rf"[{CURRENCY_SIGNS}]?|[<>≤≥]=? ?)"
    rf"(?:10* ?)?$|(?<![\d.,=])(?<!= )(?!{YEAR} ?$|1 ?$|100? $)"
    rf"\d[\d.,]* ?$"
    rf"|(?<!\bx )[{CURRENCY_SIGNS}] ?\d+ $|\d ?(?:[-–]|<periods.to>) ?[{CURRENCY_SIGNS}]?10* $"
)
_OPENS_CLASS = (
    rf"<units.per_after>|(?: ?[^\s\d(]{{1,12}})?? ?(?:<numbers.bound_after>|"
    rf"<units.threshold_after>|\+$)"
    rf"| ?(?:[-–]|<periods.to>) ?(?:<numbers.bound_before> )?[{CURRENCY_SIGNS}]?(?!{YEAR}[-/ ].)\d"
)
UNIT_NEXT = r" ?(?:<units.of>|<units.measures>|<units.people>|<units.bracketed>)"
_RAISED_POWER = re.compile(r"(?<!\d)10([³⁶⁹])")
_RATIO = r"%|‰|<units.percent>|<units.per> (?:10[0 ,.]*\b|1[ ,.]000|<scales.3>|<scales.6>)"
_RATIO += r"|= ?100\b|<units.index> 100"


@cache
def currency_codes() -> tuple[str, ...]:
    """Return the ISO codes of the currencies of our languages, but those that are also words."""
    codes = {code for language in known_codes() for code in cldr.currencies(language)}
    words = ANY.phrases("units.not_currency")
    return tuple(sorted(code for code in codes if code.lower() not in words))


class UnitWords:
    """The words of one language that name a scale, a currency or any other unit."""

    def __init__(self, language: Language) -> None:
        written = language.keyed({f"scales.{power}": power for power in _POWERS})
        self._powers = {_key(word): power for word, power in reversed(written.items())}
        short = [w for w in written if re.fullmatch(rf"[a-z]{{1,{_LONGEST_ABBREVIATION}}}\.?", w)]
        abbreviated = "|".join(map(re.escape, sorted(short, key=len, reverse=True)))
        named = any_of(word for word in written if word not in short)
        names = [*language.phrases("units.currency"), *map(str.lower, currency_codes())]
        glued = "|".join(name for name in names if re.fullmatch("[a-z]{2,3}", name))
        spelt = "|".join(name for name in names if re.fullmatch("[a-z]{2,7}", name))
        money = f"[{CURRENCY_SIGNS}]|{any_of(names)}(?![- ]<units.no_money>)"
        scale = (
            rf"(?P<named>{named}|<scales.alone>(?= <units.measures>))"
            rf"(?!(?<= m)(?! ?(?:{money})))"  # "mil M€" is a billion, and "mil m3" a thousand
            rf"|(?<![a-z'])(?P<before>{abbreviated})(?: <units.of>)? ?"
            rf"(?:(?:us ?)?[{CURRENCY_SIGNS}]|(?:{spelt})(?!{LETTER}))"
            rf"|(?:[{CURRENCY_SIGNS}]|(?<!{LETTER})(?:{glued})(?:\.? |(?=m|bn))) ?"
            rf"(?P<after>{abbreviated})(?!{LETTER}|\d)"
            rf"|(?<!{LETTER})(?:{glued}) 1{_ZEROS}(?=\)|$)|{_IN_DIGITS}"
        )
        self.scale, self.money = language.pattern(scale), language.pattern(money)
        self._others = language.pattern(f"{_RATIO}|<units.measures>|<units.points>")
        self._language, self._written = language, written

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
            nexts = language.pattern(UNIT_NEXT), self.money, self.scale
            is_money = self.money.match(word + after)  # 亿元 is listed whole
            return bool(is_money) or any(each.match(after) for each in nexts)
        if word and language.equals("scales.unsure", word) and not word.endswith("."):
            may_stand_alone = word in self._written and not may_be_english(language)
            return bool(
                language.pattern(UNIT_NEXT).match(after)
                or self.money.match(after.lstrip())
                or self.scale.match(after.lstrip())
                or any(self.money.search(last) for last in before.split()[-1:])
                or (may_stand_alone and not re.match(r"[- ]?\w", after))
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
        if self._is_roman(found) and self._language.codes:
            return _THOUSAND
        # Chinese and Japanese offices write "100 million yen" in English.
        times = re.search(r"(?<![\d.,])1(00?) $", found.string[: found.start()])
        return self._powers[_key(word)] + (len(times[1]) if times else 0)

    def is_ambiguous(self, found: re.Match[str]) -> bool:
        """Whether a scale is a thousand in some countries, and a million in others."""
        is_listed = self._language.equals("scales.ambiguous", found["named"] or "")
        return self._is_roman(found) or (is_listed and self.power(found) > _THOUSAND)

    def _is_roman(self, found: re.Match[str]) -> bool:
        is_listed = self._language.equals("scales.roman", found["before"] or "")
        return is_listed and not re.search("[€£]|eur", found[0])


def may_be_english(language: Language) -> bool:
    return language.codes[:1] in ((), (FALLBACK,))


def _key(word: str) -> str:
    return word.rstrip(".").replace("-", " ")


words_of = cache(UnitWords)


def plain_unit(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _RAISED_POWER.sub(r"10^\1", text)).replace("≙", "=")
    return plain(text)


@lru_cache(maxsize=20_000)
def scale_of(text: str, language: Language = ANY) -> float | None:
    """``Millions of euros`` gives 1e6; ``per thousand`` is a rate, and gives nothing."""
    words, text = words_of(language), plain_unit(text)
    found = words.scales(text)
    powers = list(map(words.power, found))
    joined = len(found) == 2 and found[1].start() - found[0].end() <= len(" de ")
    if joined and powers[0] < powers[1]:  # "thousand million", "miles de millones"
        return 10.0 ** sum(powers)
    # Two scales that stand apart are the units of two figures.
    return 10.0 ** powers[0] if len(set(powers)) == 1 else None
