"""Hold what a watch saw last against what the warehouse gives today."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from warehouse_crawler.analysis.revisions import revisions_of
from warehouse_crawler.analysis.revisions.linking import EditionIndex, entry_of
from warehouse_crawler.analysis.revisions.records import Comparison
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.core.errors import NotFoundError
from warehouse_crawler.core.text import number
from warehouse_crawler.core.unfold import Record, amount_of
from warehouse_crawler.store import removals
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

KINDS = ("figure", "series", "table")
_KEPT = ("id", "value", "raw", "flag", "unit", "scale", "period", "labels", "doubt", "source")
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
    return {key: figure[key] for key in _KEPT} | {"amount": amount}


def _of_series(warehouse: Warehouse, id: str, seen: Record, only_own: bool) -> Iterator[Record]:
    """A figure is watched for its own revisions, and for the periods that come after it."""
    points = SeriesIndex(warehouse).points(id)
    if not points[0].get("series"):
        points = revisions_of(warehouse, id)[-1:]
    own = 0
    if only_own:
        period = revisions_of(warehouse, id)[-1]["period"]
        holding = [at for at, p in enumerate(points) if id in (p["id"], *p.get("history", ()))]
        own = next(iter(holding or [at for at, p in enumerate(points) if p["period"] == period]), 0)
    is_first_look, removed = not seen, removals.removed(warehouse)
    periods = Counter(point["period"] for point in points)
    for at, point in enumerate(points[own:]):
        key, new = point["period"] or "", _brief(point)
        if periods[point["period"]] > 1:  # other days under one name
            key += f" {point['period_start']} {point['period_end']}"
        old, seen[key] = seen.get(key), new
        if old is None:
            yield from () if is_first_look else [{"change": "added", "old": None, "new": new}]
        elif old["source"]["url"] in removed:
            continue  # the earlier edition shows again, which no publisher did
        elif _says(old) != _says(new) and not (only_own and at):
            same_file = old["source"]["sha256"] == new["source"]["sha256"]
            yield {"change": "reread" if same_file else "revised", "old": old, "new": new}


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


def _family(
    warehouse: Warehouse, table: _Held
) -> tuple[dict[int, _Held], list[tuple[int, int]], dict[int, list[int]]]:
    """Return a table's editions and continuations by part, which follows which, and the copies."""
    series, editions = SeriesIndex(warehouse), EditionIndex(warehouse)
    dataset = series.dataset_of(table[1].id)
    ordered = [
        locate_part(warehouse, id)[:2] for id in (series.tables_of(dataset) if dataset else ())
    ]
    tables = {held[1].id: held for held in (table, *ordered)}
    links: set[tuple[int, int, str]] = set()
    query = "SELECT old, new, kind FROM links WHERE old = ?1 OR new = ?1"
    waiting = list(tables)
    for part in waiting:
        for old, new, kind in editions.read(lambda db: db.execute(query, (part,)).fetchall()):  # noqa: B023
            other = old + new - part
            if other not in tables and (entry := editions.read(lambda db: entry_of(db, other))):  # noqa: B023
                tables[other] = entry.stored(warehouse)
                waiting.append(other)
            links.update([(old, new, kind)] if other in tables else ())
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
