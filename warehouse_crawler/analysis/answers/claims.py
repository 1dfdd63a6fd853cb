"""Find the number that a sentence claims, among its years, ages and other numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from warehouse_crawler.analysis.answers.amounts import Amount, Bound, currency_in
from warehouse_crawler.analysis.search import countries
from warehouse_crawler.analysis.search.questions import OF_A_DATE
from warehouse_crawler.analysis.search.words import spelt_numbers
from warehouse_crawler.core.text import fold

_SCALES = {
    1e3: "thousands?|milliers?|mille|k",
    1e6: "millions?|mn|mio|m(?![²³]|etres?)",
    1e9: "billions?|milliards?|bn|mds?|mrd|b",
    1e12: "trillions?|tn",
}
_SPELT = {**spelt_numbers(), "un": "1", "une": "1", "a": "1", "sept": "7", "neuf": "9"}
_SPELT |= {"thirty": "30", "forty": "40", "fifty": "50", "trente": "30", "quarante": "40"}
_SPELT |= {"cinquante": "50", "cent": "100", "a hundred": "100"}
_WORDS = "|".join(sorted(_SPELT, key=len, reverse=True))
_NUMBER = re.compile(
    rf"""(?<![\w.,/])(?<![a-z]-)(?P<sign>(?<![\d-])[-+])?(?:(?:us|a|au|c|ca)?[$€£¥]\ ?)?
    (?:(?P<digits>\d{{1,3}}(?:(?P<group>[ ,.'])\d{{3}}(?!\d))(?:(?P=group)\d{{3}}(?!\d)){{0,5}}
        (?:[.,]\d{{1,12}})?|\d{{1,18}}(?:[.,]\d{{1,12}})?)|(?P<spelt>{_WORDS})\b)
    (?:\ ?(?P<scale>{"|".join(_SCALES.values())})(?![a-z\d]))?
    (?P<percent>\ ?(?:%|per\ ?cent\b|pour\ ?cent\b(?!\ mille)|percentage\ points?))?(?![a-z\d])""",
    re.VERBOSE,
)
_PARTS = {"half": 2, "moitie": 2, "third": 3, "tier": 3, "quarter": 4, "quart": 4, "fifth": 5}
_PARTS |= {"cinquieme": 5, "tenth": 10, "dixieme": 10}
_FRACTION = re.compile(
    rf"""\b(?:(?P<top>{_WORDS}|la|le|\d)[- ])?(?P<part>{"|".join(_PARTS)})s?
        (?=\ (?:of|de|des|du|the|all)\b(?!\ \d{{4}})|\ d['’]|\.?$)
    | \b(?P<some>{_WORDS}|\d\d?)\ (?P<what>(?:[a-z-]+\ ){{0,3}}?)(?:in(?:\ every)?|out\ of|sur)
        \ (?P<all>(?!a\b|une?\b)(?:{_WORDS})|\d\d?|100)\b(?![.,]\d|\ \d{{3}}|\ (?:ans|years))""",
    re.VERBOSE,
)
_BOUNDS: dict[Bound, str] = {
    "about": "about|around|roughly|approximately|some|close to|an estimated|environ|quelque"
    "|autour de|de l'ordre de|a peu pres|~",
    "nearly": "nearly|almost|just under|just short of|pres de|presque|quasiment|un peu moins de",
    "less-than": "less than|fewer than|under|below|at most|no more than|up to|moins de|au plus"
    "|inferieure?s? a|pas plus de",
    "more-than": "more than|over|above|at least|exceed(?:ed|s)?|topped|no (?:less|fewer) than"
    "|plus de|au moins|superieure?s? a|depass\\w+(?: les?)?|pas moins de",
}
_BOUND = re.compile(
    "(?<![a-z])(?:{}) ?$".format(
        "|".join(f"(?P<{n.replace('-', '_')}>{w})" for n, w in _BOUNDS.items())
    ).replace(" de|", " d[e']|")
)
# What stands around a number that describes the subject: an age, a size class, a rate's base.
_DESCRIBES_BEFORE = re.compile(
    r"\b(?:aged?(?: (?:over|under|between|from))?|agee?s? de|per|pour|base|top|bottom|article"
    r"|table|tableau|figure|niveau|level|grade|seuil (?:de|a)) $|\d ?[-–] ?$|= ?$"
)
_DESCRIBES_AFTER = re.compile(
    r"[- ]?(?:ans?|years?|mois|months?)\b|-[a-z]| ?[-–] ?\d|\+| (?:to|a|and|et) \d\d? (?:ans|year)"
    r"| (?:\w+ )?(?:(?:and|or) (?:over|more|older|under|less)|(?:et|ou) (?:plus|moins))\b"
)
_FALLS = (
    r"fell|falls?|dropped|drop|declined?|decreased?|down|shrank|shrunk|contracted|lost"
    r"|baiss\w+|recul\w*|diminu\w+|chut\w+|perdu|repli\w*"
)
_RISES = (
    r"rose|rises?|grew|grown|increased|up|climbed|jumped|expanded|gained|augment\w+|progress\w+"
)
_MOVED = re.compile(
    rf"\b(?:(?P<fell>{_FALLS})|(?<!made )(?<!make )(?<!makes )(?:{_RISES}|hausse|bondi|cru))"
    r" (?:by |of |de |d')?$"
)
_DEFICIT = re.compile(r"\b(?:deficits?|loss(?:es)?|pertes?|deficitaire)\b")


@dataclass(frozen=True)
class Claim:
    """One reading of a sentence: the amount that it claims, and of what."""

    amount: Amount
    subject: str  # the sentence without that number
    moved: bool = False  # the number is a change, not a level
    negative: bool = False  # a fall or a deficit, which a table may write with or without a sign


def _same_length_fold(text: str) -> str:
    signs = {"’": "'", "−": "-"}
    return "".join(signs.get(c) or (f if len(f := fold(c)) == 1 else c) for c in text)


def _read_digits(digits: str, french: bool, scaled: bool) -> tuple[float, float]:
    """Return the value and the worth of its last digit. Only language settles ``1,234``."""
    digits = re.sub("[ ']", "", digits) + " " * (" " in digits)
    signs = re.findall("[.,]", digits)
    whole, _, decimals = digits.strip().rpartition(signs[-1]) if signs else (digits, "", "")
    if len(decimals) == 3 and len(set(signs)) == 1 and whole != "0" and " " not in digits:
        grouping = signs[0] == "," and not french
        grouping |= signs[0] == "." and french and not scaled
        if len(signs) > 1 or (grouping and len(whole) <= 3):
            whole, decimals = whole + decimals, ""
    return float(f"{re.sub('[., ]', '', whole)}.{decimals}0"), 10.0 ** -len(decimals)


def _amount(found: re.Match[str], text: str, french: bool) -> Amount:
    word, percent = found["scale"] or "", bool(found["percent"])
    scale = next((s for s, words in _SCALES.items() if re.fullmatch(words, word)), 1.0)
    scale = 1e12 if french and word.startswith("billion") else scale
    if found["digits"]:
        value, step = _read_digits(found["digits"], french, bool(word) or percent)
    else:
        value, step = float(_SPELT[found["spelt"]]), 1.0
    value = round(value * (-scale if found["sign"] == "-" else scale), 12 - len(f"{scale:.0f}") + 1)
    currency = currency_in(found.string[found.start() : found.end() + 14])
    return Amount(text[slice(*found.span())], value, step * scale, "exactly", percent, currency)


def _likelihood(found: re.Match[str]) -> int:
    """2 for a number that is surely claimed, 1 for one that may be, 0 for a year or an age."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    marked = found["scale"] or found["percent"] or re.search("[$€£¥]", found[0])
    if _DESCRIBES_BEFORE.search(before) and not (marked and before.endswith("pour ")):
        return -1
    if marked:
        return 2
    if found["spelt"]:
        return -1 if _SPELT[found["spelt"]] == "1" or _DESCRIBES_AFTER.match(after) else 0
    if re.fullmatch(r"(?:1[89]|20)\d\d", found[0]):
        dated = re.search(r"\b(?:in|en|of|de|for|since|depuis|to|and|et|the|fin|\d) $", before)
        return 0 if not dated and re.match(r" [a-z]{4}", after) and before else -1
    if _DESCRIBES_AFTER.match(after):
        return 1 if re.search(r"[.,]", found[0]) else 0
    return 2 if len(found[0]) > 2 else 1


def _numbers(text: str, plain: str) -> Iterator[tuple[int, int, int, Amount]]:
    french = countries.language_of(text) == "fr"
    plain = OF_A_DATE.sub(lambda found: "_" * len(found[0]), plain)
    for found in _FRACTION.finditer(plain):
        if found["part"] and not found["top"] and found["part"] != "half":
            continue
        top = found["top"] or found["some"] or "1"
        bottom = _PARTS.get(found["part"]) or int(_SPELT.get(found["all"], found["all"]))
        share = int(_SPELT.get(top, top if top.isdigit() else "1")) / (bottom or 1)
        if 0 < share < 1 and not re.search(r"(?:first|second|last) $", plain[: found.start()]):
            amount = Amount(
                text[slice(*found.span())], 100 * share, min(6, 20 * share), percent=True
            )
            end = found.start("what") if found["what"] else found.end()
            plain = plain[: found.start()] + "_" * len(found[0]) + plain[found.end() :]
            yield 2, found.start(), end, amount
    for found in _NUMBER.finditer(plain):
        yield _likelihood(found), found.start(), found.end(), _amount(found, text, french)


def read_claims(text: str) -> list[Claim]:
    """Return a reading for each number that the sentence may be claiming."""
    text = unicodedata.normalize("NFC", text)
    plain = _same_length_fold(text)
    numbers = list(_numbers(text, plain))
    best = max((likelihood for likelihood, *_ in numbers), default=-1)
    claims = []
    for likelihood, start, end, amount in numbers:
        if likelihood < max(best, 0):
            continue
        if hedge := _BOUND.search(plain[:start]):
            start = hedge.start()
            amount = replace(amount, bound=str(hedge.lastgroup).replace("_", "-"))  # type: ignore[arg-type]
        moved = _MOVED.search(plain[:start])
        negative = bool(moved and moved["fell"]) or bool(_DEFICIT.search(plain))
        rest = re.sub(r"^([\w\s-]*?) sur \w+", r"\1", text[end:]) if " sur " in amount.text else ""
        subject = f"{text[: moved.start() if moved else start]} {'change ' * bool(moved)}; "
        claims.append(Claim(amount, subject + (rest or text[end:]), bool(moved), negative))
    return claims
