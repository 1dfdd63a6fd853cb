"""Lay out change records for a terminal."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from warehouse_crawler.api.revisions import place_of
from warehouse_crawler.core.text import PERCENT, number

Record = Mapping[str, Any]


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
    return row | {"old place": old and place_of(old), "new place": new and place_of(new)}


def _listed(fields: Record, names: list[str]) -> str:
    return "; ".join(f"{name}: {fields[name]}" for name in names if fields.get(name) is not None)


def _value(figure: Record, scaled: bool) -> str:
    if figure["value"] is None:
        return str(figure["flag"])
    if figure["unit"] == "%" and figure["scale"] == PERCENT:
        return f"{number(figure['value'] * PERCENT)}%"
    scale = f" × {number(figure['scale'])}" if scaled and figure["scale"] else ""
    return number(figure["value"]) + scale
