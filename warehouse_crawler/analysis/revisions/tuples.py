"""Pair the tuples that one wrapper found in two versions of a page."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

from warehouse_crawler.analysis.revisions.labels import read_label
from warehouse_crawler.language.numbers import read_number
from warehouse_crawler.language.periods import is_period

Record = dict[str, Any]


def tuple_changes(olds: Sequence[Record], news: Sequence[Record]) -> Iterator[Record]:
    # A field that a retrained wrapper gained or lost is no change in the page.
    fields = [f for f in news[0]["fields"] if f in olds[0]["fields"]] if olds and news else []
    gone, come = _without_equals(olds, news, fields)
    for key in _keys(olds, news, fields):
        before, after = _by_key(olds, key), _by_key(news, key)
        for value, new in after.items():
            if (old := before.get(value)) and old["id"] in gone and new["id"] in come:
                del gone[old["id"]], come[new["id"]]
                changed = [f for f in fields if old["fields"][f] != new["fields"][f]]
                yield {"change": "revised", "old": old, "new": new, "fields": changed}
    yield from ({"change": "added", "old": None, "new": new} for new in come.values())
    yield from ({"change": "removed", "old": old, "new": None} for old in gone.values())


def _without_equals(
    olds: Sequence[Record], news: Sequence[Record], fields: list[str]
) -> tuple[dict[str, Record], dict[str, Record]]:
    waiting: dict[Any, deque[str]] = defaultdict(deque)
    for old in olds:
        waiting[tuple(old["fields"][field] for field in fields)].append(old["id"])
    gone, come = {old["id"]: old for old in olds}, {}
    for new in news:
        if equals := waiting[tuple(new["fields"][field] for field in fields)]:
            del gone[equals.popleft()]
        else:
            come[new["id"]] = new
    return gone, come


def _keys(olds: Sequence[Record], news: Sequence[Record], fields: list[str]) -> list[list[str]]:
    """Choose the fields that identify a tuple: all that are not numbers, then fewer."""
    texts = {f: [text for each in (*olds, *news) if (text := each["fields"][f])] for f in fields}

    def mostly(field: str, test: Any) -> bool:
        sample = texts[field][:: len(texts[field]) // 50 + 1]
        return sum(map(bool, map(test, sample))) * 2 > len(sample)

    def tells_apart(field: str) -> bool:
        return all(len(_by_key(side, [field])) == len(side) for side in (olds, news))

    periods = [field for field in fields if mostly(field, is_period)]
    numbers = [f for f in fields if f not in periods and mostly(f, _is_number)]
    named = [field for field in fields if field not in numbers]
    # A leading number that tells the tuples apart is a code, unless something else does too.
    if len(fields) > 1 and len(_by_key(olds, named)) < len(olds) and tells_apart(fields[0]):
        named = [fields[0], *named]
    if not named:
        return [[]] if fields else []
    varying = [f for f in named if f not in periods and (len(olds) == 1 or len(set(texts[f])) > 2)]
    first = varying[:1] if varying and tells_apart(varying[0]) else None
    return [named, [*first, *periods]] if first else [named]


def _is_number(text: str) -> bool:
    """A flag such as ``..`` stands for a number; a short name does not."""
    return read_number(text).value is not None or not any(map(str.isalnum, text))


def _by_key(records: Sequence[Record], key: list[str]) -> dict[Any, Record]:
    """Index the tuples whose key no other has."""
    values = [tuple(read_label(each["fields"][f] or "").unmarked for f in key) for each in records]
    counts = Counter(values)
    return {value: each for value, each in zip(values, records, strict=True) if counts[value] == 1}
