"""Find the same figure in other editions of its table."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.search.words import words_of
from warehouse_crawler.store import parts, versions
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse
from warehouse_crawler.unfold import Record

MOST_VERSIONS = 24
MOST_ROWS = 50


def _gist(text: str | None) -> tuple[str, ...]:
    """Keep the words that stay the same from one edition to the next."""
    words = words_of(re.sub(r"^\D{0,12}[\d.]+\W", "", text or ""))
    return tuple(word.key for word in words if word.kind not in ("year", "time", "plain"))


def identity(figure: Record) -> tuple[object, ...]:
    """What two editions of one figure share."""
    labels = frozenset(filter(None, map(_gist, figure["labels"])))
    return labels, figure["period"], _gist(figure["unit"]), _gist(figure["title"])


def earlier_versions(
    warehouse: Warehouse, version: Version, part: Part, figure: Record
) -> Iterator[Record]:
    """Yield the figure as its address had it before, latest first. It must be unlabelled."""
    seen = {version.sha256}
    for earlier in versions.history(warehouse, version.url)[:MOST_VERSIONS]:
        if earlier.sha256 in seen:
            continue
        seen.add(earlier.sha256)
        for old in parts.parts_of(warehouse, earlier):
            if old.relation.name == part.relation.name or (
                old.relation.title and _gist(old.relation.title) == _gist(part.relation.title)
            ):
                same = [each for each in _like(old, figure) if identity(each) == identity(figure)]
                yield from same if len(same) == 1 else ()


def _like(part: Part, figure: Record) -> Iterator[Record]:
    """Yield the figures of the rows that have most of its labels, without unfolding the others."""
    labels, counts = pa.array(figure["labels"], pa.string()), []
    for batch in part.batches():
        texts = batch["labels" if "labels" in batch.schema.names else "values"]
        rows = np.repeat(np.arange(len(batch)), pc.list_value_length(texts).fill_null(0))
        shared = pc.is_in(texts.flatten(), labels).to_numpy(zero_copy_only=False)
        count = np.bincount(rows, shared, len(batch))
        if figure["period"] and "period" in batch.schema.names:
            dated = pc.equal(batch["period"], figure["period"]).fill_null(False)
            count += dated.to_numpy(zero_copy_only=False)
        counts.append(count)
    if counts:
        count = np.concatenate(counts)
        for row in np.flatnonzero(count == count.max())[:MOST_ROWS]:
            yield from part.slice(part.origin.first + int(row)).figures(labelled=False)
