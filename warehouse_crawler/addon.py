"""One line that brings the spider `site`, with its scheduler and pipelines, to another project."""

from __future__ import annotations

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from warehouse_crawler import settings as ours
from warehouse_crawler.crawl.scrapy_settings import warn_of_ignored

_OF_THE_PROJECT = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL")
_SOURCE_COMPONENTS = {
    "SPIDER_MIDDLEWARES": "warehouse_crawler.crawl.sources.SourceMiddleware",
    "ITEM_PIPELINES": "warehouse_crawler.pipelines.ProvenancePipeline",
}


class Addon:
    """The spider sets up its own components, so the project's other spiders run as before."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "warehouse_crawler.spiders")

    def update_settings(self, settings: BaseSettings) -> None:
        """Give any spider's items their source, if the project asks for that."""
        if settings.get("WAREHOUSE_SOURCE_FIELD"):
            for name, path in _SOURCE_COMPONENTS.items():
                priority = getattr(ours, name)[path]
                settings.setdefault_in_component_priority_dict(name, load_object(path), priority)


def bring_components(settings: BaseSettings) -> None:
    """Add our settings to those of one crawl. What the project has set stays, except for a
    scheduler or downloader that is no subclass of ours."""
    for name, value in vars(ours).items():
        if not name.isupper() or name in _OF_THE_PROJECT:
            continue
        if isinstance(value, dict):
            theirs = settings[name] if settings.getpriority(name) else {}
            settings.set(name, {**value, **theirs}, "cmdline")
        elif name not in ("SCHEDULER", "DOWNLOADER"):
            settings.set(name, value, "addon")
        elif load_object(value) not in getattr(load_object(settings[name]), "__mro__", ()):
            warn_of_ignored(settings, {name: f"this spider needs {value}, or a subclass of it"})
            settings.set(name, value, "cmdline")
    if settings.getint("DEPTH_LIMIT"):  # for a subclass's own requests; it costs a little
        settings["SPIDER_MIDDLEWARES"].pop("scrapy.spidermiddlewares.depth.DepthMiddleware", None)
