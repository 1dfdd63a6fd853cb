"""Read SDMX structure messages, in XML (2.0, 2.1, 3.0) or JSON: code lists, and what uses them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import field_names, relation_name
from warehouse_crawler.core.relations import Place, Problem
from warehouse_crawler.core.xpaths import XML_LANG, Element, XPaths, local
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.filetypes.textual import root_tag
from warehouse_crawler.formats.listing import Entry, Listing
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.sdmx.sdmx_json import name_of
from warehouse_crawler.formats.support.code_lists import listing
from warehouse_crawler.formats.support.columns import notes_of, well_formed
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.json_stream import listed, text_of
from warehouse_crawler.formats.support.text import check_loadable
from warehouse_crawler.formats.support.xml_stream import children, head_of, text_in, whole_tree

_CODE_FIELDS = ("code", "label", "parent", "description")
_COMPONENT_FIELDS = ("structure", "dataflows", "column", "role", "label", "codelist")
_MAX_LANGUAGES = 30
_SCHEMES = {
    "Codelist": ("Code list", "Code"),
    "CodeList": ("Code list", "Code"),
    "ValueList": ("Code list", "ValueItem"),
    "GeographicCodelist": ("Code list", "GeoFeatureSetCode"),
    "ConceptScheme": ("Concept scheme", "Concept"),
    "Concepts": ("Concept scheme", "Concept"),  # version 2.0 needs no scheme
}
_ROLES = {
    "Dimension": "dimension",
    "TimeDimension": "dimension",
    "MeasureDimension": "dimension",
    "Attribute": "attribute",
    "PrimaryMeasure": "measure",
    "Measure": "measure",
}


@dataclass
class _Scheme:
    kind: str
    id: str
    reference: str | None
    name: str | None
    place: Place
    items: list[Entry]
    names: list[dict[str, str | None]]  # of each item, by language

    def as_listing(self, name: str) -> Listing:
        """Give a field to each language that says something else than the first."""
        pairs = list(zip(self.items, self.names, strict=True))
        others = dict.fromkeys(
            language
            for (_, values), names in pairs
            for language, text in names.items()
            if language and text != values[1]
        )
        languages = list(others)[:_MAX_LANGUAGES]
        fields = (*_CODE_FIELDS, *(f"label ({well_formed(each)})" for each in languages))
        entries = (
            (place, (*values, *map(names.get, languages))) for (place, values), names in pairs
        )
        notes = notes_of("note", [f"{self.kind}: {self.reference or self.id}"])
        return listing(name, fields, entries, self.place, self.name, notes)


@dataclass
class _Use:
    structure: str | None
    column: str
    role: str
    concept: str | None
    codelist: str | None
    place: Place


@dataclass
class _Message:
    place: Place
    schemes: list[_Scheme] = field(default_factory=list)
    uses: list[_Use] = field(default_factory=list)
    flows: list[Entry] = field(default_factory=list)  # dataflow, structure, label
    concepts: dict[str | None, tuple[str | None, str | None]] = field(default_factory=dict)

    def relations(self, name: str) -> Contents:
        schemes = [each for each in self.schemes if each.items]
        names = [f"{name}/{each.id}" for each in schemes]
        for each, own in zip(schemes, field_names(names, names), strict=True):
            yield each.as_listing(own)
        if self.uses:
            entries = map(self._entry, self.uses)
            yield listing(f"{name}/components", _COMPONENT_FIELDS, entries, self.place)
        if self.flows:
            fields = ("dataflow", "structure", "label")
            yield listing(f"{name}/dataflows", fields, self.flows, self.place)
        if not (schemes or self.uses or self.flows):
            yield Problem("empty", "the SDMX message has no code list, structure or dataflow")

    def _entry(self, use: _Use) -> Entry:
        flows = " ".join(each[0] or "" for _, each in self.flows if each[1] == use.structure)
        label, codelist = self.concepts.get(use.concept, (None, None))
        values = (use.structure, flows, use.column, use.role, label, use.codelist or codelist)
        return use.place, values


def is_xml(document: Document) -> bool:
    head = head_of(document)
    root = root_tag(head)
    return root in ("structure", "registryinterface") and "sdmx" in head.lower()


@guarded("SDMX-ML")
def read_xml(document: Document) -> Contents:
    check_loadable(document, "an SDMX structure message")
    root = whole_tree(document)
    paths = XPaths()
    message = _Message({"xpath": paths[root]})
    for element in root.iter(*(f"{{*}}{name}" for name in _SCHEMES)):
        message.schemes.append(_xml_scheme(element, paths[element]))
    for each in root.iter("{*}Concept"):
        codelist = _target(each.find("{*}CoreRepresentation/{*}Enumeration"))
        message.concepts[each.get("id")] = (_name(each), codelist or each.get("coreRepresentation"))
    for structure in root.iter("{*}DataStructure", "{*}KeyFamily"):
        message.uses += _xml_uses(structure, paths)
    for flow in root.iter("{*}Dataflow"):
        if flow.get("id"):
            values = (_own(flow), _target(flow.find("{*}Structure")), _name(flow))
            message.flows.append(({"xpath": paths[flow]}, values))
    yield from message.relations(relation_name(document))


def _name(element: Element) -> str | None:
    return text_in(element, "Name") or text_in(element, "Description")


def _names(element: Element) -> dict[str, str | None]:
    found = element.findall("{*}Name") or element.findall("{*}Description")
    return {each.get(XML_LANG, ""): each.text for each in found}


def _own(element: Element) -> str | None:
    return sdmx.reference(element.get("agencyID"), element.get("id"), element.get("version"))


def _target(element: Element | None) -> str | None:
    """Read a reference: a Ref in version 2.1, a URN in 3.0."""
    if element is None:
        return None
    ref = element.find("{*}Ref")
    return sdmx.reference_in("".join(map(str, element.itertext()))) if ref is None else _own(ref)


def _item(element: Element | None) -> str | None:
    if element is None:
        return None
    ref = element.find("{*}Ref")
    text = "".join(map(str, element.itertext())).strip()
    return (text.rpartition(").")[2] or None) if ref is None else ref.get("id")


def _xml_scheme(element: Element, path: str) -> _Scheme:
    kind, item = _SCHEMES[local(element.tag)]
    items: list[Entry] = [
        (
            {"xpath": where},
            (
                each.get("id") or each.get("value"),
                _name(each),
                each.get("parentCode") or _item(each.find("{*}Parent")),
                text_in(each, "Description") if text_in(each, "Name") else None,
            ),
        )
        for each, where in children(element, path, item)
    ]
    id = element.get("id") or "concepts"
    names = [_names(each) for each, _ in children(element, path, item)]
    return _Scheme(kind, id, _own(element), _name(element), {"xpath": path}, items, names)


def _xml_uses(structure: Element, paths: XPaths) -> Iterator[_Use]:
    for each in structure.iter(*(f"{{*}}{name}" for name in _ROLES)):
        concept = each.get("conceptRef") or _item(each.find("{*}ConceptIdentity"))
        if concept:  # the same names also refer to components, in groups and relationships
            codelist = _target(
                each.find("{*}LocalRepresentation/{*}Enumeration")
            ) or sdmx.reference(
                each.get("codelistAgency"), each.get("codelist"), each.get("codelistVersion")
            )
            column, role = each.get("id") or concept, _ROLES[local(each.tag)]
            yield _Use(_own(structure), column, role, concept, codelist, {"xpath": paths[each]})


def is_json(root: dict[str, Any]) -> bool:
    data = root.get("data")
    kinds = ("codelists", "conceptSchemes", "dataStructures")
    return isinstance(data, dict) and any(isinstance(data.get(kind), list) for kind in kinds)


@guarded("SDMX-JSON")
def read_json(root: dict[str, Any], name: str) -> Contents:
    data, message = root["data"], _Message({"pointer": "/data"})
    for key, kind, item in (
        ("codelists", "Code list", "codes"),
        ("conceptSchemes", "Concept scheme", "concepts"),
    ):
        for scheme, pointer in _each(data, "/data", key):
            items: list[Entry] = [
                ({"pointer": where}, _json_code(each))
                for each, where in _each(scheme, pointer, item)
            ]
            about = (scheme["id"], _json_own(scheme), name_of(scheme))
            names = [
                {language: text_of(text) for language, text in (each.get("names") or {}).items()}
                for each in listed(scheme.get(item))
            ]
            message.schemes.append(_Scheme(kind, *about, {"pointer": pointer}, items, names))
            for each in scheme.get("concepts") or ():
                codelist = _enumeration(each.get("coreRepresentation"))
                message.concepts[each["id"]] = (name_of(each), codelist)
    for structure, pointer in _each(data, "/data", "dataStructures"):
        message.uses += _json_uses(structure, pointer)
    for flow, pointer in _each(data, "/data", "dataflows"):
        values = (_json_own(flow), sdmx.reference_in(flow.get("structure")), name_of(flow))
        message.flows.append(({"pointer": pointer}, values))
    yield from message.relations(name)


def _each(node: dict[str, Any], pointer: str, key: str) -> Iterator[tuple[dict[str, Any], str]]:
    value = node.get(key)
    for index, each in enumerate(listed(value)):
        yield each, f"{pointer}/{key}" + f"/{index}" * isinstance(value, list)


def _json_own(node: dict[str, Any]) -> str | None:
    return sdmx.reference(node.get("agencyID"), node.get("id"), node.get("version"))


def _json_code(node: dict[str, Any]) -> tuple[str | None, ...]:
    parent = (node.get("parent") or "").rpartition(").")[2]
    return node["id"], name_of(node), parent, text_of(node.get("description"))


def _enumeration(representation: Any) -> str | None:
    return sdmx.reference_in((representation or {}).get("enumeration"))


def _json_uses(structure: dict[str, Any], pointer: str) -> Iterator[_Use]:
    components = structure.get("dataStructureComponents") or {}
    for role, keys in (
        ("dimension", ("dimensions", "measureDimensions", "timeDimensions", "timeDimension")),
        ("attribute", ("attributes",)),
        ("measure", ("primaryMeasure", "measures")),
    ):
        holder, where = components.get(f"{role}List") or {}, f"dataStructureComponents/{role}List"
        for key in keys:
            for each, own in _each(holder, f"{pointer}/{where}", key):
                concept = (each.get("conceptIdentity") or "").rpartition(").")[2]
                codelist = _enumeration(each.get("localRepresentation"))
                column = each.get("id") or concept
                yield _Use(_json_own(structure), column, role, concept, codelist, {"pointer": own})
