"""Narrow a table's figures by their measure, dimensions, area and period."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from warehouse_crawler.analysis.observations import Coded, Observations
from warehouse_crawler.api.browsing import measured

DIMENSION = "by."  # goes before a dimension's name, which may itself be "period"
LISTED_MEMBERS = 500  # a longer list is of no use in a menu


class Facet(NamedTuple):
    """A column of a tidy table. *members* maps each listed text to its label."""

    key: str
    name: str
    members: dict[str, str]
    size: int
    constant: bool  # whether every figure has the same member


class Facets:
    """The columns of one table that tell its figures apart."""

    def __init__(self, table: Observations) -> None:
        self._table = table
        paths = [_named(pairs) for pairs in table.dimensions.values]
        names = dict.fromkeys(name for path in paths for name in path)
        self._columns = {
            "measure": table.measure,
            **{
                DIMENSION + name: Coded([path.get(name) for path in paths], table.dimensions.codes)
                for name in names
            },
            "area": Coded([each and each.name for each in table.area.values], table.area.codes),
            "period": table.period,
        }

    def listed(self) -> list[Facet]:
        return [facet for key in self._columns if (facet := self._facet(key)).size]

    def page(self, chosen: Mapping[str, str], number: int, rows: int, id: str) -> dict[str, Any]:
        """Return a page of the figures that have the *chosen* members; for 0, that of *id*."""
        kept = np.ones(len(self._table), bool)
        for key, member in chosen.items():
            column = self._columns[key]
            kept &= np.array([(t or "").strip() == member for t in column.values])[column.codes]
        found = np.flatnonzero(kept)
        pages = max(1, -(-len(found) // rows))
        own = np.flatnonzero(found == self._table.find(id))
        page = min(number or (int(own[0]) // rows + 1 if len(own) else 1), pages)
        shown = found[(page - 1) * rows : page * rows]
        records = [
            measured(record) | {"members": {key: c.at(at) for key, c in self._columns.items()}}
            for at, record in zip(shown, self._table.records(shown), strict=True)
        ]
        return {"rows": records, "page": page, "pages": pages, "total": len(found)}

    def _facet(self, key: str) -> Facet:
        column, name = self._columns[key], key.removeprefix(DIMENSION)
        held = dict.fromkeys(column.each(np.sort(np.unique(column.codes, return_index=True)[1])))
        texts = [text for text in held if text]
        listed = (sorted(texts) if key == "period" else texts)[:LISTED_MEMBERS]
        coded = key not in ("area", "period")
        labels = {t: coded and self._table.label("" if key == name else name, t) for t in listed}
        members = {text: f"{text}: {label}" if label else text for text, label in labels.items()}
        return Facet(key, name, members, len(texts), len(held) == 1)


def _named(pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """The first release's labels have no names, and go by their position."""
    return {name or str(at): member for at, (name, member) in enumerate(pairs, 1)}
