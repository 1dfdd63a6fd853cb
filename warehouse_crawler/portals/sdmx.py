"""SDMX's REST API: versions 1 (SDMX 2.1) and 2 (SDMX 3), with dataflows in XML or JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from lxml import etree

from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.markup import parse_xml
from warehouse_crawler.frontier import Page
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.values import at, described, records, text

_ENTRANCES = ("/dataflow/all/all/latest", "/dataflow", "/structure/dataflow/*/*/~")
_ROOT = re.compile(
    r"(.*/(?:rest|service|sdmx|(?:rest|sdmx)(?:/\w+)?/(?:v[12]|2\.1|3\.0)))"
    r"(?:/?$|/(?:data|dataflow|datastructure|codelist|structure)(?:[/?]|$))",
    re.IGNORECASE,
)
_WRITTEN_URL = re.compile(r"https?://[^\s<>\"']+")
_DATAFLOWS = re.compile(r"([^?]*?)(/structure)?/dataflow(?:[/?]|$)", re.IGNORECASE)
_FULL_REFERENCE = re.compile(r"(.*/data/)[^/,]+,([^/,]+),[^/,]+$")
_CODE_LISTS = re.compile(rb"<(?:\w+:)?Code\s|\"codes\"\s*:")
# The standard's codes for an answer that is too large, for the client's limit or the server's.
_TOO_LARGE = re.compile(rb"""<(?:\w+:)?Message\s[^>]*code=["'](?:130|413|510)["']""")
_UPDATE = "UPDATE_DATA"  # the type of an annotation; the standard itself has no date of change
_FOOTER_BYTES = 8192


class _Flow(NamedTuple):
    agency: str
    id: str
    version: str
    name: str
    updated: str
    has_structure: bool


class Sdmx(Portal):
    """Lists a service's dataflows, and fetches the data and the code lists of each."""

    name = "sdmx"
    marks = (b"sdmx",)

    def entrances(self, page: Page) -> Iterator[str]:
        shown = " ".join("".join(each.itertext()) for each in page.root.iter("code", "pre"))  # type: ignore[arg-type]
        for url in (*(link.url for link in page.links), *_WRITTEN_URL.findall(shown)):
            if found := _ROOT.match(url):
                yield found[1] + _ENTRANCES[-1 if found[1].endswith(("v2", "3.0")) else 0]

    def read(self, answer: Answer) -> Listing | None:
        found = _DATAFLOWS.match(answer.url)
        if not found or not answer.has(b"sdmx", b"SDMX", b"ataflow"):
            return None
        is_xml = answer.head.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<")
        flows = list(_in_xml(answer) if is_xml else _in_json(answer))
        has_codes = bool(_CODE_LISTS.search(answer.body))
        items = []
        for flow in flows:
            names = [quote(each, safe="@") for each in (flow.agency, flow.id, flow.version)]
            path, description = "/".join(names), described(flow.name, "", flow.updated)
            data = f"dataflow/{path}/*" if found[2] else ",".join(names)
            items.append(Item(f"{found[1]}/data/{data}", "file", description))
            if flow.has_structure and not has_codes:  # its code lists give the codes their labels
                structure = f"{found[1]}{found[2] or ''}/dataflow/{path}?references=descendants"
                items.append(Item(structure, "file", description))
        return Listing(items, is_data=has_codes) if flows else None

    def instead(self, url: str) -> Iterator[str]:
        if url.endswith(_ENTRANCES[0]):
            yield from (url.removesuffix(_ENTRANCES[0]) + each for each in _ENTRANCES[1:])
        elif found := _FULL_REFERENCE.match(url):  # some services know a dataflow by its id only
            yield f"{found[1]}{found[2]}"

    def cut(self, answer: Answer) -> Cut | None:
        if "/data/" in answer.path and re.search(r"(?i)[?&](first|last)NObservations=", answer.url):
            return Cut("its address asks for only some observations of each series")
        is_message = "/data/" in answer.path and answer.has(b"sdmx.org")
        if is_message and _TOO_LARGE.search(answer.body[-_FOOTER_BYTES:]):
            return Cut("its footer says that the answer was too large")
        return None


def _in_xml(answer: Answer) -> Iterator[_Flow]:
    try:
        root = parse_xml(answer.body)
    except UnreadableError:
        return
    for flow in root.iterfind(".//{*}Dataflows/{*}Dataflow[@id]"):
        names = {_language(each): each.text for each in flow.iterfind("{*}Name")}
        dates = (
            note.findtext("{*}AnnotationTitle")
            for note in flow.iterfind(".//{*}Annotation")
            if note.findtext("{*}AnnotationType") == _UPDATE
        )
        has_structure = flow.find("{*}Structure") is not None
        yield _flow(dict(flow.attrib), text(names), text(*dates), has_structure)


def _language(element: etree._Element) -> str:
    return element.get("{http://www.w3.org/XML/1998/namespace}lang", "")


def _in_json(answer: Answer) -> Iterator[_Flow]:
    for flow in records(at(answer.json, "data", "dataflows") or at(answer.json, "dataflows")):
        notes = records(flow.get("annotations"))
        updated = text(*(note.get("title") for note in notes if note.get("type") == _UPDATE))
        if text(flow.get("id")):
            name = text(flow.get("name"), flow.get("names"))
            yield _flow(flow, name, updated, "structure" in flow)


def _flow(said: dict[Any, Any], name: str, updated: str, has_structure: bool) -> _Flow:
    agency, version = text(said.get("agencyID"), "all"), text(said.get("version"), "latest")
    return _Flow(agency, text(said["id"]), version, name, updated, has_structure)
