"""CKAN's Action API, which DKAN also offers in part."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.frontier import Page, resolve
from warehouse_crawler.portals.contract import Answer, Cut, Item, Listing, Portal
from warehouse_crawler.portals.distributions import Distribution, items_of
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
)

# 1,000 rows is the usual most. In the order of creation, an edit moves no dataset to another page.
SEARCH = "/api/3/action/package_search?rows=1000&sort=metadata_created%20asc,name%20asc"
_NAMED = re.compile(rb"\b[cd]kan\b|/api/3/action/")
_ACTION = re.compile(r"(.*?)/api(?:/3)?/action/(\w+)")
_UNDER_ROOT = re.compile(r"(.*?)(?:/[a-z]{2}(?:_[A-Z]{2})?)?/(?:api/3|dataset)(?:[/?]|$)")


class Ckan(Portal):
    """Pages through ``package_search``, which gives each dataset with its resources."""

    name = "ckan"
    marks = (b"kan", b"/api/3/action/")

    def entrances(self, page: Page) -> Iterator[str]:
        if _NAMED.search(page.markup):
            yield _root(page) + SEARCH

    def read(self, answer: Answer) -> Listing | None:
        action = _ACTION.match(answer.url)
        if not action or "package" not in action[2] or at(answer.json, "result") is None:
            return None
        root, result = action[1], at(answer.json, "result")
        if action[2] == "package_list":
            show = f"{root}/api/3/action/package_show?id="
            return Listing([Item(show + segment(text(name)), "listing") for name in listed(result)])
        is_search = action[2] == "package_search"
        datasets = records(at(result, "results") if is_search else result)
        return Listing(
            [item for dataset in datasets for item in _files(root, dataset)],
            next_page(answer.url, "start", len(datasets), whole(at(result, "count"))),
        )

    def instead(self, url: str) -> Iterator[str]:
        if url.endswith(SEARCH):
            root = url.removesuffix(SEARCH)
            if root != origin(url):
                yield origin(url) + SEARCH
            yield f"{root}/api/3/action/package_list"
            yield f"{root}/catalog.rdf"  # of ckanext-dcat, and outside the usual ban on /api/

    def cut(self, answer: Answer) -> Cut | None:
        action = _ACTION.match(answer.url)
        if not action or action[2] != "datastore_search":
            return None
        result, asked = at(answer.json, "result"), parameters(answer.url)
        rows, total = len(listed(at(result, "records"))), whole(at(result, "total"))
        if rows >= total:
            return None
        table = text(asked.get("resource_id"), asked.get("id"), at(result, "resource_id"))
        return Cut(f"it has {rows:,} of {total:,} rows", _dump(action[1], table) if table else None)


def _root(page: Page) -> str:
    """A site may keep CKAN in a folder, which its pages name or else show in their links."""
    site = origin(page.url)
    body = page.root.find("body")
    if body is not None and (named := body.get("data-site-root")):
        root = resolve(page.url, named) or site
        if origin(root) == site:
            return root.rstrip("/")
    urls = (page.url, *(link.url for link in page.links if link.url.startswith(f"{site}/")))
    return next((found[1] for url in urls if (found := _UNDER_ROOT.match(url))), site)


def _dump(root: str, resource: str) -> str:
    return f"{root}/datastore/dump/{segment(resource)}"


def _files(root: str, dataset: dict[str, Any]) -> list[Item]:
    title = text(dataset.get("title"), dataset.get("title_translated"), dataset.get("name"))
    licence = text(*(dataset.get(f"license_{key}") for key in ("title", "id", "url")))
    found = []
    for resource in records(dataset.get("resources")):
        url = text(resource.get("url"))
        if resource.get("datastore_active") and "/" not in url:
            url = _dump(root, text(resource.get("id")))
        # An edit of the dataset's notes moves its date too, so the resource's own come first.
        dates = [resource.get("last_modified"), resource.get("metadata_modified")]
        description = described(
            titled(title, text(resource.get("name"))),
            licence,
            *(dates if any(dates) else [dataset.get("metadata_modified")]),
            about=text(dataset.get("notes"), resource.get("description")),
        )
        found.append(Distribution(url, text(resource.get("format")), description))
    return items_of(found)
