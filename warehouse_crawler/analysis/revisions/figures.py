"""A table's figures as arrays: some tens of bytes each, where a record takes a thousand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.analysis.revisions import keys
from warehouse_crawler.analysis.revisions.keys import Floats, Indexes, Keys, Mask
from warehouse_crawler.analysis.revisions.labels import hash_of, read_label
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.language.editions import plain_unit

EXACT, UNMARKED, LOOSE, YEARS = range(4)  # the fields of a Label
KEPT_TEXTS = 5000  # labels whose wording is kept, to look for new spellings
FULL_PRECISION = 12  # decimals
_NIL = pa.array(["-", "–", "—", "−", "--", "－"])
_STEP = 0x9E3779B97F4A7C15  # a path's hash is a polynomial in this, so that order counts
_POWERS = np.array([pow(_STEP, power, 1 << 64) for power in range(256)], np.uint64)
_SHORTEST_SERIES = 3  # fewer figures do not show how many decimals are usual


class _Codes(dict[Any, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


class Figures:
    """The figures of one relation, in reading order. Most attributes have an entry for each."""

    def __init__(self, relation: Relation, batches: Iterable[pa.RecordBatch]) -> None:
        self.relation = relation
        self.texts: dict[int, str] = {}  # by loose hash
        self._periods, self._units = _Codes({"": 0}), _Codes({"": 0})
        self._chunks: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._rows = 0
        paths = pa.array([each.labels for each in relation.measures], pa.list_(pa.string()))
        self._measure_forms, self._measure_labels, depths = self._read_paths(paths)
        self._measure_offsets = np.concatenate([[0], np.cumsum(depths)])
        for batch in batches if relation.measures else ():
            self._add(batch)
        self.row, self.measure = self._whole("row", np.int32), self._whole("measure", np.int32)
        self.value: Floats = self._whole("value", np.float64)  # NaN for a flag alone
        self.scale: Floats = self._whole("scale", np.float64)  # NaN where none is stated
        self.period, self.unit = self._whole("period", np.int32), self._whole("unit", np.int32)
        self.nil: Mask = self._whole("nil", np.bool_)  # a dash, which may stand for zero
        self.decimals = self._whole("decimals", np.int8)  # negative for tens, hundreds...
        self._row_forms = self._whole("forms", np.uint64).reshape(-1, 4)
        self._row_labels = self._whole("labels", np.uint64)
        self._row_offsets = np.concatenate([[0], np.cumsum(self._whole("depths", np.int32))])
        self.periods: list[str] = list(self._periods)  # by code; the first, "", is for none
        self.units: list[str] = list(self._units)

    def __len__(self) -> int:
        return len(self.value)

    def _whole(self, name: str, kind: Any) -> NDArray[Any]:
        return np.concatenate([np.empty(0, kind), *self._chunks.pop(name, [])], dtype=kind)

    def _read_paths(self, paths: pa.Array) -> tuple[Keys, Keys, Indexes]:
        """Return the four forms of each list of labels, each label's loose hash, and the depths."""
        depths = pc.list_value_length(paths).fill_null(0).to_numpy().astype(np.intp)
        offsets = np.concatenate([[0], np.cumsum(depths)])
        coded = paths.flatten().fill_null("").dictionary_encode()
        texts = coded.dictionary.to_pylist()
        labels = [read_label(text) for text in texts]
        if len(self.texts) < KEPT_TEXTS:
            self.texts.update((each.loose, text) for each, text in zip(labels, texts, strict=True))
        hashes = np.array(labels, np.uint64).reshape(-1, 4)[coded.indices.to_numpy()]
        from_end = np.repeat(offsets[1:], depths) - 1 - np.arange(len(hashes))
        hashes[:, :LOOSE] *= _POWERS[np.minimum(from_end, 255), None]
        forms = np.column_stack([keys.sums(column, offsets) for column in hashes.T])
        return forms, hashes[:, LOOSE].copy(), depths

    def _add(self, batch: pa.RecordBatch) -> None:
        measures, first = self.relation.measures, self._rows
        self._rows += batch.num_rows
        forms, labels, depths = self._read_paths(_labels_of(batch, self.relation))
        values = batch["numbers"].flatten().to_numpy(zero_copy_only=False)
        flagged, nil = _flags_of(batch, len(measures))
        kept = np.flatnonzero(~np.isnan(values) | flagged)
        row, measure = np.divmod(kept, len(measures))
        scale = np.array([each.scale for each in measures], float)[measure]
        if "scale" in batch.schema.names:
            own = batch["scale"].to_numpy(zero_copy_only=False)[row]
            scale = np.where(np.isnan(own), scale, own)
        chunk = {
            "forms": forms.ravel(),
            "labels": labels,
            "depths": depths.astype(np.int32),
            "row": (row + first).astype(np.int32),
            "measure": measure.astype(np.int32),
            "value": values[kept],
            "scale": scale,
            "period": self._coded(batch, "period", self._periods, row, measure),
            "unit": self._coded(batch, "unit", self._units, row, measure),
            "nil": nil[kept],
            "decimals": self._decimals(batch, values[kept], row, measure),
        }
        for name, array in chunk.items():
            self._chunks[name].append(array)

    def _coded(
        self, batch: pa.RecordBatch, name: str, codes: _Codes, row: Indexes, measure: Indexes
    ) -> NDArray[np.int32]:
        shared = [codes[getattr(each, name) or ""] for each in self.relation.measures]
        found = np.array(shared, np.int32)[measure]
        if name not in batch.schema.names:
            return found
        coded = batch[name].fill_null("").dictionary_encode()
        own = np.array([codes[text] for text in coded.dictionary.to_pylist()], np.int32)
        own = own[coded.indices.to_numpy()[row]]
        return np.where(own > 0, own, found)

    def _decimals(
        self, batch: pa.RecordBatch, values: Floats, row: Indexes, measure: Indexes
    ) -> NDArray[np.int8]:
        """Count the decimals of each value, and the zeros that its text adds, as in ``5.0``."""
        decimals = decimals_of(values)
        fields = np.array([each.field for each in self.relation.measures])
        short = np.flatnonzero(decimals < 2)
        cells = row[short] * len(self.relation.fields) + fields[measure[short]]
        texts = batch["values"].flatten().take(cells)
        for count, pattern in ((1, r"[.,]0$"), (2, r"[.,]\d0$")):
            padded = pc.match_substring_regex(texts, pattern).fill_null(False)
            decimals[short[padded.to_numpy(zero_copy_only=False)]] = count
        return decimals

    def path(self, form: int) -> Keys:
        """Hash each figure's labels in one of their forms."""
        rows = self._row_forms[:, form][self.row]
        if form < LOOSE:
            rows *= _POWERS[np.minimum(np.diff(self._measure_offsets), 255)][self.measure]
        return rows + self._measure_forms[:, form][self.measure]

    def key(self, form: int) -> Keys:
        """Hash each figure's labels and period."""
        periods = np.array([hash_of(f"period {text}") for text in self.periods], np.uint64)
        return self.path(form) + periods[self.period]

    def unit_keys(self) -> Keys:
        """Hash each figure's unit without its scale; zero if nothing is left."""
        plain = map(plain_unit, self.units)
        return np.array([(text and hash_of(text)) or 0 for text in plain], np.uint64)[self.unit]

    def labels(self, figure: int) -> list[int]:
        """Return the loose hashes of one figure's labels, dates left out."""
        row, measure = self.row[figure], self.measure[figure]
        across = self._measure_labels[slice(*self._measure_offsets[measure : measure + 2])]
        down = self._row_labels[slice(*self._row_offsets[row : row + 2])]
        return [label for label in (*down.tolist(), *across.tolist()) if label]

    def bearing(self, label: int) -> Mask:
        """Tell which figures have a label."""

        def owners(labels: Keys, offsets: Indexes) -> Mask:
            found = np.zeros(len(offsets) - 1, bool)
            spots = np.flatnonzero(labels == np.uint64(label))
            found[np.searchsorted(offsets, spots, "right") - 1] = True
            return found

        rows = owners(self._row_labels, self._row_offsets)
        return rows[self.row] | owners(self._measure_labels, self._measure_offsets)[self.measure]

    def columns(self) -> Keys:
        """Hash each figure's column: its measure or, in a cross table, its last label."""
        if self.relation.kind != "cross" or not len(self._row_labels):
            return self._measure_forms[:, LOOSE][self.measure]
        return self._row_labels[self._row_offsets[1:] - 1][self.row]

    def amounts(self, at: Indexes | slice = slice(None)) -> Floats:
        return self.value[at] * np.nan_to_num(self.scale[at], nan=1.0)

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
    def used_periods(self) -> list[str]:
        return [self.periods[code] for code in np.flatnonzero(np.bincount(self.period)) if code]

    @cached_property
    def wording(self) -> Sequence[Any]:
        """All the text in which a scale could be stated."""
        relation = self.relation
        notes = [note["text"] for note in relation.notes]
        return relation.title, relation.fields, notes, self.units, set(self.texts.values())

    def positions(self, at: Indexes) -> Indexes:
        """Number figures as their ids do, by tuple and then by measure."""
        return self.row[at].astype(np.intp) * len(self.relation.measures) + self.measure[at]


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


def _labels_of(batch: pa.RecordBatch, relation: Relation) -> pa.Array:
    """Return each tuple's labels, as :func:`unfold.figures` gives them."""
    stated = batch["labels"] if "labels" in batch.schema.names else None
    if stated is not None and not stated.null_count:
        return stated
    starts = np.arange(batch.num_rows)[:, None] * len(relation.fields)
    cells = starts + np.array(relation.label_fields, np.intp)
    texts = batch["values"].flatten().take(cells.ravel()).fill_null("")
    filled = pc.not_equal(texts, "").to_numpy(zero_copy_only=False)
    offsets = np.concatenate([[0], np.cumsum(filled.reshape(cells.shape).sum(axis=1))])
    labels = pa.ListArray.from_arrays(offsets.astype(np.int32), texts.filter(filled))
    return labels if stated is None else pc.coalesce(stated, labels.cast(stated.type))


def _flags_of(batch: pa.RecordBatch, width: int) -> tuple[Mask, Mask]:
    """Tell, for each measure of each tuple, whether it has a flag, and whether that is a dash."""
    flagged, nil = np.zeros((2, batch.num_rows * width), bool)
    if "flags" in batch.schema.names:
        present = np.repeat(batch["flags"].is_valid().to_numpy(zero_copy_only=False), width)
        flags = batch["flags"].flatten()
        flagged[present] = flags.is_valid().to_numpy(zero_copy_only=False)
        nil[present] = pc.is_in(flags, _NIL).to_numpy(zero_copy_only=False)
    return flagged, nil
