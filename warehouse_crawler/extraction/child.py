"""The worker process. `worker.py` is the other side, and describes the messages."""

from __future__ import annotations

import signal
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.extractors import Extractor
from warehouse_crawler.core.garbage import collect_less_often
from warehouse_crawler.core.processes import Parent
from warehouse_crawler.core.relations import Problem
from warehouse_crawler.extraction.running import CutShortError, cause_of, run, types_of
from warehouse_crawler.extraction.toolkit import Plugin


def _load(plugin: Plugin, loaded: dict[str, Extractor]) -> dict[str, Any]:
    try:
        extractors = plugin.extractors
        loaded |= {each.name: each for each in extractors}
        return {"extractors": [[each.name, each.version, types_of(each)] for each in extractors]}
    except (Exception, SystemExit) as error:
        return {"error": cause_of(error)}


def _extract(extractor: Extractor, document: Document, parent: Parent) -> None:
    for name, found in run(extractor, document):
        if isinstance(found, Problem):
            parent.send({"problem": asdict(found)})
            continue
        parent.send({"extractor": name, "relation": found.relation.to_json()})
        try:
            for batch in found.batches:
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, batch.schema) as stream:
                    stream.write_batch(batch)
                parent.send(memoryview(sink.getvalue()))
            parent.send(None)
        except CutShortError as cut:
            parent.send({"problem": asdict(cut.problem)})


def main() -> None:
    collect_less_often()
    # A signal to the whole group is for the parent, which finishes the documents under way.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    parent, loaded = Parent(), dict[str, Extractor]()
    while True:
        job = parent.receive()
        if "load" in job:
            parent.send(_load(Plugin(**job["load"]), loaded))
            continue
        document = Document(Path(job["path"]) if job["path"] else parent.receive(), **job["about"])
        for name in job["extractors"]:
            _extract(loaded[name], document, parent)
        parent.send(None)


if __name__ == "__main__":
    main()
