"""The sites of warehouse.toml as the app edits them, and the crawls that it has started."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import tomlkit

from warehouse_crawler.api.warehouse import Warehouse
from warehouse_crawler.core import clock
from warehouse_crawler.core.config import read_toml
from warehouse_crawler.core.edited import read_text
from warehouse_crawler.core.errors import NotFoundError, UsageError, WarehouseError
from warehouse_crawler.core.system import replacing
from warehouse_crawler.core.terminal import say
from warehouse_crawler.extraction.toolkit import DEFAULT_WRAPPERS
from warehouse_crawler.frontier import Scope
from warehouse_crawler.frontier.options import CrawlOptions, without_credentials
from warehouse_crawler.recurring import config
from warehouse_crawler.recurring.jobs import Job, Result, run_job
from warehouse_crawler.recurring.schedule import Runs, Schedule
from warehouse_crawler.store.sites import lock_name

MOST_CRAWLS = 32  # at once; each thread only waits for its process
LOOK_SECONDS = 2  # between looks at the file, and between tries at the schedule's lock


def address_of(site: config.Site) -> str | None:
    """Return a site's start URL as the catalogue has it. A mirror may have none."""
    url = site.job.options.get("url")
    return Scope(without_credentials(url)).start_url if url else None


def _completed(typed: str) -> str:
    url = typed if "://" in typed else f"https://{typed}"
    CrawlOptions.read({"url": url})
    return url


def _identity(url: str) -> str:
    """Leave out what people vary in typing one address: scheme, ``www.`` and the last slash."""
    start = Scope(without_credentials(url)).start_url
    return start.partition("://")[2].removeprefix("www.").rstrip("/")


class Sites:
    """Edits the sites of one warehouse.toml, runs their crawls, and keeps their schedule."""

    def __init__(self, warehouse: Warehouse, path: Path) -> None:
        self.store, self._path = warehouse._store, path.resolve()
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._threads = ThreadPoolExecutor(MOST_CRAWLS, "crawl")
        self._started: dict[str, tuple[Future[Result], threading.Event]] = {}
        self._read: tuple[bytes, config.Config] | None = None
        self._keeper = threading.Thread(target=self._keep_schedule, daemon=True)
        self._keeper.start()

    def wanted(self) -> config.Config:
        with self._lock:
            content = self._path.read_bytes() if self._path.exists() else b""
            if self._read is None or self._read[0] != content:
                table = read_toml(self._path) if content else {}
                self._read = content, self._checked(table)
            return self._read[1]

    def _checked(self, table: dict[str, Any]) -> config.Config:
        return config.from_table(self._path, table, self.store.folder)

    def names(self) -> list[str]:
        return list(self.wanted().sites)

    def site(self, name: str) -> config.Site:
        if (site := self.wanted().sites.get(name)) is None:
            raise NotFoundError(f"there is no site {name}.")
        return site

    def wrappers_folder(self) -> Path:
        named = self.wanted().wrappers
        return named if named and named.is_dir() else self._path.parent / DEFAULT_WRAPPERS

    def _write(self, name: str, keys: Mapping[str, Any] | None) -> None:
        """Set a site's keys, dropping those that are None; or, with no keys, remove the site."""
        with self._lock:
            document: Any = tomlkit.document()
            if self._path.exists():
                document = tomlkit.parse(read_text(self._path))
            else:
                document["warehouse"] = str(self.store.folder)
            sites = document.setdefault("sites", tomlkit.table(is_super_table=True))
            if keys is None:
                del sites[name]
            for key, value in (keys or {}).items():
                own = sites.setdefault(name, tomlkit.table())
                own.pop(key, None) if value is None else own.update({key: value})
            self._checked(document.unwrap())
            with replacing(self._path) as out:
                out.write(tomlkit.dumps(document).encode())

    def named_at(self, url: str) -> str | None:
        """Return the name of the first live site that starts at this address, however typed."""
        wanted = _identity(_completed(url))
        for name, site in self.wanted().sites.items():
            options = site.job.options
            if "mirror" not in options and _identity(options["url"]) == wanted:
                return name
        return None

    def add(self, url: str, keys: Mapping[str, Any], wait: bool = False) -> str:
        """Add a site under a new name, made from its host, and return the name.

        Its schedule is due at once, unless it is to *wait* for its first time.
        """
        url = _completed(url)
        stem = re.sub(r"[^a-z0-9]+", "-", lock_name(Scope(url).start_url, None)).strip("-")
        since = clock.now() if wait and keys.get("schedule") else None
        with self._lock:
            names = chain([stem], (f"{stem}-{number}" for number in count(2)))
            name = next(each for each in names if each not in self.names())
            self._write(name, {"url": url, **keys, "schedule_from": since})
        return name

    def change(
        self, name: str, keys: Mapping[str, Any], address: str = "", wait: bool = False
    ) -> None:
        """Set a site's keys and its address. With *wait*, a new schedule counts from now."""
        with self._lock:
            site, changes = self.site(name), dict(keys)
            old = site.timetable
            timing = {"schedule": old and old.cron, "timezone": old and old.timezone}
            if any(keys.get(key, value) != value for key, value in timing.items()):
                is_scheduled = keys.get("schedule", old)
                changes["schedule_from"] = clock.now() if wait and is_scheduled else None
            # The address that a page shows has lost its password, which must stay in the file.
            if address and address != address_of(site):
                changes["url"] = self._free_address(name, address)
            self._write(name, changes)
            if "url" in changes:
                self._started.pop(name, None)  # with the error of the old address

    def _free_address(self, name: str, typed: str) -> str:
        if self.is_running(name):
            raise UsageError("stop the crawl before you change its address.")
        if self.named_at(typed) not in (None, name):
            raise UsageError(
                f"{without_credentials(typed)} is among your sites already. Remove this one."
            )
        return _completed(typed)

    def remove(self, name: str) -> None:
        """Stop a site's crawl and take it off the list. What it brought stays."""
        with self._lock:
            self.stop(name)
            self._write(name, None)
            if not self.is_running(name):
                self._started.pop(name, None)

    def start(self, name: str, about: str = "") -> None:
        self._read = None  # a wrapper may have been saved since
        job = self.site(name).job
        self._submit(replace(job, options=job.options | {"about": about}) if about else job)

    def _submit(self, job: Job) -> Future[Result]:
        def run(stop: threading.Event) -> Result:
            result = run_job(job, stop)
            # A stop that the user asked for is not a failure to retry.
            asked = stop.is_set() and not self._closing.is_set()
            return replace(result, outcome="stopped", error=None) if asked else result

        with self._lock:
            if not self.is_running(job.name):
                stop = threading.Event()
                self._started[job.name] = self._threads.submit(run, stop), stop
            return self._started[job.name][0]

    def is_running(self, name: str) -> bool:
        return name in self._started and not self._started[name][0].done()

    def error_of(self, name: str) -> str | None:
        over = name in self._started and not self.is_running(name)
        return self._started[name][0].result().error if over else None

    def stop(self, name: str) -> None:
        if name in self._started:
            self._started[name][1].set()

    def _keep_schedule(self) -> None:
        """Run the schedule while the app is up, unless a `warehouse schedule` does."""
        while not self._closing.wait(LOOK_SECONDS):
            # A mistake in the file is shown on the Sites page.
            with suppress(WarehouseError, OSError):
                wanted = self.wanted()
                if any(site.timetable for site in wanted.sites.values()):
                    runs = Runs(self._submit, wanted.jobs, say)
                    Schedule(wanted, self.store, runs, say).follow(self._latest)

    def _latest(self) -> config.Config | None:
        return None if self._closing.is_set() else self.wanted()

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()
        for name in self._started:
            self.stop(name)
        self._threads.shutdown()
