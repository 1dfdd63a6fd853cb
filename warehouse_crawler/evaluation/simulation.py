"""Run a crawl as a replay would, request for request, without archiving or parsing again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from warehouse_crawler.evaluation.snapshot import MAX_REDIRECTS, Answer, Snapshot
from warehouse_crawler.frontier import Entry, Frontier, Outcome, resolve

_AGENT = "warehouse-crawler"


class Step(NamedTuple):
    """One request."""

    url: str
    kind: str  # that of an Outcome, "redirect" or "robots"
    size: int


def simulate(snapshot: Snapshot, frontier: Frontier) -> Iterator[Step]:
    """Yield the requests of a crawl, from a frontier that has begun."""
    crawl = _Crawl(snapshot, frontier)
    while not frontier.dried_up and (entry := frontier.choose()):
        yield from crawl.visit(entry)


class _Crawl:
    """One simulated crawl, which follows redirects and obeys robots.txt as the spider does."""

    def __init__(self, snapshot: Snapshot, frontier: Frontier) -> None:
        self._snapshot, self._frontier = snapshot, frontier
        self._robots_read: set[str] = set()

    def visit(self, entry: Entry) -> list[Step]:
        steps: list[Step] = []
        url, requests = entry.url, 0
        while True:
            if not self._is_allowed(url, steps):
                answer = Answer("refused")
                break
            answer = self._snapshot.answer(url)
            if answer.kind == "page" and not self._frontier.scope.on_site(url):
                answer = Answer("other", answer.size, sha256=answer.sha256)
            steps.append(Step(url, answer.kind, answer.size))
            requests += 1
            if answer.kind != "redirect":
                break
            if requests > MAX_REDIRECTS or not self._frontier.follow(entry, answer.location):
                answer = Answer("failed" if requests > MAX_REDIRECTS else "other", answer.size)
                break
            url = answer.location
        outcome = Outcome(
            answer.kind,
            url,
            answer.links,
            answer.size,
            answer.file_type,
            answer.sha256,
            requests,
            words=answer.words if answer.kind == "page" else None,
        )
        self._frontier.done(entry, outcome)
        return steps

    def _is_allowed(self, url: str, steps: list[Step]) -> bool:
        robots = resolve(url, "/robots.txt")
        if robots is None or url.startswith("file:"):
            return True
        rules = self._snapshot.rules(robots)
        if robots not in self._robots_read:
            self._robots_read.add(robots)
            steps.append(Step(robots, "robots", 0))
            if self._frontier.scope.on_site(url):
                named = (resolve(robots, sitemap) for sitemap in rules.sitemaps)
                self._frontier.add_sitemaps(filter(None, named))
        return rules.can_fetch(url, _AGENT)
