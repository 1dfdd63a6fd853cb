"""Store documents with made-up extractions, without an extractor."""

import hashlib
from datetime import datetime

from warehouse_crawler.archive import Response
from warehouse_crawler.core.relations import Extracted, Relation, batched
from warehouse_crawler.store.journal import Fetch, Journal
from warehouse_crawler.store.queries import Queries
from warehouse_crawler.store.readings import Gatherer, record_sources
from warehouse_crawler.store.tuples import TupleWriter
from warehouse_crawler.store.versions import Version


def fetched(warehouse, url, body=b"a,b", at="2024-01-01T00:00:00Z", sheet=""):
    journal, sha256 = Journal(warehouse, {}), hashlib.sha256(body).hexdigest()
    location = journal.write(Response(url, 200, (), body, datetime.fromisoformat(at)), sha256)
    seen = Version(url, sha256, "file", "csv", "a.csv", "", len(body), at, sheet)
    version, _ = journal.keep(seen, journal.history(url))
    journal.record(Fetch(url, at, "file", 200), location, version)
    journal.commit()
    journal.close()
    return version


def flat(*texts, name="table"):
    rows = ({"values": [text], "row": number} for number, text in enumerate(texts, 2))
    return Extracted(Relation(name, "flat", ("text",), columns=("A",)), batched(rows))


def read(warehouse, version, *found, extractor="tables", release="1"):
    gatherer = Gatherer(version, {extractor: release}, warehouse.segments)
    for each in found:
        gatherer.add(extractor, each)
    reading = gatherer.finish()
    record_sources(reading)
    return reading


def extracted(warehouse, version, *found, **by):
    reading, writer = read(warehouse, version, *found, **by), TupleWriter(warehouse)
    writer.add(reading)
    writer.commit()
    return reading


def ask(warehouse, query, as_of=None):
    with Queries(warehouse, as_of) as queries:
        return list(queries.records(query))


def texts(warehouse, as_of=None):
    found = ask(warehouse, "select fields['text'] as text from tuples order by 1", as_of)
    return [row["text"] for row in found]
