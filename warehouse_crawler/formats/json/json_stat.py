"""Read JSON-stat 1 and 2: datasets, bundles, collections and dimensions. Also PxWeb's own JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import Note, Problem
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Component, Cube, Observations
from warehouse_crawler.formats.listing import Entry, Listing
from warehouse_crawler.formats.support import flags
from warehouse_crawler.formats.support.code_lists import listing
from warehouse_crawler.formats.support.columns import (
    batch_slices,
    notes_of,
    numbered,
    places,
    pointer_step,
    positions,
    strings,
)
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.json_stream import listed, text_of
from warehouse_crawler.language import ANY
from warehouse_crawler.language.units import Unit, scale_of
from warehouse_crawler.language.words import name_words

_MAX_ENVELOPE = 4  # levels round a dataset; the limit spares a walk through other JSON
_TOO_HIGH_POWER = 16  # of ten: no table is scaled so, and the multiplier is something else

Node = dict[str, Any]


def _nodes(node: Any, pointer: str = "", depth: int = 0) -> Iterator[tuple[str, Node]]:
    """Yield the datasets and dimensions of a response, or of the envelope around it."""
    if not isinstance(node, dict) or depth > _MAX_ENVELOPE:
        return
    dimension = node.get("dimension")
    is_dataset = isinstance(dimension, dict) and "size" in (*node, *dimension)
    if is_dataset or (node.get("class") == "dimension" and "category" in node):
        yield pointer, node
    elif node.get("class") == "collection":
        for index, item in enumerate(listed((node.get("link") or {}).get("item"))):
            yield from _nodes(item, f"{pointer}/link/item/{index}", depth + 1)
    else:
        for key, value in node.items():
            yield from _nodes(value, f"{pointer}/{pointer_step(key)}", depth + 1)


def holds_json_stat(root: Node) -> bool:
    return next(_nodes(root), None) is not None


@guarded("JSON-stat")
def read(root: Node, name: str) -> Contents:
    nodes = list(_nodes(root))
    names = [f"{name}/{pointer.rpartition('/')[2]}" if nodes[1:] else name for pointer, _ in nodes]
    for (pointer, node), own in zip(nodes, field_names(names, names), strict=True):
        if "dimension" not in node:
            yield _code_list(node, pointer, own)
        elif node.get("value"):
            yield _dataset(node, pointer, own)
        else:
            yield Problem("empty", f"dataset {own} describes its dimensions, but has no values")


def _codes(category: Node) -> list[str]:
    index = category.get("index")
    if isinstance(index, dict):
        if sorted(map(int, index.values())) != list(range(len(index))):
            raise ValueError("a dimension's index does not count from 0 without gaps")
        return sorted(index, key=lambda code: int(index[code]))
    return [text_of(code) or "" for code in index or category.get("label") or ()]


def _code_list(node: Node, pointer: str, name: str) -> Listing:
    category = node["category"]
    labels = category.get("label") or {}
    parents = {
        child: code
        for code, children in (category.get("child") or {}).items()
        for child in children
    }
    entries: list[Entry] = [
        (
            {"pointer": f"{pointer}/category" + f"/label/{pointer_step(code)}" * (code in labels)},
            (code, text_of(labels.get(code)), parents.get(code)),
        )
        for code in _codes(category)
    ]
    title = text_of(node.get("label"))
    return listing(name, ("code", "label", "parent"), entries, {"pointer": pointer}, title)


def _unit(unit: Any) -> Unit | None:
    if not isinstance(unit, dict):
        unit = {"label": unit}
    text = text_of(unit.get("label") or unit.get("base") or unit.get("symbol"))
    power = text_of(unit.get("multiplier")) or ""
    stated = 10.0 ** int(power) if power.isdecimal() and 0 < int(power) < _TOO_HIGH_POWER else None
    return Unit(text, stated or scale_of(text)) if text else None


def _component(id: str, node: Node, pointer: str, is_time: bool) -> Component:
    category, name = node["category"], text_of(node.get("label"))
    labels = {code: text_of(label) or "" for code, label in (category.get("label") or {}).items()}
    units = {code: _unit(each) for code, each in (category.get("unit") or {}).items()}
    is_unit = ANY.equals("units.stated", name_words(id)) and not any(units.values())
    return Component(
        id,
        meaning="time" if is_time else "unit" if is_unit else None,
        name=name,
        labels={squeeze(code): label for code, label in labels.items() if label != code},
        units={squeeze(code): unit for code, unit in units.items() if unit},
        notes={
            squeeze(code): _notes(each, f"{pointer}/category/note/{pointer_step(code)}")
            for code, each in (category.get("note") or {}).items()
        },
    )


def _notes(texts: Any, pointer: str, kind: str = "note") -> list[Note]:
    return notes_of(kind, map(text_of, listed(texts)), pointer)


def _dataset(node: Node, pointer: str, name: str) -> Cube:
    described = node["dimension"]
    layout = node if "size" in node else described  # version 1 keeps these among the dimensions
    ids, sizes = layout["id"], [int(size) for size in layout["size"]]
    times = listed((layout.get("role") or node.get("role") or {}).get("time"))
    codes = [_codes(described[id]["category"]) for id in ids]
    if list(map(len, codes)) != sizes:
        raise ValueError(f"its sizes are {sizes}, but its categories {list(map(len, codes))}")
    notes = _notes(node.get("source"), f"{pointer}/source", "source")
    notes += _notes(node.get("note"), f"{pointer}/note")
    components = []
    for id, own in zip(ids, codes, strict=True):
        where = f"{pointer}/dimension/{pointer_step(id)}"
        components.append(_component(id, described[id], where, id in times))
        components[-1].codes, components[-1].varies = own, len(own) > 1
        notes += _notes(described[id].get("note"), f"{where}/note")
    status, legend = _status(node)
    components.append(Component("value", "measure"))
    components += [Component("status", "attribute", "status")] if status else []
    title = text_of(node.get("label") or node.get("title"))
    blocks = _blocks(node["value"], status, codes, f"{pointer}/value")
    count = len(node["value"]) + (len(status) if isinstance(status, dict | list) else 0)
    return Cube(name, components, blocks, {"pointer": pointer}, title, notes, legend, count=count)


def _status(node: Node) -> tuple[Any, dict[str, str]]:
    """The standard gives no legend; publishers put one in an extension, or beside the flags."""
    status, extension = node.get("status"), node.get("extension")
    described = extension.get("status") if isinstance(extension, dict) else None
    if isinstance(status, dict) and "value" in status:
        status, described = status["value"], status.get("category")
    labels = described.get("label") if isinstance(described, dict) else None
    legend = {flag: text_of(label) or "" for flag, label in (labels or {}).items()}
    return status, legend or flags.DOTS


def _blocks(
    values: Any, status: Any, codes: list[list[str]], pointer: str
) -> Iterator[Observations]:
    sizes = list(map(len, codes))
    count = math.prod(sizes)
    if isinstance(values, list) and len(values) != count:
        raise ValueError(f"it has {len(values):,} values, but its dimensions make {count:,}")
    if isinstance(status, list) and len(status) not in (0, 1, count):
        raise ValueError(f"it has {len(status):,} statuses for {count:,} values")
    value_at = _by_index(values)
    for_all = (
        text_of(status) if isinstance(status, str | list) and len(listed(status)) == 1 else None
    )
    status_at = {} if for_all or not status else _by_index(status)
    cells = np.array(sorted(value_at.keys() | status_at.keys()), np.int64)
    if len(cells) and not 0 <= cells[0] <= int(cells[-1]) < count:
        raise ValueError(f"a value's index is outside its {count:,} cells")
    categories = list(map(strings, codes))
    for part in batch_slices(len(cells)):
        indexes = cells[part].tolist()
        found = positions(cells[part], sizes)
        columns = [each.take(at) for each, at in zip(categories, found, strict=True)]
        columns.append(strings([text_of(value_at.get(at)) for at in indexes]))
        if status:
            columns.append(strings([for_all or text_of(status_at.get(at)) for at in indexes]))
        where = numbered(f"{pointer}/", cells[part])
        if isinstance(values, dict):  # a flag may stand for a value that is left out
            other = f"{pointer.removesuffix('value')}status/"
            where = strings(
                [f"{pointer}/{at}" if str(at) in values else f"{other}{at}" for at in indexes]
            )
        yield columns, {"place": places("pointer", where)}


def _by_index(values: Any) -> dict[int, Any]:
    items = values.items() if isinstance(values, dict) else enumerate(values)
    return {int(index): value for index, value in items if value is not None and value != ""}


def is_px_web(root: Node) -> bool:
    data = root.get("data")
    first = data[0] if isinstance(data, list) and data else None
    return "columns" in root and isinstance(first, dict) and first.keys() >= {"key", "values"}


@guarded("PxWeb JSON")
def read_px_web(root: Node, name: str) -> Contents:
    """Each record has the codes of the dimensions, and a value for each column of contents."""
    keys = [each for each in root["columns"] if each.get("type") != "c"]
    contents = [each for each in root["columns"] if each.get("type") == "c"]
    components = [
        Component(each["code"], meaning="time" if each.get("type") == "t" else None)
        for each in keys
    ]
    components += [Component(each["code"], "measure", name=each.get("text")) for each in contents]

    def blocks() -> Iterator[Observations]:
        for part in batch_slices(len(root["data"])):
            rows = [[*each["key"], *each["values"]] for each in root["data"][part]]
            if any(len(row) != len(components) for row in rows):
                raise ValueError("a record does not have a value for each column")
            where = numbered("/data/", np.arange(part.start, part.start + len(rows)))
            columns = [strings(list(map(text_of, each))) for each in zip(*rows, strict=True)]
            yield columns, {"place": places("pointer", where)}

    about: Node = next(iter(listed(root.get("metadata"))), {})
    notes = _notes(about.get("source"), "/metadata/0/source", "source")
    title = text_of(about.get("label"))
    yield Cube(name, components, blocks(), {"pointer": "/data"}, title, notes, flags.DOTS)
