"""Turn the records of JSON, XML or Parquet into a flat relation, with a place for each field."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import Extracted
from warehouse_crawler.formats.records import Block, Column, Records
from warehouse_crawler.formats.support.columns import places, well_formed
from warehouse_crawler.language import Language, detect_language
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.numbers.columns import plain_numbers
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.structure.columns import figure_columns

_SAMPLED_TEXTS = 20  # of each field, by which the records' language is told
# "country", "countryCode" and "unit_label"; the endings are programmers' English.
_NAMES_LABEL = r"(?:<columns.label>|<periods.year>|<units.stated>)(?: (?:id|code|name|label))?"
# Steps that only hold the fields of a record, and say nothing of them.
_HOLDERS = frozenset(("properties", "attributes", "fields", "content", "record", "_source"))


# Numbers that a database or an API adds for its own use.
_BOOKKEEPING = re.compile(
    r":?(decimal|sid|timestamp|(created|updated|modified)(_?(at|on))?|fk_\w+|objectid|fid)",
    re.IGNORECASE,
)


def records_relation(records: Records, setting: Setting) -> Extracted:
    """Choose the fields that hold figures, as in a CSV file."""
    names = (each.steps[-1] for each in records.columns)
    texts = (text for each in records.columns for text in each.sample[:_SAMPLED_TEXTS])
    language = detect_language(chain(names, texts), records.language)
    names_label = language.pattern(_NAMES_LABEL).fullmatch
    columns = [
        each
        for each in records.columns
        if not each.if_label or names_label(name_words(each.steps[-1]))
    ]
    anchor, kind = records.anchor, records.place_key
    headers = _headers(columns)
    measures = _measures(headers, columns, language)
    stored = [at for at in measures if columns[at].numeric]
    table = FlatTable(
        headers,
        [column.sample for column in columns],
        Context(records.notes, None, language, setting),
        measures=measures,
        signs=dict.fromkeys(stored),
    )

    def batches() -> Iterator[pa.RecordBatch]:
        for block in records.blocks:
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

    return Extracted(table.relation(well_formed(records.name), place=records.place), batches())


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
        well_formed(short(each.steps) if uses[short(each.steps)] == 1 else ".".join(each.steps))
        for each in columns
    ]


def _measures(headers: Sequence[str], columns: Sequence[Column], language: Language) -> list[int]:
    own = [
        at
        for at, each in enumerate(columns)
        if each.sample and not each.inherited and not _BOOKKEEPING.fullmatch(each.steps[-1])
    ]
    sample = [each.sample if at in own else () for at, each in enumerate(columns)]
    found = [at for at in figure_columns(headers, sample, language) if at in own]
    # A file that stores its figures as numbers has a reason to write other digits as text.
    first = next((at for at in found if columns[at].numeric), 0)
    return [at for at in found if at >= first or not _are_classes(columns[at].sample)]


def _are_classes(texts: Sequence[str]) -> bool:
    distinct = set(texts)
    return len(distinct) <= len(texts) / 2 and not any(
        "." in text or "," in text for text in distinct
    )
