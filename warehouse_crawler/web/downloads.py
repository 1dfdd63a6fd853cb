"""What the app sends besides its own pages: originals, sanitized pages, pictures, exports."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from typing import IO, Any
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response, StreamingResponse

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.citations import narrowed
from warehouse_crawler.api.exporting import FORMATS
from warehouse_crawler.api.flat_rows import flat_rows
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.system import scratch_file
from warehouse_crawler.core.writers import write_csv, write_xlsx
from warehouse_crawler.web import sanitizing
from warehouse_crawler.web.context import Call

EXPORT_ROWS = 200_000  # a workbook of more takes longer to write than a browser waits


def _attachment(file: IO[bytes], name: str) -> Response:
    def pieces() -> Iterator[bytes]:
        with file:
            yield from iter(partial(file.read, 1 << 20), b"")

    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Length": str(file.tell()),
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    file.seek(0)
    return StreamingResponse(pieces(), headers=headers, media_type="application/octet-stream")


def _archived(call: Call) -> Archived:
    return Archived.by_id(call.warehouse, call.text("version"))


def original(call: Call) -> Response:
    archived = _archived(call)
    version, file = archived.version, scratch_file()  # the response closes it
    archived.copy_to(file)
    named = "." in version.name
    return _attachment(file, version.name if named else f"{version.name}.{version.type}")


def bundle(call: Call) -> Response:
    asked = call.text("id").split(",") if call.text("id") else [call.text("q")]
    with ExitStack() as on_failure:
        file = on_failure.enter_context(scratch_file())
        call.warehouse.cite(*asked, field=call.text("field"), bundle=file, language=call.language)
        on_failure.pop_all()
    return _attachment(file, "citation.zip")


def sanitized_page(call: Call) -> Response:
    with _archived(call).open(call.text("member")) as document:
        page = sanitizing.NumberedPage(document)
    marked: list[int | None] = []
    if mark := call.text("mark"):
        record: dict[str, Any] = call.warehouse.trace(mark)
        record = narrowed(record, call.text("field")) if call.text("field") else record
        fields = [] if "value" in record else [*filter(None, record["places"].values())]
        marked = [page.number_of(each.get("xpath") or "") for each in [record["source"], *fields]]
    html = page.html(marked[1:] or marked, next(iter(marked), None))
    return HTMLResponse(html, headers={"Content-Security-Policy": sanitizing.POLICY})


def pdf_picture(call: Call) -> Response:
    picture = _archived(call).pdf_picture(call.number("page", 1), call.text("member"))
    return Response(picture, media_type="image/png")


def _check_size(rows: int) -> None:
    if rows > EXPORT_ROWS:
        raise UsageError(
            f"this is more than {EXPORT_ROWS:,} rows. `warehouse export` has no limit."
        )


def exported(export: Callable[..., object], name: str, format: str, rows: int = 0) -> Response:
    """Send what *export* writes, given a file and a format."""
    if format not in FORMATS:
        raise NotFoundError(f"a tidy export ends in one of {', '.join(FORMATS)}.")
    _check_size(rows)
    with ExitStack() as on_failure:
        file = on_failure.enter_context(scratch_file())
        file.write(codecs.BOM_UTF8 if format == "csv" else b"")
        export(file, format=format)
        on_failure.pop_all()
    return _attachment(file, f"{name}.{format}")


def spreadsheet(
    call: Call, records: Iterable[Mapping[str, Any]], name: str, rows: int = 0
) -> Response:
    """Send records in the call's ``format``. With ``flat``, no cell holds JSON."""
    format = call.text("format")
    if format not in ("csv", "xlsx"):
        raise NotFoundError("an export is a .csv or a .xlsx file.")
    _check_size(rows)
    records = flat_rows(records) if call.number("flat") else records
    file = scratch_file()  # the response closes it
    if format == "xlsx":
        write_xlsx(records, file)
    else:  # with a byte-order mark, without which Excel garbles accents
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        write_csv(records, text)
        text.detach()
    return _attachment(file, f"{name}.{format}")
