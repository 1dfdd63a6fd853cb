"""A table's observations, with what a comparison needs of how the file wrote them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.analysis.observations import Floats, Indexes, Observations
from warehouse_crawler.analysis.revisions import keys
from warehouse_crawler.analysis.revisions.keys import Keys, Mask
from warehouse_crawler.analysis.revisions.labels import hash_of, read_label
from warehouse_crawler.language.editions import plain_unit
from warehouse_crawler.store.parts import Part

EXACT, UNMARKED, LOOSE, YEARS = range(4)  # the fields of a Label
FULL_PRECISION = 12  # decimals
_DASHES = {"-", "–", "—", "−", "--", "－"}
_STEP = 0x9E3779B97F4A7C15  # a path's hash is a polynomial in this, so that order counts
_POWERS = np.array([pow(_STEP, power, 1 << 64) for power in range(256)], np.uint64)
_SHORTEST_SERIES = 3  # fewer figures do not show how many decimals are usual


class Figures(Observations):
    """Observations with their labels, as hashes, and the precision of their values.

    ``labels`` holds indexes into ``texts``: those of each figure, between two ``bounds``.
    """

    def __init__(self, part: Part) -> None:
        super().__init__(part)
        across = pa.array([each.labels for each in self.relation.measures], pa.list_(pa.string()))
        paths = pa.concat_arrays([self._row_labels().cast(across.type), across])
        coded = paths.flatten().fill_null("").dictionary_encode()
        self.texts: list[str] = coded.dictionary.to_pylist()
        self.forms: Keys = np.array(list(map(read_label, self.texts)), np.uint64).reshape(-1, 4)
        halves = np.column_stack([self._row, len(self._rows) + self._measure]).ravel()
        own = pa.ListArray.from_arrays(paths.offsets, coded.indices).take(halves)
        self.labels: NDArray[np.int32] = own.flatten().to_numpy()
        self.bounds: Indexes = own.offsets.to_numpy()[::2].astype(np.intp)
        self.stated: Mask = self.column("scale").where(bool)  # whether it has a scale
        self.nil: Mask = self.flag.where(_DASHES.__contains__)  # a dash may stand for zero
        self.dated: Mask = self.period.where(bool)
        self.periods: list[str] = [each for each in self.period.values if each]
        self.positions: Indexes = self._kept  # by tuple and then by measure, as ids are

    def _row_labels(self) -> pa.Array:
        """Return each tuple's labels, as :func:`unfold.figures` gives them."""
        stated, fields = self._column("labels"), np.array(self.relation.label_fields, np.intp)
        if not stated.null_count:
            return stated
        cells = np.arange(len(stated))[:, None] * len(self.relation.fields) + fields
        texts = self._column("values").flatten().take(cells.ravel()).fill_null("")
        filled = pc.not_equal(texts, "").to_numpy(zero_copy_only=False)
        offsets = np.concatenate([[0], np.cumsum(filled.reshape(cells.shape).sum(axis=1))])
        labels = pa.ListArray.from_arrays(offsets.astype(np.int32), texts.filter(filled))
        return pc.coalesce(stated, labels.cast(stated.type))

    def path(self, form: int) -> Keys:
        """Hash each figure's labels in one of their forms. In the strict ones, order counts."""
        hashes = self.forms[:, form][self.labels]
        if form < LOOSE:
            from_end = np.repeat(self.bounds[1:], np.diff(self.bounds)) - np.arange(len(hashes))
            hashes *= _POWERS[np.minimum(from_end, len(_POWERS) - 1)]
        return keys.sums(hashes, self.bounds)

    @cached_property
    def period_keys(self) -> Keys:
        hashes = [hash_of(f"period {text}") for text in self.period.values]
        return np.array(hashes, np.uint64)[self.period.codes]

    def key(self, form: int) -> Keys:
        """Hash each figure's labels and period."""
        return self.path(form) + self.period_keys

    def unit_keys(self) -> Keys:
        """Hash each figure's unit without its scale; zero if nothing is left."""
        plain = (plain_unit(unit or "") for unit in self.unit.values)
        return np.array([hash_of(text) if text else 0 for text in plain], np.uint64)[
            self.unit.codes
        ]

    def columns(self) -> Keys:
        """Hash each figure's column: its measure or, in a cross table, its last label."""
        if self.relation.kind != "cross" or not len(self.labels):
            return self.number.astype(np.uint64)
        return self.forms[self.labels[self.bounds[1:] - 1], LOOSE]

    @cached_property
    def decimals(self) -> NDArray[np.int8]:
        """The decimals of each value, with the zeros that its text adds, as in ``5.0``."""
        decimals = decimals_of(self.value)
        fields = np.array([each.field for each in self.relation.measures], np.intp)
        short = np.flatnonzero(decimals < 2)
        cells = self._row[short] * len(self.relation.fields) + fields[self._measure[short]]
        texts = self._column("values").flatten().take(cells)
        for count, pattern in ((1, r"[.,]0$"), (2, r"[.,]\d0$")):
            padded = pc.match_substring_regex(texts, pattern).fill_null(False)
            decimals[short[padded.to_numpy(zero_copy_only=False)]] = count
        return decimals

    def digits(self, at: Indexes | slice = slice(None)) -> NDArray[np.int8]:
        """Count significant digits: the more of them, the less two values agree by chance."""
        size = np.abs(np.nan_to_num(self.value[at]))
        with np.errstate(divide="ignore"):
            return np.clip(np.floor(np.log10(size)) + 1 + self.decimals[at], 0, 7).astype(np.int8)

    @cached_property
    def precision(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """The usual and the most decimals of each figure's series or, if that is short, column."""
        usual, most = self.decimals.clip(0), self.decimals.clip(0)
        known = np.nan_to_num(self.value) != 0  # a zero shows no precision, and takes its group's
        for key in (self.columns(), self.path(LOOSE)):
            group, _ = keys.groups(key)
            counts = np.bincount(group[known], minlength=len(self))
            long = counts[group] >= _SHORTEST_SERIES
            chosen = known & long
            rank = np.cumsum(counts >= _SHORTEST_SERIES) - 1
            found = keys.quantiles(
                self.decimals[chosen], group[chosen], counts[counts >= _SHORTEST_SERIES], 0.5, 0.85
            )
            usual[long], most[long] = (each[rank[group[long]]] for each in found)
        return usual, np.where(known, np.maximum(most, self.decimals), most)

    @cached_property
    def wording(self) -> Sequence[Any]:
        """All the text in which a scale could be stated."""
        relation = self.relation
        notes = [note["text"] for note in relation.notes]
        return relation.title, relation.fields, notes, set(self.unit.values), set(self.texts)


def decimals_of(values: Floats) -> NDArray[np.int8]:
    """Return the fewest decimals that write each value: 2 for 0.25, and -2 for 1,200."""
    decimals = np.full(len(values), FULL_PRECISION, np.int8)
    decimals[~np.isfinite(values) | (values == 0)] = 0
    left = np.flatnonzero(decimals)
    for count in range(-6, FULL_PRECISION):
        with np.errstate(over="ignore", invalid="ignore"):
            shifted = values[left] * 10.0**count
            whole = np.abs(shifted - np.rint(shifted)) <= np.abs(shifted) * 1e-15
        decimals[left[whole]] = count
        if not len(left := left[~whole]):
            break
    return decimals
