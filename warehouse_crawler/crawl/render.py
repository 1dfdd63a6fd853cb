"""Run a page's scripts in Chromium, to find the links that they build.

The browser has no network of its own. Whatever it asks for becomes a task of the scheduler, so
robots.txt, the delay, the budget, the address guard, the archive and replay all still hold.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from importlib.util import find_spec

from warehouse_crawler import archive
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.markup import decode_html
from warehouse_crawler.core.text import shorten
from warehouse_crawler.crawl.browser import Browser
from warehouse_crawler.crawl.hosts import Task
from warehouse_crawler.crawl.state import CrawlState
from warehouse_crawler.frontier import Link, Scope, read_page, resolve

KEPT_BYTES = 100_000_000  # of scripts and their data, so that a site's bundle is fetched once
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
        self._browser: Browser | None = None
        self._assets: dict[str, archive.Response | None] = {}
        self._job: asyncio.Future[None] | None = None
        self.busy = False

    def render(self, url: str, body: bytes, content_type: str, then: Rendered) -> None:
        async def job() -> None:
            from playwright.async_api import Error

            links, problem = [], None
            try:
                self._browser = self._browser or Browser(self._asset)
                html = await self._browser.html(url, decode_html(body, content_type)[0])
                page = read_page(url, html.encode(), "text/html; charset=utf-8", self._max_links)
                links = page.links
            except (Error, OSError) as error:  # a TimeoutError is one, and has no text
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

    async def _asset(self, address: str) -> archive.Response | None:
        if not (url := resolve(address, address, tidy=False)):
            return None
        if url not in self._assets and self._scope.admits_redirect(url):
            reply: asyncio.Future[archive.Response | None] = asyncio.Future()
            self._queue(Task(url, "asset", reply=reply))
            self._wake()
            found = await reply
            if sum(len(each.body) for each in self._assets.values() if each) > KEPT_BYTES:
                self._assets.clear()
            self._assets[url] = found
        return self._assets.get(url)

    async def close(self) -> None:
        """Drop the page under way, whose link then stays in the frontier."""
        if self._job:
            self._job.cancel()
            await asyncio.gather(self._job, return_exceptions=True)
        if self._browser:
            await self._browser.close()
