"""Read the dimensions of a batch as one column each, and write some of them back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import DIMENSIONS, Relation

MEASURE = "\0"  # the name under which what is measured is read like a dimension
_ENTRIES = pa.list_(pa.struct([DIMENSIONS.key_field, DIMENSIONS.item_field]))


def names_in(relation: Relation, batches: Sequence[pa.RecordBatch]) -> list[str]:
    """Return the dimensions that tuples have."""
    names = list(relation.dimension_fields or ())
    for batch in batches:
        if "dimensions" in batch.schema.names:
            names += pc.unique(batch["dimensions"].keys).to_pylist()
        names += [MEASURE] if "measure" in batch.schema.names else []
    return list(dict.fromkeys(names))


def column(relation: Relation, batch: pa.RecordBatch, name: str) -> pa.Array:
    """Return each tuple's member of a dimension."""
    if (at := (relation.dimension_fields or {}).get(name)) is not None:
        return pc.list_element(batch["values"], at)
    key = "measure" if name == MEASURE else "dimensions"
    if key not in batch.schema.names:
        return pa.nulls(len(batch), pa.string())
    return batch[key] if name == MEASURE else _looked_up(batch[key].cast(_ENTRIES), name)


def _looked_up(entries: pa.Array, name: str) -> pa.Array:
    """Return each row's entry of a name. Arrow's ``map_lookup`` is several times slower."""
    names, texts = entries.flatten().flatten()
    found = np.flatnonzero(pc.equal(names, name))[::-1]  # so that the first of a row stays
    at = np.full(len(entries), -1)
    at[pc.list_parent_indices(entries).to_numpy()[found]] = found
    return texts.take(pa.array(at, mask=at < 0))


def in_arrow(members: Sequence[Mapping[str, str | None]]) -> dict[str, pa.Array]:
    """Return the measure and the dimensions of each combination of members."""
    pairs = [[(n, text) for n, text in each.items() if text and n != MEASURE] for each in members]
    return {
        "measure": pa.array([each.get(MEASURE) for each in members], pa.string()),
        "dimensions": pa.array(pairs, _ENTRIES),
    }


def rewritten(
    batch: pa.RecordBatch, names: list[str], members: pa.RecordBatch
) -> dict[str, pa.Array | None]:
    """Return the columns of a batch, with other *members* for the dimensions of these *names*."""
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    if MEASURE in names:
        columns["measure"] = members["measure"]
    entries = members["dimensions"]
    if (old := columns.get("dimensions")) is not None:
        entries = arrays.joined(entries, _without(old.cast(_ENTRIES), names))
    new = pa.MapArray.from_arrays(entries.offsets, *entries.values.flatten(), type=DIMENSIONS)
    return columns | {"dimensions": new if len(entries.values) else None}


def _without(entries: pa.Array, names: list[str]) -> pa.Array:
    flat = entries.flatten()
    kept = pc.invert(pc.is_in(flat.field(0), pa.array(names)))
    before = pa.concat_arrays([pa.array([0], pa.int32()), pc.cumulative_sum(kept.cast(pa.int32()))])
    offsets = pc.subtract(entries.offsets, entries.offsets[0])
    return pa.ListArray.from_arrays(before.take(offsets), flat.filter(kept))
