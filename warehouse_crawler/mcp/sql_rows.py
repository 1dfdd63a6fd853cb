"""Say what each row of a query rests on, so that no bare number passes for a cited one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.api import UsageError, Warehouse
from warehouse_crawler.api.flat_rows import is_id, records_by_id
from warehouse_crawler.mcp.replies import Data, cited, filled

MOST_IDS = 20_000  # of a page: each is looked up, outside the limits of the query
SHOWN_FIGURES = 4  # of those that one row rests on
NOTE = (
    "Only a column named in `published` holds a figure as its source gives it. Any other number, "
    "even in text, is the query's own: report it as computed. `rests_on` has the records whose "
    "ids the row gave, doubted first; that the query used those and no others is not checked."
)
_ID_COLUMN = re.compile(r"(?<![a-z])ids?(?![a-z])", re.I)  # so that no label passes for an id
_REFUSAL = (
    "the result has numbers without ids, so they cannot be cited. Select `id` beside a figure, "
    "`a.id AS a_id, b.id AS b_id` in a join, or `list(id) AS ids` beside an aggregate. "
    "To count rows or read the crawl's logs, pass uncited=true."
)


def grounded(warehouse: Warehouse, rows: list[Data], uncited: bool) -> list[Data]:
    """Put each row beside the records that it names. Numbers need ids, unless *uncited*."""
    named = [list(dict.fromkeys(_ids(row))) for row in rows]
    if not uncited and any(_numbers(r) and not ids for r, ids in zip(rows, named, strict=True)):
        raise UsageError(_REFUSAL)
    if len(wanted := {id for ids in named for id in ids}) > MOST_IDS:
        raise UsageError(f"these rows name over {MOST_IDS:,} ids. Narrow them, or lower `limit`.")
    records = records_by_id(warehouse, sorted(wanted))
    if unknown := wanted - records.keys():
        raise UsageError(f"there is no figure {min(unknown)}. Select ids as they are.")
    return [_row(r, [records[id] for id in ids]) for r, ids in zip(rows, named, strict=True)]


def _row(row: Data, records: list[Data]) -> Data:
    if not records:
        return {"row": row, "uncited": True}
    # Equal values are not enough: a change from 100 to 200 is computed all the same.
    amounts = {each["id"]: each.get("amount") for each in records}
    numbers = _numbers(row)
    beside = {c: str(row.get(c.replace("amount", "id"))) for c in numbers if "amount" in c}
    published = {c: id for c, id in beside.items() if amounts.get(id) == row[c]}
    doubted_first = sorted(records, key=lambda each: not each.get("doubt"))
    said: Data = {
        "published": published,
        "computed": [column for column in numbers if column not in published],
        "rests_on": [*map(cited, doubted_first[:SHOWN_FIGURES])],
    }
    if len(records) > SHOWN_FIGURES:
        said["rests_on_in_all"] = {
            "records": len(records),
            "doubted": sum(bool(each.get("doubt")) for each in records),
            "flagged": sum(bool(each.get("flag")) for each in records),
            "totals_or_of_which": sum(bool(each.get("aggregate")) for each in records),
            "units": sorted({each.get("unit") or "" for each in records}),
            "urls": sorted({each["source"]["url"] for each in records}),
        }
    # A list of ids would be most of the reply, and `rests_on` speaks for it.
    brief = {c: f"{len(v)} ids" for c, v in row.items() if isinstance(v, list) and any(_ids(v, c))}
    return {"row": row | brief} | filled(said)


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Yield each plain value inside another, with the nearest name."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _leaves(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(each, name)
    else:
        yield name, value


def _ids(value: Any, name: str = "") -> Iterator[str]:
    return (v for k, v in _leaves(value, name) if is_id(str(v)) and _ID_COLUMN.search(k))


def _numbers(row: Data) -> list[str]:
    return [c for c, v in row.items() if any(type(x) in (int, float) for _, x in _leaves(v, c))]
