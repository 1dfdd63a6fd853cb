"""Nest the rows of a table by indentation, emphasis, codes and section rows."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from warehouse_crawler.language.periods import Period
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.tables.labels import Label
from warehouse_crawler.tables.paths.entries import BOLD, COLUMN_STEP, Entry
from warehouse_crawler.tables.paths.families import (
    adopt_summed_rows,
    drop_false_parents,
    end_parts,
    free_centred_rows,
    is_sorted,
    take_parents_from_below,
)
from warehouse_crawler.tables.paths.sections import end_sections
from warehouse_crawler.tables.paths.sums import Values

_LONGEST_CLASS = 16  # characters of a class such as "100 to 249"
_MOSTLY = 0.7  # of the names that stand once must open a recurring group
_BEFORE_SECTIONS = 3  # rows with figures
_MAX_DEPTH = 12
_SLIPS = 3  # a row indented under a third as far as the children before it is not one of them


def outline(entries: list[Entry], values: Values) -> list[Entry]:
    """Return the rows that hold data, each with its parents."""
    _drop_stray_spaces(entries)
    entries = _without_empty_records(entries)
    for has_data, run in groupby(entries, lambda entry: entry.has_data):
        if has_data:
            _indent_recurring(list(run))
    _Nesting(entries).run()
    rows = [entry for entry in entries if entry.has_data]
    take_parents_from_below(rows, values)
    free_centred_rows(rows, values)
    drop_false_parents(rows, values)
    end_parts(rows, values)
    end_sections(rows, values)
    adopt_summed_rows(rows, values)
    _carry_years(entries)
    return rows


def _drop_stray_spaces(entries: list[Entry]) -> None:
    levels = Counter(entry.level for entry in entries)
    for entry, after in zip(entries, [*entries[1:], None], strict=False):
        if levels[entry.level - 1] and levels[entry.level] <= max(1, levels[entry.level - 1] // 10):
            entry.level += 1 if after and after.level == entry.level + 1 else -1
    # Figures are often padded on the left, to line up: " 5-9" above "10-14".
    counted = [entry for entry in entries if entry.has_data and entry.name[:1].isdigit()]
    if counted and all(len(entry.name) < _LONGEST_CLASS and not entry.code for entry in counted):
        places = Counter((len(re.split(r"\D", each.name)[0]), each.level) for each in counted)
        widths = [width for (width, _), count in places.items() if count > 1]
        if len(set(widths)) < len(widths):
            return  # numbers of one width stand at two levels, so these are not padding
        usual = Counter(entry.level for entry in counted).most_common(1)[0][0]
        for entry in counted:
            entry.level = usual if abs(entry.level - usual) <= 2 else entry.level


class _Records:
    """What the rows with data look like, against which a row without any is judged."""

    def __init__(self, entries: list[Entry]) -> None:
        records = [entry for entry in entries if entry.has_data and entry.labels]
        self._names = Counter(entry.name for entry in records)
        self._openers: dict[str, set[str]] = defaultdict(set)
        for above, entry in pairwise(entries):
            if not above.has_data:
                self._openers[entry.name].add(above.name)
        self._ranks = {entry.rank for entry in records}
        self._widths = {len(entry.labels) for entry in records}
        self._spaced = sum(entry.after_gap for entry in records) > len(records) / 2
        recurring = sum(count > 1 for count in self._names.values()) > len(self._names) / 4
        self._sectioned = recurring or _has_plain_sections(entries)

    def has_look_of(self, entry: Entry) -> bool:
        return entry.rank in self._ranks and not (entry.is_band or entry.after_gap)

    def opens_section(self, entry: Entry, after: Entry) -> bool:
        label = entry.labels[0]
        if after.has_data and len(self._openers[after.name]) > 1 and self._sectioned:
            return True  # each of several headings is followed by this same row
        stands_out = entry.is_bolder_than(after) and not entry.name.isdecimal()
        if entry.name in self._names and after.level <= entry.level and not stands_out:
            return False
        if entry.rank not in self._ranks or len(entry.labels) not in self._widths:
            return True
        if (
            after.level > entry.level
            or (after.has_data and after.rank > entry.rank)
            or after.extends(entry)
        ):
            return True
        if label.only_period and not (after.labels and after.labels[0].period.year):
            return True
        worded = entry.name.endswith(":") or is_unit(entry.name) or label.aggregate == "of which"
        set_apart = entry.after_gap and not self._spaced
        return set_apart or (len(entry.labels) == 1 and (worded or self._sectioned))


def _are_like_periods(entry: Entry, after: Entry) -> bool:
    """Whether two rows are labelled alike, with two days, two months or two years."""
    if entry.level != after.level or not 0 < len(entry.labels) == len(after.labels):
        return False
    own, other = entry.labels[-1], after.labels[-1]
    are_dates = own.only_period and other.only_period and own.line == other.line
    return are_dates and own.period.grain == other.period.grain and own.period != other.period


def _has_plain_sections(entries: list[Entry]) -> bool:
    """Whether rows without figures are headings, though they look like all the others."""
    empty = [at for at, entry in enumerate(entries) if not entry.has_data]
    if not empty or not entries[-1].has_data or is_sorted([entry.name for entry in entries]):
        return False
    sizes = [stop - start - 1 for start, stop in pairwise([*empty, len(entries)])]
    # Only a total or two stand before the first section, and a heading has rows under it.
    if empty[0]:
        is_early = empty[0] <= _BEFORE_SECTIONS and any(e.aggregate for e in entries[: empty[0]])
        return is_early and len(sizes) > 1 and min(sizes) > 1
    return sizes[1:].count(0) <= len(sizes) / 4


def _without_empty_records(entries: list[Entry]) -> list[Entry]:
    """A row with no figures opens a section only if something sets it apart from the records."""
    records = _Records(entries)
    # One heading on top of another, if it happens once and looks like a record, is a record.
    stacked = [a for a, b in pairwise(entries) if a.is_peer_of(b) and not b.after_gap]
    if len(stacked) == 1 and stacked[0] is not entries[0] and records.has_look_of(stacked[0]):
        entries = [entry for entry in entries if entry is not stacked[0]]
    kept: list[Entry] = []
    emptied = False  # the rows just below were dropped
    for entry in reversed(entries):
        keep = entry.has_data or (
            bool(kept)
            and not _are_like_periods(entry, kept[-1])  # a day without figures, as a holiday is
            and (entry.is_band or records.opens_section(entry, kept[-1]))
        )
        if keep and not (emptied and kept and entry.is_peer_of(kept[-1])):
            kept.append(entry)
        emptied = not kept or kept[-1] is not entry
    return kept[::-1]


def _indent_recurring(entries: list[Entry]) -> None:
    """Labels that come back after each new name belong to it, even with nothing to show it."""
    if any(entry.inherited or entry.cases or not entry.labels for entry in entries):
        return
    names = [entry.labels[-1].text for entry in entries]
    counts = Counter(names)
    recurs = {entry: counts[name] > 1 for entry, name in zip(entries, names, strict=True)}
    # The names stand before their groups, or else after them.
    ordered = entries[::-1] if recurs[entries[0]] else entries
    heads = [(a, b) for a, b in pairwise(ordered) if not recurs[a]]
    followed = sum(recurs[b] and a.rank == b.rank for a, b in heads)
    if followed > max(1, _MOSTLY * len(heads)) and not recurs[ordered[0]]:
        for entry in entries:
            entry.level += 2 * recurs[entry]
        for recurring, run in groupby(entries, recurs.__getitem__):
            if recurring:
                _indent_recurring(list(run))


class _Nesting:
    """Walk down the rows, keeping the stack of those that are still open."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        pairs = [(a, b) for a, b in pairwise(entries) if a.has_data and b.has_data]
        self._closing = {b for _, b in pairs if b.aggregate == "total"}
        # Bold rows head groups if the table starts with one; otherwise they close them, as totals.
        heads = [a for a, b in pairs if a.level == b.level and a.is_bolder_than(b)]
        self._bold_heads = (
            any(not entry.aggregate for entry in heads)
            and next(entry for entry in entries if entry.has_data).emphasis >= BOLD - 1
            and (len(heads) > 1 or entries[-1].emphasis >= BOLD - 1)
        )
        # 1, 2 … 10, 11 count rows; only where children follow their parent do codes nest.
        counting = all(
            a.code.isdecimal() and b.code.isdecimal() and int(b.code) - int(a.code) == 1
            for a, b in pairs[:5]
        )
        self._codes_nest = not counting and sum(b.extends(a) for a, b in pairwise(entries)) > 1

    def run(self) -> None:
        stack: list[Entry] = []
        for at, entry in enumerate(self._entries):
            if stack and stack[-1] is self._entries[at - 1] and self._opens(stack[-1], entry):
                # A total that comes first may be indented further than its parts.
                after = self._entries[min(at + 1, len(self._entries) - 1)]
                goes_on = entry.aggregate == "total" and after.has_data and not after.after_gap
                first = after if goes_on and after.rank > stack[-1].rank else entry
                stack[-1].holds_same_level = min(first.level, entry.level) <= stack[-1].level
            else:
                self._close(stack, entry, self._entries[at : at + 3])
            entry.parents = list(stack)
            if entry.labels and len(stack) < _MAX_DEPTH:
                stack.append(entry)

    @staticmethod
    def _opens(before: Entry, entry: Entry) -> bool:
        """A section holds the row right under it, unless that is a greater section."""
        if before.has_data or (before.code and len(before.code) == len(entry.code)):
            return False
        return entry.has_data or before.is_band or not (entry.is_band or entry.rank < before.rank)

    def _close(self, stack: list[Entry], entry: Entry, coming: list[Entry]) -> None:
        # A run of n like headings replaces the last n that are open.
        if peers := [at for at, each in enumerate(stack) if each.is_peer_of(entry)]:
            run = next(
                (n for n, each in enumerate(coming) if not each.is_peer_of(entry)), len(coming)
            )
            del stack[peers[max(0, len(peers) - run)] :]
            return
        while stack and not self._holds(stack[-1], entry):
            child = stack.pop()
            if stack and stack[-1].has_data and not child.aggregate:
                slip, step = (each.level - stack[-1].level for each in (entry, child))
                if 0 < slip * _SLIPS < step < COLUMN_STEP / 2:
                    entry.level -= slip

    def _holds(self, parent: Entry, entry: Entry) -> bool:
        if parent.is_band or entry.is_band:
            return parent.is_band and (not entry.is_band or parent.emphasis > entry.emphasis)
        if parent.inherited != entry.inherited[: len(parent.inherited)]:
            return False
        if self._codes_nest and entry.extends(parent):
            return True
        if (
            self._codes_nest
            and 0 < len(entry.code) <= len(parent.code)
            and entry.level <= parent.level
        ):
            return False
        if not parent.has_data:
            return self._section_holds(parent, entry)
        if parent.aggregate == "of which" and entry.aggregate != "of which" and not parent.code:
            return False  # the rest of a list, lined up after the words "of which"
        if entry.level != parent.level:
            # A bolder section after a gap is no part of the last row of the block before it.
            is_apart = entry.after_gap and entry.is_bolder_than(parent)
            closing = not entry.has_data and (is_apart or parent in self._closing)
            return entry.level > parent.level and not closing
        if entry.aggregate == "of which":
            return parent.aggregate != "of which"
        return (
            self._bold_heads
            and parent.is_bolder_than(entry)
            and (entry.has_data or not entry.after_gap)
        )

    @staticmethod
    def _section_holds(section: Entry, entry: Entry) -> bool:
        if not entry.has_data:
            return entry.rank > section.rank
        if section.holds_same_level:
            grand_total = (
                entry.aggregate == "total" and entry.after_gap and entry.rank <= section.rank
            )
            return not (
                grand_total or (section.aggregate == "of which" and entry.level < section.level)
            )
        own_total = entry.aggregate == "total" and not entry.after_gap and entry.rank > section.rank
        return entry.level > section.level or own_total


def _carry_years(entries: list[Entry]) -> None:
    """In ``2022 Dec``, ``2023 Jan``, ``Feb``, February is of 2023."""
    year = ""
    for entry in entries:
        dated = [label.period for label in entry.path if label.only_period]
        if years := [period.year for period in dated if period.year]:
            year = years[-1]
        elif dated and year:
            entry.inherited.append(Label(year, period=Period(year), only_period=True))
