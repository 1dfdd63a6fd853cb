"""Recognise the ways in which JSON writes a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from warehouse_crawler.formats.support.json_stream import Large, text_of
from warehouse_crawler.formats.support.spool import Number
from warehouse_crawler.language.numbers import is_number
from warehouse_crawler.language.periods import is_period

_LOOKED_AT = 30  # items, to tell a container's shape
_GEOMETRY = frozenset(("geometry", "geo_shape", "the_geom", "coordinates", "arcs", "bbox", "crs"))
_NAMES_COLUMNS = re.compile(r"columns?(_?names)?|cols|fields|headers?|headings|keys", re.IGNORECASE)
_NAME_KEYS = ("name", "label", "title", "text", "id", "fieldName", "field", "code")
_ALIKE = 0.7  # of the records of one table share most of their keys
_FEW_FIELDS = 5  # so few keys with numbers may be the fields of one record; more are data


def first_items(items: Iterator[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    """Read ahead, but not past a value that must be walked before the next is read."""
    head = []
    for pair in islice(items, _LOOKED_AT):
        head.append(pair)
        if isinstance(pair[1], Large):
            break
    return head


def is_geometry(key: str, value: Any) -> bool:
    return key in _GEOMETRY and isinstance(value, dict | list | Large)


def point_of(geometry: Any) -> list[tuple[str, str]]:
    if not isinstance(geometry, dict) or geometry.get("type") != "Point":
        return []
    position = geometry.get("coordinates")
    if not isinstance(position, list) or not all(isinstance(each, str) for each in position):
        return []
    return list(zip(("longitude", "latitude"), position, strict=False))


def is_row(value: Any) -> bool:
    """Whether this is an array of cells. A few may be structures, such as an address."""
    if not isinstance(value, list) or not value:
        return False
    return 2 * sum(isinstance(each, dict | list) for each in value) < len(value)


def is_words(value: Any) -> bool:
    """Whether this is a list of tags, or an empty list."""
    return isinstance(value, list) and all(
        type(each) is str and not is_number(each) for each in value
    )


def is_envelope(value: list[Any]) -> bool:
    """Whether an array holds a description, and then the array of records."""
    return len(value) == 2 and isinstance(value[0], dict) and isinstance(value[1], list)


def column_names(path: tuple[str, ...], value: Any) -> list[str] | None:
    if not path or not isinstance(value, list) or not _NAMES_COLUMNS.fullmatch(path[-1]):
        return None
    names = [
        next((each[key] for key in _NAME_KEYS if each.get(key)), None)
        if isinstance(each, dict)
        else each
        for each in value
    ]
    return [text_of(name) or "" for name in names] if names and all(names) else None


def is_header(rows: list[Any], declared: list[str] | None) -> bool:
    """Whether the first row has names, above rows that have a number where it has none."""
    first, below = rows[0], [row for row in rows[1:] if isinstance(row, list)]
    if declared or not all(isinstance(each, str) for each in first):
        return first == declared
    if not below or any(is_number(each) and not is_period(each) for each in first):
        return False
    if any(is_period(each) for each in first):
        years = [each for each in first if is_period(each)]
        return len(years) > 1 and not any(is_period(text_of(each) or "") for each in below[0])
    return any(isinstance(cell, str) and is_number(cell) for row in below for cell in row) or (
        len(set(first)) == len(first)
    )


def columns_of(value: dict[str, Any]) -> dict[str, Any] | None:
    """Return an object that has a list for each field, or for each an object by row number."""
    first = next(iter(value.values()), None)
    if len(value) < 2 or not isinstance(first, list | dict) or len(first) < 2:
        return None
    if isinstance(first, dict) and not ("0" in first and all(map(str.isdigit, first))):
        return None
    for column in value.values():
        if type(column) is not type(first) or len(column) != len(first):
            return None
        if isinstance(column, dict) and column.keys() != first.keys():  # type: ignore[union-attr]
            return None
        cells = column.values() if isinstance(column, dict) else column
        if any(isinstance(cell, dict | list) for cell in cells):
            return None
    return value


def holds_series(value: dict[str, Any]) -> bool:
    """Whether an object's keys are all periods, so that each is a record and not a field."""
    first = next(iter(value), "")
    return first[:1].isdigit() and all(is_period(key) for key in islice(value, _LOOKED_AT))


def is_inner_table(key: str, value: dict[str, Any]) -> bool:
    return key != "properties" and (is_keyed(value, inside=True) or bool(columns_of(value)))


def is_keyed(value: dict[str, Any], inside: bool) -> bool:
    """Whether an object's keys are data. *inside* a record, a few keys are rather its fields."""
    if holds_series(value):
        return True
    if len(value) < (_LOOKED_AT if inside else 2):
        return False
    values = list(islice(value.values(), _LOOKED_AT))
    if not any(isinstance(each, dict | list | Large) for each in values):
        numbers = sum(isinstance(each, Number) or each is None for each in values)
        return not inside and (len(value) >= _LOOKED_AT or numbers == len(values) > _FEW_FIELDS)
    if all(is_row(each) for each in values):
        return len(value) > 2 and len(set(map(len, values))) == 1
    records = [each[0] if isinstance(each, list) and each else each for each in values]
    records = [each for each in records if each not in (None, [], {})]
    if len(records) < 2 or not all(isinstance(each, dict) for each in records):
        return False
    if all(map(holds_series, records)):
        return True
    alike = sum(2 * len(each.keys() & records[0].keys()) > len(each) for each in records[1:])
    return alike >= _ALIKE * (len(records) - 1)
