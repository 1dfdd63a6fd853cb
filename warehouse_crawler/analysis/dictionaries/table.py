"""A table as the matching sees it, and those of its columns that may hold codes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from warehouse_crawler.analysis.dictionaries import codes, names
from warehouse_crawler.analysis.dictionaries.locations import Location
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language.periods import YEAR

Cells = Sequence[str | None]
NAMES = "*"  # stands for a table's column names, as a column of codes
SAMPLE = 200  # rows that are enough to tell what a column holds
MIN_PACKED = 0.9  # of its cells must have the header's separators, for a column to be split
_SEPARATORS = (" / ", ",", ";", "|")
_NAMES_PERIOD = re.compile(rf"\D{{0,2}}{YEAR}\b.{{0,12}}")
_CROSS_FIELDS = 3  # a cross table has at least a row path, a column path and a value


@dataclass(frozen=True, eq=False)
class Table:
    """A relation with the texts of its cells, and where it was published."""

    location: Location
    relation: Relation
    cells: Sequence[Cells]  # by field: all the rows if ``whole``, or else the first
    whole: bool = True
    distinct: Mapping[int, Sequence[str]] = field(default_factory=dict)  # unless ``whole``
    source: Mapping[str, Any] = field(default_factory=dict)
    reread: bool = False  # taken from the archived file, and not from a stored relation

    @cached_property
    def measured(self) -> frozenset[int]:
        return frozenset(measure.field for measure in self.relation.measures)

    @property
    def measured_share(self) -> float:
        return len(self.measured) / len(self.relation.fields)

    def texts(self, at: int) -> Sequence[str]:
        if at in self.distinct:
            return self.distinct[at]
        return [text for text in dict.fromkeys(self.cells[at]) if text]

    def noted(self, prefix: str) -> str | None:
        """Return what follows *prefix* in the note that starts with it."""
        notes = (note["text"] for note in self.relation.notes)
        return next((text.removeprefix(prefix) for text in notes if text.startswith(prefix)), None)


@dataclass(frozen=True, eq=False)
class Column:
    """The distinct texts of a column, or of one part of a packed column, that may be codes."""

    name: str
    field: int | None  # None for the names of a flat table's fields
    codes: Sequence[str]
    measured: bool = False  # the extractor took it for amounts
    separator: str = ""
    component: int = 0

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        return codes.by_form(self.codes)

    @cached_property
    def subject(self) -> names.Words:
        return names.subject_of(self.name)

    @cached_property
    def fillers(self) -> set[str]:
        return set(filter(codes.is_filler, self.codes))

    def code_in(self, text: str | None) -> str | None:
        if text is None or not self.separator:
            return text
        pieces = text.split(self.separator)
        return pieces[self.component].strip(" ") if self.component < len(pieces) else None


def sample_of(cells: Cells) -> list[str]:
    return [text for text in dict.fromkeys(cells[:SAMPLE]) if text][:40]


def may_hold_codes(header: str, texts: Collection[str]) -> bool:
    """Judge from a sample. Amounts that are whole numbers pass: only a list can tell."""
    if _NAMES_PERIOD.fullmatch(header):
        return False
    if _separator(header, texts) or any(names.says("code", w) for w in names.words_of(header)):
        return True
    return not texts or (codes.look_like_codes(texts) and not codes.are_fractions(texts))


def columns_of(table: Table, named: Collection[str] = ()) -> list[Column]:
    """List the columns that may hold codes, and those *named*, whatever they look like."""
    relation = table.relation
    if relation.kind == "cross":
        return list(_of_cross_table(table, named))
    coded_names = [name for name in relation.fields if not _NAMES_PERIOD.fullmatch(name)]
    found = [Column(NAMES, None, coded_names)]
    for at, header in enumerate(relation.fields):
        if f"{header} label" not in relation.fields or header in named:
            found += _of_field(table, at, header, named)
    return found


def _of_field(table: Table, at: int, header: str, named: Collection[str]) -> Iterator[Column]:
    sample = sample_of(table.cells[at])
    if header not in named and not may_hold_codes(header, sample):
        return
    if at in table.measured and header not in named and codes.are_amounts(sample):
        return
    if not table.whole and at not in table.distinct and header not in named:
        return
    if not (texts := table.texts(at)):
        return
    if not (separator := _separator(header, sample)):
        yield Column(header, at, texts, at in table.measured)
        return
    for number, name in enumerate(header.split(separator)):
        # In `unit,geo\time`, what follows the backslash names the other axis.
        packed = Column(name.partition("\\")[0].strip(), at, (), False, separator, number)
        found = list(dict.fromkeys(filter(None, map(packed.code_in, texts))))
        if packed.name in named or codes.look_like_codes(found[:SAMPLE]):
            yield Column(packed.name, at, found, False, separator, number)


def _separator(header: str, texts: Collection[str]) -> str:
    """Find the sign that packs several columns in one, in its header as in its cells."""
    for sign in _SEPARATORS:
        if (count := header.count(sign)) and texts:
            packed = [t for t in texts if t.count(sign) == count and not codes.is_number(t)]
            if len(packed) >= MIN_PACKED * len(texts):
                return sign
    return ""


def _of_cross_table(table: Table, named: Collection[str]) -> Iterator[Column]:
    """The first two fields are the row and column paths. A text in both is left alone."""
    if len(table.relation.fields) < _CROSS_FIELDS:
        return
    steps = [{step for text in table.texts(at) for step in text.split(" / ")} for at in (0, 1)]
    for column in _of_field(table, 0, table.relation.fields[0], named):
        if own := [code for code in column.codes if code not in steps[1]]:
            yield Column(column.name, 0, own, False, column.separator, column.component)
    paths = [text.split(" / ") for text in table.texts(1)]
    levels = [
        list(dict.fromkeys(path[depth] for path in paths if depth < len(path)))
        for depth in range(max(map(len, paths), default=0))
    ]
    coded = [
        Column(NAMES, 1, heads, False, " / " if len(levels) > 1 else "", depth)
        for depth, level in enumerate(levels)
        if codes.look_like_codes(
            heads := [t for t in level if t not in steps[0] and not _NAMES_PERIOD.fullmatch(t)]
        )
    ]
    if coded:
        yield max(coded, key=lambda column: len(column.codes))
