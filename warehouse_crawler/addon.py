"""One line that brings the spider `site`, with its scheduler and pipelines, to another project."""

from __future__ import annotations

from scrapy.settings import BaseSettings

from warehouse_crawler import settings as ours

_OF_THE_PROJECT = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL")


class Addon:
    """The spider sets up its own components, so the project's other spiders run as before."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "warehouse_crawler.spiders")


def bring_components(settings: BaseSettings) -> None:
    """Add our settings to those of one crawl. What the project has set stays, but its scheduler."""
    for name, value in vars(ours).items():
        if not name.isupper() or name in _OF_THE_PROJECT:
            continue
        if isinstance(value, dict):
            theirs = settings[name] if settings.getpriority(name) else {}
            settings.set(name, {**value, **theirs}, "cmdline")
        else:
            settings.set(name, value, "spider" if name == "SCHEDULER" else "addon")
