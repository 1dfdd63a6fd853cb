"""Read a folder of examples: documents, each with a CSV of the same stem that holds its tuples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from warehouse_crawler import tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.edited import read_text
from warehouse_crawler.core.errors import UnreadableError, UsageError, WarehouseError
from warehouse_crawler.wrappers.sources import MEDIUM_OF

# A CSV document cannot share its stem with its tuples: those of x.csv go in x.tuples.csv.
TUPLES_SUFFIX = ".tuples.csv"

FIRST_ROW = 2  # of tuples in a CSV, under the row of field names

_PAGE_SUFFIXES = frozenset({"htm", "xhtml", "shtml", "php", "asp", "aspx", "jsp", "cfm"})


@dataclass(frozen=True)
class Example:
    """A document with its tuples, as a person typed them."""

    document: Document
    type: str
    fields: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # an empty text is a missing value
    origin: str = "the examples"  # where the rows were typed, for messages
    lines: tuple[int, ...] = ()  # the row number of each there

    def line(self, index: int) -> int:
        return self.lines[index] if self.lines else index + FIRST_ROW


def type_of(path: Path) -> str | None:
    suffix = path.suffix[1:].lower()
    return "html" if suffix in _PAGE_SUFFIXES else suffix if suffix in MEDIUM_OF else None


def read_examples(folder: Path) -> list[Example]:
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder. Give a folder of pages, each with a CSV.")
    examples = [_read(document, typed) for document, typed in _pairs(folder)]
    if not examples:
        raise UsageError(
            f"{folder}: no examples there. Save a page as a.html and type its tuples in a.csv, "
            "with the field names in the first row."
        )
    return examples


def _pairs(folder: Path) -> Iterator[tuple[Path, Path]]:
    by_stem = defaultdict(list)
    for path in sorted(folder.iterdir()):
        # Office and macOS leave lock and resource files beside a document.
        if path.is_file() and not path.name.startswith((".", "~$")) and type_of(path):
            marked = path.name.lower().endswith(TUPLES_SUFFIX)
            by_stem[path.name[: -len(TUPLES_SUFFIX)] if marked else path.stem].append(path)
    for stem, paths in by_stem.items():
        typed = [path for path in paths if path.name.lower() == stem.lower() + TUPLES_SUFFIX]
        typed = typed or [path for path in paths if path.suffix.lower() == ".csv"]
        documents = [path for path in paths if path not in typed]
        # The workbook in which a page's tuples were typed is not a second document.
        documents = [p for p in documents if MEDIUM_OF[type_of(p) or ""] != "grid"] or documents
        if not typed:
            raise UsageError(
                f"{documents[0]}: its tuples are missing. Type them in {stem}.csv, "
                "or move the file out of the folder."
            )
        if len(documents) != 1:
            raise UsageError(
                f"{typed[0]}: it needs one document of the same name, such as {stem}.html, and has "
                f"{len(documents)}. The tuples of a CSV document go in {stem}{TUPLES_SUFFIX}."
            )
        yield documents[0], typed[0]


def _read(document: Path, typed: Path) -> Example:
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    text = read_text(typed, also=["mac-roman"])  # the "CSV" of Excel for Mac
    try:
        for grid in tables.read_grids(Document(text.encode(), name=typed.name), "csv"):
            for cell in grid.cells():
                rows[cell.row + 1][cell.col] = cell.text
    except UnreadableError as error:
        raise WarehouseError(f"{typed}: {error}") from None
    if not rows:
        raise WarehouseError(f"{typed}: it is empty. Its first row must name the fields.")
    widest = max(map(len, rows.values()))
    first = next(line for line, cells in rows.items() if len(cells) > 1 or widest == 1)
    header = rows[first]
    names = list(header.values())
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise WarehouseError(
            f"{typed}, row {first}: two columns are called {twice!r}. "
            "The first row must give each field a name of its own."
        )
    lines = [line for line in rows if line > first and rows[line] != header]
    for line in lines:
        if extra := rows[line].keys() - header.keys():
            raise WarehouseError(
                f"{typed}, row {line}: {rows[line][min(extra)]!r} is in a column that has no name. "
                "Name the column, or put quotes around a value that holds the separator."
            )
    return Example(
        Document.from_argument(document),
        type_of(document) or "html",
        tuple(names),
        tuple(tuple(rows[line].get(column, "") for column in header) for line in lines),
        str(typed),
        tuple(lines),
    )
