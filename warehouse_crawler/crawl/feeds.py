"""Feed exporters that unfold a document's item into a record for each tuple."""

from __future__ import annotations

import codecs
import csv
import json
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, JsonItemExporter, JsonLinesItemExporter
from scrapy.settings import BaseSettings

from warehouse_crawler.core.errors import UsageError, WarehouseError, explained
from warehouse_crawler.core.writers import flatten, inert
from warehouse_crawler.crawl.assembly import assembly_of
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.items import DocumentItem


def check_feeds(settings: BaseSettings) -> None:
    """Refuse Scrapy's other feed formats, which would write a batch as one opaque value,
    and files that cannot be written, which Scrapy would only notice at the first tuple."""
    exporters = settings.getwithbase("FEED_EXPORTERS")
    for uri, feed in settings.getdict("FEEDS").items():
        if str(exporters.get(feed.get("format"))).startswith("scrapy.exporters."):
            raise UsageError(
                f"{uri}: tuples cannot be written as {feed['format']}. Use .jsonl, .json or .csv; "
                "`warehouse export` also writes Parquet and XLSX."
            )
        if ":" not in os.path.splitdrive(uri)[1] and not _writable(Path(uri).absolute()):
            raise UsageError(f"{uri} cannot be written. Check the path and its rights.")


def _writable(path: Path) -> bool:
    nearest = next(each for each in (path, *path.parents) if each.exists())
    return nearest.is_dir() != (nearest == path) and os.access(nearest, os.W_OK)


def fail_on_lost_feed(state: CrawlState, report: Report) -> None:
    """Scrapy only logs a feed that it cannot close, with a traceback."""

    def explain(record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if not isinstance(error, OSError):
            return True
        if not state.error:
            state.fail(str(explained(error, "the feed")))
            report.tell(f"error: {state.error}")
        return False

    logging.getLogger("scrapy.extensions.feedexport").addFilter(explain)


class _Unfolding(BaseItemExporter):
    _state: CrawlState
    _file: IO[bytes]

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        exporter = cls(file, **options)  # type: ignore[call-arg]
        exporter._state, exporter._file = assembly_of(crawler).state, file
        return exporter

    def export_item(self, item: Any) -> None:
        if self._state.error:
            return
        try:
            for record in self._records(item):
                self._write(record)
        except OSError as error:
            self._state.fail(str(explained(error, getattr(self._file, "name", "the feed"))))
        except WarehouseError as error:
            self._state.fail(str(error))

    def _records(self, item: Any) -> Iterator[Mapping[str, Any]]:
        if isinstance(item, DocumentItem):
            return item.tuples()
        return iter([ItemAdapter(item).asdict()])

    def _write(self, record: Mapping[str, Any]) -> None:
        raise NotImplementedError


class JsonLinesExporter(_Unfolding, JsonLinesItemExporter):
    """Writes a line of JSON for each tuple."""

    def _write(self, record: Mapping[str, Any]) -> None:
        if self.fields_to_export or self.encoding != "utf-8":
            JsonLinesItemExporter.export_item(self, record)
        else:  # the usual case, without the cost of an adapter for each tuple
            line = json.dumps(record, ensure_ascii=False, default=str) + "\n"
            self.file.write(line.encode("utf-8", "replace"))


class JsonExporter(_Unfolding, JsonItemExporter):
    """Writes one JSON array of all the tuples."""

    def _write(self, record: Mapping[str, Any]) -> None:
        JsonItemExporter.export_item(self, record)


class CsvExporter(_Unfolding):
    """Writes a row for each tuple, with no cell that a spreadsheet would run as a formula."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._writer = csv.writer(codecs.getwriter(self.encoding or "utf-8")(file, "replace"))
        self._columns: list[str] | None = None

    def _write(self, record: Mapping[str, Any]) -> None:
        flat = flatten(record)
        if self._columns is None:
            self._columns = list(self.fields_to_export or flat)
            self._writer.writerow(map(inert, self._columns))
        self._writer.writerow(inert(flat.get(column)) for column in self._columns)
