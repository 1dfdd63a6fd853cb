"""Cut a paragraph into sentences."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from warehouse_crawler.language.vocabulary import ANY, any_of
from warehouse_crawler.language.words import plain

_STOP = re.compile(r"(\w*)([.!?…]+)[\"”’»)]*(?:\[\d+\])*\s+(?=[\"“„«‘(¿¡ ]*(\w+))")


def sentences_of(paragraph: str) -> Iterator[str]:
    """An initial, an abbreviation and the point of "31. Dezember" end no sentence."""
    paragraph = unicodedata.normalize("NFC", paragraph)  # macOS may keep accents apart
    start, months = 0, any_of(ANY.numbered("periods.months"))
    for stop in _STOP.finditer(paragraph):
        last, mark, following = stop.groups()
        is_initial = len(last) == 1 and last.isalpha()
        is_day = re.fullmatch(r"\d\d?", last) and ANY.pattern(
            f"{months}|<periods.quarter>|<periods.half>"
        ).match(plain(following))
        is_short = is_initial or is_day or ANY.equals("claims.abbreviations", plain(last))
        if not following[0].islower() and not (mark == "." and is_short):
            yield paragraph[start : stop.end()].strip()
            start = stop.end()
    if rest := paragraph[start:].strip():
        yield rest
