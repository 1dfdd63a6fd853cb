"""Watch figures, series and tables, and choose who is told."""

from __future__ import annotations

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Record
from warehouse_crawler.api.results import Results
from warehouse_crawler.api.revisions import Change
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import suggestion


class Alert(Record):
    """What one crawl or ``add`` brought to a watch: all its *counts*, and the first *changes*."""

    id: str
    at: str
    counts: dict[str, int]
    changes: list[Change]
    text: str


class Watch(Record):
    """A watched figure, series or table. *problem* says why it can no longer be followed."""

    id: str
    kind: str
    target: str
    name: str
    title: str
    labels: list[str]
    period: str | None
    url: str
    since: str
    problem: str | None
    alerts: list[Alert]


class Watching(Methods):
    """The methods that keep watch."""

    def watch(self, id: str, kind: str | None = None) -> Watch:
        """Be told when a figure, series or table is revised or extended.

        With *kind* ``series`` or ``table``, a figure's id stands for its series or its table.
        """
        from warehouse_crawler.analysis.watches import KINDS, Watchlist

        if kind and kind not in KINDS:
            raise UsageError(f"{kind!r} cannot be watched. {suggestion(kind, KINDS)}")
        return Watch(Watchlist(self._store).add(id.strip(), kind))

    def watches(self) -> Results[Watch]:
        """Return the watches with their alerts, the latest news first."""
        from warehouse_crawler.analysis.watches import Watchlist

        return Results(Watch, Watchlist(self._store).all())

    def unwatch(self, id: str) -> None:
        """End the watch with this id, and forget its alerts."""
        from warehouse_crawler.analysis.watches import Watchlist

        Watchlist(self._store).remove(id.strip())

    def notify(self, address: str | None = None, *, remove: str | None = None) -> Results[Record]:
        """Return the addresses that get the alerts, each as ``id``, ``service`` and ``waiting``.

        *address*, an apprise URL, is first added, if it takes a message. *remove* is the id or
        the URL of one to drop.
        """
        from warehouse_crawler.analysis.watches import Outbox

        outbox = Outbox(self._store)
        if address is not None:
            outbox.add(address.strip())
        if remove is not None:
            outbox.remove(remove.strip())
        return Results(Record, outbox.addresses())
