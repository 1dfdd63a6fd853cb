"""Unfold batches into the tuple and figure records of docs/records.md.

The SQL views in ``store/`` say the same over Parquet; a test holds the two together.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.relations import Place, Relation, Row

Record = dict[str, Any]
_OBSERVED = ("unit_kind", "period_start", "period_end", "measure")
_NOWHERE = dict.fromkeys(("cell", "xpath", "pointer", "page", "box"))


@dataclass(frozen=True)
class Origin:
    """Which extraction a relation belongs to."""

    key: str  # a tuple's id is this key, a dash and the tuple's ordinal
    url: str
    sha256: str
    fetched_at: str  # ISO 8601, in UTC
    extractor: str  # "name@version"
    mirror: str | None = None
    first: int = 0  # the ordinal of the relation's first tuple

    @property
    def extractor_name(self) -> str:
        return self.extractor.rpartition("@")[0]


def source_of(origin: Origin, relation: Relation, place: Mapping[str, Any]) -> Record:
    return {
        "url": origin.url,
        "sha256": origin.sha256,
        "fetched_at": origin.fetched_at,
        "mirror": origin.mirror,
        "member": relation.member,
        "sheet": relation.sheet,
        **_NOWHERE,
        **place,
    }


def tuple_place(relation: Relation, row: Row) -> Place:
    if number := row.get("row"):
        return {"cell": f"{relation.columns[0]}{number}:{relation.columns[-1]}{number}"}
    return row["place"]


def field_place(relation: Relation, row: Row, field: int) -> Place | None:
    if number := row.get("row"):
        return {"cell": f"{relation.columns[field]}{number}"}
    places = row.get("places")
    return places[field] if places else row["place"]


def _numbered(origin: Origin, batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, Row]]:
    rows = (row for batch in batches for row in batch.to_pylist())
    return ((f"{origin.key}-{ordinal}", row) for ordinal, row in enumerate(rows, origin.first))


def _either(first: Any, second: Any) -> Any:
    return second if first is None else first


def amount_of(value: float | None, scale: float | None) -> float | None:
    """Multiply, without the noise of binary fractions: 0.081 times 100 is 8.1."""
    return float(f"{value * scale:.15g}") if value and scale else value


def _dimensions(relation: Relation, row: Row) -> dict[str, str] | None:
    if relation.dimension_fields is None:
        return None
    named = ((name, row["values"][at]) for name, at in relation.dimension_fields.items())
    return {name: text for name, text in named if text} | dict(row.get("dimensions") or ())


def _own(each: list[Any] | None, index: int, shared: Any) -> Any:
    """Return what a tuple says of one of its figures, or else of them all."""
    return _either(each[index] if each else None, shared)


def tuples(
    origin: Origin, relation: Relation, batches: Iterable[pa.RecordBatch]
) -> Iterator[Record]:
    for tuple_id, row in _numbered(origin, batches):
        yield {
            "id": tuple_id,
            "relation": relation.name,
            "fields": dict(zip(relation.fields, row["values"], strict=True)),
            "source": source_of(origin, relation, tuple_place(relation, row)),
            "extractor": origin.extractor,
            "confidence": _either(row.get("confidence"), relation.confidence),
        }


def figures(
    origin: Origin, relation: Relation, batches: Iterable[pa.RecordBatch]
) -> Iterator[Record]:
    """Yield each tuple's figures. A figure's id is its tuple's, a dot and its measure's number."""
    if not relation.measures:
        return
    for tuple_id, row in _numbered(origin, batches):
        values, numbers, flags = row["values"], row["numbers"], row.get("flags")
        labels = row.get("labels")
        if labels is None:
            labels = [text for field in relation.label_fields if (text := values[field])]
        dimensions = _dimensions(relation, row)
        for index, measure in enumerate(relation.measures):
            flag = flags[index] if flags else None
            if numbers[index] is None and flag is None:
                continue
            place = field_place(relation, row, measure.field) or tuple_place(relation, row)
            scale = _either(row.get("scale"), measure.scale)
            yield {
                "id": f"{tuple_id}.{index + 1}",
                "relation": relation.name,
                "value": numbers[index],
                "raw": values[measure.field],
                "flag": flag,
                "flag_meaning": relation.legend.get(flag) if flag else None,
                "labels": [*labels, *measure.labels],
                "unit": _either(row.get("unit"), measure.unit),
                "scale": scale,
                "period": _either(row.get("period"), measure.period),
                "aggregate": _either(row.get("aggregate"), measure.aggregate),
                "title": relation.title,
                "notes": [*(row.get("notes") or ()), *measure.notes, *relation.notes],
                "doubt": _either(_own(row.get("doubts"), index, row.get("doubt")), measure.doubt),
                "source": source_of(origin, relation, place),
                "confidence": _either(
                    _own(row.get("confidences"), index, row.get("confidence")),
                    _either(measure.confidence, relation.confidence),
                ),
                "amount": None if dimensions is None else amount_of(numbers[index], scale),
                **{key: _either(row.get(key), getattr(measure, key)) for key in _OBSERVED},
                "dimensions": None if dimensions is None else {**dimensions, **measure.dimensions},
                "corrected": relation.corrected,
                "area": _either(row.get("area"), measure.area),
                "series": None,  # only a warehouse can tell
            }
