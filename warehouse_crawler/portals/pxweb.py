"""PxWeb's API, versions 1 and 2. A table with too many cells for one answer is fetched in slices.

Version 1 gives figures only to a POST. Its query is written into the address, as
``TABLE?select={"Region":["*"],"Year":["2023"]}``, so that the frontier, the archive and a citation
can name it. `query_of` turns such an address back into the request.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import quote

from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.frontier import Page
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.values import (
    at,
    described,
    listed,
    origin,
    parameters,
    records,
    segment,
    text,
    whole,
    with_parameters,
)

DEFAULT_CELLS = 100_000  # in one answer, for a server that has not given its own limit
MAX_SLICES = 1000  # of one table, which at a polite pace is a quarter of an hour
MOST_CODES = 50  # named in one slice, which keeps its address short
ALL = ["*"]
Selection = dict[str, list[str]]  # the codes of each variable

_LANGUAGE = r"[a-z]{2}(?:-[A-Za-z]{2})?"
_BROWSER = re.compile(rf"(.*)/pxweb/({_LANGUAGE})(?:/|$)", re.IGNORECASE)
_FIRST_API = re.compile(rf"(.*/api/v[01]/{_LANGUAGE})(?:/|$)")
_SECOND_API = re.compile(r"(.*/v2(?:beta)?)/(config|tables)(?:/([^/]+)/(metadata|data))?/?$")


class PxWeb(Portal):
    """Asks for the server's limits, walks its folders or its list of tables, and selects all."""

    name = "pxweb"
    marks = (b"pxweb", b"px-web")

    def entrances(self, page: Page) -> Iterator[str]:
        for url in (page.url, *(link.url for link in page.links)):
            address = url.partition("?")[0]
            if found := _SECOND_API.match(address):
                yield f"{found[1]}/config"
            elif found := _FIRST_API.match(address):
                yield f"{found[1]}/?config"
            elif found := _BROWSER.match(address):
                yield f"{found[1]}/api/v1/{found[2]}/?config"
        if page.script_shell:
            yield f"{origin(page.url)}/api/v2/config"

    def read(self, answer: Answer) -> Listing | None:
        address = answer.url.partition("?")[0].rstrip("/")
        if found := _SECOND_API.match(address):
            return _read_second(answer, found)
        if answer.url.endswith("?config") and isinstance(answer.json, dict):
            most = whole(answer.json.get("maxCells") or answer.json.get("maxValues")) or None
            return Listing([Item(f"{address}/", "listing", Description(max_cells=most))])
        if answer.has(b'"variables"') and answer.has(b'"valueTexts"', b'"values"'):
            return _first_table(answer, address)
        if answer.has(b'"text"') and answer.has(b'"dbid"', b'"type"'):
            return _first_folder(answer, address)
        return None

    def instead(self, url: str) -> Iterator[str]:
        found = _SECOND_API.match(url.partition("?")[0])
        if url.endswith("/?config"):
            yield url.removesuffix("?config")
        elif found and found[2] == "config":
            yield f"{found[1]}/tables"
        elif found and found[4] == "metadata":
            yield url.replace("/metadata", "/data")

    def cut(self, answer: Answer) -> Cut | None:
        if selection := _selection_in(answer.url):
            is_whole = all(codes == ALL for codes in selection.values())
        elif (found := _SECOND_API.match(answer.url.partition("?")[0])) and found[4] == "data":
            asked = parameters(answer.url).items()
            chosen = {value for name, value in asked if name.lower().startswith("valuecodes")}
            if not chosen:
                metadata = answer.url.replace(f"{found[3]}/data", f"{found[3]}/metadata")
                rest = with_parameters(metadata, {"outputFormat": "json-stat2"})
                return Cut("it has the server's default selection", rest)
            is_whole = chosen == {"*"}
        else:
            return None
        return None if is_whole else Cut("it is the slice of its table that its address names")


def query_of(url: str) -> tuple[str, bytes] | None:
    """Return the address and the JSON body of the POST that a version 1 selection stands for."""
    if not (selection := _selection_in(url)):
        return None
    query = [
        {"code": code, "selection": {"filter": "all" if codes == ALL else "item", "values": codes}}
        for code, codes in selection.items()
    ]
    body = {"query": query, "response": {"format": "json-stat2"}}
    return url.partition("?")[0], json.dumps(body).encode()


def _selection_in(url: str) -> Selection | None:
    try:
        given = json.loads(parameters(url)["select"]) if "?select=%7B" in url else {}
    except (ValueError, RecursionError):
        return None
    return {code: [str(each) for each in listed(codes)] for code, codes in given.items()}


def _first_folder(answer: Answer, address: str) -> Listing | None:
    nodes = records(answer.json) if isinstance(answer.json, list) else []
    if not nodes or not all(map(_is_node, nodes)):
        return None
    items = []
    for node in nodes:
        is_table = node.get("type") == "t"
        own = described(text(node.get("text")), "", node.get("updated") if is_table else None)
        if node.get("type") != "h" and (id := text(node.get("dbid"), node.get("id"))):
            url = f"{address}/{segment(id)}"
            items.append(Item(url, "listing", replace(own, max_cells=answer.said.max_cells)))
    return Listing(items)


def _is_node(node: dict[str, Any]) -> bool:
    """A database, or else a folder (l), a table (t) or a heading (h)."""
    is_known = "dbid" in node or node.get("type") in ("l", "t", "h")
    return is_known and node.keys() <= {"dbid", "id", "type", "text", "updated", "published"}


def _first_table(answer: Answer, address: str) -> Listing | None:
    variables = records(at(answer.json, "variables"))
    is_table = variables and answer.json.keys() <= {"title", "variables"}
    if not is_table or not all(text(each.get("code")) for each in variables):
        return None
    variables.sort(key=lambda each: not each.get("time"))
    codes = {text(each["code"]): list(map(str, listed(each.get("values")))) for each in variables}

    def url_of(selection: Selection) -> str:
        written = json.dumps(selection, separators=(",", ":"), ensure_ascii=False)
        return f"{address}?select={quote(written, safe=':,*', errors='replace')}"

    return _table(codes, url_of, described(text(answer.json.get("title"))).within(answer.said))


def _read_second(answer: Answer, found: re.Match[str]) -> Listing | None:
    if found[4] == "data":
        return None
    api, said, value = found[1], answer.said, answer.json
    language = {"lang": parameters(answer.url).get("lang")}
    if found[2] == "config" and (most := whole(at(value, "maxDataCells"))):
        limits = replace(described("", text(value.get("license"))), max_cells=most)
        return Listing([Item(f"{api}/tables?pageSize=1000", "listing", limits)])
    if isinstance(at(value, "tables"), list) and at(value, "page", "totalPages") is not None:
        asked, items = language | {"outputFormat": "json-stat2"}, []
        for table in records(value["tables"]):
            url = with_parameters(f"{api}/tables/{segment(text(table.get('id')))}/metadata", asked)
            own = described(text(table.get("label")), "", table.get("updated"))
            items.append(Item(url, "listing", own.within(said)))
        number = whole(at(value, "page", "pageNumber")) or 1
        goes_on = items and number < whole(at(value, "page", "totalPages"))
        following = with_parameters(answer.url, {"pageNumber": number + 1})
        return Listing(items, following if goes_on else None)
    if found[4] != "metadata" or not isinstance(dimensions := at(value, "dimension"), dict):
        return None
    times = listed(at(value, "role", "time"))
    names = sorted(dimensions, key=lambda name: name not in times)

    def url_of(selection: Selection) -> str:
        chosen = {
            f"valueCodes[{name}]": ",".join(f"[{each}]" if "," in each else each for each in codes)
            for name, codes in selection.items()
        }
        asked = {**language, "outputFormat": "json-stat2", **chosen}
        return with_parameters(f"{api}/tables/{found[3]}/data", asked)

    own = described(text(value.get("label")), "", value.get("updated"))
    return _table({name: _codes(dimensions[name]) for name in names}, url_of, said.within(own))


def _codes(dimension: Any) -> list[str]:
    index = at(dimension, "category", "index") or at(dimension, "category", "label")
    return list(map(str, index)) if isinstance(index, dict | list) else []


def _table(codes: Selection, url_of: Callable[[Selection], str], said: Description) -> Listing:
    found = list(islice(slices(codes, said.max_cells or DEFAULT_CELLS), MAX_SLICES + 1))
    loss = f"only the first {MAX_SLICES:,} slices of this table are fetched"
    items = [Item(url_of(selection), "file", said) for selection in found[:MAX_SLICES]]
    return Listing(items, loss=loss if len(found) > MAX_SLICES else None)


def slices(codes: Selection, most: int) -> Iterator[Selection]:
    """Part a table into selections of at most *most* cells, by its first variables.

    Time is put first, so that a new period leaves the addresses of the earlier slices as they are.
    """
    if math.prod(len(each) or 1 for each in codes.values()) <= most:
        yield dict.fromkeys(codes, ALL)
        return
    (name, own), *others = codes.items()
    step = min(most // math.prod(len(each) or 1 for _, each in others), MOST_CODES) or 1
    for start in range(0, len(own) or 1, step):
        for rest in slices(dict(others), most):
            yield {name: own[start : start + step] or ALL, **rest}
