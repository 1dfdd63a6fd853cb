"""Spare a query the work that DuckDB does not see to be needless.

A source is built for each row, around its cell, though the rest of it is the same for a whole
part: a filter on ``source.url`` is moved onto ``_origin``, the part's own source. And a query
that cannot see ``labels`` reads ``_bare_figures``, which has no joins to dictionaries.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import duckdb

Node = dict[str, Any]
_OF_PART = ("url", "sha256", "fetched_at", "mirror", "member", "sheet")
_HIDDEN = {
    "figures": "_rank, _ordinal, _measure, _origin",
    "tuples": "_rank, _ordinal, _part, _origin",
}
_PLAIN = {"COLUMN_REF", "CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR", "BETWEEN", "CAST"}
_FUNCTIONS = {"~~", "!~~", "~~*", "!~~*", "contains", "starts_with", "ends_with", "lower"}
_FUNCTIONS |= {"regexp_matches", "regexp_full_match"}


def narrowed(duck: duckdb.DuckDBPyConnection, sql: str) -> str:
    """Return a query with the same result: *sql* itself, unless there is something to gain."""
    if not any(view in sql.lower() for view in _HIDDEN):
        return sql
    tree = _parsed(duck, sql)
    nodes = list(_nodes(tree))
    if tree["error"] or any(node.get("cte_map", {}).get("map") for node in nodes):
        return sql  # a WITH may give a view's name another meaning
    if not [node for node in nodes if node.get("type") == "SELECT_NODE" and _narrow(duck, node)]:
        return sql
    return str(duck.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0])


def _parsed(duck: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return dict(json.loads(duck.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0]))


def _nodes(tree: Any) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def _narrow(duck: duckdb.DuckDBPyConnection, select: Node) -> bool:
    table, where = select["from_table"], select.get("where_clause")
    view = table.get("table_name", "").lower()
    odd = ("schema_name", "sample", "column_name_alias")
    if view not in _HIDDEN or select.get("sample") or any(map(table.get, odd)):
        return False
    alias = table.get("alias") or view
    terms = _terms(where) if where else []
    bare = view == "figures" and not _may_see_labels(select, alias)
    moved = [term for term in terms if _is_of_part(term, alias)]
    if not moved and not bare:
        return False
    kept = [term for term in terms if not _is_of_part(term, alias)]
    for node in _nodes(moved):
        if node.get("class") == "COLUMN_REF":
            node["column_names"] = ["_origin", node["column_names"][-1]]
    rows = "_bare_figures" if bare else f"_{view}"
    model = f"FROM (SELECT * EXCLUDE ({_HIDDEN[view]}) FROM {rows} WHERE true AND true) t"
    subquery = _parsed(duck, model)["statements"][0]["node"]["from_table"]
    inner = subquery["subquery"]["node"]
    both = inner["where_clause"]
    select["where_clause"] = both | {"children": [*both["children"], *kept]}
    inner["where_clause"] = both | {"children": [*both["children"], *moved]}
    select["from_table"] = subquery | {"alias": alias}
    return True


def _terms(where: Node) -> list[Node]:
    return list(where["children"]) if where["type"] == "CONJUNCTION_AND" else [where]


def _may_see_labels(select: Node, alias: str) -> bool:
    """A query sees a column by its name or position, through a star, or in the whole row."""
    for node in _nodes(select):
        names = [name.lower() for name in node.get("column_names", ())]
        if node.get("class") in ("STAR", "POSITIONAL_REFERENCE") or "labels" in names:
            return True
        qualifiers = [str(node.get(key)).lower() for key in ("schema", "catalog")]  # labels.len()
        if names[-1:] == [alias.lower()] or {"labels", alias.lower()} & set(qualifiers):
            return True
    return False


def _is_of_part(term: Node, alias: str) -> bool:
    """Tell whether a condition looks at nothing but the file that a row came from."""
    expressions = [node for node in _nodes(term) if "class" in node]
    columns = [[n.lower() for n in e["column_names"]] for e in expressions if "column_names" in e]
    return (
        bool(columns)
        and all(e["class"] in _PLAIN or e.get("function_name") in _FUNCTIONS for e in expressions)
        and all(names[:-1] in (["source"], [alias.lower(), "source"]) for names in columns)
        and all(names[-1] in _OF_PART for names in columns)
    )
