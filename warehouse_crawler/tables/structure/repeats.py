"""Find a group of columns that comes again in each record: name, votes; name, votes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from warehouse_crawler.language import ANY
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.structure.column_traits import Column

MOST_REGROUPED = 1_000_000  # cells; a larger table stays records, whose checks then doubt it
_BESIDE_FIGURES = r"<columns.flag>|<columns.note>"
_COUNTER = re.compile(r"[\W_]*\d+[\W_]*")  # "Name 2" and "name_3" repeat "Name 1"


def repeated_groups(headers: Sequence[str], figures: Collection[int]) -> list[range]:
    """Return the groups that have the same headers, and each both labels and figures."""
    names = [_COUNTER.sub("", header) for header in headers]
    last = {name: at for at, name in enumerate(names) if name}
    for start, name in enumerate(names):
        if last.get(name, start) == start:
            continue
        first = range(start, names.index(name, start + 1))
        labels = [name_words(names[at]) for at in first if names[at] and at not in figures]
        if all(map(ANY.pattern(_BESIDE_FIGURES).search, labels)):
            continue
        groups, wanted = [first], names[start : first.stop]
        while names[(stop := groups[-1].stop) : stop + len(first)] == wanted:
            groups.append(range(stop, stop + len(first)))
        # Where a last group breaks off, the groups may start at another of their columns.
        is_whole = names[stop : stop + 1] != [name]
        if len(groups) > 1 and is_whole and any(at in figures for at in first):
            return groups
    return []


def companions(headers: Sequence[Hashable]) -> dict[int, int]:
    """Map each "%" of ``Men, %, Women, %`` to the column of figures that it speaks of.

    Such headers recur, and the same run of them follows each of several headers that do not.
    """
    counts, runs = Counter(headers), dict[int, list[int]]()
    for at, header in enumerate(headers):
        if counts[header] == 1:
            runs[at] = []
        elif not runs or not header:
            return {}
        else:
            runs[max(runs)].append(at)
    kinds = [tuple(headers[at] for at in run) for run in runs.values() if run]
    if not kinds or not runs[max(runs)]:  # each run may as well go with the header after it
        return {}
    if len(kinds) < 2 or len(set(kinds)) > 1 or len(kinds) <= len(runs) / 2:
        return {}
    return {at: owner for owner, run in runs.items() for at in run}


def header_sources(columns: Sequence[Column]) -> list[int]:
    """For each column, return the one whose header it has: its own, unless that was left out.

    A header may name only the first group. The texts and numbers after it then repeat its pattern.
    """
    sources = list(range(len(columns)))
    end = max((at + 1 for at, column in enumerate(columns) if column.header), default=0)
    kinds = [len(column.numbers) * 2 > len(column.sample) for column in columns]
    for width in range(2, min(end, len(columns) - end + 1)):
        count, rest = divmod(len(columns) - end, width)
        group = kinds[end - width : end]
        if not rest and len(set(group)) > 1 and kinds[end:] == group * count:
            return sources[:end] + sources[end - width : end] * count
    return sources
