"""List what crawls changed: between versions of one URL, and between editions across URLs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from warehouse_crawler.analysis.revisions import history
from warehouse_crawler.analysis.revisions.history import State
from warehouse_crawler.analysis.revisions.linking import EditionIndex, entry_of
from warehouse_crawler.analysis.revisions.records import KINDS, Comparison, Record
from warehouse_crawler.analysis.revisions.tuples import tuple_changes
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.recovery import UNFINISHED
from warehouse_crawler.store.warehouse import Warehouse

_crawls, _versions, _extractions = schema.crawls.c, schema.versions.c, schema.extractions.c
_fetches = schema.fetches.c
# A request that found a version gone. Times alone cannot tell, as they are kept to the second.
_FOUND_GONE = sa.and_(
    _fetches.url == _versions.url,
    _fetches.fetched_at >= _versions.vanished_at,
    _fetches.version.is_distinct_from(_versions.id),
)


@dataclass(frozen=True)
class _Wanted:
    since: str | None
    as_of: str | None
    url: re.Pattern[str]
    kinds: Collection[str]
    tell: Callable[[str], None]

    def covers(self, *fetched: str) -> bool:
        """Whether the later of two documents came within the time asked for."""
        return (self.since or "") <= max(fetched) <= (self.as_of or "9")


def changes(
    warehouse: Warehouse,
    crawl: int | None = None,
    since: str | None = None,
    *,
    as_of: str | None = None,
    url: str | None = None,
    kinds: Collection[str] = KINDS,
    tell: Callable[[str], None] = lambda note: None,
) -> Iterator[Record]:
    """Yield what one crawl changed, or all since a time; by default, each site's latest crawl.

    *url* is a regular expression, searched in both sources. A document seen for the first time
    gives no changes, unless it is an edition of another. *tell* gets a note on each document that
    vanished or could not be compared in full.
    """
    try:
        wanted = _Wanted(since, as_of, re.compile(url or ""), kinds, tell)
    except re.error as error:
        raise UsageError(f"--url: {url!r} is not a regular expression ({error}).") from None
    crawls = _crawls_of(warehouse, crawl, wanted)
    _tell_vanished(warehouse, None if since and crawl is None else crawls, wanted)
    links = _edition_links(warehouse, crawls, wanted)
    for each in crawls:
        for change in _between_versions(warehouse, each, wanted):
            yield change | {"crawl": each}
        for change in _between_editions((link for link in links if link.crawl == each), kinds):
            yield change | {"crawl": each}


def changing_crawls(warehouse: Warehouse) -> list[Record]:
    """List the crawls that may have changes or notes, the latest first, without comparing."""
    other, sites = schema.versions.alias().c, schema.sites
    read = sa.select(other.url).join_from(
        other.url.table, schema.extractions, other.subject == _extractions.subject
    )
    read = read.join(schema.parts, schema.parts.c.extraction == _extractions.key)
    before = schema.versions.alias().c
    again = sa.exists().where(before.url == _versions.url, before.serial < _versions.serial)
    with_tuples = _versions.url.in_(read) & _versions.url.not_in(removals.removed_urls())
    changed = sa.select(_versions.crawl).where(with_tuples, again)
    lost = sa.select(sa.func.min(_fetches.crawl)).where(_FOUND_GONE, with_tuples)
    lost = lost.group_by(_versions.id)
    query = "SELECT DISTINCT crawl FROM links WHERE kind = 'edition'"
    linked = EditionIndex(warehouse).read(lambda db: [row[0] for row in db.execute(query)])
    found = (
        sa.select(_crawls.id, _crawls.started_at, sites.c.url)
        .select_from(schema.crawls.outerjoin(sites, sites.c.id == _crawls.site))
        .where(_crawls.id.in_(changed) | _crawls.id.in_(lost) | _crawls.id.in_(linked))
    )
    rows = warehouse.catalogue.rows(found.order_by(_crawls.id.desc()))
    return [{"crawl": crawl, "at": at, "site": site} for crawl, at, site in rows]


def _crawls_of(warehouse: Warehouse, crawl: int | None, wanted: _Wanted) -> list[int]:
    if crawl is not None:
        if not warehouse.catalogue.first(sa.select(_crawls.id).where(_crawls.id == crawl)):
            raise UsageError(f"there is no crawl {crawl}. `warehouse status` lists them.")
        return [crawl]
    brought = sa.select(_versions.crawl).where(_versions.fetched_at <= (wanted.as_of or "9"))
    query = sa.select(sa.func.max(_crawls.id)).group_by(_crawls.site)
    removing = removals.marks(_fetches.crawl).where(_fetches.version.is_(None))
    query = query.where(_crawls.id.not_in(removing))
    if wanted.since:
        query = brought.where(_versions.fetched_at >= wanted.since).distinct()
    elif wanted.as_of:
        query = query.where(_crawls.id.in_(brought) | (_crawls.started_at <= wanted.as_of))
    found = {row[0] for row in warehouse.catalogue.rows(query)}
    return sorted(found if wanted.since else _with_runs_cut_short(warehouse, found))


def _with_runs_cut_short(warehouse: Warehouse, latest: set[int]) -> Iterator[int]:
    """A crawl that was stopped and run again found some of its changes before it was stopped."""
    query = sa.select(_crawls.id, _crawls.site, _crawls.outcome).order_by(_crawls.id.desc())
    goes_on: dict[str | None, bool] = {}
    for crawl, site, outcome in warehouse.catalogue.rows(query):
        goes_on[site] = crawl in latest or (goes_on.get(site, False) and outcome in UNFINISHED)
        if goes_on[site]:
            yield crawl


def _tell_vanished(warehouse: Warehouse, crawls: list[int] | None, wanted: _Wanted) -> None:
    query = (
        sa.select(_versions.url, _versions.vanished_at)
        .join_from(schema.versions, schema.extractions, _versions.subject == _extractions.subject)
        .join(schema.parts, schema.parts.c.extraction == _extractions.key)
        .where(_versions.vanished_at.is_not(None), _versions.url.not_in(removals.removed_urls()))
        .distinct()
    )
    if crawls is not None:
        query = query.where(sa.exists().where(_fetches.crawl.in_(crawls), _FOUND_GONE))
    for url, when in sorted(map(tuple, warehouse.catalogue.rows(query))):
        if wanted.url.search(url) and wanted.covers(when):
            wanted.tell(f"{url} vanished on {when[:10]}. Nothing of it is listed as removed.")


def _tell_unread(warehouse: Warehouse, known: list[State], extractor: str, wanted: _Wanted) -> None:
    """Say so if the last of a URL's documents gave less than all, where an earlier gave some."""
    state = known[-1]
    trouble, read = state.trouble(warehouse, extractor), state.was_read(warehouse, extractor)
    if (trouble or not read) and (last := history.last_read(warehouse, known[:-1], extractor)):
        relation = last.parts(warehouse, extractor)[0].relation
        who = "wrapper" if relation.kind == "wrapper" else "extractor"
        by = f" by {who} {extractor}" if relation.has_view else ""
        cause = trouble or ("no tuples" if relation.has_view else "no figures")
        wanted.tell(
            f"{state.versions[0].url} changed, but {'not all' if read else 'nothing'} was read{by} "
            f"({cause.rstrip('.')}). Nothing of it is listed as removed."
        )


def _between_versions(warehouse: Warehouse, crawl: int, wanted: _Wanted) -> Iterator[Record]:
    other = schema.versions.alias().c
    again = sa.exists().where(other.url == _versions.url, other.sha256 != _versions.sha256)
    changed = sa.select(_versions.url).where(_versions.crawl == crawl, again)
    changed = changed.where(_versions.url.not_in(removals.removed_urls()))
    any_time = schema.versions.alias()
    query = (
        sa.select(any_time.c.url, _extractions.extractor)
        .join_from(any_time, schema.extractions, any_time.c.subject == _extractions.subject)
        .where(any_time.c.url.in_(changed), ~_extractions.superseded)
        .distinct()
    )
    for url, extractor in sorted(map(tuple, warehouse.catalogue.rows(query))):
        known = history.states(warehouse, url, crawl) if wanted.url.search(url) else []
        for at, state in enumerate(known):
            if state.crawl == crawl and wanted.covers(state.fetched_at):
                _tell_unread(warehouse, known[: at + 1], extractor, wanted)
        for old, new in history.steps(warehouse, known, extractor, crawl):
            if wanted.covers(new.fetched_at):
                yield from _step(warehouse, old, new, extractor, wanted.kinds)


def _step(
    warehouse: Warehouse, old: State, new: State, extractor: str, kinds: Collection[str]
) -> Iterator[Record]:
    before, after = (state.parts(warehouse, extractor) for state in (old, new))
    # What was missed on one side would pass for added or removed.
    for state, unsure in ((old, "added"), (new, "removed")):
        if state.trouble(warehouse, extractor):
            kinds = [kind for kind in kinds if kind != unsure]
    if any(state.trouble(warehouse, extractor, ["correction"]) for state in (old, new)):
        kinds = [kind for kind in kinds if kind == "revised"]  # the two were not read alike
    if not any(part.relation.has_view for part in (*before, *after)):
        yield from Comparison(before, after).changes(kinds, old.whole and new.whole)
        return
    found = tuple_changes(_tuples(before), _tuples(after))
    yield from (change for change in found if change["change"] in kinds)


def _tuples(parts: list[Part]) -> list[Record]:
    return [record for part in parts for record in part.tuples()]


class _Link(NamedTuple):
    """Two editions of a table, and the crawl that brought them together."""

    crawl: int
    old: Part
    new: Part
    ordered_by: str


def _edition_links(warehouse: Warehouse, crawls: list[int], wanted: _Wanted) -> list[_Link]:
    query = "SELECT crawl, old, new, ordered_by FROM links WHERE kind = 'edition' AND crawl = ?"
    rows = EditionIndex(warehouse).read(
        lambda db: [
            (crawl, entry_of(db, old), entry_of(db, new), why)
            for each in crawls
            for crawl, old, new, why in db.execute(query, (each,)).fetchall()
        ]
    )
    links, later = [], defaultdict(set)
    for crawl, old, new, why in rows:
        if old and new:
            (first, before), (second, after) = old.stored(warehouse), new.stored(warehouse)
            if wanted.covers(first.fetched_at, second.fetched_at):
                later[before.id].add(after.id)
                if wanted.url.search(old.url) or wanted.url.search(new.url):
                    links.append(_Link(crawl, before, after, why))
    # An edition that came between two others gives the same changes, step by step.
    direct = [link for link in links if not _is_bridged(link, later)]
    return sorted(direct, key=lambda link: (_place(link.new), _place(link.old)))


def _place(table: Part) -> tuple[str, int]:
    return table.origin.url, table.origin.first


def _is_bridged(link: _Link, later: Mapping[int, set[int]]) -> bool:
    """Whether the new edition also follows the old one by way of others."""
    seen, reached = set[int](), later[link.old.id] - {link.new.id}
    while reached:
        seen |= reached
        reached = {step for each in reached for step in later.get(each, ())} - seen
    return link.new.id in seen


def _between_editions(links: Iterable[_Link], kinds: Collection[str]) -> Iterator[Record]:
    for link in links:
        for change in Comparison([link.old], [link.new]).changes(kinds, whole=False):
            yield change | {"ordered_by": link.ordered_by}
