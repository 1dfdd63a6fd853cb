"""Cut a sheet at its blank rows, and take each block as a header and records."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from warehouse_crawler.analysis.dictionaries import codes
from warehouse_crawler.analysis.dictionaries.table import SAMPLE, Cells
from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import Measure, Relation
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.ranges import address, column_letters

Line = tuple[int, dict[int, str]]  # a row's number, and its texts by column


def tables_in(grid: Grid) -> Iterator[tuple[Relation, list[Cells]]]:
    block: list[Line] = []
    title = None
    for row, cells in groupby(grid.cells(), lambda cell: cell.row):
        texts = {cell.col: cell.text for cell in cells}
        if block and row > block[-1][0] + 1:
            yield from _table(grid, block, title)
            block, title = [], None
        if block or len(texts) > 1:
            block.append((row, texts))
        else:
            (title,) = texts.values()
    yield from _table(grid, block, title)


def _table(
    grid: Grid, block: list[Line], title: str | None
) -> Iterator[tuple[Relation, list[Cells]]]:
    if len(block) < 2:
        return
    columns = sorted({col for _, texts in block for col in texts})
    headers = [block[0][1].get(col, "") for col in columns]
    cells: list[Cells] = [[texts.get(col) for _, texts in block[1:]] for col in columns]
    area = f"{address(block[0][0], columns[0])}:{address(block[-1][0], columns[-1])}"
    relation = Relation(
        area,
        "flat",
        field_names(headers, map(column_letters, columns)),
        sheet=grid.sheet,
        place={"cell": area},
        title=title,
        measures=tuple(Measure(at) for at in range(2, len(cells)) if _are_numbers(cells[at])),
    )
    yield relation, cells


def _are_numbers(cells: Cells) -> bool:
    texts = list(filter(None, cells[:SAMPLE]))
    return sum(map(codes.is_number, texts)) > len(texts) / 2
