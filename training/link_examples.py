"""Stop a simulated crawl at many moments, and look up what its waiting links would have given."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from warehouse_crawler.evaluation import Snapshot, Step, simulate
from warehouse_crawler.evaluation.snapshot import MAX_REDIRECTS
from warehouse_crawler.frontier import Frontier, Strategy, auer, features, priors, url_key
from warehouse_crawler.frontier.rewards import compressed

BEST, OTHERS = 40, 60  # links taken at a moment: the policy's favourites, and any
SPACING = 15  # moments are one part in so many of the crawl apart
ENOUGH = 0.95  # of the files; the search for the last few would outweigh all the rest
LOOK_AHEAD = 2  # links followed beyond a page to value it


class Moment(NamedTuple):
    """Some links that waited at one time, with a row for each."""

    traits: np.ndarray
    corrections: np.ndarray  # what the regression had learned of them on the site
    values: np.ndarray


class Graph:
    """The files and the pages that each page of a site links, by URL key."""

    def __init__(self, snapshot: Snapshot, whole_crawl: list[Step]) -> None:
        self.files = {url_key(step.url) for step in whole_crawl if step.kind == "file"}
        self.links: dict[str, set[str]] = {}
        visited, key = {url_key(step.url) for step in whole_crawl}, cache(url_key)
        for step in whole_crawl:
            end = step.url
            for _ in range(MAX_REDIRECTS):
                end = snapshot.known_redirect(end) or end
            if key(end) in self.files:
                self.files.add(key(step.url))
            elif key(end) in visited:
                links = {key(link.url) for link in snapshot.answer(end).links}
                self.links[key(step.url)] = links & visited

    def values(self, urls: list[str], known: set[str]) -> list[float]:
        """What the policy tries to predict: new files, and a credit for the new pages."""

        @cache
        def value(key: str, ahead: int) -> float:
            new = self.links.get(key, set()) - known
            gain = compressed(len(new & self.files) + (key in self.files))
            onward = [value(each, ahead - 1) for each in new - self.files] if ahead else []
            return gain + auer.CREDIT * sum(v * v for v in onward) / (sum(onward) + auer.FEW_LINKS)

        return [value(url_key(url), LOOK_AHEAD) for url in urls]


def moments(snapshot: Snapshot, whole_crawl: list[Step], seed: int = 0) -> list[Moment]:
    """Crawl with a blank prior, so that the examples of one site owe nothing to another."""
    graph, chance = Graph(snapshot, whole_crawl), np.random.default_rng(seed)
    traits, found, describe = {}, [], features.describe

    def noting(entry, *context):
        description = describe(entry, *context)
        traits[entry.id] = description.traits
        return description

    class Watched(auer.Auer):
        next_moment = 1

        def _take_best(self):
            waiting = (
                np.flatnonzero(self._links["waiting"]) if self._pulls >= self.next_moment else ()
            )
            if len(waiting):
                self.next_moment = self._pulls + 2 + self._pulls // SPACING
                ranked = waiting[np.argsort(-self._links["score"][waiting])]
                ids = np.concatenate([ranked[:BEST], chance.permutation(ranked[BEST:])[:OTHERS]])
                urls = [self._table.entries[id].url for id in ids]
                values = graph.values(urls, {url_key(entry.url) for entry in self._table.entries})
                rows = ([traits[id] for id in ids], self._model.predict(self._rows[ids])[0], values)
                found.append(Moment(*(np.array(each, np.float32) for each in rows)))
            return super()._take_best()

    with (
        patch.object(auer, "Auer", Watched),
        patch.object(features, "describe", noting),
        patch.object(priors, "load", lambda: priors.Prior({})),
    ):
        frontier = Frontier(snapshot.scope(), Strategy(seed=seed))
        frontier.begin()
        missing = ENOUGH * sum(step.kind == "file" for step in whole_crawl)
        for step in simulate(snapshot, frontier):
            missing -= step.kind == "file"
            if missing <= 0:
                break
    return [moment for moment in found if moment.values.any()]
