"""A correction as the TOML file that a person may read, edit and keep under version control."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from warehouse_crawler.core.edited import parse_toml
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.corrections.model import (
    Anchor,
    Correction,
    InvalidError,
    Lines,
    statement_of,
    values_for,
)

FORMAT = 1
_TABLE, _FIGURES = r"\[\s*table\s*\]", r"\[\[?\s*figures\s*\]"


def written(correction: Correction) -> str:
    lines = ["# How one table is read. After editing this, run `warehouse reextract`."]
    lines += [f"format = {FORMAT}", *_keys(correction)]
    for statement in correction.figures:
        lines += ["", "[[figures]]", *_keys(statement)]
    lines += ["", "# The table that was corrected, and how it is known in another edition."]
    return "\n".join([*lines, "[table]", *_keys(correction.table), ""])


def _keys(record: Any) -> Iterator[str]:
    for each in fields(record):
        value = getattr(record, each.name)
        if each.name not in ("name", "table", "figures") and value not in (each.default, {}):
            yield f"{each.name} = {_value(value)}"


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = json.dumps(str(value) if isinstance(value, Range | Lines) else value, ensure_ascii=False)
    return text.replace("\x7f", "\\u007f")  # the one character that JSON allows and TOML does not


def parse(name: str, text: str, file: object = "") -> Correction:
    """Read a correction. Raise UsageError, with the *file* and the line, if it is malformed."""
    lines, start = text.split("\n"), 0  # the line of the section that is being read

    def find(pattern: str, after: int = 0) -> int:
        found = (
            n for n, line in enumerate(lines, 1) if n > after and re.match(pattern, line.strip())
        )
        return next(found, max(after, 1))

    def refusal(line: int, cause: str) -> UsageError:
        cause += "" if cause.endswith("?") else "."
        return UsageError(f"{file or name}, line {line}: {cause} Mend the file, or move it away.")

    data = parse_toml(text, file or name)
    try:
        if (version := data.pop("format", None)) != FORMAT:
            is_later = isinstance(version, int) and version > FORMAT
            cause = (
                "needs a later release of warehouse-crawler" if is_later else f"must be {FORMAT}"
            )
            raise InvalidError("format", cause)
        table, figures = data.pop("table", None), data.pop("figures", [])
        if not isinstance(figures, list) or not all(isinstance(each, dict) for each in figures):
            raise refusal(find(f"figures|{_FIGURES}"), "write this section as [[figures]]")
        values, statements = values_for(Correction, data), []
        for each in figures:
            start = find(_FIGURES, start)
            statements.append(statement_of(each))
        start = find(_TABLE)
        if not isinstance(table, dict) or not table.keys() >= {"url", "sha256", "cells"}:
            raise refusal(start, "the section [table] must give a url, a sha256 and cells")
        anchor = Anchor(**values_for(Anchor, table))
    except InvalidError as error:
        line_of_key = find(rf"\W*{re.escape(error.key)}\b", start)
        raise refusal(line_of_key, f"{error.key} {error}") from None
    return Correction(name, anchor, figures=tuple(filter(None, statements)), **values)
