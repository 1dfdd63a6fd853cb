"""The SQL page. A query runs in a process of its own, since DuckDB's limits do not cover all."""

from __future__ import annotations

import json
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

import psutil
from starlette.responses import Response

from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.processes import python_module
from warehouse_crawler.web.desk import Asked
from warehouse_crawler.web.downloads import EXPORT_ROWS, spreadsheet

SECONDS, MEGABYTES, RESULT_BYTES = 30, 2000, 300_000_000
PAGE_ROWS = 100
_TURNS = threading.Semaphore(2)


def _run(asked: Asked, skipped: int, most: int) -> list[dict[str, Any]]:
    job = {"folder": str(asked.warehouse.folder), "sql": asked.text("q"), "rows": [skipped, most]}
    with _TURNS, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out:
        given.write(json.dumps(job | {"memory": f"{MEGABYTES // 2}MB"}).encode())
        given.seek(0)
        module = "warehouse_crawler.web.sql_child"
        with python_module(module, stdin=given, stdout=out, stderr=subprocess.DEVNULL) as child:
            try:
                _watch(child, out)
            finally:
                child.kill()
        out.seek(0)
        try:
            answer = json.load(out)
        except ValueError:
            raise WarehouseError("the query ended without an answer. Narrow it.") from None
    if "error" in answer:
        raise UsageError(answer["error"])
    return list(answer["rows"])


def _watch(child: subprocess.Popen[bytes], out: Any) -> None:
    deadline = time.monotonic() + SECONDS
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(child.pid)
        while child.poll() is None:
            if time.monotonic() > deadline:
                raise UsageError(f"the query took more than {SECONDS} s. Narrow it with WHERE.")
            if watched.memory_info().rss > MEGABYTES * 1_000_000:
                raise UsageError(
                    f"the query took more than {MEGABYTES:,} MB. Narrow it with WHERE."
                )
            time.sleep(0.02)
    if out.seek(0, 2) > RESULT_BYTES:
        raise UsageError("the result is too large. Ask for fewer rows or columns.")


def query(asked: Asked) -> dict[str, Any]:
    page = asked.number("page", 1) or 1
    data: dict[str, Any] = {"q": asked.text("q"), "rows": [], "page": page, "pages": page}
    try:
        rows = _run(asked, (page - 1) * PAGE_ROWS, PAGE_ROWS + 1) if data["q"] else []
    except WarehouseError as error:  # shown beside the query, which must not be lost
        return data | {"error": str(error)}
    return data | {"rows": rows[:PAGE_ROWS], "pages": page + (len(rows) > PAGE_ROWS)}


def export(asked: Asked) -> Response:
    rows = _run(asked, 0, EXPORT_ROWS + 1)
    return spreadsheet(rows, "query", asked.text("format"), len(rows))
