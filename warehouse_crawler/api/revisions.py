"""Find what changed: between two files, or in a warehouse."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from warehouse_crawler.api.base import Methods, Moment, PathLike, Tell, local, moment, warn
from warehouse_crawler.api.records import Figure, Record
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion

# Two editions of a table share most of their figures. Below this share, the pairs are chance.
LEAST_PAIRED_SHARE = 0.05
Kinds = str | Collection[str] | None


class Change(Record):
    """A figure that was revised, added or removed. For a wrapper, *old* and *new* are tuples."""

    change: str
    old: Figure | None
    new: Figure | None
    fields: list[str] | None
    paired_by: str | None
    ordered_by: str | None
    crawl: int | None


class Diff(Results[Change]):
    """The changes between two files, with the counts of their figures and of the pairs."""

    def __init__(self, old: PathLike, new: PathLike, only: Kinds, tell: Tell) -> None:
        from warehouse_crawler.analysis.revisions import compare_files

        kinds = _kinds(only)

        def changes() -> Iterator[dict[str, Any]]:
            with compare_files(local(old), local(new), tell) as compared:
                self.old_figures, self.new_figures, self.paired = compared.sizes()
                yield from compared.changes(kinds)

        super().__init__(Change, changes())  # which reads as far as the first

    @property
    def comparable(self) -> bool:
        """False if the files seem to hold different tables, or different periods."""
        return self.paired >= LEAST_PAIRED_SHARE * min(self.old_figures, self.new_figures)


def diff(old: PathLike, new: PathLike, *, only: Kinds = None, tell: Tell = warn) -> Diff:
    """Compare two editions of a file. *tell* gets each doubt about how one was read.

    *only* is one or more of revised, added and removed.
    """
    return Diff(old, new, only, tell)


def _kinds(only: Kinds) -> Collection[str]:
    from warehouse_crawler.analysis.revisions import KINDS

    kinds = [only] if isinstance(only, str) else only or KINDS
    for kind in kinds:
        if kind not in KINDS:
            raise UsageError(f"{kind!r} is not a kind of change. {suggestion(kind, KINDS)}")
    return kinds


class Revisions(Methods):
    """The methods that follow figures through the versions and editions of a warehouse."""

    def changes(
        self,
        *,
        since: Moment = None,
        crawl: int | None = None,
        as_of: Moment = None,
        url: str | None = None,
        only: Kinds = None,
        tell: Tell = warn,
    ) -> Results[Change]:
        """Return what each site's latest crawl changed, or one *crawl*, or all *since* a day.

        *url* is a regular expression. *tell* gets a note on each document that vanished or could
        not be compared in full.
        """
        from warehouse_crawler.analysis.revisions import changes

        start, end, kinds = moment(since, day_ends=False), moment(as_of), _kinds(only)
        found = changes(self._store, crawl, start, as_of=end, url=url, kinds=kinds, tell=tell)
        return Results(Change, found)

    def revisions(self, id: str) -> Results[Figure]:
        """Return a figure as each version and edition gives it, oldest first, itself included."""
        from warehouse_crawler.analysis.revisions import revisions_of

        return Results(Figure, revisions_of(self._store, id))
