"""Run a page's scripts in Chromium, to find the links that they build.

The browser has no network of its own. Whatever it asks for becomes a task of the scheduler, so
robots.txt, the delay, the budget, the address guard, the archive and replay all still hold.
"""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from warehouse_crawler import archive
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.markup import decode_html
from warehouse_crawler.core.text import shorten
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.frontier import Link, Scope, read_page, resolve

MOST_ASSETS = 100  # for one page
KEPT_BYTES = 100_000_000  # of scripts and their data, so that a site's bundle is fetched once
QUIET_SECONDS = 0.5  # without a request, after which the page counts as loaded
BUSY_SECONDS = 30  # for the page's own scripts; time spent waiting for our requests is free
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-proxy-server",
    "--disable-quic",
)
Rendered = Callable[[list[Link], str | None], None]  # the links, and what went wrong


def require_playwright() -> None:
    if find_spec("playwright") is None:
        raise UsageError('render needs an extra. In a checkout: pip install ".[render]"')


class Renderer:
    """Renders one page at a time. It gives the page's requests to *queue*, then calls *wake*."""

    def __init__(
        self,
        scope: Scope,
        max_links: int,
        queue: Callable[[Task], None],
        wake: Callable[[], None],
        state: CrawlState,
    ) -> None:
        self._scope, self._max_links = scope, max_links
        self._queue, self._wake, self._state = queue, wake, state
        self._playwright: Any = None
        self._browser: Any = None
        self._assets: dict[str, archive.Response | None] = {}
        self._job: asyncio.Future[None] | None = None
        self._waiting = self._asked = 0
        self.busy = False

    def render(self, url: str, body: bytes, content_type: str, then: Rendered) -> None:
        async def job() -> None:
            from playwright.async_api import Error

            links, problem = [], None
            try:
                html = await self._html(url, decode_html(body, content_type)[0])
                page = read_page(url, html.encode(), "text/html; charset=utf-8", self._max_links)
                links = page.links
            except (Error, TimeoutError) as error:
                cause = shorten(str(error).partition("\n")[0]) or "its scripts did not end"
                problem = f"not rendered: {cause}"
            except WarehouseError as error:
                self._state.fail(str(error))
            if not self._state.error:
                with self._state.guarded():
                    then(links, problem)
            self.busy = False
            self._wake()

        self.busy, self._job = True, asyncio.ensure_future(job())

    async def _html(self, url: str, text: str) -> str:
        async def answer(route: Any) -> None:
            request = route.request
            if request.is_navigation_request() and request.url == url:
                await route.fulfill(body=text, content_type="text/html; charset=utf-8")
            elif found := await self._asset(request):
                headers = {"Access-Control-Allow-Origin": "*"}
                kind = found.header("Content-Type")
                await route.fulfill(body=found.body, content_type=kind, headers=headers)
            else:
                await route.abort("aborted")

        self._asked = 0
        browser = await self._launched()
        context = await browser.new_context(service_workers="block", accept_downloads=False)
        try:
            await context.route("**/*", answer)
            page = await context.new_page()
            await page.goto(url, wait_until="commit")
            asked = -1
            while self._waiting or asked != self._asked:
                asked = self._asked
                await asyncio.sleep(QUIET_SECONDS)
            return str(await asyncio.wait_for(page.content(), BUSY_SECONDS))
        finally:
            await context.close()

    async def _asset(self, request: Any) -> archive.Response | None:
        url = resolve(request.url, request.url, tidy=False)
        needed = request.method == "GET" and request.resource_type in ("script", "xhr", "fetch")
        if not url or not needed or self._asked >= MOST_ASSETS:
            return None
        self._asked += 1
        if url not in self._assets and self._scope.admits_redirect(url):
            reply: asyncio.Future[archive.Response | None] = asyncio.Future()
            self._waiting += 1
            self._queue(Task(url, "asset", reply=reply))
            self._wake()
            try:
                found = await reply
            finally:
                self._waiting -= 1
            if sum(len(each.body) for each in self._assets.values() if each) > KEPT_BYTES:
                self._assets.clear()
            self._assets[url] = found
        return self._assets.get(url)

    async def _launched(self) -> Any:
        from playwright.async_api import Error, async_playwright

        self._playwright = self._playwright or await async_playwright().start()
        if self._browser is None or not self._browser.is_connected():
            try:
                self._browser = await self._playwright.chromium.launch(
                    executable_path=next(filter(None, map(shutil.which, _PROGRAMS)), None),
                    args=_FLAGS,
                    chromium_sandbox=not hasattr(os, "geteuid") or os.geteuid() != 0,
                )
            except Error as error:
                cause = shorten(str(error).partition("\n")[0], 200)
                raise WarehouseError(
                    f"Chromium did not start ({cause}). Put it on PATH, or run "
                    "`playwright install chromium`."
                ) from None
        return self._browser

    async def close(self) -> None:
        """Drop the page under way, whose link then stays in the frontier."""
        if self._job:
            self._job.cancel()
            await asyncio.gather(self._job, return_exceptions=True)
        if self._playwright:
            await self._playwright.stop()
