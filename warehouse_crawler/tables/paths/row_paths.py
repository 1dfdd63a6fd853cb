"""Read the labels of each row, with all that tells its rank: column, indentation, emphasis."""

from __future__ import annotations

import re
from itertools import pairwise, product

import numpy as np

from warehouse_crawler.language.dimensions import is_time_caption
from warehouse_crawler.language.notes import NOTE, SOURCE, opens_as
from warehouse_crawler.language.periods import NO_PERIOD, is_year, period_hint
from warehouse_crawler.language.words import plain
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.labels import Label, read_label
from warehouse_crawler.tables.paths.column_paths import KEYED_ROWS
from warehouse_crawler.tables.paths.entries import BOLD, COLUMN_STEP, Entry
from warehouse_crawler.tables.paths.groups import Groups
from warehouse_crawler.tables.paths.wrapping import joined, unwrapped
from warehouse_crawler.tables.structure.layout import Layout
from warehouse_crawler.tables.structure.sheet import Cells

_LONGEST_SECTION = 60  # characters; "Source of income" and "Notes and coins" are shorter
_FULL = 0.9  # of the rows; a column this full names each of them
_LONGEST_ACRONYM = 5  # letters; a longer word in capitals is emphasised
_MOSTLY_CODES = 0.7  # of a column's labels
_GROUPED = 0.3  # of the rows; so many blanks mean that a label stands for those below it
_LEAD = re.compile(r"(\s*)([.…]+\s*(?=[^\W\d])|[-–•·] ?(?=[^\W\d]))?")
_NUMBERED = re.compile(r"(\d\d?(?:\.(?:\d\d?|[A-Za-z]))*|[A-Z](?:\.\d\d?)*)\.?\s+[^\W\da-z]")
_CODE = re.compile(r"[A-Z]{0,3}\.?\d[\w.]{0,20}|[A-Z]")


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
        self._names = _column_names(layout, columns)
        self._hints = {col: period_hint(texts[col]) for col in columns}
        self._coded = {col: self._is_coded(texts[col]) for col in columns}
        for col, beside in pairwise(columns):
            # Short keys of any shape are codes, if it is the names beside them that are indented.
            if len(set(texts[col])) == len(body) and not any(" " in text for text in texts[col]):
                self._coded[col] |= self._is_indented(body[:, beside]) > self._is_indented(
                    body[:, col]
                )
        self._numbered = {
            col: any("." in text[:3] and _number_of(text).count(".") > 1 for text in texts[col])
            for col in columns
        }
        self._recurring = {col for col in columns if len(set(texts[col])) <= len(body) / 2}
        self._undated = {col for col in columns if self._has_false_years(texts[col])}
        self.grouping = self._grouping_columns(body >= 0)

    def _is_indented(self, cells: Cells) -> bool:
        return len({_indentation(self.layout, cell) for cell in cells.tolist() if cell >= 0}) > 1

    @staticmethod
    def _is_coded(texts: list[str]) -> bool:
        return sum(bool(_CODE.fullmatch(text)) for text in texts) > _MOSTLY_CODES * len(texts)

    @staticmethod
    def _has_false_years(texts: list[str]) -> bool:
        """Among the codes 1811, 2011 and 3312, none is a year."""
        numbers = [found[0] for text in texts if (found := re.match(r"\d{3,}", text))]
        return sum(not is_year(each) for each in numbers) > len(numbers) / 4

    def _grouping_columns(self, filled: np.ndarray) -> set[int]:
        """Return the columns whose label stands for the blank cells below it too."""
        own = self.layout.own[self.layout.depth :][self.layout.has_data[self.layout.depth :]] >= 0
        found = set()
        for at, col in enumerate(self.columns[:-1]):
            further = np.asarray(filled[:, self.columns[at + 1 :]].any(1))
            blank = (~own[:, col] & further).sum()
            staircase = blank and not (own[:, col] & further).any()
            # Codes and ranks are left blank for the rows that have none.
            alone = (own[:-1, col] & own[1:, col] & further[:-1]).sum()
            is_code = (self._coded[col] and col in self._undated) or alone > _FULL * own[
                :, col
            ].sum()
            recur = self.columns[at + 1] in self._recurring and not self._coded[col]
            if staircase or (blank >= _GROUPED * len(own) and not is_code) or (recur and blank > 1):
                found.add(col)
            elif not self._coded[col] and own[:, col].mean() > _FULL:
                break  # each row has its name: blanks further right are only blanks
        return found

    def label(self, cell: int, col: int) -> Label:
        if cell not in self._known:
            sheet = self.layout.sheet
            date = sheet.grid.dates.get(sheet.position(cell))
            label = read_label(sheet.text(cell), self.context, self._hints.get(col, ""), date)
            if col in self._undated and label.text[:1].isdigit():
                label = label._replace(period=NO_PERIOD, only_period=False)
            if self.context.language.equals("labels.parts", plain(label.text).rstrip(" :")):
                label = Label("", aggregate="of which")
            self._known[cell] = label._replace(line=col, name=self._names.get(col, ""))
        return self._known[cell]

    def entries(self, bands: dict[int, int], headers: set[int]) -> list[Entry]:
        layout, found = self.layout, []
        lines = layout.sheet.rows[layout.area.top : layout.area.bottom + 1].tolist()
        spread, starts = (each[:, self.columns].tolist() for each in (layout.cells, layout.own))
        doubts = {
            col: self._move_names_up(at, spread, starts)
            for at, col in enumerate(self.columns)
            if col in self.grouping
        }
        carried: dict[int, Label] = {}
        corner = {
            self.label(cell, -1).text
            for line in spread[: layout.depth]
            for cell in line
            if cell >= 0
        }
        for row in range(layout.depth, layout.area.height):
            entry = Entry(row, bool(layout.has_data[row]), lines[row] > lines[row - 1] + 1)
            if row in bands:
                cells = dict.fromkeys(cell for cell in (*starts[row], bands[row]) if cell >= 0)
                entry.labels, entry.is_band = [self.label(cell, -1) for cell in cells], True
                entry.emphasis = _emphasis(layout, bands[row])
                carried = {}
            else:
                self._fill(entry, spread[row], starts[row], carried)
                entry.doubt = next(
                    filter(None, (doubts.get(c.line) for c in entry.inherited)), None
                )
            # The corner of a repeated header opens no section, nor does "Week ended" beside dates.
            if row in headers and entry.labels:
                text = entry.labels[-1].text
                if text in corner or is_time_caption(text, self.context.language):
                    continue
            if entry.has_data or (entry.labels and not self._is_note(entry.name)):
                found.append(entry)
        return found

    def _is_note(self, text: str) -> bool:
        """A note between two rows opens no section."""
        return len(text) > _LONGEST_SECTION and opens_as(
            f"{NOTE}|{SOURCE}", text, self.context.language
        )

    def _move_names_up(self, at: int, *matrices: list[list[int]]) -> str | None:
        """Put each group's whole name in its first row. Return a doubt if that cannot be done."""
        col = self.columns[at]
        groups = Groups(self.layout, col, self.columns[at + 1 :])
        for rows, cells in (found := groups.found()):
            for matrix, row in product(matrices, rows):
                matrix[row][at] = cells[0] if row == rows[0] else -1
            if len(cells) > 1:
                self._known[cells[0]] = joined([self.label(c, col) for c in cells], self.context)
        if not found:
            self._known |= {cell: Label("", line=col) for cell in groups.loose_letters()}
        return None if found else groups.doubt()

    def _fill(
        self, entry: Entry, cells: list[int], starts: list[int], carried: dict[int, Label]
    ) -> None:
        named = None
        last = max((at for at, cell in enumerate(cells) if cell >= 0), default=-1)
        for at, (col, cell) in enumerate(zip(self.columns[: last + 1], cells, strict=False)):
            if cell < 0:
                if col in carried and not entry.labels:
                    entry.inherited.append(carried[col])
                    entry.carried.append(carried[col])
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
            entry.cases = [
                each
                for each in entry.labels
                if (each.line > self.columns[at] and each.line in self._recurring)
                or (each.text == entry.code and each.text.isdecimal())
            ]
            if not entry.code and self._numbered[self.columns[at]]:
                entry.code = _number_of(self.layout.text(cell))
            steps = sum(col in self.grouping for col in self.columns[:at]) - len(entry.inherited)
            entry.level = max(steps, 0) * COLUMN_STEP + _indentation(self.layout, cell)
            entry.emphasis = _emphasis(self.layout, cell)
            centred = self.layout.sheet.style(cell).align in ("center", "across")
            entry.is_band = centred and not entry.has_data and not entry.inherited


def _column_names(layout: Layout, columns: list[int]) -> dict[int, str]:
    """Name each column by its nearest heading, or by all its lines where that says too little."""
    names = {col: layout.heading(col) for col in columns}
    nearest = list(names.values())
    for col, name in names.items():
        cells = layout.cells[: layout.depth, col].tolist()
        whole = " ".join(dict.fromkeys(layout.text(cell) for cell in cells if cell >= 0))
        goes_on = name[:1].islower() and " " in name and whole[0].isupper()
        if len(name) == 1 or nearest.count(name) > 1 or goes_on:
            names[col] = whole
        # In a header of keys and values, "Release date" names its row and not the labels below.
        is_keyed = len(set(cells) - {-1}) >= KEYED_ROWS
        if is_keyed and layout.sheet.language.has("periods.other", plain(name)):
            names[col] = ""
    return names


def _number_of(text: str) -> str:
    """Return ``1.2.`` for "1.2 Forestry", so that a child's number starts with its parent's."""
    return f"{found[1]}." if (found := _NUMBERED.match(text)) else ""


def _indentation(layout: Layout, cell: int) -> int:
    """In spaces."""
    style, lead = layout.sheet.style(cell), _LEAD.match(layout.sheet.text(cell))
    if style.align in ("center", "across") or not lead:
        return 0
    spaces = len(lead[1].rpartition("\n")[2].expandtabs(4).replace("\u3000", "  "))
    sign = lead[2] or ""  # a first dot may only keep the spaces after it from being trimmed
    typed = spaces + 2 * len(sign.strip()) + (sign.count(" ") if sign[:1] == "." else 0)
    return min(typed + (2 * style.indent if style.align != "right" else 1), COLUMN_STEP - 1)


def _emphasis(layout: Layout, cell: int) -> int:
    style, text = layout.sheet.style(cell), layout.sheet.text(cell)
    capitals = text.isupper() and len(text.strip()) > _LONGEST_ACRONYM
    return BOLD * style.bold + capitals + style.underline - style.italic


def row_entries(
    layout: Layout, columns: list[int], bands: dict[int, int], headers: set[int], context: Context
) -> list[Entry]:
    """Return the rows of the body, not yet nested. *bands* maps a row to its heading."""
    return unwrapped(_Stub(layout, columns, context).entries(bands, headers), context)
