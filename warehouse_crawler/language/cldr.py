"""What the Unicode CLDR knows of a language, under the keys that the data files use."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from typing import Any

# Currencies in which every country's statistics are given, besides its own.
WORLD_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CHF", "CNY")
_MEASURES = (
    "mass-tonne", "mass-kilogram", "length-kilometer", "area-hectare", "area-square-kilometer",
    "area-square-meter", "volume-cubic-meter", "volume-liter", "volume-barrel",
    "energy-kilowatt-hour",
)  # fmt: skip
_SHORTEST = 3  # letters of a borrowed scale
_MAIN_LANGUAGE = 40  # percent of a country's people
_DURATIONS = ("duration-year", "duration-month", "duration-week", "duration-day", "duration-hour")


@cache
def sections(code: str) -> dict[str, dict[str, Any]]:
    """Return the sections that CLDR can fill. A language that it does not know has none."""
    from babel import Locale, localedata

    if not localedata.exists(code):
        return {}
    locale = Locale(code)
    names = (locale.currencies.get(each, "") for each in (*WORLD_CURRENCIES, *currencies(code)))
    return {
        "language": {"decimal": locale.number_symbols["latn"]["decimal"]},
        "periods": {
            "months": _names(locale.months, 12, ("wide", "abbreviated"), digits=False),
            "quarters": _names(locale.quarters, 4, ("wide", "abbreviated"), digits=True),
        },
        "scales": _scales(locale),
        "units": {
            "currency": "|".join(names),
            "measures": _unit_names(locale, _MEASURES),
            "durations": _unit_names(locale, _DURATIONS),
            "percent": _unit_names(locale, ("concentr-percent",)),
        },
    }


@cache
def scale_words(code: str) -> list[str]:
    """Return all the compact number words of a language, however short."""
    from babel import Locale

    return "|".join(_scales(Locale(code)).values()).lower().split("|")


@cache
def lent(code: str) -> dict[str, dict[str, Any]]:
    """Return the months, scales, money, "year" and decimal sign of a language with no file."""
    from babel import Locale
    from babel.units import format_unit

    locale = Locale(code)
    year = format_unit(1, "duration-year", "long", locale=locale).replace("1", "")
    months = _names(locale.months, 12, ("wide", "abbreviated"), digits=False)
    scales = {
        power: "|".join(word for word in words.split("|") if len(word.rstrip(".")) >= _SHORTEST)
        for power, words in _scales(locale).items()
    }
    signs = (locale.currency_symbols.get(each, "") for each in currencies(code))
    money = "|".join(sign for sign in signs if len(sign) > 1)
    return {
        "language": {"decimal": locale.number_symbols.get("latn", {}).get("decimal", ".")},
        "periods": {"months": months, "year": year},
        "scales": scales,
        "units": {"currency": money},
    }


@cache
def month_names(code: str) -> list[str]:
    """Return every form of each month of a language, even those with a number: "Tháng 1"."""
    from babel import Locale

    return _names(Locale(code).months, 12, ("wide", "abbreviated"), digits=True)


@cache
def written_in(script: str) -> list[str]:
    """Return the official languages of a script, by the first three letters of its Unicode name."""
    from babel import localedata
    from babel.core import get_global

    likely = get_global("likely_subtags")
    script = "Kore" if script == "Han" else script  # Hangul
    shares = [
        (code, facts["population_percent"])
        for languages in get_global("territory_languages").values()
        for code, facts in languages.items()
        if facts.get("official_status") in ("official", "de_facto_official")
    ]
    codes = {code for code, share in shares if share >= _MAIN_LANGUAGE}
    return sorted(c for c in codes if f"_{script}" in likely.get(c, "") and localedata.exists(c))


@cache
def currencies(code: str) -> tuple[str, ...]:
    """Return the ISO 4217 codes of the countries where a language is official."""
    from babel.core import get_global

    tender = get_global("territory_currencies")
    found = (
        currency
        for territory, languages in get_global("territory_languages").items()
        if languages.get(code, {}).get("official_status") in ("official", "de_facto_official")
        for currency, _, ended, is_tender in tender.get(territory, ())
        if is_tender and not ended
    )
    return tuple(sorted(set(found)))


def _names(contexts: Any, count: int, widths: tuple[str, ...], digits: bool) -> list[str]:
    forms = [contexts[context][width] for context in ("format", "stand-alone") for width in widths]
    return [
        "|".join(form[at] for form in forms if digits or not re.search(r"\d", form[at]))
        for at in range(1, count + 1)
    ]


def _scales(locale: Any) -> dict[str, str]:
    """Read the compact forms: ``0 Mio.`` for a million gives ``Mio.`` to the power 6."""
    found = defaultdict(list)
    for plurals in locale.compact_decimal_formats.values():
        for patterns in plurals.values():
            for size, form in patterns.items():
                word = re.sub("[0']", "", form.pattern).strip()
                if word and "0" in form.pattern and ";" not in word:
                    found[str(len(size) - form.pattern.count("0"))].append(word)
    return {power: "|".join(dict.fromkeys(words)) for power, words in found.items()}


def _unit_names(locale: Any, units: tuple[str, ...]) -> str:
    from babel.units import format_unit, get_unit_name

    names = [get_unit_name(unit, "long", locale) or "" for unit in units]
    names += [format_unit(5, unit, "long", locale=locale).replace("5", "") for unit in units]
    return "|".join(names)
