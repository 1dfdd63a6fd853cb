"""Spare a query the work that DuckDB does not see to be needless.

A source is built for each row, around its cell, though the rest of it is the same for a whole
part: a filter on ``source.url`` is moved onto ``_origin``, the part's own source. And a query
that cannot see ``labels`` reads ``_bare_figures``, which has no joins to dictionaries.

Other filters get a cheaper one in front, from prefilters.py. So does ``select *`` by ``value``,
which first finds the parts that have a wanted one, to read the wide columns of those alone.
"""

from __future__ import annotations

import duckdb

from warehouse_crawler.store import prefilters, syntax
from warehouse_crawler.store.syntax import Node, nodes, of_class, parsed, path_of

_OF_PART = ("url", "sha256", "fetched_at", "mirror", "member", "sheet")
HIDDEN = {
    "figures": (
        "_rank, _ordinal, _measure, _origin, _part, _raw, _own_area, _own_period, "
        "_own_period_start, _own_period_end, _own_measure, _own_unit, _own_unit_kind, "
        "_own_dimensions, _measure_dimensions, _dimension_fields, _texts"
    ),
    "tuples": "_rank, _ordinal, _part, _origin",
}


def narrowed(duck: duckdb.DuckDBPyConnection, sql: str) -> str:
    """Return a query with the same result: *sql* itself, unless there is something to gain."""
    if not any(view in sql.lower() for view in HIDDEN):
        return sql
    tree = parsed(duck, sql)
    every = list(nodes(tree))
    if tree["error"] or any(node.get("cte_map", {}).get("map") for node in every):
        return sql  # a WITH may give a view's name another meaning
    if not [node for node in every if node.get("type") == "SELECT_NODE" and _narrow(duck, node)]:
        return sql
    return syntax.written(duck, tree)


def with_texts(duck: duckdb.DuckDBPyConnection, sql: str, parameters: object) -> str | None:
    """Write a query's parameters into it, for `narrowed` to see, if all are texts in filters."""
    if isinstance(parameters, list | tuple):
        parameters = {str(at): each for at, each in enumerate(parameters, 1)}
    if not isinstance(parameters, dict) or (tree := parsed(duck, sql))["error"]:
        return None
    filters = [node.get("where_clause") for node in nodes(tree)]
    marks = {id(each): each for each in of_class(filters, "PARAMETER")}.values()
    if (
        len(marks) < len(of_class(tree, "PARAMETER"))
        or {each["identifier"] for each in marks} != set(parameters)
        or not all(isinstance(each, str) and "\0" not in each for each in parameters.values())
    ):
        return None
    for mark in marks:
        syntax.put(mark, syntax.condition(duck, syntax.literal(parameters[mark["identifier"]])))
    return syntax.written(duck, tree)


def _narrow(duck: duckdb.DuckDBPyConnection, select: Node) -> bool:
    table, where = select["from_table"], select.get("where_clause")
    view = table.get("table_name", "").lower()
    odd = ("schema_name", "sample", "column_name_alias")
    if view not in HIDDEN or select.get("sample") or any(map(table.get, odd)):
        return False
    alias = table.get("alias") or view
    bare = view == "figures" and not _may_see_labels(select, alias)
    moved, kept, cheaper = list[Node](), list[Node](), list[Node]()
    for term in _terms(where) if where else []:
        if _is_of_part(term, alias):
            for node in of_class(term, "COLUMN_REF"):
                node["column_names"] = ["_origin", node["column_names"][-1]]
            moved.append(term)
        elif view == "figures" and (exact := prefilters.by_member(duck, term, alias)):
            moved.append(exact)
        else:
            kept.append(term)
    if view == "figures":
        ways = prefilters.by_key, prefilters.by_label
        cheaper = [found for term in kept for way in ways if (found := way(duck, term, alias))]
        by_value = [term for term in kept if _is_of_value(term, alias)]
        if by_value and _reads_everything(select):
            cheaper.append(prefilters.by_part(duck, [*moved, *by_value], alias))
    if not (moved or bare or cheaper):
        return False
    rows = "_bare_figures" if bare else f"_{view}"
    model = f"FROM (SELECT * EXCLUDE ({HIDDEN[view]}) FROM {rows} WHERE true AND true) t"
    subquery = parsed(duck, model)["statements"][0]["node"]["from_table"]
    inner = subquery["subquery"]["node"]
    both = inner["where_clause"]
    select["where_clause"] = both | {"children": [*both["children"], *kept]}
    inner["where_clause"] = both | {"children": [*both["children"], *moved, *cheaper]}
    select["from_table"] = subquery | {"alias": alias}
    return True


def _terms(where: Node) -> list[Node]:
    return list(where["children"]) if where["type"] == "CONJUNCTION_AND" else [where]


def _may_see_labels(select: Node, alias: str) -> bool:
    """A query sees a column by its name or position, through a star, or in the whole row."""
    for node in nodes(select):
        names = [name.lower() for name in node.get("column_names", ())]
        if node.get("class") in ("STAR", "POSITIONAL_REFERENCE") or "labels" in names:
            return True
        qualifiers = [str(node.get(key)).lower() for key in ("schema", "catalog")]  # labels.len()
        if names[-1:] == [alias.lower()] or {"labels", alias.lower()} & set(qualifiers):
            return True
    return False


def _is_of_part(term: Node, alias: str) -> bool:
    """Tell whether a condition looks at nothing but the file that a row came from."""
    paths = [path_of(node, alias) for node in of_class(term, "COLUMN_REF")]
    are_of_part = all(path[:-1] == ["source"] and path[-1] in _OF_PART for path in paths)
    return bool(paths) and are_of_part and syntax.is_plain(term)


def _is_of_value(term: Node, alias: str) -> bool:
    """Tell whether a condition only compares a figure's value with constants."""
    kinds = ("CONSTANT", "COMPARISON", "CONJUNCTION", "BETWEEN")
    others = [node for node in nodes(term) if "class" in node and node["class"] not in kinds]
    return bool(others) and all(path_of(node, alias) == ["value"] for node in others)


def _reads_everything(select: Node) -> bool:
    """Tell a ``select *`` that goes through all the rows: a bare LIMIT stops it early."""
    modifiers = {each["type"] for each in select["modifiers"]}
    stops = "LIMIT_MODIFIER" in modifiers and "ORDER_MODIFIER" not in modifiers
    return not stops and any(each["class"] == "STAR" for each in select["select_list"])
