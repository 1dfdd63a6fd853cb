"""Find the few tables that may decode a table, without comparing all pairs.

A table *offers* terms (its lists' codes and names) and *wants* terms (its columns' names and a
sample of their codes). A key is a term within one scope: a file, a folder, a page, a site. A key
that too many tables offer, such as the code 1 on a whole site, tells nothing and is passed over;
the same term in a narrower scope still counts.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from heapq import nsmallest
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.analysis.dictionaries import names
from warehouse_crawler.analysis.dictionaries.codes import SMALL_NUMBER
from warehouse_crawler.analysis.dictionaries.declared import file_name, identifier
from warehouse_crawler.analysis.dictionaries.matching import ScannedTable
from warehouse_crawler.analysis.dictionaries.table import NAMES, columns_of
from warehouse_crawler.language.stems import singular

MAX_TABLES_PER_KEY = 24  # a key that more tables offer does not narrow the search
_SAMPLED = 8  # codes of a column: a list that holds half of them is missed once in 256 times
_LONG = 500  # codes: those of a longer list are offered in the wider scopes only
_SHORT_CODE = 3  # characters: codes so short recur in many lists, so the name is sought too

Keys = NDArray[np.uint64]


@dataclass(frozen=True)
class Profile:
    """The hashed keys that a table looks for in dictionaries, and offers as one."""

    wants: bytes = b""
    offers: bytes = b""


def profile_of(scans: Iterable[ScannedTable]) -> Profile:
    wants, offers = [_NONE], [_NONE]
    for scan in scans:
        scopes = scan.table.location.scopes()
        wants.append(_keys(_wanted(scan), scopes))
        offers.append(_keys(_offered(scan), scopes))
        for listed in scan.lists:
            wide = scopes[:-3] if len(listed.entries) > _LONG else scopes
            offers.append(_keys(filter(_is_telling, listed.entries.forms), wide))
    return Profile(*(np.unique(np.concatenate(each)).tobytes() for each in (wants, offers)))


_NONE: Keys = np.empty(0, np.uint64)


def _hashes(texts: Iterable[str]) -> Keys:
    digests = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")


def _keys(terms: Iterable[str], scopes: Sequence[str]) -> Keys:
    return np.add.outer(_hashes(set(terms)), _hashes(scopes)).ravel()


def _is_telling(form: str) -> bool:
    """Small numbers are in every list: a column of them is found by its name."""
    return not (len(form) <= 2 and form.isascii() and form.isdigit() and int(form) <= SMALL_NUMBER)


def _name_terms(subject: names.Words) -> Iterator[str]:
    if subject:
        yield f"\0name {singular(''.join(subject))}"
    yield from (f"\0word {word[:3]}" for word in subject[:8])


def _wanted(scan: ScannedTable) -> Iterator[str]:
    table = scan.table
    for each in scan.declarations:
        if each.foreign:
            yield f"\0file {file_name(each.foreign[0])}"
        elif each.code_list:
            yield f"\0list {identifier(each.code_list)}"
    if scan.is_metadata:
        return
    yield f"\0about {table.location.file_name}"
    if structure := table.noted("Structure: "):
        yield f"\0structure {identifier(structure)}"
    for column in columns_of(table):
        count = _SAMPLED * (3 if column.name == NAMES else 1)
        forms = filter(_is_telling, column.forms)
        sample = nsmallest(count, forms, key=lambda form: crc32(form.encode(errors="replace")))
        yield from sample
        if column.name != NAMES and (
            len(sample) < _SAMPLED or len(min(sample, key=len)) <= _SHORT_CODE
        ):
            yield from _name_terms(column.subject or (column.name.casefold(),))


def _offered(scan: ScannedTable) -> Iterator[str]:
    table = scan.table
    for each in scan.declarations:
        if each.file:
            yield f"\0about {file_name(each.file)}"
        yield from (f"\0structure {identifier(name)}" for name in each.structures)
    if table.whole and not scan.is_metadata:
        yield f"\0file {table.location.file_name}"
    if name := table.noted("Code list: "):
        yield f"\0list {identifier(name)}"
    for listed in scan.lists:
        for subject in listed.subjects or [(listed.name.casefold(),)]:
            yield from _name_terms(subject)
        if listed.main:
            yield from _name_terms(table.location.topic)
            yield from _name_terms(table.location.topic[-1:])


class Index:
    """An inverted index from each offered key to the tables that offer it."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        offers = [np.frombuffer(each.offers, np.uint64) for each in profiles]
        keys = np.concatenate([_NONE, *offers])
        sources = np.repeat(np.arange(len(offers), dtype=np.int32), list(map(len, offers)))
        order = np.argsort(keys)
        self._keys, self._sources, self._profiles = keys[order], sources[order], profiles

    def offering(self, wanting: int) -> set[int]:
        """Return the positions of the profiles that offer what the one at *wanting* wants."""
        wants = np.frombuffer(self._profiles[wanting].wants, np.uint64)
        starts, ends = self._keys.searchsorted(wants), self._keys.searchsorted(wants, "right")
        useful = (ends > starts) & (ends - starts <= MAX_TABLES_PER_KEY)
        found: set[int] = set()
        for start, end in zip(starts[useful].tolist(), ends[useful].tolist(), strict=True):
            found.update(self._sources[start:end].tolist())
        return found
