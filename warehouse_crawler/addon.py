"""One line that brings the spider `site`, with its scheduler and pipelines, to another project."""

from __future__ import annotations

from scrapy.settings import BaseSettings


class Addon:
    """The spider sets up its own components, so the project's other spiders run as before."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", "warehouse_crawler.spiders")
