"""Find the repeated records of XML that follows no statistical standard.

One pass learns which elements repeat, and a second reads them. Neither holds the tree.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import field_names, relation_name
from warehouse_crawler.core.relations import Note, Problem
from warehouse_crawler.core.xpaths import XML_LANG, Element, local, step
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.records import Column, Records
from warehouse_crawler.formats.support.columns import notes_of
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.spool import Spools, constant
from warehouse_crawler.formats.support.xml_stream import events, forget

MAX_PATHS = 20_000
_SPREAD = 60  # a plain element that repeats more often than this is a record, not several fields
_MAX_NAMED = 500
_WAITING = 5000  # records that wait for the fields that follow them in the record around
_MAX_INHERITED = 40
_NAMING = ("name", "Name", "NAME", "field", "column", "concept", "Category")
_GEOMETRY = frozenset(("posList", "coordinates", "LinearRing"))
_IGNORED = ("{http://www.w3.org/2001/XMLSchema-instance}", "{http://schemas.microsoft.com/ado/")
_SCHEMA = "{http://www.w3.org/2001/XMLSchema}schema"
_MAX_NOTES = 20  # every figure repeats them
_LONGEST_NOTE = 500  # characters


@dataclass(eq=False)
class _Kind:
    """All the elements that have one path of names."""

    tag: str
    parent: _Kind | None
    inner: dict[str, _Kind] = field(default_factory=dict)
    count: int = 0
    most: int = 0  # in one parent
    attributes: set[str] = field(default_factory=set)
    has_text: bool = False
    naming: str | None = None  # as in <field name="Year">, which is a field and no record
    names: set[str] = field(default_factory=set)
    is_record: bool = False
    is_skipped: bool = False

    def settle(self, in_record: bool = False) -> None:
        in_repeated = self.parent is not None and self.parent.count > 1
        is_pair = self.has_text or len(self.attributes) == 2
        if self.inner or self.most < 2 or not in_repeated or not is_pair:
            self.naming = None
        is_plain = not self.inner and not self.attributes
        is_spread = is_plain and in_record and self.most <= _SPREAD
        self.is_record = self.most > 1 and not self.naming and not is_spread
        self.is_skipped = self.tag == _SCHEMA or local(self.tag) in _GEOMETRY
        for each in self.inner.values():
            each.settle(in_record or self.is_record)

    def steps(self) -> list[_Kind]:
        return [*self.parent.steps(), self] if self.parent and self.parent.tag else [self]

    def everything(self) -> Iterator[_Kind]:
        yield self
        for each in self.inner.values():
            yield from each.everything()


class _Field(NamedTuple):
    record: _Kind | None
    suffix: str  # its XPath from the record
    names: tuple[str, ...]


@dataclass
class _Record:
    kind: _Kind | None
    values: dict[Any, str | None]  # by _Field; by its kind, the record's own XPath
    waiting: list[_Record] = field(default_factory=list)


def _survey(document: Document) -> _Kind:
    top, paths = _Kind("", None, count=1), 0
    stack: list[tuple[_Kind, dict[Any, int]]] = [(top, {})]
    for event, element in events(document, ("start", "end")):
        if event == "end":
            kind = stack.pop()[0]
            kind.has_text = kind.has_text or bool((element.text or "").strip())
            if kind.most > 1:  # the others go with their parent
                forget(element)
            continue
        (outer, seen), tag = stack[-1], element.tag
        if tag not in outer.inner:
            naming = next((name for name in _NAMING if element.get(name)), None)
            outer.inner[tag] = _Kind(tag, outer, naming=naming)
            if (paths := paths + 1) > MAX_PATHS:
                raise UnreadableError(
                    f"has more than {MAX_PATHS:,} kinds of element, so no records."
                )
        kind = outer.inner[tag]
        kind.count += 1
        seen[tag] = repeats = seen.get(tag, 0) + 1
        if repeats > kind.most:
            kind.most = repeats
        if keys := element.keys():
            kind.attributes.update(key for key in keys if not key.startswith(_IGNORED))  # type: ignore[arg-type,misc]
        if kind.naming:
            _check_name(kind, element.get(kind.naming), seen)
        stack.append((kind, {}))
    top.settle()
    return top


def _check_name(kind: _Kind, name: str | None, seen: dict[Any, int]) -> None:
    """An attribute names fields if it has few values, and each once in a record."""
    if not name or (kind, name) in seen or len(kind.names) > _MAX_NAMED or {"'", '"'} <= set(name):
        kind.naming = None
    else:
        seen[kind, name] = 1
        kind.names.add(name)


class _Reader:
    def __init__(self, top: _Kind) -> None:
        self.top, self.spools = top, Spools()
        self.records = [_Record(None, {})]  # those that are open; the first is the document

    def read(self, document: Document) -> None:
        # For each open element: its kind, XPath, field, and the count of its children by name.
        stack: list[tuple[_Kind, str, _Field, dict[str, int]]] = [
            (self.top, "", _Field(None, "", ()), {})
        ]
        skipped, known = 0, dict[tuple[_Kind, str], _Field]()
        for event, element in events(document, ("start", "end")):
            if event == "end":
                kind, _, own, _ = stack.pop()
                if not skipped:
                    self._end(element, kind, own)
                skipped -= kind.is_skipped
                if kind.most > 1:
                    forget(element)
                continue
            outer, path, around, seen = stack[-1]
            kind = outer.inner[element.tag]
            name = local(kind.tag)
            seen[name] = position = seen.get(name, 0) + 1
            skipped += kind.is_skipped
            if kind.is_record or kind.inner:
                path = f"{path}/{step(kind.tag)}[{position}]"
            if kind.is_record and not skipped:
                own = _Field(kind, "", ())
                self.records.append(_Record(kind, {kind: path}))
            elif kind.naming or position > 1:
                own = _within(around, kind, element, position)
            else:  # the usual case, which is the same in every record
                key = (kind, around.suffix)
                own = known.get(key) or known.setdefault(key, _within(around, kind, element, 1))
            if kind.attributes and not skipped:
                self._attributes(element, kind, own)
            stack.append((kind, path, own, {}))

    def _attributes(self, element: Element, kind: _Kind, own: _Field) -> None:
        for key, text in element.items():
            if key in kind.attributes and key != kind.naming:
                is_value = kind.naming and not kind.has_text
                names = own.names if is_value else (*own.names, local(key))
                where = _Field(own.record, f"{own.suffix}/@{step(key)}", names)
                self.records[-1].values[where] = str(text)

    def _end(self, element: Element, kind: _Kind, own: _Field) -> None:
        if kind.has_text:
            self.records[-1].values[own] = element.text
        if kind.is_record:
            record = self.records.pop()
            outer = self.records[-1]
            outer.waiting += [record, *_inheriting(record)]
            if len(outer.waiting) > _WAITING or outer.kind is None:
                self._store()

    def _store(self) -> None:
        *around, holder = self.records
        for record in _inheriting(holder) if holder.kind else holder.waiting:
            for outer in around[:0:-1]:
                record.values = _handed_down(outer) | record.values
            self.spools[record.kind].add(record.values)
        holder.waiting = []


def _within(around: _Field, kind: _Kind, element: Element, position: int) -> _Field:
    suffix = f"{around.suffix}/{step(kind.tag)}"
    if kind.naming:
        name = element.get(kind.naming, "")
        quoted = f'"{name}"' if "'" in name else f"'{name}'"
        return _Field(around.record, f"{suffix}[@{kind.naming}={quoted}]", (*around.names, name))
    if kind.most > 1 or position > 1:
        names = (*around.names, f"{local(kind.tag)} {position}")
        return _Field(around.record, f"{suffix}[{position}]", names)
    return _Field(around.record, suffix, (*around.names, local(kind.tag)))


def _handed_down(record: _Record) -> dict[Any, str | None]:
    return dict(list(record.values.items())[:_MAX_INHERITED])


def _inheriting(record: _Record) -> list[_Record]:
    """Return the records within one, with its fields before their own."""
    inner, record.waiting = record.waiting, []
    if inner:
        values = _handed_down(record)
        for each in inner:
            each.values = values | each.values
    return inner


def _notes(outside: dict[Any, str | None]) -> list[Note]:
    notes: list[Note] = []
    for where, text in list(outside.items())[:_MAX_NOTES]:
        if text and text.strip():
            name = where.names[-1]
            is_title = name.lower() == "title" and not any(n["kind"] == "title" for n in notes)
            kind, said = (
                ("title", text) if is_title else ("note", f"{name}: {text[:_LONGEST_NOTE]}")
            )
            notes += notes_of(kind, [said], where.suffix)
    return notes


def _constants(outside: dict[Any, str | None], kind: _Kind) -> Iterator[Column]:
    """Take the labels that the elements around a table give to all its records."""
    path = _path_of(kind)
    for where, text in outside.items():
        if text and text.strip() and path.startswith(where.suffix.rpartition("/")[0] + "/"):
            # Those of the root are rather about the file: its version, or when it was made.
            is_attribute = "/@" in where.suffix and len(where.names) > 2
            yield from constant(where.names[-1], text.strip(), where.suffix, is_attribute)


def _path_of(kind: _Kind) -> str:
    return "".join(f"/{step(each.tag)}" for each in kind.steps())


@guarded("XML")
def read(document: Document) -> Contents:
    top = _survey(document)
    if not any(kind.is_record for kind in top.everything()):
        _take_lone_record(top)
    reader = _Reader(top)
    reader.read(document)
    outside, tables = reader.records[0].values, []
    notes = _notes(outside)
    language = next(events(document, ["start"]))[1].get(XML_LANG)
    for kind in (each for each in top.everything() if each in reader.spools):
        spool = reader.spools[kind]
        spool.finish()
        columns = [
            Column(
                key,
                key.names or (local(key.record.tag),),
                key.record,
                key.suffix,
                sample,
                inherited=key.record is not kind,
            )
            for key, sample in spool.samples.items()
            if isinstance(key, _Field) and key.record
        ]
        if any(each.sample and not each.inherited for each in columns):
            tables.append((kind, spool, [*_constants(outside, kind), *columns]))
    names = [relation_name(document, local(kind.tag)) for kind, _, _ in tables]
    for (kind, spool, columns), name in zip(tables, field_names(names, names), strict=True):
        path = _path_of(kind)
        yield Records(
            name,
            columns,
            spool.blocks(),
            kind,
            "xpath",
            {"xpath": path},
            notes,
            language,
            spool.count,
        )
    if not tables:
        yield Problem("empty", "the file holds no records")


def _take_lone_record(top: _Kind) -> None:
    """A list of one record repeats nothing: take the first element that has several parts."""
    kind = next(iter(top.inner.values()))
    while len(kind.inner) == 1:
        kind = next(iter(kind.inner.values()))
    kind.is_record = len(kind.inner) + len(kind.attributes) > 1
