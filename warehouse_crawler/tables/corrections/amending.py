"""Give a table's figures the scale, unit, period, area and decimal mark that a person stated."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core import arrays, unfold
from warehouse_crawler.core.relations import ROW, Extracted, Measure, Relation, batched
from warehouse_crawler.core.text import fold
from warehouse_crawler.formats.ranges import column_index
from warehouse_crawler.language.areas import area_of
from warehouse_crawler.language.numbers import Convention
from warehouse_crawler.language.spans import span_of
from warehouse_crawler.language.units import kind_of
from warehouse_crawler.tables.checks import Reading
from warehouse_crawler.tables.corrections.cells import Cells
from warehouse_crawler.tables.corrections.model import Correction, Lines, Statement
from warehouse_crawler.tables.locating.relations import key_of
from warehouse_crawler.tables.numbers.columns import read_column

Mask = NDArray[np.bool_]
Reword = Callable[[str | None], str | None]
_ABOUT_DECIMALS = r"(?!(?:period|unit|scale|labels): ).*\b(?:point|comma|decimal)"
# These checks only guess that the layout is another, so a person's word on it overrules them.
_GUESSES = ("serial-numbers", "figure-as-label", "labels")
_FIGURES_OWN = frozenset(ROW.names) - {"notes", "confidence"}  # keys that a tuple can take as is


def amended(
    found: Extracted, correction: Correction | None, cells: Cells, doubt: str | None = None
) -> Extracted:
    """Apply a correction to a relation, add a *doubt* to all its figures, and check it again."""
    if correction:
        said = f"{correction.name}: {correction}"
        found = replace(found, relation=replace(found.relation, corrected=said))
    if not found.relation.measures:
        return found
    found = _unchecked(found)
    if correction and correction.decimal:
        found = _with_decimal(found, correction.decimal, cells)
    for statement in correction.figures if correction else ():
        found = _stated(found, statement, cells)
    if doubt:
        found = _reworded(found, lambda text: f"{doubt}; {text}" if text else doubt)
    reading = Reading(found)
    if correction:
        given = {
            "--header-rows": correction.header_rows,
            "--label-columns": correction.label_columns,
        }
        reading.faults = [
            fault
            for fault in reading.faults
            if fault.check not in _GUESSES or given.get(fault.remedy) is None
        ]
    return reading.extracted()


def _columns(batch: pa.RecordBatch) -> dict[str, Any]:
    return dict(zip(batch.schema.names, batch.columns, strict=True))


def _unchecked(found: Extracted) -> Extracted:
    """Take out what the checks said of the figures as they were."""
    relation = found.relation

    def without_findings(text: str | None) -> str | None:
        for finding in relation.findings:
            text = text and text.replace(f"; {finding.message}", "").removeprefix(finding.message)
        return (text or "").removeprefix("; ") or None

    batches = (arrays.batch(_columns(each) | {"confidences": None}) for each in found.batches)
    return _reworded(Extracted(replace(relation, findings=()), batches), without_findings)


def _dropping(pattern: str) -> Reword:
    def reword(text: str | None) -> str | None:
        kept = (each for each in (text or "").split("; ") if not re.match(pattern, each))
        return "; ".join(kept) or None

    return reword


def _reworded(found: Extracted, reword: Reword) -> Extracted:
    measures = tuple(replace(each, doubt=reword(each.doubt)) for each in found.relation.measures)
    batches = (arrays.batch(_doubts(_columns(each), reword)) for each in found.batches)
    return Extracted(replace(found.relation, measures=measures), batches)


def _doubts(columns: dict[str, Any], reword: Reword, mask: Mask | None = None) -> dict[str, Any]:
    """Reword the doubts of a batch's figures, or of those in *mask*."""

    def changed(texts: pa.Array, where: Mask | None) -> pa.Array:
        new = arrays.mapped(texts, reword, pa.string())
        return new if where is None else pc.if_else(where, new, texts)

    if (shared := columns.get("doubt")) is not None:
        columns["doubt"] = changed(shared, None if mask is None else np.asarray(mask.all(1)))
    if (own := columns.get("doubts")) is not None:
        texts = changed(own.flatten(), None if mask is None else mask.ravel())
        columns["doubts"] = _by_tuple(texts, len(own))
    return columns


def _by_tuple(flat: pa.Array, tuples: int) -> pa.Array:
    offsets = np.arange(tuples + 1, dtype=np.int32) * np.int32(len(flat) // max(tuples, 1))
    return pa.ListArray.from_arrays(offsets, flat)


def _positions(relation: Relation, batch: pa.RecordBatch, cells: Cells) -> NDArray[np.int64]:
    """Return the row and the column of each figure, by tuple and measure."""
    fields = [each.field for each in relation.measures]
    if "row" in batch.schema.names:
        rows = batch["row"].to_numpy()[:, None] - 1
        cols = np.array([column_index(relation.columns[at]) for at in fields])
        return np.stack(np.broadcast_arrays(rows, cols), axis=-1)
    places = batch.select([key for key in ("place", "places") if key in batch.schema.names])
    found = [
        [cells.position(unfold.field_place(relation, row, at)) for at in fields]
        for row in places.to_pylist()
    ]
    return np.array(found, np.int64).reshape(len(batch), len(fields), 2)


def _with_decimal(found: Extracted, decimal: str, cells: Cells) -> Extracted:
    relation = found.relation

    def read_again(batch: pa.RecordBatch) -> pa.RecordBatch:
        texts = arrays.zipped(
            [pc.list_element(batch["values"], m.field) for m in relation.measures]
        )
        old = batch["numbers"].flatten().to_numpy(zero_copy_only=False)
        new = np.copysign(read_column(texts.flatten(), Convention(decimal))[0], old)
        keeps = np.isnan(old) | np.isnan(new)
        if cells.stored:
            positions = _positions(relation, batch, cells).reshape(-1, 2).tolist()
            keeps |= np.array([tuple(each) in cells.stored for each in positions], bool)
        numbers = pa.array(np.where(keeps, old, new), mask=np.isnan(old))
        return arrays.batch(_columns(batch) | {"numbers": _by_tuple(numbers, len(batch))})

    found = Extracted(relation, map(read_again, found.batches))
    return _reworded(found, _dropping(_ABOUT_DECIMALS))


def _keys(statement: Statement) -> dict[str, Any]:
    """Return the keys of a figure that a statement sets."""
    keys: dict[str, Any] = {}
    if unit := statement.unit:
        keys |= {"unit": unit, "unit_kind": kind_of(unit) or "other"}
    if statement.scale:
        keys["scale"] = statement.scale
    if statement.period and (span := span_of(statement.period)):
        days = {"period_start": span.start.isoformat(), "period_end": span.end.isoformat()}
        keys |= {"period": statement.period, **days}
    if statement.area:
        keys["area"] = key_of(area_of(statement.area))
    return keys


def _among(positions: NDArray[np.int64], lines: Lines) -> Mask:
    return np.any([(first <= positions) & (positions <= last) for first, last in lines.runs], 0)


def _is_labelled(labels: Iterable[str | None], label: str) -> bool:
    return fold(label) in map(fold, filter(None, labels))


def chosen(relation: Relation, batch: pa.RecordBatch, statement: Statement, cells: Cells) -> Mask:
    """Tell which figures of a batch a statement is about, by tuple and measure."""
    mask = np.ones((len(batch), len(relation.measures)), bool)
    for axis, lines in enumerate((statement.rows, statement.columns)):
        if lines:
            mask &= _among(_positions(relation, batch, cells)[..., axis], lines)
    if label := statement.label:
        if "labels" in batch.schema.names:
            paths = batch["labels"].to_pylist()
        else:
            paths = batch["values"].to_pylist()
            paths = [[values[at] for at in relation.label_fields] for values in paths]
        in_row = np.array([_is_labelled(path or (), label) for path in paths], bool)
        mask &= in_row[:, None] | [_is_labelled(m.labels, label) for m in relation.measures]
    return mask


def _stated(found: Extracted, statement: Statement, cells: Cells) -> Extracted:
    """A tuple's key overrules its measures', so each is set where it says no more than is meant."""
    relation, batches, keys = found.relation, iter(found.batches), _keys(statement)
    if (first := next(batches, None)) is None:
        return Extracted(relation, ())
    batches = chain([first], batches)
    whole = _whole_measures(relation, first, statement, cells)
    is_crossing = statement.columns and (statement.rows or statement.label) and not any(whole)
    has_own = any(whole) and not all(whole) and keys.keys() & set(first.schema.names)
    is_named = statement.rows and any(
        _is_labelled(each.labels, statement.label or "") for each in relation.measures
    )
    if len(whole) > 1 and (is_crossing or has_own or is_named):
        return _stated(_one_figure_each(relation, batches), statement, cells)
    settle = _dropping("|".join(f"{key}: " for key in keys))

    def changed(batch: pa.RecordBatch) -> pa.RecordBatch:
        mask = chosen(relation, batch, statement, cells)
        columns = _doubts(_columns(batch), settle, mask)
        for key, value in keys.items():
            kind = ROW.field(key).type
            old = columns.get(key, pa.nulls(len(batch), kind))
            if any(whole) and not all(whole) and old.null_count < len(old):
                # Too late in a long file to give each figure a tuple of its own.
                doubt = f"{key}: its row states one, which overrules the correction"
                columns = arrays.merged(columns, {"doubt": pc.if_else(old.is_valid(), doubt, None)})
            new = pa.scalar(None if all(whole) else value, kind)
            columns[key] = pc.if_else(mask.all(1), new, old)
        return arrays.batch(columns)

    measures = tuple(
        replace(each, **keys, doubt=settle(each.doubt)) if is_meant else each
        for each, is_meant in zip(relation.measures, whole, strict=True)
    )
    return Extracted(replace(relation, measures=measures), map(changed, batches))


def _whole_measures(
    relation: Relation, first: pa.RecordBatch, statement: Statement, cells: Cells
) -> Sequence[bool]:
    """Tell for each measure whether the statement is about all of its figures."""
    if statement.rows or (statement.scope and relation.kind == "cross"):
        return [False] * len(relation.measures)
    in_columns = chosen(relation, first, replace(statement, label=None), cells).T
    return [
        bool(is_in.any()) and (not statement.label or _is_labelled(each.labels, statement.label))
        for each, is_in in zip(relation.measures, in_columns, strict=True)
    ]


def _one_figure_each(relation: Relation, batches: Iterable[pa.RecordBatch]) -> Extracted:
    """Turn records into a cross table, in which each figure can have keys of its own."""

    def rows() -> Iterator[Any]:
        for figure in unfold.figures(unfold.Origin("", "", "", "", ""), relation, batches):
            column = relation.measures[int(figure["id"].rpartition(".")[2]) - 1].labels
            row = figure["labels"][: len(figure["labels"]) - len(column)]
            yield {
                "values": [" / ".join(row), " / ".join(column), figure["raw"]],
                "place": {key: figure["source"][key] for key in ROW.field("place").type.names},
                "numbers": [figure["value"]],
                "flags": [figure["flag"]],
                "notes": figure["notes"][: len(figure["notes"]) - len(relation.notes)],
                **{key: figure[key] for key in _FIGURES_OWN & figure.keys()},
            }

    crossed = replace(
        relation,
        kind="cross",
        fields=("row", "column", "value"),
        columns=(),
        label_fields=(),
        measures=(Measure(2),),
        dimension_fields={},
    )
    return Extracted(crossed, batched(rows()))
