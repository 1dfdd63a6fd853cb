"""What the app's requests share, and the values that each one brings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse_crawler.api import Warehouse
from warehouse_crawler.api.lessons import Lessons
from warehouse_crawler.api.sites import Sites
from warehouse_crawler.core.errors import UsageError

PAGE_ROWS = 100  # of a table in one web page
MOST_DIGITS = 9  # so that any number of a request fits a database's integer


class Services:
    """The warehouse, its sites and its lessons, for as long as the app is up."""

    def __init__(self, warehouse: Warehouse, config: Path) -> None:
        self.warehouse = warehouse
        self.sites = Sites(warehouse, config)
        self.lessons = Lessons(warehouse, self.sites.wrappers_folder)

    def close(self) -> None:
        self.sites.close()
        self.lessons.close()


@dataclass(frozen=True)
class Call:
    """One call of a route: its path and query parameters and its JSON body, as one mapping."""

    services: Services
    values: Mapping[str, Any]
    language: str = "en"

    @property
    def warehouse(self) -> Warehouse:
        return self.services.warehouse

    @property
    def page(self) -> int:
        return self.number("page") or 1

    def text(self, name: str, default: str = "") -> str:
        value = self.values.get(name)
        return default if value is None else str(value).replace("\0", "").strip()

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name) or str(default)
        if not (text.isascii() and text.isdecimal() and len(text) <= MOST_DIGITS):
            raise UsageError(f"{name}: write a whole number.")
        return int(text)
