"""Link one table's columns: by the user's choice, then by declaration, then by inference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from warehouse_crawler.analysis.dictionaries.declared import Declaration, Declared, declarations_in
from warehouse_crawler.analysis.dictionaries.inference import Candidate, Match, infer, ranked
from warehouse_crawler.analysis.dictionaries.lists import CodeList, chosen_list, lists_in
from warehouse_crawler.analysis.dictionaries.locations import Location, Nearness
from warehouse_crawler.analysis.dictionaries.table import NAMES, Column, Table, columns_of


@dataclass(frozen=True)
class Target:
    """A file as the user names it: whole, or one member or sheet."""

    url: str
    member: str | None = None
    sheet: str | None = None

    def holds(self, location: Location | Target) -> bool:
        inside = self.member in (None, location.member) and self.sheet in (None, location.sheet)
        return self.url == location.url and inside


@dataclass(frozen=True)
class Choice:
    """A link that the user set. Without a dictionary, the column stays unlinked."""

    file: Target
    column: str
    dictionary: Target | None = None
    codes: str | None = None  # the dictionary's columns, where they must be told
    labels: str | None = None
    name: str | None = None  # of one list among the dictionary's many


@dataclass(frozen=True, eq=False)
class ScannedTable:
    """A table, with the code lists and declarations that were found in it."""

    table: Table

    @cached_property
    def declarations(self) -> list[Declaration]:
        return declarations_in(self.table)

    @cached_property
    def lists(self) -> list[CodeList]:
        return [] if self.declarations else lists_in(self.table)

    @property
    def is_metadata(self) -> bool:
        marked = self.table.noted("Code list: ") or self.table.noted("Concept scheme: ")
        return bool(marked or self.declarations)


def matches(
    scan: ScannedTable, others: Sequence[ScannedTable], choices: Sequence[Choice] = ()
) -> list[Match]:
    """Find at most one dictionary for each column of a table, among *others*."""
    table = scan.table
    by_width = sorted(choices, key=lambda each: (bool(each.file.member), bool(each.file.sheet)))
    chosen = {each.column: each for each in by_width if each.file.holds(table.location)}
    # A file that was read a second time, for its lists, holds the table itself again.
    again = [each for each in others if each.table.reread and each.table.location == table.location]
    apart = [each for each in others if each not in again]
    lists = [listed for other in apart for listed in other.lists]
    declaring = [(other.table, other.declarations) for other in others if other.declarations]
    declared = Declared(table, declaring, [other.table for other in others], lists)
    found = []
    for column in columns_of(table, {*chosen, *declared.columns}):
        if column.name == NAMES and column.separator:
            column = _with_first_header(column, again)
        if column.name in chosen:
            found.append(match_choice(table, column, chosen[column.name], others))
        elif not scan.is_metadata:
            match = declared.match(column)
            if not match and not declared.names_a_list(column):
                match = infer(table, column, _for(scan, column, lists))
            found.append(match)
    return list(filter(None, found))


def _with_first_header(column: Column, again: Sequence[ScannedTable]) -> Column:
    """Under two rows of headers, a cross table keeps only the lower names of its row labels."""
    headers = (each.table.relation.fields for each in again)
    header = next((each for each in headers if set(each).issuperset(column.codes)), column.codes)
    return replace(column, codes=header)


def _for(scan: ScannedTable, column: Column, lists: Sequence[CodeList]) -> Sequence[CodeList]:
    """A column that has its labels beside it is linked only to a purer dictionary, nearby."""
    table = scan.table
    if column.name == NAMES:
        if table.noted("Structure: "):  # the one measure of SDMX is always "Observation value"
            return []
        return [each for each in lists if each.table.relation.fields != table.relation.fields]
    own = [each for each in scan.lists if column.field in (each.key, each.label) and each.plain]
    if not own or column.separator:
        return lists
    return [
        each
        for each in lists
        if each.table.measured_share < table.measured_share
        and table.location.nearness(each.table.location)[0] > Nearness.SITE
    ]


def match_choice(
    table: Table, column: Column, choice: Choice, others: Sequence[ScannedTable]
) -> Match | None:
    candidates = (Candidate(table, column, each) for each in _chosen_lists(choice, others))
    best = ranked(candidates)
    return best[0].match("user", "set by the user") if best else None


def _chosen_lists(choice: Choice, others: Sequence[ScannedTable]) -> Iterator[CodeList]:
    for other in others:
        if not choice.dictionary or not choice.dictionary.holds(other.table.location):
            continue
        fields = other.table.relation.fields
        if choice.codes in fields and choice.labels in fields and not choice.name:
            yield chosen_list(other.table, fields.index(choice.codes), fields.index(choice.labels))
            continue
        for each in other.lists:
            columns = choice.codes in (None, fields[each.key])
            columns &= choice.labels in (None, fields[each.label])
            if columns and choice.name in (None, each.name):
                yield each
