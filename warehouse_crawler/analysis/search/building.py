"""Turn a stored part into chunks, and into the terms by which they are found."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.analysis.search import chunks, times
from warehouse_crawler.analysis.search.chunks import Array, Chunk, number_of
from warehouse_crawler.analysis.search.meanings import NOT, Meant, with_ideas
from warehouse_crawler.core.relations import ROW, Relation
from warehouse_crawler.language.areas.gazetteer import country_of_host
from warehouse_crawler.language.periods import combine, is_period, period_in
from warehouse_crawler.language.terms import (
    PLACE,
    Word,
    pieces_of,
    spaced_name,
)
from warehouse_crawler.language.vocabulary import ANY
from warehouse_crawler.language.words import plain
from warehouse_crawler.store.parts import Part

CHUNK_CELLS = 100_000  # scored in a few milliseconds
MOST_LABELS = 40  # of one row
LONGEST_TEXT = 20_000  # characters: more than a printed page holds
LONGEST_CACHED = 300  # characters: labels recur from chunk to chunk, and longer texts do not
_UNIT = " "  # put before a unit, so that it never shares its number with a label
_DENIAL = r"<labels.no>(?:$| (?!<words.linking>)[a-z])"  # but not "No. of" or "No of"
_USED = ("values", "numbers", "flags", "labels", "unit", "period", "area")


@dataclass(frozen=True)
class BuiltChunk:
    """A chunk, with the keys under which it is to be indexed."""

    first: int  # the ordinal of the chunk's first tuple
    chunk: Chunk
    head: set[str]  # the keys of the title and names,
    labels: set[str]  # of the labels,
    notes: set[str]  # and of the notes


class _Text(NamedTuple):
    keys: frozenset[str]
    words: list[tuple[int, ...]]  # cost, initial, count of keys
    numbers: list[int]  # of the keys, word by word


def _analyse(text: str) -> _Text:
    text = text[:LONGEST_TEXT]
    found: list[tuple[Meant, int]] = []
    for piece, (listed, narrows) in zip(text.split(" ; "), pieces_of(text), strict=True):
        word = piece.rstrip(".")  # as a whole label, "Que." is no stop word
        words = listed or [Word(plain(word), word)] * word.isalpha()
        meant = list(with_ideas(words, piece))
        costs = [_cost(each.word) if narrows else chunks.FREE for each in meant]
        # "Yes" under a heading adds nothing to it, and "No" turns it round.
        if ANY.equals("labels.yes", plain(piece)):
            costs = [chunks.FREE] * len(meant)
        elif meant and ANY.pattern(_DENIAL).match(plain(piece)):
            meant[0], costs[0] = Meant(meant[0].word, NOT), chunks.NEGATES
        found += zip(meant, costs, strict=True)
    keys = [key for each, _ in found for key in each.keys]
    return _Text(
        frozenset(keys),
        [(cost, ord(each.word.text.lower()[0]), len(each.keys)) for each, cost in found],
        list(map(number_of, keys)),
    )


def _cost(word: Word) -> int:
    if word.kind == "negation":
        return chunks.NEGATES
    if word.kind not in ("", "place"):
        return chunks.FREE
    return chunks.NARROWS if word.is_latin else chunks.OTHER_SCRIPT


_analyse_label = lru_cache(maxsize=100_000)(_analyse)


class _Texts:
    """Numbers the distinct texts of a chunk."""

    def __init__(self, *first: str) -> None:
        self.all = ["", *first]
        self._numbers = {"": 0}

    def __contains__(self, text: str) -> bool:
        return text in self._numbers

    def number(self, text: str | None) -> int:
        number = self._numbers.setdefault(text or "", len(self.all))
        if number == len(self.all):
            self.all.append(text or "")
        return number

    def column(self, texts: pa.Array) -> Array:
        encoded = pc.dictionary_encode(texts.fill_null(""))
        numbers = np.array([self.number(text) for text in encoded.dictionary.to_pylist()], np.int32)
        return numbers[encoded.indices.to_numpy()]

    def lists(self, lists: pa.Array) -> Array:
        """Give each row's texts, padded to one width."""
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        padded = np.zeros((len(lists), lengths.max(initial=0)), np.int32)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = self.column(lists.flatten())
        return padded[:, :MOST_LABELS]


def _runs(part: Part) -> Iterator[tuple[int, dict[str, pa.Array]]]:
    """Yield the first ordinal and the columns of each run of rows."""
    relation = part.relation
    size = 1 if relation.is_prose else max(1, CHUNK_CELLS // max(1, len(relation.measures)))
    for first in range(part.origin.first, part.origin.first + part.count, size):
        batches = list(part.slice(first, size).batches())
        yield first, {name: _joined(batches, name) for name in _USED}


def _joined(batches: Sequence[pa.RecordBatch], name: str) -> pa.Array:
    kind = ROW.field(name).type
    pieces = [b[name] if name in b.schema.names else pa.nulls(len(b), kind) for b in batches]
    return pieces[0] if len(pieces) == 1 else pa.concat_arrays(pieces)


def _names(part: Part) -> str:
    """The names of the file, the sheet and the fields say what a table without a title is of."""
    relation, address = part.relation, urlsplit(part.origin.url)
    steps = unquote(address.path).split("/")[-1 if address.scheme == "file" else -3 :]
    steps[-1] = steps[-1].rpartition(".")[0] or steps[-1]
    names = [*steps, relation.member, relation.name if relation.has_view else None]
    measured = {measure.field for measure in relation.measures}
    fields = [name for at, name in enumerate(relation.fields) if at not in measured]
    if relation.kind == "cross" or relation.is_prose:
        fields = [name for name in fields if name not in ("row", "column", "page", "text")]
    return " ; ".join([*map(spaced_name, filter(None, names)), relation.sheet or "", *fields])


def _notes(relation: Relation) -> str:
    return " ; ".join(note["text"] for note in relation.notes if note["kind"] != "legend")


def _row_texts(part: Part, columns: dict[str, pa.Array], texts: _Texts) -> Array:
    relation, values, own = part.relation, columns["values"], columns["labels"]
    shown = relation.label_fields if relation.measures else range(len(relation.fields))
    shown = (1,) if relation.is_prose else shown[:MOST_LABELS]
    found = [texts.lists(own)] if own.null_count < len(own) else []
    if own.null_count:
        by_default = own.is_null().to_numpy(zero_copy_only=False)
        found += [texts.column(pc.list_element(values, field)) * by_default for field in shown]
    for link in part.links.made:
        if link.field is not None and not link.echoed:
            codes, encoded = part.links.codes(link), pc.list_element(values, link.field)
            encoded = pc.dictionary_encode(encoded.fill_null(""))
            padding = [None] * link.field
            held = (link.code_in([*padding, text]) for text in encoded.dictionary.to_pylist())
            numbers = np.array([texts.number(codes.get(code or "")) for code in held], np.int32)
            found.append(numbers[encoded.indices.to_numpy()])
    units = pc.binary_join_element_wise(_UNIT, columns["unit"], "")
    return np.column_stack([*found, texts.column(units)])


def _measure_texts(part: Part, texts: _Texts) -> Array:
    relation = part.relation
    names = next((part.links.codes(k) for k in part.links.made if k.field is None), {})
    lists = [
        [*measure.labels, names.get(relation.fields[measure.field])]
        for measure in relation.measures
    ]
    units = [texts.number(measure.unit and _UNIT + measure.unit) for measure in relation.measures]
    return np.column_stack(
        [texts.lists(pa.array(lists or [[]], pa.list_(pa.string()))), units or [0]]
    )


def _cells(relation: Relation, columns: dict[str, pa.Array]) -> Array:
    count = len(columns["values"])
    if not relation.measures:
        return np.full((count, 1), chunks.VALUED, np.uint8)
    cells = np.zeros((count, len(relation.measures)), np.uint8)
    for name, state in (("flags", chunks.FLAGGED), ("numbers", chunks.VALUED)):
        lengths = pc.list_value_length(columns[name]).fill_null(0).to_numpy()
        held = np.zeros(cells.shape, bool)
        valid = columns[name].flatten().is_valid().to_numpy(zero_copy_only=False)
        held[np.arange(cells.shape[1]) < lengths[:, None]] = valid
        cells[held] = state
    return cells


def _dates(texts: Sequence[str], row_texts: Array) -> pa.Array:
    """Date each tuple by those of its fields that are a period, or a part of one."""
    dating = np.array([at >= chunks.FIRST_LABEL and is_period(t) for at, t in enumerate(texts)])
    distinct, inverse = np.unique(row_texts * dating[row_texts], axis=0, return_inverse=True)
    periods = [str(combine(period_in(texts[at]) for at in row if at)) for row in distinct]
    return pa.array(periods, pa.string()).take(inverse.ravel())


def _periods(relation: Relation, of_rows: pa.Array) -> tuple[list[str], Array, Array]:
    of_rows = of_rows.fill_null("")
    of_measures = [measure.period or "" for measure in relation.measures] or [""]
    periods = sorted({"", *of_rows.unique().to_pylist(), *of_measures}, key=times.order)
    rows = pc.index_in(of_rows, pa.array(periods)).to_numpy()
    return periods, _small(rows), _small(np.array([periods.index(each) for each in of_measures]))


def _areas(relation: Relation, of_rows: pa.Array) -> tuple[list[str], Array, Array]:
    ids = _Texts()
    rows = ids.column(pc.struct_field(of_rows, "id"))
    measures = [ids.number(each.area["id"] if each.area else "") for each in relation.measures]
    return ids.all, _small(rows), _small(np.array(measures or [0]))


def _headings(count: int, *paths: Array) -> Array:
    """Find for each label the one that it always follows, as "Men" follows "Sex"."""
    before = np.concatenate([np.pad(each[:, :-1], ((0, 0), (1, 0))).ravel() for each in paths])
    labels = np.concatenate([each.ravel() for each in paths])
    headings = np.zeros(count, np.int32)
    headings[labels] = before
    headings[labels[headings[labels] != before]] = headings[0] = 0
    return _small(headings)


def _sharers(keys: Array, in_label: Array) -> Array:
    """Count, for the key of each word, the words of labels that have it."""
    same = np.unique(keys, return_inverse=True)[1]
    return np.bincount(same, in_label)[same].clip(1, 255).astype(np.uint8)


def _small(numbers: Array) -> Array:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _keys(texts: Iterable[_Text]) -> set[str]:
    return set().union(*(text.keys for text in texts))


def build(part: Part) -> Iterator[BuiltChunk]:
    relation = part.relation
    kind = "figures" if relation.measures else "text" if relation.is_prose else "tuples"
    about = relation.title or "", _names(part), _notes(relation)
    described = [_analyse(text) for text in ("", *about)]
    for first, columns in _runs(part):
        texts = _Texts(*about)
        row_texts, measure_texts = _row_texts(part, columns, texts), _measure_texts(part, texts)
        labels = [
            _analyse_label(text) if len(text) < LONGEST_CACHED else _analyse(text)
            for text in texts.all[chunks.FIRST_LABEL :]
        ]
        for at, text in enumerate(texts.all[chunks.FIRST_LABEL :]):
            if text.startswith(_UNIT) and text.removeprefix(_UNIT) in texts:  # it costs as a label
                free = [(chunks.FREE, *rest) for _, *rest in labels[at].words]
                labels[at] = labels[at]._replace(words=free)
        analysed = [*described, *labels]
        words = [word for text in analysed for word in text.words]
        costs, initials, counts = np.array(words, np.int64).reshape(-1, 3).T
        dates = _dates(texts.all, row_texts) if kind == "tuples" else columns["period"]
        periods, row_period, measure_period = _periods(relation, dates)
        areas, row_area, measure_area = _areas(relation, columns["area"])
        head, notes = _keys(described[: chunks.NOTES]), _keys(described[chunks.NOTES :])
        keys = _keys(labels) | {year for period in periods for year in times.years(period)}
        of_word = np.repeat(np.arange(len(analysed)), [len(each.words) for each in analysed])
        numbers = np.array([number for each in analysed for number in each.numbers], np.int64)
        chunk = Chunk(
            periods=periods,
            areas=areas,
            home=country_of_host(urlsplit(part.origin.url).hostname or ""),
            kind=kind,
            heading=_headings(len(analysed), row_texts, measure_texts),
            text=_small(of_word),
            cost=_small(costs),
            initial=_small(initials),
            sharers=_sharers(numbers[counts.cumsum() - counts], of_word >= chunks.FIRST_LABEL),
            key=numbers,
            word=_small(np.repeat(np.arange(len(words)), counts)),
            row_texts=_small(row_texts),
            row_period=row_period,
            measure_texts=_small(measure_texts),
            measure_period=measure_period,
            row_area=row_area,
            measure_area=measure_area,
            cells=_cells(relation, columns),
        )
        keys |= {PLACE + area for area in areas if area}
        yield BuiltChunk(
            first, chunk, head, keys, notes | ({PLACE + chunk.home} if chunk.home else set())
        )
