"""Plan a crawl with full knowledge of the site: a yardstick that no real policy can reach.

It must still get to each file by links from the start page. The best plan is a Steiner tree,
which is NP-hard, so it greedily takes the page with the most new files per request to reach it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from warehouse_crawler.evaluation.simulation import Step
from warehouse_crawler.evaluation.snapshot import MAX_REDIRECTS, Snapshot
from warehouse_crawler.frontier import url_key


def plan(snapshot: Snapshot, whole_crawl: Sequence[Step]) -> list[Step]:
    """Return the requests that reach the files of a whole crawl, and go to nothing else."""
    pages = [step for step in whole_crawl if step.kind in ("page", "sitemap")]
    files = [step for step in whole_crawl if step.kind == "file"]
    if not pages:
        return files
    graph = _Graph(snapshot, pages, files)
    steps: list[Step] = []
    linked = {page for onward in graph.pages_of for page in onward}
    graph.open([page for page in range(len(pages)) if page == 0 or page not in linked])
    while graph.gains.any():
        best = int(np.argmax(graph.gains / np.maximum(graph.distances, 1)))
        if np.isinf(graph.distances[best]):
            break
        for page in graph.way_to(best):
            steps += [pages[page], *(files[file] for file in graph.visit(page))]
    return steps + [files[file] for file in sorted(graph.missing)]


class _Graph:
    """A site's links, with each page's distance from those visited and its files not yet found."""

    def __init__(self, snapshot: Snapshot, pages: list[Step], files: list[Step]) -> None:
        self._snapshot = snapshot
        self._redirects: dict[str, str] = {}
        page_of = {url_key(step.url): number for number, step in enumerate(pages)}
        file_of = {url_key(step.url): number for number, step in enumerate(files)}
        self.pages_of: list[list[int]] = []
        self._files_of: list[list[int]] = []
        self._pages_with: list[list[int]] = [[] for _ in files]
        for number, step in enumerate(pages):
            keys = dict.fromkeys(self._key(link.url) for link in snapshot.answer(step.url).links)
            self.pages_of.append([page_of[key] for key in keys if key in page_of])
            self._files_of.append([file_of[key] for key in keys if key in file_of])
            for file in self._files_of[-1]:
                self._pages_with[file].append(number)
        self.missing = set(range(len(files)))
        self.gains = np.array([len(each) for each in self._files_of])
        self.distances = np.full(len(pages), np.inf)  # requests needed, from what was visited
        self._before = [-1] * len(pages)

    def _key(self, url: str) -> str:
        if url not in self._redirects:
            end = url
            for _ in range(MAX_REDIRECTS):
                end = self._snapshot.known_redirect(end) or end
            self._redirects[url] = url_key(end)
        return self._redirects[url]

    def open(self, pages: list[int]) -> None:
        """Put pages one request away, and bring closer all that lies behind them."""
        queue = deque(page for page in pages if self.distances[page] > 1)
        for page in queue:
            self.distances[page], self._before[page] = 1, -1
        while queue:
            page = queue.popleft()
            for onward in self.pages_of[page]:
                if self.distances[onward] > self.distances[page] + 1:
                    self.distances[onward], self._before[onward] = self.distances[page] + 1, page
                    queue.append(onward)

    def way_to(self, page: int) -> list[int]:
        way = [page]
        while self._before[way[-1]] >= 0:
            way.append(self._before[way[-1]])
        return way[::-1]

    def visit(self, page: int) -> list[int]:
        """Return the files that are new on a page."""
        self.distances[page] = 0
        self.open(self.pages_of[page])
        new = [file for file in self._files_of[page] if file in self.missing]
        self.missing.difference_update(new)
        for file in new:
            self.gains[self._pages_with[file]] -= 1
        return new
