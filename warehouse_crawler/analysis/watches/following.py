"""Hold what a watch saw last against what the warehouse gives today."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from warehouse_crawler.analysis.revisions import revisions_of
from warehouse_crawler.analysis.revisions.linking import EditionIndex, entry_of
from warehouse_crawler.analysis.revisions.records import Comparison
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.analysis.series.members import Editions
from warehouse_crawler.analysis.series.placing import tables_where
from warehouse_crawler.analysis.series.points import UNORDERED
from warehouse_crawler.core.errors import NotFoundError
from warehouse_crawler.core.text import number
from warehouse_crawler.core.unfold import Record, amount_of
from warehouse_crawler.store import removals
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.trace import locate_part, trace
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

KINDS = ("figure", "series", "table")
_VALUE = ("value", "raw", "flag", "unit", "unit_kind", "scale")
_ABOUT = ("id", "period", "labels", "doubt", "corrected", "source")
_Held = tuple[Version, Part]


def news(warehouse: Warehouse, kind: str, id: str, seen: Record) -> Iterator[Record]:
    """Yield what has changed since *seen*, and bring *seen* up to date. At first it is empty."""
    version, part, _ = locate_part(warehouse, id)
    if version.url in removals.removed(warehouse):
        raise NotFoundError(f"{version.url} was removed. Put it back, or watch another edition.")
    if kind == "table":
        return _of_table(warehouse, _as_read_today(warehouse, version, part), seen)
    return _of_series(warehouse, id, seen, only_own=kind == "figure")


def _brief(figure: Record) -> Record:
    amount = amount_of(figure["value"], figure["scale"])
    return {key: figure[key] for key in (*_VALUE, *_ABOUT)} | {"amount": amount}


def _of_series(warehouse: Warehouse, id: str, seen: Record, only_own: bool) -> Iterator[Record]:
    """A figure is watched for its own revisions, and for the periods that come after it."""
    points = _points(warehouse, id, only_own)
    is_first_look, removed = not seen, removals.removed(warehouse)
    periods = Counter(point["period"] for point in points)
    for at, point in enumerate(points):
        key, new = point["period"] or "", _brief(point)
        if periods[point["period"]] > 1:  # other days under one name
            key += f" {point['period_start']} {point['period_end']}"
        if is_first_look:  # the very figure that is chosen may be out of date already
            seen[key] = _brief(trace(warehouse, id)) if only_own and not at else new
        old, seen[key] = seen.get(key), new
        if old is None:
            yield {"change": "added", "old": None, "new": new}
        elif old["source"]["url"] in removed:
            continue  # the earlier edition shows again, which no publisher did
        elif _says(old) != _says(new) and not (only_own and at):
            same_file = old["source"]["sha256"] == new["source"]["sha256"]
            yield {"change": "reread" if same_file else "revised", "old": old, "new": new}


def _points(warehouse: Warehouse, id: str, from_own: bool) -> list[Record]:
    """Return the latest edition of each figure of a series, or of those from this one on."""
    points = SeriesIndex(warehouse).points(id)
    if not points[0].get("series"):
        return revisions_of(warehouse, id)[-1:]
    if from_own:
        own = revisions_of(warehouse, id)[-1]
        holding = [at for at, p in enumerate(points) if id in (p["id"], *p["history"])]
        found = holding or [at for at, p in enumerate(points) if p["period"] == own["period"]]
        if not found:
            return [own]
        points = points[found[0] :]
    for at, point in enumerate(points):
        if UNORDERED in (point["doubt"] or ""):  # the file that came last is then the news
            rivals = point["id"], *point["history"]
            last = max(rivals, key=lambda each: _age(locate_part(warehouse, each)[:2]))
            points[at] = trace(warehouse, last) | {"doubt": point["doubt"]}
    return points


def _says(figure: Record) -> str | None:
    return figure["flag"] if figure["amount"] is None else number(figure["amount"])


def _as_read_today(warehouse: Warehouse, version: Version, table: Part) -> _Held:
    """A correction or a new extractor gives a table another id."""
    place = table.relation.member, table.relation.sheet
    near = [
        p for p in parts_of(warehouse, version) if (p.relation.member, p.relation.sheet) == place
    ]
    same = [p for p in near if p.id == table.id]
    found = same or [p for p in near if p.relation.name == table.relation.name] or near
    if len(found) != 1:
        raise NotFoundError(f"{version.url} is read as other tables today. Watch one of those.")
    return version, found[0]


def _of_table(warehouse: Warehouse, table: _Held, seen: Record) -> Iterator[Record]:
    tables, steps, copies = _family(warehouse, table)
    known = {part for part, (version, _) in tables.items() if version.id in seen}
    seen.update({version.id: version.url for version, _ in tables.values()})
    for part in sorted(tables.keys() - known) if known else ():
        # An earlier edition that is found late is no news, and nor is the same in another format.
        if any(new in known for old, new in steps if old == part):
            continue
        if any(other in known or other < part for other in copies.get(part, ())):
            continue
        if earlier := [tables[old] for old, new in steps if new == part]:
            compared = Comparison([max(earlier, key=_age)[1]], [tables[part][1]])
            for change in compared.changes(("revised", "added")):
                old, new = change["old"] and _brief(change["old"]), _brief(change["new"])
                yield {"change": change["change"], "old": old, "new": new}


def _age(table: _Held) -> tuple[str, int]:
    return table[0].fetched_at, table[0].serial


def _dataset(warehouse: Warehouse, table: Part) -> list[_Held]:
    """Return the tables of a table's dataset in order, and where that is unknown, as they came."""
    series = SeriesIndex(warehouse)
    dataset = series.dataset_of(table.id)
    found = series.read(lambda db: tables_where(db, "dataset = ?", dataset))
    held = {each.id: locate_part(warehouse, each.id)[:2] for each in found}
    found.sort(key=lambda each: _age(held[each.id]))
    found.sort(key=cmp_to_key(Editions(warehouse, found).compare))
    return [held[each.id] for each in found]


def _family(
    warehouse: Warehouse, table: _Held
) -> tuple[dict[int, _Held], list[tuple[int, int]], dict[int, list[int]]]:
    """Return a table's editions and continuations by part, which follows which, and the copies."""
    ordered = _dataset(warehouse, table[1])
    tables = {held[1].id: held for held in (table, *ordered)}

    def follow(db: sqlite3.Connection) -> set[tuple[int, int, str]]:
        links, waiting = set(), list(tables)
        query = "SELECT old, new, kind FROM links WHERE old = ?1 OR new = ?1"
        for part in waiting:
            for old, new, kind in db.execute(query, (part,)).fetchall():
                other = new if old == part else old
                if other not in tables and (entry := entry_of(db, other)):
                    tables[other] = entry.stored(warehouse)
                    waiting.append(other)
                if other in tables:
                    links.add((old, new, kind))
        return links

    links = EditionIndex(warehouse).read(follow)
    steps: list[tuple[int, int]] = []
    copies: dict[int, list[int]] = {}
    for old, new, kind in sorted(links):
        if kind == "copy":
            copies.setdefault(old, []).append(new)
            copies.setdefault(new, []).append(old)
        else:  # a URL may have gone back to an earlier document
            back = kind == "version" and _age(tables[old]) > _age(tables[new])
            steps.append((new, old) if back else (old, new))
    # A table of other periods is an edition of none, and continues the one before it.
    paired = {part for step in steps for part in step}
    in_order = pairwise(held[1].id for held in ordered)
    return tables, steps + [step for step in in_order if not paired.issuperset(step)], copies
