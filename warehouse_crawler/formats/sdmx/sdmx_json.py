"""Read SDMX-JSON data messages, versions 1 and 2: flat, or grouped in series."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.relations import BATCH_ROWS, NOTES, Note, Problem
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Component, Cube, Observations, Role
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.support.columns import (
    notes_of,
    places,
    pointer_step,
    strings,
)
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.json_stream import listed, text_of
from warehouse_crawler.formats.support.spool import Number

Node = dict[str, Any]
Cells = list[str | None]
_LEVELS = ("dataSet", "dimensionGroup", "series", "observation")


def _body(root: Node) -> tuple[Node, str]:
    return (root["data"], "/data") if isinstance(root.get("data"), dict) else (root, "")


def is_data(root: Node) -> bool:
    body = _body(root)[0]
    return "dataSets" in body and any(key in (*body, *root) for key in ("structure", "structures"))


def name_of(node: Node) -> str | None:
    return text_of(node.get("name") or node.get("names"))


@guarded("SDMX-JSON")
def read(root: Node, name: str) -> Contents:
    body, pointer = _body(root)
    structures = listed(body.get("structures") or body.get("structure") or root["structure"])
    for index, data in enumerate(body["dataSets"]):
        own = f"{name}#{index + 1}" if index else name
        if data.get("action") == "Delete":
            yield Problem("empty", f"data set {index + 1} only deletes figures, so it was not read")
        elif data.get("series") or data.get("observations"):
            structure = _Structure(structures[_index(data.get("structure") or "0")])
            cube = structure.cube(own, data, f"{pointer}/dataSets/{index}")
            cube.language = _language(root)
            yield cube


def _language(root: Node) -> str | None:
    meta = root.get("meta")
    said = (
        meta.get("contentLanguages") or meta.get("content-languages")
        if isinstance(meta, dict)
        else None
    )
    return text_of(listed(said)[:1])


def _index(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"{text!r} is not an index")
    return int(text)


@dataclass
class _Slot:
    """A component, and the codes that the data's indexes stand for."""

    at: int
    codes: Cells | None  # None if the data has the values themselves
    default: str | None

    def read(self, value: Any) -> str | None:
        if value is None:
            return self.default
        if isinstance(value, list):
            return "; ".join(filter(None, map(self.read, value))) or None
        if self.codes is None or not isinstance(value, Number):
            return text_of(value)
        return self.codes[_index(value)] if self.codes else None  # services may withhold the list


class _Structure:
    def __init__(self, node: Node) -> None:
        self._node = node
        self.components: list[Component] = []
        found = [
            (level, each) for level in _LEVELS for each in _at_level(node.get("dimensions"), level)
        ]
        order = sorted(range(len(found)), key=lambda at: int(found[at][1].get("keyPosition", 999)))
        slots = {at: self._add(found[at][1], "dimension") for at in order}
        self._key = list(slots.values())
        self._dimensions = {
            level: [slots[at] for at, pair in enumerate(found) if pair[0] == level]
            for level in _LEVELS
        }
        measures = _at_level(node.get("measures"), "observation")
        if "measures" not in node or not node["measures"]:
            measures = [{"id": "OBS_VALUE"}]
        self._measures = [self._add(each, "measure") for each in measures]
        self._attributes = {
            level: [
                self._add(each, "attribute") for each in _at_level(node.get("attributes"), level)
            ]
            for level in _LEVELS
        }
        self._annotations = [
            text_of(each.get("text") or each.get("texts") or each.get("title"))
            for each in node.get("annotations") or ()
        ]

    def _add(self, node: Node, role: Role) -> _Slot:
        component = sdmx.component(node.get("id") or name_of(node) or "field", role)
        values = [each or {} for each in node.get("values") or ()]
        codes = [
            text_of(each.get("id") or each.get("value") or each.get("values")) or name_of(each)
            for each in values
        ]
        names = ((code, name_of(each)) for code, each in zip(codes, values, strict=True))
        component.labels = {code: name for code, name in names if code and name and name != code}
        component.name, component.varies = name_of(node), len(codes) > 1
        roles = [str(each).upper() for each in listed(node.get("roles") or node.get("role"))]
        if role != "measure" and not component.meaning:
            component.meaning = next(filter(None, map(sdmx.meaning_of, roles)), None)
        self.components.append(component)
        is_coded = bool(codes) or ("values" in node and role != "measure")
        return _Slot(
            len(self.components) - 1, codes if is_coded else None, text_of(node.get("default"))
        )

    def cube(self, name: str, data: Node, pointer: str) -> Cube:
        if not any(each.meaning == "time" for each in self.components):
            for slot in self._key:
                self.components[slot.at].codes = list(filter(None, slot.codes or ()))
        links = [*listed(self._node.get("links")), *listed(data.get("links"))]
        notes = sdmx.structure_notes(
            sdmx.reference_in(each.get("urn"))
            for each in links
            if str(each.get("rel")).lower() in ("dataflow", "datastructure")
        )
        notes += self._notes(data.get("annotations"))
        blocks, legend = self._blocks(data, pointer), sdmx.legend(self.components)
        title = name_of(self._node)
        return Cube(name, self.components, blocks, {"pointer": pointer}, title, notes, legend)

    def _notes(self, indexes: Any) -> list[Note]:
        known = (int(each) for each in indexes or () if isinstance(each, Number))
        texts = (self._annotations[at] for at in known if 0 <= at < len(self._annotations))
        return notes_of("note", texts)

    def _blocks(self, data: Node, pointer: str) -> Iterator[Observations]:
        observations = self._observations(data, pointer)
        while block := list(islice(observations, BATCH_ROWS)):
            rows, pointers, notes = zip(*block, strict=True)
            more = {"place": places("pointer", strings(pointers))}
            more |= {"notes": pa.array(notes, NOTES)} if any(notes) else {}
            yield [strings(column) for column in zip(*rows, strict=True)], more

    def _observations(self, data: Node, pointer: str) -> Iterator[tuple[Cells, str, list[Note]]]:
        shared: Cells = [None] * len(self.components)
        self._set_key(shared, "dataSet", ":".join("0" * len(self._dimensions["dataSet"])))
        _set(shared, self._attributes["dataSet"], data.get("attributes") or [])
        groups = self._groups(data.get("dimensionGroupAttributes") or {})
        holders = [("", data)] if data.get("observations") else []
        slots = self._measures + self._attributes["observation"]
        for key, series in (*holders, *(data.get("series") or {}).items()):
            cells, where, notes = shared.copy(), pointer, []
            if series is not data:
                self._set_key(cells, "series", key)
                _set(cells, self._attributes["series"], series.get("attributes") or [])
                where = f"{pointer}/series/{pointer_step(key)}"
                notes = self._notes(series.get("annotations"))
            for own, values in (series.get("observations") or {}).items():
                row = cells.copy()
                self._set_key(row, "observation", own)
                _set(row, slots, listed(values))
                for key_at, group in groups.items():
                    for slot, value in group.get(tuple(row[at] for at in key_at), ()):
                        row[slot.at] = slot.read(value)
                rest = listed(values)[len(slots) :]
                place = f"{where}/observations/{own}" + "/0" * (
                    len(self._measures) == 1 and bool(values)
                )
                yield row, place, notes + self._notes(rest) if rest else notes

    def _set_key(self, cells: Cells, level: str, key: str) -> None:
        slots, indexes = self._dimensions[level], key.split(":") if key else []
        if len(indexes) != len(slots) and slots:
            raise ValueError(f"the key {key!r} does not have {len(slots)} dimensions")
        for slot, index in zip(slots, indexes, strict=False):
            if _index(index) >= len(slot.codes or ()):
                raise ValueError(f"the key {key!r} names a code that is not listed")
            cells[slot.at] = (slot.codes or [])[int(index)]

    def _groups(self, node: Node) -> dict[tuple[int, ...], dict[Any, list[tuple[_Slot, Any]]]]:
        """Index the attributes of partial keys, by the dimensions that they set and their codes."""
        groups: dict[tuple[int, ...], dict[Any, list[tuple[_Slot, Any]]]] = {}
        slots = [slot for level in _LEVELS for slot in self._dimensions[level]]
        for key, values in node.items():
            parts = [pair for pair in zip(slots, key.split(":"), strict=False) if pair[1]]
            codes = tuple(slot.read(Number(index)) for slot, index in parts)
            given = zip(self._attributes["dimensionGroup"], values, strict=False)
            group = groups.setdefault(tuple(slot.at for slot, _ in parts), {})
            group[codes] = [(slot, value) for slot, value in given if value is not None]
        return groups


def _at_level(components: Any, level: str) -> list[Node]:
    components = components or {}
    return components.get(level) or components.get(level.lower()) or []


def _set(cells: Cells, slots: list[_Slot], values: list[Any]) -> None:
    for at, slot in enumerate(slots):
        cells[slot.at] = slot.read(values[at] if at < len(values) else None)
