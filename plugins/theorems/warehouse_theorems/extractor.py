"""The extractor: a PDF in, the relation ``theorems`` out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from warehouse_crawler.extractors import (
    Document,
    Extracted,
    Place,
    Problem,
    Relation,
    Row,
    UnreadableError,
)
from warehouse_crawler.extractors.pdf import Page, read_pages
from warehouse_theorems import rows
from warehouse_theorems.results import Result, read_results

_FIELDS = ("kind", "number", "name", "statement", "proof", "cites")
_BLANK = "it is blank, so the file may be damaged. Compare it with another copy."


class Theorems:
    """Gives a tuple for each theorem, lemma, definition and the like, with its proof."""

    name = "theorems"
    version = "1"
    types = ("pdf",)

    def accepts(self, document: Document) -> bool:
        return document.type in self.types

    def extract(self, document: Document) -> Iterator[Extracted | Problem]:
        pages = list(read_pages(document))
        yield from _losses(pages)
        if results := read_results(pages):
            yield Extracted.of(Relation(self.name, "records", _FIELDS), map(_tuple, results))


def _losses(pages: list[Page]) -> Iterator[Problem]:
    unread = defaultdict(list)
    blank = {page.number for page in pages if not (page.lines or page.shapes)}
    for page in pages:
        # A book leaves one even page blank before a chapter. Damage leaves any page so.
        lost = page.number in blank and (page.number % 2 or page.number - 1 in blank)
        if why := page.unread or (lost and _BLANK):
            unread[why].append(str(page.number))
    for why, numbers in unread.items():
        if not any(page.lines for page in pages):
            raise UnreadableError(f"no theorem can be read from the PDF: {why}")
        where = f"page{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        yield Problem("unreadable", f"theorems may be missing from {where}: {why}")


def _tuple(result: Result) -> Row:
    place = _place(result.rows)
    proof = _place(result.proof_rows) if result.proof_rows else None
    cites = "; ".join(result.cites) or None
    return Row(
        values=[result.kind, result.number, result.name, result.statement, result.proof, cites],
        place=place,
        places=[None, None, None, place, proof, None],
    )


def _place(lines: list[rows.Row]) -> Place:
    """Return the box around the lines, as far as they are in the column where they start."""
    first = lines[0]
    boxes = [
        row.box.edges for row in lines if row.page is first.page and row.column == first.column
    ]
    left, top, right, bottom = zip(*boxes, strict=True)
    box = min(left), min(top), max(right), max(bottom)
    return Place(page=first.page.number, box=[round(edge, 1) for edge in box])
