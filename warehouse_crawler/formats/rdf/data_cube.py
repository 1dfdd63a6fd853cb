"""Gather the observations of the RDF Data Cube vocabulary, with or without their structure."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.formats.cube import Component, Cube, Observations, Role
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.support.columns import (
    batch_slices,
    notes_of,
    places,
    strings,
)

_QB = "http://purl.org/linked-data/cube#"
_SDMX = "http://purl.org/linked-data/sdmx/2009/"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_DC = ("http://purl.org/dc/terms/", "http://purl.org/dc/elements/1.1/")
_LABELS = (f"{_SKOS}prefLabel", f"{_RDFS}label", *(f"{each}title" for each in _DC))
_DESCRIPTIVE = (_RDFS, _SKOS, *_DC, "http://www.w3.org/ns/prov#", "http://www.w3.org/2002/07/owl#")
_ROLES: tuple[Role, ...] = ("dimension", "attribute", "measure")


class Triple(NamedTuple):
    """One RDF statement, with its terms as text."""

    subject: str
    predicate: str
    object: str
    datatype: str | None  # None if the object is a node
    language: str | None


Values = dict[str, Triple]  # by predicate


def place_of(*nodes: str) -> str:
    return " ".join(node if node.startswith(("_:", "<<")) else f"<{node}>" for node in nodes)


def _last_step(iri: str) -> str:
    return unquote(re.split(r"[/#]", iri.rstrip("/#"))[-1]) or iri


class Graph:
    """The triples of a file, indexed to gather the observations of each data set."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self._about: dict[str, list[Triple]] = defaultdict(list)
        self._roles: dict[str, Role] = {}
        self._slices: dict[str, list[str]] = defaultdict(list)
        self._observations: dict[str, None] = {}
        for each in triples:
            each = Triple(*(text and sys.intern(text) for text in each))  # type: ignore[arg-type]
            self._about[each.subject].append(each)
            if each.predicate.startswith(_QB) or each.predicate == _TYPE:
                self._learn(each)

    def _learn(self, triple: Triple) -> None:
        subject, predicate, value = triple[:3]
        if predicate == f"{_QB}dataSet" or (predicate, value) == (_TYPE, f"{_QB}Observation"):
            self._observations[subject] = None
        elif predicate == f"{_QB}observation":
            self._slices[value].append(subject)
        elif predicate == f"{_QB}measureType":
            self._roles[value] = "measure"
        for role in _ROLES:
            if predicate == _QB + role:
                self._roles[value] = role
            elif predicate == _TYPE and value == f"{_QB}{role.title()}Property":
                self._roles[subject] = role

    def _text(self, node: str, *predicates: str) -> str | None:
        found = [each for each in self._about.get(node, ()) if each.predicate in predicates]
        found.sort(key=lambda each: (each.language or "en")[:2] != "en")
        return found[0].object if found else None

    def other_triples(self) -> Iterator[Triple]:
        for subject, triples in self._about.items():
            if subject not in self._observations:
                yield from triples

    def cubes(self, name: str) -> Iterator[Cube]:
        sets: dict[str, list[str]] = defaultdict(list)
        for each in self._observations:
            sets[self._text(each, f"{_QB}dataSet") or ""].append(each)
        names = [f"{name}/{_last_step(each)}" if len(sets) > 1 else name for each in sets]
        for own, (dataset, members) in zip(field_names(names, names), sets.items(), strict=True):
            if found := self._cube(own, dataset, members):
                yield found

    def _declared(self, predicate: str) -> Role | None:
        in_sdmx = (role for role in _ROLES if predicate.startswith(f"{_SDMX}{role}#"))
        return self._roles.get(predicate) or next(in_sdmx, None)

    def _values(self, node: str, shared: Values) -> Values:
        """An observation also has the values of its slices, and of its data set."""
        values = dict(shared)
        for holder in (*self._slices.get(node, ()), node):
            for each in self._about.get(holder, ()):
                is_structural = each.predicate.startswith(_QB) or each.predicate == _TYPE
                if not is_structural and (
                    holder == node or not each.predicate.startswith(_DESCRIPTIVE)
                ):
                    values[each.predicate] = each
        return values

    def _cube(self, name: str, dataset: str, members: list[str]) -> Cube | None:
        shared = {
            t.predicate: t for t in self._about.get(dataset, ()) if self._declared(t.predicate)
        }
        rows = [self._values(each, shared) for each in members]
        used: dict[str, dict[str, Triple]] = defaultdict(dict)  # each predicate's distinct objects
        for row in rows:
            for predicate, each in row.items():
                used[predicate][each.object] = each
        if not used:
            return None
        described = {key: self._component(key, list(each.values())) for key, each in used.items()}
        components = [component for component, _ in described.values()]

        def blocks() -> Iterator[Observations]:
            for part in batch_slices(len(rows)):
                columns = [
                    strings([codes[row[key].object] if key in row else None for row in rows[part]])
                    for key, (_, codes) in described.items()
                ]
                where = strings(list(map(place_of, members[part])))
                yield columns, {"place": places("pointer", where)}

        said = self._text(dataset, f"{_RDFS}comment", *(f"{each}description" for each in _DC))
        notes = notes_of("note", [said], place_of(dataset))
        title, legend = self._text(dataset, *_LABELS), sdmx.legend(components)
        return Cube(
            name, components, blocks(), {"pointer": place_of(dataset)}, title, notes, legend
        )

    def _component(self, predicate: str, values: list[Triple]) -> tuple[Component, dict[str, str]]:
        """Describe a property, and give each of its objects a code."""
        id = _last_step(predicate)
        role = self._declared(predicate) or _likely_role(predicate, values)
        component = sdmx.component(id, role)
        component.name, component.varies = self._text(predicate, *_LABELS), len(values) > 1
        codes = {each.object: self._code(each) for each in values}
        if len(set(codes.values())) < len(codes):  # the last steps alone do not tell them apart
            codes = {each.object: each.object for each in values}
        nodes = (each.object for each in values if each.datatype is None)
        labels = ((codes[node], self._text(node, *_LABELS)) for node in nodes)
        component.labels = {code: label for code, label in labels if label and label != code}
        component.codes = list(codes.values())
        return component, codes

    def _code(self, triple: Triple) -> str:
        if triple.datatype:
            return triple.object
        code = self._text(triple.object, f"{_SKOS}notation") or _last_step(triple.object)
        return re.sub(r"^(?:obsStatus|confStatus|unitMult)-", "", code)


def _likely_role(predicate: str, values: list[Triple]) -> Role:
    id = _last_step(predicate)
    if predicate.startswith(_DESCRIPTIVE) and id not in ("date", "temporal", "spatial"):
        return "attribute"
    if id.lower() in ("obsvalue", "obs_value", "value"):
        return "measure"
    if sdmx.is_attribute(id):
        return "attribute"
    is_dated = any(re.search("#(date|gYear)", each.datatype or "") for each in values)
    are_literals = all(each.datatype for each in values)
    return "undeclared" if are_literals and not is_dated else "dimension"
