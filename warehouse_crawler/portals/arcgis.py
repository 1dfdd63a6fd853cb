"""ArcGIS Hub, and the feature services behind it. Hub's DCAT feed is read by `dcat`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from warehouse_crawler.frontier import Page
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.distributions import arcgis_item
from warehouse_crawler.portals.values import (
    at,
    described,
    listed,
    origin,
    parameters,
    records,
    segment,
    text,
    titled,
    whole,
    with_parameters,
)

_FEED = "/api/feed/dcat-us/1.1.json"
_SEARCH = "/api/search/v1/collections/dataset/items?limit=100"
_SEARCHED = re.compile(r"/api/search/v1/collections/\w+/items/?$")
_SERVICE = re.compile(r"/(?:Feature|Map)Server/?$", re.IGNORECASE)
_QUERY = re.compile(r"/(?:Feature|Map)Server/\d+/query/?$", re.IGNORECASE)
_LONGEST_STATUS = 2000  # bytes of the message that an export is being made, or where it is


class ArcGis(Portal):
    """Lists a Hub's datasets by its feed or its search, and pages through a layer's rows."""

    name = "arcgis"
    marks = (b"opendata-ui", b"hub.arcgis", b"hubcdn.arcgis", b"opendata.arcgis", b"arcgis hub")

    def entrances(self, page: Page) -> Iterator[str]:
        yield origin(page.url) + _FEED

    def read(self, answer: Answer) -> Listing | None:
        if _SEARCHED.search(answer.path) and isinstance(at(answer.json, "features"), list):
            items = [item for each in records(answer.json["features"]) if (item := _found(each))]
            links = records(answer.json.get("links")) if answer.json["features"] else []
            following = text(*(link.get("href") for link in links if link.get("rel") == "next"))
            return Listing(items, following or None)
        if _SERVICE.search(answer.path) and isinstance(at(answer.json, "layers"), list):
            return Listing(list(_layers(answer)))
        is_short = "/api/download/v1/" in answer.path and len(answer.head) < _LONGEST_STATUS
        if is_short and at(answer.json, "status"):
            if url := text(at(answer.json, "resultUrl")):
                return Listing([Item(url, "file", answer.said)])
            return Listing(loss="the server is still making this export; the next crawl asks again")
        return None

    def instead(self, url: str) -> Iterator[str]:
        if url.endswith(_FEED):
            yield f"{origin(url)}/data.json"
            yield origin(url) + _SEARCH
        elif url.endswith("/query?where=1%3D1&outFields=*&f=geojson"):  # unknown before 10.4
            yield url.removesuffix("geojson") + "json"

    def cut(self, answer: Answer) -> Cut | None:
        if not _QUERY.search(answer.path):
            return None
        rows = len(listed(at(answer.json, "features")))
        offset = whole(parameters(answer.url).get("resultOffset"))
        reason = f"it has the rows from {offset + 1:,} to {offset + rows:,}"
        flags = (answer.json, at(answer.json, "properties"))  # GeoJSON has it in either place
        if rows and any(at(each, "exceededTransferLimit") for each in flags):
            return Cut(reason, with_parameters(answer.url, {"resultOffset": offset + rows}))
        return Cut(reason) if offset else None


def _found(feature: dict[str, Any]) -> Item | None:
    said = feature.get("properties")
    # An item's date is that of its description, and stays when the rows of its service change.
    title, licence, about = (text(at(said, key)) for key in ("title", "license", "description"))
    description = described(title, licence, about=about)
    id, _, layer = text(feature.get("id")).partition("_")
    if service := arcgis_item(text(at(said, "url")), description):
        return service
    if not id or at(said, "type") not in ("CSV", "Feature Service", "Feature Layer", "Table", None):
        return Item(f"/datasets/{segment(id)}", "page") if id else None
    url = f"/api/download/v1/items/{segment(id)}/csv?layers={whole(layer)}"
    return Item(url, "file", description)


def _layers(answer: Answer) -> Iterator[Item]:
    service = answer.url.partition("?")[0].rstrip("/")
    for layer in records(answer.json["layers"]) + records(answer.json.get("tables")):
        title = described(titled(answer.said.title or "", text(layer.get("name")))).title
        item = arcgis_item(f"{service}/{whole(layer.get('id'))}", replace(answer.said, title=title))
        if item and not layer.get("subLayerIds"):  # a group has no rows of its own
            yield item
