"""Show a stored number as its Excel format does, with English separators."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from warehouse_crawler.formats.grid import Grid, Style
from warehouse_crawler.formats.masks import COMPARISONS, NIL, Mask

BUILT_IN = {
    **dict(enumerate(("General", "0", "0.00", "#,##0", "#,##0.00"))),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "General", "General", "yyyy-mm-dd"), 9)),
    **dict(enumerate(("d-mmm-yy", "d-mmm", "mmm-yy", "h:mm", "h:mm:ss", "h:mm", "h:mm:ss"), 15)),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((*range(27, 32), 36, 50, 51, 54, 57, 58), "yyyy-mm-dd"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss", "##0.0E+0", "@"), 45)),
}
_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*].|General|Standard|E[+-]0+|AM/PM|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\s*\]")
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)

Formatter = Callable[[float], str]
_LAST_DAY = 2_950_000  # about the year 9999, after which Excel shows no date
_UNDER_HALF = 0.499999  # a remainder between this and the next may be a half in decimal
_OVER_HALF = 0.500001  # binary fractions miss a half on either side
_FALSE_LEAP_DAY = 60  # the serial of 29 February 1900; earlier dates are a day off


def general(number: float) -> str:
    return f"{number:.15g}"


def add_number(
    grid: Grid, row: int, col: int, number: float, style: Style, from_1904: bool
) -> None:
    """Add a numeric cell, which its format may turn into a date or a time."""
    show = formatter(style.number_format)
    if not math.isfinite(number):
        grid.add(row, col, "#NUM!", style=style)
    elif show:
        text = show(number)
        grid.add(row, col, str(text), math.nan if type(text) is Mask else number, style)
    elif shown := _show_date(number, style.number_format, from_1904):
        grid.add(row, col, shown[0], style=style)
        if shown[1]:
            grid.dates[row, col] = shown[1]
    else:
        grid.add(row, col, general(number), number, style)


@lru_cache(maxsize=4096)
def text_prefix(code: str) -> str:
    """Return the spaces that a format such as ``"   "@`` puts before a text, to indent it."""
    tokens = _sections(code)[-1]
    prefix = "".join(map(_literal, tokens[: tokens.index("@")])) if "@" in tokens else ""
    return prefix if prefix.isspace() else ""


@lru_cache(maxsize=4096)
def formatter(code: str) -> Formatter | None:
    """Compile a format. None stands for that of a date or a time."""
    sections = [tokens for tokens in _sections(code[:255])[:3] if "@" not in tokens]
    if not code or not sections:
        return general
    if _date_letters(code):
        return None
    shows = [_section_formatter(tokens) for tokens in sections]
    if _CONDITION.search(code):
        return _conditional_formatter(sections, shows)
    positive = shows[0]
    zero = shows[2] if len(shows) > 2 else positive

    def show(number: float) -> str:
        if number >= 0:
            text = positive(number) if number else zero(0.0)
        else:
            text = shows[len(shows) > 1](-number)
        if type(text) is Mask:
            return _masked(text, number)
        return ("-" if number < 0 and len(shows) == 1 else "") + text.strip() or general(number)

    return show


def _masked(mask: str, number: float) -> str:
    """A zero that is shown as a dash, or not at all, is no secret."""
    return mask if number or mask.strip(NIL) else str(mask) or "0"


def _conditional_formatter(sections: list[list[str]], shows: list[Formatter]) -> Formatter:
    """Sections with digits choose a layout or a scale, so only their percent sign is kept."""
    found = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    tests = [(COMPARISONS[each[1]], float(each[2])) if each else None for each in found]
    if len(tests) > 2:  # a section before the last that states no condition has its usual one
        tests[:2] = tests[0] or (COMPARISONS[">"], 0), tests[1] or (COMPARISONS["<"], 0)
    elif len(tests) == 2 and tests[0] is None:
        tests, shows = tests[::-1], shows[::-1]

    def show(number: float) -> str:
        for test, section in zip(tests, shows, strict=True):
            if test is None or test[0](number, test[1]):
                text = section(abs(number))
                if type(text) is Mask:
                    is_zero = test is None or test == (COMPARISONS["="], 0)
                    return _masked(text, number) if is_zero else text
                if "%" in text:
                    return "-" * (number < 0) + text.strip(" -()")
                break
        return general(number)

    return show


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*" or token in ("?", "#"):
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _section_formatter(tokens: list[str]) -> Formatter:
    slots = [at for at, token in enumerate(tokens) if token in _DIGITS]
    named = [at for at, token in enumerate(tokens) if token.lower() in ("general", "standard")]
    text = "".join(map(_literal, tokens)).strip()
    if not named and all(tokens[at] == "?" for at in slots) and (not slots or text == "-"):
        if tokens and all(token[0] == "[" for token in tokens):  # only a colour or a condition
            return general
        return lambda number: Mask(text)
    first, last = (named[0], named[0]) if named else (slots[0], slots[-1])
    first -= first > 0 and tokens[first - 1] == "."
    scale = 100.0 if "%" in tokens else 1.0
    while tokens[last + 1 : last + 2] in ([","], ["."]):
        last += 1
        scale /= 1000 if tokens[last] == "," else 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[last + 1 :]))
    body = tokens[first : last + 1]
    if named or "/" in body or any(token[:2].upper() in ("E+", "E-") for token in tokens):
        return general if not named else lambda number: before + general(number) + after
    digits = _digit_formatter(body)
    if scale == 1 and not before.strip() and not after.strip():
        return digits
    return lambda number: before + digits(number * scale) + after


def _digit_formatter(body: list[str]) -> Formatter:
    point = body.index(".") if "." in body else len(body)
    whole, fraction = body[:point], [token for token in body[point:] if token in _DIGITS]
    spaced = any(_literal(token).isspace() for token in whole)
    grouped = spaced or "," in "".join(whole).rstrip(",")
    places, fixed = len(fraction), fraction.count("0")
    width = whole.count("0") + (places + 1 if places else 0)
    spec = f",.{places}f" if grouped else f"0{max(width, 1)}.{places}f"
    step, factor = Decimal(1).scaleb(-places), 10.0**places

    def show(number: float) -> str:
        if _UNDER_HALF < number * factor % 1 < _OVER_HALF:  # Excel rounds halves up, in decimal
            text = format(_ROUNDING.quantize(Decimal(general(number)), step), spec)
        else:
            text = format(number, spec)
        if fixed < places:
            kept = len(text) - places + fixed
            text = (text[:kept] + text[kept:].rstrip("0")).rstrip(".")
        return text.replace(",", " ") if spaced else text

    return show


@lru_cache(maxsize=4096)
def _date_letters(code: str) -> str:
    tokens = _sections(code)[0]
    if any(token in ("#", "?") for token in tokens):
        return ""
    letters = (token.lower() for token in tokens if len(token) == 1 or token in ("[h]", "[hh]"))
    found = "".join(each for each in letters if each in ("[h]", "[hh]") or each in "ymdhse")
    if "0" in tokens and "ss" not in found:
        return ""
    return found.replace("e", "y")  # the year of an era


def _show_date(serial: float, code: str, from_1904: bool) -> tuple[str, str | None] | None:
    """Return the text, and the date in ISO 8601 to the precision shown."""
    letters = _date_letters(code)
    if not 0 <= serial < _LAST_DAY:
        return None
    if "y" not in letters and "d" not in letters and ("h" in letters or "s" in letters):
        minutes, seconds = divmod(round(serial * 86_400), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in letters), None
    # Excel counts a 29 February 1900, which never was.
    start = (
        datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (serial < _FALSE_LEAP_DAY))
    )
    return show_moment(start + timedelta(seconds=round(serial * 86_400)), code)


def show_moment(moment: datetime, code: str) -> tuple[str, str]:
    """Dates in figures are shown in ISO order, since Excel's order is that of the reader's PC."""
    letters = _date_letters(code) or "yyyymmdd"
    day = moment.date().isoformat()
    if "h" in letters and moment.time() != moment.time().min:
        return moment.isoformat(" ", "seconds" if "s" in letters else "minutes"), day
    period = day if "d" in letters else day[:7] if "m" in letters else day[:4]
    if "mmm" not in letters or "d" in letters:
        return period, period
    name = f"{moment:%B}"
    year = str(moment.year)[0 if "yyy" in letters else 2 :] if "y" in letters else ""
    separator = "-" if re.search(r"m\\?-", code, re.IGNORECASE) else " "
    return separator.join(filter(None, (name if "mmmm" in letters else name[:3], year))), period
