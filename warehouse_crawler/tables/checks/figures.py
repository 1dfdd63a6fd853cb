"""The figures of a reading as matrices, with a row for each tuple and a column for each measure."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core import arrays, unfold
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.core.text import citation

Mask = NDArray[np.bool_]
Codes = NDArray[np.intp]
_ROOM = 1 << 40  # a further code can be added to a number below this without overflow


class Coded(NamedTuple):
    """A value for each figure, as the distinct values and the index of each figure's."""

    values: list[Any]
    at: Codes

    def where(self, test: Callable[[Any], object]) -> Mask:
        return np.array([bool(test(each)) for each in self.values])[self.at]


class Fault(NamedTuple):
    """The figures that fail a check, and what to say of them."""

    check: str
    mask: Mask
    message: str
    remedy: str = ""


class Figures:
    """What the checks look at. *tuples* are the first ones of the relation, or all."""

    def __init__(self, relation: Relation, tuples: pa.Table) -> None:
        self.relation, self._tuples = relation, tuples
        self.shape = len(tuples), len(relation.measures)
        numbers = tuples["numbers"].combine_chunks().flatten()
        self.values = numbers.to_numpy(zero_copy_only=False).reshape(self.shape)
        self.given: Mask = ~np.isnan(self.values)
        self.is_cross = relation.kind == "cross"
        self._keys: dict[str, Coded] = {}

    def column(self, name: str) -> pa.Array | None:
        return self._tuples[name].combine_chunks() if name in self._tuples.column_names else None

    def key(self, name: str) -> Coded:
        """Return a key of the figures, such as ``period``: the tuple's, or else the measure's."""
        if name not in self._keys:
            values, at = arrays.coded([getattr(each, name) for each in self.relation.measures])
            at = np.broadcast_to(at, self.shape)
            if (own := self.column(name)) is not None:
                found = self._of_tuples(own)
                index = {value: n for n, value in enumerate(values)}
                renamed = np.array([index.setdefault(value, len(index)) for value in found.values])
                at = np.where(found.where(lambda value: value is None), at, renamed[found.at])
                values = list(index)
            self._keys[name] = Coded(values, at)
        return self._keys[name]

    def _of_tuples(self, column: pa.Array) -> Coded:
        coded = column.dictionary_encode(null_encoding="encode")
        at = coded.indices.to_numpy().astype(np.intp)[:, None]
        return Coded(coded.dictionary.to_pylist(), np.broadcast_to(at, self.shape))

    def field(self, at: int) -> pa.Array:
        return pc.list_element(self._tuples["values"].combine_chunks(), at).fill_null("")

    @cached_property
    def row_labels(self) -> Coded:
        """The path of each figure's row, as one text."""
        if self.is_cross:
            return self._of_tuples(self.field(0))
        if (own := self.column("labels")) is not None:
            return self._of_tuples(pc.binary_join(own, " / ").fill_null(""))
        fields = [self.field(at) for at in self.relation.label_fields]
        texts = (
            pc.binary_join_element_wise(*fields, " / ") if fields else pa.repeat("", self.shape[0])
        )
        return self._of_tuples(texts)

    @cached_property
    def column_labels(self) -> Coded:
        """The path of each figure's column, as one text."""
        if self.is_cross:
            return self._of_tuples(self.field(1))
        values, at = arrays.coded([" / ".join(each.labels) for each in self.relation.measures])
        return Coded(values, np.broadcast_to(at, self.shape))

    @cached_property
    def rows(self) -> Codes:
        """The table's row that each figure stands in, counted from 0."""
        if not self.is_cross:
            return np.broadcast_to(np.arange(self.shape[0])[:, None], self.shape)
        return self._line(r"(?P<line>\d+)$", self.row_labels)

    @cached_property
    def columns(self) -> Codes:
        """The table's column that each figure stands in. Under a new header, it is a new one."""
        if not self.is_cross:
            return np.broadcast_to(np.arange(self.shape[1]), self.shape)
        return groups(self._line(r"^(?P<line>[A-Z]+)", self.column_labels), self.column_labels.at)

    def _line(self, pattern: str, labels: Coded) -> Codes:
        cells = pc.struct_field(self._tuples["place"].combine_chunks(), "cell")
        if cells.null_count:  # in a page or a PDF, only the labels tell
            return labels.at
        return self._of_tuples(pc.struct_field(pc.extract_regex(cells, pattern), "line")).at

    def place(self, index: int) -> str:
        """Name the cell of a figure, given its index in the flattened matrices."""
        at, measure = divmod(int(index), self.shape[1])
        (row,) = self._tuples.slice(at, 1).to_pylist()
        place = unfold.field_place(self.relation, row, self.relation.measures[measure].field)
        return citation(place or unfold.tuple_place(self.relation, row))

    def first(self, mask: Mask) -> str:
        return self.place(int(mask.argmax()))


def groups(*codes: Codes) -> Codes:
    """Number the combinations of several codes, from 0."""
    combined = np.zeros(codes[0].shape, np.int64)
    for each in codes:
        combined = combined * (int(each.max()) + 1) + each
        if combined.max() > _ROOM:
            combined = _renumbered(combined)
    return _renumbered(combined)


def _renumbered(codes: NDArray[np.int64]) -> Codes:
    indices = pa.array(codes.ravel()).dictionary_encode().indices
    return indices.to_numpy().astype(np.intp).reshape(codes.shape)


def share_of(mask: Mask, among: Mask, group: Codes) -> NDArray[np.float64]:
    """For each figure, the share of its group's figures, of those *among*, that are in *mask*."""
    size = int(group.max()) + 1
    total = np.bincount(group[among], minlength=size)
    return (np.bincount(group[mask & among], minlength=size) / np.maximum(total, 1))[group]
