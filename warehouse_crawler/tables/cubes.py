"""Turn the observations of a statistical cube into a relation, whatever format they came in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import NOTES, Extracted, Measure, Note, Relation
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.cube import Component, Cube
from warehouse_crawler.formats.support.columns import notes_of, well_formed
from warehouse_crawler.language import ANY, Language, detect_language
from warehouse_crawler.language.dimensions import subject_of
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.context import MAX_NOTES, Context
from warehouse_crawler.tables.dating.cubes import CubePeriods
from warehouse_crawler.tables.measuring.cubes import CubeUnits
from warehouse_crawler.tables.numbers.columns import declared_convention, plain_numbers, read_column
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.structure.columns import holds_figures

# What the standards call a measure that has no name of its own.
_UNNAMED = ("value", "obs_value", "obsvalue")
_SAMPLED_TEXTS = 20  # labels of each component, by which the cube's language is told


@dataclass
class _Field(Component):
    """A component, with what was learnt of how to read its codes and labels."""

    language: Language = ANY


def cube_relation(cube: Cube, setting: Setting) -> Extracted:
    """Give a tuple for each observation, and a figure for each of its measures."""
    language = detect_language(_wording(cube), cube.language)
    fields = [_Field(**vars(each), language=language) for each in cube.components]
    for each in fields:
        if each.role == "undeclared":
            is_measure = holds_figures(each.id, each.codes or (), language)
            each.role, each.meaning = (
                ("measure", None) if is_measure else ("dimension", each.meaning)
            )
    context = Context(notes_of("title", [cube.title or ""]) or (), None, language, setting)
    periods = CubePeriods(fields, context)
    units = CubeUnits(fields, cube.unit, context)
    batches = (
        _batch(cube, fields, periods, units, *block) for block in cube.blocks if len(block[0][0])
    )
    return Extracted(_relation(cube, fields, units), batches)


def _wording(cube: Cube) -> Iterator[str]:
    yield cube.title or ""
    for each in cube.components:
        yield each.name or each.id
        yield from islice(each.labels.values() or each.codes or (), _SAMPLED_TEXTS)


def _label(component: _Field, code: str) -> str:
    return squeeze(well_formed(component.labels.get(code) or code))


def _shown(component: _Field, code: str) -> str:
    label = _label(component, code)
    return label if label == code else f"{label} ({code})"


def _relation(cube: Cube, fields: list[_Field], units: CubeUnits) -> Relation:
    headers: list[str] = []
    measures = []
    dimensions: dict[str, int] = {}
    for each in fields:
        if each.role == "measure":
            measures.append(_measure(cube, each, len(headers), units))
        headers += [each.id, f"{each.id} label"] if each.labels else [each.id]
        if each.role == "dimension" and not each.meaning and not _names_measure(each):
            name = squeeze(well_formed(each.name or each.id))
            dimensions[f"{name} ({len(headers)})" if name in dimensions else name] = (
                len(headers) - 1
            )
    return Relation(
        well_formed(cube.name),
        "flat",
        field_names((squeeze(well_formed(each)) for each in headers), ["field"] * len(headers)),
        title=squeeze(well_formed(cube.title or "")) or None,
        notes=tuple(cube.notes[:MAX_NOTES]),
        measures=tuple(measures),
        dimension_fields=dimensions,
        legend={well_formed(flag): well_formed(text) for flag, text in cube.legend.items()},
        place=cube.place,
        columns=cube.columns,
    )


def _measure(cube: Cube, component: _Field, at: int, units: CubeUnits) -> Measure:
    named = _Field("", labels={component.id: component.name or ""})
    labels = () if component.id.lower() in _UNNAMED else (_shown(named, well_formed(component.id)),)
    title = subject_of(squeeze(well_formed(cube.title or "")), component.language)
    measure = _label(named, well_formed(component.id)) if labels else title or None
    return Measure(
        at,
        labels,
        measure=measure,
        **units.of_measure(component)._asdict(),
    )


def _names_measure(component: _Field) -> bool:
    """Whether a dimension's members say what is measured, as those of "Indicator" do."""
    names = map(name_words, (component.id, component.name or ""))
    return any(component.language.equals("dimensions.measure", name) for name in names)


def _batch(
    cube: Cube,
    fields: list[_Field],
    periods: CubePeriods,
    units: CubeUnits,
    columns: Sequence[pa.Array],
    more: Mapping[str, pa.Array],
) -> pa.RecordBatch:
    pairs = list(zip(fields, map(arrays.squeezed, columns), strict=True))
    values = []
    for each, column in pairs:
        values += [column, _texts(column, partial(_label, each))] if each.labels else [column]
    dimensions = [(each, column) for each, column in pairs if each.role == "dimension"]
    totals = [
        _texts(column, partial(_aggregate, each))
        for each, column in dimensions
        if each.varies and each.meaning not in ("time", "unit")
    ]
    labels = [_texts(column, partial(_shown, each)) for each, column in dimensions]
    measures = [
        _texts(column, partial(_label, each)) for each, column in dimensions if _names_measure(each)
    ]
    parts = {
        **more,
        "values": arrays.zipped(values),
        "labels": _without_nulls(labels) if labels else None,
        "aggregate": _first(totals),
        "measure": pc.binary_join_element_wise(*measures, " / ") if measures else None,
        "notes": _notes(pairs, more.get("notes")),
    }
    codes, figures = [column for _, column in pairs], _figures(cube, pairs)
    what = units.of_rows(codes, figures.get("numbers"))
    return arrays.batch(arrays.merged(parts | figures, periods.of_rows(codes), what))


def _figures(cube: Cube, pairs: list[tuple[_Field, pa.Array]]) -> dict[str, pa.Array | None]:
    statuses = [
        _texts(column, partial(_flag, each)) for each, column in pairs if each.meaning == "status"
    ]
    actions = [column for each, column in pairs if each.meaning == "action"]
    nothing = pa.nulls(len(pairs[0][1]), pa.string())
    numbers, flags, doubts = [], [], []
    for texts in (column for each, column in pairs if each.role == "measure"):
        convention = cube.convention or declared_convention(texts)
        stored = plain_numbers(texts) if convention.decimal == "." else None
        values, own, doubt = read_column(texts, convention, stored)
        flag = pc.coalesce(*statuses, nothing if own is None else own)
        for action in actions:  # what a message deletes is no figure
            deleted = pc.starts_with(action, "D").fill_null(False)
            values[deleted.to_numpy(zero_copy_only=False)] = np.nan
            flag = pc.if_else(deleted, nothing, flag)
        numbers.append(pa.array(values, mask=np.isnan(values)))
        flags.append(flag)
        doubts += [] if doubt is None else [doubt]
    if not numbers:
        return {}
    flagged = any(flag.null_count < len(flag) for flag in flags)
    return {
        "numbers": arrays.zipped(numbers),
        "flags": arrays.zipped(flags) if flagged else None,
        "doubt": _first(doubts),
    }


def _texts(column: pa.Array, function: Callable[[str], str | None]) -> pa.Array:
    return arrays.mapped(column, function, pa.string())


def _first(columns: list[pa.Array]) -> pa.Array | None:
    return pc.coalesce(*columns) if columns else None


def _without_nulls(columns: list[pa.Array]) -> pa.Array:
    lists = arrays.zipped(columns)
    if not lists.values.null_count:
        return lists
    kept = lists.values.is_valid().to_numpy(zero_copy_only=False).reshape(len(lists), -1)
    offsets = np.concatenate([[0], kept.sum(1).cumsum()]).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, lists.values.drop_null())


def _aggregate(component: _Field, code: str) -> str | None:
    return aggregate_of(_label(component, code), component.language) or aggregate_of(
        code, component.language
    )


def _flag(component: _Field, code: str) -> str | None:
    return None if code == component.normal else code


def _notes(pairs: list[tuple[_Field, pa.Array]], given: pa.Array | None) -> pa.Array | None:
    def notes(component: _Field, code: str) -> Sequence[Note] | None:
        if component.meaning in ("title", "note"):
            return notes_of(component.meaning, [_label(component, code)])
        return component.notes.get(code)

    found = [
        arrays.mapped(column, partial(notes, each), NOTES)
        for each, column in pairs
        if each.notes or each.meaning in ("title", "note")
    ]
    found += [] if given is None else [given]
    return reduce(arrays.joined, found) if found else None
