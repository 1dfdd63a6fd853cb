"""Read CSV and TSV, whatever their separator and encoding."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TextIO

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.formats.content import Contents, DelimitedText
from warehouse_crawler.formats.filetypes.textual import as_text, delimiter_of
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.support.text import detect_encoding, open_text

MAX_FIELD = 1 << 24
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # for a file of one column
_SAMPLE = 1 << 16  # characters
_SNIFFED_LINES = 15  # at the start, and again further on; clevercsv's time grows with each
_FORMULA = re.compile(r'^="([^"]*)"$')
_STATED = re.compile(r""""?sep=([^"'\\\r\n])"?[,;\t]*\r?\n""", re.IGNORECASE)
# clevercsv cuts a single column at its decimal commas, which would give wrong figures.
_DECIMAL_COMMAS = re.compile(r"[^,;|\t\r\n]*(?:[\r\n]+-?\d+(?:,\d+)?)+\s*")
# Spaces separate fields only under a header of quoted names, as R's write.table writes it.
_SPACED_HEADER = re.compile(r'\ufeff?"[^"]*"(?: "[^"]+")+\s*')
_WIDE_ROW = 4  # fields: in a narrower table, one line of text may look like a row by chance

csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))


@dataclass(frozen=True)
class Dialect:
    """How a delimited file is written."""

    encoding: str
    separator: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # a space follows each separator
    stated: bool = False  # the first line is Excel's ``sep=;``, which is no row
    formulas: bool = False  # fields are written as ="0412", so that Excel keeps their zeros

    def open(self, document: Document) -> TextIO:
        stream = io.TextIOWrapper(document.open(), self.encoding, "replace", newline="")
        if self.stated:
            stream.readline()
        return stream

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        rows = csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
        )
        if self.formulas:
            return ([_FORMULA.sub(r"\1", text) for text in row] for row in rows)
        return rows


def detect_dialect(document: Document) -> Dialect:
    """Take the separator that the file states, or else the one that clevercsv finds."""
    from clevercsv import Detector

    if as_text(document.read(_SAMPLE)) is None:
        raise UnreadableError("holds binary data, not separated text. Download it again.")
    encoding = detect_encoding(document)
    with open_text(document, encoding) as stream:
        lines = io.StringIO(stream.read(_SAMPLE).replace("\0", "")).readlines()
    stated = _STATED.match(lines[0]) if lines else None
    sample = _sample(lines[bool(stated) :])
    if lines and _SPACED_HEADER.fullmatch(lines[0]):
        return Dialect(encoding, " ")
    found = None
    if sample and not _DECIMAL_COMMAS.fullmatch(sample):
        found = Detector().detect(sample, delimiters=list(stated[1] if stated else _SEPARATORS))
    separator = stated[1] if stated else (found and found.delimiter) or _NO_SEPARATOR
    return Dialect(
        encoding,
        separator,
        quote="'" if found and found.quotechar == "'" else '"',
        escape="\\" if found and found.escapechar == "\\" else None,
        padded=f'{separator} "' in sample and f'{separator}"' not in sample,
        stated=bool(stated),
        formulas=re.search(rf'(?m)(?:^|{re.escape(separator)})"?="', sample) is not None,
    )


def _sample(lines: list[str]) -> str:
    """Take the first lines, and some from the middle, since the first may all be notes."""
    lines = [line for line in lines if line.strip()]
    later = lines[max(_SNIFFED_LINES, len(lines) // 2) :][:_SNIFFED_LINES]
    chosen = lines[:_SNIFFED_LINES] + later
    # A line with an odd quote is part of a longer field, of which the rest may be left out.
    return "".join([line for line in chosen if not line.count('"') % 2] or chosen)


def checked_rows(dialect: Dialect, lines: Iterable[str], index: int = 0) -> Iterator[list[str]]:
    """Split lines into rows, of which the first is row *index* of its file."""
    try:
        for row in dialect.split(lines):
            yield row
            index += 1
    except csv.Error:
        raise UnreadableError(
            f"row {index + 1:,} has a quote that is never closed, or a field of more than "
            f"{MAX_FIELD:,} characters. Mend that row."
        ) from None


def read_rows(document: Document, dialect: Dialect) -> Iterator[list[str]]:
    with dialect.open(document) as stream:
        yield from checked_rows(dialect, stream)


def loose_quote(fields: Iterable[tuple[int, str]], dialect: Dialect, width: int) -> Problem | None:
    """Find a field that holds whole rows, as one does after a quote that was never closed."""
    for row, text in fields:
        lines = text.splitlines()[1:]
        whole = sum(line.count(dialect.separator) == width - 1 for line in lines)
        if width > 1 and whole > max(len(lines) / 2, width < _WIDE_ROW):
            return Problem(
                "unreadable",
                f"row {row + 1:,} has a quote that is not closed, so the "
                f"{counted(len(lines), 'line')} after it became part of one field. Mend that row.",
            )
    return None


def read_grids(document: Document) -> Iterator[Grid]:
    yield Grid.from_rows(read_rows(document, detect_dialect(document)))


def read(document: Document) -> Contents:
    yield DelimitedText(document)


def is_delimited(document: Document) -> bool:
    """Tell whether a ``.txt`` or ``.dat`` file is a table."""
    return delimiter_of(as_text(document.read(32_768)) or "") is not None
