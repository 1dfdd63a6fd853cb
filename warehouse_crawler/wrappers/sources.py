"""Present pages and data files as element trees, and name places in them."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from lxml import etree

from warehouse_crawler.core import markup
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import decode
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Place
from warehouse_crawler.core.xpaths import XPaths, step
from warehouse_crawler.wrappers.nodes import Node

MAX_BYTES = 32_000_000  # a tree takes some fifty times its file's size in memory
MAX_CELLS = 1_000_000  # each becomes an element, even an empty one

# A wrapper learned on one type applies to the other types of its medium.
MEDIUM_OF = {
    "html": "html",
    "xml": "xml",
    "rdf": "xml",
    **dict.fromkeys(("json", "geojson", "jsonl"), "json"),
    **dict.fromkeys(("csv", "tsv", "xls", "xlsx", "xlsm", "xlsb", "ods"), "grid"),
}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Source:
    """A page, a data file or a sheet as an element tree, with the place of each element."""

    def __init__(self, root: etree._Element, medium: str, sheet: str | None = None):
        self.root, self.medium, self.sheet = root, medium, sheet
        self.places: dict[etree._Element, Place] = {}  # of a tree made from JSON or a grid
        self._paths = XPaths(short=True)

    def place(self, node: Node) -> Place:
        place = self._element_place(node.element)
        if node.tag[0] != "@" or "xpath" not in place:
            return place
        return {"xpath": f"{place['xpath']}/@{step(node.tag[1:])}"}

    def _element_place(self, element: etree._Element) -> Place:
        if not self.places:
            return {"xpath": self._paths[element]}
        around = chain([element], element.iterancestors())
        return next(self.places[each] for each in around if each in self.places)


def read_sources(document: Document, type: str) -> Iterator[Source]:
    """Parse a document; raise UnreadableError if that cannot be done."""
    medium = MEDIUM_OF.get(type)
    if medium is None:
        raise UnreadableError(f"wrappers read HTML, XML, JSON, CSV and workbooks, not {type}")
    if document.size > MAX_BYTES:
        raise UnreadableError(f"wrappers read files of up to {MAX_BYTES // 10**6} MB")
    if medium == "html":
        yield Source(markup.parse_html(document.read(), document.content_type), medium)
    elif medium == "xml":
        yield Source(markup.parse_xml(document.read()), medium)
    elif medium == "json":
        yield _from_json(_load_json(document.read(), lines=type == "jsonl"))
    else:
        from warehouse_crawler import tables  # its readers are slow to load

        yield from map(_from_grid, tables.read_grids(document, type))


def _load_json(body: bytes, lines: bool) -> Any:
    # Numbers stay as they are written: 1.50 is not 1.5.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
    text = decode(body)
    try:
        if lines:
            from warehouse_crawler.formats.json.reader import lines_of  # slow to load

            return [decoder.decode(line) for _, line in lines_of(io.StringIO(text, newline=None))]
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"not valid JSON ({error}). Download it again.") from None


def _from_json(data: Any) -> Source:
    """Make each member an element named after its key, and each array entry an ``item``."""
    source = Source(etree.Element("json"), "json")
    pending = [(source.root, data, "")]
    while pending:
        element, value, pointer = pending.pop()
        source.places[element] = {"pointer": pointer}
        if isinstance(value, dict):
            for key, member in value.items():
                # A key with digits is data, such as a year or a code, more often than a name.
                named = _NAME.fullmatch(key) and not re.search(r"\d\d", key)
                child = etree.SubElement(element, key if named else "member")
                if not named or isinstance(member, dict):
                    child.set("key", _NOT_XML.sub(" ", key))
                escaped = key.replace("~", "~0").replace("/", "~1")
                pending.append((child, member, f"{pointer}/{escaped}"))
        elif isinstance(value, list):
            for index, member in enumerate(value):
                pending.append((etree.SubElement(element, "item"), member, f"{pointer}/{index}"))
        elif value is not None:
            element.text = _NOT_XML.sub(" ", value) if isinstance(value, str) else json.dumps(value)
    return source


def _from_grid(grid: Any) -> Source:
    from warehouse_crawler.formats.ranges import address

    rows, columns = sorted(set(grid.rows)), sorted(set(grid.cols))
    if len(rows) * len(columns) > MAX_CELLS:
        raise UnreadableError(f"wrappers read sheets of up to {MAX_CELLS:,} cells")
    source = Source(etree.Element("sheet"), "grid", grid.sheet)
    source.places[source.root] = {"cell": "A1:A1"}
    etree.SubElement(source.root, "h1").text = _NOT_XML.sub(" ", grid.sheet or "")
    table = etree.SubElement(source.root, "table")
    cells = {(cell.row, cell.col): cell for cell in grid.cells()}
    row_set, column_set, covered = set(rows), set(columns), set[tuple[int, int]]()
    for row in rows:
        line = etree.SubElement(table, "tr")
        for column in columns:
            if (row, column) in covered:
                continue
            element = etree.SubElement(line, "td")
            source.places[element] = {"cell": address(row, column)}
            if cell := cells.get((row, column)):
                element.text = _NOT_XML.sub(" ", cell.text)
                if cell.style.bold or cell.style.indent:
                    element.set("class", f"{'bold ' * cell.style.bold}indent-{cell.style.indent}")
                if cell.rows > 1 or cell.cols > 1:
                    down = row_set.intersection(range(row, row + cell.rows))
                    across = column_set.intersection(range(column, column + cell.cols))
                    element.set("rowspan", str(len(down)))
                    element.set("colspan", str(len(across)))
                    covered.update((each, other) for each in down for other in across)
    return source
