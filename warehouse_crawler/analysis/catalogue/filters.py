"""Narrow the catalogue, or a search, by site, area, period, type of file and doubt."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import fold, shorten, suggestion
from warehouse_crawler.language import areas
from warehouse_crawler.language.sentences import periods_in
from warehouse_crawler.language.spans import Span, span_of
from warehouse_crawler.language.vocabulary import ANY

LONGEST_FILTER = 300  # characters: more than the name of any host, place or period
SHOWN_AREAS = 10  # of those that share a name
_HELD = "SELECT inner FROM within JOIN table_areas ON area = inner WHERE outer = ?"


class Selection(NamedTuple):
    """The parts that pass some filters, and the areas and days that their figures must have."""

    parts: frozenset[int]
    areas: frozenset[str] | None = None
    span: Span | None = None

    def has_area(self, id: str) -> bool:
        return self.areas is None or id in self.areas

    def has_period(self, period: str) -> bool:
        if self.span is None:
            return True
        held = span_of(period)
        return held is not None and held.start <= self.span.end and self.span.start <= held.end


@dataclass(frozen=True)
class Filters:
    """What a table must have, in a person's words. None asks for nothing."""

    site: str | None = None  # a host, with its subdomains
    area: str | None = None  # an id or a name, with the areas inside it
    period: str | None = None  # with every period that overlaps it
    type: str | None = None  # of the file: csv, xlsx...
    doubtful: bool | None = None  # whether any of its figures has a doubt

    def __post_init__(self) -> None:
        for name, text in vars(self).items():
            if isinstance(text, str) and (len(text) > LONGEST_FILTER or not text.isprintable()):
                raise UsageError(f"{name}: write one short line, not {shorten(text, 40)!r}.")

    def __bool__(self) -> bool:
        return any(value not in (None, "") for value in vars(self).values())

    def select(self, db: sqlite3.Connection) -> Selection:
        """Apply the filters to the catalogue's index."""
        span = _span(self.period.strip()) if self.period else None
        inside = _areas_inside(db, self.area.strip()) if self.area else None
        conditions = {
            "site": "(site = :site OR substr(site, -length(:site) - 1) = '.' || :site)",
            "type": "type = :type",
            "doubtful": "doubtful = :doubtful",
            "areas": "part IN (SELECT part FROM table_areas, json_each(:areas) WHERE area = value)",
            "start": "part IN (SELECT part FROM spans WHERE start <= :end AND :start <= end)",
        }
        values = {
            "site": site_of(self.site.strip()) if self.site else None,
            "type": self.type.strip(". ").lower() if self.type else None,
            "doubtful": self.doubtful,
            "areas": None if inside is None else json.dumps(list(inside)),
            "start": span and span.start.isoformat(),
            "end": span and span.end.isoformat(),
        }
        wanted = [sql for name, sql in conditions.items() if values[name] is not None]
        found = db.execute(f"SELECT part FROM tables WHERE {' AND '.join(wanted) or 1}", values)
        return Selection(frozenset(part for (part,) in found), inside, span)


def site_of(address: str) -> str:
    """Return the host of a URL or of a bare name, without ``www.``. A local file has none."""
    return address.split("://", 1)[-1].partition("/")[0].lower().removeprefix("www.")


def _span(text: str) -> Span:
    named = [text.upper()] if span_of(text.upper()) else periods_in(text, ANY)
    if not (spans := list(filter(None, map(span_of, named)))):
        raise UsageError(
            f"period: {text!r} is not a period. Write 2020, 2020-Q2, 2020-W16 or 2015/2019."
        )
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _areas_inside(db: sqlite3.Connection, text: str) -> frozenset[str]:
    """Return the areas of the warehouse that are, or lie in, the one that *text* names."""
    named = _areas_named(db, text)
    held = {id: frozenset(each for (each,) in db.execute(_HELD, (id,))) for id in named}
    if len(meant := sorted(id for id in held if held[id])) > 1:
        choices = ", ".join(f"{id} ({named[id]})" for id in meant[:SHOWN_AREAS])
        raise UsageError(f"area: several places are called {text!r}. Give one id: {choices}.")
    return frozenset().union(*held.values())


def _areas_named(db: sqlite3.Connection, text: str) -> dict[str, str]:
    """Return the kind of each area that has this id, or else this name in any language."""
    for id in (text, text.upper()):
        if db.execute(_HELD, (id,)).fetchone():
            return {id: ""}
    named = dict(db.execute("SELECT id, kind FROM areas WHERE folded = ?", (fold(text),)))
    for written in (text, text.title()):
        for mention in areas.areas_in(written, ANY):
            if mention.end - mention.start == len(written):
                named |= {area.id: area.kind for area in mention.areas}
    if not (named or areas.area_of(text.upper())):
        known = [name for (name,) in db.execute("SELECT DISTINCT name FROM areas")]
        advice = suggestion(text, known) if known else "No table here has an area."
        raise UsageError(f"area: no place is called {text!r}. {advice}")
    return named
