"""Tell which table of a document each correction is about, and read those tables as it says."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.formats.content import Content, DelimitedText
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.ranges import Range
from warehouse_crawler.tables.corrections import editions
from warehouse_crawler.tables.corrections.amending import amended
from warehouse_crawler.tables.corrections.cells import Cells
from warehouse_crawler.tables.corrections.model import STATED, Correction, Statement
from warehouse_crawler.tables.corrections.text import parse
from warehouse_crawler.tables.found import Found
from warehouse_crawler.tables.locating.relations import located
from warehouse_crawler.tables.structure.plan import Plan

Read = Callable[[Sequence[Plan]], Iterable[Found | Extracted | Problem]]
_ADVICE = "Look at this edition's figures, and use `warehouse correct` on one of them."


@dataclass
class Reviewed:
    """A table with the cells that it stands in, and with its correction as it reads there."""

    found: Found | Extracted
    document: Document
    cells: Cells
    area: Range
    sheet: str | None
    correction: Correction | None = None
    doubt: str | None = None

    @property
    def name(self) -> str | None:
        return self.correction.name if self.correction else None

    def record(self, cells: bool) -> dict[str, Any]:
        assert not isinstance(self.found, Extracted)
        return self.found.record(cells)

    def extracted(self, name: str, **where: Any) -> Extracted:
        found = self.found
        found = found if isinstance(found, Extracted) else found.extracted(name, **where)
        if self.correction and self.correction.not_a_table:
            return Extracted(replace(found.relation, findings=()), ())
        # If the whole table is said to be of one area, the places in its labels are dimensions.
        stated = self.correction.figures if self.correction else ()
        if not any(each.area and not each.scope for each in stated):
            found = located(found, self.document)
        if self.correction or self.doubt:
            return amended(found, self.correction, self.cells, self.doubt)
        return found


@dataclass(frozen=True)
class _Placed:
    correction: Correction  # in the positions of this edition
    lost: Sequence[Statement]
    area: Range

    @property
    def plan(self) -> Plan:
        labels = self.correction.label_columns
        columns = None if labels is None else frozenset(labels)
        return Plan(self.area, self.correction.header_rows, columns)


class Corrector:
    """Applies a document's corrections as it is read, and then tells which found no table."""

    def __init__(self, document: Document) -> None:
        self._document = document
        with document.open() as stream:
            self._sha256 = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        given = (parse(*each) for each in document.corrections)
        meant = (c for c in given if not document.sheet or self._names(c, "sheet", document.sheet))
        # Of two for one table, the first holds: that of this edition, or else the latest.
        self._corrections = sorted(meant, key=lambda c: (self._is_own(c), c.saved_at), reverse=True)
        self._alike_seen: Counter[tuple[str | None, ...]] = Counter()
        self._settled: set[str] = set()  # applied, or overruled by another correction

    def _is_own(self, correction: Correction) -> bool:
        return correction.table.sha256 == self._sha256

    def _names(self, correction: Correction, key: str, name: str | None) -> bool:
        """Whether a correction is for this sheet or member. Its date changes between editions."""
        known = getattr(correction.table, key)
        return bool(known == name) if self._is_own(correction) else editions.is_alike(known, name)

    def tables(
        self, content: Content, member: str | None, read: Read
    ) -> Iterator[Reviewed | Problem]:
        """Yield what *read* gives for some content, under the plans of its corrections."""
        if isinstance(content, Grid | DelimitedText):
            yield from self._corrected(Cells(content), member, read(()), read)
            return
        for found in read(()):
            if isinstance(found, Extracted):
                yield from self._corrected(Cells(found.relation), member, [found], None)
            elif isinstance(found, Problem):
                yield found

    def _corrected(
        self,
        cells: Cells,
        member: str | None,
        found: Iterable[Found | Extracted | Problem],
        read: Read | None,
    ) -> Iterator[Reviewed | Problem]:
        meant = [
            each
            for each in self._corrections
            if self._names(each, "member", member) and self._names(each, "sheet", cells.sheet)
        ]
        tables, placed = _reviewed(found, self._document, cells), list[_Placed]()
        for correction in meant:
            if here := self._carried(correction, cells, member):
                area = _area_of(here[0], tables)
                if any(area.overlaps(other.area) for other in placed):
                    self._settled.add(correction.name)
                else:
                    placed.append(_Placed(*here, area))
        if read and (plans := [each.plan for each in placed if each.correction.lays_out]):
            tables = _reviewed(read(plans), self._document, cells)
        found_here = {each.correction.name for each in placed}
        unplaced = [c for c in meant if c.name not in found_here and cells.is_at(c.table.place)]
        for table in tables:
            if isinstance(table, Reviewed):
                own = next((each for each in placed if each.area.overlaps(table.area)), None)
                former = [c.name for c in unplaced if editions.stood_at(c.table, table.area)]
                if own:
                    self._settled.update([own.correction.name, *former])
                    yield from _assign(table, own)
                elif stale := [name for name in former if name not in self._settled]:
                    table.doubt = f"correction {stale[0]} of another edition does not fit this one"
            yield table

    def _carried(
        self, correction: Correction, cells: Cells, member: str | None
    ) -> tuple[Correction, Sequence[Statement]] | None:
        if self._is_own(correction):
            return (correction, ()) if cells.is_at(correction.table.place) else None
        for header in editions.matches(correction.table, cells):
            self._alike_seen[key := (correction.name, member, cells.sheet)] += 1
            if self._alike_seen[key] == correction.table.alike_before + 1:
                return editions.carried(correction, cells, header)
        return None

    def problems(self) -> Iterator[Problem]:
        """Call this last, to tell of the corrections that found no table."""
        for each in self._corrections:
            if each.name not in self._settled:
                cause = (
                    f"there is no table at {each.table.cells}"
                    if self._is_own(each)
                    else "this edition's table has another title, header or end"
                )
                message = f"correction {each.name} ({each}) does not apply: {cause}. {_ADVICE}"
                yield Problem("correction", message)


def _assign(table: Reviewed, placed: _Placed) -> Iterator[Problem]:
    """Give a table its correction, and a doubt for what of that holds for another edition only."""
    correction = placed.correction
    table.correction = correction if str(correction) else None
    for lost in () if correction.not_a_table else placed.lost:
        aspect = next(key for key in STATED if getattr(lost, key))
        said = f"correction {correction.name} gives {lost} to another edition"
        table.doubt = "; ".join(filter(None, [table.doubt, f"{aspect}: {said}"]))
        why = "a period is never carried over" if aspect == "period" else "these have other labels"
        yield Problem("correction", f"{said}, and {why}. {_ADVICE}")


def _reviewed(
    found: Iterable[Found | Extracted | Problem], document: Document, cells: Cells
) -> list[Reviewed | Problem]:
    def reviewed(table: Found | Extracted) -> Reviewed:
        if isinstance(table, Extracted):
            return Reviewed(
                table, document, cells, cells.grid.used or Range(0, 0, 0, 0), cells.sheet
            )
        return Reviewed(
            table, document, cells, Range.parse(table.record(False)["range"]), table.sheet
        )

    return [each if isinstance(each, Problem) else reviewed(each) for each in found]


def _area_of(correction: Correction, tables: Sequence[Reviewed | Problem]) -> Range:
    """Return the range that was given, or else that of the table found at the header."""
    known = correction.table.cells
    header = known._replace(bottom=known.top + correction.table.header_height)
    areas = (each.area for each in tables if isinstance(each, Reviewed))
    return correction.range or next(filter(header.overlaps, areas), known)
