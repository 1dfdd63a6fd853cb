"""Put a new table in its dataset, and each of its runs in a series."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from warehouse_crawler.analysis.observations import Observations, Run
from warehouse_crawler.analysis.series import blocks, datasets
from warehouse_crawler.analysis.series.alignment import DISAGREES, MARKS, Pair, align
from warehouse_crawler.analysis.series.blocks import UNDATED, Join
from warehouse_crawler.analysis.series.captions import Caption, caption_of, names_of
from warehouse_crawler.analysis.series.datasets import Verdict, hash_of
from warehouse_crawler.analysis.series.sides import reading_of
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.warehouse import Warehouse

CANDIDATES = 4  # datasets that a table is compared with
NEIGHBOURS = 3  # tables of its dataset in which a run's partner is sought
COMMON = 50  # datasets. A mark that so many share tells nothing
SAMPLE = 5000  # runs by which a table of several blocks is judged
KEPT_PARTS = 32  # in memory: neighbours are often compared with the same few
RIVAL = "another table fits as well, and only the amounts chose between them"
SCHEMA = """
CREATE TABLE tables (
    part INTEGER PRIMARY KEY, id TEXT, dataset TEXT, document TEXT, last TEXT, caption TEXT
);
CREATE INDEX tables_by_dataset ON tables (dataset, last, id);
CREATE INDEX tables_by_document ON tables (document, dataset);
-- A dataset's marks outlast its tables: they only suggest where to look.
CREATE TABLE marks (mark INTEGER, dataset TEXT, PRIMARY KEY (mark, dataset)) WITHOUT ROWID;
CREATE INDEX marks_by_dataset ON marks (dataset);
"""


class Table(NamedTuple):
    """A table in the index."""

    part: int
    id: str
    dataset: str  # the id of the first table that was put in it
    caption: Caption


class _Match(NamedTuple):
    verdict: Verdict
    table: Table
    pairs: list[Pair]


def tables_where(db: sqlite3.Connection, condition: str, *values: object) -> list[Table]:
    rows = db.execute(f"SELECT part, id, dataset, caption FROM tables WHERE {condition}", values)
    return [Table(part, id, dataset, Caption.from_json(text)) for part, id, dataset, text in rows]


class Placer:
    """Adds tables to the index. Each costs a few comparisons, however many there are."""

    def __init__(self, warehouse: Warehouse, db: sqlite3.Connection) -> None:
        self._warehouse, self._db = warehouse, db
        self._located = lru_cache(KEPT_PARTS)(lambda id: locate_part(warehouse, id)[1])
        self._names: dict[str, list[tuple[list[str], list[str]]]] = {}  # of the last file's tables

    def add(self, part: Part, publisher: str) -> Iterator[None]:
        """Index a table, and yield after each block of a large one."""
        if not (part.relation.measures and part.count and (runs := self._runs(part))):
            return
        id, caption = f"{part.origin.key}-{part.origin.first}", caption_of(part, runs)
        by_labels = datasets.label_marks(publisher, caption, runs)
        by_amounts = datasets.amount_marks(publisher, runs)
        matches = self._matches(caption, runs, by_labels, by_amounts)
        others = [each for each in matches if not self._claimed(each, id, caption)]
        best = others.pop(0) if others else None
        if best and others and others[0].verdict.strength[:-1] == best.verdict.strength[:-1]:
            rival = others[0].table.caption
            if rival.first <= best.table.caption.last and best.table.caption.first <= rival.last:
                best = best._replace(verdict=best.verdict._replace(doubt=RIVAL))
        table = Table(part.id, id, best.table.dataset if best else id, caption)
        yield from self._write(table, part, best)
        marks = [(mark, table.dataset) for mark in by_labels + by_amounts]
        self._db.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?)", marks)
        for other in others:
            if best and not (best.verdict.doubt or other.verdict.doubt):
                yield from self._merge(other.table.dataset, table)

    def _runs(self, part: Part) -> list[Run]:
        """Return the dated runs by which a table is compared."""
        first, *rest = blocks.split(part)
        runs = [run for run in Observations.of(self._warehouse, first).runs if run.frequency]
        return runs[:SAMPLE] if rest else runs

    def _part(self, table: Table) -> Part:
        return self._located(table.id)

    def _matches(
        self, caption: Caption, runs: list[Run], by_labels: list[int], by_amounts: list[int]
    ) -> list[_Match]:
        """Return the datasets that a table may belong to, the likeliest first."""
        equal = self._votes(by_amounts)
        found, tried = [], 0
        for dataset, _ in (self._votes(by_labels) + equal + equal).most_common(COMMON):
            nearest = self._nearest(dataset, caption)
            for near in nearest:
                # An edition may give its table twice under other names. Either may be continued.
                is_peer = near.caption.document == nearest[0].caption.document != caption.document
                if (near is nearest[0] or is_peer) and (
                    dataset in equal or datasets.may_continue(near.caption, caption)
                ):
                    found.append(self._match(near, caption, runs))
                    tried += 1
                    break
            if tried == CANDIDATES:
                break
        return sorted(filter(None, found), key=lambda each: each.verdict.strength, reverse=True)

    def _claimed(self, match: _Match, id: str, new: Caption) -> bool:
        """Whether another table of the new file has the names that this one only comes near."""
        old = match.table.caption
        names = old.title, old.sheet
        if match.verdict.proven or old.document == new.document or names == (new.title, new.sheet):
            return False
        key = id.partition("-")[0]
        if key not in self._names:
            beside = parts_of(self._warehouse, locate_part(self._warehouse, id)[0])
            self._names = {key: [names_of(part.relation) for part in beside]}
        return names in self._names[key]

    def _votes(self, marks: list[int]) -> Counter[str]:
        votes: Counter[str] = Counter()
        for mark in marks:
            query = "SELECT dataset FROM marks WHERE mark = ? LIMIT ?"
            if len(held := self._db.execute(query, (mark, COMMON)).fetchall()) < COMMON:
                votes.update(dataset for (dataset,) in held)
        return votes

    def _nearest(self, dataset: str, new: Caption) -> list[Table]:
        """Return a dataset's tables that are nearest in time, with any rival in its file first."""
        found = {
            table.part: table
            for where, values in (
                ("last <= ? ORDER BY last DESC, id DESC", [new.last]),
                ("last > ? ORDER BY last, id", [new.last]),
                ("document = ? AND +last >= ? ORDER BY +last, +id", [new.document, new.first]),
            )
            for table in tables_where(
                self._db, f"dataset = ? AND {where} LIMIT {NEIGHBOURS}", dataset, *values
            )
        }

        def distance(table: Table) -> tuple[bool, bool, int]:
            old = table.caption
            apart = old.last < new.first or new.last < old.first
            days = abs(date.fromisoformat(old.last) - date.fromisoformat(new.last)).days
            return apart, apart or old.document != new.document, days

        return sorted(found.values(), key=distance)[:NEIGHBOURS]

    def _match(self, table: Table, caption: Caption, runs: list[Run]) -> _Match | None:
        theirs = self._runs(self._part(table))
        pairs = align(theirs, runs)
        verdict = datasets.judge(table.caption, caption, pairs, min(len(theirs), len(runs)))
        return verdict and _Match(verdict, table, pairs)

    def _write(self, table: Table, part: Part, match: _Match | None) -> Iterator[None]:
        pieces = blocks.split(part)
        if len(pieces) == 1:
            read = Observations.of(self._warehouse, part)
            blocks.write(self._db, read, *self._numbered(table, read, match))
        else:
            join = match and Join(match.table.id, *match.verdict[:2])
            for piece in pieces:
                read = Observations(piece)
                numbers = [_own_number(run) for run in read.runs]
                blocks.write(self._db, read, numbers, [join] * len(numbers))
                yield
        caption = table.caption
        row = *table[:3], caption.document, caption.last, caption.to_json()
        self._db.execute("REPLACE INTO tables VALUES (?, ?, ?, ?, ?, ?)", row)

    def _numbered(
        self, table: Table, read: Observations, match: _Match | None
    ) -> tuple[list[int], list[Join | None]]:
        """Give each run its partner's series, or else one that is named after its labels."""
        dated = [run for run in read.runs if run.frequency]
        numbers: dict[Run, int] = {}
        joins: dict[Run, Join] = {}
        seen: set[int] = set()
        for near in self._nearest(table.dataset, table.caption) if match else ():
            if len(numbers) == len(dated):
                break
            theirs, taken = blocks.run_numbers(self._db, near.part), set(numbers.values())
            fresh = not seen.issuperset(theirs) and not taken.issuperset(theirs)
            seen.update(theirs)
            if match and near.part != match.table.part:
                found = self._match(near, table.caption, dated) if fresh else None
            else:
                found = match
            for pair in found.pairs if found and match else ():
                number = theirs[pair.a.table.run[pair.a.at[0]]]
                run = read.runs[read.run[pair.b.at[0]]]
                refused = pair.doubt == DISAGREES and not _alike(near, table, pair)
                if found and match and not (run in numbers or number in taken or refused):
                    doubt = None if pair.evidence.agrees else pair.doubt or match.verdict.doubt
                    numbers[run] = number
                    joins[run] = Join(near.id, f"{found.verdict.reason}, and {pair.reason}", doubt)
        for run in dated:
            if run not in numbers:
                own = _own_number(run)
                numbers[run] = hash_of(table.id, own) if own in seen or run.repeat else own
        _join_along(table, dated, numbers, joins)
        return [numbers.get(run, UNDATED) for run in read.runs], [*map(joins.get, read.runs)]

    def _merge(self, other: str, bridge: Table) -> Iterator[None]:
        """A table that fits two datasets may fill the gap between them: move the smaller over."""
        count = "SELECT count(*) FROM tables WHERE dataset = ?"
        (own,) = self._db.execute(
            "SELECT dataset FROM tables WHERE part = ?", bridge[:1]
        ).fetchone()
        source, target = sorted(
            (other, own), key=lambda each: self._db.execute(count, (each,)).fetchone()
        )
        while nearest := self._nearest(source, bridge.caption):
            table, part = nearest[0], self._part(nearest[0])
            near = self._nearest(target, table.caption)[0]
            match = self._match(near, table.caption, self._runs(part))
            if not match or match.verdict.doubt:
                return
            yield from self._write(table._replace(dataset=target), part, match)
        self._db.execute(
            "UPDATE OR IGNORE marks SET dataset = ? WHERE dataset = ?", (target, source)
        )


def _own_number(run: Run) -> int:
    if not run.frequency:
        return UNDATED
    area = run.area and run.area.id
    return hash_of(run.measure, run.dimensions, area, run.unit, run.frequency, run.repeat)


def _alike(old: Table, new: Table, pair: Pair) -> bool:
    """Whether amounts that differ widely are yet a revision: small or early ones often do."""
    same = reading_of(pair.a).wording.words == reading_of(pair.b).wording.words
    return same and not pair.a.repeat and old.caption.document != new.caption.document


def _join_along(
    table: Table, runs: Sequence[Run], numbers: dict[Run, int], joins: dict[Run, Join]
) -> None:
    """Join runs of one table that share no period, and whose labels differ only by marks."""
    groups = defaultdict(list)
    for run in runs:
        wording, _, area = reading_of(run)
        groups[area, run.frequency, wording.loose, wording.unit].append(run)
    for group in groups.values():
        periods = [when for run in group for when in run.periods] if group[1:] else []
        if periods and len(set(periods)) == len(periods):
            first, *rest = sorted(group, key=lambda run: run not in joins)
            for run in rest:
                if run not in joins:
                    numbers[run], joins[run] = numbers[first], Join(table.id, MARKS, None)
