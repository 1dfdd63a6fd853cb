"""Spare a query the work that DuckDB does not see to be needless.

A source is built for each row, around its cell, though the rest of it is the same for a whole
part: a filter on ``source.url`` is moved onto ``_origin``, the part's own source. And a query
that cannot see ``labels`` reads ``_bare_figures``, which has no joins to dictionaries.

Two kinds of filter stay where they are, but get a cheaper one in front, which passes every row
that they do: a label is first sought in the texts that ``labels`` is made of, and ``select *``
first finds the parts that have a wanted ``value``, to read the wide columns of those alone.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import duckdb

Node = dict[str, Any]
_OF_PART = ("url", "sha256", "fetched_at", "mirror", "member", "sheet")
HIDDEN = {
    "figures": "_rank, _ordinal, _measure, _origin, _part, _raw",
    "tuples": "_rank, _ordinal, _part, _origin",
}
_PLAIN = {"COLUMN_REF", "CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR", "BETWEEN", "CAST"}
_FUNCTIONS = {"~~", "!~~", "~~*", "!~~*", "contains", "starts_with", "ends_with", "lower"}
_FUNCTIONS |= {"regexp_matches", "regexp_full_match"}
_HOLDS = {"list_contains", "list_has", "array_contains", "array_has", "contains"}
_MAX_CODES = 8  # of one label: each is one more pass over a row's texts


def narrowed(duck: duckdb.DuckDBPyConnection, sql: str) -> str:
    """Return a query with the same result: *sql* itself, unless there is something to gain."""
    if not any(view in sql.lower() for view in HIDDEN):
        return sql
    tree = _parsed(duck, sql)
    nodes = list(_nodes(tree))
    if tree["error"] or any(node.get("cte_map", {}).get("map") for node in nodes):
        return sql  # a WITH may give a view's name another meaning
    if not [node for node in nodes if node.get("type") == "SELECT_NODE" and _narrow(duck, node)]:
        return sql
    return str(duck.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0])


def arguments_of(duck: duckdb.DuckDBPyConnection, sql: str, function: str) -> list[str | None]:
    """Return the arguments of every call of a table function; None for one that is no text."""
    calls = (node.get("function") or {} for node in _nodes(_parsed(duck, sql)))
    given = (
        argument["expression"].get("literal", {})
        for call in calls
        if call.get("function_name", "").lower() == function
        for argument in call["arguments"]
    )
    return [each["text"] if each.get("kind") == "STRING" else None for each in given]


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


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
    if view not in HIDDEN or select.get("sample") or any(map(table.get, odd)):
        return False
    alias = table.get("alias") or view
    terms = _terms(where) if where else []
    bare = view == "figures" and not _may_see_labels(select, alias)
    moved = [term for term in terms if _is_of_part(term, alias)]
    kept = [term for term in terms if not _is_of_part(term, alias)]
    prefilters = _label_prefilters(duck, kept, alias) if view == "figures" else []
    by_value = [term for term in kept if _is_of_value(term, alias)]
    two_passes = view == "figures" and by_value and _reads_everything(select)
    if not (moved or bare or prefilters or two_passes):
        return False
    for node in _nodes(moved):
        if node.get("class") == "COLUMN_REF":
            node["column_names"] = ["_origin", node["column_names"][-1]]
    if two_passes:
        prefilters.append(_part_prefilter(duck, [*moved, *by_value], alias))
    rows = "_bare_figures" if bare else f"_{view}"
    model = f"FROM (SELECT * EXCLUDE ({HIDDEN[view]}) FROM {rows} WHERE true AND true) t"
    subquery = _parsed(duck, model)["statements"][0]["node"]["from_table"]
    inner = subquery["subquery"]["node"]
    both = inner["where_clause"]
    select["where_clause"] = both | {"children": [*both["children"], *kept]}
    inner["where_clause"] = both | {"children": [*both["children"], *moved, *prefilters]}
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


def _names(node: Node, column: str, alias: str) -> bool:
    names = [name.lower() for name in node.get("column_names", ())]
    return names in ([column], [alias.lower(), column])


def _condition(duck: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return dict(_parsed(duck, f"SELECT 1 WHERE {sql}")["statements"][0]["node"]["where_clause"])


def _label_prefilters(duck: duckdb.DuckDBPyConnection, terms: list[Node], alias: str) -> list[Node]:
    """For each label asked for, select the rows that have it as a text, or have a code for it."""
    prefilters = []
    for label in filter(None, (_label_in(term, alias) for term in terms)):
        found = duck.execute("SELECT DISTINCT code FROM _codes WHERE label = ?", [label]).fetchall()
        texts = [label, *(code for (code,) in found)]
        if len(found) > _MAX_CODES or any("\0" in text for text in texts):
            continue
        text, *codes = map(literal, texts)
        ways = [
            f"list_contains(_raw.own, {text})",
            f"list_contains(_raw.named, {text})",
            f"_raw.own IS NULL AND list_contains(_raw.texts, {text})",
            *(f"_raw.slots > 0 AND list_contains(_raw.texts, {code})" for code in codes),
            *(["_raw.packed"] if codes else []),  # there, a code is only a piece of a text
        ]
        prefilters.append(_condition(duck, " OR ".join(ways)))
    return prefilters


def _label_in(term: Node, alias: str) -> str | None:
    """Return the text of ``list_contains(labels, 'text')``."""
    if term.get("function_name") not in _HOLDS or len(term["arguments"]) != 2:
        return None
    listed, sought = (each["expression"] for each in term["arguments"])
    is_text = sought.get("literal", {}).get("kind") == "STRING"
    return sought["literal"]["text"] if is_text and _names(listed, "labels", alias) else None


def _is_of_value(term: Node, alias: str) -> bool:
    """Tell whether a condition only compares a figure's value with constants."""
    kinds = ("CONSTANT", "COMPARISON", "CONJUNCTION", "BETWEEN")
    others = [node for node in _nodes(term) if "class" in node and node["class"] not in kinds]
    return bool(others) and all(_names(node, "value", alias) for node in others)


def _reads_everything(select: Node) -> bool:
    """Tell a ``select *`` that goes through all the rows: a bare LIMIT stops it early."""
    modifiers = {each["type"] for each in select["modifiers"]}
    stops = "LIMIT_MODIFIER" in modifiers and "ORDER_MODIFIER" not in modifiers
    return not stops and any(each["class"] == "STAR" for each in select["select_list"])


def _part_prefilter(duck: duckdb.DuckDBPyConnection, terms: list[Node], alias: str) -> Node:
    prefilter = _condition(duck, "_part IN (SELECT _part FROM _bare_figures WHERE true AND true)")
    inner = prefilter["subquery"]["node"]
    inner["from_table"]["alias"] = alias
    inner["where_clause"]["children"] += terms
    return prefilter


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
