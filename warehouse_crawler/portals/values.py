"""Take values from a server's JSON, which may have any shape, and build its addresses."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from html import unescape
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.frontier.urls import split

LONGEST_ABOUT = 1000  # characters of a description, which each file of its dataset repeats
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")  # many portals write descriptions in HTML
LONGEST_TEXT = 500  # characters of a title or a licence; some hold a whole contract
_MILLISECONDS_FROM = 10**11  # as seconds this is the year 5138, as milliseconds 1973
_WHOLE_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_STORABLE = re.compile("[\0\ud800-\udfff]")


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any) -> list[Any]:
    """Return a list as it is, and anything else as a list of one or none."""
    return value if isinstance(value, list) else [] if value is None else [value]


def records(value: Any) -> list[dict[str, Any]]:
    return [each for each in listed(value) if isinstance(each, dict)]


def whole(value: Any) -> int:
    """Read a count. Anything else is 0."""
    return int(str(value)) if re.fullmatch(r"[0-9]{1,15}", str(value)) else 0


def text(*values: Any) -> str:
    """Return the first text among some values, which may be lists, or maps of languages."""
    for value in values:
        first = next(iter(listed(value)), None)
        if isinstance(first, dict):
            choices = (first.get("en"), *first.values())
            first = next((each for each in choices if each and isinstance(each, str)), None)
        if isinstance(first, str | int) and (found := _NOT_STORABLE.sub("", str(first)).strip()):
            return found
    return ""


def moment(value: Any) -> datetime | None:
    """Read a date as ISO 8601, e-mail or Unix writes it. A year or a month alone is too vague."""
    written = text(value)
    try:
        if _WHOLE_DATE.match(written):
            found = datetime.fromisoformat(written)
        elif number := whole(written):
            seconds = number / 1000 if number >= _MILLISECONDS_FROM else number
            return datetime.fromtimestamp(seconds, UTC) if len(written) > len("20240630") else None
        else:
            found = parsedate_to_datetime(written)
        return found.replace(tzinfo=found.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None


def described(title: str, licence: str = "", *dates: Any, about: str = "") -> Description:
    """Describe a file. Of several dates the latest counts, since any may mark a change."""
    latest = max(filter(None, map(moment, dates)), default=None)
    return Description(
        squeeze(title)[:LONGEST_TEXT] or None,
        squeeze(licence)[:LONGEST_TEXT] or None,
        latest.isoformat(timespec="seconds").replace("+00:00", "Z") if latest else None,
        description=squeeze(unescape(_TAG.sub(" ", about)))[:LONGEST_ABOUT] or None,
    )


def titled(dataset: str, part: str) -> str:
    """Join the titles of a dataset and of one of its files."""
    return f"{dataset}: {part}" if dataset and part and dataset not in part else part or dataset


def origin(url: str) -> str:
    return f"{split(url).scheme}://{split(url).host}"


def segment(value: str) -> str:
    return quote(value, safe="")


def parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(split(url).query, keep_blank_values=True))


def with_parameters(url: str, changes: Mapping[str, object]) -> str:
    """Set some parameters of a URL, and drop those set to None."""
    given = parse_qsl(split(url).query, keep_blank_values=True)
    pairs = [(name, value) for name, value in given if name not in changes]
    pairs += [(name, str(value)) for name, value in changes.items() if value is not None]
    query = urlencode(pairs, safe="$:*,", quote_via=quote)
    return url.partition("?")[0] + (f"?{query}" if query else "")


def next_page(url: str, parameter: str, count: int, total: int) -> str | None:
    """Step on by the entries that came, not by those asked for: servers cap pages in silence."""
    offset = whole(parameters(url).get(parameter)) + count
    return with_parameters(url, {parameter: offset}) if count and offset < total else None
