"""Read what a Data Package or CSVW metadata says of its files' columns. No path is followed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.json.records import Tables
from warehouse_crawler.formats.listing import Entry
from warehouse_crawler.formats.support.code_lists import listing
from warehouse_crawler.formats.support.columns import notes_of
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.json_stream import listed, text_of

Node = dict[str, Any]
_FIELDS = (
    "file",
    "column",
    "label",
    "description",
    "type",
    "unit",
    "dictionary_file",
    "dictionary_column",
)


def _tables(root: Node) -> Iterator[tuple[Node, Node, str]]:
    """Yield each table that has its schema inline, with that schema and its pointer."""
    holders = [(root, "")] + [
        (each, f"/{key}/{index}")
        for key in ("resources", "tables")
        if isinstance(root.get(key), list)
        for index, each in enumerate(root[key])
    ]
    for table, pointer in holders:
        for key, columns in (("schema", "fields"), ("tableSchema", "columns")):
            schema = table.get(key) if isinstance(table, dict) else None
            is_file = pointer or "path" in table or key == "tableSchema"
            if is_file and isinstance(schema, dict) and isinstance(schema.get(columns), list):
                yield table, schema, f"{pointer}/{key}/{columns}"


def is_descriptor(root: Node) -> bool:
    return next(_tables(root), None) is not None


def _file(table: Node) -> str | None:
    return text_of(listed(table.get("path") or table.get("url") or table.get("name"))[:1])


def _text(value: Any) -> str | None:
    first = next(iter(listed(value)), None)
    if isinstance(first, dict) and ("@value" in first or "base" in first):
        return text_of(first.get("@value") or first.get("base"))
    return text_of(listed(text_of(first) if not isinstance(first, dict) else first)[:1])


def _header(column: Node) -> str | None:
    """CSVW has the header's text in ``titles``, and an identifier in ``name``."""
    return _text(column.get("titles")) or _text(column.get("name"))


def _links(table: Node, schema: Node, tables: list[tuple[Node, Node, str]]) -> dict[Any, Any]:
    links = {}
    for key in schema.get("foreignKeys") or ():
        reference = key["reference"]
        own = listed(key.get("fields") or key.get("columnReference"))
        other = listed(reference.get("fields") or reference.get("columnReference"))
        if len(own) == len(other) == 1:
            wanted = reference.get("resource") or reference.get("schemaReference")
            file, column = _file(table) if wanted in (None, "", "self") else wanted, other[0]
            for each, its, _ in tables:
                if wanted and wanted in (each.get("name"), each.get("url"), its.get("@id")):
                    file = _file(each)
                    headers = {c.get("name"): _header(c) for c in its.get("columns") or ()}
                    column = headers.get(column, column)
            links[own[0]] = (text_of(file), text_of(column))
    return links


@guarded("Data Package or CSVW metadata")
def read(root: Node, name: str) -> Contents:
    tables, entries, lists = list(_tables(root)), list[Entry](), []
    for table, schema, pointer in tables:
        file, links = _file(table), _links(table, schema, tables)
        for index, column in enumerate(schema.get("fields") or schema.get("columns") or ()):
            header, where = _header(column), f"{pointer}/{index}"
            values = (
                file,
                header,
                _text(column.get("title") or column.get("rdfs:label") or column.get("dc:title")),
                _text(column.get("description") or column.get("dc:description")),
                _text(column.get("type") or column.get("datatype")),
                _text(column.get("unit") or column.get("schema:unitText")),
                *links.get(column.get("name"), (None, None)),
            )
            entries.append(({"pointer": where}, values))
            if codes := _categories(column, where):
                notes = notes_of("note", [f"Code list: {file}#{header}"])
                own = f"{name}/{file}/{header}"
                lists.append(
                    listing(own, ("code", "label"), codes, {"pointer": where}, None, notes)
                )
    title = _text(root.get("title") or root.get("dc:title"))
    yield listing(f"{name}/columns", _FIELDS, entries, {"pointer": ""}, title)
    yield from lists
    inline = Tables()
    for index, resource in enumerate(listed(root.get("resources"))):
        if isinstance(resource.get("data"), list):
            inline.walk(resource["data"], ("resources", str(index), "data"))
    yield from inline.relations(name)


def _categories(column: Node, pointer: str) -> list[Entry]:
    return [
        (
            {"pointer": f"{pointer}/categories/{at}"},
            (text_of(each["value"]), _text(each.get("label"))),
        )
        for at, each in enumerate(listed(column.get("categories")))
        if isinstance(each, dict)
    ]
