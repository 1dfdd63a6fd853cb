"""Write records as CSV in which crawled text stays text."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

_NUMBER = re.compile(r"[+-]?(\d[\d ,.]*|[.,]\d+)([eE][+-]?\d+)? ?%?|-+")


def flatten(record: Mapping[str, Any]) -> dict[str, Any]:
    """Give a record's source one column for each key, and write other nested values as JSON."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat.update(value if key == "source" and isinstance(value, Mapping) else {key: value})
    return {
        key: json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, Mapping | list | tuple)
        else value
        for key, value in flat.items()
    }


def inert(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return value if _NUMBER.fullmatch(value) else "'" + value
    return value


def write_csv(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    """Write records under the columns of the first."""
    writer, columns = csv.writer(stream, lineterminator="\n"), None
    for record in map(flatten, records):
        if columns is None:
            columns = list(record)
            writer.writerow(map(inert, columns))
        writer.writerow(inert(record.get(column)) for column in columns)
