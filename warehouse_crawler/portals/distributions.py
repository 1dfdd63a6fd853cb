"""Choose which of a dataset's distributions to request."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.formats.filetypes import type_in_name
from warehouse_crawler.portals.contract import Item

_SERVICE = re.compile(r"(?i)\b(?:w[mfc]s|wmts|csw|sparql|esri rest|geoservices?|map_srvc)\b")
_PAGE = re.compile(r"(?i)html|web ?(?:page|site)")
_DATA = re.compile(r"(?i)[ct]sv|xls|excel|spreadsheet|\bods\b|json|xml|pdf|zip|parquet|\bpx\b")
_ARCGIS = re.compile(r"(.*/(?:Feature|Map)Server)(/\d+)?/?(?:\?f=\w+)?$", re.IGNORECASE)
# Socrata, ArcGIS Hub and Opendatasoft write one table in many formats. The group names the table.
_EXPORT = re.compile(
    r"(.*/api/(?:v3/)?views/[\w-]+/)(?:rows|export|query)\.\w+|(.*/exports/)\w+"
    r"|(.*/api/download/v1/items/\w+/)\w+|(.*/datasets/[^/]+)\.(?:csv|geojson|kml|zip)\b"
)
_CSV = re.compile(r"[./]csv(?:\?|$)")
_LAYER = re.compile(r"layers=(\d+)")


class Distribution(NamedTuple):
    """One way to get a dataset, as a catalogue gives it."""

    url: str
    format: str
    description: Description
    is_download: bool = True  # else it may be a page about the file


def items_of(distributions: Iterable[Distribution]) -> list[Item]:
    """Return a dataset's files; or, if it has none, the services and pages that may give some."""
    given = [each for each in distributions if each.url]
    files = [each for each in given if _is_file(each)]
    as_csv = {_table_of(each.url) for each in files if _CSV.search(each.url)} - {None}
    if files:
        kept = (
            each for each in files if _CSV.search(each.url) or _table_of(each.url) not in as_csv
        )
        return [Item(each.url, "file", each.description) for each in kept]
    return [
        arcgis_item(each.url, each.description) or Item(each.url, "page")
        for each in given
        if _ARCGIS.match(each.url) or not _SERVICE.search(each.format)
    ]


def arcgis_item(url: str, description: Description) -> Item | None:
    """Return the query for all the rows of an ArcGIS layer, or the list of a service's layers."""
    if not (found := _ARCGIS.match(url)):
        return None
    if not found[2]:
        return Item(f"{found[1]}?f=json", "listing", description)
    return Item(
        f"{found[1]}{found[2]}/query?where=1%3D1&outFields=*&f=geojson", "file", description
    )


def _is_file(each: Distribution) -> bool:
    if type_in_name(each.url.partition("?")[0]):
        return True
    if _ARCGIS.match(each.url) or _SERVICE.search(each.format) or _PAGE.search(each.format):
        return False
    return each.is_download or bool(_DATA.search(each.format))


def _table_of(url: str) -> tuple[str, ...] | None:
    found = _EXPORT.match(url)
    return (found[found.lastindex or 0], *_LAYER.findall(url)) if found else None
