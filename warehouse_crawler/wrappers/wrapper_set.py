"""Apply wrappers to a document, and say when one no longer fits."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Extracted, Place, Problem, Relation, Row, batched
from warehouse_crawler.core.text import counted
from warehouse_crawler.wrappers.extraction import extract
from warehouse_crawler.wrappers.labelled import Value
from warehouse_crawler.wrappers.model import Wrapper
from warehouse_crawler.wrappers.page import Page
from warehouse_crawler.wrappers.reading import Reading
from warehouse_crawler.wrappers.scored_tuples import BLANK, DOUBTFUL, ScoredTuple
from warehouse_crawler.wrappers.sources import MEDIUM_OF, Source, read_sources
from warehouse_crawler.wrappers.template import Fingerprint

_REMEDY = "If the template has changed, add this document to the examples and train again."


class WrapperSet:
    """Several wrappers applied together, so that each document is parsed only once."""

    def __init__(self, wrappers: Iterable[Wrapper]):
        self.wrappers = list(wrappers)

    def applies_to(self, type: str) -> bool:
        return any(wrapper.medium == MEDIUM_OF.get(type) for wrapper in self.wrappers)

    def extract(self, document: Document, type: str) -> Iterator[Extracted | Problem]:
        """Yield the tuples of each wrapper that fits, and a problem for each that should have."""
        wanted = [
            wrapper
            for wrapper in self.wrappers
            if wrapper.medium == MEDIUM_OF.get(type) and _may_read(wrapper, document.url)
        ]
        if not wanted:
            return
        silent = {wrapper.name: _matches_url(wrapper, document.url) for wrapper in wanted}
        try:
            for source in read_sources(document, type):
                yield from _apply(wanted, source, silent, document.url)
        except UnreadableError as error:
            # A data file that cannot be read is reported by its own reader, unless it was named.
            for name, expected in silent.items():
                if expected or type == "html":
                    yield Problem("unreadable", str(error), name)
            return
        for name, expected in silent.items():
            if expected:
                message = f"the wrapper {name} should fit, but found no tuple. {_REMEDY}"
                yield Problem("template", message, name)


def _matches_url(wrapper: Wrapper, url: str) -> bool:
    return bool(wrapper.url_pattern and re.search(wrapper.url_pattern, url))


def _may_read(wrapper: Wrapper, url: str) -> bool:
    """Whether the URL pattern allows a document. A saved copy has no URL, and is allowed."""
    return (
        not wrapper.url_pattern or not url or url.startswith("file:") or _matches_url(wrapper, url)
    )


def _apply(
    wrappers: Sequence[Wrapper], source: Source, silent: dict[str, bool], url: str
) -> Iterator[Extracted | Problem]:
    """*silent* holds the wrappers without tuples so far, and whether each should have some."""
    fingerprint = Fingerprint(source.root, source.medium)
    pages: dict[Reading, Page] = {}
    for wrapper in wrappers:
        match = wrapper.template.match(fingerprint)
        if not match.is_possible:
            continue
        with _collector_paused():
            if wrapper.reading not in pages:
                pages[wrapper.reading] = Page(source, wrapper.reading)
            page = pages[wrapper.reading]
            found = extract(wrapper, page)
            extracted = _extracted(wrapper, page, found, url) if found else None
        if extracted:
            silent.pop(wrapper.name, None)
            yield extracted
            if misfit := _misfit_of(wrapper, found):
                yield Problem(
                    "template", f"the wrapper {wrapper.name} {misfit}. {_REMEDY}", wrapper.name
                )
        elif match.is_expected and wrapper.name in silent:
            silent[wrapper.name] = True


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause garbage collection: a page's nodes all live until it is read, so it frees nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _misfit_of(wrapper: Wrapper, found: Sequence[ScoredTuple]) -> str | None:
    """Say why a page's tuples, as a whole, are unlike the examples."""
    for field, name in enumerate(wrapper.fields):
        weak = [each for each in found if (each.evidence[field] or 0) <= BLANK]
        if len(weak) > len(found) / 2:
            fault = "is unsure of the" if any(each.values[field] for each in weak) else "found no"
            return f"{fault} {name} for {len(weak):,} of {counted(len(found), 'tuple')}"
    confidence = median(each.confidence for each in found)
    if confidence < DOUBTFUL:
        return f"fits poorly (median confidence {confidence:.2f}): check its tuples"
    return None


def _place_of(page: Page, value: Value) -> Place:
    return page.source.place(page.tree.element_around(value.start, value.end))


def _extracted(wrapper: Wrapper, page: Page, found: Sequence[ScoredTuple], url: str) -> Extracted:
    text = page.tree.text
    rows = []
    for each in found:
        places = [value and _place_of(page, value) for value in each.values]
        rows.append(
            Row(
                values=[value and text[value.start : value.end] for value in each.values],
                place=places[each.seed] or {},
                places=places,
                confidence=each.confidence,
            )
        )
    relation = Relation(
        wrapper.name,
        "wrapper",
        wrapper.fields,
        sheet=page.source.sheet,
        confidence=median(each.confidence for each in found),
    )
    if wrapper.roles:
        from warehouse_crawler.wrappers.figures import add_figures  # slow to load

        relation = add_figures(relation, rows, wrapper.roles, url)
    return Extracted(relation, batched(rows))
