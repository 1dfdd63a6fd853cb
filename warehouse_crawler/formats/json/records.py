"""Find the tables in JSON that follows no statistical standard, GeoJSON among it.

Each array of records is a table. A record within another also has the fields of the outer one.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from warehouse_crawler.core.relation_names import field_names
from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.json import shapes
from warehouse_crawler.formats.records import Column, Records
from warehouse_crawler.formats.support.columns import notes_of, pointer_step
from warehouse_crawler.formats.support.json_stream import Large, text_of
from warehouse_crawler.formats.support.spool import Number, Spool, Spools, constant
from warehouse_crawler.language.periods import find_periods, is_period

Path = tuple[str, ...]
Record = dict[Any, str | None]  # by a plain key, a Field or an Anchor

_SPREAD = 12  # a longer list of numbers in a record is a table of its own
_MAX_INHERITED = 40
_MAX_ENVELOPE = 200
_TITLES = ("title", "name", "label")
_MAX_NOTES = 20  # every figure repeats them
_LONGEST_NOTE = 500  # characters
_MAX_SERIES_DEPTH = 8  # deeper objects are flattened, which bounds the nesting of records


class Anchor(NamedTuple):
    """The column that holds the pointers of records at one depth, or those of one field."""

    of: int | str


class Field(NamedTuple):
    """A field of a JSON record, with the way to its value."""

    anchor: Anchor
    path: Path  # from the anchor
    name: Path | None = None  # if the path does not name it


class Tables:
    """Walk a document, then ask for its relations."""

    def __init__(self) -> None:
        self._spools = Spools()  # by path, where "*" stands for an index, and depth
        self._places: dict[tuple[Path, int], str] = {}
        self._unnamed: dict[tuple[Path, int], int] = {}  # the width of rows that have no header
        self._envelope: dict[Path, str] = {}  # the scalars outside all records
        self._names: list[list[str]] = []  # lists that may name the columns of arrays

    def walk(self, value: Any, path: Path = ()) -> None:
        """Take a value that is in no record."""
        if isinstance(value, dict) and self._table(value, path, _pointer(path), {}, 0):
            return
        if isinstance(value, dict) or (isinstance(value, Large) and value.is_object):
            self._walk_object(value, path)
        elif isinstance(value, list | Large):
            if names := shapes.column_names(path, value):
                self._names.append(names)
            if path and shapes.is_words(value):
                self.walk(None if names else text_of(value), path)
            elif isinstance(value, list) and shapes.is_envelope(value):
                for index, each in enumerate(value):
                    self.walk(each, (*path, str(index)))
            elif not (names and isinstance(value, list) and isinstance(value[0], str)):
                self._table(value, path, _pointer(path), {}, 0)
        elif value is not None and len(self._envelope) < _MAX_ENVELOPE:
            self._envelope[path] = text_of(value) or ""

    def _walk_object(self, value: dict[str, Any] | Large, path: Path) -> None:
        items: Iterable[tuple[str, Any]]
        if isinstance(value, Large):
            head = shapes.first_items(value.items)
            items = chain(head, value.items)
            if len(head) > _SPREAD and shapes.is_keyed(dict(head), inside=False):
                self._keyed(items, path, _pointer(path), {}, 0)
                return
        else:
            items = value.items()
        for key, each in items:
            if not shapes.is_geometry(key, each):
                self.walk(each, (*path, key))

    def _table(self, value: Any, path: Path, pointer: str, outer: Record, depth: int) -> bool:
        """Take a container as a table, if it is one."""
        if isinstance(value, list):
            self.add_all(enumerate(value), path, pointer, outer, depth)
        elif isinstance(value, Large):
            take = self._keyed if value.is_object else self.add_all
            take(value.items, path, pointer, outer, depth)
        elif columns := shapes.columns_of(value):
            self._columns(columns, path, pointer, outer, depth)
        elif shapes.is_keyed(value, inside=depth > 0):
            self._keyed(value.items(), path, pointer, outer, depth)
        else:
            return False
        return True

    def _spool(self, path: Path, pointer: str, depth: int) -> Spool:
        self._places.setdefault((path, depth), pointer)
        return self._spools[path, depth]

    def add_all(
        self, items: Iterable[tuple[int, Any]], path: Path, pointer: str, outer: Record, depth: int
    ) -> None:
        """Take the items of an array, or the lines of a file."""
        items = iter(items)
        head = shapes.first_items(items)
        spool, anchor = self._spool(path, pointer, depth), Anchor(depth)
        names = None
        if head and shapes.is_row(head[0][1]):
            width = len(head[0][1])
            names = self._names_for(width)
            if shapes.is_header([row for _, row in head], names):
                names = head.pop(0)[1]
            if not names:  # they may follow the rows
                self._unnamed[path, depth] = width
        for index, item in chain(head, items):
            record: Record = {**outer, anchor: f"{pointer}/{index}"}
            if not isinstance(item, dict | list | Large):
                record[Field(Anchor("index"), (), ("index",))] = str(index)
            self._record(item, record, path, depth, spool, names)

    def _names_for(self, width: int) -> list[str] | None:
        return next((each for each in reversed(self._names) if len(each) == width), None)

    def _keyed(
        self, items: Iterable[tuple[str, Any]], path: Path, pointer: str, outer: Record, depth: int
    ) -> None:
        """Take an object whose keys are data: countries, or years."""
        spool, anchor = self._spool(path, pointer, depth), Anchor(depth)
        for key, item in items:
            name = "period" if key[:1].isdigit() and is_period(key) else "key"
            record = {
                **outer,
                anchor: f"{pointer}/{pointer_step(key)}",
                Field(anchor, (), (name,)): key,
            }
            self._record(item, record, path, depth, spool, None)

    def _columns(
        self, columns: dict[str, Any], path: Path, pointer: str, outer: Record, depth: int
    ) -> None:
        spool, first = self._spool(path, pointer, depth), next(iter(columns.values()))
        starts = {key: f"{pointer}/{pointer_step(key)}/" for key in columns}
        for index in first if isinstance(first, dict) else range(len(first)):
            record = {**outer, Anchor(depth): f"{next(iter(starts.values()))}{index}"}
            for key, column in columns.items():
                record[Anchor(f"/{key}")] = f"{starts[key]}{index}"
                record[Field(Anchor(f"/{key}"), (), (key,))] = text_of(column[index])
            spool.add(record)

    def _record(
        self, item: Any, record: Record, path: Path, depth: int, spool: Spool, names: Any
    ) -> None:
        anchor, size = Anchor(depth), len(record)
        pointer = record[anchor] or ""
        inner: list[tuple[Path, Any]] = []
        if isinstance(item, dict) and not (depth < _MAX_SERIES_DEPTH and shapes.holds_series(item)):
            _flatten(item.items(), (), anchor, record, inner)
        elif isinstance(item, Large) and item.is_object:
            for pair in item.items:
                _flatten([pair], (), anchor, record, inner)
                if inner and isinstance(inner[-1][1], Large):  # it cannot wait for the rest
                    self._inner([inner.pop()], record, path, pointer, depth)
        elif shapes.is_row(item):
            for at, cell in enumerate(item):
                name = names[at] if names and at < len(names) else f"column {at + 1}"
                record[Field(anchor, (str(at),), (name,))] = text_of(cell)
        elif isinstance(item, dict | list | Large):
            inner.append(((), item))
        elif item is not None:
            record[Field(anchor, (), ("value",))] = text_of(item)
        if len(record) > size:
            spool.add(record)
        if inner:
            self._inner(inner, record, path, pointer, depth)

    def _inner(
        self, inner: list[tuple[Path, Any]], record: Record, path: Path, pointer: str, depth: int
    ) -> None:
        outer: Record = {}
        for key, text in record.items():
            if isinstance(key, Anchor) or len(outer) < _MAX_INHERITED:
                outer[Field(Anchor(depth), (key,)) if isinstance(key, str) else key] = text
        for steps, value in inner:
            self._table(value, (*path, "*", *steps), pointer + _pointer(steps), outer, depth + 1)

    def relations(self, name: str) -> Iterator[Records]:
        for spool in self._spools.values():
            spool.finish()
        found = [(key, spool) for key, spool in self._spools.items() if spool.count]
        titles = ["/".join([name, *(step for step in key[0] if step != "*")]) for key, _ in found]
        for ((path, depth), spool), title in zip(found, field_names(titles, titles), strict=True):
            columns = [*self._constants(path), *_columns(spool, depth)]
            for at, own in enumerate(self._names_for(self._unnamed.get((path, depth), 0)) or ()):
                for each in columns:
                    each.steps = (own,) if each.steps == (f"column {at + 1}",) else each.steps
            pointer = self._places[path, depth] if not depth else _pointer(path[: path.index("*")])
            yield Records(
                title,
                columns,
                spool.blocks(),
                Anchor(depth),
                "pointer",
                {"pointer": pointer},
                self._notes(path),
                count=spool.count,
            )

    def take_as_record(self, value: Any) -> None:
        """Read a document that holds no table as one record, if it has a number."""
        if any(isinstance(text, Number) for text in self._envelope.values()) and not self._spools:
            self._envelope.clear()
            self._record(value, {Anchor(0): ""}, (), 0, self._spool((), "", 0), None)

    def _around(self, path: Path) -> Iterator[tuple[Path, str]]:
        """Yield the scalars of the objects that hold a table, and of their plain sub-objects."""
        others = [other for other, _ in self._spools if other != path]
        for key, text in self._envelope.items():
            holder = key[:-1]
            if text and (
                path[: len(holder)] == holder
                or not any(other[: len(holder)] == holder for other in others)
            ):
                yield key, text

    def _constants(self, path: Path) -> Iterator[Column]:
        for key, text in self._around(path):
            if key and path[: len(key) - 1] == key[:-1]:
                is_attribute = len(key) > 2 and key[-1].startswith("@")  # converted from XML
                yield from constant(key[-1], text, _pointer(key), is_attribute)

    def _notes(self, path: Path) -> list[Note]:
        notes: list[Note] = []
        for key, text in islice(self._around(path), _MAX_NOTES):
            name = key[-1].lower() if key else ""
            is_title = name in _TITLES and not any(note["kind"] == "title" for note in notes)
            if is_title and not (text[0].isdigit() and find_periods(text)[1]):
                notes += notes_of("title", [text], _pointer(key))
            elif text not in ("FeatureCollection", "Topology"):
                kind = "source" if name == "source" else "note"
                notes += notes_of(
                    kind, [f"{'.'.join(key[-2:])}: {text[:_LONGEST_NOTE]}"], _pointer(key)
                )
        return notes


def _pointer(path: Iterable[str]) -> str:
    return "".join(f"/{pointer_step(step)}" for step in path)


def _flatten(
    items: Iterable[tuple[str, Any]],
    path: Path,
    anchor: Anchor,
    record: Record,
    inner: list[tuple[Path, Any]],
) -> None:
    """Put an object's scalars in *record*, and the tables that it holds in *inner*."""
    for key, value in items:
        if isinstance(value, str) or value is None:
            record[Field(anchor, (*path, key)) if path else key] = value
            continue
        steps = (*path, key)
        if shapes.is_geometry(key, value):
            for at, (name, text) in enumerate(shapes.point_of(value)):
                record[Field(anchor, (*steps, "coordinates", str(at)), (name,))] = text
        elif isinstance(value, dict) and not shapes.is_inner_table(key, value):
            _flatten(value.items(), steps, anchor, record, inner)
        elif isinstance(value, bool) or shapes.is_words(value):
            record[Field(anchor, steps)] = text_of(value)
        elif shapes.is_row(value) and len(value) <= _SPREAD:
            cells = ((str(at), each) for at, each in enumerate(value))
            _flatten(cells, steps, anchor, record, inner)
        else:
            inner.append((steps, value))


def _columns(spool: Spool, depth: int) -> Iterator[Column]:
    own = Anchor(depth)
    for key, sample in spool.samples.items():
        if isinstance(key, Anchor) or (sample and set(sample) == {"Feature"}):
            continue
        anchor, path, name = key if isinstance(key, Field) else Field(own, (key,))
        inherited = anchor != own and not str(anchor.of).startswith("/")
        if anchor.of == "index":
            anchor = own
        is_key = name in (("key",), ("period",)) and not path and anchor == own
        numeric = key in spool.numeric
        yield Column(
            key, name or path, anchor, _pointer(path), sample, numeric, inherited or is_key
        )
