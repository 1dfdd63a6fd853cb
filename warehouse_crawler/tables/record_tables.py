"""Turn the records of JSON, XML or Parquet into a flat relation, with a place for each field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Extracted, Note, Place
from warehouse_crawler.formats.common import PlaceKey, places, plain_numbers, whole
from warehouse_crawler.formats.spool import Block, Spool
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.structure.columns import holds_figures

MAX_TABLES = 2000
# Steps that only hold the fields of a record, and say nothing of them.
_HOLDERS = frozenset(("properties", "attributes", "fields", "content", "record", "_source"))


# Numbers that a database or an API adds for its own use.
_BOOKKEEPING = re.compile(
    r":?(decimal|sid|timestamp|(created|updated|modified)(_?(at|on))?|fk_\w+|objectid|fid)",
    re.IGNORECASE,
)
_SAYS_WHAT = re.compile(
    r"(country|area|region|geo|location|indicator|variable|series|measure|unit|currency|sex|year"
    r"|period)[ _-]?(id|code|name|label|s)?",
    re.IGNORECASE,
)


@dataclass
class Column:
    """A field. Its place in a record is the text in the column *anchor*, and then *suffix*."""

    key: Hashable
    steps: Sequence[str]  # its name, from the outside in
    anchor: Hashable
    suffix: str
    sample: Sequence[str]
    numeric: bool = False  # the format stores its values as numbers
    inherited: bool = False  # from a record around this one, which has given its figures
    constant: str | None = None  # the value of every record, which stands at *suffix*


def constant(name: str, text: str, place: str, is_attribute: bool) -> list[Column]:
    """Make a field of a value outside the records, if it is an attribute or named as a label."""
    if len(text) > 120 or "://" in text or not (is_attribute or _SAYS_WHAT.fullmatch(name)):
        return []
    return [Column(place, [name], None, place, [whole(text)], inherited=True, constant=whole(text))]


class Spools(dict[Any, Spool]):
    def __missing__(self, key: Any) -> Spool:
        if len(self) >= MAX_TABLES:
            raise UnreadableError(
                f"has more than {MAX_TABLES:,} kinds of record. Ask for it as CSV."
            )
        return self.setdefault(key, Spool())


def records_relation(
    name: str,
    columns: Sequence[Column],
    blocks: Iterable[Block],
    anchor: Hashable,
    kind: PlaceKey,
    place: Place,
    notes: Sequence[Note] = (),
) -> Extracted:
    """*anchor* is the column that has the place of each record."""
    headers = _headers(columns)
    measures = _measures(headers, columns)
    stored = [at for at in measures if columns[at].numeric]
    table = FlatTable(
        headers,
        [column.sample for column in columns],
        Context(notes),
        measures=measures,
        signs=dict.fromkeys(stored),
    )

    def batches() -> Iterator[pa.RecordBatch]:
        for block in blocks:
            height = len(block[anchor])
            texts = [
                block[each.key] if each.constant is None else pa.repeat(each.constant, height)
                for each in columns
            ]
            where = [
                _field_places(each, own, block) for each, own in zip(columns, texts, strict=True)
            ]
            lists = arrays.zipped(where)
            yield table.batch(
                texts,
                {
                    "place": places(kind, block[anchor]),
                    "places": pa.ListArray.from_arrays(lists.offsets, places(kind, lists.values)),
                },
                {at: plain_numbers(texts[at]) for at in stored},
            )

    return Extracted(table.relation(whole(name), place=place), batches())


def _field_places(column: Column, texts: pa.Array, block: Block) -> pa.Array:
    if column.constant is not None:
        return pa.repeat(column.suffix, len(texts))
    found = pc.binary_join_element_wise(block[column.anchor], column.suffix, "")
    return pc.if_else(texts.is_valid(), found, None) if texts.null_count else found


def _headers(columns: Sequence[Column]) -> list[str]:
    def short(steps: Sequence[str]) -> str:
        return ".".join([*(step for step in steps[:-1] if step not in _HOLDERS), *steps[-1:]])

    uses = Counter(short(each.steps) for each in columns)
    return [
        whole(short(each.steps) if uses[short(each.steps)] == 1 else ".".join(each.steps))
        for each in columns
    ]


def _measures(headers: Sequence[str], columns: Sequence[Column]) -> list[int]:
    own = [
        at
        for at, each in enumerate(columns)
        if each.sample and not each.inherited and not _BOOKKEEPING.fullmatch(each.steps[-1])
    ]
    found: list[int] = []
    for at in own:
        if holds_figures(headers[at], columns[at].sample, leading=not found):
            found.append(at)
    last = own[-1] if own and len(columns) > 1 and not found else None
    if last is not None and holds_figures(headers[last], columns[last].sample, leading=False):
        return [last]
    # A file that stores its figures as numbers has a reason to write other digits as text.
    first = next((at for at in found if columns[at].numeric), 0)
    return [at for at in found if at >= first or not _are_classes(columns[at].sample)]


def _are_classes(texts: Sequence[str]) -> bool:
    distinct = set(texts)
    return len(distinct) <= len(texts) / 2 and not any(
        "." in text or "," in text for text in distinct
    )
