"""What the app's requests share, and what each one is asked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse_crawler.analysis.search import Searcher
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.web.crawls import Crawls
from warehouse_crawler.web.lessons import Lessons


class Desk:
    def __init__(self, warehouse: Warehouse, config: Path) -> None:
        self.warehouse = warehouse
        self.searcher = Searcher(warehouse)
        self.crawls = Crawls(warehouse, config)
        self.lessons = Lessons(warehouse, self.crawls.wrappers_folder)

    def close(self) -> None:
        self.crawls.close()
        self.lessons.close()


@dataclass(frozen=True)
class Asked:
    """A request's path and query parameters, and its JSON body, as one mapping."""

    desk: Desk
    values: Mapping[str, Any]

    @property
    def warehouse(self) -> Warehouse:
        return self.desk.warehouse

    def text(self, name: str, default: str = "") -> str:
        value = self.values.get(name)
        return default if value is None else str(value).replace("\0", "").strip()

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name) or str(default)
        if not (text.isascii() and text.isdecimal() and len(text) < 10):
            raise UsageError(f"{name}: write a whole number.")
        return int(text)
