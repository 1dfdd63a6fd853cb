"""What the app sends that is not one of its pages: originals, inert copies, pictures, exports."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, Any
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response, StreamingResponse

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.markup import parse_html
from warehouse_crawler.core.writers import write_csv, write_xlsx
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.store import versions
from warehouse_crawler.store.trace import trace
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.tables.archives import open_member
from warehouse_crawler.web import inert
from warehouse_crawler.web.desk import Asked

EXPORT_ROWS = 200_000


@contextmanager
def document_of(warehouse: Warehouse, version: Version, member: str | None) -> Iterator[Document]:
    with versions.opened(warehouse, version) as document:
        if member:
            with open_member(document, member) as inner:
                yield inner
        else:
            yield document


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


def original(asked: Asked) -> Response:
    version = versions.by_id(asked.warehouse, asked.text("version"))
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    versions.copy_document(asked.warehouse, version.sha256, file)
    named = "." in version.name
    return _attachment(file, version.name if named else f"{version.name}.{version.type}")


def inert_page(asked: Asked) -> Response:
    version = versions.by_id(asked.warehouse, asked.text("version"))
    with document_of(asked.warehouse, version, asked.text("member")) as document:
        page = inert.Numbered(parse_html(document.read(), document.content_type))
    marked: list[int | None] = []
    if mark := asked.text("mark"):
        record = trace(asked.warehouse, mark)
        fields = [] if "value" in record else [*filter(None, record["places"].values())]
        marked = [page.number_of(each.get("xpath") or "") for each in [record["source"], *fields]]
    html = page.html(marked[1:] or marked, next(iter(marked), None))
    return HTMLResponse(html, headers={"Content-Security-Policy": inert.POLICY})


def pdf_picture(asked: Asked) -> Response:
    version = versions.by_id(asked.warehouse, asked.text("version"))
    with document_of(asked.warehouse, version, asked.text("member")) as document:
        picture, _, _ = page_image(document, asked.number("page", 1), 2)
    return Response(picture, media_type="image/png")


def spreadsheet(
    records: Iterable[Mapping[str, Any]], name: str, format: str, rows: int = 0
) -> Response:
    if format not in ("csv", "xlsx"):
        raise NotFoundError("an export is a .csv or a .xlsx file.")
    if rows > EXPORT_ROWS:
        raise UsageError(
            f"this is more than {EXPORT_ROWS:,} rows. Narrow it on the SQL page, or use "
            "`warehouse export`."
        )
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    if format == "xlsx":
        write_xlsx(records, file)
    else:  # with a byte-order mark, without which Excel garbles accents
        text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
        write_csv(records, text)
        text.detach()
    return _attachment(file, f"{name}.{format}")
