"""The few columns of a record that fit on a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from warehouse_crawler.core.text import citation, number
from warehouse_crawler.core.writers import flatten

Record = Mapping[str, Any]


def of_tuple(record: Record) -> Record:
    fields = "; ".join(f"{k}: {v}" for k, v in record["fields"].items() if v is not None)
    return {"id": record["id"], "fields": fields, "source": citation(record["source"])}


def of_figure(record: Record, cited: bool = True) -> Record:
    scale = f"× {number(record['scale'])}" if record.get("scale") not in (None, 1) else ""
    source = record["source"] if cited else {**record["source"], "url": None}
    return {
        "value": record["flag"] if record["value"] is None else number(record["value"]),
        "unit": " ".join(filter(None, [record["unit"], scale])),
        "period": record["period"],
        "labels": " › ".join(record["labels"]),
        "source": citation(source, record.get("corrected")),
    }


def of_result(record: Record) -> Record:
    """Keep a query's columns, with a source as one citation."""
    source = record.get("source")
    if isinstance(source, Mapping) and "url" in source:
        record = {**record, "source": citation(source)}
    return flatten(record)
