"""What a correction says, and which values it may have."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from warehouse_crawler.core.relations import Place
from warehouse_crawler.core.text import number, shorten, squeeze, suggestion
from warehouse_crawler.formats.ranges import Range, column_index, column_letters
from warehouse_crawler.language import ANY
from warehouse_crawler.language.areas import area_of, resolve
from warehouse_crawler.language.periods import normalise_period
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.language.units import scale_of

_DEEPEST_HEADER = 100  # rows; more is a slip of the keyboard
STATED = ("scale", "unit", "period", "area")


class InvalidError(ValueError):
    """A key of a correction has a value that it cannot have."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


@dataclass(frozen=True)
class Lines:
    """Some rows or columns, as runs of positions from 0."""

    runs: tuple[tuple[int, int], ...]
    are_rows: bool

    def __contains__(self, at: object) -> bool:
        return isinstance(at, int) and any(first <= at <= last for first, last in self.runs)

    def __iter__(self) -> Iterator[int]:
        return (at for first, last in self.runs for at in range(first, last + 1))

    def __str__(self) -> str:
        name = (lambda at: str(at + 1)) if self.are_rows else column_letters
        return ",".join("-".join(map(name, dict.fromkeys(run))) for run in self.runs) or "none"

    def moved(self, by: int) -> Lines:
        return Lines(tuple((first + by, last + by) for first, last in self.runs), self.are_rows)


@dataclass(frozen=True)
class Statement:
    """The scale, unit, period or area of a table's figures, or of some rows or columns."""

    scale: float | None = None
    unit: str | None = None
    period: str | None = None
    area: str | None = None  # its id
    rows: Lines | None = None
    columns: Lines | None = None
    label: str | None = None
    headings: str | None = None  # a hash of what heads those rows and columns

    @property
    def scope(self) -> str:
        return " and ".join(_said(self, "rows", "columns", "label"))

    def __str__(self) -> str:
        said = ", ".join(_said(self, *STATED))
        return f"{said} for {self.scope}" if self.scope else said


@dataclass(frozen=True)
class Anchor:
    """The table that a person saw, and the texts by which it is known in another edition."""

    url: str
    sha256: str
    cells: Range
    member: str | None = None
    sheet: str | None = None
    place: Place = field(default_factory=Place)  # in a page, a PDF or a cube's file
    above: tuple[str, ...] = ()  # its title, and the line that gives its unit
    header: tuple[str, ...] = ()
    header_height: int = 1
    beside: str = ""  # the heading of the column after it
    below: str | None = None  # how the row after it begins; None if that was not seen
    alike_before: int = 0  # tables with the same header that come before it


@dataclass(frozen=True)
class Correction:
    """How one table is to be read. What is None is worked out as usual."""

    name: str
    table: Anchor
    saved_at: str = ""
    reason: str | None = None
    not_a_table: bool = False
    range: Range | None = None
    header_rows: int | None = None
    label_columns: Lines | None = None
    decimal: str | None = None
    figures: tuple[Statement, ...] = ()  # where they overlap, the later one holds

    @property
    def lays_out(self) -> bool:
        return any(each is not None for each in (self.range, self.header_rows, self.label_columns))

    def __str__(self) -> str:
        layout = _said(self, "range", "header_rows", "label_columns", "decimal")
        return "not a table" if self.not_a_table else "; ".join([*layout, *map(str, self.figures)])


def _said(record: object, *keys: str) -> list[str]:
    def written(key: str, value: Any) -> str:
        if key in ("unit", "label", "decimal"):
            return f'"{value}"'
        return number(value) if key == "scale" else str(value)

    values = ((key, getattr(record, key)) for key in keys)
    return [f"{k.replace('_', ' ')} {written(k, v)}" for k, v in values if v is not None]


def _of_type(kind: type, wanted: str) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if type(value) is not kind or (kind is int and value < 0):  # type: ignore[operator]
            raise ValueError(f"is not {wanted}")
        return value

    return read


_text = _of_type(str, "a text in quotes")
_count = _of_type(int, "a whole number, from 0")
_list = _of_type(list, "a list of texts")


def _words(value: Any) -> str:
    if not (text := squeeze(_text(value))):
        raise ValueError("is empty")
    return text


def _height(value: Any) -> int:
    if _count(value) > _DEEPEST_HEADER:
        raise ValueError(f"is more than the {_DEEPEST_HEADER} rows that a header may have")
    return int(value)


def _range(value: Any) -> Range:
    try:
        return Range.parse(_text(value).replace(" ", ""))
    except ValueError:
        raise ValueError("is not a range such as B4:E9") from None


def _lines(value: Any, are_rows: bool) -> Lines:
    one = r"[1-9][0-9]{0,9}" if are_rows else r"[A-Za-z]{1,3}"
    index = (lambda text: int(text) - 1) if are_rows else column_index
    runs = []
    for text in value if isinstance(value, list | tuple) else str(value).split(","):
        if not (found := re.fullmatch(rf"({one})(?:[-:–]({one}))?", str(text).replace(" ", ""))):
            like = "row numbers such as 5,8-12" if are_rows else "column letters such as A,C-E"
            raise ValueError(f"is not a list of {like}")
        first, last = sorted((index(found[1]), index(found[2] or found[1])))
        runs.append((first, last))
    return Lines(tuple(runs), are_rows)


def _label_columns(value: Any) -> Lines:
    return Lines((), False) if value == "none" else _lines(value, False)


def _decimal(value: Any) -> str:
    if mark := {".": ".", "point": ".", ",": ",", "comma": ","}.get(str(value)):
        return mark
    raise ValueError('is not a decimal mark: write "point" or "comma"')


def _scale(value: Any) -> float:
    try:
        scale = float(str(value))
    except ValueError:
        scale = math.nan if re.search(r"\d", str(value)) else scale_of(str(value)) or math.nan
    if not 0 < scale < math.inf:
        raise ValueError("is not a scale such as 1, 1000 or millions")
    return scale


def _unit(value: Any) -> str:
    if value == "UNIT":  # as `audit` leaves it
        raise ValueError("stands for the unit, such as EUR or %: write that in its place")
    return _words(value)


def _period(value: Any) -> str:
    text = str(value).strip()
    period = text if span_of(text) else normalise_period(text)
    if not period or not span_of(period):
        raise ValueError("is not a period such as 2024, 2024-Q3, 2024-07, 2023/24 or 2024-07-14")
    return period


def _area(value: Any) -> str:
    text = _words(value)
    if area := area_of(text) or resolve([text], language=ANY)[0]:
        return area.id
    raise ValueError("is not known as one place: give an id such as DE or US-GA")


def _place(value: Any) -> Any:
    kinds = {"xpath": str, "pointer": str, "page": int, "box": list}
    place = _of_type(dict, "a place")(value)
    box = [type(each) in (int, float) for each in _list(place.get("box", [0] * 4))]
    if box != [True] * 4 or any(type(each) is not kinds.get(key) for key, each in place.items()):
        raise ValueError("is not an xpath, a pointer, or a page and a box")
    return place


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("header_rows", "header_height"), _height),
    "alike_before": _count,
    **dict.fromkeys(("range", "cells"), _range),
    **dict.fromkeys(("above", "header"), lambda value: tuple(map(_text, _list(value)))),
    "not_a_table": _of_type(bool, "true or false"),
    "label_columns": _label_columns,
    "rows": lambda value: _lines(value, True),
    "columns": lambda value: _lines(value, False),
    "label": _words,
    "decimal": _decimal,
    "scale": _scale,
    "unit": _unit,
    "period": _period,
    "area": _area,
    "place": _place,
}


def values_for(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Read the values of some of a class's fields, as a person or a file writes them."""
    known = [each.name for each in fields(kind) if each.name not in ("name", "table", "figures")]
    values: dict[str, Any] = {}
    for key, value in given.items():
        if key not in known:
            raise InvalidError(key, f"has no meaning here. {suggestion(key, known).rstrip('.')}")
        try:
            values |= {} if value is None else {key: _READERS.get(key, _text)(value)}
        except ValueError as error:
            raise InvalidError(key, f"{shorten(repr(value), 40)} {error}") from None
    return values


def statement_of(given: Mapping[str, Any]) -> Statement | None:
    values = values_for(Statement, given)
    if values and not values.keys() & set(STATED):
        raise InvalidError(
            next(iter(values)), "limits a scale, a unit, a period or an area: give one"
        )
    if "unit" in values:
        values.setdefault("scale", scale_of(values["unit"]))
    return Statement(**values) if values else None
