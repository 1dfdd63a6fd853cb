"""Opendatasoft (Huwise): the Explore API 2.1 and 2.0, and the Search API 1."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.frontier import Page
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.values import (
    at,
    described,
    listed,
    next_page,
    origin,
    parameters,
    records,
    segment,
    text,
    titled,
    whole,
    with_parameters,
)

DEEPEST_OFFSET = 9_900  # offset and limit together must stay under 10,000; an export has no limit
_ENTRANCES = (  # the newest first
    "/api/explore/v2.1/catalog/datasets?limit=100",
    "/api/v2/catalog/datasets?limit=100",
    "/api/datasets/1.0/search/?rows=100",
)
_API = r"(.*/api/(?:explore/v2\.\d|v2)/catalog)"
_CATALOGUE = re.compile(rf"{_API}/(datasets|exports/json)/?$|.*/api/datasets/1\.0/search/?$")
_RECORDS = re.compile(rf"({_API}/datasets/[^/]+)/records/?$|(.*/api/records/1\.0)/search/?$")
_UNPAGED = dict.fromkeys(("limit", "offset", "rows", "start"))


class Opendatasoft(Portal):
    """Lists a portal's datasets, and fetches each by its CSV export, which has no row limit."""

    name = "opendatasoft"
    marks = (b"opendatasoft", b"huwise", b"ods.core", b"ods-widgets", b"/api/explore/v2")

    def entrances(self, page: Page) -> Iterator[str]:
        yield origin(page.url) + _ENTRANCES[0]

    def read(self, answer: Answer) -> Listing | None:
        if not (found := _CATALOGUE.match(answer.url.partition("?")[0])):
            return None
        api, given = found[1], answer.json
        if isinstance(given, dict):
            given = given.get("results", given.get("datasets"))
        if not isinstance(given, list):
            return None
        datasets = [at(each, "dataset") or each for each in records(given)]
        items = [item for dataset in records(datasets) for item in _files(api, dataset)]
        total = _total(answer)
        if api and total > DEEPEST_OFFSET:
            return Listing(items, with_parameters(f"{api}/exports/json", {}))
        return Listing(
            items, next_page(answer.url, "offset" if api else "start", len(given), total)
        )

    def instead(self, url: str) -> Iterator[str]:
        for newer, older in zip(_ENTRANCES, (*_ENTRANCES[1:], "/data.json"), strict=True):
            if url == origin(url) + newer:
                yield origin(url) + older

    def cut(self, answer: Answer) -> Cut | None:
        address, _, query = answer.url.partition("?")
        if not (found := _RECORDS.match(address)):
            return None
        rows = len(listed(at(answer.json, "results") or at(answer.json, "records")))
        if rows >= (total := _total(answer)):
            return None
        export = f"{found[1]}/exports/csv" if found[1] else f"{found[3]}/download/"
        is_named = found[1] or "dataset" in parameters(answer.url)
        rest = with_parameters(f"{export}?{query}", _UNPAGED) if is_named else None
        return Cut(f"it has {rows:,} of {total:,} rows", rest)


def _total(answer: Answer) -> int:
    return whole(at(answer.json, "total_count") or at(answer.json, "nhits"))


def _files(api: str | None, dataset: dict[str, Any]) -> Iterator[Item]:
    if not (id := segment(text(dataset.get("dataset_id"), dataset.get("datasetid")))):
        return
    metas = at(dataset, "metas", "default") or dataset.get("metas")
    title, licence = text(at(metas, "title")), text(at(metas, "license"), at(metas, "license_url"))
    dates = at(metas, "data_processed"), at(metas, "modified")
    if dataset.get("has_records", True):
        first_api = f"/explore/dataset/{id}/download/?format=csv"
        url = f"{api}/datasets/{id}/exports/csv" if api else first_api
        yield Item(
            url, "file", described(title, licence, *dates, about=text(at(metas, "description")))
        )
    folder = f"{api}/datasets/{id}" if api else f"/api/datasets/1.0/{id}"
    for kind in ("attachments", "alternative_exports"):
        for each in records(dataset.get(kind)):
            url = text(each.get("url"))
            if not url.startswith("http"):
                url = f"{folder}/{kind}/{segment(text(each.get('id')))}"
            yield Item(url, "file", described(titled(title, text(each.get("title"))), licence))
