"""Read warehouse.toml, and report any mistake with its key before anything runs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse_crawler.core.clock import read_moment
from warehouse_crawler.core.config import read_toml
from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.extraction.toolkit import (
    DEFAULT_WRAPPERS,
    Toolkit,
    extractor_names,
    with_files_moved,
    wrappers_in,
)
from warehouse_crawler.frontier import Scope
from warehouse_crawler.frontier.options import OPTIONS, CrawlOptions
from warehouse_crawler.recurring.jobs import Job
from warehouse_crawler.recurring.timing import Timetable, zone_named

DEFAULT_JOBS = 4  # a site may take 1 GB of memory, and four fit on a laptop
_WAREHOUSE_KEYS = ("warehouse", "catalogue", "webhook", "jobs", "sites")
_TIMING_KEYS = ("schedule", "schedule_from", "timezone")
_SITE_KEYS = (*_TIMING_KEYS, "settings", *(o for o in OPTIONS if o not in _WAREHOUSE_KEYS))
_OWN_KEYS = ("url", "mirror", "mirror_as_of")  # of one site; the others may be set for all
_HOW_TO_LIST = 'give each site a table: [sites.NAME], then url = "https://...".'
_PATHS = ("warehouse", "mirror", "wrappers", "ca_file")


@dataclass(frozen=True)
class Site:
    """One table of ``[sites]``: what to crawl and, if it has a schedule, when."""

    job: Job
    timetable: Timetable | None


@dataclass(frozen=True, repr=False)  # the URLs may hold secrets
class Config:
    """The checked contents of warehouse.toml, with absolute paths."""

    warehouse: Path
    catalogue: str
    webhook: str | None
    jobs: int
    sites: Mapping[str, Site]
    wrappers: Path | None


def load(path: Path, warehouse: Path | None = None) -> Config:
    config = from_table(path, read_toml(path), warehouse)
    if not config.sites:
        raise UsageError(f"{path}: sites: {_HOW_TO_LIST}")
    return config


def from_table(path: Path, table: dict[str, Any], warehouse: Path | None) -> Config:
    """Check what the file at *path* holds, or is about to. It may list no site yet."""
    chosen = {"warehouse": str(warehouse.resolve())} if warehouse else {}
    return _Reader(path).config(table | chosen)


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path, self._folder = path, path.resolve().parent

    @contextmanager
    def _at(self, key: str) -> Iterator[None]:
        try:
            yield
        except WarehouseError as error:
            reason = str(error).removeprefix(f"{key.rpartition('.')[2]}=")
            raise UsageError(f"{self._path}: {key}: {reason}") from None

    def config(self, table: dict[str, Any]) -> Config:
        shared_keys = [key for key in _SITE_KEYS if key not in _OWN_KEYS]
        top = self._checked(table, "", [*_WAREHOUSE_KEYS, *shared_keys])
        shared = {"warehouse": str(self._folder / "warehouse"), **top}
        if (self._folder / DEFAULT_WRAPPERS).is_dir():
            shared.setdefault("wrappers", str(self._folder / DEFAULT_WRAPPERS))
        sites = {name: self._site(name, own, shared) for name, own in self._listed(top).items()}
        return Config(
            Path(shared["warehouse"]),
            top.get("catalogue", ""),
            top.get("webhook"),
            top.get("jobs", DEFAULT_JOBS),
            sites,
            Path(shared["wrappers"]) if "wrappers" in shared else None,
        )

    def _listed(self, top: Mapping[str, Any]) -> Mapping[str, Any]:
        sites = top.get("sites", {})
        with self._at("sites"):
            if not isinstance(sites, dict):
                raise UsageError(_HOW_TO_LIST)
        return sites

    def _site(self, name: str, table: Any, shared: Mapping[str, Any]) -> Site:
        with self._at(f"sites.{name}"):
            if not isinstance(table, dict):
                raise UsageError(_HOW_TO_LIST)
        own = self._checked(table, f"sites.{name}.", _SITE_KEYS)
        keys = {**shared, **own}
        with self._at(f"sites.{name}"):
            if "url" not in own and "mirror" not in own:
                raise UsageError("give it a url or a mirror.")
            options = {key: value for key, value in keys.items() if key in OPTIONS}
            CrawlOptions.read(options)
        job = Job(name, options, shared.get("settings", {}) | own.get("settings", {}))
        cron, zone = keys.get("schedule"), keys.get("timezone", "UTC")
        return Site(job, Timetable(cron, zone, keys.get("schedule_from")) if cron else None)

    def _checked(self, table: Mapping[str, Any], prefix: str, known: Any) -> dict[str, Any]:
        checked = {}
        for typed, value in table.items():
            key = typed.replace("-", "_")
            with self._at(prefix + typed):
                if key not in known:
                    raise UsageError(
                        _misplaced(key, prefix) or f"no such key. {suggestion(key, known)}"
                    )
                checked[key] = self._value(key, value)
        return checked

    def _value(self, key: str, value: Any) -> Any:
        if key in (*_TIMING_KEYS, "webhook", *_PATHS) and not isinstance(value, str):
            raise UsageError("write it as text, in quotes.")
        if key in _PATHS:
            value = str(self._folder / Path(value).expanduser())
        if key == "schedule_from":
            value = read_moment(value, day_ends=False)
        if key == "extractors":
            texts = value if isinstance(value, list) else [value]
            names = extractor_names(",".join(map(str, texts)))
            value = ",".join(with_files_moved(names, self._folder.joinpath))
        if key in OPTIONS and key != "mirror_as_of":
            CrawlOptions.read({key: value})
        _check_meaning(key, value)
        return str(value) if key == "mirror_as_of" else value


def _check_meaning(key: str, value: Any) -> None:
    if key == "url":
        Scope(value)
    elif key in ("mirror", "ca_file") and not Path(value).exists():
        raise UsageError(f"{value} does not exist.")
    elif key == "wrappers":
        wrappers_in(Path(value))
    elif key == "extractors":
        Toolkit(extractors=value)
    elif key == "schedule":
        Timetable(value, "UTC")
    elif key == "timezone":
        zone_named(value)
    elif key == "webhook" and not re.match(r"https?://[^/\s]\S*$", value):
        raise UsageError("write an http or https URL.")
    elif key == "jobs" and (type(value) is not int or value < 1):
        raise UsageError("write a whole number, 1 or more.")
    elif key == "settings" and not (isinstance(value, dict) and all(map(str.isupper, value))):
        raise UsageError("write Scrapy settings in capitals: settings = { RETRY_TIMES = 5 }.")


def _misplaced(key: str, prefix: str) -> str | None:
    if prefix and key in _WAREHOUSE_KEYS:
        return "this key is for the whole warehouse. Move it above the first [sites.NAME]."
    if not prefix and key in _OWN_KEYS:
        return "this key is for one site. Put it under [sites.NAME]."
    return None
