"""The links as people read them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from warehouse_crawler.core import unfold
from warehouse_crawler.store import schema
from warehouse_crawler.store.parts import current_parts
from warehouse_crawler.store.warehouse import Warehouse


def listing(
    warehouse: Warehouse, as_of: str | None = None, doubtful: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield a ``dictionary`` record for each link; if *doubtful*, for each that was not made."""
    for part in current_parts(warehouse, as_of, schema.dictionary_links.c.links.is_not(None)):
        for link in part.links.all:
            if (link.kind == "doubtful") == doubtful:
                yield {
                    "source": unfold.source_of(part.origin, part.relation, part.relation.place),
                    "relation": part.relation.name,
                    "column": link.column,
                    "dictionary": link.dictionary,
                    "list": link.name,
                    "codes": part.links.codes(link),
                    "kind": link.kind,
                    "confidence": link.confidence,
                    "evidence": link.evidence,
                }
