"""The records of docs/records.md, with their keys as typed attributes.

The annotations only describe a record: a key that is not annotated is kept, and is an attribute
too. To add a key, produce it, and give it one line here.
"""

from __future__ import annotations

from copy import deepcopy
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from warehouse_crawler.api import notebook


class Record(dict[str, Any]):
    """A dictionary whose keys are also attributes: ``figure.source.url``.

    A key that is the name of a method, such as ``values``, needs brackets.
    """

    def __getattr__(self, key: str) -> Any:
        if key in self:
            return _typed(self[key], _record_class_in(types_of(type(self)).get(key)))
        if key in types_of(type(self)):
            return None
        raise AttributeError(f"this record has no {key!r}. It has {', '.join(self)}.")

    def __setattr__(self, key: str, value: Any) -> None:
        raise AttributeError("a record's attributes are read-only. Change a copy: to_dict().")

    def __dir__(self) -> list[str]:
        return [*filter(str.isidentifier, self), "to_dict"]

    def to_dict(self) -> dict[str, Any]:
        """Return a plain copy: the record as ``--format jsonl`` prints it."""
        return deepcopy(dict(self))

    def _repr_html_(self) -> str:
        return notebook.record_html(self)


R = TypeVar("R", bound=Record)


@cache
def types_of(kind: type) -> dict[str, Any]:
    """Return the annotated keys of a class of records."""
    return get_type_hints(kind)


@cache
def _record_class_in(annotation: Any) -> type[Record]:
    """Find ``Figure`` in ``Figure``, ``list[Figure]`` or ``Figure | None``."""
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return annotation
    inner = map(_record_class_in, get_args(annotation))
    return next((kind for kind in inner if kind is not Record), Record)


def _typed(value: Any, kind: type[Record]) -> Any:
    if isinstance(value, list):
        return [_typed(each, kind) for each in value]
    return kind(value) if isinstance(value, dict) else value


class Source(Record):
    """The document that something was read from, and the place in it."""

    url: str
    sha256: str
    fetched_at: str
    mirror: str | None
    member: str | None
    sheet: str | None
    cell: str | None
    xpath: str | None
    pointer: str | None
    page: int | None
    box: list[float] | None


class Note(Record):
    """Text that qualifies a table or a figure, such as a footnote."""

    kind: str
    text: str
    place: str | None


class Area(Record):
    """The place that a figure is about. One place has one id, whatever a file calls it."""

    id: str
    name: str
    kind: str


class Tuple(Record):
    """One row of a relation, as text."""

    id: str
    relation: str
    fields: dict[str, str | None]
    source: Source
    extractor: str
    confidence: float


class Figure(Record):
    """One number of a table, with what it is about and the cell that it stands in."""

    id: str
    relation: str
    value: float | None
    raw: str | None
    flag: str | None
    flag_meaning: str | None
    labels: list[str]
    unit: str | None
    scale: float | None
    period: str | None
    aggregate: str | None
    title: str | None
    notes: list[Note]
    doubt: str | None
    source: Source
    confidence: float
    amount: float | None
    unit_kind: str | None
    period_start: str | None
    period_end: str | None
    measure: str | None
    dimensions: dict[str, str] | None
    corrected: str | None
    area: Area | None
    series: str | None


class Table(Record):
    """A table that was found in a document."""

    source: Source
    range: str | None
    title: str | None
    notes: list[Note]
    confidence: float
    cells: list[Record] | None
