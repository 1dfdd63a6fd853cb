"""Compare URLs, to tell whether a site generates one from the other without end."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from warehouse_crawler.frontier.session_ids import without_tokens
from warehouse_crawler.frontier.shapes import without_digits
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.language.links import is_dated

PATTERN_LENGTH = 200  # patterns are saved and shown to the user, so they are kept short


_NUMBERED = re.compile(r"/?\d+(?:/|\.html?)?")


@lru_cache(maxsize=256)
def pattern(url: str) -> str:
    """The path without its numbers and tokens, and whether it has a query."""
    _, _, path, query = split(without_tokens(url))
    return without_digits(path.partition(";")[0])[:PATTERN_LENGTH] + (
        "?*" if query or ";" in path else ""
    )


def grows_into(url: str, other: str) -> bool:
    """Whether *other* is *url* with more added, as by a facet or a misplaced relative link."""
    (_, _, path, query), (_, _, longer, longer_query) = split(url), split(other)
    if longer.startswith(path.removesuffix(".html")):
        return not _NUMBERED.fullmatch(longer[len(path) :])  # that is an item of a list
    if len(longer_query) > len(query) > 0 and path.strip("/").rpartition("/")[2] in longer_query:
        return True  # as in /login?next=/login?next=
    steps, more = (set(re.split(r"[/+,_]+", each)) for each in (path, longer))
    return steps < more or (len(longer) >= len(path) and repeats(other) > 1)


def differ_by_counter(url: str, other: str) -> bool:
    """Whether two URLs differ by one number that is not a date."""
    ours, theirs = re.split(r"(\d+)", url), re.split(r"(\d+)", other)
    if len(ours) != len(theirs) or is_dated(other):
        return False
    differing = [one for one, two in zip(ours, theirs, strict=True) if one != two]
    return len(differing) == 1 and differing[0].isdigit()


def repeats(url: str) -> int:
    """How often the most frequent name comes in the path."""
    names = Counter(part for part in split(url).path.split("/") if part and not part.isdigit())
    return max(names.values(), default=0)
