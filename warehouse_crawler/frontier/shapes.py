"""Reduce DOM paths and URLs to what links of one kind have in common."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from warehouse_crawler.frontier.urls import split

ARROW = " → "  # in an arm's name, between the DOM path and the URL shape

MOST_STEPS = 12  # of a URL's shape; deeper URLs share one
SECTION_LENGTH = 40  # characters kept of the first folder, since arms' names are stored and shown
PARAMETER_LENGTH = 20  # and of a parameter's name
MOST_PARAMETERS = 4  # more would give each combination of facets an arm of its own
MOST_CLASSES = 2  # of one element; further ones mostly give style, and split arms needlessly


_STATE_CLASS = re.compile(
    r"active|current|selected|open|first|last|odd|even|hover|expanded|collapsed|leaf|parent"
    r"|ancestor|^is-|^has-|^js-|clearfix|\d"
)
_PAGE_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cfm)$")
_DIGITS = re.compile(r"\d+")


class Address(NamedTuple):
    """A URL as a reader sees it: decoded, in lower case, without a page's extension."""

    segments: tuple[str, ...]
    query: str
    shape: str  # such as /reports/*/N?page


@lru_cache(maxsize=2048)
def address(url: str) -> Address:
    _, _, path, query = split(url)
    # wget keeps the query in the name of the file.
    path, _, saved_query = _PAGE_ENDING.sub("", unquote(path).lower()).partition("?")
    query = unquote(query).lower() or saved_query
    segments = tuple(filter(None, _PAGE_ENDING.sub("", path).split("/")))
    steps = ["*"] * min(len(segments), MOST_STEPS)
    if len(segments) > 1:
        steps[0] = without_digits(segments[0])[:SECTION_LENGTH]
    if segments and segments[-1].isdigit():
        steps[-1] = "N"
    shape = "/" + "/".join(steps)
    if query:
        names = {
            without_digits(pair.partition("=")[0])[:PARAMETER_LENGTH] for pair in query.split("&")
        }
        shape += "?" + "&".join(sorted(names)[:MOST_PARAMETERS])
    return Address(segments, query, shape)


def without_digits(text: str) -> str:
    return _DIGITS.sub("N", text)


def arm_name(dom_path: str, url: str) -> str:
    return _plain_path(dom_path) + ARROW + address(url).shape


@lru_cache(maxsize=4096)
def _plain_path(dom_path: str) -> str:
    return " ".join(filter(None, map(_plain_step, dom_path.split())))


@lru_cache(maxsize=4096)
def _plain_step(step: str) -> str:
    """Drop the id, and the classes that tell a state or name one item."""
    tag, *classes = re.sub(r"#[^.]*", "", step).split(".")
    if tag in ("html", "body"):
        return ""
    return ".".join(
        [tag, *[name for name in classes if not _STATE_CLASS.search(name)][:MOST_CLASSES]]
    )
