"""Spare the redirects that a site always makes, such as ``/x`` to ``/x/`` or http to https.

On some sites they are a third of all requests. A link is only ever respelt as another URL with
the same key, and its own spelling is kept in case the guess leads nowhere.
"""

from __future__ import annotations

from warehouse_crawler.frontier.entries import Entry
from warehouse_crawler.frontier.records import Outcome
from warehouse_crawler.frontier.shapes import address
from warehouse_crawler.frontier.urls import split, url_key

PROOFS = 3  # like redirects in a row that make a rule; one or two may be chance
_MOST_RULES = 500  # they are saved at each checkpoint
_ENDINGS = ("/index.html", "/", "")


class RedirectRules:
    """The redirects that a site is known to make, learned from those that it has made."""

    def __init__(self, saved: dict[str, list]) -> None:
        # What a spelling became, and how many times in a row; -1 once that has failed.
        self.seen = saved

    def respell(self, entry: Entry) -> None:
        """Give a chosen link the spelling that the site would redirect it to."""
        if not self.seen or entry.respelt:
            return
        origin, stem, ending, query = _parts(entry.url)
        origin = self._usual(origin, origin)
        if not entry.expects_file:
            ending = self._usual(_rule_name(entry.url, ending), ending)
        if (url := origin + stem + ending + query) != entry.url:
            entry.url, entry.other_spelling = url, entry.url

    def observe(self, entry: Entry, outcome: Outcome) -> None:
        if not self.seen and outcome.url == entry.url:
            return
        # With the rule, a dead link costs two requests.
        if outcome.kind == "gone" and entry.other_spelling:
            name = _rule_name(entry.other_spelling, _parts(entry.other_spelling)[2])
            if name in self.seen:
                self.seen[name][1] = -1
        if outcome.kind not in ("page", "file") or url_key(outcome.url) != url_key(entry.url):
            return
        origin, _, ending, _ = _parts(entry.url)
        new_origin, _, new_ending, _ = _parts(outcome.url)
        self._count(origin, origin, new_origin)
        if not entry.expects_file:
            self._count(_rule_name(entry.url, ending), ending, new_ending)

    def _usual(self, name: str, written: str) -> str:
        became, times = self.seen.get(name, ("", 0))
        return became if times >= PROOFS else written

    def _count(self, name: str, written: str, became: str) -> None:
        if name in self.seen:
            before, times = self.seen[name]
            self.seen[name] = [
                became,
                min(times + 1, PROOFS) if became == before and times > 0 else -1,
            ]
        elif became != written and len(self.seen) < _MOST_RULES:
            self.seen[name] = [became, 1]


def _parts(url: str) -> tuple[str, str, str, str]:
    scheme, host, path, query = split(url)
    ending = next(each for each in _ENDINGS if path.endswith(each)) if path != "/" else ""
    return f"{scheme}://{host}", path.removesuffix(ending), ending, f"?{query}" if query else ""


def _rule_name(url: str, ending: str) -> str:
    """Name the rule for a URL. A site may run several programs, so each section has its own."""
    _, host, path, query = split(url)
    section = address(url).shape.split("/")[1] if path != "/" else "/"
    dotted = "." in path.removesuffix(ending).rpartition("/")[2]
    return f"{host} {section} {ending} {'.' * dotted}{'?' * bool(query)}"
