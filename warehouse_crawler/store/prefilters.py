"""Cheap conditions that go in front of a filter on ``figures``, and pass every row that it does.

A figure's key is its tuple's or else its measure's, so DuckDB can test it only after their join.
A condition on the tuple alone is tested as Parquet is read, and most rows are never unpacked.
"""

from __future__ import annotations

from copy import deepcopy

import duckdb

from warehouse_crawler.store import syntax
from warehouse_crawler.store.syntax import Node, condition, literal, of_class, path_of, text_of

_DATES = ("period_start", "period_end")
_KEYS = ("area", "period", *_DATES, "measure", "unit", "unit_kind")  # figures.sql has each as _own_
_HOLDS = {"list_contains", "list_has", "array_contains", "array_has", "contains"}
_MAX_CODES = 8  # of one label: each is one more pass over a row's texts


def by_key(duck: duckdb.DuckDBPyConnection, term: Node, alias: str) -> Node | None:
    """Select the tuples whose own key meets a condition, and those that may take one that does."""
    own = deepcopy(term)
    columns = of_class(own, "COLUMN_REF")
    keys = {path_of(each, alias)[0] for each in columns}
    if len(keys) != 1 or (key := keys.pop()) not in _KEYS or not _is_safe(term, key in _DATES):
        return None
    for each in columns:
        each["column_names"] = path_of(each, alias)
    probe = syntax.parsed(duck, "SELECT 1 FROM _measures LIMIT 1")
    probe["statements"][0]["node"]["where_clause"] = own
    is_inherited = bool(duck.execute(syntax.written(duck, probe)).fetchall())
    for each in columns:
        each["column_names"][0] = f"_own_{key}"
    if not is_inherited:
        return own
    either = condition(duck, "missing IS NULL OR true")
    either["children"][0]["children"], either["children"][1] = [columns[0]], own
    return either


def _is_safe(term: Node, is_date: bool = False) -> bool:
    """Tell a condition that converts only ISO dates, so cannot fail on a row that is not shown."""
    return (
        syntax.is_plain(term)
        and all(text_of(each) is not None for each in of_class(term, "CONSTANT"))
        and (is_date or not of_class(term, "CAST"))
    )


def by_member(duck: duckdb.DuckDBPyConnection, term: Node, alias: str) -> Node | None:
    """Say a condition on ``dimensions['name']`` exactly, without the making of that map."""
    exact = deepcopy(term)
    lookups = [
        (node, name)
        for node in syntax.nodes(exact)
        if node.get("type") == "ARRAY_EXTRACT"
        and path_of(node["children"][0], alias) == ["dimensions"]
        and (name := text_of(node["children"][1])) is not None
    ]
    if not lookups or len(lookups) < len(of_class(term, "COLUMN_REF")) or not _is_safe(term):
        return None
    for node, name in lookups:
        syntax.put(node, condition(duck, _member(duck, literal(name))))
    return exact


def _member(duck: duckdb.DuckDBPyConnection, name: str) -> str:
    """The texts of the rows are the largest column, and are read only if a table needs them."""
    in_field = f"SELECT 1 FROM _parts WHERE map_contains(dimension_fields, {name}) LIMIT 1"
    field = f"nullif(_texts[_dimension_fields[{name}] + 1], '')"
    return f"""CASE
        WHEN _dimension_fields IS NULL THEN NULL
        WHEN map_contains(_measure_dimensions, {name}) THEN _measure_dimensions[{name}]
        WHEN map_contains(_own_dimensions, {name}) THEN _own_dimensions[{name}]
        ELSE {field if duck.execute(in_field).fetchall() else "NULL"}
    END"""


def by_label(duck: duckdb.DuckDBPyConnection, term: Node, alias: str) -> Node | None:
    """For ``list_contains(labels, 'text')``, select the rows with that text, or a code for it."""
    if term.get("function_name") not in _HOLDS or len(term["arguments"]) != 2:
        return None
    listed, sought = (each["expression"] for each in term["arguments"])
    if path_of(listed, alias) != ["labels"] or not (label := text_of(sought)):
        return None
    found = duck.execute("SELECT DISTINCT code FROM _codes WHERE label = ?", [label]).fetchall()
    texts = [label, *(code for (code,) in found)]
    if len(found) > _MAX_CODES or any("\0" in text for text in texts):
        return None
    text, *codes = map(literal, texts)
    ways = [
        f"list_contains(_raw.own, {text})",
        f"list_contains(_raw.named, {text})",
        f"_raw.own IS NULL AND list_contains(_texts, {text})",
        *(f"_raw.slots > 0 AND list_contains(_texts, {code})" for code in codes),
        *(["_raw.packed"] if codes else []),  # there, a code is only a piece of a text
    ]
    return condition(duck, " OR ".join(ways))


def by_part(duck: duckdb.DuckDBPyConnection, terms: list[Node], alias: str) -> Node:
    """Select the parts that have a figure which meets some conditions."""
    prefilter = condition(duck, "_part IN (SELECT _part FROM _bare_figures WHERE true AND true)")
    inner = prefilter["subquery"]["node"]
    inner["from_table"]["alias"] = alias
    inner["where_clause"]["children"] += terms
    return prefilter
