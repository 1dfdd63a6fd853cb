"""What a warehouse holds, by publisher and by file; and a series with its earlier editions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from warehouse_crawler.analysis.catalogue import newest_tables, tables_by_file
from warehouse_crawler.analysis.catalogue.filters import site_of
from warehouse_crawler.analysis.observations import records_at
from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core.text import fold
from warehouse_crawler.core.unfold import amount_of
from warehouse_crawler.language.units import without_scale
from warehouse_crawler.store.trace import locate_part

Data = dict[str, Any]


def held_files(warehouse: Warehouse, site: str | None = None, words: str = "") -> list[Data]:
    """List the data files, and the pages that gave tables, each with its count of tables.

    The *site* of files that have no address is the empty text. All the *words* must be in a
    file's address or title.
    """
    counts = tables_by_file(warehouse._store)
    known = {file.source.url: file for file in warehouse.files()}
    found, wanted = [], fold(words).split()
    for url in sorted({*known, *counts}):
        file: Mapping[str, Any] = known.get(url) or {"type": "html", "source": {}}
        text = fold(f"{unquote(url)} {file.get('title') or ''}") if wanted else ""
        if site in (None, site_of(url)) and all(word in text for word in wanted):
            tables, doubtful = counts.get(url, (0, 0))
            found.append(
                {key: file.get(key) for key in ("title", "type", "bytes", "vanished_at", "partial")}
                | {"url": url, "site": site_of(url), "tables": tables, "doubtful": doubtful}
                | {"fetched_at": file["source"].get("fetched_at")}
            )
    return found


def publishers(files: Iterable[Data]) -> list[Data]:
    """Add up some held files by site, the site with the most tables first."""
    sums: dict[str, Counter[str]] = {}
    for file in files:
        counts = {"files": 1, "tables": file["tables"], "doubtful": file["doubtful"]}
        sums.setdefault(file["site"], Counter()).update(counts)
    found: list[Data] = [{"site": site, **counts} for site, counts in sums.items()]
    return sorted(found, key=lambda each: (-each["tables"], each["site"]))


def newest(warehouse: Warehouse, most: int) -> list[Data]:
    """Return a sample of the catalogue: tables with different titles, the latest periods first."""
    return newest_tables(warehouse._store, most)


def measured(figure: Mapping[str, Any]) -> Data:
    """Give a figure's ``amount``, even if the first release read it, and the ``amount_unit``.

    An amount is already multiplied, so "thousands" leaves its unit.
    """
    unit, scale = figure["unit"], figure["scale"]
    return {
        **figure,
        "amount": amount_of(figure["value"], scale),
        "amount_unit": without_scale(unit) if unit and scale not in (None, 1) else unit,
    }


def revised_series(warehouse: Warehouse, id: str) -> list[Data]:
    """Return a series' points, each with the ``earlier`` figures that had other amounts.

    A point has ``revises`` if it gives another amount than the figure that *id* names.
    """
    points = list(map(measured, warehouse.series(id)))
    older = _figures(warehouse, [each for point in points for each in point["history"]])
    for point in points:
        by_amount = {older[each]["amount"]: older[each] for each in point["history"]}
        point["earlier"] = [each for amount, each in by_amount.items() if amount != point["amount"]]
        point["revises"] = id in point["history"] and older[id]["amount"] != point["amount"]
    return points


def _figures(warehouse: Warehouse, ids: list[str]) -> dict[str, Data]:
    """Read figures, with one visit to each of their tables."""
    found: dict[str, Data] = {}
    for id in ids:
        if id not in found:
            part = locate_part(warehouse._store, id)[1]
            ordinals = range(part.origin.first, part.origin.first + part.count)
            same_file = (each for each in ids if each.startswith(part.origin.key))
            own = [each for each in same_file if _ordinal(each) in ordinals]
            found |= {each["id"]: measured(each) for each in records_at(part, own)}
    return found


def _ordinal(id: str) -> int:
    return int(id.rpartition("-")[2].partition(".")[0])
