"""Test the parents that have figures of their own against the numbers.

A wrong parent misleads, while a missing one only says less, so a weak sign needs their support.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from warehouse_crawler.tables.paths.entries import COLUMN_STEP, Entry
from warehouse_crawler.tables.paths.sums import Values, is_below, is_sum, summed_runs

_CLEAR_INDENT = 2  # spaces; one may be a slip
_NEAR = 4  # rows on each side
_TELLING_ORDER = 6  # fewer rows are in order by chance
_IN_ORDER = 0.9  # of the neighbours in a sorted list; accents and articles put some out of place
_COVERED = 0.7  # of a run of rows must fall into families, if only their sums show these
_ROUNDED = 1.02  # times a whole; its rounded parts may add up to this
_REFUTED = 0.4  # of the families that look alike; so many cannot be, and the look means nothing


def take_parents_from_below(rows: list[Entry], values: Values) -> None:
    """Weigh two readings of the rows that stand out: they open their groups, or close them."""
    if len({row.rank for row in rows}) < 2:
        return
    votes: Counter[tuple[int, int]] = Counter()
    above: dict[Entry, list[Entry]] = {}
    for at, row in enumerate(rows):
        above[row], below = (_lesser(rows, at, step) for step in (-1, 1))
        if above[row] or below:
            # Without sums, the first row tells: a lesser row needs a parent from somewhere.
            is_first = len(above[row]) == at > 0 and rows[-1].rank <= row.rank
            votes[row.rank] += _sums(row, above[row], values) - _sums(row, below, values)
            votes[row.rank] += len(rows) * (is_first and _recur(above[row], below))
    names = Counter(row.name for row in rows)
    # One sum among many rows may be chance.
    tried = Counter(row.rank for row in rows if len(above[row]) > 1)
    closers = {row for row in rows if votes[row.rank] > tried[row.rank] / 3}
    for row in rows if closers else ():
        if not any(each.aggregate == "of which" for each in (*row.parents, row)):
            row.parents = [parent for parent in row.parents if parent not in closers]
    for row in sorted(closers, key=lambda each: each.rank):
        # A total is needed in a path only where it tells like rows apart.
        recur = bool(above[row]) and names[above[row][0].name] > 1
        is_name = not row.aggregate and votes[row.rank] > 1 and _sums(row, above[row], values)
        if names[row.name] == 1 and (recur or is_name):
            for child in above[row]:
                child.parents.insert(len(row.parents), row)


def _lesser(rows: list[Entry], at: int, step: int) -> list[Entry]:
    """Return the run of rows beside one that are deeper or plainer, and in its section."""
    row, run = rows[at], []
    section = [parent for parent in row.parents if not parent.has_data]
    for index in range(at + step, len(rows) if step > 0 else -1, step):
        other = rows[index]
        is_lesser = other.level > row.level or (
            other.level == row.level and row.is_bolder_than(other)
        )
        if not is_lesser or other.inherited != row.inherited:
            break
        if [parent for parent in other.parents if not parent.has_data] != section:
            break
        run.append(other)
    return run


def _sums(row: Entry, run: list[Entry], values: Values) -> bool:
    top = min((each.rank for each in run), default=None)
    parts = [each.row for each in run if each.rank == top]
    return len(parts) > 1 and is_sum(values[row.row], values[parts])


def _recur(above: list[Entry], below: list[Entry]) -> bool:
    return {row.name for row in above} == {row.name for row in below}


def free_centred_rows(rows: list[Entry], values: Values) -> None:
    """A lone row after a gap, pushed right and greater than all it would stand under, is a head."""
    for row, after in zip(rows, [*rows[1:], None], strict=False):
        wholes = [parent for parent in row.parents if parent.has_data]
        is_lone = row.after_gap and (after is None or after.level < row.level)
        if is_lone and wholes and all(is_below(values[w.row], values[[row.row]]) for w in wholes):
            row.parents = row.parents[: row.parents.index(wholes[0])]


def drop_false_parents(rows: list[Entry], values: Values) -> None:
    """A row with figures keeps its children if it is clearly their parent, or can be."""
    families: dict[Entry, list[Entry]] = defaultdict(list)
    for row in rows:
        if row.parents and row.parents[-1].has_data:
            families[row.parents[-1]].append(row)
    before = dict(zip(rows[1:], rows, strict=False))
    places = {(tuple(row.parents), row.rank) for row in rows}
    order = {row: at for at, row in enumerate(rows)}
    false: set[Entry] = set()
    alike: dict[tuple[int, int], dict[Entry, bool]] = defaultdict(dict)
    for parent, children in families.items():
        first, whole = children[0], values[parent.row]
        parts = values[[each.row for each in children if not each.aggregate] or [first.row]]
        if first.extends(parent) or first.aggregate == "of which" or is_sum(whole, parts):
            alike[parent.rank][parent] = False
        elif (
            _closes(parent, before, values)
            or _is_indented_total(parent, children, values)
            or _ends_list(parent, parts, before, values)
        ):
            false.add(parent)
        elif not _CLEAR_INDENT <= first.level - parent.level < COLUMN_STEP - _CLEAR_INDENT:
            # A row that lacks one space, among siblings that all have it.
            if first.level - parent.level == 1 and (tuple(parent.parents), first.rank) in places:
                false.add(parent)
            around = rows[max(1, order[parent] - _NEAR) : order[parent] + _NEAR + 1]
            is_listed = parent is not rows[0] and _is_one_list(around, values)
            alike[parent.rank][parent] = is_below(whole, parts) or is_listed
    for refuted in alike.values():
        if sum(refuted.values()) > _REFUTED * len(refuted):
            false.update(each for each in refuted if not _sums_family(each, families, values))
    for row in rows if false else ():
        row.parents = [parent for parent in row.parents if parent not in false]


def _sums_family(parent: Entry, families: dict[Entry, list[Entry]], values: Values) -> bool:
    first = families[parent][0]
    told = first.extends(parent) or first.aggregate == "of which"
    return told or is_sum(values[parent.row], values[[each.row for each in families[parent]]])


def _closes(total: Entry, before: dict[Entry, Entry], values: Values) -> bool:
    """Whether a total is that of the rows above it."""
    above, row = [], total
    while total.aggregate == "total" and row in before and not (row := before[row]).aggregate:
        if row.parents[: len(total.parents)] != total.parents:
            break
        above += [row.row] if len(row.parents) == len(total.parents) else []
    return len(above) > 1 and is_sum(values[total.row], values[above])


def _ends_list(last: Entry, parts: Values, before: dict[Entry, Entry], values: Values) -> bool:
    """Whether the rows under the last of a list divide the whole list: states after regions."""
    listed = [last]
    while (row := before.get(listed[-1])) and row.rank == last.rank:
        listed.append(row)
    own = values[[row.row for row in listed]]
    wholes = (own[-1], np.nansum(own, 0))  # the list may open with its total
    return len(listed) > 2 and len(parts) > 2 and any(is_sum(each, parts) for each in wholes)


def _is_indented_total(parent: Entry, children: list[Entry], values: Values) -> bool:
    """Accounts indent a total further than its items: the last item is not its parent."""
    total = children[0]
    if total.aggregate != "total" or total.labels[-1].line != parent.labels[-1].line:
        return False
    return all(each.aggregate for each in children) or is_below(
        values[parent.row], values[[total.row]]
    )


def is_sorted(keys: Sequence[Any]) -> bool:
    """Whether rows are in the order of their names or numbers, beyond chance."""
    rising = sum(a < b for a, b in pairwise(keys))
    return len(keys) >= _TELLING_ORDER and rising >= _IN_ORDER * (len(keys) - 1)


def _is_one_list(rows: list[Entry], values: Values) -> bool:
    """A row that keeps its place in an alphabetical list or a ranking is only highlighted."""
    names = [row.name for row in rows if row.name[:1].isalpha() and not row.code]
    return is_sorted(names) or is_sorted((-values[[row.row for row in rows], 0]).tolist())


def end_parts(rows: list[Entry], values: Values) -> None:
    """The rows after "of which", where nothing indents them, end before they exceed their whole."""
    lists: dict[tuple[Entry, Entry], list[Entry]] = defaultdict(list)
    for row in rows:
        for whole, words in pairwise(row.parents):
            if whole.has_data and not words.has_data and words.aggregate == "of which":
                lists[whole, words].append(row)
    for (whole, words), parts in lists.items():
        taken = np.zeros(values.shape[1])
        for at, row in enumerate(parts):
            taken += np.nan_to_num(values[row.row]) * (row.parents[-1:] == [words])
            if (
                at
                and row.level <= whole.level
                and is_below(values[whole.row] * _ROUNDED, taken[None])
            ):
                for other in parts[at:]:
                    other.parents = [each for each in other.parents if each not in (whole, words)]
                break


def adopt_summed_rows(rows: list[Entry], values: Values) -> None:
    """Nest the siblings that fall into runs, each of them after the row that is its sum."""
    for _, siblings in groupby(rows, lambda row: (row.parents, row.inherited)):
        run = list(siblings)
        if len(run) < _TELLING_ORDER:
            continue
        sums = summed_runs(values[[row.row for row in run]])
        sums = {
            at: stop
            for at, stop in sums.items()
            if not run[at].aggregate and len({row.rank for row in run[at + 1 : stop]}) == 1
        }
        if len(sums) > 1 and sum(stop - at for at, stop in sums.items()) > _COVERED * len(run):
            for at, stop in sums.items():
                for child in run[at + 1 : stop]:
                    child.parents = [*child.parents, run[at]]
