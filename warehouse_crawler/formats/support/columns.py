"""Make the Arrow columns of text and of places, and the notes, that a format gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core.relations import BATCH_ROWS, PLACE, Note
from warehouse_crawler.core.text import squeeze

PlaceKey = Literal["cell", "xpath", "pointer"]


def well_formed(text: str) -> str:
    """Replace half a surrogate pair, which JSON can write and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def strings(texts: Sequence[str | None]) -> pa.Array:
    try:
        return pa.array(texts, pa.string())
    except UnicodeError:
        return pa.array([text and well_formed(text) for text in texts], pa.string())


def pointer_step(key: str) -> str:
    """Write a key as a step of a JSON pointer."""
    return well_formed(key).replace("~", "~0").replace("/", "~1")


def places(key: PlaceKey, texts: pa.Array) -> pa.Array:
    parts = [texts if each.name == key else pa.nulls(len(texts), each.type) for each in PLACE]
    return pa.StructArray.from_arrays(parts, fields=list(PLACE), mask=texts.is_null())


def numbered(prefix: str, indexes: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(indexes).cast(pa.string()), "")


def notes_of(kind: str, texts: Iterable[str | None], place: str | None = None) -> list[Note]:
    kept = dict.fromkeys(squeeze(well_formed(text)) for text in texts if text)
    return [Note(kind=kind, text=text, place=place) for text in kept if text]


def positions(indexes: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    """Return each dimension's position for cells counted with the last dimension moving fastest."""
    found = []
    for size in reversed(sizes):
        indexes, position = np.divmod(indexes, size)
        found.append(position)
    return found[::-1]


def batch_slices(count: int) -> Iterator[slice]:
    """Divide *count* rows into batches."""
    return (slice(start, start + BATCH_ROWS) for start in range(0, count, BATCH_ROWS))
