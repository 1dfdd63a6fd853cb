"""Read the sheets of a workbook that explain the others: its contents, notes and legend."""

from __future__ import annotations

from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.workbooks.reader import read_grids
from warehouse_crawler.language import ANY
from warehouse_crawler.language.words import name_words

_MOST_CELLS = 5000  # a larger sheet holds data, whatever its name


def is_guide(name: str) -> bool:
    return ANY.starts("notes.guide", name_words(name))


def sheet_names(document: Document) -> list[str]:
    """Return the names of a workbook's sheets, without reading their cells."""
    names: dict[str, bool] = {}
    unread = replace(document, sheet=None, sheets_like=lambda name: names.setdefault(name, False))
    with suppress(UnreadableError):
        deque(read_grids(unread), maxlen=0)
    return list(names)


def guide_rows(document: Document) -> list[list[str]]:
    """Return the texts of each row of the explaining sheets."""
    rows = []
    try:
        for grid in read_grids(replace(document, sheet=None, sheets_like=is_guide)):
            if is_guide(grid.sheet or "") and len(grid) <= _MOST_CELLS:
                cells = sorted(zip(grid.rows, grid.cols, grid.texts, strict=True))
                rows += [[squeeze(c[2]) for c in row] for _, row in groupby(cells, lambda c: c[0])]
    except UnreadableError:  # it is reported when that sheet's own turn comes
        pass
    return rows
