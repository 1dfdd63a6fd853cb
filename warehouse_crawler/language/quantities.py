"""Find the numbers that a sentence may claim, among its years, ages and other numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

from warehouse_crawler.core.text import PERCENT
from warehouse_crawler.language.cldr import WORLD_CURRENCIES
from warehouse_crawler.language.numbers import CURRENCY_SIGNS, Convention, read_number
from warehouse_crawler.language.periods import is_year
from warehouse_crawler.language.sentences import date_numbers, plain_in_place
from warehouse_crawler.language.stems import singular
from warehouse_crawler.language.unit_words import currency_codes
from warehouse_crawler.language.vocabulary import ANY, FALLBACK, Language, any_of
from warehouse_crawler.language.words import plain

BOUNDS = ("about", "nearly", "less-than", "more-than")
RATE_BASE = re.compile(r"\b10{0,2}[,. ]000\b")
_OPPOSITE = {"less-than": "more-than", "more-than": "less-than"}
# "One in five" is 20% to within 3 points, and a smaller fraction to within a tenth of itself.
_FRACTION_STEP, _SMALL_FRACTION_STEP = 6, 0.2
_MULTIPLE_STEP = 0.25  # of the factor: "doubled" is said of anything from 1.75 to 2.25 times
_CURRENCY_REACH = 14  # characters after a number in which its currency is named: " de dollars"
_DIGITS = (
    r"\d{1,3}(?:(?P<group>[ ,.'])\d{3}(?!\d))(?:(?P=group)\d{3}(?!\d)){0,5}(?:[.,]\d{1,12})?"
    r"|\d{1,18}(?:[.,]\d{1,12})?"
)
_HEDGE = "(?:{}) ?$".format("|".join(f"(<claims.{b.replace('-', '_')}>)" for b in BOUNDS))
_BEFORE_FRACTION = (
    r"<claims.by> (?:(?:<claims.about>|<claims.nearly>|<claims.more_than>|<claims.less_than>) )?$"
)
_AFTER_FRACTION = r" (?:<claims.of>|<claims.higher>|<claims.lower>|<claims.alike>)|\.?$"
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
    points: bool = False  # a difference between percentages
    times: bool = False  # a factor: "twice", "3 times", "doubled"


class Claimed(IntEnum):
    """How surely a number is the one that its sentence claims."""

    NEVER = 0  # a year, or an age
    HARDLY = 1
    MAYBE = 2
    SURELY = 3


@dataclass(frozen=True)
class Number:
    """A quantity at ``text[start:end]``, which takes in its hedge."""

    start: int
    end: int
    quantity: Quantity
    rating: Claimed = Claimed.SURELY
    counted: str = ""  # the noun within "un ménage sur quatre"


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
        scale = any_of(self.powers)
        self.number = language.pattern(
            rf"(?<![\w.,/])(?<![a-z]-)(?P<sign>(?<![\d-])[-+])?"
            rf"(?:[a-z]{{0,2}}[{CURRENCY_SIGNS}] ?)?"
            rf"(?:(?P<digits>{_DIGITS})|(?P<half><claims.half_of>)(?= {scale})|(?P<spelt>{spelt}))"
            r"(?P<and_half> <claims.and_a_half>)?"
            rf"(?: ?(?P<scale>{scale})(?!\d)(?P<last_half> <claims.and_a_half>)?)?"
            r"(?:(?P<points> ?(?:% ?|-)?<claims.points>)|(?P<times>[- ]?<claims.times>)"
            r"|(?P<percent> ?(?:%|<claims.percent>(?! <scales.3>))))?(?![a-z\d])"
        )
        self.factors: dict[str, float] = {
            **language.numbered("claims.multiples"),
            **language.numbered("claims.multiplied"),
            **dict.fromkeys(language.phrases("claims.halved"), 1 / 2),
        }
        self.nth = language.numbered("claims.nth")
        self.fraction = language.pattern(
            rf"\b(?:(?P<top>{spelt}|<claims.the>|\d)[- ])?(?P<part>{any_of(self.parts)})"
            rf"(?!-| <claims.of> \d{{4}})|<claims.every> (?P<nth>{any_of(self.nth)})"
            rf"|\b(?P<some>{spelt}|\d\d?) (?P<what>(?:[a-z-]+ ){{0,3}}?)<claims.out_of> "
            rf"(?P<all>{several}|\d\d?|100)\b(?![.,]\d| \d{{3}}| <claims.age>)"
        )

    def _whole(self, word: str) -> int:
        return int(word) if word.isdecimal() else self.spelt.get(word.replace("-", " "), 1)

    def fractions(self, text: str, bare: str) -> Iterator[Number]:
        pattern = self.language.pattern
        ordinal = any_of(self.language.numbered("periods.ordinals"))
        for found in self.fraction.finditer(bare):
            before, after = bare[: found.start()], bare[found.end() :]
            if part := found["part"]:
                bottom = self.parts[part]
                stands = pattern(_AFTER_FRACTION).match(after)
                if not (stands or pattern(_BEFORE_FRACTION).search(before)):
                    continue
                if not found["top"] and bottom != 2:  # only "half" stands alone
                    continue
            else:
                bottom = self.nth.get(found["nth"]) or self._whole(found["all"])
            share = PERCENT * self._whole(found["top"] or found["some"] or "1") / (bottom or 1)
            if 0 < share < PERCENT and not re.search(f"{ordinal} $", before):
                step = min(_FRACTION_STEP, _SMALL_FRACTION_STEP * share)
                quantity = Quantity(text[slice(*found.span())], share, step, percent=True)
                counted = text[slice(*found.span("what"))] if found["what"] else ""
                yield Number(*found.span(), quantity, counted=counted)

    def multiples(self, text: str, bare: str) -> Iterator[Number]:
        for found in re.finditer(f"{any_of(self.factors)}(?!-)", bare):
            factor = next(n for w, n in self.factors.items() if re.match(any_of([w]), found[0]))
            step = min(1, _MULTIPLE_STEP * factor)
            quantity = Quantity(text[slice(*found.span())], factor, step, times=True)
            yield Number(*found.span(), quantity)

    def quantity(self, text: str, found: re.Match[str]) -> Quantity | None:
        power = self.powers[found["scale"].rstrip(".").replace("-", " ")] if found["scale"] else 0
        percent, digits = bool(found["percent"] or found["points"]), found["digits"]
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
        if found["half"] or found["and_half"] or found["last_half"]:
            value, step = (0 if found["half"] else value) + 1 / 2, 0.1
        value = float(f"{found['sign'] or ''}{value:.12f}e{power}")
        currency = currency_in(found.string[found.start() : found.end() + _CURRENCY_REACH])
        written = text[slice(*found.span())]
        points, times = bool(found["points"]), bool(found["times"])
        step *= 10**power
        return Quantity(written, value, step, "exactly", percent, currency, points, times)

    def rating(self, found: re.Match[str]) -> Claimed:
        before, after = found.string[: found.start()], found.string[found.end() :]
        pattern = self.language.pattern
        if pattern(_DESCRIBES_BEFORE).search(before):
            return Claimed.NEVER
        spelt = any_of(word for word, n in self.spelt.items() if n > 1)
        if found["spelt"] and (re.search(f"{spelt} $", before) or re.match(f" {spelt}", after)):
            return Claimed.NEVER  # one word of a longer number
        if pattern(" <claims.open_class>").match(after):
            return Claimed.NEVER
        marks = ("scale", "percent", "points", "times")
        if any(found[mark] for mark in marks) or re.search(f"[{CURRENCY_SIGNS}]", found[0]):
            is_class = pattern(" <numbers.bound_after>").match(after)  # "$50,000 or more"
            return Claimed.MAYBE if is_class else Claimed.SURELY
        if pattern("<claims.per_or_for> $").search(before):
            return Claimed.NEVER
        describes = pattern(_DESCRIBES_AFTER).match(after)
        if found["spelt"]:
            return (
                Claimed.NEVER if describes or self._whole(found["spelt"]) == 1 else Claimed.HARDLY
            )
        if is_year(found[0]):
            dated = pattern(r"(?:<claims.before_year>|\b\d) $").search(before)
            counts = before and not dated and re.match(r" [a-z]{4}", after)
            return Claimed.HARDLY if counts else Claimed.NEVER
        if describes:
            return Claimed.MAYBE if re.search("[.,]", found[0]) else Claimed.HARDLY
        is_telling = len(found[0]) > 2 and not RATE_BASE.fullmatch(found[0])
        return Claimed.SURELY if is_telling else Claimed.MAYBE

    def numbers(self, text: str, bare: str) -> Iterator[Number]:
        bare = date_numbers(self.language).sub(lambda found: "_" * len(found[0]), bare)
        for read in (self.multiples, self.fractions):
            for each in list(read(text, bare)):
                bare = bare[: each.start] + "_" * (each.end - each.start) + bare[each.end :]
                yield each
        for found in self.number.finditer(bare):
            if quantity := self.quantity(text, found):
                yield Number(*found.span(), quantity, self.rating(found))


_grammar_of = cache(_Grammar)


def numbers_in(text: str, language: Language) -> list[Number]:
    """Return, in order, the numbers that the sentence may be claiming."""
    bare, numbers = plain_in_place(text), []
    for number in _grammar_of(language).numbers(text, bare):
        if hedge := language.pattern(_HEDGE).search(bare[: number.start]):
            bound = BOUNDS[(hedge.lastindex or 1) - 1]
            if language.equals("claims.halved", plain(number.quantity.text)):
                bound = _OPPOSITE.get(bound, "about")  # "more than halved" is less than half
            quantity = replace(number.quantity, bound=bound)
            numbers.append(replace(number, start=hedge.start(), quantity=quantity))
        else:
            numbers.append(number)
    return sorted((each for each in numbers if each.rating), key=lambda each: each.start)
