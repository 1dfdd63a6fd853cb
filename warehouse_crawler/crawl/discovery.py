"""Follow what plain links do not show: catalogues, descriptions of datasets, and forms."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from warehouse_crawler import portals
from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.core.documents import Document
from warehouse_crawler.crawl.hosts import Task, host_of
from warehouse_crawler.crawl.report import Report
from warehouse_crawler.frontier import Link, Page, Scope, resolve
from warehouse_crawler.frontier.links import LONGEST_TEXT
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.store.descriptions import Descriptions
from warehouse_crawler.store.versions import Version

_BY_HAND = "download by hand, then `warehouse add FILE --url URL`"
_OBSTACLES = {  # what a page's fetch records, and what the summary advises
    "post": ("a download needs a POST", _BY_HAND),
    "typing": ("a download needs a field filled in", _BY_HAND),
    "login": ("it asks for a login", f"if it guards data, {_BY_HAND}"),
    "script": ("a download is made by a script", f"try --render, or {_BY_HAND}"),
    "menus": (
        f"a form has over {portals.MAX_COMBINATIONS} combinations",
        f"for the rest, {_BY_HAND}",
    ),
}
SHOWN_PAGES = 10  # under each heading; the view `fetches` has them all
MOST_EMPTY_PAGES = 100  # of one catalogue, that name no file
SAMPLING = 20  # so many first pages are searched for signs of a catalogue, and then one in so many
_ABOUT_AN_API = re.compile(r"(?i)\b(?:apis?|sdmx|dcat|ckan|pxweb|rest|catalog\w*|dataset)\b")
_HINTS = {"file": "listed", "listing": "listing", "page": ""}
_MAY_LIST = ("json", "jsonld", "geojson", "xml", "rdf", "ttl", "n3", "nt", "feed", "")
_LANGUAGE_FOLDER = re.compile(r"/[a-z]{2}(?:[-_][A-Za-z]{2})?(?=/)")


class Found(NamedTuple):
    """The links that a page or a listing gives beyond its plain ones, and what stays closed."""

    links: list[Link]
    unreached: str | None = None
    is_data: bool = False  # a listing that is also a data file


class Discovery:
    """Asks the portals' modules about each answer, and keeps the descriptions that they give."""

    def __init__(self, scope: Scope, descriptions: Descriptions, report: Report) -> None:
        self._scope, self._descriptions, self._report = scope, descriptions, report
        self._pages = 0
        self._met: set[int] = set()  # the hashes of what this run has dealt with

    def _is_new(self, *thing: object) -> bool:
        known = len(self._met)
        self._met.add(hash(thing))
        return len(self._met) > known

    def on_page(self, task: Task, page: Page) -> Found:
        links = [*self._entrances(task, page)] if self._may_show_catalogue(task) else []
        links += self._links(page.url, "script dataset", portals.described_in(page))
        forms = list(portals.read_forms(page))
        obstacles: list[tuple[str, str]] = list(portals.obstacles_in(page, forms))
        for form in forms:
            if form.is_submitted and self._is_new(form.key):
                links += form.links()
                if form.combinations > portals.MAX_COMBINATIONS and form.offers_file:
                    obstacles.append(("menus", f"{form.combinations:,}"))
        reasons = []
        for kind, control in dict(reversed(obstacles)).items():
            # A login box may stand on every page. One that a link was sent to stands in its way.
            if kind != "login" or self._is_new(kind) or task.redirects or _expects_file(task):
                reason, advice = _OBSTACLES[kind]
                url = task.first_url if kind == "login" else page.url
                example = f"{url} ({control[:LONGEST_TEXT]})" if control else url
                self._report.note(f"Not reached, as {reason}; {advice}", example, SHOWN_PAGES)
                reasons.append(reason)
        return Found(links, f"not reached: {'; '.join(reasons)}" if reasons else None)

    def _may_show_catalogue(self, task: Task) -> bool:
        """A portal's signs are on all its pages, and searching every page for them is slow."""
        self._pages += 1
        said = f"{split(task.url).path} {task.entry.text if task.entry else ''}"
        is_sampled = self._pages <= SAMPLING or not self._pages % SAMPLING
        return is_sampled or bool(_ABOUT_AN_API.search(said))

    def _entrances(self, task: Task, page: Page) -> Iterator[Link]:
        for url in portals.entrances(page, is_start=task.first_url == self._scope.start_url):
            if not self._is_new(_LANGUAGE_FOLDER.sub("", url)):  # one language has all the tables
                continue
            if self._scope.on_site(url):
                yield Link(url, "catalogue", hint="listing")
            else:
                self._elsewhere(url)

    def _elsewhere(self, url: str) -> None:
        self._report.note("Catalogues of other sites; to read one, crawl its address", url)

    def on_document(self, task: Task, document: Document, type: str) -> Found | None:
        """Read a listing. Anything else gives None."""
        if type not in _MAY_LIST:
            return None
        url, said = document.url, self._descriptions.get(task.first_url)
        if not (read := portals.listing_of(portals.Answer(document, said))):
            return None
        portal, listing = read
        if not (self._scope.on_site(task.first_url) or self._scope.on_site(url) or _is_asked(task)):
            if portal.is_catalogue:
                self._elsewhere(url)
            return Found([], is_data=listing.is_data)
        items = listing.items
        # A server that ignores the offset would give its first page for ever.
        if listing.next and self._is_new(split(url).path, *(item.url for item in items)):
            items = [*items, portals.Item(listing.next, "listing", said)]
        elif listing.next and items:
            listing.loss = "the server gave the same page again, so its later entries are missing"
        elif listing.next:
            items = [portals.Item(listing.next, "listing", said)][: self._may_pass_empty(url)]
        if listing.loss:
            self._report.note("Listings not taken in full", f"{url}: {listing.loss}", SHOWN_PAGES)
        links = list(self._links(url, f"catalogue {portal.name}", items, portal.is_catalogue))
        return Found(links, listing.loss, listing.is_data)

    def _may_pass_empty(self, url: str) -> bool:
        """Some pages list nothing that can be fetched, but an endless run of them must end."""
        return any(self._is_new(split(url).path, count) for count in range(MOST_EMPTY_PAGES))

    def on_file(self, task: Task, document: Document, version: Version) -> list[Link]:
        """Describe a file, and mark it if it is partial. Return the link to the rest."""
        if version.url != task.first_url:
            self._descriptions.copy(task.first_url, version.url)
        if not (cut := portals.cut_of(portals.Answer(document))):
            return []
        self._descriptions.partial[version.id] = cut.reason
        # The same bytes under another offset show that the server ignores it.
        rest = cut.rest if self._is_new(version.sha256) else None
        heading = "Files with only a part of their table, marked as partial"
        then = f"; requested {rest}" if rest else ""
        self._report.note(heading, f"{version.url}: {cut.reason}{then}")
        if not rest:
            return []
        self._descriptions.copy(version.url, rest)
        return [Link(rest, "rest", task.entry.text if task.entry else "", "listed")]

    def instead(self, task: Task) -> list[Link]:
        """Return what to try for a link that gave neither a listing nor a file."""
        if not task.entry or not (task.entry.is_listing or task.entry.marked):
            return []
        hint = "listing" if task.entry.is_listing else "listed"
        urls = portals.instead(task.first_url)
        for url in urls:
            self._descriptions.copy(task.first_url, url)
        return [Link(url, "catalogue", task.entry.text, hint) for url in urls]

    def _links(
        self, listed_in: str, path: str, items: Iterable[portals.Item], by_catalogue: bool = False
    ) -> Iterator[Link]:
        """A page or a feed is no register of changes: it yields to a catalogue's description,
        and its dates spare no request."""
        for href, kind, said in items:
            if url := resolve(listed_in, href):
                may_describe = by_catalogue or self._descriptions.listed_in(url) in (
                    None,
                    listed_in,
                )
                if may_describe and said != Description() and kind != "page":
                    self._descriptions.put(url, said, listed_in)
                # A catalogue does not know when a file on another host changes.
                is_own = by_catalogue and kind == "file" and host_of(url) == host_of(listed_in)
                at = datetime.fromisoformat(said.modified) if said.modified and is_own else None
                title = (said.title or "")[:LONGEST_TEXT]
                yield Link(
                    url, f"{path} {kind}", title, _HINTS[kind], at.timestamp() if at else None
                )


def _expects_file(task: Task) -> bool:
    return bool(task.entry and task.entry.expects_file)


def _is_asked(task: Task) -> bool:
    return bool(task.entry and task.entry.is_listing)
