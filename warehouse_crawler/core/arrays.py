"""Build the columns of a batch without a Python step for each cell."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core.relations import PLACE, ROW
from warehouse_crawler.core.text import squeeze

Key = TypeVar("Key", bound=Hashable)
_LOOSE_SPACE = (
    r"^ | $|  |[\t-\r\x1c-\x1f\x{85}\x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}-\x{205f}\x{3000}]"
)


def batch(columns: dict[str, pa.Array | None]) -> pa.RecordBatch:
    """Leave out the columns that hold nothing."""
    kept = {
        name: each
        for name, each in columns.items()
        if each is not None and each.null_count < len(each)
    }
    schema = pa.schema(field for field in ROW if field.name in kept)
    return pa.RecordBatch.from_arrays([kept[name] for name in schema.names], schema=schema)


def zipped(columns: Sequence[pa.Array]) -> pa.Array:
    """Turn columns of one type into one list for each row."""
    width, height = len(columns), len(columns[0])
    values = columns[0]
    if width > 1:
        order = (np.arange(height)[:, None] + np.arange(width) * height).ravel()
        values = pa.concat_arrays(columns).take(order)
    return pa.ListArray.from_arrays(np.arange(0, height * width + 1, width, dtype=np.int32), values)


def joined(first: pa.Array, second: pa.Array) -> pa.Array:
    """Concatenate two lists, row by row. A null list is an empty one."""
    owners = np.concatenate([pc.list_parent_indices(each).to_numpy() for each in (first, second)])
    values = pa.concat_arrays([first.flatten(), second.flatten()])
    offsets = np.concatenate([[0], np.bincount(owners, minlength=len(first)).cumsum()])
    return pa.ListArray.from_arrays(
        offsets.astype(np.int32), values.take(owners.argsort(kind="stable"))
    )


def mapped(
    texts: pa.Array, function: Callable[[str], Any], type: pa.DataType, only: str = ""
) -> pa.Array:
    """Call *function* once for each distinct text. Null stays null.

    So does a text in which the regular expression *only* is not found, which Arrow tells quickly.
    """
    coded = texts.dictionary_encode()
    if only:
        wanted = pc.match_substring_regex(coded.dictionary, only, ignore_case=True)
        results = pa.array(map(function, coded.dictionary.filter(wanted).to_pylist()), type)
        return pc.replace_with_mask(pa.nulls(len(wanted), type), wanted, results).take(
            coded.indices
        )
    return pa.array(map(function, coded.dictionary.to_pylist()), type).take(coded.indices)


def joined_doubts(*doubts: pa.Array | None) -> pa.Array | None:
    """Join columns of doubts, row by row. A row with none stays null."""
    given = [each for each in doubts if each is not None and each.null_count < len(each)]
    if len(given) < 2:
        return next(iter(given), None)
    first, rest = given[0], joined_doubts(*given[1:])
    return pc.coalesce(pc.binary_join_element_wise(first, rest, "; "), first, rest)


def merged(*parts: Mapping[str, pa.Array | None]) -> dict[str, pa.Array | None]:
    """Put the columns of a batch together. Several parts may each have a ``doubt``."""
    doubt = joined_doubts(*(part.get("doubt") for part in parts))
    return {name: column for part in parts for name, column in part.items()} | {"doubt": doubt}


def coded(values: Sequence[Key]) -> tuple[list[Key], NDArray[np.intp]]:
    """Return the distinct values, and the index of each value among them."""
    distinct: dict[Key, int] = {}
    indexes = [distinct.setdefault(value, len(distinct)) for value in values]
    return list(distinct), np.array(indexes, np.intp)


def for_each(
    function: Callable[..., Any], arguments: Sequence[tuple[list[Any], NDArray[np.intp]]]
) -> tuple[list[Any], NDArray[np.intp]]:
    """Call *function* once for each combination that occurs; return the results, and indexes."""
    shape = [len(values) for values, _ in arguments]
    keys, at = np.unique(
        np.ravel_multi_index([each for _, each in arguments], shape), return_inverse=True
    )
    chosen = (
        [values[index] for index in indexes.tolist()]
        for (values, _), indexes in zip(arguments, np.unravel_index(keys, shape), strict=True)
    )
    return list(map(function, *chosen)), at


def squeezed(texts: pa.Array) -> pa.Array:
    """Squeeze white space, and make empty text null."""
    data = texts.buffers()[2]
    content = np.frombuffer(data, np.int8) if data else np.empty(0, np.int8)
    if (content <= ord(" ")).any():  # as signed bytes, all that is not ASCII is negative
        distinct = pc.unique(texts)
        if pc.any(pc.match_substring_regex(distinct, _LOOSE_SPACE)).as_py():
            texts = mapped(texts, squeeze, pa.string())
    empty = pc.equal(texts, "")
    return pc.if_else(empty, None, texts) if empty.true_count else texts


def cell_places(addresses: pa.Array, missing: NDArray[np.bool_]) -> pa.Array:
    others = [pa.nulls(len(addresses), field.type) for field in list(PLACE)[1:]]
    return pa.StructArray.from_arrays(
        [addresses, *others], fields=list(PLACE), mask=pa.array(missing)
    )
