"""Set, remove or reset a link at the user's word, after checking that the word makes sense."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import unquote

from warehouse_crawler.analysis.dictionaries import choices
from warehouse_crawler.analysis.dictionaries.linking import TableCache
from warehouse_crawler.analysis.dictionaries.matching import (
    Choice,
    ScannedTable,
    Target,
    match_choice,
)
from warehouse_crawler.analysis.dictionaries.sources import current_sources
from warehouse_crawler.analysis.dictionaries.state import link
from warehouse_crawler.analysis.dictionaries.table import columns_of
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.store.warehouse import Warehouse


class Editor:
    """Sets, removes and resets links for the user, and refuses those that decode nothing."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._cache = warehouse, TableCache(warehouse)
        self._sources = current_sources(warehouse)

    def target(self, typed: str) -> Target:
        """Take a URL, a path or a name, with ``#member=PATH`` and ``#sheet=NAME`` if need be."""
        rest, _, sheet = typed.partition("#sheet=")
        file, _, member = rest.partition("#member=")
        names = {each.version.url: each.version.name for each in self._sources}
        urls = [url for url in (file, Path(file).resolve().as_uri()) if url in names][:1]
        urls = urls or sorted(url for url, name in names.items() if name == file)
        if not urls:
            raise UsageError(
                f"{file}: the warehouse has no table from there. Give a URL or a name that "
                "`warehouse files` lists, or store the file with `warehouse add`."
            )
        if len(urls) > 1:
            raise UsageError(f"several files are named {file}. Give a URL, such as {urls[0]}")
        target = Target(urls[0], unquote(member) or None, unquote(sheet) or None)
        if (member or sheet) and not self._scans(target):
            locations = (scan.table.location for scan in self._scans(Target(urls[0])))
            known = sorted(
                {(location.sheet if sheet else location.member) or "" for location in locations}
            )
            hint = suggestion(target.sheet or target.member or "", list(filter(None, known)))
            raise UsageError(f"{typed}: no table is there. {hint}")
        return target

    def _scans(self, target: Target) -> list[ScannedTable]:
        sources = (each for each in self._sources if each.version.url == target.url)
        scans = (scan for source in sources for scan in self._cache.scans(source))
        return [scan for scan in scans if target.holds(scan.table.location)]

    def choose(self, choice: Choice) -> None:
        scans = self._scans(choice.file)
        every = [(s.table, c) for s in scans for c in columns_of(s.table, [choice.column])]
        columns = [(table, column) for table, column in every if column.name == choice.column]
        if not columns:
            known = list(dict.fromkeys(name for s in scans for name in s.table.relation.fields))
            hint = suggestion(choice.column, [name for name in known if name != choice.column])
            raise UsageError(f"{choice.file.url} has no codes in a column {choice.column}. {hint}")
        if choice.dictionary:
            others = self._scans(choice.dictionary)
            if not any(match_choice(table, column, choice, others) for table, column in columns):
                fields = dict.fromkeys(n for each in others for n in each.table.relation.fields)
                raise UsageError(
                    f"no list in {choice.dictionary.url} holds a code of {choice.column}. Name "
                    f"its columns with --codes and --labels, among: {', '.join(list(fields)[:20])}."
                )
        choices.forget(self._warehouse, choice.file, choice.column, then=choice)
        link(self._warehouse)

    def reset(self, file: Target, column: str | None) -> int:
        count = choices.forget(self._warehouse, file, column)
        link(self._warehouse)
        return count
