"""What an extractor gives back: relations, and their tuples in Arrow batches.

One shape serves wrappers, flat tables and cross tables. What all of a relation's tuples share is
said once, in :class:`Relation`. A tuple gives one figure for each :class:`Measure` of its relation,
so a cross table is a relation with one measure and a tuple for each data cell.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, Literal, TypedDict

import pyarrow as pa

BATCH_ROWS = 20_000  # some MB: enough to hide the cost of a batch, with little held in memory


class Place(TypedDict, total=False):
    """Where something stands in a sheet, page or file."""

    cell: str  # "B4", or a range
    xpath: str
    pointer: str
    page: int
    box: list[float]  # left, top, right, bottom, in points from the page's top left corner


class Note(TypedDict):
    """Text that qualifies figures, and where it was read."""

    kind: str  # title, unit, scope, source, footnote, legend or note
    text: str
    place: str | None  # a cell, xpath or pointer; "page 3" in a PDF


class AreaKey(TypedDict):
    """The place that a figure is about. One place has one id, whatever a file calls it."""

    id: str
    name: str
    kind: str


class Row(TypedDict, total=False):
    """One tuple. It has ``values``, and either ``row`` or ``place``."""

    values: list[str | None]  # the text of each field
    row: int  # a flat table's row number in its sheet, from 1; goes with Relation.columns
    place: Place
    places: list[Place | None]  # of each field; goes with ``place``
    confidence: float  # default: the relation's
    # The rest describes the tuple's figures.
    numbers: list[float | None]  # one for each measure; no figure where this and the flag are null
    flags: list[str | None]  # one for each measure
    labels: list[str]  # default: the values of Relation.label_fields
    unit: str  # this and those down to measure: default, the measure's
    scale: float
    period: str
    aggregate: str
    doubt: str
    unit_kind: str
    period_start: str
    period_end: str
    measure: str
    dimensions: dict[str, str]  # added to those of Relation.dimension_fields and of the measure
    doubts: list[str | None]  # one for each measure, where they differ; it overrules ``doubt``
    confidences: list[float | None]  # the same for ``confidence``
    notes: list[Note]  # added to the measure's and the relation's
    area: AreaKey  # default: the measure's


_TEXTS = pa.list_(pa.string())
PLACE = pa.struct(
    [
        ("cell", pa.string()),
        ("xpath", pa.string()),
        ("pointer", pa.string()),
        ("page", pa.int32()),
        ("box", pa.list_(pa.float64())),
    ]
)
NOTES = pa.list_(pa.struct([("kind", pa.string()), ("text", pa.string()), ("place", pa.string())]))
DIMENSIONS = pa.map_(pa.string(), pa.string())
AREA = pa.struct([(key, pa.string()) for key in AreaKey.__annotations__])
# The columns of :class:`Row`. A batch may leave out those that it does not use.
ROW = pa.schema(
    [
        ("values", _TEXTS),
        ("row", pa.int64()),
        ("place", PLACE),
        ("places", pa.list_(PLACE)),
        ("confidence", pa.float64()),
        ("numbers", pa.list_(pa.float64())),
        ("flags", _TEXTS),
        ("labels", _TEXTS),
        ("unit", pa.string()),
        ("scale", pa.float64()),
        ("period", pa.string()),
        ("aggregate", pa.string()),
        ("doubt", pa.string()),
        ("notes", NOTES),
        ("unit_kind", pa.string()),
        ("period_start", pa.string()),
        ("period_end", pa.string()),
        ("measure", pa.string()),
        ("dimensions", DIMENSIONS),
        ("doubts", _TEXTS),
        ("confidences", pa.list_(pa.float64())),
        ("area", AREA),
    ]
)


@dataclass(frozen=True)
class Measure:
    """A field that holds numbers."""

    field: int  # index in Relation.fields
    labels: tuple[str, ...] = ()  # the column path, put after the tuple's labels
    unit: str | None = None
    scale: float | None = None  # 1000 for "in thousands"; the value is not multiplied
    period: str | None = None
    aggregate: str | None = None  # "total" or "of which": to leave out of a sum
    doubt: str | None = None  # why the value may have been misread
    notes: tuple[Note, ...] = ()
    unit_kind: str | None = None  # count, percent, points, currency, index, rate or other
    period_start: str | None = None  # ISO dates, both included
    period_end: str | None = None
    confidence: float | None = None  # default: the relation's
    measure: str | None = None  # what is counted or measured, in the file's words
    dimensions: Mapping[str, str] = dataclasses.field(default_factory=dict)
    area: AreaKey | None = None


@dataclass(frozen=True)
class Finding:
    """A check that the reading of a table fails."""

    check: str  # its short name, such as "duplicates"
    message: str  # in plain words, with the cells
    figures: int  # how many it concerns
    doubted: bool  # whether those figures have a doubt for it, or only a lower confidence
    remedy: str = ""  # the option of `warehouse correct` that might mend it


@dataclass(frozen=True)
class Relation:
    """The description of one table, or of one kind of record, in one document."""

    name: str
    # flat, cross: one table, under whatever name its file gives it. wrapper, records: the same
    # relation in every document, which has a SQL view; learned, or written as a plug-in.
    kind: Literal["flat", "cross", "wrapper", "records"]
    fields: tuple[str, ...]  # unique and not empty
    member: str | None = None  # the path inside an archive
    sheet: str | None = None
    place: Place = field(default_factory=Place)  # of the whole table
    columns: tuple[str, ...] = ()  # each field's column letters, for tuples that have ``row``
    confidence: float = 1.0
    title: str | None = None
    notes: tuple[Note, ...] = ()
    label_fields: tuple[int, ...] = ()
    measures: tuple[Measure, ...] = ()
    legend: Mapping[str, str] = field(default_factory=dict)  # what each flag means
    findings: tuple[Finding, ...] = ()
    corrected: str | None = None  # the name of a person's correction, a colon, and what it says
    # The field that holds each dimension. None in what the first release stored, whose figures
    # have none of the keys of an observation.
    dimension_fields: Mapping[str, int] | None = field(default_factory=dict)

    @property
    def has_view(self) -> bool:
        return self.kind in ("wrapper", "records")

    @property
    def is_prose(self) -> bool:
        """Whether this is the running text of a document, page by page."""
        return not self.measures and self.fields == ("page", "text")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Relation:
        values = _with_tuples(data)
        values["measures"] = tuple(Measure(**_with_tuples(each)) for each in data["measures"])
        values["findings"] = tuple(Finding(**each) for each in data.get("findings", ()))
        values.setdefault("dimension_fields", None)
        return cls(**values)


def _with_tuples(data: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}


@dataclass(frozen=True)
class Extracted:
    """A relation with its tuples. Read ``batches`` once, before asking for the next relation."""

    relation: Relation
    batches: Iterable[pa.RecordBatch]

    @classmethod
    def of(cls, relation: Relation, rows: Iterable[Row]) -> Extracted:
        """Take plain rows. They may come from a generator, and are never all held at once."""
        return cls(relation, batched(rows))


@dataclass(frozen=True)
class Problem:
    """Something that the user must be told about a document, or a part of one."""

    # unreadable: data was lost. unsupported: no reader. empty: no table there.
    # doubt: read, but perhaps wrongly. template: a wrapper no longer fits the page.
    # crashed: the worker died, or passed a limit; `reextract` tries again.
    # correction: one that was made for another edition does not apply to this.
    kind: Literal[
        "unreadable", "unsupported", "empty", "doubt", "template", "crashed", "correction"
    ]
    message: str  # the cause and what to try; the caller adds the file's name
    extractor: str | None = None  # its name; filled in by the code that runs it

    def __post_init__(self) -> None:
        # An exception may quote bytes that are no text, and the catalogue would refuse those.
        object.__setattr__(self, "message", str(self.message).encode(errors="replace").decode())

    @property
    def loses_data(self) -> bool:
        return self.kind in ("unreadable", "crashed")


def batched(rows: Iterable[Row]) -> Iterator[pa.RecordBatch]:
    """Pack tuples into batches."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, BATCH_ROWS)):
        used = set().union(*chunk)
        schema = pa.schema(column for column in ROW if column.name in used)
        yield pa.RecordBatch.from_pylist(chunk, schema=schema)
