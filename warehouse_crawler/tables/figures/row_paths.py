"""Read the path of each row from merges, indentation, emphasis, codes and section rows."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from warehouse_crawler.tables.figures.context import Context
from warehouse_crawler.tables.figures.headings import Label, read_label
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.values import words
from warehouse_crawler.tables.values.periods import NO_PERIOD, period_hint

_LEAD = re.compile(r"(\s*)(\.+(?=[^\W\d])|[-–•·] ?(?=[^\W\d]))?")
_CODE = re.compile(r"[A-Z]{0,3}\.?\d[\w.]*|[A-Z]")
_COLUMN_STEP = 100  # a label further right is deeper than any indentation


@dataclass
class Entry:
    """A row of the body."""

    row: int
    has_data: bool
    labels: list[Label]  # the row's own, left to right
    inherited: list[Label]  # from cells further left that are merged down, or left blank below
    level: int = 0  # from its column and indentation
    emphasis: int = 0
    code: str = ""
    after_gap: bool = False
    is_band: bool = False  # a heading across the figures, or centred: it outranks indentation
    parents: list[Entry] = field(default_factory=list)
    holds_same_level: bool = False  # its first child is indented no further than itself

    @property
    def path(self) -> list[Label]:
        above = [label for parent in self.parents for label in (*parent.inherited, *parent.labels)]
        labels = [*above, *self.inherited, *self.labels]
        return [
            each for each in labels if not (each.aggregate and words.is_bare_of_which(each.text))
        ]

    @property
    def aggregate(self) -> str | None:
        return next((label.aggregate for label in self.labels if label.aggregate), None)


class _Stub:
    """The label columns that stand together on the left of some figures."""

    def __init__(self, layout: Layout, columns: list[int], context: Context) -> None:
        self.layout, self.columns, self.context = layout, columns, context
        self._known: dict[int, Label] = {}
        body = layout.cells[layout.depth :][layout.has_data[layout.depth :]]
        texts = {
            col: [layout.text(c) for c in np.unique(body[:, col]).tolist() if c >= 0]
            for col in columns
        }
        self._hints = {col: period_hint(texts[col]) for col in columns}
        self._coded = {col: self._is_coded(texts[col]) for col in columns}
        self._undated = {col for col in columns if self._has_false_years(texts[col])}
        self.grouping = self._grouping_columns(body >= 0)

    @staticmethod
    def _is_coded(texts: list[str]) -> bool:
        return sum(bool(_CODE.fullmatch(text)) for text in texts) > 0.7 * len(texts)

    @staticmethod
    def _has_false_years(texts: list[str]) -> bool:
        """Among the codes 1811, 2011 and 3312, none is a year."""
        numbers = [found[0] for text in texts if (found := re.match(r"\d{3,}", text))]
        return (
            sum(not re.fullmatch(r"(1[789]|20)\d\d", each) for each in numbers) > len(numbers) / 4
        )

    def _grouping_columns(self, filled: np.ndarray) -> set[int]:
        """Return the columns whose label stands for the blank cells below it too."""
        own = self.layout.own[self.layout.depth :][self.layout.has_data[self.layout.depth :]] >= 0
        found = set()
        for at, col in enumerate(self.columns[:-1]):
            further = filled[:, self.columns[at + 1 :]].any(1)
            blank = (~own[:, col] & further).sum()
            staircase = blank and not (own[:, col] & further).any()
            is_code = self._coded[col] and col in self._undated
            if staircase or (blank >= 0.3 * len(own) and not is_code):
                found.add(col)
            elif not self._coded[col] and own[:, col].mean() > 0.9:
                break  # each row has its name: blanks further right are only blanks
        return found

    def label(self, cell: int, col: int) -> Label:
        if cell not in self._known:
            sheet = self.layout.sheet
            date = sheet.grid.dates.get(sheet.position(cell))
            label = read_label(sheet.text(cell), self.context, self._hints.get(col, ""), date)
            if col in self._undated and label.text[:1].isdigit():
                label = label._replace(period=NO_PERIOD, only_period=False)
            self._known[cell] = label
        return self._known[cell]

    def entries(self, bands: dict[int, int], headers: set[int]) -> list[Entry]:
        layout, found = self.layout, []
        lines = layout.sheet.rows[layout.area.top : layout.area.bottom + 1].tolist()
        spread, starts = (each[:, self.columns].tolist() for each in (layout.cells, layout.own))
        carried: dict[int, Label] = {}
        corner = {
            self.label(cell, -1).text
            for line in spread[: layout.depth]
            for cell in line
            if cell >= 0
        }
        for row in range(layout.depth, layout.area.height):
            entry = Entry(
                row, bool(layout.has_data[row]), [], [], after_gap=lines[row] > lines[row - 1] + 1
            )
            if row in bands:
                cells = dict.fromkeys(cell for cell in (*starts[row], bands[row]) if cell >= 0)
                entry.labels, entry.is_band = [self.label(cell, -1) for cell in cells], True
                entry.emphasis = _emphasis(layout, bands[row])
                carried = {}
            else:
                self._fill(entry, spread[row], starts[row], carried)
            # The corner of a repeated header opens no section.
            if row in headers and entry.labels and entry.labels[-1].text in corner:
                continue
            if entry.has_data or entry.labels:
                found.append(entry)
        return found

    def _fill(
        self, entry: Entry, cells: list[int], starts: list[int], carried: dict[int, Label]
    ) -> None:
        named = None
        last = max((at for at, cell in enumerate(cells) if cell >= 0), default=-1)
        for at, (col, cell) in enumerate(zip(self.columns[: last + 1], cells, strict=False)):
            if cell < 0:
                if col in carried and not entry.labels:
                    entry.inherited.append(carried[col])
                continue
            if at and cell == cells[at - 1]:
                carried.pop(col, None)
                continue
            label = self.label(cell, col)
            is_group = col in self.grouping and any(each not in (-1, cell) for each in cells[at:])
            (
                entry.inherited if is_group or (starts[at] < 0 and at < last) else entry.labels
            ).append(label)
            if starts[at] >= 0 and col in self.grouping:
                for further in self.columns[at:]:
                    carried.pop(further, None)
                if is_group:
                    carried[col] = label
            if self._coded[col] and not entry.code and not label.only_period and at < last:
                entry.code = label.text
            elif named is None and not is_group and (starts[at] >= 0 or at == last):
                named = at, cell
        if named:
            at, cell = named
            steps = sum(col in self.grouping for col in self.columns[:at]) - len(entry.inherited)
            entry.level = max(steps, 0) * _COLUMN_STEP + _indentation(self.layout, cell)
            entry.emphasis = _emphasis(self.layout, cell)
            centred = self.layout.sheet.style(cell).align in ("center", "across")
            entry.is_band = centred and not entry.has_data and not entry.inherited


def _indentation(layout: Layout, cell: int) -> int:
    """In spaces."""
    style, lead = layout.sheet.style(cell), _LEAD.match(layout.sheet.text(cell))
    if style.align in ("center", "across") or not lead:
        return 0
    spaces = len(lead[1].rpartition("\n")[2].expandtabs(4).replace("\u3000", "  "))
    typed = spaces + 2 * len((lead[2] or "").strip())
    return min(typed + (2 * style.indent if style.align != "right" else 2), _COLUMN_STEP - 1)


def _emphasis(layout: Layout, cell: int) -> int:
    style, text = layout.sheet.style(cell), layout.sheet.text(cell)
    capitals = text.isupper() and len(text.strip()) > 5
    return 4 * style.bold + capitals + style.underline - style.italic


def row_entries(
    layout: Layout, columns: list[int], bands: dict[int, int], headers: set[int], context: Context
) -> list[Entry]:
    """Return the rows that hold data, each with its parents. *bands* maps a row to its heading."""
    entries = _Stub(layout, columns, context).entries(bands, headers)
    _drop_stray_spaces(entries)
    entries = _without_empty_records(entries)
    _Outline(entries).nest()
    _carry_years(entries)
    return [entry for entry in entries if entry.has_data]


def _drop_stray_spaces(entries: list[Entry]) -> None:
    levels = Counter(entry.level for entry in entries)
    for entry in entries:
        if levels[entry.level] <= max(1, levels[entry.level - 1] // 10) and levels[entry.level - 1]:
            entry.level -= 1
    # Figures are often padded on the left, to line up: " 5-9" above "10-14".
    counted = [
        entry
        for entry in entries
        if entry.labels and entry.labels[0].text[:1].isdigit() and entry.has_data
    ]
    if counted and all(len(entry.labels[0].text) < 16 and not entry.code for entry in counted):
        usual = Counter(entry.level for entry in counted).most_common(1)[0][0]
        for entry in counted:
            entry.level = usual if abs(entry.level - usual) <= 2 else entry.level


def _without_empty_records(entries: list[Entry]) -> list[Entry]:
    """A row with no figures opens a section only if something sets it apart from the records."""
    records = [entry for entry in entries if entry.has_data and entry.labels]
    names = Counter(entry.labels[0].text for entry in records)
    recurring = sum(count > 1 for count in names.values()) > len(names) / 4
    looks = Counter((entry.level, entry.emphasis) for entry in records)
    widths = Counter(len(entry.labels) for entry in records)
    spaced = sum(entry.after_gap for entry in records) > len(records) / 2
    opens = (
        bool(entries)
        and not entries[0].has_data
        and all(a.has_data or b.has_data for a, b in zip(entries[1:], entries[2:], strict=False))
        and entries[-1].has_data
    )
    kept: list[Entry] = []
    for entry in reversed(entries):
        if not entry.has_data and not entry.is_band:
            after, label = kept[-1] if kept else None, entry.labels[0]
            if after is None or (label.text in names and after.level <= entry.level):
                continue
            unlike = (entry.level, entry.emphasis) not in looks or len(entry.labels) not in widths
            above = after.has_data and (
                after.level > entry.level or after.emphasis < entry.emphasis
            )
            worded = label.text.endswith(":") or label.unit or label.aggregate == "of which"
            dated = label.only_period and not (after.labels and after.labels[0].period.year)
            lone = len(entry.labels) == 1 and (
                recurring or opens or (entry.after_gap and not spaced)
            )
            if not (
                unlike
                or above
                or (worded and len(entry.labels) == 1)
                or dated
                or lone
                or _extends(after, entry)
            ):
                continue
        kept.append(entry)
    return kept[::-1]


def _extends(child: Entry, parent: Entry) -> bool:
    return bool(parent.code) and child.code != parent.code and child.code.startswith(parent.code)


class _Outline:
    """Walk down the rows, keeping the stack of those that are still open."""

    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        pairs = [
            (a, b) for a, b in zip(entries, entries[1:], strict=False) if a.has_data and b.has_data
        ]
        # Bold rows head groups if the table starts with one; otherwise they close them, as totals.
        first = next((entry for entry in entries if entry.has_data), None)
        heads = [a for a, b in pairs if a.level == b.level and a.emphasis >= b.emphasis + 3]
        self._bold_heads = bool(
            first and first.emphasis >= 3 and any(not e.aggregate for e in heads)
        )
        self._bold_heads &= len(heads) > 1 or (bool(heads) and entries[-1].emphasis >= 3)
        # 1, 2 … 10, 11 count rows; only where children follow their parent do codes nest.
        counting = all(
            b.code.isdigit() and a.code.isdigit() and int(b.code) - int(a.code) == 1
            for a, b in pairs[:5]
        )
        self._codes_nest = (
            not counting
            and sum(_extends(b, a) for a, b in zip(entries, entries[1:], strict=False)) > 1
        )

    def nest(self) -> None:
        stack: list[Entry] = []
        for at, entry in enumerate(self._entries):
            before = self._entries[at - 1] if at else None
            if (
                before
                and not before.has_data
                and stack
                and stack[-1] is before
                and not self._outranks(entry, before)
            ):
                before.holds_same_level = entry.level <= before.level
            else:
                self._close(stack, entry, at)
            entry.parents = list(stack)
            if entry.labels and len(stack) < 12:
                stack.append(entry)

    @staticmethod
    def _outranks(entry: Entry, section: Entry) -> bool:
        if entry.has_data or section.is_band:
            return False
        return entry.is_band or (entry.level, -entry.emphasis) < (section.level, -section.emphasis)

    def _close(self, stack: list[Entry], entry: Entry, at: int) -> None:
        if not entry.has_data:
            # A run of n like headings replaces the last n that are open.
            run = [e for e in self._entries[at : at + 3] if not e.has_data]
            count = next(
                (n for n, e in enumerate(self._entries[at : at + 3]) if not _alike(e, entry)),
                len(run),
            )
            peers = [n for n, each in enumerate(stack) if _alike(each, entry)]
            if peers:
                del stack[peers[max(0, len(peers) - count)] :]
                return
        while stack and not self._holds(stack[-1], entry):
            stack.pop()

    def _holds(self, parent: Entry, entry: Entry) -> bool:
        if parent.is_band or entry.is_band:
            return parent.is_band and (not entry.is_band or parent.emphasis > entry.emphasis)
        if parent.inherited and parent.inherited != entry.inherited[: len(parent.inherited)]:
            return False
        if self._codes_nest and parent.code and entry.code:
            if _extends(entry, parent) or (
                parent.has_data
                and parent.level >= entry.level
                and parent.code[0].isdigit() == entry.code[0].isdigit()
            ):
                return _extends(entry, parent)
        if not parent.has_data:
            return self._section_holds(parent, entry)
        if entry.level != parent.level:
            closing = (
                parent.aggregate == "total"
                and parent is not self._entries[0]
                and not entry.has_data
            )
            return entry.level > parent.level and not closing
        if entry.aggregate == "of which":
            return parent.aggregate != "of which"
        return (
            self._bold_heads
            and parent.emphasis >= entry.emphasis + 3
            and (entry.has_data or not entry.after_gap)
        )

    @staticmethod
    def _section_holds(section: Entry, entry: Entry) -> bool:
        if not entry.has_data:
            return (entry.level, -entry.emphasis) > (section.level, -section.emphasis)
        if section.holds_same_level:
            return not (section.aggregate == "of which" and entry.level < section.level)
        closes_it = (
            entry.aggregate == "total" and entry.level == section.level and not entry.after_gap
        )
        return entry.level > section.level or (closes_it and entry.emphasis < section.emphasis)


def _alike(a: Entry, b: Entry) -> bool:
    if a.has_data or b.has_data or a.is_band != b.is_band or a.emphasis != b.emphasis:
        return False
    if (
        bool(
            a.labels[0].unit
            and a.labels[0].unit.text in a.labels[0].text[: len(a.labels[0].unit.text) + 5]
        )
        != bool(
            b.labels[0].unit
            and b.labels[0].unit.text in b.labels[0].text[: len(b.labels[0].unit.text) + 5]
        )
        and a.is_band
    ):
        return False
    return (
        (a.is_band or a.level == b.level)
        and len(a.code) == len(b.code)
        and a.inherited == b.inherited
    )


def _carry_years(entries: list[Entry]) -> None:
    """In ``2022 Dec``, ``2023 Jan``, ``Feb``, February is of 2023."""
    year = ""
    for entry in entries:
        dated = [label for label in entry.path if label.only_period]
        years = [label.period.year for label in dated if label.period.year]
        if years:
            year = years[-1]
        elif dated and year:
            entry.inherited = [
                *entry.inherited,
                Label(year, period=NO_PERIOD._replace(year=year), only_period=True),
            ]
