"""Say how a table is to be read; list and withdraw what was said."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from warehouse_crawler.api.base import Tell, warn
from warehouse_crawler.api.filling import Filling, Report, reported
from warehouse_crawler.api.records import Figure, Record, Source
from warehouse_crawler.api.results import Results
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from warehouse_crawler.extraction.corrections import CorrectionFolder
    from warehouse_crawler.store.parts import Part
    from warehouse_crawler.store.versions import Version
    from warehouse_crawler.tables.corrections import model
    from warehouse_crawler.tables.corrections.drafting import Sight

Lines = str | Sequence[str | int] | None
_COMPARED_KEYS = ("value", "flag", "labels", "unit", "scale", "period", "area", "doubt")


class Correction(Record):
    """A saved correction, the current tables that it *applies_to*, and where it does not fit.

    *id* is that of a table which it applies to.
    """

    name: str
    id: str | None
    says: str
    reason: str | None
    saved_at: str
    file: str
    source: Source
    applies_to: list[Source]
    problems: list[str]


class Difference(Record):
    """One cell's figure under two readings. It is None under one that gives no figure there."""

    before: Figure | None
    after: Figure | None


class Corrected(Record):
    """What ``correct`` did, or would do. A table's first 20,000 figures are compared."""

    correction: str | None
    says: str | None
    file: str | None
    id: str | None
    source: Source
    cells: list[Record]
    sheet: Record | None
    before: list[Figure]
    after: list[Figure]
    is_whole: bool
    differences: list[Difference]
    findings: list[str]
    report: Report | None


class Correcting(Filling):
    """The methods by which a person has the last word on a table."""

    def correct(
        self,
        id: str,
        *,
        range: str | None = None,
        header_rows: int | None = None,
        label_columns: Lines = None,
        decimal: str | None = None,
        scale: float | str | None = None,
        unit: str | None = None,
        period: str | int | None = None,
        area: str | None = None,
        rows: Lines = None,
        columns: Lines = None,
        label: str | None = None,
        not_a_table: bool = False,
        reason: str | None = None,
        dry_run: bool = False,
        on_failure: Tell = warn,
    ) -> Corrected:
        """Say how the table of a figure or a tuple is to be read, and read its editions again.

        *rows*, *columns* and *label* limit the *scale*, *unit*, *period* and *area*. What was said
        of the table before is kept. With *dry_run*, or with nothing to say, nothing is saved.
        """
        from warehouse_crawler.extraction.corrections import CorrectionFolder
        from warehouse_crawler.store.parts import parts_of
        from warehouse_crawler.store.trace import locate_part
        from warehouse_crawler.tables.corrections import model

        version, part, _ = locate_part(self._store, id.strip())
        folder = CorrectionFolder(self._store)
        layout = {"range": range, "header_rows": header_rows, "label_columns": label_columns}
        layout |= {"decimal": decimal, "not_a_table": not_a_table or None, "reason": reason}
        stated = {"scale": scale, "unit": unit, "period": period, "area": area}
        try:
            values = model.values_for(model.Correction, layout)
            statement = model.statement_of(
                stated | {"rows": rows, "columns": columns, "label": label}
            )
            before, correction, after = self._tried(folder, version, part, values, statement)
        except model.InvalidError as error:
            cause = f"--{error.key.replace('_', '-')} {error}"
            raise UsageError(cause if cause.endswith("?") else f"{cause}.") from None
        result = _compared(part, before, correction, after)
        if dry_run or not (correction and (values or statement)):
            return Corrected(result)
        folder.save(correction)
        report = self._read_again(on_failure)
        own = (p for p in parts_of(self._store, version) if _name_in(p) == correction.name)
        first = next((f"{each.origin.key}-{each.origin.first}" for each in own), None)
        return Corrected(result, id=first, file=str(folder.file(correction.name)), report=report)

    def _tried(
        self,
        folder: CorrectionFolder,
        version: Version,
        part: Part,
        values: Mapping[str, Any],
        statement: model.Statement | None,
    ) -> tuple[Sight, model.Correction | None, Sight]:
        """Read a table as it is, and as it would be with these values and this statement."""
        from warehouse_crawler.extraction.corrections import texts_of
        from warehouse_crawler.extraction.toolkit import TABLES
        from warehouse_crawler.store import versions
        from warehouse_crawler.tables.api import review
        from warehouse_crawler.tables.corrections.drafting import drafted, holds, sight
        from warehouse_crawler.tables.corrections.model import InvalidError

        stored, origin, known = part.relation, part.origin, folder.concerning(version.url)
        if origin.extractor_name != TABLES:
            raise UsageError(
                f"{stored.name} was read by {origin.extractor_name}, and only the table reader "
                "takes corrections. Mend a wrapper with `warehouse teach`."
            )
        with versions.opened(self._store, version) as archived:
            text = versions.link_text(self._store, version) or ""
            document = replace(archived, link_text=text, corrections=texts_of(known))
            tables = review(document, version.type, stored.member)
            before = sight(tables, lambda table: holds(table, stored), origin, stored)
            if before is None:
                raise NotFoundError(
                    f"{version.url}: the reader finds no table there today. Run `warehouse "
                    "reextract`, and take an id from `figures`."
                )
            if not (values or statement):
                return before, before.table.correction, before
            new = replace(drafted(before, origin, values, statement), saved_at=clock.now())
            if not str(new):
                raise InvalidError("reason", "explains a correction: say what is to be corrected")
            texts = texts_of([new, *(each for each in known if each.name != new.name)])
            tables = review(replace(document, corrections=texts), version.type, stored.member)
            after = sight(tables, lambda table: table.name == new.name, origin, stored, statement)
        if after is None:
            raise InvalidError("range", f"{new.table.cells} holds no table")
        if not after.is_hit:
            said = f"{statement}: no figure of this table is meant"
            raise UsageError(f"{said}. `warehouse correct ID` alone shows its cells and labels.")
        return before, new, after

    def _read_again(self, on_failure: Tell) -> Report:
        from warehouse_crawler.extraction import offline
        from warehouse_crawler.extraction.toolkit import TABLES, Toolkit

        with self._workers(Toolkit(extractors=TABLES), None, None) as intake:
            stale = [(version, False) for version in intake.corrections.stale()]
            report = offline.reextract(self._store, intake, stale)
        # The other remarks were made when these documents were first read.
        report.remarks = [each for each in report.remarks if ": correction " in each]
        return reported(report, on_failure)

    def withdraw(self, name: str, *, on_failure: Tell = warn) -> Report:
        """Set a correction aside, in corrections/withdrawn, and read its documents without it."""
        from warehouse_crawler.extraction.corrections import withdraw

        withdraw(self._store, name.strip())
        return self._read_again(on_failure)

    def corrections(self) -> Results[Correction]:
        """List the corrections, each with the tables that it applies to and those it does not."""
        return Results(Correction, list(self._corrections()))

    def _corrections(self) -> Iterator[dict[str, Any]]:
        from warehouse_crawler.core.unfold import source_of
        from warehouse_crawler.extraction.corrections import CorrectionFolder
        from warehouse_crawler.store import listings, schema
        from warehouse_crawler.store.parts import current_parts
        from warehouse_crawler.tables.corrections.editions import concerns

        store, folder = self._store, CorrectionFolder(self._store)
        parts = list(current_parts(store, None, schema.extractions.c.version.contains("+")))
        told = store.catalogue.rows(
            listings.problems().where(schema.problems.c.kind == "correction")
        )
        waiting = {version.url for version in folder.stale()} if folder.corrections else set()
        for name, each in folder.corrections.items():
            table = each.table
            problems = [f"{row.url}: {row.message}" for row in told if f" {name} " in row.message]
            if any(concerns(table, url) for url in waiting):
                problems.append("not yet applied as it stands. Run `warehouse reextract`.")
            where = {key: getattr(table, key) for key in ("url", "sha256", "member", "sheet")}
            own = [part for part in parts if _name_in(part) == name]
            yield {
                "name": name,
                "id": next((f"{part.origin.key}-{part.origin.first}" for part in own), None),
                "says": str(each),
                "reason": each.reason,
                "saved_at": each.saved_at,
                "file": str(folder.file(name)),
                "source": {**where, "cell": str(table.cells), **table.place},
                "applies_to": [
                    source_of(part.origin, part.relation, part.relation.place) for part in own
                ],
                "problems": problems,
            }


def _name_in(part: Part) -> str:
    return (part.relation.corrected or "").partition(": ")[0]


def _compared(
    part: Part, before: Sight, correction: model.Correction | None, after: Sight
) -> dict[str, Any]:
    from warehouse_crawler.core.unfold import source_of
    from warehouse_crawler.tables.corrections.drafting import COMPARED
    from warehouse_crawler.tables.corrections.outline import outline

    olds = before.figures if after.table.area.overlaps(before.table.area) else []
    return {
        "correction": correction and correction.name,
        "says": correction and str(correction),
        "file": None,
        "id": None,
        "source": source_of(part.origin, after.relation, after.relation.place),
        "cells": after.corner(),
        "sheet": outline(before, after),
        "before": olds,
        "after": after.figures,
        "is_whole": max(len(olds), len(after.figures)) < COMPARED,
        "differences": list(_differences(olds, after.figures, COMPARED)),
        "findings": [each.message for each in after.relation.findings],
        "report": None,
    }


def _differences(
    before: Iterable[Mapping[str, Any]], after: Iterable[Mapping[str, Any]], most: int
) -> Iterator[dict[str, Any]]:
    olds, news = ({str(each["source"]): each for each in side} for side in (before, after))
    for cell in olds | news:
        old, new = olds.get(cell), news.get(cell)
        if old and new and all(old[key] == new[key] for key in _COMPARED_KEYS):
            continue
        if (old or len(olds) < most) and (new or len(news) < most):  # else it may come later
            yield {"before": old, "after": new}
