"""Set, remove or reset a link at the user's word, after checking that the word makes sense."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import unquote

from warehouse_crawler.analysis.dictionaries import choices
from warehouse_crawler.analysis.dictionaries.holders import current_holders
from warehouse_crawler.analysis.dictionaries.linking import Shelf
from warehouse_crawler.analysis.dictionaries.matching import Choice, Study, Target, obey
from warehouse_crawler.analysis.dictionaries.state import link
from warehouse_crawler.analysis.dictionaries.table import columns_of
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.store.warehouse import Warehouse


class Editor:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._shelf = warehouse, Shelf(warehouse)
        self._holders = current_holders(warehouse)

    def target(self, typed: str) -> Target:
        """Take a URL, a path or a name, with ``#member=PATH`` and ``#sheet=NAME`` if need be."""
        rest, _, sheet = typed.partition("#sheet=")
        file, _, member = rest.partition("#member=")
        names = {each.version.url: each.version.name for each in self._holders}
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
        if (member or sheet) and not self._studies(target):
            places = (study.table.place for study in self._studies(Target(urls[0])))
            known = sorted({(place.sheet if sheet else place.member) or "" for place in places})
            hint = suggestion(target.sheet or target.member or "", list(filter(None, known)))
            raise UsageError(f"{typed}: no table is there. {hint}")
        return target

    def _studies(self, target: Target) -> list[Study]:
        holders = (each for each in self._holders if each.version.url == target.url)
        studies = (study for holder in holders for study in self._shelf.studies(holder))
        return [study for study in studies if target.holds(study.table.place)]

    def choose(self, choice: Choice) -> None:
        studies = self._studies(choice.file)
        every = [(s.table, c) for s in studies for c in columns_of(s.table, [choice.column])]
        columns = [(table, column) for table, column in every if column.name == choice.column]
        if not columns:
            known = list(dict.fromkeys(name for s in studies for name in s.table.relation.fields))
            hint = suggestion(choice.column, [name for name in known if name != choice.column])
            raise UsageError(f"{choice.file.url} has no codes in a column {choice.column}. {hint}")
        if choice.dictionary:
            others = self._studies(choice.dictionary)
            if not any(obey(table, column, choice, others) for table, column in columns):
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
