"""Give a wrapper's tuples their figures, by the roles that its author gave to its fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlsplit

import pyarrow as pa

from warehouse_crawler.core.relations import Relation, Row
from warehouse_crawler.language import Language, detect_language
from warehouse_crawler.language.areas import Area, resolve
from warehouse_crawler.language.periods import is_period, names_time
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.wrappers.model import Roles

_NO_PERIOD = "period: the fields that should give it could not be read as one"
_KEPT = ("numbers", "flags", "unit", "scale", "unit_kind", "aggregate", "doubt")
_DATES = ("period", "period_start", "period_end")
Columns = dict[str, list[str | None]]


def add_figures(relation: Relation, rows: Sequence[Row], roles: Roles, url: str) -> Relation:
    """Fill in the rows, and return the relation with its measures.

    Numbers, units, periods and totals are read as those of a flat table. A field that should give
    the area or the period, and does not, stays a dimension, so that no figure loses a label.
    """
    columns = {name: [row["values"][at] for row in rows] for at, name in enumerate(relation.fields)}
    language = detect_language([*columns, *filter(None, (t for r in rows for t in r["values"]))])
    labels = [name for name in columns if name not in roles.measures]
    dates = [name for name in labels if _may_date(name, columns[name], language)]
    dating = roles.period or dates  # another field of dates must not outrank those that were named
    read = [name for name in columns if name in dating or name not in dates]
    table = FlatTable(
        read,
        [list(filter(None, columns[name])) for name in read],
        Context(language=language),
        measures=[read.index(name) for name in roles.measures],
    )
    batch = table.batch([pa.array(columns[name], pa.string()) for name in read], {})
    flat = table.relation(relation.name)
    dimensions = {read[at] for at in (flat.dimension_fields or {}).values()}
    areas = _areas({name: columns[name] for name in roles.area}, language, url)
    for at, (row, found) in enumerate(zip(rows, batch.to_pylist(), strict=True)):
        own: Any = {key: found[key] for key in (*_KEPT, *_DATES) if found.get(key) is not None}
        spent = {name for name in dating if "period" in own and name not in dimensions}
        if roles.period and "period" not in own:
            own["doubt"] = "; ".join(filter(None, [own.get("doubt"), _NO_PERIOD]))
        if areas and (area := areas[roles.area[-1]][at]):
            own["area"] = asdict(area)
            spent.update(name for name in roles.area if areas[name][at])
        own["dimensions"] = {n: columns[n][at] for n in labels if n not in spent and columns[n][at]}
        row.update(own)
    measures = tuple(
        replace(
            each,
            field=relation.fields.index(read[each.field]),
            labels=(read[each.field],),
            measure=read[each.field],
            dimensions={},
        )
        for each in flat.measures
    )
    label_fields = tuple(map(relation.fields.index, labels))
    return replace(relation, measures=measures, label_fields=label_fields, legend=flat.legend)


def _may_date(name: str, texts: Sequence[str | None], language: Language) -> bool:
    return names_time(name, language) or any(is_period(t, language) for t in set(texts) if t)


def _areas(lines: Columns, language: Language, url: str) -> dict[str, list[Area | None]]:
    """Return the areas that each line names, each within that of the line before."""
    publisher = (urlsplit(url).hostname or "").removeprefix("www.") or None
    found: dict[str, list[Area | None]] = {}
    wider: list[Area | None] = []
    for heading, texts in lines.items():
        found[heading] = wider = resolve(
            [text or "" for text in texts],
            heading=heading,
            within=[each.id if each else None for each in wider] or None,
            language=language,
            publisher=publisher,
        )
    return found
