"""Narrow the catalogue, or a search, by site, area, period, type of file and doubt."""

from __future__ import annotations

import json
import sqlite3
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import fold, shorten, suggestion
from warehouse_crawler.language import areas
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.language.sentences import periods_in
from warehouse_crawler.language.spans import Span, span_of
from warehouse_crawler.language.vocabulary import ANY

LONGEST_FILTER = 300  # characters: more than the name of any host, place or period
LONGEST_ADDRESS = 10_000
SHOWN_AREAS = 10  # of those that share a name
ALL_TIME = Span(date.min, date.max)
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
    file: str | None = None  # its whole address

    def __post_init__(self) -> None:
        for name, text in vars(self).items():
            longest = LONGEST_ADDRESS if name == "file" else LONGEST_FILTER
            if isinstance(text, str) and (len(text) > longest or not text.isprintable()):
                raise UsageError(f"{name}: write one short line, not {shorten(text, 40)!r}.")

    def __bool__(self) -> bool:
        return any(value not in (None, "") for value in vars(self).values())

    def select(self, db: sqlite3.Connection) -> Selection:
        """Apply the filters to the catalogue's index."""
        span = _span(self.period.strip()) if self.period else None
        inside = _areas_inside(db, self.area.strip()) if self.area else None
        conditions = {
            "site": "(site = :site OR substr(site, -length(:site) - 1) = '.' || :site)",
            "file": "url = :file",
            "type": "type = :type",
            "doubtful": "doubtful = :doubtful",
            "areas": "part IN (SELECT part FROM table_areas, json_each(:areas) WHERE area = value)",
            "start": "part IN (SELECT part FROM spans WHERE start <= :end AND :start <= end)",
        }
        values = {
            "site": site_of(self.site.strip()) if self.site else None,
            "type": self.type.strip(". ").lower() if self.type else None,
            "file": self.file or None,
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
    """Read a period, or a run of them that may be open at one end. Nothing else is guessed at."""
    first, slash, last = text.partition("/")
    span = _period(text)
    if slash and not span:
        start, end = (_period(each.strip()) if each else ALL_TIME for each in (first, last))
        span = start and end and Span(start.start, end.end)
    if not span or span.end < span.start:
        raise UsageError(
            f"period: {text!r} is not a period. Write 2020, 2020-Q2, 2020-04, 2020-W16 or "
            "2015/2019; or 2015/ for all since then."
        )
    return span


def _period(text: str) -> Span | None:
    if is_period(text) and text[:1].isalpha() and len(named := periods_in(text, ANY)) == 1:
        return span_of(named[0])
    return span_of(text.upper())


def _areas_inside(db: sqlite3.Connection, text: str) -> frozenset[str]:
    """Return the areas of the warehouse that are, or lie in, the one that *text* names."""
    named = _areas_named(db, text)
    held = {id: frozenset(each for (each,) in db.execute(_HELD, (id,))) for id in named}
    meant = sorted(id for id in held if held[id])
    # Texas is the state, although Texas County is called so too.
    meant = [id for id in meant if fold(named[id].name) == fold(text)] or meant
    if len(meant) > 1:
        choices = ", ".join(f"{id} ({named[id].kind})" for id in meant[:SHOWN_AREAS])
        raise UsageError(f"area: several places are called {text!r}. Give one id: {choices}.")
    return held[meant[0]] if meant else frozenset()


def _areas_named(db: sqlite3.Connection, text: str) -> dict[str, areas.Area]:
    """Return each area that has this id, or else this name in any language."""
    for id in (text, text.upper()):
        if db.execute(_HELD, (id,)).fetchone():
            return {id: areas.Area(id, text, "")}
    rows = db.execute("SELECT id, name, kind FROM areas WHERE folded = ?", (fold(text),))
    named = {row[0]: areas.Area(*row) for row in rows}
    for written in (text, text.title()):
        for mention in areas.areas_in(written, ANY):
            if mention.end - mention.start == len(written):
                named |= {area.id: area for area in mention.areas}
    if not (named or areas.area_of(text.upper())):
        known = [name for (name,) in db.execute("SELECT DISTINCT name FROM areas")]
        advice = suggestion(text, known) if known else "No table here has an area."
        raise UsageError(f"area: no place is called {text!r}. {advice}")
    return named
