"""List, set and remove the links from coded columns to their dictionaries."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from warehouse_crawler.api.base import Methods, Moment, PathLike, moment
from warehouse_crawler.api.records import Record, Source
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError

if TYPE_CHECKING:
    from warehouse_crawler.analysis.dictionaries.editing import Editor


class DictionaryLink(Record):
    """A coded column, and the list that gives its codes their labels."""

    source: Source
    relation: str
    column: str
    dictionary: Source
    list: str | None
    codes: dict[str, str]
    kind: str
    confidence: float
    evidence: builtins.list[str]


class Dictionaries(Methods):
    """The methods on coded columns. A *file* is a URL, a path or a name, or FILE#sheet=NAME."""

    def dictionaries(
        self,
        file: PathLike | None = None,
        column: str | None = None,
        *,
        doubtful: bool = False,
        as_of: Moment = None,
    ) -> Results[DictionaryLink]:
        """List the links that were made or, if *doubtful*, those too doubtful to make."""
        from warehouse_crawler.analysis.dictionaries import link, listing
        from warehouse_crawler.analysis.dictionaries.matching import Target

        link(self._store)  # a crawl that was killed has left its tables unlinked
        target = self._editor().target(str(file)) if file else None
        found = (
            record
            for record in listing(self._store, moment(as_of), doubtful)
            if column in (None, record["column"])
            and (not target or target.holds(Target(*map(record["source"].get, _WHERE))))
        )
        return Results(DictionaryLink, found)

    def set_dictionary(
        self,
        file: PathLike,
        column: str,
        dictionary: PathLike | None,
        *,
        codes: str | None = None,
        labels: str | None = None,
        list: str | None = None,
    ) -> None:
        """Link a column to a stored file or, with None, keep it unlinked.

        *codes* and *labels* name the dictionary's columns, and *list* one of its lists.
        """
        from warehouse_crawler.analysis.dictionaries.matching import Choice

        if (codes or labels or list) and not dictionary:
            raise UsageError("codes, labels and list describe a dictionary. Name one.")
        editor = self._editor()
        target = editor.target(str(file))
        chosen = editor.target(str(dictionary)) if dictionary else None
        editor.choose(Choice(target, column, chosen, codes, labels, list))

    def reset_dictionaries(self, file: PathLike, column: str | None = None) -> int:
        """Forget what ``set_dictionary`` chose for a file or a column. Return how many choices."""
        editor = self._editor()
        return editor.reset(editor.target(str(file)), column)

    def _editor(self) -> Editor:
        from warehouse_crawler.analysis.dictionaries.editing import Editor

        return Editor(self._store)


_WHERE = ("url", "member", "sheet")
