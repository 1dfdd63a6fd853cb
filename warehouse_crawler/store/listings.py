"""The catalogue as people read it: files, fetches, crawls, problems, and the state of each site."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.store import descriptions, removals, schema, versions
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.locks import is_locked
from warehouse_crawler.store.part_rows import select_current
from warehouse_crawler.store.warehouse import Warehouse

Record = dict[str, Any]
CURVE_POINTS = 200  # a chart shows no more detail than this
_fetches, _crawls, _problems = schema.fetches.c, schema.crawls.c, schema.problems.c


def views(as_of: str | None) -> dict[str, sa.Select[Any]]:
    return {
        "files": files(as_of),
        "fetches": _fetch_listing(as_of),
        "crawls": _crawl_listing(),
        "problems": problems(as_of),
    }


def files(as_of: str | None = None, *where: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """Select each URL's latest data file: once, however many of its sheets were added."""
    every = schema.versions.c
    is_file = every.url.in_(sa.select(every.url).where(every.role == "file"))
    shown = versions.current(as_of, is_file, *where)
    names = ("url", "sha256", "name", "type", "bytes")
    vanished = sa.func.max(shown.c.vanished_at)
    said, partial = schema.descriptions, schema.partial_versions
    return (
        sa.select(*(shown.c[name] for name in names))
        .add_columns(
            sa.func.min(shown.c.fetched_at).label("fetched_at"),
            sa.func.min(shown.c.mirror).label("mirror"),
            (sa.case((vanished <= as_of, vanished)) if as_of else vanished).label("vanished_at"),
            *(sa.func.max(said.c[name]).label(name) for name in descriptions.SHOWN),
            sa.func.max(partial.c.reason).label("partial"),
        )
        .outerjoin_from(shown, said, said.c.url == shown.c.url)
        .outerjoin(partial, partial.c.version == shown.c.id)
        .where(shown.c.role == "file")
        .group_by(*(shown.c[name] for name in names))
        .order_by(shown.c.url)
    )


def file_record(row: Row) -> Record:
    found = row._asdict()
    source = {key: found.pop(key) for key in ("url", "sha256", "fetched_at", "mirror")}
    return {"source": source, **found}


def _fetch_listing(as_of: str | None) -> sa.Select[Any]:
    own = (column for column in _fetches if column.name != "version")
    query = sa.select(*own, schema.versions.c.sha256).outerjoin(
        schema.versions, schema.versions.c.id == _fetches.version
    )
    return query.where(_fetches.fetched_at <= as_of if as_of else sa.true()).order_by(_fetches.id)


def _crawl_listing() -> sa.Select[Any]:
    return (
        sa.select(_crawls.id, schema.sites.c.url, schema.sites.c.mirror, _crawls.round)
        .add_columns(_crawls.started_at, _crawls.finished_at, _crawls.outcome, _crawls.message)
        .add_columns(*(sa.cast(_crawls[n], sa.Text).label(n) for n in ("options", "tally")))
        .outerjoin_from(schema.crawls, schema.sites, schema.sites.c.id == _crawls.site)
        .order_by(_crawls.id)
    )


def problems(as_of: str | None = None) -> sa.Select[Any]:
    """Select what the extractors had to say of the current documents."""
    every = schema.versions.c
    troubled = sa.select(every.url).where(every.subject.in_(sa.select(_problems.subject)))
    shown = versions.current(as_of, every.url.in_(troubled))
    return (
        sa.select(shown.c.url, shown.c.sha256, shown.c.type)
        .add_columns(_problems.extractor, _problems.kind, _problems.message)
        .join_from(shown, schema.problems, _problems.subject == shown.c.subject)
        .order_by(shown.c.url)
    )


def problems_of(warehouse: Warehouse, crawls: list[int]) -> list[Record]:
    """List the losses and wrapper alarms among the current documents that some crawls brought."""
    brought = sa.select(schema.versions.c.url).where(schema.versions.c.crawl.in_(crawls))
    found = problems().subquery()
    query = sa.select(found).where(
        found.c.url.in_(brought), found.c.kind.not_in(["empty", "doubt"])
    )
    return [row._asdict() for row in warehouse.catalogue.rows(query)]


def discovery_curve(warehouse: Warehouse, crawls: list[int]) -> list[tuple[int, int]]:
    """Count the data files after each number of requests, in at most about CURVE_POINTS points."""
    made = sa.select(_fetches.outcome).where(
        _fetches.crawl.in_(crawls), _fetches.outcome != "refused"
    )
    found = (
        row.outcome == "file" for row in warehouse.catalogue.stream(made.order_by(_fetches.id))
    )
    curve = list(enumerate(accumulate(found, initial=0)))
    return [*curve[: -1 : len(curve) // CURVE_POINTS + 1], curve[-1]]


def failed_urls(warehouse: Warehouse, crawls: list[int] | None = None) -> list[Record]:
    """List the URLs whose latest fetch failed, in any crawl or in some."""
    failed = sa.select(_fetches.url).where(_fetches.outcome == "failed")
    failed = failed if crawls is None else failed.where(_fetches.crawl.in_(crawls))
    latest = (
        sa.select(sa.func.max(_fetches.id))
        .where(_fetches.url.in_(failed), _fetches.outcome != "postponed")
        .group_by(_fetches.url)
    )
    query = sa.select(_fetches.url, _fetches.fetched_at, _fetches.error, _fetches.linked_from)
    query = query.where(_fetches.id.in_(latest), _fetches.outcome == "failed")
    return [row._asdict() for row in warehouse.catalogue.rows(query.order_by(_fetches.url))]


def totals(warehouse: Warehouse) -> Record:
    catalogue = warehouse.catalogue
    kept = catalogue.rows(files())
    shown = select_current().order_by(None).subquery()
    relations, tuples = catalogue.rows(sa.select(sa.func.count(), sa.func.sum(shown.c.tuples)))[0]
    every = schema.versions.c
    pages = sa.select(sa.func.count(every.url.distinct())).where(every.role == "page")
    pages = pages.where(every.url.not_in(removals.removed_urls()))
    return {
        "pages": catalogue.rows(pages)[0][0],
        "files": len(kept),
        "file_types": dict(Counter(row.type for row in kept).most_common()),
        "vanished": sum(bool(row.vanished_at) for row in kept),
        "relations": relations,
        "tuples": int(tuples or 0),
    }


def outdated(warehouse: Warehouse, extractor: str, version: str) -> int:
    """Count the documents whose tuples another version of this extractor read."""
    read = schema.extractions.c
    is_same = (read.version == version) | read.version.startswith(f"{version}+")  # if corrected
    older = (read.extractor == extractor) & ~is_same & ~read.superseded
    shown = read.subject.in_(sa.select(versions.current(None).c.subject))
    return int(warehouse.catalogue.rows(sa.select(sa.func.count()).where(older, shown))[0][0])


def sites(warehouse: Warehouse) -> list[Record]:
    """Describe each site: its crawls, newest first, its arms, best first, and its traps."""
    from warehouse_crawler.frontier import Coverage
    from warehouse_crawler.store.sites import Site

    columns = (schema.sites.c[name] for name in ("url", "mirror", "traps"))
    found = []
    for row in warehouse.catalogue.rows(sa.select(*columns).order_by(schema.sites.c.url)):
        site = Site(warehouse, row.url, row.mirror)
        query = sa.select(schema.crawls).where(_crawls.site == site.id).order_by(_crawls.id.desc())
        crawls = [each._asdict() for each in warehouse.catalogue.rows(query)]
        for number, crawl in enumerate(crawls):
            if crawl["outcome"] is None:
                running = number == 0 and is_locked(warehouse, site.lock_name)
                crawl["outcome"] = "running" if running else "killed"
        arms = sorted(site.arms(), key=lambda arm: -arm.estimate)
        coverage = Coverage.from_json(crawls[0]["tally"] or {}) if crawls else None
        found.append(
            {
                "id": site.id,
                "url": row.url,
                "mirror": row.mirror,
                "crawls": crawls,
                "coverage": coverage and coverage._asdict() | {"message": coverage.sentence()},
                "arms": [{k: v for k, v in arm._asdict().items() if k != "extra"} for arm in arms],
                "traps": [
                    dict(zip(("pattern", "example", "dropped"), trap, strict=True))
                    for trap in row.traps or ()
                ],
            }
        )
    return found
