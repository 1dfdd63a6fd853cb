"""The kinds of portal, and the questions that a crawl asks of them all."""

from __future__ import annotations

from collections.abc import Iterator

from warehouse_crawler.frontier import Page
from warehouse_crawler.portals import arcgis, ckan, dcat, feeds, opendatasoft, pxweb, sdmx, socrata
from warehouse_crawler.portals.contract import Answer, Cut, Listing, Portal
from warehouse_crawler.portals.values import origin

FEW_LINKS = 10  # a start page with scripts and no more links is likely to be built by them
PORTALS: tuple[Portal, ...] = (  # those that know a listing by its address come first
    ckan.Ckan(),
    socrata.Socrata(),
    opendatasoft.Opendatasoft(),
    arcgis.ArcGis(),
    sdmx.Sdmx(),
    pxweb.PxWeb(),
    feeds.Feeds(),
    dcat.Dcat(),
)


def entrances(page: Page, *, is_start: bool) -> Iterator[str]:
    """Yield the first listings of the catalogues that a page gives signs of.

    Scripts may hide the signs, so a start page with scripts and no files is worth a guess or two.
    """
    if not page.url.startswith("http"):
        return
    found = [
        url
        for portal in PORTALS
        if any(mark in page.markup for mark in portal.marks)
        for url in portal.entrances(page)
    ]
    yield from found
    if not is_start or found or b"<script" not in page.markup or page.links_to_file:
        return
    yield f"{origin(page.url)}/data.json"
    if page.script_shell or len(page.links) <= FEW_LINKS:
        yield f"{page.url.partition('?')[0].rpartition('/')[0]}/data.json"
        yield origin(page.url) + ckan.SEARCH


def listing_of(answer: Answer) -> tuple[Portal, Listing] | None:
    return next(((each, found) for each in PORTALS if (found := each.read(answer))), None)


def instead(url: str) -> list[str]:
    return [other for portal in PORTALS for other in portal.instead(url)]


def cut_of(answer: Answer) -> Cut | None:
    return next(filter(None, (portal.cut(answer) for portal in PORTALS)), None)
