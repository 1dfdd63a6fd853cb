"""Add a site, start and stop its crawl, and follow it."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from warehouse_crawler.api import site_progress
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.web import charts
from warehouse_crawler.web.context import Call

Data = dict[str, Any]
# No path and no Scrapy setting can be set from a page.
_KEYS = ("schedule", "timezone", "budget", "allow", "about")
_PLAIN_PATTERN = re.compile(r"(?:[^\\.^$*+?{}\[\]|()]|\\\W)*")


def listing(call: Call) -> Data:
    return {"sites": site_progress.overview(call.services.sites), "about": call.text("about")}


def site(call: Call) -> Data:
    data = site_progress.details(call.services.sites, call.text("name"), call.page)
    data["site"]["containing"] = _text_matched_by(data["site"].get("allow") or "")
    data |= {notice: _is_on(call, notice) for notice in ("already", "saved")}
    return data | {"chart": charts.line([{"x": x, "y": y, "label": x} for x, y in data["curve"]])}


def _text_matched_by(pattern: str) -> str | None:
    """Return the one text that a pattern stands for; None if it matches others too."""
    return re.sub(r"\\(\W)", r"\1", pattern) if _PLAIN_PATTERN.fullmatch(pattern) else None


def _is_on(call: Call, option: str, default: str = "0") -> bool:
    text = call.text(option, default).lower()
    if text not in ("0", "1", "false", "true"):
        raise UsageError(f"{option}: write true or false.")
    return text in ("1", "true")


def _keys(call: Call) -> Data:
    keys: Data = {key: call.text(key) or None for key in _KEYS if key in call.values}
    if "containing" in call.values:
        if keys.get("allow"):
            raise UsageError("give allow or containing, but not both.")
        keys["allow"] = re.escape(call.text("containing")) or None
    return keys | ({"budget": call.number("budget")} if keys.get("budget") else {})


def _page_of(name: str) -> str:
    return f"/sites/{quote(name, safe='')}"


def add(call: Call) -> Data:
    sites, url, start = call.services.sites, call.text("url"), _is_on(call, "start", "1")
    if _is_on(call, "unique") and (first := sites.named_at(url)):
        return {"name": first, "next": f"{_page_of(first)}?already=1"}
    name = sites.add(url, _keys(call), wait=not start)
    if start:
        sites.start(name)
    return {"name": name, "next": _page_of(name)}


def act(call: Call) -> Data:
    sites, name, action = call.services.sites, call.text("name"), call.text("action")
    sites.site(name)
    address = call.text("address")
    if action == "start":
        if address:
            sites.change(name, {}, address)
        sites.start(name, call.text("about"))
    elif action == "stop":
        sites.stop(name)
    elif action == "change":
        wait = not _is_on(call, "start", "1")
        sites.change(name, _keys(call), address, wait)
        return {"next": _page_of(name) + ("?saved=1" if wait else "")}
    elif action == "remove":
        sites.remove(name)
        return {"next": "/sites"}
    else:
        raise UsageError("a site can start, stop, change or be removed.")
    return {"next": _page_of(name)}
