"""Make a correction from what a person says of one table, and show what it would change."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from warehouse_crawler.core import unfold
from warehouse_crawler.core.documents import name_in
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.core.text import fold
from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.tables.corrections import editions
from warehouse_crawler.tables.corrections.amending import chosen
from warehouse_crawler.tables.corrections.applying import Reviewed
from warehouse_crawler.tables.corrections.cells import Cells
from warehouse_crawler.tables.corrections.model import Anchor, Correction, InvalidError, Statement

COMPARED = 20_000  # figures at the head of a table, which are held in memory as records
_LAYOUT = ("range", "header_rows", "label_columns", "decimal")
_NAME_LENGTH = 30  # characters of the file's name
_SHOWN_ROWS, _SHOWN_COLUMNS, _MARGIN = 12, 12, 3  # of the cells at a table's top left corner


@dataclass(frozen=True)
class Sight:
    """A table under one reading, with its first figures."""

    table: Reviewed
    relation: Relation
    figures: list[unfold.Record]
    earlier: list[Cells]  # the grids of its sheet, page or file, up to its own
    is_hit: bool  # the statement that was asked about concerns some figure

    def corner(self) -> list[dict[str, Any]]:
        """Return the first cells, under the row numbers and letters that a correction uses."""
        area, rows = self.table.area, self.table.cells.rows
        if not self.table.cells.has_layout:
            return []
        cols = range(area.left, min(area.right + 1, area.left + _SHOWN_COLUMNS))
        shown = islice((row for row in rows if row >= area.top - _MARGIN), _SHOWN_ROWS)
        return [
            {"row": row + 1, **{column_letters(col): rows[row].get(col) for col in cols}}
            for row in shown
        ]


def sight(
    tables: Iterable[Reviewed],
    is_meant: Callable[[Reviewed], bool],
    origin: unfold.Origin,
    stored: Relation,
    statement: Statement | None = None,
) -> Sight | None:
    """Read the first of the *tables* that is meant, under the name of a *stored* relation."""
    earlier: list[Cells] = []
    for table in tables:
        earlier = [
            each for each in earlier if each.sheet == table.sheet and each is not table.cells
        ]
        earlier.append(table.cells)
        if is_meant(table):
            break
    else:
        return None
    found = table.extracted(stored.name)
    relation, is_hit = replace(found.relation, member=stored.member), statement is None

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal is_hit
        for batch in found.batches if relation.measures else ():
            is_hit = is_hit or bool(
                statement and chosen(relation, batch, statement, table.cells).any()
            )
            yield batch

    read = batches()
    head = islice(unfold.figures(origin, relation, read), COMPARED)
    figures = [each | {"id": None} for each in head]
    while not is_hit and next(read, None) is not None:
        pass
    return Sight(table, relation, figures, earlier, is_hit)


def holds(table: Reviewed, stored: Relation) -> bool:
    """Whether a stored relation was read from this table, perhaps with another range."""
    if table.sheet != stored.sheet or not table.cells.is_at(stored.place):
        return False
    area = stored.place.get("cell")
    return not (area and table.cells.has_layout) or table.area.overlaps(Range.parse(area))


def drafted(
    seen: Sight, origin: unfold.Origin, values: Mapping[str, Any], statement: Statement | None
) -> Correction:
    """Add *values* and a *statement* to what is already said of a table.

    A range that lies clear of the table makes a correction of its own, for a table that was missed.
    """
    table, cells = seen.table, seen.table.cells
    _check_kind(cells, values, statement)
    is_other = "range" in values and not values["range"].overlaps(table.area)
    anchor = Anchor(origin.url, origin.sha256, table.area, seen.relation.member)
    old = (not is_other and table.correction) or Correction("", anchor)
    new = replace(old, **{"not_a_table": False, **values}, figures=_joined(old.figures, statement))
    area = new.range or table.area
    _check_layout(new, cells, area)
    anchor = editions.anchored(anchor, cells, area, new.header_rows, table.area.bottom)
    alike = ((each, at) for each in seen.earlier for at in editions.matches(anchor, each))
    before = sum(each is not cells or at.top < anchor.cells.top for each, at in alike)
    anchor = replace(anchor, alike_before=before)
    figures = (replace(s, headings=editions.headings(s, anchor, cells)) for s in new.figures)
    name = old.name if old.name and old.table.sha256 == origin.sha256 else _name(anchor)
    return replace(new, name=name, table=anchor, figures=tuple(figures))


def _joined(old: Iterable[Statement], new: Statement | None) -> tuple[Statement, ...]:
    """What is said of the whole table comes first, so that it leaves the exceptions standing."""
    by_scope = {each.scope: each for each in old}
    if new:
        said = {key: value for key, value in vars(new).items() if value is not None}
        by_scope[new.scope] = replace(by_scope.pop(new.scope, new), **said)
    return tuple(sorted(by_scope.values(), key=lambda each: bool(each.scope)))


def _name(table: Anchor) -> str:
    stem = PurePosixPath(table.member or name_in(table.url)).stem
    words = "-".join(re.findall("[a-z0-9]+", fold(stem)))[:_NAME_LENGTH].strip("-") or "table"
    return f"{words}-{key_of(table)[:6]}"


def _check_kind(cells: Cells, values: Mapping[str, Any], statement: Statement | None) -> None:
    given = [key for key in _LAYOUT if key in values]
    given += [key for key in ("rows", "columns") if getattr(statement, key, None)]
    if given and not cells.has_layout:
        raise InvalidError(
            given[0],
            "does not apply, since this file declares its own structure. Give a scale, a unit, "
            "a period or an area, and limit it with --label",
        )
    if values.get("not_a_table") and (given or statement):
        raise InvalidError("not_a_table", "leaves nothing to read, so give it alone")


def _check_layout(correction: Correction, cells: Cells, area: Range) -> None:
    if not any(cells.texts(row, area) for row in cells.rows if area.top <= row <= area.bottom):
        raise InvalidError("range", f"{area} holds nothing. The cells are in {cells.grid.used}")
    if (correction.header_rows or 0) >= area.height:
        raise InvalidError("header_rows", f"leaves no row of figures in {area}")
    if any(not area.left <= col <= area.right for col in correction.label_columns or ()):
        raise InvalidError("label_columns", f"names a column outside {area}. Give --range too")
