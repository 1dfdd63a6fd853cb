"""Stream SDMX-ML data: generic, compact, cross-sectional, utility and structure-specific."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import shorten, squeeze
from warehouse_crawler.core.xpaths import XML_LANG, Element, local, path_of, step
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Cube, Role
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.support.columns import places
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.spool import Spool, Spools
from warehouse_crawler.formats.support.text import marks_in, open_text
from warehouse_crawler.formats.support.xml_stream import events, forget, head_of, text_in
from warehouse_crawler.formats.xml import records as xml_records

Values = dict[Any, str | None]
_PLACE = ("place",)
_GROUPS = ("Group", "SiblingGroup", "Atts")
_HOLDERS = ("DataSet", "Series", "Section", *_GROUPS)
_KEYS = ("SeriesKey", "GroupKey", "ObsKey")
_ABOUT_THE_SET = re.compile(
    r"structureRef|setID|action|dataScope|keyFamily(URI|Ref)|datasetID|data(Provider|flow)\w+"
    r"|reporting(Begin|End)Date|valid(From|To)Date|publication(Year|Period)|id|type"
)
_HAS_GROUPS = {"groups": re.compile(r"(?:Group|Atts)[\s>]")}


def is_data(document: Document) -> bool:
    head = head_of(document)
    in_namespace = re.search(r"xmlns[\w:.-]*\s*=\s*[\"'][^\"']*sdmx", head, re.IGNORECASE)
    return bool(in_namespace and re.search(r"[<:](DataSet|\w+Data|MessageGroup)[\s>]", head))


@dataclass
class _Open:
    """An element that holds observations, while it is being read."""

    element: Element
    path: str
    values: Values | None = None  # with those of the elements around it
    seen: Counter[str] = field(default_factory=Counter)


class _Groups:
    """Attributes that a message attaches to a partial key, away from the observations."""

    def __init__(self) -> None:
        self._all: list[Values] = []
        self._indexes: dict[frozenset[Any], dict[tuple[Any, ...], dict[Any, Values]]] = {}

    def add(self, values: Values) -> None:
        self._all.append(values)

    def complete(self, row: Values) -> None:
        if not self._all:
            return
        names = frozenset(row)
        if names not in self._indexes:
            index = self._indexes[names] = {}
            for group in self._all:
                key = tuple(sorted(id for id in group if id in names and not sdmx.is_attribute(id)))
                if key:
                    index.setdefault(key, {}).setdefault(tuple(map(group.get, key)), {}).update(
                        group
                    )
        for key, groups in self._indexes[names].items():
            for id, value in groups.get(tuple(map(row.get, key)), {}).items():
                row.setdefault(id, value)


class _Message:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.spools = Spools()  # by structure: some services write a data set for each series
        self.paths: dict[str, str] = {}
        self.roles: dict[str, Role] = {}
        self.structures: dict[str, str | None] = {}
        self.at_observation = "TIME_PERIOD"
        self.title: str | None = None
        self.language: str | None = None
        self.problems: list[Problem] = []
        self.deletes, self.deleted = False, 0
        self._groups = _Groups()

    def read(self) -> None:
        with open_text(self.document) as stream:
            if marks_in(stream, _HAS_GROUPS):
                self._read_groups()
        # A cross-sectional message names each observation after its measure.
        is_crossed = "CrossSectionalData" in head_of(self.document)
        tags = None if is_crossed else ("Header", "Footer", "Obs", *_HOLDERS)
        stack: list[_Open] = []
        for event, element in events(self.document, ("start", "end"), tags):
            name = local(element.tag)
            if name in _HOLDERS and (stack or name == "DataSet"):
                if event == "start":
                    stack.append(_Open(element, _path(element, stack)))
                else:
                    stack.pop()
                    forget(element) if stack else element.clear()
            elif event == "start":
                continue
            elif stack and (name == "Obs" or (is_crossed and "value" in element.attrib)):
                self._observe(element, stack)
                forget(element)
            elif name == "Header":
                self._read_header(element)
            elif name == "Footer":
                said = shorten(squeeze(" ".join(map(str, element.itertext()))), 300)
                self.problems.append(
                    Problem("doubt", f"the service ended its message with: {said}")
                )

    def _read_groups(self) -> None:
        for _, element in events(self.document, ("end",), ("Series", "Obs", *_GROUPS)):
            if local(element.tag) in _GROUPS:
                self._groups.add(self._values(element))
            forget(element)

    def _read_header(self, header: Element) -> None:
        self.title = text_in(header, "Name")
        self.language = next((each.get(XML_LANG) for each in header.iterfind("{*}Name")), None)
        self.deletes = text_in(header, "DataSetAction") == "Delete"
        self.structures[""] = text_in(header, "KeyFamilyRef")
        for structure in header.iterfind("{*}Structure"):
            self.at_observation = structure.get("dimensionAtObservation", self.at_observation)
            ref = structure.find(".//{*}Ref")
            self.structures[""] = self.structures[structure.get("structureID", "")] = (
                sdmx.reference_in("".join(map(str, structure.itertext())))
                if ref is None
                else sdmx.reference(ref.get("agencyID"), ref.get("id"), ref.get("version"))
            )

    def _observe(self, element: Element, stack: list[_Open]) -> None:
        outer = stack[-1].values
        if outer is None:
            outer = {}
            for each in stack:
                if each.values is None:
                    each.values = outer | self._holder_values(each)
                outer = each.values
        about = stack[0].values or {}
        row = outer | self._values(element)
        if local(element.tag) != "Obs":
            row |= {"MEASURE": local(element.tag), "OBS_VALUE": row.pop("value")}
        row[_PLACE] = _path(element, stack)
        structure, action = row.pop(("structure",), None) or "", row.pop(("action",), None)
        if action == "Delete" or (self.deletes and not about.get(("action",))):
            self.deleted += 1
            return
        self._groups.complete(row)
        self.paths.setdefault(structure, stack[0].path)
        self.spools[structure].add(row)

    def _holder_values(self, holder: _Open) -> Values:
        values = self._values(holder.element)
        if local(holder.element.tag) != "DataSet":
            return values
        about = {local(key): str(value) for key, value in holder.element.attrib.items()}
        family = text_in(holder.element, "KeyFamilyRef")
        if family:
            self.structures[family] = family
        values = {id: text for id, text in values.items() if not _ABOUT_THE_SET.fullmatch(id)}
        structure = about.get("structureRef") or family
        return values | {("structure",): structure, ("action",): about.get("action")}

    def _values(self, element: Element) -> Values:
        values: Values = {key: str(text) for key, text in element.items() if key[0] != "{"}
        for child in element:
            name = local(child.tag)
            if name in _KEYS or name == "Attributes":
                for each in child:
                    id = each.get("id") or each.get("concept") or ""
                    values[id] = each.get("value")
                    self.roles[id] = "dimension" if name in _KEYS else "attribute"
            elif name == "ObsValue":
                values["OBS_VALUE"] = child.get("value")
            elif name == "ObsDimension":
                values[child.get("id") or self.at_observation] = child.get("value")
            elif name == "Time":
                values["TIME_PERIOD"] = child.text
            elif name == "Comp":
                texts = (text_in(each, "Text") or each.text or "" for each in child)
                values[child.get("id", "")] = "; ".join(texts)
            elif name == "Key":
                values |= {local(each.tag): each.text for each in child}
            elif name == "Annotations":
                texts = (text_in(each, "AnnotationText") or "" for each in child)
                values[f"{local(element.tag).upper()}_NOTES"] = " ".join(texts)
            elif name == "Obs" or name in _HOLDERS:
                if local(element.tag) != "DataSet":
                    break
            elif name != "KeyFamilyRef" and child.text and not len(child):
                values[name] = child.text
        return values

    def cube(self, name: str, structure: str, spool: Spool) -> Cube:
        spool.finish()
        ids = [id for id in spool.samples if id != _PLACE]
        components = [sdmx.component(id, self.roles.get(id)) for id in ids]
        if not any(each.role == "measure" for each in components):  # a structure may rename it
            for each in components:
                if re.fullmatch(r"(OBS_?)?VAL(UE)?|OBSERVATION", each.id.upper()):
                    each.role = "measure"
        for each in components:
            each.varies = len(set(spool.samples[each.id])) > 1
        if not any(each.meaning == "time" for each in components):
            for each in components:
                each.codes = spool.samples[each.id]
        used = {
            t for each in components if each.meaning == "status" for t in spool.samples[each.id]
        }
        notes = sdmx.structure_notes([self.structures.get(structure) or self.structures.get("")])
        legend = sdmx.legend(components, used)
        blocks = (
            ([block[id] for id in ids], {"place": places("xpath", block[_PLACE])})
            for block in spool.blocks()
        )
        return Cube(
            name,
            components,
            blocks,
            {"xpath": self.paths[structure]},
            self.title,
            notes,
            legend,
            language=self.language,
        )


def _path(element: Element, stack: list[_Open]) -> str:
    """Count an element among its siblings, most of which are already freed."""
    parent = element.getparent()
    if not stack or parent is None:
        return path_of(element)
    holder = stack[-1]
    between = path_of(parent, holder.element)
    own = f"{between}/{step(element.tag)}"
    holder.seen[own] += 1
    return f"{holder.path}{own}[{holder.seen[own]}]"


@guarded("SDMX-ML")
def read(document: Document) -> Contents:
    message = _Message(document)
    message.read()
    found = list(message.spools.items())
    for position, (structure, spool) in enumerate(found, 1):
        yield message.cube(relation_name(document, None, position), structure, spool)
    yield from message.problems
    if message.deleted:
        yield Problem("empty", "observations that the message deletes were not read")
    elif not found and not message.structures:
        yield from xml_records.read(document)  # it only borrows one of SDMX's namespaces
    elif not found:
        yield Problem("empty", "the SDMX message has no observations")
