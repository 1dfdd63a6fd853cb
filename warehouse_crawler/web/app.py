"""The routes. Each page's data is also at the same path under /api, as JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from warehouse_crawler.core.errors import NotFoundError, UsageError, WarehouseError, explained
from warehouse_crawler.core.system import ignore_registered_types
from warehouse_crawler.web import (
    answers,
    browsing,
    checking,
    correcting,
    downloads,
    sites,
    sources,
    sql,
    teaching,
    uploads,
    watching,
)
from warehouse_crawler.web.context import Call, Services
from warehouse_crawler.web.guard import UPLOAD_PATH, Guard
from warehouse_crawler.web.pages import LANGUAGES, language_of, render, worded

View = Callable[[Call], Any]

_STATUSES: dict[type, int] = {NotFoundError: 404, UsageError: 400}
PAGES: dict[str, tuple[View, str]] = {
    "/search": (answers.search, "search.html"),
    "/check": (checking.check, "check.html"),
    "/tables": (answers.tables, "tables.html"),
    "/publishers": (browsing.publishers, "publishers.html"),
    "/files": (browsing.files, "files.html"),
    "/table/{id}": (browsing.table_page, "table.html"),
    "/series/{id}": (browsing.series, "series.html"),
    "/changes": (watching.history, "changes.html"),
    "/watches": (watching.watches, "watches.html"),
    "/source/{id}": (sources.source, "source.html"),
    "/doubts": (correcting.doubts, "doubts.html"),
    "/correct/{id}": (correcting.preview, "correct.html"),
    "/teach": (teaching.archived_pages, "teach.html"),
    "/lessons/{id}": (teaching.lesson, "lesson.html"),
    "/sites": (sites.listing, "sites.html"),
    "/sites/{name}": (sites.site, "site.html"),
    "/sql": (sql.query, "sql.html"),
}
FILES: dict[str, View] = {
    "/api/table/{id}": browsing.table,
    "/api/series/{id}": answers.series,
    "/export/search.{format}": answers.export_search,
    "/export/table/{id}.{format}": answers.export_table,
    "/export/series/{id}.{format}": answers.export_series,
    "/api/wrapper-name": teaching.wrapper_name,
    "/export/sql.{format}": sql.export,
    "/api/changes": watching.latest,
    "/export/changes.{format}": watching.export,
    "/watches.atom": watching.feed,
    "/export/bundle.zip": downloads.bundle,
    "/archive/{version}/file": downloads.original,
    "/archive/{version}/page": downloads.sanitized_page,
    "/archive/{version}/picture": downloads.pdf_picture,
}
ACTIONS: dict[str, View] = {
    "/correct/{id}": correcting.save,
    "/corrections/{name}/withdraw": correcting.withdraw,
    "/wrappers/{name}/{action}": teaching.change_wrapper,
    "/lessons": teaching.begin,
    "/lessons/{id}/{action}": teaching.act,
    "/watches": watching.watch,
    "/watches/remove": watching.unwatch,
    "/notify": watching.notify,
    "/sites": sites.add,
    "/sites/{name}/{action}": sites.act,
}


def _json(data: Any, status: int = 200) -> Response:
    return Response(json.dumps(data, default=str), status, media_type="application/json")


def _route(
    services: Services, path: str, view: View, template: str = "", method: str = "GET"
) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            body = await request.json() if method == "POST" else {}
        except (ValueError, RecursionError):
            body = None
        if not isinstance(body, dict):
            raise UsageError("send a JSON object.")
        values = {**request.query_params, **body, **request.path_params}
        call = Call(services, values, language_of(request))
        data = await run_in_threadpool(view, call)
        if isinstance(data, Response):
            return data
        return render(request, template, data) if template else _json(data)

    return Route(path, endpoint, methods=[method])


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, WarehouseError | OSError):
        status = _STATUSES.get(type(error), 422)
        message = str(explained(error) if isinstance(error, OSError) else error)
    else:
        status, message = (
            500,
            "a fault in warehouse-crawler. Please report it, with what you were doing.",
        )
    if request.url.path.startswith("/api/"):
        if (language := request.headers.get("x-page-language", "")) in LANGUAGES:
            message = worded(message, language)
        return _json({"error": message}, status)
    return render(request, "failure.html", {"status": status, "message": message}, status)


def build(
    services: Services, password: str | None = None, names: Collection[str] = ()
) -> Starlette:
    routes: list[BaseRoute] = [_route(services, "/", browsing.home, "home.html")]
    # A page's data may be given otherwise in FILES, so those come first.
    routes += [_route(services, path, view) for path, view in FILES.items()]
    routes += [_route(services, path, *page) for path, page in PAGES.items()]
    routes += [_route(services, f"/api{path}", view) for path, (view, _) in PAGES.items()]
    routes += [
        _route(services, f"/api{path}", view, method="POST") for path, view in ACTIONS.items()
    ]
    routes.append(Route(UPLOAD_PATH, partial(uploads.receive, services), methods=["POST"]))
    routes.append(_route(services, "/check", *PAGES["/check"], method="POST"))  # a long article
    ignore_registered_types()
    routes.append(Mount("/static", StaticFiles(packages=[(__package__, "static")])))
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, password=password, names=names)],
        exception_handlers=dict.fromkeys((WarehouseError, OSError, HTTPException, 500), _failure),
    )
