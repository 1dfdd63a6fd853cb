"""Crawl one site now, or the sites of warehouse.toml when they are due."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from warehouse_crawler.api.base import Methods, Tell, ignore
from warehouse_crawler.api.records import Record
from warehouse_crawler.core.errors import BusyError, UsageError, WarehouseError


class Crawl(Record):
    """One run of the spider on one site. *tally* counts its requests, bytes, files and tuples."""

    id: int
    round: int
    started_at: str
    finished_at: str | None
    outcome: str
    message: str | None
    options: Record
    tally: Record


class Crawling(Methods):
    """The method that crawls."""

    def crawl(
        self,
        url: str | None = None,
        *,
        settings: Mapping[str, Any] | None = None,
        tell: Tell = ignore,
        **options: Any,
    ) -> Crawl:
        """Crawl a site or replay a ``mirror``, and wait for the end.

        The *options* are the spider's, such as ``budget``, and the *settings* are Scrapy's. The
        crawl has a process of its own, so a notebook can run one after another. *tell* gets its
        log at the end.
        """
        from warehouse_crawler.frontier.options import CrawlOptions
        from warehouse_crawler.recurring.jobs import Job, run_job
        from warehouse_crawler.store import listings

        if own := sorted({"warehouse", "catalogue"} & options.keys()):
            raise UsageError(f"{own[0]} is chosen when the warehouse is opened. Leave it out here.")
        given = {"url": url, **options, "warehouse": self._store.folder}
        given = {name: value for name, value in given.items() if value is not None}
        checked = CrawlOptions.read(given)
        if not (checked.url or checked.mirror):
            raise UsageError("give the start page's URL, or a mirror.")
        result = run_job(Job("crawl", given, dict(settings or {})))
        tell(result.said)
        if result.error or not result.site:
            failure = BusyError if result.outcome == "busy" else WarehouseError
            raise failure(result.error or f"the crawl did not start: {result.said}")
        site = next(each for each in listings.sites(self._store) if each["id"] == result.site)
        return Crawl(site["crawls"][0])


def write_config(path: Path) -> None:
    """Write a commented warehouse.toml, and never over another."""
    template = files("warehouse_crawler.recurring").joinpath("template.toml").read_bytes()
    try:
        with path.open("xb") as out:
            out.write(template)
    except FileExistsError:
        raise WarehouseError(f"{path} exists already. Edit it, or move it away.") from None


def run_schedule(
    config: Path, warehouse: Path | None, cluster: str | None, once: bool, tell: Tell
) -> bool:
    """Crawl the sites whenever they are due, or only those due now. Tell whether all went well."""
    from warehouse_crawler.recurring.config import load
    from warehouse_crawler.recurring.runners import runner
    from warehouse_crawler.recurring.schedule import Runs, Schedule
    from warehouse_crawler.store.warehouse import Warehouse

    wanted = load(config, warehouse)
    if not any(site.timetable for site in wanted.sites.values()):
        raise UsageError(f'{config}: no site has a schedule. Add one: schedule = "0 6 * * MON".')
    with (
        Warehouse(wanted.warehouse, create=True, catalogue=wanted.catalogue) as store,
        runner(cluster, wanted.jobs) as start,
    ):
        schedule = Schedule(wanted, store, Runs(start, wanted.jobs, tell), tell)
        schedule.once() if once else schedule.follow(lambda: wanted)
    return schedule.went_well
