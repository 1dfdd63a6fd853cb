"""Quote text for SQL, and take a query apart into DuckDB's own syntax tree."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import duckdb

Node = dict[str, Any]
_PLAIN = {"COLUMN_REF", "CONSTANT", "COMPARISON", "CONJUNCTION", "OPERATOR", "BETWEEN", "CAST"}
_FUNCTIONS = {"~~", "!~~", "~~*", "!~~*", "contains", "starts_with", "ends_with", "lower"}
_FUNCTIONS |= {"regexp_matches", "regexp_full_match"}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def parsed(duck: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return dict(json.loads(duck.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0]))


def written(duck: duckdb.DuckDBPyConnection, tree: Node) -> str:
    return str(duck.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0])


def condition(duck: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return dict(parsed(duck, f"SELECT 1 WHERE {sql}")["statements"][0]["node"]["where_clause"])


def nodes(tree: Any) -> Iterator[Node]:
    waiting = [tree]
    while waiting:
        each = waiting.pop()
        if isinstance(each, dict):
            yield each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def of_class(tree: Any, name: str) -> list[Node]:
    return [node for node in nodes(tree) if node.get("class") == name]


def put(node: Node, other: Node) -> None:
    """Put another expression in the place of a node."""
    node.clear()
    node.update(other)


def text_of(node: Node) -> str | None:
    """Return the text of a constant; None for any other expression."""
    constant = node.get("literal", {})
    return constant["text"] if constant.get("kind") == "STRING" else None


def path_of(node: Node, alias: str) -> list[str]:
    """Return the column that a node names, then its field if any, without the table's alias."""
    names = [name.lower() for name in node.get("column_names", ())]
    return names[1:] if len(names) > 1 and names[0] == alias.lower() else names


def is_plain(term: Node) -> bool:
    """Tell whether a condition depends on its row alone, and so may be tested anywhere."""
    expressions = (node for node in nodes(term) if node.get("class") not in (None, "TYPE"))
    return all(e["class"] in _PLAIN or e.get("function_name") in _FUNCTIONS for e in expressions)


def arguments_of(duck: duckdb.DuckDBPyConnection, sql: str, function: str) -> list[str | None]:
    """Return the arguments of every call of a table function; None for one that is no text."""
    calls = (node.get("function") or {} for node in nodes(parsed(duck, sql)))
    return [
        text_of(argument["expression"])
        for call in calls
        if call.get("function_name", "").lower() == function
        for argument in call["arguments"]
    ]
