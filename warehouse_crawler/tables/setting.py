"""What a table's document says of it from afar."""

from __future__ import annotations

from dataclasses import dataclass

from warehouse_crawler.core.documents import Document


@dataclass(frozen=True)
class Setting:
    """What is known of all the tables of one document, before any of them is read."""

    file_name: str = ""
    link_text: str = ""

    @classmethod
    def of(cls, document: Document) -> Setting:
        return cls(document.name, document.link_text)
