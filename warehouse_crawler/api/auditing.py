"""List the checks that the reading of each table fails."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from warehouse_crawler.api.base import Methods, PathLike, Tell, local, warn
from warehouse_crawler.api.records import Record, Source
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.system import AND_THEN

if TYPE_CHECKING:
    from warehouse_crawler.core.relations import Relation
    from warehouse_crawler.core.unfold import Origin

Found = dict[str, Any]
# The kinds of problem that say how a document was read. They belong to no one table.
_TOLD = {"doubt": "document", "unreadable": "unreadable", "correction": "correction"}


class Finding(Record):
    """A check that one table fails. With *doubted*, its *figures* have a doubt for it."""

    id: str | None
    relation: str | None
    title: str | None
    source: Source
    check: str
    message: str
    figures: int | None
    doubted: bool
    command: str | None


class CheckSummary(Record):
    """How often one check fails, with the place and message of its worst case."""

    check: str
    doubted: bool
    documents: int
    tables: int
    figures: int
    source: Source
    message: str


class Audit(Results[Finding]):
    """The failed checks, table by table. The table with the most figures in doubt comes first."""

    def __init__(self, tables: Iterable[list[Found]], checks: str | Iterable[str] | None) -> None:
        wanted = set(
            checks.replace(" ", "").split(",") if isinstance(checks, str) else checks or ()
        )
        kept = [[f for f in table if f["check"] in wanted or not wanted] for table in tables]
        ranked = [sorted(table, key=_harm, reverse=True) for table in kept if table]
        ranked.sort(key=lambda table: _harm(table[0]), reverse=True)
        super().__init__(Finding, [finding for table in ranked for finding in table])

    @property
    def summary(self) -> Results[CheckSummary]:
        """One record for each check. The one that fails in the most documents comes first."""
        by_check: dict[str, list[Finding]] = defaultdict(list)
        for finding in self:
            by_check[finding.check].append(finding)
        rows: list[Found] = [
            {
                "check": check,
                "doubted": found[0].doubted,
                "documents": len({each.source.url for each in found}),
                "tables": len({each.id for each in found if each.id}),
                "figures": sum(each.figures or 0 for each in found),
                **{key: max(found, key=_harm)[key] for key in ("source", "message")},
            }
            for check, found in by_check.items()
        ]
        rows.sort(key=lambda row: (row["doubted"], row["documents"]), reverse=True)
        return Results(CheckSummary, rows)


def _harm(finding: Mapping[str, Any]) -> tuple[bool, bool, int]:
    """A correction that has stopped applying leaves figures that are known to be misread."""
    return finding["check"] == "correction", finding["doubted"], finding["figures"] or 0


def _of_table(origin: Origin, relation: Relation, before: str, after: str) -> list[Found]:
    """*before* and *after* are what the command needs around it to run as it is."""
    from warehouse_crawler.core.unfold import source_of
    from warehouse_crawler.tables.corrections.remedies import remedy

    remedies = (remedy(each, relation) for each in relation.findings)
    options = [f" {each} --dry-run" if each else "" for each in remedies]  # the id alone shows it
    id = f"{origin.key}-{origin.first}"
    return [
        {
            "id": id,
            "relation": relation.name,
            "title": relation.title,
            "source": source_of(origin, relation, relation.place),
            "check": each.check,
            "message": each.message,
            "figures": each.figures,
            "doubted": each.doubted,
            "command": f"{before}warehouse correct {id}{option}{after}",
        }
        for each, option in zip(relation.findings, options, strict=True)
    ]


def _of_document(source: Found, kind: str, message: str) -> list[Found]:
    if kind not in _TOLD:
        return []
    nothing = dict.fromkeys(("id", "relation", "title"))
    said = {"check": _TOLD[kind], "message": message, "figures": None, "doubted": True}
    return [{**nothing, "source": source, **said, "command": None}]


def audit(
    *paths: PathLike,
    checks: str | Iterable[str] | None = None,
    workers: int | None = None,
    on_failure: Tell = warn,
) -> Audit:
    """List the checks that the tables of files, folders or ``FILE#sheet=NAME`` fail.

    *checks* keeps only those named. *workers* is the most files to read at once, by default one
    for each core. *on_failure* is told of each file that cannot be opened.
    """
    return Audit(_in_files(list(map(local, paths)), workers, on_failure), checks)


def _in_files(
    arguments: Sequence[str], workers: int | None, on_failure: Tell
) -> Iterator[list[Found]]:
    from warehouse_crawler.core.relations import Problem
    from warehouse_crawler.extraction.surveying import survey

    for argument, file, relations in survey(arguments, workers, on_failure):
        add = f"warehouse add {shlex.quote(str(argument))}{AND_THEN}"
        for found in relations:
            if isinstance(found, Problem):
                source = {"url": file.document.url, "sha256": file.sha256}
                yield _of_document(source, found.kind, found.message)
            else:
                yield _of_table(*found, add, "")


class Auditing(Methods):
    """The method that reviews how a warehouse's tables were read."""

    def audit(self, *, checks: str | Iterable[str] | None = None) -> Audit:
        """List the checks that the current tables fail; only those named in *checks*, if any."""
        return Audit(self._findings(), checks)

    def _findings(self) -> Iterator[list[Found]]:
        from warehouse_crawler.core import progress
        from warehouse_crawler.core.config import default_warehouse
        from warehouse_crawler.store import listings, schema
        from warehouse_crawler.store.parts import part_from, select_current
        from warehouse_crawler.store.versions import Version

        store = self._store
        is_usual = store.folder == default_warehouse().resolve()
        where = "" if is_usual else f" --warehouse {shlex.quote(str(store.folder))}"
        has_findings = schema.parts.c.relation.contains('"doubted"')  # spares parsing the others
        rows = store.catalogue.rows(select_current(None, has_findings))
        for row in progress.through(rows, "Auditing", "tables"):
            part = part_from(store, Version.from_row(row), row)
            yield _of_table(part.origin, part.relation, "", where)
        for row in store.catalogue.rows(listings.problems()):
            yield _of_document({"url": row.url, "sha256": row.sha256}, row.kind, row.message)
