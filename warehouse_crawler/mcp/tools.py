"""The tools. A class's fields are its arguments, and its docstring is what the assistant reads."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel, Field

from warehouse_crawler.api import NotFoundError, Warehouse
from warehouse_crawler.api.limited_sql import limited_rows
from warehouse_crawler.api.stored_tables import StoredTable
from warehouse_crawler.language.plans import Plan
from warehouse_crawler.mcp import sql_rows
from warehouse_crawler.mcp.replies import Data, Reply, cited, filled


class Tool(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """One call. A misspelt argument is refused, since ignoring a filter would give other data."""

    @abstractmethod
    def run(self, warehouse: Warehouse) -> Reply: ...


class _Paged(Tool):
    offset: int = Field(0, ge=0, le=1_000_000)
    limit: int = Field(10, ge=1, le=100)

    def page(self, head: Data, key: str, items: Sequence[Any]) -> Reply:
        rest = items[self.offset :][: self.limit + 1]
        return Reply(head, key, rest, self.offset, self.limit)


class _Filtered(_Paged):
    site: str | None = Field(None, description="A host, with its subdomains")
    area: str | None = Field(None, description="A place's name or id, with the places inside it")
    period: str | None = Field(None, description="2020, 2020-Q2, 2020-W16, 2015/2019 or 2015/")
    type: str | None = Field(None, description="The file's format: csv, xlsx, pdf...")
    doubtful: bool | None = None

    def filters(self) -> Data:
        return self.model_dump(exclude={"words", "offset", "limit"})


class Tables(_Filtered):
    """List the tables that have all the words, or their synonyms in English, French, German or
    Spanish. Start here, with one or two words or none."""

    words: str = ""

    def run(self, warehouse: Warehouse) -> Reply:
        found = warehouse.tables(self.words, n=self.offset + self.limit + 1, **self.filters())
        return self.page({"total": found.total}, "tables", [_entry(each) for each in found])


class Describe(Tool):
    """Give one table's measures, units, dimensions with their members, areas, periods, notes and
    doubts: the words for a plan. Lists stop at 100, and their counts say how many there are."""

    id: str = Field(description="Of a table, or of any of its figures")

    def run(self, warehouse: Warehouse) -> Reply:
        table = StoredTable(warehouse, self.id.strip())
        if not (entry := table.entry()):
            raise NotFoundError(f"{self.id} is in no current table. List those with `tables`.")
        first = next(table.rows())
        said = _entry(entry) | filled(entry, "measures measure_count units periods doubts")
        said |= {
            "listing": filled(entry["listing"], "link_text title description licence modified"),
            "dimensions": [filled(d, "name count members labels") for d in entry["dimensions"]],
            "areas": {area["id"]: area["name"] for area in entry["areas"]},
            "notes": [note["text"] for note in first.get("notes", ()) if note["kind"] != "title"],
            "first": cited(first),
        }
        return Reply(filled(said))


class Search(_Filtered):
    """Find the figures and text nearest to some words, best first. These are candidates, not
    answers: `missing` has the words that each lacks, so read its labels and period."""

    words: str

    def run(self, warehouse: Warehouse) -> Reply:
        found = warehouse.search(self.words, self.offset + self.limit + 1, **self.filters())
        results = [cited(each) | filled(each["match"], "missing later_edition") for each in found]
        return self.page({}, "results", results)


class Ask(_Paged):
    """Look a figure up, or compute from figures. Gives the value with its working and evidence, or
    the reason for giving none. Arithmetic that would mislead is refused.

    Use few `words`, the table's own, and put the period in `when`: {"period": "2020-Q1"} or
    {"text": "week to 17 April 2020"}. A dimension that is left out means its total.
    - lookup: one subject.
    - change, relative-change: the earlier subject, then the later.
    - difference, ratio, comparison, share: the first against the second (the whole, in a share).
    - sum, mean: several subjects, or one with `over`, the noun for what varies: "state", "week".
    - extreme: one subject, `over` and `direction` (up is highest); `wants` "label" for "which?".
      For "grew fastest", `of` is "relative-change", with the earlier and the later subject.
    - rank: the subject to place, then those to place it among, with `over` and `direction`.
    - count: one subject, `over`, `direction` and `threshold`.
    Example: {"plan": {"operation": "change", "subjects": [
    {"words": "births", "area": "Wales", "when": {"period": "2019"}},
    {"words": "births", "area": "Wales", "when": {"period": "2020"}}]}}"""

    plan: Plan

    def run(self, warehouse: Warehouse) -> Reply:
        answer = warehouse.ask(plan=asdict(self.plan))
        said = filled(answer, "unit working assumed doubts reason explanation missing")
        return _with_evidence(self, {"value": answer.value} | said, answer)


class Series(_Paged):
    """Follow a figure through time, across files: one figure for each period, in order, from the
    latest edition. Report any `break`, `gap` (periods missing before it) or doubtful `joined`."""

    id: str = Field(description="Of a figure or a series")
    limit: int = Field(60, ge=1, le=100)

    def run(self, warehouse: Warehouse) -> Reply:
        points = [cited(p) | filled(p, "break gap joined") for p in warehouse.series(self.id)]
        span = {"first": points[0].get("period"), "last": points[-1].get("period")}
        return self.page({"total": len(points)} | span, "points", points)


class Check(_Paged):
    """Check one sentence that has numbers: supported, contradicted or no-evidence. The last says
    nothing of whether it is true. Name the subject, the place and the period in the sentence.
    The evidence stops at 60 figures for each number."""

    claim: str

    def run(self, warehouse: Warehouse) -> Reply:
        verdict = warehouse.check(self.claim)
        said = _verdict(verdict)
        if len(parts := verdict["parts"]) > 1:
            said = filled(verdict, "verdict assumed") | {"parts": [*map(_verdict, parts)]}
        return _with_evidence(self, said, verdict)


class Sql(_Paged):
    """Run one DuckDB SELECT, for what `ask` cannot do. It reads the warehouse only, for 30 s.

    Numbers need the ids that they come from: select `id, amount`; in a join, `a.id AS a_id,
    a.amount AS a_amount` for each side; beside an aggregate, `list(id) AS ids`. Sources and doubts
    are then attached, so do not select them. Use ORDER BY if you page.
    - tidy('TABLE_ID'): id, measure, a column for each dimension, area.id, area.name, period,
      period_start, period_end, amount, unit, flag, doubt, aggregate.
    - figures, of all tables: the same, with dimensions['name'], labels, title, relation, series.
    - tuples (id, relation, fields['name']), files, changes, problems; DESCRIBE lists columns.
    In a sum, keep `aggregate IS NULL` and one unit: totals stand beside their parts."""

    query: str
    limit: int = Field(30, ge=1, le=100)
    uncited: bool = Field(False, description="Allow numbers with no id, never to be published")

    def run(self, warehouse: Warehouse) -> Reply:
        rows = limited_rows(warehouse, self.query, self.offset, self.limit + 1)
        items = [
            *sql_rows.grounded(warehouse, rows[: self.limit], self.uncited),
            *rows[self.limit :],
        ]
        return Reply({}, "rows", items, self.offset, self.limit, sql_rows.NOTE)


class Cite(_Paged):
    """Give a citation for each figure or tuple, to quote whole: it ends with any warning, such as
    a doubt or a later revision."""

    ids: list[str] = Field(min_length=1, max_length=100)
    language: Literal["en", "fr"] = "en"

    def run(self, warehouse: Warehouse) -> Reply:
        citations = []
        for id in self.ids:
            record, citation = warehouse.trace(id), warehouse.cite(id, language=self.language)[0]
            latest = {"latest": cited(citation.latest)} if citation.latest else {}
            citations.append({"citation": citation.text} | cited(record) | latest)
        return self.page({}, "citations", citations)


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool
    for tool in (Tables, Describe, Search, Ask, Series, Check, Sql, Cite)
}


def _entry(table: Mapping[str, Any]) -> Data:
    said = filled(table, "id title figures doubted area_count")
    if periods := table["periods"]:
        said["periods"] = f"{periods['first']} to {periods['last']}"
    if not table["latest"]:
        said["has_later_edition"] = True
    return said | filled(table["source"], "url member sheet")


def _verdict(verdict: Mapping[str, Any]) -> Data:
    said = filled(verdict, "verdict reason explanation claimed found working assumed unmatched")
    evidence = verdict["evidence"]
    more = {
        "evidence_ids": [each["id"] for each in evidence],
        "doubts": sorted({each["doubt"] for each in evidence if each["doubt"]}),
        "revised": {key: cited(each) for key, each in (verdict["revised"] or {}).items()},
    }
    return said | filled(more)


def _with_evidence(call: _Paged, head: Data, result: Mapping[str, Any]) -> Reply:
    """Page the figures behind a result or, if there are none, those that came closest."""
    key = next((k for k in ("evidence", "candidates", "nearest") if result.get(k)), "evidence")
    return call.page(head | {f"{key}_count": len(result[key])}, key, [*map(cited, result[key])])
