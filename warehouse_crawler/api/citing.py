"""Cite figures, and pack up what a stranger needs to check them."""

from __future__ import annotations

from typing import BinaryIO

from warehouse_crawler.api.asking import Asking
from warehouse_crawler.api.base import PathLike
from warehouse_crawler.api.records import Figure, Record, Source
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.text import shorten


class Citation(Record):
    """A figure or a tuple as it is to be cited. *text* says all of it, with the *warnings*."""

    id: str
    text: str
    value: float | None
    raw: str | None
    amount: float | None
    unit: str | None
    period: str | None
    labels: list[str]
    title: str | None
    publisher: str | None
    place: str
    row: str | None
    column: str | None
    source: Source
    warnings: list[str]
    latest: Figure | None
    working: str | None


class Citing(Asking):
    """The method that cites."""

    def cite(
        self,
        *ids: str,
        field: str | None = None,
        bundle: PathLike | BinaryIO | None = None,
        language: str = "en",
    ) -> Results[Citation]:
        """Cite figures or tuples by their ids; or give a question, to cite its answer's figures.

        *field* cites one value of a tuple. *bundle* is a ZIP file to write, with the originals,
        their WARC records, the marked excerpts and the working. *language* is en or fr.
        """
        from warehouse_crawler.api.bundles import write_bundle
        from warehouse_crawler.api.citations import Wording, citation_of
        from warehouse_crawler.store.trace import is_id, trace

        wording, answer = Wording(language), None
        given = [each.strip() for each in ids if each.strip()]
        if not given:
            raise UsageError("name a figure by its id, or give a question.")
        if not any(map(is_id, given)):
            answer = self.ask(question := " ".join(given))
            if answer.value is None:
                raise NotFoundError(
                    f"{shorten(question)!r} is not an id, and as a question it has no answer to "
                    f"cite: {answer.explanation}"
                )
            given = [figure.id for figure in answer.evidence]
        records = [trace(self._store, each) for each in dict.fromkeys(given)]
        working = {"working": answer and answer.working}
        citations = [citation_of(self._store, each, field, wording) | working for each in records]
        if bundle is not None:
            write_bundle(self, bundle, list(zip(records, citations, strict=True)), answer, wording)
        return Results(Citation, citations)
