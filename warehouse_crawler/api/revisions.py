"""Find what changed: between two files, or in a warehouse."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from warehouse_crawler.api.base import Methods, Moment, PathLike, Tell, local, moment, warn
from warehouse_crawler.api.records import Figure, Record
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import citation, suggestion

# Two editions of a table share most of their figures. Below this share, the pairs are chance.
LEAST_PAIRED_SHARE = 0.05
Kinds = str | Collection[str] | None
_FIGURE = ("id", "value", "flag", "unit", "scale", "period", "labels", "fields")
_SOURCE = ("url", "sha256", "fetched_at", "mirror")


class Change(Record):
    """A figure that was revised, added or removed. For a wrapper, *old* and *new* are tuples."""

    change: str
    old: Figure | None
    new: Figure | None
    fields: list[str] | None
    paired_by: str | None
    ordered_by: str | None
    crawl: int | None


def flat_row(change: Mapping[str, Any]) -> dict[str, Any]:
    """Give every change the same columns."""
    row = {"change": change["change"]}
    for side in ("old", "new"):
        record = change[side] or {"source": {}}
        row |= {f"{side}_{key}": record.get(key) for key in _FIGURE}
        row |= {f"{side}_{key}": record["source"].get(key) for key in _SOURCE}
        row[f"{side}_place"] = place_of(record) or None
    return row | {key: change.get(key) for key in ("paired_by", "ordered_by", "crawl")}


def place_of(record: Mapping[str, Any]) -> str:
    return citation({**record["source"], "url": None}, record.get("corrected"))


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

    def history(self) -> Results[Record]:
        """Return the crawls that found a new version or edition, or lost a file, the latest first.

        Each has ``at``, ``site`` and ``crawl``, which ``changes`` takes. An ``add`` has no site.
        """
        from warehouse_crawler.analysis.revisions import changing_crawls

        return Results(Record, changing_crawls(self._store))

    def revisions(self, id: str) -> Results[Figure]:
        """Return a figure as each version and edition gives it, oldest first, itself included."""
        from warehouse_crawler.analysis.revisions import revisions_of

        return Results(Figure, revisions_of(self._store, id))
