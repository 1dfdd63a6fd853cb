"""Tell which place a label, a code or a sentence names. One place has one id."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from warehouse_crawler.language.areas.keywords import place_names, places_named
from warehouse_crawler.language.vocabulary import Language

__all__ = ["Area", "Mention", "area_of", "areas_in", "contains", "parents", "resolve"]


@dataclass(frozen=True)
class Area:
    """A place. Its kind is group, country, part, region, county, town or place."""

    id: str
    name: str
    kind: str


@dataclass(frozen=True)
class Mention:
    """The words ``text[start:end]``, and every area that they may name, the likeliest first."""

    start: int
    end: int
    areas: tuple[Area, ...]
    adjective: bool = False  # "Greek", which may tell a nationality or a product, and no area


def area_of(id: str) -> Area | None:
    name = next((name for name, ids in place_names().items() if id in ids), None)
    return (name and Area(id, " ".join(name).title(), "region" if "-" in id else "country")) or None


def parents(id: str) -> list[str]:
    """Return the ids of the areas that contain this one, the smallest first."""
    return [id[: each.start()] for each in re.finditer("[-/]", id)][::-1]


def contains(outer_id: str, inner_id: str) -> bool:
    return outer_id in parents(inner_id)


def resolve(
    labels: Sequence[str],
    *,
    codes: Sequence[str] = (),
    heading: str = "",
    within: str | Sequence[str | None] | None = None,
    language: Language,
    publisher: str | None = None,
) -> list[Area | None]:
    """Return the area of each label of a line, or None where it is not sure.

    ``codes`` has a code for each label. ``heading`` is what the line is called ("County"), with
    the heading of its codes. ``within`` is the id of an area that holds them all, or one for each.
    """
    found = [places_named(label.strip(". 0123456789,")) for label in labels]
    if 2 * sum(map(bool, found)) < len(found):
        return [None] * len(found)
    regions = 2 * sum("-" in each[0] for each in found if each) > len(found)
    return [area_of(each[-1 if regions else 0]) if each else None for each in found]


def areas_in(text: str, language: Language) -> list[Mention]:
    """Return the places that a title or a question names."""
    return [
        Mention(*each.span(), tuple(filter(None, map(area_of, ids))))
        for each in re.finditer(r"[A-Z]\w+(?: [A-Z]\w+)*", text)
        if (ids := places_named(each[0]))
    ]
