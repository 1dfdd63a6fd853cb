"""What a code looks like, the ways in which one is written, and what a match of codes proves."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from warehouse_crawler.language import ANY, numbers
from warehouse_crawler.language.periods import is_year

MAX_LENGTH = 64  # characters: a longer text is a label
MAX_ODD = 0.3  # of a column of codes may be long or have spaces, as "Not stated" does
SMALL_NUMBER = 20  # codes up to this are in almost every numbered list, and prove nothing
MAX_SURPRISAL = 60  # bits: beyond any chance, so the count stops there


def bare(code: str) -> str:
    """Take off what keeps a spreadsheet from reading a code as a number: ``'004``, ``="004"``."""
    return code.removeprefix("=").strip("'\"’ ") if code[:1] in "'\"’=" else code


def loose(code: str) -> str:
    """Give the form that ``004``, ``'4`` and ``4.0`` share, or ``fr`` and ``FR``."""
    code = bare(code).casefold()
    if code[:1].isdigit() and (digits := code.removesuffix(".0")).isdigit():
        return digits.lstrip("0") or "0"
    return code


def is_filler(text: str) -> bool:
    """Tell whether a text stands for no value, so that no list need hold it."""
    return text.casefold() in ANY.phrases("codelists.missing")


def is_number(text: str) -> bool:
    """In a table of figures ``12b`` and ``r2`` are numbers with a mark. Here they are codes."""
    return not (text[:1].isalpha() or text[-1:].isalpha()) and numbers.is_number(text)


def is_whole(code: str) -> bool:
    digits = loose(code).removeprefix("-")
    return digits.isascii() and digits.isdigit() and len(digits) <= MAX_LENGTH


def _has_decimals(text: str) -> bool:
    return (
        text.count(".") + text.count(",") == 1
        and not text.endswith(("%", ".", ".0"))
        and is_number(text)
    )


def are_fractions(texts: Collection[str]) -> bool:
    """Tell amounts from codes such as 01.11, which have one width or a leading zero."""
    found = [t for t in texts if _has_decimals(t)]
    padded = any(text[0] == "0" and text[1].isdigit() for text in found)
    return len(found) > len(texts) / 2 and not padded and len(set(map(len, found))) > 1


def are_amounts(texts: Collection[str]) -> bool:
    """Of a column that was read as figures, only whole numbers may yet be codes."""
    return any(map(_has_decimals, texts))


def look_like_codes(texts: Collection[str]) -> bool:
    odd = sum(len(text) > MAX_LENGTH or " " in text for text in texts)
    return bool(texts) and odd <= len(texts) * MAX_ODD


class Entries:
    """The codes of one list, with their labels."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self.labels = {bare(code): label for code, label in labels.items()}

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def forms(self) -> dict[str, str | None]:
        """Map each loose form to its code; to None if it has several, as 01 and 1."""
        found: dict[str, str | None] = {}
        for code in self.labels:
            form = loose(code)
            found[form] = None if form in found else code
        return found

    @cached_property
    def _padded_widths(self) -> set[int]:
        return {len(code) for code in self.labels if code.isdigit() and code != loose(code)}

    def decode(self, forms: Mapping[str, list[str]]) -> dict[str, str]:
        """Label a column's codes, given by their loose forms."""
        found = {}
        for form in forms.keys() & self.forms.keys():
            for code in forms[form]:
                listed = bare(code) if bare(code) in self.labels else self.forms[form]
                if listed == bare(code) or (listed and self._stands_for(listed, forms[form])):
                    found[code] = self.labels[listed or ""]
        return found

    def _stands_for(self, listed: str, written: list[str]) -> bool:
        # In a classification with 01 and 011, zeros tell the level: 11 is not 011.
        return len(written) == 1 and not (listed.isdigit() and len(self._padded_widths) > 1)

    def surprisal(self, codes: Iterable[str]) -> float:
        """Estimate, in bits, how unlikely it is that a list holds all these codes by chance."""
        bits = 0.0
        for code in sorted(codes):
            bits += self._surprisal(bare(code))
            if bits >= MAX_SURPRISAL:
                return MAX_SURPRISAL
        return bits

    def _surprisal(self, code: str) -> float:
        if not is_whole(code):
            return 0 if is_filler(code) else (0, 1, 3, 6)[min(len(code), 3)]
        number = int(loose(code))
        if number <= SMALL_NUMBER or is_year(code) or not code.strip("9"):
            return 0.25 if code != loose(code) else 0
        around = sum(str(number + step) in self.forms for step in range(-4, 5))
        return math.log2(9 / max(around, 1)) + (1.5 if code != loose(code) else 0)


def by_form(codes: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for code in codes:
        found.setdefault(loose(code), []).append(code)
    return found
