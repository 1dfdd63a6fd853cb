"""Drive Chromium from a thread of its own.

Playwright starts a program, which the crawl's event loop cannot do on Windows. The thread is used
on every system. Only :class:`Browser`'s public methods, and the *fetch* that it is given, run on
the crawl's loop.
"""

from __future__ import annotations

import asyncio
import shutil
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from warehouse_crawler import archive
from warehouse_crawler.core import system
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.text import shorten

MOST_ASSETS = 100  # for one page
QUIET_SECONDS = 0.5  # without a request or an answer, after which the page counts as loaded
BUSY_SECONDS = 30  # for the page's own scripts; time spent waiting for our requests is free
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--disable-quic",
)
_Result = TypeVar("_Result")
Fetch = Callable[[str], Coroutine[Any, Any, archive.Response | None]]


async def _on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, _Result]) -> _Result:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class Browser:
    """Chromium with no network: it gets scripts and their data from *fetch*. End with `close`."""

    def __init__(self, fetch: Fetch) -> None:
        self._fetch, self._crawl_loop = fetch, asyncio.get_running_loop()
        self._playwright: Any = None
        self._chromium: Any = None
        self._in_use, self._closed = asyncio.Lock(), asyncio.Event()
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(target=self._serve, args=[started], daemon=True)
        self._thread.start()
        self._loop = started.result()

    async def html(self, url: str, text: str) -> str:
        """Return the page as its scripts leave it."""
        return await _on(self._loop, self._html(url, text))

    async def close(self) -> None:
        await _on(self._loop, self._stop())
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    def _serve(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        try:
            loop = system.loop_for_programs()
        except OSError as error:  # such as too many open files
            return started.set_exception(error)
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            started.set_result(loop)
            runner.run(self._closed.wait())

    async def _html(self, url: str, text: str) -> str:
        asked = answered = 0

        async def answer(route: Any) -> None:
            nonlocal asked, answered
            request, found = route.request, None
            if request.is_navigation_request() and request.url == url:
                return await route.fulfill(body=text, content_type="text/html; charset=utf-8")
            is_needed = request.resource_type in ("script", "xhr", "fetch")
            if is_needed and request.method == "GET" and asked < MOST_ASSETS:
                asked += 1
                try:
                    found = await _on(self._crawl_loop, self._fetch(request.url))
                finally:
                    answered += 1
            if found:
                headers = {"Access-Control-Allow-Origin": "*"}
                kind = found.header("Content-Type")
                await route.fulfill(body=found.body, content_type=kind, headers=headers)
            else:
                await route.abort("aborted")

        async with self._in_use:
            chromium = await self._launched()
            context = await chromium.new_context(service_workers="block", accept_downloads=False)
            try:
                await context.route("**/*", answer)
                page = await context.new_page()
                await page.goto(url, wait_until="commit")
                answered_before = -1
                while answered_before != asked:
                    answered_before = answered
                    await asyncio.sleep(QUIET_SECONDS)
                return str(await asyncio.wait_for(page.content(), BUSY_SECONDS))
            finally:
                await context.close()

    async def _launched(self) -> Any:
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        if self._chromium is None or not self._chromium.is_connected():
            try:
                self._chromium = await self._playwright.chromium.launch(
                    executable_path=next(filter(None, map(shutil.which, _PROGRAMS)), None),
                    args=_FLAGS,
                    chromium_sandbox=not system.is_root(),
                )
            except Error as error:
                cause = shorten(str(error).partition("\n")[0], 200)
                raise WarehouseError(
                    f"Chromium did not start ({cause}). Put it on PATH, or run "
                    "`playwright install chromium`."
                ) from None
        return self._chromium

    async def _stop(self) -> None:
        async with self._in_use:  # a page that was dropped closes first
            if self._playwright:
                await self._playwright.stop()
