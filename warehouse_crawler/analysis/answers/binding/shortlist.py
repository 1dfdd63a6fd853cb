"""Pick, from the catalogue's index, the few tables that are worth reading for a request."""

from __future__ import annotations

import json
import math
import sqlite3
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from warehouse_crawler.analysis.answers.binding.request import Need, Request, phrases_by_idea
from warehouse_crawler.analysis.answers.binding.timing import span_asked
from warehouse_crawler.analysis.catalogue.words import roots_in
from warehouse_crawler.language.areas.gazetteer import country_of
from warehouse_crawler.language.ideas import akin
from warehouse_crawler.language.plans import When

MOST_TABLES = 24
MOST_ASTRAY = 3  # tables of other periods or places, which are read only to say what is missing
LEAST_SHARE = 0.75  # of the best table's score; the index misses compounds and units
KIN = 0.8  # the worth of a word that is only akin to the one asked for
INCIDENTAL = 0.4  # the worth of a word that may well be in another table by chance
HOME_SHARE, SAMPLED_TABLES = 2 / 3, 200
_SPREADS = """SELECT (SELECT min(area) FROM table_areas WHERE part = tables.part) AS first_area,
    (SELECT max(area) FROM table_areas WHERE part = tables.part)
FROM tables WHERE site = ? AND instr(url, ?) = 1 AND first_area IS NOT NULL LIMIT ?"""
_WORDS = "SELECT words.root, part FROM json_each(?) CROSS JOIN words ON words.root = value"
_AREAS = (
    "SELECT part FROM json_each(?) JOIN within ON outer = value JOIN table_areas ON area = inner"
)
_OWN_AREAS = "SELECT part FROM json_each(?) JOIN table_areas ON area = value"
_DATED = "SELECT part FROM spans WHERE end >= ? AND start <= ?"
_TABLES = "SELECT part, tables.id, last_day FROM json_each(?) JOIN tables ON part = value"


class Shortlist(NamedTuple):
    """The id of each table, the likeliest first, with the text of the link that led to it."""

    likely: list[tuple[str, str]]
    astray: list[tuple[str, str]]


def shortlist(
    db: sqlite3.Connection, request: Request, when: When | None, inside: bool
) -> Shortlist:
    """Rank tables by their share of the needs. With *inside*, a place's parts count for it."""
    (count,) = db.execute("SELECT count(*) FROM tables").fetchone()
    scores: dict[int, float] = defaultdict(float)
    for need in request.content:
        held = _tables_with(db, need)
        weight = INCIDENTAL if need.role in ("setting", "verb", "class") else 1
        for part, worth in held.items():
            scores[part] += weight * worth * (1 + math.log((count + 1) / (len(held) + 1)))
    placed: dict[int, int] = defaultdict(int)
    for place in request.places:
        located = db.execute(_AREAS if inside else _OWN_AREAS, (json.dumps(place.ids),))
        for part in {part for (part,) in located} | _having(db, [roots_in(place.text)]):
            placed[part] += 1
    span = span_asked(when)
    dated = span and {part for (part,) in db.execute(_DATED, (str(span.start), str(span.end)))}
    least = LEAST_SHARE * max(scores.values(), default=0)
    rows = db.execute(_TABLES, (json.dumps(list(scores)),)).fetchall()
    rows.sort(key=lambda row: (round(scores[row[0]], 6), placed[row[0]], row[2], row[1]))
    likely: list[tuple[int, str]] = []
    astray: list[tuple[int, str]] = []
    best_placed = max((placed[part] for part in scores if scores[part] >= least), default=0)
    for part, id, last_day in reversed(rows):
        is_dated = dated is None or not last_day or part in dated
        is_placed = placed[part] or not best_placed or not _has_areas(db, part)
        if is_dated and is_placed and len(likely) < MOST_TABLES:
            least = min(least, scores[part]) if not likely else least
            likely += [(part, id)] * (scores[part] >= least)
        elif len(astray) < MOST_ASTRAY and is_placed:
            astray.append((part, id))
        if likely and scores[part] < least:
            break
    return Shortlist(*([_listed(db, *each) for each in tables] for tables in (likely, astray)))


def _listed(db: sqlite3.Connection, part: int, id: str) -> tuple[str, str]:
    query = "SELECT json_extract(record, '$.listing.link_text') FROM records WHERE part = ?"
    return id, db.execute(query, (part,)).fetchone()[0] or ""


def home_of(db: sqlite3.Connection, site: str, folder: str) -> str | None:
    """Return the country that most of a folder's tables with areas are wholly about."""
    spreads = db.execute(_SPREADS, (site, folder, SAMPLED_TABLES)).fetchall()
    homes = Counter(country_of(a) for a, z in spreads if country_of(a) == country_of(z))
    return next((id for id, n in homes.most_common(1) if n >= HOME_SHARE * len(spreads)), None)


def _has_areas(db: sqlite3.Connection, part: int) -> bool:
    return bool(db.execute("SELECT 1 FROM table_areas WHERE part = ?", (part,)).fetchone())


def _tables_with(db: sqlite3.Connection, need: Need) -> dict[int, float]:
    kin = [form for idea in _kin(need.idea) for form in _forms(idea)]
    own = _having(db, [roots_in(need.term.text), *_forms(need.idea)])
    kin += [frozenset([root]) for root in need.forms]
    return dict.fromkeys(_having(db, kin), KIN) | dict.fromkeys(own, 1.0)


def _having(db: sqlite3.Connection, forms: list[frozenset[str]]) -> set[int]:
    """Return the tables that have all the roots of one of the forms."""
    parts: dict[str, set[int]] = defaultdict(set)
    for root, part in db.execute(_WORDS, (json.dumps(list(frozenset().union(*forms))),)):
        parts[root].add(part)
    found = (set.intersection(*(parts[root] for root in form)) for form in forms if form)
    return set().union(*found)


@cache
def _kin(idea: str) -> list[str]:
    return [other for other in phrases_by_idea() if akin(idea, other)]


@cache
def _forms(idea: str) -> list[frozenset[str]]:
    """Return the index's roots for each way to say an idea."""
    forms = map(roots_in, phrases_by_idea().get(idea, ()))
    return [frozenset(root for root in form if "_" not in root) for form in forms]
