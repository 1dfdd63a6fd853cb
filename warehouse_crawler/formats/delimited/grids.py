"""Read CSV and TSV, whatever their separator and encoding."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import counted
from warehouse_crawler.formats.content import Contents, DelimitedText
from warehouse_crawler.formats.encodings import detect_encoding
from warehouse_crawler.formats.filetypes.textual import as_text, delimiter_of
from warehouse_crawler.formats.grid import Grid

MAX_FIELD = 1 << 24
_SEPARATORS = "\t;,|"  # on a tie the first wins: commas are the likeliest to be part of a text
_SAMPLE = 1 << 16
_STATED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SEPARATOR = re.compile(r"[;\t|]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    quote: str = '"'
    escape: str | None = None
    padded: bool = False  # a space follows each separator
    stated: bool = False  # the first line is Excel's ``sep=;``, which is no row

    def open(self, document: Document) -> TextIO:
        stream = io.TextIOWrapper(document.open(), self.encoding, "replace", newline="")
        if self.stated:
            stream.readline()
        return stream

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=self.padded,
        )


def detect_dialect(document: Document) -> Dialect:
    encoding = detect_encoding(document)
    with Dialect(encoding, ",").open(document) as stream:
        sample = stream.read(_SAMPLE)
        sample += stream.readline(_SAMPLE * 16)
    if len(_CONTROL.findall(sample)) > 2 + len(sample) / 50:
        raise UnreadableError("holds binary data, not separated text. Download it again.")
    stated = _STATED.match(sample)
    separators = stated[1] if stated and stated[1] not in "\"'\\\r" else _SEPARATORS
    candidates = [
        _quoting(sample, encoding, separator, bool(stated))
        for separator in separators
        if separator in sample
    ]
    lines = list(islice(io.StringIO(sample, newline=""), 300))
    best = max(candidates, key=lambda each: _regularity(each, lines), default=None)
    return best if best and (stated or _regularity(best, lines)) else Dialect(encoding, "\x1f")


def _quoting(sample: str, encoding: str, separator: str, stated: bool) -> Dialect:
    single = f"'{separator}'" in sample and '"' not in sample
    single = single and sample.count(f"{separator}'") > sample.count("\n") / 2
    escaped = re.search(rf'\\"[^"\r\n{re.escape(separator)}]', sample) is not None
    padded = f'{separator} "' in sample and f'{separator}"' not in sample
    quote, escape = "'" if single else '"', "\\" if escaped else None
    return Dialect(encoding, separator, quote, escape, padded, stated)


def _regularity(dialect: Dialect, lines: list[str]) -> float:
    """Score a separator by how many rows it cuts into the same number of clean fields."""
    try:
        rows = [row for row in dialect.split(lines) if row]
    except csv.Error:
        return 0.0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
    fields = [text for row in rows for text in row if len(row) > 1]
    # A wrong separator leaves the right one, or loose quotes, inside its fields.
    unclean = sum(bool(_SEPARATOR.search(text)) or text.endswith('"') for text in fields)
    share = (count + widths.total()) / (2 * len(rows))
    if len(rows[0]) == 1:  # titles come first, or the character is only part of the values
        is_one_column = all(len(row) > 1 for row in rows[1:]) and not _heads(rows[1], rows[2:])
        share *= 0 if is_one_column else 0.6
    if dialect.separator == "," and width == 2 and len(rows[0]) == 1 and _decimals(rows[1:]):
        return 0.0
    return share * (1 - 0.9 * unclean / len(fields)) * (1 - 0.2 / width) if share > 0.1 else 0.0


def _heads(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row could be the header of a table, rather than a text that was cut up."""
    if all(text[:1] == " " for each in (row, *below) for text in each[1:]):
        return False
    return bool(below) and (len(row) > 2 or not row[-1].isdigit()) and len(row) == len(below[0])


def _decimals(rows: list[list[str]]) -> bool:
    """Whether these are the lines of one column of numbers with a decimal comma."""
    return all(len(row) <= 2 and "".join(row).lstrip("-").isdigit() for row in rows)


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
        if width > 1 and whole > max(len(lines) / 2, width < 4):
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
