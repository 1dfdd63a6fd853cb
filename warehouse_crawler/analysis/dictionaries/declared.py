"""The links that publishers declare: in SDMX structures, Data Packages and CSVW metadata.

Their readers give the declarations as tables, with a row for each column described.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from warehouse_crawler.analysis.dictionaries import codes
from warehouse_crawler.analysis.dictionaries.inference import Candidate, Match, ranked
from warehouse_crawler.analysis.dictionaries.lists import CodeList, list_keyed_by
from warehouse_crawler.analysis.dictionaries.locations import Location, Nearness
from warehouse_crawler.analysis.dictionaries.table import NAMES, Column, Table
from warehouse_crawler.language.words import split_words

_STRUCTURE = {"structure", "dataflows", "column", "label", "codelist"}
_PACKAGE = {"file", "column", "label", "dictionary_file", "dictionary_column"}
_REFERENCE = re.compile(r"(?:([^:]*):)?(.*?)(?:\(([^()]*)\))?", re.DOTALL)


@dataclass(frozen=True)
class Declaration:
    """What a metadata file says about one column: its title, or its code list."""

    column: str
    label: str | None
    file: str = ""  # that the column is in,
    structures: tuple[str, ...] = ()  # or the structures that have it
    code_list: str = ""  # the name of its list,
    foreign: tuple[str, str] | None = None  # or the file and the column that it refers to
    attribute: bool = False  # it qualifies figures, and is not among their labels


def declarations_in(table: Table) -> list[Declaration]:
    fields = table.relation.fields
    if not table.whole or not (_STRUCTURE.issubset(fields) or _PACKAGE.issubset(fields)):
        return []
    found = []
    for values in zip(*table.cells, strict=True):
        row = {name: text or "" for name, text in zip(fields, values, strict=True)}
        column, label = row["column"], row["label"] or row.get("description")
        if _STRUCTURE.issubset(fields):
            structures = tuple(f"{row['structure']} {row['dataflows']}".split())
            attribute = row.get("role") == "attribute"
            found.append(
                Declaration(column, label, "", structures, row["codelist"], None, attribute)
            )
        else:
            file, target = row["file"], (row["dictionary_file"], row["dictionary_column"])
            foreign = target if all(target) else None
            found.append(Declaration(column, label, file, (), f"{file}#{column}", foreign))
    return found


def identifier(reference: str) -> str:
    """Return the ID of ``AGENCY:ID(VERSION)``."""
    return _pieces(reference)[1]


def _pieces(reference: str) -> tuple[str, ...]:
    found = _REFERENCE.fullmatch(reference)
    assert found
    return found.groups("")


def _fit(first: str, second: str) -> int:
    """Return 0 for references to different things, and more the more of them agrees."""
    (agency, name, version), theirs = _pieces(first), _pieces(second)
    if not name or name != theirs[1] or (agency and theirs[0] and agency != theirs[0]):
        return 0
    return 1 + (version == theirs[2])


def file_name(path: str) -> str:
    return posixpath.basename(unquote(path))


def _path_fit(declaring: Location, path: str, location: Location) -> int:
    """Return 2 for the file at this path, and 1 for its namesake beside the metadata."""
    if "://" in path:
        exact = location.url.partition("://")[2] == path.partition("://")[2]
    else:
        resolved = posixpath.join(declaring.folder, unquote(path))
        exact = location.path == posixpath.normpath(resolved)
    beside = declaring.nearness(location)[0] >= Nearness.FOLDER
    return 2 if exact else int(beside and file_name(path) == location.file_name)


def _describes(declaring: Table, declaration: Declaration, table: Table) -> int:
    if declaration.file:
        return _path_fit(declaring.location, declaration.file, table.location)
    own = table.noted("Structure: ") or ""
    return max((_fit(own, each) for each in declaration.structures), default=0)


class Declared:
    """What the tables around say of one table's columns."""

    def __init__(
        self,
        table: Table,
        declaring: Sequence[tuple[Table, Sequence[Declaration]]],
        tables: Sequence[Table],
        lists: Sequence[CodeList],
    ) -> None:
        self._table, self._tables, self._lists = table, tables, lists
        fits = [(_describes(by, one, table), by, one) for by, every in declaring for one in every]
        best = max((fit for fit, _, _ in fits), default=0)
        self._said = [(by, one) for fit, by, one in fits if fit == best > 0]

    @property
    def columns(self) -> set[str]:
        return {one.column for _, one in self._said if one.foreign or one.structures}

    def names_a_list(self, column: Column) -> bool:
        """Tell whether a structure gives the column its own list, be that at hand or not."""
        said = (one for _, one in self._said if one.column == column.name)
        return any(one.structures and one.code_list for one in said)

    def match(self, column: Column) -> Match | None:
        found = {
            Candidate(self._table, column, listed): by
            for by, listed in (self._titles() if column.name == NAMES else self._of(column.name))
        }
        best = next(iter(ranked(found)), None)
        if best is None:
            return None
        match = best.match("declared", f"declared in {found[best].location.file_name}")
        aside = any(one.attribute and one.column == column.name for _, one in self._said)
        return replace(match, echoed=match.echoed or aside)

    def _titles(self) -> Iterator[tuple[Table, CodeList]]:
        for by in dict.fromkeys(by for by, _ in self._said):
            labels = {
                one.column: one.label
                for table, one in self._said
                # The concepts of an SDMX measure, such as "Observation value", add nothing.
                if table is by and one.file and one.label and _adds(one.label, one.column)
            }
            key, label = map(by.relation.fields.index, ("column", "label"))
            yield by, CodeList(by, "columns", codes.Entries(labels), key, label)

    def _of(self, column: str) -> Iterator[tuple[Table, CodeList]]:
        for by, one in self._said:
            if one.column == column:
                found = self._foreign(by, *one.foreign) if one.foreign else self._named(by, one)
                yield from ((by, listed) for listed in found)

    def _foreign(self, by: Table, path: str, column: str) -> list[CodeList]:
        fits = {
            each: _path_fit(by.location, path, each.location)
            for each in (self._table, *self._tables)
            if column in each.relation.fields
        }
        best = [each for each, fit in fits.items() if fit == max(fits.values()) > 0]
        found = (list_keyed_by(each, each.relation.fields.index(column)) for each in best)
        return list(filter(None, found))

    def _named(self, by: Table, declaration: Declaration) -> list[CodeList]:
        def fit(listed: CodeList) -> int:
            name, inside = (
                listed.table.noted("Code list: ") or "",
                listed.table.location == by.location,
            )
            if declaration.file:
                return inside and name == declaration.code_list
            found = _fit(name, declaration.code_list)
            return found and 2 * found + inside

        fits = {each: fit(each) for each in self._lists if each.main}
        best = max(fits.values(), default=0)
        return [each for each, fit in fits.items() if fit == best > 0]


def _adds(label: str, column: str) -> bool:
    return "".join(split_words(label)).casefold() != "".join(split_words(column)).casefold()
