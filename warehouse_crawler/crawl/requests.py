"""Build the Scrapy request for a task, at the last moment."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy import Request
from w3lib.http import basic_auth_header

from warehouse_crawler.crawl.contents import cited_url
from warehouse_crawler.crawl.hosts import Task, host_of
from warehouse_crawler.crawl.run import Run
from warehouse_crawler.crawl.transfer import META_KEY, Transfer
from warehouse_crawler.frontier.urls import split


def transfer_for(run: Run, task: Task) -> Transfer:
    budget = run.options.budget_bytes
    return Transfer(
        task,
        run.limits,
        run.journal.history(cited_url(task)) if task.entry else [],
        None if budget is None else budget - run.report.tally.bytes,
        budget,
    )


def request_for(
    run: Run, transfer: Transfer, callback: Callable[..., Any], errback: Callable[..., Any]
) -> Request:
    task = transfer.task
    meta = {
        META_KEY: transfer,
        "verbatim_url": True,  # the frontier has spelt it as a browser would
        "cookiejar": host_of(task.url),  # a cookie goes back to its own host only
        "download_maxsize": 0,  # the transfer has its own limits, with their reasons
        "download_warnsize": 0,
        "download_fail_on_dataloss": False,  # so that the cut response can be archived
    }
    headers = {} if run.mirror else _conditions(transfer) | _referer(task) | _credentials(run, task)
    return Request(
        task.url, callback, headers=headers, meta=meta, dont_filter=True, errback=errback
    )


def keep_password_out_of_log() -> None:
    """Scrapy lists the overridden settings as it starts, HTTPAUTH_PASS among them."""

    def hide(record: logging.LogRecord) -> bool:
        if "HTTPAUTH_PASS" in (message := record.getMessage()):
            # Up to the next setting: a long value is wrapped over several lines.
            hidden = re.sub(r"(?s)(?<='HTTPAUTH_PASS': ).*?(?=,\n '[A-Z]|}\Z)", "...", message)
            record.msg, record.args = hidden, None
        return True

    logging.getLogger("scrapy.crawler").addFilter(hide)


def _conditions(transfer: Transfer) -> dict[str, bytes]:
    if not transfer.history or transfer.history[0].mirror:
        return {}
    known = transfer.history[0]
    asked = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified}
    return {name: value.encode("latin-1", "replace") for name, value in asked.items() if value}


def _referer(task: Task) -> dict[str, bytes]:
    """Some sites serve a file only to those who come from their own pages."""
    parent = task.entry and task.entry.parent
    return {"Referer": parent.encode()} if parent and host_of(parent) == host_of(task.url) else {}


def _credentials(run: Run, task: Task) -> dict[str, bytes]:
    """Send a password given in the start URL to that host and port only, and never downgraded."""
    given = run.options.url or ""
    if "@" not in given or (typed := urlsplit(given)).username is None:
        return {}
    start, target = split(run.frontier.scope.start_url), split(task.url)
    if target.host != start.host or target.scheme not in (start.scheme, "https"):
        return {}
    user, password = unquote(typed.username), unquote(typed.password or "")
    return {"Authorization": basic_auth_header(user, password, "utf-8")}
