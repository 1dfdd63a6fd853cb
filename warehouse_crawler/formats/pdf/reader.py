"""Go through a PDF page by page, for its tables and its text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.core.text import shorten
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.grid import PrintedGrid
from warehouse_crawler.formats.listing import Entry, Listing
from warehouse_crawler.formats.pdf.cells import Printed
from warehouse_crawler.formats.pdf.files import PDFIUM, declared_language, opened, page_count
from warehouse_crawler.formats.pdf.finding import tables_on
from warehouse_crawler.formats.pdf.grids import grid_of
from warehouse_crawler.formats.pdf.joining import continues
from warehouse_crawler.formats.pdf.pages import Page, read_page, recognise_page
from warehouse_crawler.language import ANY

MAX_OCR_PAGES = 30  # in one file, so that it is read within a worker's time limit

# Only amounts count: section 3.1 has a point in every language.
_AMOUNT = (
    r"\d{0}\d\d? ?(?:%|<units.percent>|<scales.6>|<scales.9>)|\d{1}\d{{3}}(?:{1}\d{{3}}|{0}\d)"
)
_DECIMALS = {".": _AMOUNT.format(r"\.", ","), ",": _AMOUNT.format(",", r"\.")}
_CLEAR_MAJORITY = 10  # amounts with one decimal sign, for each with the other
_NO_OCR = Problem(
    "unsupported",
    "OCR is needed, as the text is only a picture. "
    'In a checkout, run `pip install ".[ocr]"`, then `warehouse reextract`.',
)
_TOO_MUCH_OCR = Problem(
    "unsupported",
    f"OCR is needed, and reads only {MAX_OCR_PAGES} pages of a file. "
    "Split the file (qpdf --split-pages), and add the parts.",
)


def read(document: Document) -> Contents:
    """Yield a grid for each table, then the text of each page."""
    reading = _Reading(document)
    yield from reading.tables()
    if reading.texts:
        pages: list[Entry] = [({"page": n}, [str(n), text]) for n, text in reading.texts.items()]
        name = f"{relation_name(document)}-text"
        yield Listing(name, ("page", "text"), pages, {}, is_table=False)


class _Reading:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.texts: dict[int, str] = {}
        self._troubles: dict[Problem, list[int]] = {}  # the pages that have each
        self._recognised = 0
        self._language: str | None = None
        self._signs = dict.fromkeys(_DECIMALS, 0)

    def tables(self) -> Iterator[PrintedGrid | Problem]:
        seen = False
        for parts in self._joined():
            try:
                grid = grid_of(parts)
            except Exception as error:
                self._lose(parts[0].page, error)
                continue
            grid.language = self._language
            grid.decimal, seen = self._decimal(), True
            yield grid
        for problem, pages in self._troubles.items():
            yield Problem(problem.kind, f"{_listed(pages)}: {problem.message}")
        if not seen and not self._troubles:
            yield Problem("empty", "the file holds no table")

    def _decimal(self) -> str | None:
        """Return the decimal sign of the pages read so far, if they leave no doubt of it."""
        (sign, most), (_, least) = sorted(self._signs.items(), key=lambda pair: -pair[1])
        return sign if most > 1 + _CLEAR_MAJORITY * least else None

    def _joined(self) -> Iterator[list[Printed]]:
        parts: list[Printed] = []
        for tables in self._pages():
            for at, table in enumerate(tables):
                if parts and not at and continues(parts, table):
                    parts.append(table)
                elif not table.fragment:
                    if parts:
                        yield parts
                    parts = [table]
        if parts:
            yield parts

    def _pages(self) -> Iterator[list[Printed]]:
        with opened(self._document) as pdf:
            with PDFIUM:
                count, self._language = page_count(pdf), declared_language(pdf)
            for number in range(1, count + 1):
                try:
                    tables = self._page(pdf, number)
                except Exception as error:  # one bad page costs one page
                    self._lose(number, error)
                else:
                    yield tables

    def _page(self, pdf: pdfium.PdfDocument, number: int) -> list[Printed]:
        with PDFIUM, closing(pdf[number - 1]) as source:
            page = read_page(source, number)
            scanned = self._recognise(source, number) if page.needs_ocr else None
        text = max(page.text, scanned.text, key=len) if scanned else page.text
        if text:
            self.texts[number] = text
        for sign, pattern in _DECIMALS.items():
            self._signs[sign] += len(ANY.pattern(pattern).findall(text.lower()))
        tables: list[Printed] = []
        for view in page.views + (scanned.views if scanned else []):
            taken = [table.shown for table in tables if not table.fragment]
            tables += [each for each in tables_on(view) if not any(map(each.shown.overlaps, taken))]
        return tables

    def _recognise(self, source: pdfium.PdfPage, number: int) -> Page | None:
        problem = _TOO_MUCH_OCR
        if self._recognised < MAX_OCR_PAGES:
            try:
                page = recognise_page(source, number)
            except ImportError:
                problem = _NO_OCR
            else:
                self._recognised += 1
                return page
        self._troubles.setdefault(problem, []).append(number)
        return None

    def _lose(self, number: int, error: Exception) -> None:
        if isinstance(error, UnreadableError):
            cause = f"{error}. Copy its tables by hand"
        elif isinstance(error, pdfium.PdfiumError):
            cause = "damaged. Fetch the file again, or repair it with qpdf"
        else:
            cause = f"{shorten(repr(error))}. Please report this, with the file"
        problem = Problem("unreadable", f"not read: {cause}. The other pages were read.")
        self._troubles.setdefault(problem, []).append(number)


def _listed(pages: list[int]) -> str:
    """Write ``page 3`` or ``pages 1-4, 9``."""
    runs = [
        [page for _, page in run]
        for _, run in groupby(enumerate(sorted(set(pages))), lambda pair: pair[1] - pair[0])
    ]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"page{'s' * (len(set(pages)) > 1)} {shorten(spans, 200)}"
