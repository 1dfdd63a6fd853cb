"""Receive a file that was dropped on a page."""

from __future__ import annotations

from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from warehouse_crawler.api.uploads import add_upload, checked_name
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.system import scratch_folder
from warehouse_crawler.web.context import Call, Services


async def receive(services: Services, request: Request) -> Response:
    """The body is the file itself, whose length the guard has checked. It never sits in memory."""
    call = Call(services, request.query_params)
    name, wrappers = checked_name(call.text("name")), services.sites.wrappers_folder()
    with scratch_folder() as folder:
        body = Path(folder) / "body"
        try:
            with body.open("wb") as out:
                async for chunk in request.stream():
                    out.write(chunk)
        except ClientDisconnect as error:
            raise UsageError(f"{name} did not arrive whole. Send it again.") from error
        known = wrappers if wrappers.is_dir() else None
        url = call.text("url") or None
        return JSONResponse(
            await run_in_threadpool(add_upload, call.warehouse, body, name, url, known)
        )
