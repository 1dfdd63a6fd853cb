"""Read the official codes of areas, by the schemes of ``areas.toml``."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from warehouse_crawler.language.areas import gazetteer, spellings
from warehouse_crawler.language.words import name_words

FIT = 0.8  # the share of a line's codes that its scheme must know; the rest are totals and such
_NUTS = re.compile(
    r"([A-Z]{2})[1-9A-Z][0-9A-Z]{0,2}|(?:CH|CY|CZ|DK|EE|HR|IE|IS|L[ITUV]|M[KT]|NO|S[IK])0\w{0,2}"
)


class Coded(NamedTuple):
    """What a code says: the listed area that it is, or else the one that holds it."""

    area: str = ""
    holder: str = ""
    kind: str = ""
    tag: str = ""  # the scheme and the code, as they stand in an id
    by_name: bool = True  # whether its name tells it from every other area of its kind


@dataclass(frozen=True, eq=False)
class Scheme:
    """One system of official codes."""

    id: str
    country: str
    regions: dict[str, str]
    levels: dict[str, str]
    names: str
    shape: str

    def read(self, code: str) -> Coded | None:
        if self.id == "nuts":
            return self._read_nuts(code)
        if self.id == "m49":
            return Coded(self.regions[code]) if (code := code.zfill(3)) in self.regions else None
        # A spreadsheet drops the zero that a code starts with, and some pad a region's with zeros.
        for whole in (code, f"0{code}"):
            if area := self.regions.get(whole) or self.regions.get(
                re.sub(r"(?<=\d\d)0{3,}$", "", whole)
            ):
                return Coded(area)
            for kind, pattern in self.levels.items():
                found = re.fullmatch(pattern, whole)
                if found and (holder := self.regions.get(found[1]) if found[1] else self.country):
                    known = kind != "other"
                    return Coded(
                        "", holder, kind if known else "place", f"{self.id}:{whole}", known
                    )
        return None

    def _read_nuts(self, code: str) -> Coded | None:
        if code in self.regions:
            return Coded(self.regions[code])
        if (
            code[:2] not in gazetteer.listed("nuts", "countries")
            or not _NUTS.fullmatch(code)
            or code.endswith("ZZ")
        ):
            return None
        holders = (self.regions.get(code[:end]) for end in (4, 3))
        holder = next(filter(None, holders), spellings.abbreviations()[code[:2]][0])
        if not code[2:].strip("0"):  # a small country is its own region
            return Coded(holder)
        is_iso = f"{code[:2]}{len(code) - 2}" in gazetteer.listed("nuts", "levels")
        return Coded("", holder, "region", f"nuts:{code}", is_iso)


def _scheme(entry: dict[str, Any]) -> Scheme:
    country, last = entry["country"], ""
    regions: dict[str, str] = {}
    for item in entry["regions"].split():
        if item == "iso":
            regions |= {code[3:]: code for code in gazetteer.regions_of(country)}
            continue
        code, _, suffix = item.rpartition("=")
        last = code or str(int(last) + 1).zfill(len(last))
        regions[last] = "-".join(filter(None, (country, suffix)))
    names, shape = entry.get("names", entry["id"]), entry.get("shape", "")
    return Scheme(entry["id"], country, regions, entry.get("levels", {}), names, shape)


@cache
def schemes() -> dict[str, Scheme]:
    found = [_scheme(entry) for entry in gazetteer.facts()["schemes"]]
    m49 = Scheme("m49", "", spellings.numbered_countries(), {}, "m49|iso", "")
    return {each.id: each for each in (*found, m49)}


def by_shape(code: str) -> Coded | None:
    """Read a code that can only be a place's, such as ``W92000004``."""
    shaped = (each for each in schemes().values() if each.shape and re.fullmatch(each.shape, code))
    return next((each.read(code) for each in shaped), None)


def schemes_named(heading: str) -> list[Scheme]:
    words = name_words(heading)
    return [each for each in schemes().values() if re.search(rf"\b(?:{each.names})\d?\b", words)]


def best_scheme(
    offered: Iterable[Scheme], codes: Collection[str], fit: float = FIT
) -> Scheme | None:
    """Return the scheme that knows a line's codes, if one alone does.

    Of two from one country the smaller wins when the line has most of its regions: the codes of
    the French regions are all codes of départements too.
    """
    fitting = [
        scheme
        for scheme in offered
        if codes and sum(scheme.read(code) is not None for code in codes) >= fit * len(codes)
    ]
    if len(fitting) > 1 and len({each.country for each in fitting}) == 1:
        fitting = [each for each in fitting if 2 * len(codes) > len(each.regions)]
    return fitting[0] if len(fitting) == 1 else None
