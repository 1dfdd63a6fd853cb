"""Find the places that a subject names, and tell which of a table's areas they are."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace

from warehouse_crawler.analysis.answers.binding.labels import Label, words_in
from warehouse_crawler.core.text import fold
from warehouse_crawler.language import areas
from warehouse_crawler.language.areas.gazetteer import is_kind, is_listed
from warehouse_crawler.language.areas.names import split_kind
from warehouse_crawler.language.ideas import Term, ideas_in
from warehouse_crawler.language.vocabulary import Language

LONGEST_NAME = 6  # words
BARE_GENITIVES = frozenset({"de"})
_WORD = re.compile(r"[^\W_]+")
_NAMED = "SELECT id, kind FROM areas WHERE folded = ?"
_REGION = re.compile(r", ([A-Z]{2,3})\b")  # its code, as in "Cook County, IL"


@dataclass(frozen=True)
class Place:
    """Words that name a place, and the areas that they may mean, the likeliest first."""

    start: int
    end: int
    text: str
    ids: tuple[str, ...]
    adjective: bool = False

    @property
    def is_country(self) -> bool:
        area = areas.area_of(self.ids[0])
        return area is not None and area.kind == "country"

    def holds(self, id: str) -> bool:
        return any(areas.contains(outer, id) for outer in self.ids)

    def is_in(self, label: Label) -> bool:
        """Whether a label names this place. "England and Wales" does not name Wales."""
        is_written = words_in(self.text) <= label.words
        if not (is_written or self.adjective or "-" not in self.ids[0]):
            return False
        named = label.places
        if any(area.id in self.ids for mention in named for area in mention.areas):
            return True
        longer = (words_in(label.text[each.start : each.end]) for each in named)
        return is_written and not any(words_in(self.text) < words for words in longer)

    def is_at(self, label: Label, term: Term) -> bool:
        """Whether a label's term is this place's name, in whatever language."""
        named = (m for m in label.places if m.start <= term.start < m.end)
        return any(area.id in self.ids for mention in named for area in mention.areas)


def places_in(text: str, language: Language, db: sqlite3.Connection) -> list[Place]:
    """Return the places of the gazetteer and of the warehouse. The longest name wins."""
    found = {
        (each.start, each.end): Place(
            each.start,
            each.end,
            text[each.start : each.end],
            tuple(area.id for area in each.areas),
            each.adjective,
        )
        for each in (*_genitives(text, language), *areas.areas_in(text, language))
    }
    for place in _held(text, db):
        known = found.get((place.start, place.end))
        ids = (*(known.ids if known else ()), *sorted(place.ids, key=lambda id: not is_listed(id)))
        found[place.start, place.end] = replace(place, ids=tuple(dict.fromkeys(ids)))
    chosen: list[Place] = []
    for place in sorted(found.values(), key=lambda each: each.start - each.end):
        if all(place.end <= other.start or other.end <= place.start for other in chosen):
            chosen.append(place)
    return sorted((_without_namesakes(each, chosen) for each in chosen), key=lambda p: p.start)


def place_given(name: str, language: Language, db: sqlite3.Connection) -> Place:
    """Return the place that a program gave by its id or its name."""
    ids = [id for place in places_in(name, language, db) if place.text == name for id in place.ids]
    return Place(0, 0, name, tuple(ids) or (name,))


def _genitives(text: str, language: Language) -> Iterator[areas.Mention]:
    """Yield the places whose names take an "s" with no apostrophe: "Bayerns"."""
    for word in _WORD.finditer(text) if BARE_GENITIVES.intersection(language.codes) else ():
        if word[0].istitle() and word[0].endswith("s") and not _is_everyday(word[0]):
            for each in areas.areas_in(word[0][:-1], language):
                yield areas.Mention(*word.span(), each.areas, each.adjective)


def _held(text: str, db: sqlite3.Connection) -> Iterator[Place]:
    words, is_cased = list(_WORD.finditer(text)), not text.islower()
    for at, first in enumerate(words):
        if is_cased and not first[0][0].isupper():
            continue
        for last in words[at : at + LONGEST_NAME]:
            name = text[first.start() : last.end()]
            ids, end = _ids_of(name, db), last.end()
            if code := _REGION.match(text, end):
                inside = tuple(id for id in ids if f"-{code[1]}/" in id)
                ids, end = (inside, code.end()) if inside else (ids, end)
            is_named = last is not first or (is_cased and (at or any(map(is_listed, ids))))
            if ids and (is_named or not _is_everyday(name)):
                yield Place(first.start(), end, text[first.start() : end], ids)


def _ids_of(name: str, db: sqlite3.Connection) -> tuple[str, ...]:
    """A name has its kind if it was published so: Los Angeles is no Los Angeles County."""
    rest, kind = split_kind(name)
    found = [id for id, _ in db.execute(_NAMED, (fold(name),))]
    if kind:
        found += [id for id, held in db.execute(_NAMED, (fold(rest),)) if held == kind]
    return tuple(found)


def _is_everyday(word: str) -> bool:
    return any(term.ideas or term.weight != "content" for term in ideas_in(word))


def _without_namesakes(place: Place, others: list[Place]) -> Place:
    """Paris is the one in France, unless Texas is named too."""
    inside = tuple(id for id in place.ids if any(o.holds(id) for o in others if o is not place))
    listed = tuple(filter(is_listed, place.ids))
    # A publisher's own id for a listed place lies in that place's country, beside no region.
    # Or it lies in the listed place itself, if that is a town.
    holders = {id: id.partition("/")[0] for id in place.ids if "/" in id}
    towns = [id for id in listed if is_kind(id, ["town"])]
    own = (id for id, holder in holders.items() if "-" not in holder or holder in towns)
    return replace(place, ids=(*inside, *listed, *own) if listed else inside or place.ids)
