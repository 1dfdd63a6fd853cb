"""Lay out change records for a terminal, and as flat rows for a spreadsheet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from warehouse_crawler.core.text import PERCENT, citation, number

Record = Mapping[str, Any]
_FIGURE = ("id", "value", "flag", "unit", "scale", "period", "labels", "fields")
_SOURCE = ("url", "sha256", "fetched_at", "mirror")


def flat_row(change: Record) -> Record:
    """Give every change the same columns."""
    row = {"change": change["change"]}
    for side in ("old", "new"):
        record = change[side] or {"source": {}}
        row |= {f"{side}_{key}": record.get(key) for key in _FIGURE}
        row |= {f"{side}_{key}": record["source"].get(key) for key in _SOURCE}
        row[f"{side}_place"] = _place(record) or None
    return row | {key: change.get(key) for key in ("paired_by", "ordered_by", "crawl")}


def terminal_row(change: Record) -> Record:
    """Choose the columns for a terminal; the documents are named once, above them."""
    old, new = change["old"], change["new"]
    if "fields" in (new or old):
        fields = (new or old)["fields"]
        differing = change.get("fields") or list(fields)
        what = _listed(fields, [name for name in fields if name not in differing])
        before, after = (each and _listed(each["fields"], differing) for each in (old, new))
    else:
        paths = [" › ".join(each["labels"]) for each in (old, new) if each]
        what = (
            paths[-1] if change.get("paired_by") != "values" else " → ".join(dict.fromkeys(paths))
        )
        if (period := (new or old)["period"]) and period[:4] not in what:
            what = f"{what} ({period})"
        scaled = bool(old and new and old["scale"] != new["scale"])
        before, after = (each and _value(each, scaled) for each in (old, new))
    row = {"change": change["change"], "what": what, "old": before, "new": after}
    return row | {"old place": old and _place(old), "new place": new and _place(new)}


def _listed(fields: Record, names: list[str]) -> str:
    return "; ".join(f"{name}: {fields[name]}" for name in names if fields.get(name) is not None)


def _value(figure: Record, scaled: bool) -> str:
    if figure["value"] is None:
        return str(figure["flag"])
    if figure["unit"] == "%" and figure["scale"] == PERCENT:
        return f"{number(figure['value'] * PERCENT)}%"
    scale = f" × {number(figure['scale'])}" if scaled and figure["scale"] else ""
    return number(figure["value"]) + scale


def _place(record: Record) -> str:
    return citation({**record["source"], "url": None}, record.get("corrected"))
