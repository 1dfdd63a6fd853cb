"""Tell a table's rows of headers from its rows of data."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.language import Language
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.language.units import is_unit
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.structure.features import Floats
from warehouse_crawler.tables.structure.model import COLUMN_HEADER
from warehouse_crawler.tables.structure.sheet import (
    BLANK,
    DATE,
    FLAG,
    NUMBER,
    TEXT,
    YEAR,
    Cells,
    Sheet,
)

_LIKE_YEARS_FROM = 1000  # figures between these two can be mistaken for years
_LIKE_YEARS_TO = 4000
_MAX_DEPTH = 16
_CLASS_DIGITS = 3  # of an age or a class that heads a column
_NEARLY_ALL = 0.6  # of such headings; the others are "Total" or "85+"
_EVEN_RUN = 3  # figures do not take more even steps than this by chance
_FACTOR = re.compile(r"[0369]|12|10{0,15}")  # or its power of ten
# A column's number, perhaps with how it is worked out: 6 = (3 to 5).
_COLUMN_NUMBER = re.compile(r"\s*[(\[-]?(\d{1,3})[)\].]?\s*(?:=.*|\([^)]*[-+/:=].*)?", re.A | re.S)


def header_depth(sheet: Sheet, own: Cells, spread: Cells, beliefs: Floats) -> int:
    """Cut where the rows above are most surely headers, and those below most surely not."""
    top = own[:_MAX_DEPTH][: len(own) - 1]
    body = sheet.kinds[own[len(top) // 2 :]]
    numeric = (body == NUMBER).sum(0) > (body >= DATE).sum(0)  # for each column
    numeric[0] = False
    kind = sheet.kinds[top[:, numeric]]
    figures, worded = (kind == NUMBER).sum(1), ((kind >= DATE) | (kind == YEAR)).sum(1)
    filled = top >= 0
    belief = (beliefs[: len(top), :, COLUMN_HEADER] * filled).sum(1) / np.maximum(filled.sum(1), 1)
    # Whatever the classifier thinks, words above the first figures head them.
    least = np.select([figures.cumsum() > 0, worded > 1, worded == 1], [0, 0.8, 0.4])
    depth = int(np.concatenate([[0], (np.maximum(belief, least) - 0.5).cumsum()]).argmax())
    stub = slice(int(numeric.argmax()))
    # A named row of decimals is a record, and no header comes after it.
    for row in np.flatnonzero((figures[:depth] > numeric.sum() / 2) & filled[:depth, stub].any(1)):
        # Where the format marks no header, a number does not head the only column of figures.
        is_bare = sheet.grid.bounded and not row and numeric.sum() == 1
        if is_bare or (row and (sheet.numbers[top[row, numeric]] % 1 > 0).any()):
            depth = int(row)
            break
    # Numbers under headers that already tell the columns apart are figures, however bold.
    while depth > 1 and figures[depth - 1] > numeric.sum() / 2 and filled[depth - 1, stub].any():
        paths = {tuple(map(sheet.text, each)) for each in spread[: depth - 1, numeric].T.tolist()}
        if len(paths) < numeric.sum():
            break
        depth -= 1
    # Nothing above the first figures is a record, if a row of headings comes after it.
    headings = np.flatnonzero((figures.cumsum() == 0) & (worded > max(1, numeric.sum() / 2)))
    if (
        len(headings)
        and figures.any()
        and len(set(map(sheet.text, top[headings[-1], numeric]))) > 1
    ):
        depth = max(depth, int(headings[-1]) + 1)
    # A row of multipliers is a header, as are the rows of words after it.
    for row in np.flatnonzero(figures)[:1].tolist():
        texts = (sheet.text(cell) for cell in top[row, numeric].tolist() if cell >= 0)
        if row and are_multipliers(sheet.language, sheet.text(top[row, 0]), texts):
            words = (figures == 0) & (sheet.kinds[top[:, numeric]] == TEXT).any(1)
            depth = max(depth, row + 1 + int(words[row + 1 :].cumprod().sum()))
    if not depth and len(top) > 1 and not filled[0, numeric].any():  # a title in the corner
        depth = int(_heads_columns(sheet, own, spread[:1, numeric], numeric))
    while depth < len(top) and _heads_columns(sheet, own, spread[:depth, numeric], numeric):
        depth += 1
    # A last row that names no column opens the first section.
    while depth > 1 and numeric.any() and not filled[depth - 1, stub.stop :].any():
        cells = top[depth - 1][filled[depth - 1]]
        is_start = len(cells) == 1 and not sheet.text(cells[0]).lstrip()[:1].islower()
        if not is_start and (sheet.kinds[own[: depth - 1, stub]] == TEXT).any():
            break
        depth -= 1
    return depth


def _heads_columns(sheet: Sheet, own: Cells, above: Cells, numeric: NDArray[np.bool_]) -> bool:
    """Whether the row under a header belongs to it, though it has numbers: years, ages, 1 2 3."""
    row = own[len(above)]
    texts = [sheet.text(cell).strip() for cell in row[numeric].tolist() if cell >= 0]
    if not texts:
        return False
    if len(above) and is_numbering([sheet.text(cell) for cell in row.tolist() if cell >= 0]):
        return True
    paths = {tuple(map(sheet.text, each)) for each in above.T.tolist()}
    if len(above) and len(paths) == numeric.sum():
        return False
    is_named = (sheet.kinds[row[: int(numeric.argmax())]] != BLANK).any()
    below = sheet.numbers[own[len(above) + 1 : len(above) + 4, numeric]]
    if all(is_period(text, sheet.language) for text in texts):
        like_years = (below > _LIKE_YEARS_FROM) & (below < _LIKE_YEARS_TO)
        return not is_named or like_years.sum() < len(texts)
    under = own[len(above) + 1, numeric].tolist()
    if _class_steps([sheet.text(cell).strip() for cell in under if cell >= 0]):
        return False
    steps = _class_steps(texts)
    return bool(steps) and (not is_named or (len(steps) > _EVEN_RUN and len(set(steps)) == 1))


def _class_steps(texts: list[str]) -> list[int]:
    """Return the steps by which a row of classes goes up, each time from the same first one."""
    classes = [int(text) for text in texts if text.isdecimal() and len(text) <= _CLASS_DIGITS]
    steps = [after - before for before, after in pairwise(classes) if after != classes[0]]
    are_classes = len(classes) >= _NEARLY_ALL * len(texts) and min(steps, default=0) > 0
    return steps if are_classes else []


def are_multipliers(language: Language, key: str, texts: Iterable[str]) -> bool:
    """Whether a row is named for the scales of its columns, and holds only powers of ten."""
    is_named = language.equals("columns.scale", name_words(key))
    return is_named and all(map(_FACTOR.fullmatch, texts))


def is_numbering(texts: list[str]) -> bool:
    """Whether a row only numbers the columns: (1) (2) (3)."""
    numbers = [int(found[1]) for text in texts if (found := _COLUMN_NUMBER.fullmatch(text))]
    bracketed = bool(texts) and "(" in texts[-1]
    if len(numbers) < max(2 if bracketed else 3, len(texts) - 1):
        return False
    counting = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return counting and (bracketed or numbers[0] <= 2)


def data_rows(sheet: Sheet, own: Cells, depth: int, measures: list[int]) -> NDArray[np.bool_]:
    """Return, for each row, whether it holds figures rather than a section or a header."""
    in_body = np.arange(len(own)) >= depth
    if not measures:
        return in_body
    cells = own[:, measures]
    kind = sheet.kinds[cells]
    numbers, years, flags = ((kind == each).sum(1) for each in (NUMBER, YEAR, FLAG))
    worded = (kind >= DATE).sum(1)
    has_data = in_body & ((numbers > 0) | ((years + flags > 0) & (years + flags >= worded)))
    for row in np.flatnonzero(has_data & (years > 0) & (numbers == 0)).tolist():
        labelled = not measures[0] or (own[row, : measures[0]] >= 0).any()
        has_data[row] = not _is_row_of_years(sheet, cells[depth:], row - depth, bool(labelled))
    # A word that stands among numbers elsewhere is a flag, even where it fills a row.
    known = set(map(sheet.text, cells[has_data][kind[has_data] == TEXT]))
    for row in np.flatnonzero(in_body & ~has_data & (worded > 0)).tolist():
        texts = set(map(sheet.text, cells[row][kind[row] >= DATE]))
        between = has_data[row - 1] and has_data[row + 1 : row + 2].any()
        has_data[row] = texts <= known or (between and _is_worded_record(sheet, own, row, texts))
    headers = {tuple(map(sheet.text, line)) for line in cells[:depth].tolist()}
    firsts = {line[0] for line in headers if any(line) and len(line) > 1}
    for row, cell in enumerate(cells[:, 0].tolist() if firsts else ()):
        if sheet.text(cell) in firsts and tuple(map(sheet.text, cells[row])) in headers:
            has_data[row] = False  # the header again, at the top of a printed page
    return has_data


def _is_worded_record(sheet: Sheet, own: Cells, row: int, texts: set[str]) -> bool:
    """Whether a row that says "confidential" for every figure is a record like the one above."""
    name, above = int(own[row, 0]), int(own[row - 1, 0])
    if min(name, above) < 0 or sheet.position(name)[0] != sheet.position(above)[0] + 1:
        return False
    heading = any(
        is_unit(text, sheet.language) or is_period(text, sheet.language) for text in texts
    )
    return not heading and len(texts) <= 2 and sheet.style(name).bold == sheet.style(above).bold


def _is_row_of_years(sheet: Sheet, cells: Cells, row: int, labelled: bool) -> bool:
    """Tell the years of a new header from figures that happen to lie near 2000."""
    years = [float(sheet.text(cell)) for cell in cells[row] if sheet.kinds[cell] == YEAR]
    steps = set(np.diff(years).tolist())
    near = sheet.numbers[cells[max(0, row - 2) : row + 3]]
    among_its_like = ((near > _LIKE_YEARS_FROM) & (near < _LIKE_YEARS_TO)).sum() > len(years)
    steady = len(years) > 2 and len(steps) <= 2 and steps != {0} and not among_its_like
    return steady or (len(years) > 2 and steps in ({1}, {-1})) or not (labelled or among_its_like)
