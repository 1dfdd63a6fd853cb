"""Find the number that a sentence claims, among its years, ages and other numbers."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.cldr import WORLD_CURRENCIES
from warehouse_crawler.language.numbers import CURRENCY_SIGNS, Convention, read_number
from warehouse_crawler.language.periods import is_year
from warehouse_crawler.language.sentences import date_numbers, plain_in_place, sentence_language
from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.unit_words import currency_codes
from warehouse_crawler.language.vocabulary import ANY, FALLBACK, Language, any_of, language_of
from warehouse_crawler.language.words import plain

BOUNDS = ("about", "nearly", "less-than", "more-than")
# "One in five" is 20% to within 3 points, and a smaller fraction to within a tenth of itself.
_FRACTION_STEP, _SMALL_FRACTION_STEP = 6, 0.2
_CURRENCY_REACH = 14  # characters after a number in which its currency is named: " de dollars"
_DIGITS = (
    r"\d{1,3}(?:(?P<group>[ ,.'])\d{3}(?!\d))(?:(?P=group)\d{3}(?!\d)){0,5}(?:[.,]\d{1,12})?"
    r"|\d{1,18}(?:[.,]\d{1,12})?"
)
_HEDGE = "(?:{}) ?$".format("|".join(f"(<claims.{b.replace('-', '_')}>)" for b in BOUNDS))
_MOVED = (
    r"(?:<claims.not_moved>|(?P<moved>(?P<fell><claims.fell>)|<claims.rose>)) (?:<claims.by> ?)?$"
)
# What stands around a number that describes the subject: an age, a size class, a rate's base.
_DESCRIBES_BEFORE = r"(?:<claims.describes>|<notes.title>) $|\d ?[-–] ?$|= ?$"
_DESCRIBES_AFTER = (
    r"[- ]?<claims.age>|-[a-z]| ?[-–] ?\d|\+| (?:<periods.to>|<labels.and>) \d\d? <claims.age>"
    r"| (?:\w+ )?(?:<numbers.bound_after>|<claims.open_class>)"
)


@dataclass(frozen=True)
class Quantity:
    """A number as a sentence gives it, with its precision, its hedge and its unit."""

    text: str  # as written
    value: float  # in plain units; 12 for 12%
    step: float  # what its last written digit is worth
    bound: str = "exactly"  # or one of BOUNDS
    percent: bool = False
    currency: str = ""


@dataclass(frozen=True)
class Claim:
    """One reading of a sentence: the quantity that it claims, and of what."""

    quantity: Quantity
    subject: str  # the sentence without that number
    language: Language
    moved: bool = False  # the number is a change, not a level
    negative: bool = False  # a fall or a deficit, which a table may write with or without a sign


class _Claimed(IntEnum):
    """How surely a number is the one that its sentence claims."""

    NEVER = 0  # a year, or an age
    HARDLY = 1
    MAYBE = 2
    SURELY = 3


@cache
def _currencies() -> dict[str, str]:
    """Map signs, codes and names to the currency's noun, as a sentence seldom says which dollar."""
    from babel import Locale

    locale, found = Locale(FALLBACK), {}
    for code in (*WORLD_CURRENCIES, *currency_codes()):
        noun = singular(plain(locale.currencies[code]).split()[-1])
        found[code.lower()] = noun
        if (sign := locale.currency_symbols.get(code, "?")) in CURRENCY_SIGNS:
            found.setdefault(sign, noun)
    nouns = set(found.values())
    return found | {w: singular(w) for w in ANY.phrases("units.currency") if singular(w) in nouns}


def currency_in(text: str) -> str:
    """Return the one currency that a plain text names, or an empty text."""
    words = re.findall(r"[a-z]+|\W", ANY.pattern("<claims.not_currency>").sub(" ", text))
    found = {_currencies()[word] for word in words if word in _currencies()}
    return found.pop() if len(found) == 1 else ""


class _Grammar:
    """The ways in which the sentences of one language write a number."""

    def __init__(self, language: Language) -> None:
        self.language = language
        tens = {word: 10 * at for word, at in language.numbered("claims.tens").items()}
        own = {
            plain(w): n for each in language.values("questions.numbers") for w, n in each.items()
        }
        self.spelt = language.numbered("words.numbers") | tens | own
        self.parts = language.numbered("claims.fractions")
        powers = language.keyed({f"scales.{power}": power for power in (3, 6, 9, 12)})
        self.powers = {w: n for w, n in powers.items() if not ANY.equals("claims.not_scale", w)}
        self.powers |= {word.rstrip("."): power for word, power in self.powers.items()}
        spelt, several = any_of(self.spelt), any_of(w for w, n in self.spelt.items() if n > 1)
        self.number = language.pattern(
            rf"(?<![\w.,/])(?<![a-z]-)(?P<sign>(?<![\d-])[-+])?"
            rf"(?:[a-z]{{0,2}}[{CURRENCY_SIGNS}] ?)?"
            rf"(?:(?P<digits>{_DIGITS})|(?P<spelt>{spelt}))"
            rf"(?: ?(?P<scale>{any_of(self.powers)})(?!\d))?"
            r"(?P<percent> ?(?:%|<claims.percent>(?! <scales.3>)))?(?![a-z\d])"
        )
        self.fraction = language.pattern(
            rf"\b(?:(?P<top>{spelt}|<claims.the>|\d)[- ])?(?P<part>{any_of(self.parts)})"
            r"(?= <claims.of>(?! \d{4})|\.?$)"
            rf"|\b(?P<some>{spelt}|\d\d?) (?P<what>(?:[a-z-]+ ){{0,3}}?)<claims.out_of> "
            rf"(?P<all>{several}|\d\d?|100)\b(?![.,]\d| \d{{3}}| <claims.age>)"
        )

    def _whole(self, word: str) -> int:
        return int(word) if word.isdecimal() else self.spelt.get(word.replace("-", " "), 1)

    def fractions(self, text: str, bare: str) -> Iterator[tuple[re.Match[str], Quantity]]:
        ordinal = any_of(self.language.numbered("periods.ordinals"))
        for found in self.fraction.finditer(bare):
            bottom = self.parts[found["part"]] if found["part"] else self._whole(found["all"])
            if found["part"] and not found["top"] and bottom != 2:  # only "half" stands alone
                continue
            share = PERCENT * self._whole(found["top"] or found["some"] or "1") / (bottom or 1)
            if 0 < share < PERCENT and not re.search(f"{ordinal} $", bare[: found.start()]):
                step = min(_FRACTION_STEP, _SMALL_FRACTION_STEP * share)
                yield found, Quantity(text[slice(*found.span())], share, step, percent=True)

    def quantity(self, text: str, found: re.Match[str]) -> Quantity | None:
        power = self.powers[found["scale"].rstrip(".").replace("-", " ")] if found["scale"] else 0
        percent, digits = bool(found["percent"]), found["digits"]
        value: float | None = self._whole(found["spelt"] or "")
        step = 1.0
        if digits:
            # Before a scale or a percent sign, a point marks decimals in any language.
            pointed = (power or percent) and "," not in digits
            convention = Convention("." if pointed else self.language.decimal)
            ending_in_one = digits[:-1] + "1"  # so that the last digit has a worth even in "0.0"
            value, worth = (read_number(d, convention).value for d in (digits, ending_in_one))
            step = 10.0 ** round(math.log10((worth or 1) / int(re.sub(r"\D", "", ending_in_one))))
        if value is None:
            return None
        value = float(f"{found['sign'] or ''}{value:.12f}e{power}")
        currency = currency_in(found.string[found.start() : found.end() + _CURRENCY_REACH])
        written = text[slice(*found.span())]
        return Quantity(written, value, step * 10**power, "exactly", percent, currency)

    def rating(self, found: re.Match[str]) -> _Claimed:
        before, after = found.string[: found.start()], found.string[found.end() :]
        pattern = self.language.pattern
        if pattern(_DESCRIBES_BEFORE).search(before):
            return _Claimed.NEVER
        if found["scale"] or found["percent"] or re.search(f"[{CURRENCY_SIGNS}]", found[0]):
            return _Claimed.SURELY
        if pattern("<claims.per_or_for> $").search(before):
            return _Claimed.NEVER
        describes = pattern(_DESCRIBES_AFTER).match(after)
        if found["spelt"]:
            return _Claimed.NEVER if describes or self._whole(found[0]) == 1 else _Claimed.HARDLY
        if is_year(found[0]):
            dated = pattern(r"(?:<claims.before_year>|\b\d) $").search(before)
            counts = before and not dated and re.match(r" [a-z]{4}", after)
            return _Claimed.HARDLY if counts else _Claimed.NEVER
        if describes:
            return _Claimed.MAYBE if re.search("[.,]", found[0]) else _Claimed.HARDLY
        return _Claimed.SURELY if len(found[0]) > 2 else _Claimed.MAYBE

    def numbers(self, text: str, bare: str) -> Iterator[tuple[_Claimed, int, str, Quantity]]:
        """Yield each number with its rating, where it starts, and the text that follows it."""
        bare = date_numbers(self.language).sub(lambda found: "_" * len(found[0]), bare)
        for found, quantity in list(self.fractions(text, bare)):
            bare = bare[: found.start()] + "_" * len(found[0]) + bare[found.end() :]
            counted = text[slice(*found.span("what"))] if found["what"] else ""
            yield _Claimed.SURELY, found.start(), counted + text[found.end() :], quantity
        for found in self.number.finditer(bare):
            if number := self.quantity(text, found):
                yield self.rating(found), found.start(), text[found.end() :], number


_grammar_of = cache(_Grammar)


def read_claims(text: str) -> list[Claim]:
    """Return a reading for each number that the sentence may be claiming."""
    text = unicodedata.normalize("NFC", text)
    language = language_of(*sentence_language(text).codes or [FALLBACK])
    bare = plain_in_place(text)
    numbers = list(_grammar_of(language).numbers(text, bare))
    best = max([_Claimed.HARDLY, *(rating for rating, *_ in numbers)])
    claims = []
    for start, rest, quantity in (number[1:] for number in numbers if number[0] == best):
        if hedge := language.pattern(_HEDGE).search(bare[:start]):
            start = hedge.start()
            quantity = replace(quantity, bound=BOUNDS[(hedge.lastindex or 1) - 1])
        verb = language.pattern(_MOVED).search(bare[:start])
        moved = verb if verb and verb["moved"] else None
        negative = bool(moved and moved["fell"]) or language.has("claims.deficit", bare)
        change = language.phrases("claims.change")[0] if moved else ""
        subject = f"{text[: moved.start() if moved else start]} {change} ; {rest}"
        claims.append(Claim(quantity, subject, language, bool(moved), negative))
    return claims
