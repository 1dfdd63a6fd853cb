"""Show records as HTML tables in a notebook. Crawled text stays text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from warehouse_crawler.core.text import citation, number, shorten

CELL_CHARACTERS = 300  # a page's whole text can be one field
# Jupyter reads text between dollar signs as TeX, except under these classes.
_TABLE = '<table class="tex2jax_ignore mathjax_ignore">'


def as_text(value: Any) -> str:
    """Write any value of a record on one line, and a source as its citation."""
    if isinstance(value, Mapping) and {"url", "sha256"} <= value.keys():
        return citation({key: str(each) for key, each in value.items() if each})
    if isinstance(value, Mapping):
        known = ((key, each) for key, each in value.items() if each is not None)
        return "; ".join(f"{key}: {as_text(each)}" for key, each in known)
    if isinstance(value, list):
        return " › ".join(map(as_text, value))
    return "" if value is None else number(value) if isinstance(value, float) else str(value)


def _cells(tag: str, values: Iterable[Any]) -> str:
    texts = (escape(shorten(as_text(value), CELL_CHARACTERS)) for value in values)
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


def record_html(record: Mapping[str, Any]) -> str:
    """Give each key of one record a row."""
    rows = (f"<tr>{_cells('th', [k])}{_cells('td', [v])}</tr>" for k, v in record.items())
    return f"{_TABLE}{''.join(rows)}</table>"


def table_html(records: Sequence[Mapping[str, Any]], caption: str) -> str:
    """Give each record a row."""
    columns = list(dict.fromkeys(key for record in records for key in record))
    rows = (f"<tr>{_cells('td', map(record.get, columns))}</tr>" for record in records)
    return (
        f"{_TABLE}<thead><tr>{_cells('th', columns)}</tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table><p>{escape(caption)}</p>"
    )
