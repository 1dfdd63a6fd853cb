"""Add a site, start and stop its crawl, and follow it."""

from __future__ import annotations

from typing import Any
from urllib.parse import quote

from warehouse_crawler.api import site_progress
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web import charts
from warehouse_crawler.web.context import Call

Data = dict[str, Any]
# No path and no Scrapy setting can be set from a page.
_KEYS = ("schedule", "timezone", "budget", "allow", "about")


def listing(call: Call) -> Data:
    return {"sites": site_progress.overview(call.services.sites), "about": call.text("about")}


def site(call: Call) -> Data:
    data = site_progress.details(call.services.sites, call.text("name"))
    return data | {"chart": charts.line([{"x": x, "y": y, "label": x} for x, y in data["curve"]])}


def _keys(call: Call) -> Data:
    keys = {key: call.text(key) or None for key in _KEYS if key in call.values}
    return keys | ({"budget": call.number("budget")} if keys.get("budget") else {})


def add(call: Call) -> Data:
    name = call.services.sites.add(call.text("url"), _keys(call))
    call.services.sites.start(name)
    return {"name": name, "next": f"/sites/{name}"}


def act(call: Call) -> Data:
    sites, name, action = call.services.sites, call.text("name"), call.text("action")
    sites.site(name)
    if action == "start":
        sites.start(name, call.text("about"))
    elif action == "stop":
        sites.stop(name)
    elif action == "change":
        sites.write(name, _keys(call))
    elif action == "remove":
        sites.stop(name)
        sites.write(name, None)
        return {"next": "/sites"}
    else:
        raise UsageError("a site can start, stop, change or be removed.")
    return {"next": f"/sites/{quote(name, safe='')}"}
