"""Fill a warehouse with made-up tables, without the cost of writing and reading their files."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from warehouse_crawler.archive import Response
from warehouse_crawler.core.relations import Extracted, Measure, Relation, batched
from warehouse_crawler.formats.ranges import column_letters
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.readings import Gatherer
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

AT = "2025-01-01T00:00:00Z"


def fill(folder: Path, files: Iterable[tuple[str, Iterable[Extracted]]]) -> None:
    """Store each URL's relations. Its archived bytes are a stand-in."""
    with Warehouse(folder, create=True) as warehouse:
        journal, writer = Journal(warehouse, {}), TupleWriter(warehouse)
        for url, relations in files:
            body, name = url.encode(), url.rpartition("/")[2]
            sha256, kind = hashlib.sha256(body).hexdigest(), name.rpartition(".")[2]
            response = Response(url, 200, (), body, datetime.fromisoformat(AT))
            seen = Version(url, sha256, "file", kind, name, "", len(body), AT)
            version, _ = journal.keep(seen, [])
            journal.record(Fetch(url, AT, "file", 200), journal.write(response, sha256), version)
            gatherer = Gatherer(version, {"tables": "1"}, warehouse.segments)
            for each in relations:
                gatherer.add("tables", each)
            writer.add(gatherer.finish())
            if writer.due:
                journal.commit()
                writer.commit()
        journal.commit()
        writer.commit()
        journal.end("added", None, {})
        journal.close()


def small_table(
    name: str, fields: Sequence[str], rows: Iterable[Sequence[str]], measured: bool = False
) -> Extracted:
    """Make a flat table; if *measured*, its last field holds figures."""
    last = len(fields) - 1
    relation = Relation(
        name,
        "flat",
        tuple(fields),
        columns=tuple(map(column_letters, range(len(fields)))),
        label_fields=tuple(range(last)) if measured else (),
        measures=(Measure(last, (fields[last],)),) if measured else (),
    )
    tuples = (
        {"values": list(row), "row": line, **({"numbers": [float(row[last])]} if measured else {})}
        for line, row in enumerate(rows, 2)
    )
    return Extracted(relation, batched(tuples))
