"""Hash the forms of a label, by what stays the same from one edition to the next."""

from __future__ import annotations

from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from warehouse_crawler.language.editions import dating_years, loose_words, spelling, unmarked
from warehouse_crawler.language.periods import find_periods
from warehouse_crawler.language.spans import YEAR_DIGITS

_MASK = (1 << 64) - 1


class Label(NamedTuple):
    """Hashes of a label's forms, from the strictest to the loosest."""

    exact: int  # without case, accents and punctuation
    unmarked: int  # also without footnote and provisional marks
    loose: int  # the sum of its words, without dates, scales, plurals and numbering
    years: int  # the sum of the years that `loose` leaves out


def hash_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


@lru_cache(maxsize=50_000)
def read_label(text: str) -> Label:
    exact = hash_of(spelling(text) or text)
    # A long run of digits is a code, and tables hold millions of those.
    if text.isdigit() and len(text) != YEAR_DIGITS:
        return Label(exact, exact, exact, 0)
    plain = unmarked(text)
    periods, alone = find_periods(plain)
    if alone and len(periods) == 1:
        year, part, first, _ = periods[0]
        named = hash_of(f"{year} {first}{part}")
        return Label(exact, named, 0, hash_of(year)) if year else Label(exact, named, named, 0)
    return Label(
        exact,
        hash_of(spelling(plain) or text),
        sum(map(hash_of, loose_words(text))) & _MASK,
        sum(map(hash_of, dating_years(plain))) & _MASK,
    )
