"""Sort the columns of a flat table that hold no figures into labels, flags and notes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial, reduce
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.relations import NOTES, Note
from warehouse_crawler.language import Language
from warehouse_crawler.language.labels import aggregate_of, aggregate_sieve
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.language.words import name_words
from warehouse_crawler.tables.labels import LabelColumn
from warehouse_crawler.tables.structure.columns import sampled

_LONGEST_FLAG = 4  # characters
_REMARK = 25  # characters; shorter texts under "Notes" tell rows apart, as labels do
_LONGEST_LABEL = 150  # characters; a longer text describes
_NOTE = r"(?:.* )?<columns.note>|<notes.source>"


class Qualifiers:
    """The columns of a flat table that are no measures, and the notes and totals of its rows."""

    def __init__(
        self,
        headers: Sequence[str],
        sample: Sequence[Sequence[str]],
        measures: Sequence[int],
        language: Language,
        dates: Mapping[str, str],
    ) -> None:
        self._language = language
        columns = [
            LabelColumn(at, header, name_words(header), sampled(list(dict.fromkeys(texts))), dates)
            for at, (header, texts) in enumerate(zip(headers, sample, strict=True))
            if measures and at not in measures
        ]
        self.flags = self._flag_columns(columns, measures)  # for a measure, its column of flags
        measured = {headers[at] for at in measures}
        # Where a column tells every row apart, those whose texts recur are not needed for that.
        height = max(map(len, sample), default=0)
        unique = [each for each in columns if len(set(sample[each.at])) == height]
        spare = [each for each in columns if len(set(sample[each.at])) < height / 2]
        pointers = [each.at for each in spare if unique and _names_columns(each, measured)]
        self._notes = [each for each in columns[1:] if each.at in pointers or self._describes(each)]
        taken = {*(each.at for each in self._notes), *self.flags.values()}
        self.labels = [each for each in columns if each.at not in taken]
        self.counters = [each.at for each in self.labels if self._only_counts(each, sample)]

    def _only_counts(self, column: LabelColumn, sample: Sequence[Sequence[str]]) -> bool:
        """Whether a column numbers rows that the other labels tell apart without it."""
        own = sample[column.at]
        if not (self._language.equals("columns.row", column.name) and all(map(str.isdecimal, own))):
            return False
        others = (sample[each.at] for each in self.labels if each is not column)
        rows = set(zip(*(texts for texts in others if len(texts) == len(own)), strict=True))
        return len(rows) == len(set(own)) == len(own) > 1

    def _flag_columns(self, columns: list[LabelColumn], measures: Sequence[int]) -> dict[int, int]:
        """Map a measure to the column of its flags: the one beside it, or the table's only one."""
        found: dict[int, int] = {}
        for column in columns:
            if not column.texts or max(map(len, column.texts)) > _LONGEST_FLAG:
                continue
            at, name = column.at, column.name
            if len(measures) == 1 and self._language.equals("columns.flag", name):
                found.setdefault(measures[0], at)
            elif at - 1 in measures and (not name or self._language.has("columns.flag", name)):
                found[at - 1] = at
        return found

    def _describes(self, column: LabelColumn) -> bool:
        length = median(map(len, column.texts)) if column.texts else 0
        is_named = self._language.pattern(_NOTE).fullmatch(column.name) is not None
        return length > (_REMARK if is_named else _LONGEST_LABEL)

    def aggregates(self, columns: Sequence[pa.Array], but: Collection[int]) -> pa.Array | None:
        """Mark the totals. *but* names the columns, as of periods, in which none is looked for."""
        read = partial(aggregate_of, language=self._language)
        sieve = aggregate_sieve(self._language)
        found = [
            arrays.mapped(columns[each.at], read, pa.string(), sieve)
            for each in self.labels
            if len(each.texts) > 1 and each.at not in but
        ]
        return pc.coalesce(*found) if found else None

    def notes(self, columns: Sequence[pa.Array]) -> pa.Array | None:
        found = []
        for each in self._notes:
            kind = "source" if self._language.has("notes.source", each.name) else "note"
            found.append(arrays.mapped(columns[each.at], partial(_as_notes, kind), NOTES))
        return reduce(arrays.joined, found) if found else None


def _names_columns(column: LabelColumn, measured: set[str]) -> bool:
    """Whether a column points at columns of figures, as that of the winning party does.

    As a label, its text would seem to say whose figures all of the row's are.
    """
    named = measured.intersection(column.texts)
    return len(named) > max(2, len(column.texts) / 2) and not any(map(is_period, named))


def _as_notes(kind: str, text: str) -> list[Note]:
    return [Note(kind=kind, text=text, place=None)]
