"""End each section where its siblings and its numbers show that it ends."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.paths.entries import Entry
from warehouse_crawler.tables.paths.sums import Values, is_sum


class _Section:
    """The rows under a heading that has no figures: a section row, or a group's name."""

    def __init__(self, head: Entry | Label) -> None:
        self.head = head
        self.is_band = isinstance(head, Entry) and head.is_band
        self.rows: list[Entry] = []
        self.members: list[Entry] = []  # the rows that stand directly under it

    def release(self, first: Entry) -> None:
        """End the section above a row."""
        for row in self.rows[self.rows.index(first) :]:
            if isinstance(self.head, Entry):
                row.parents = [each for each in row.parents if each is not self.head]
            elif any(each is self.head for each in row.carried):
                row.inherited = [each for each in row.inherited if each is not self.head]
        self.members = [row for row in self.members if row.row < first.row]

    def sum(self, values: Values) -> Values:
        totals = [row.row for row in self.members if row.aggregate == "total"]
        parts = [row.row for row in self.members if not row.aggregate]
        return np.asarray(np.nansum(values[totals[-1:] or parts], 0))


def end_sections(rows: list[Entry], values: Values) -> None:
    """Nothing marks the end of a section but the next one, so compare it with its siblings."""
    sets: dict[tuple[int, ...], dict[int, _Section]] = defaultdict(dict)
    for row in rows:
        heads = _heads(row)
        for at, head in enumerate(heads):
            if isinstance(head, Label) or not head.has_data:
                siblings = sets[tuple(map(id, heads[:at]))]
                section = siblings.get(id(head)) or siblings.setdefault(id(head), _Section(head))
                section.rows.append(row)
                section.members += [row] if at == len(heads) - 1 else []
    for key in sorted(sets, key=len, reverse=True):
        if len(sets[key]) > 1:
            _Siblings(list(sets[key].values()), values).end()


def _heads(row: Entry) -> list[Entry | Label]:
    heads: list[Entry | Label] = []
    for each in (*row.parents, row):
        heads += (*each.inherited, each)
    return list({id(head): head for head in heads[:-1]}.values())


class _Siblings:
    """Sections under one parent. What the others do shows where each of them ends."""

    def __init__(self, sections: list[_Section], values: Values) -> None:
        self._sections, self._values = sections, values
        self._names = Counter(name for each in sections for name in {r.name for r in each.rows})
        self._habits = Counter(habit for each in sections for habit in self._habits_of(each))

    @cached_property
    def _running(self) -> Values:
        """For each section, the sum of those before it."""
        sums = [section.sum(self._values) for section in self._sections]
        return np.asarray(np.cumsum([np.zeros(self._values.shape[1]), *sums], 0))

    @staticmethod
    def _habits_of(section: _Section) -> set[str]:
        members, head = section.members, section.head
        habits = {
            "has a total": any(row.aggregate == "total" for row in members),
            "ends in a total": bool(members) and members[-1].aggregate == "total",
            "has sections": len(members) < len(section.rows),
            "has gaps": any(row.after_gap for row in members[1:]),
            "has rows like its head": any(_looks_like_head(row, section) for row in members),
            "follows a gap": (head if isinstance(head, Entry) else section.rows[0]).after_gap,
        }
        return {habit for habit, has in habits.items() if has}

    def end(self) -> None:
        for at, section in enumerate(self._sections):
            others = self._habits - Counter(self._habits_of(section))
            if first := next(iter(self._outsiders(at, others)), None):
                section.release(first)

    def _outsiders(self, at: int, others: Counter[str]) -> Iterable[Entry]:
        section, count = self._sections[at], len(self._sections) - 1
        members, head = section.members, section.head
        yield from self._after_last_round() if at == count else ()
        for index, row in enumerate(members[1:], 1):
            above = members[index - 1]
            if not row.labels or row.labels[0].only_period or row.labels[0].unit:
                continue
            if self._names[row.name] > 1 and row.name != above.name:
                continue
            closed = index > 1 and above.aggregate == "total"
            if row.aggregate == "total":
                if at and self._is_grand_total(at, index, closed, others):
                    yield row
            elif not (row.aggregate or section.is_band):
                spaced = self._habits["follows a gap"] >= count and not others["has gaps"]
                is_level = not isinstance(head, Entry) or row.level <= head.level
                stands_out = row.after_gap or not others["has rows like its head"]
                if (
                    (closed and others["ends in a total"] == count)
                    or (_looks_like_head(row, section) and stands_out)
                    or (row.after_gap and spaced and is_level)
                ):
                    yield row
        # A band holds all below it, but not a kind of section that no other band has.
        is_unit = isinstance(head, Entry) and any(label.unit for label in head.labels)
        if section.is_band and members and not (is_unit or others["has sections"]):
            for row in section.rows[1:]:
                inner = row.parents[-1] if row.parents else row
                if inner is not head and not inner.has_data and inner.after_gap:
                    yield row

    def _after_last_round(self) -> Iterable[Entry]:
        """Where three sections have the same rows, a further heading is no part of the last."""
        *others, last = ([row.name for row in each.rows] for each in self._sections[-3:])
        size, rows = len(others[0]), self._sections[-1].rows
        if len(others) > 1 and len(last) > size and all(each == last[:size] for each in others):
            opened = set(rows[size].parents) - set(rows[size - 1].parents)
            yield from [rows[size]] if any(not each.has_data for each in opened) else []

    def _is_grand_total(self, at: int, index: int, closed: bool, others: Counter[str]) -> bool:
        section, values = self._sections[at], self._values
        row, above = section.members[index], section.members[:index]
        own = [each.row for each in above if not each.aggregate] or [above[-1].row]
        if is_sum(values[row.row], values[own]):
            return False
        # It may sum this section with the one or two before it, or with all of them.
        for first in {0, at - 1, max(at - 2, 0)}:
            earlier = self._running[at] - self._running[first]
            if is_sum(values[row.row], np.vstack([earlier, values[own]])):
                return True
        is_last = row is self._sections[-1].rows[-1] and not section.is_band
        return is_last and (closed or not others["has a total"])


def _looks_like_head(row: Entry, section: _Section) -> bool:
    head = section.head
    return isinstance(head, Entry) and row.rank <= head.rank < section.members[0].rank
