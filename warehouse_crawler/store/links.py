"""The stored links from a part's coded columns to their dictionaries."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import Catalogue, Row, insert, upsert

_KEYS_PER_QUERY = 5000  # well under either database's limit on parameters
Codes = Mapping[str, str]
_links, _codes = schema.dictionary_links, schema.dictionary_codes
_CODES = sa.select(_codes.c.codes).where(_codes.c.key == sa.bindparam("key"))


@dataclass(frozen=True)
class Link:
    """The dictionary that gives the labels of one coded column, and the evidence for it."""

    column: str  # "*" where the codes are the column names
    field: int | None  # the index of the field that holds the codes; None for the fields' names
    dictionary: Mapping[str, Any]  # a source
    name: str  # of the code list, in that dictionary
    kind: str  # declared, inferred, user, or doubtful: a candidate that gives no labels
    confidence: float
    evidence: Sequence[str]
    codes: str  # the key of {code: label}
    separator: str = ""  # of a field that packs several columns,
    component: int = 0  # and which of them this is
    echoed: bool = False  # figures go without these labels, as when the table has them already

    def code_in(self, values: Sequence[str | None]) -> str | None:
        text = None if self.field is None else values[self.field]
        if text is None or not self.separator:
            return text
        pieces = text.split(self.separator)
        return pieces[self.component].strip(" ") if self.component < len(pieces) else None


class Links:
    """A part's links. Their codes, which may be many, are read when first asked for."""

    def __init__(self, stored: str = "", catalogue: Catalogue | None = None) -> None:
        self._stored, self._catalogue = stored, catalogue
        self._read: dict[str, Codes] = {}

    @cached_property
    def all(self) -> list[Link]:
        return [Link(**each) for each in json.loads(self._stored)] if self._stored else []

    @cached_property
    def made(self) -> list[Link]:
        return [link for link in self.all if link.kind != "doubtful"]

    @property
    def key(self) -> str:
        """A hash that changes whenever the labels do; empty without links."""
        labels = [(each.field, each.component, each.codes, each.echoed) for each in self.made]
        return key_of(labels) if labels else ""

    def codes(self, link: Link) -> Codes:
        if link.codes not in self._read:
            row = self._catalogue and self._catalogue.first(_CODES, key=link.codes)
            self._read[link.codes] = json.loads(row.codes) if row else {}
        return self._read[link.codes]


NO_LINKS = Links()


def code_maps(catalogue: Catalogue, stored: Iterable[str]) -> Iterator[Row]:
    """Yield the ``key`` and the ``codes``, as JSON, of the links of some parts."""
    keys = sorted({link["codes"] for links in stored for link in json.loads(links)})
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        chosen = _codes.c.key.in_(keys[start : start + _KEYS_PER_QUERY])
        yield from catalogue.rows(sa.select(_codes).where(chosen))


class LinkWriter:
    """Gathers the new links of some parts, for one transaction."""

    def __init__(self) -> None:
        self._links: dict[int, Sequence[Link]] = {}
        self._codes: dict[str, str] = {}

    def keep_codes(self, codes: Codes) -> str:
        text = json.dumps(codes, ensure_ascii=False, sort_keys=True)
        self._codes[key := key_of(text)] = text
        return key

    def replace(self, part: int, links: Sequence[Link]) -> None:
        self._links[part] = links

    def write(self, connection: sa.Connection) -> None:
        insert(connection, _codes, [{"key": k, "codes": text} for k, text in self._codes.items()])
        rows = [
            {"part": part, "links": json.dumps(list(map(asdict, links)), ensure_ascii=False)}
            for part, links in self._links.items()
            if links
        ]
        upsert(connection, _links, rows)
        if unlinked := [{"id": part} for part, links in self._links.items() if not links]:
            connection.execute(_links.delete().where(_links.c.part == sa.bindparam("id")), unlinked)
