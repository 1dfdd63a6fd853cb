"""The watches of a warehouse, each in a file with what it saw last and the alerts that it gave."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from warehouse_crawler.analysis.series import SERIES_ID, SeriesIndex
from warehouse_crawler.analysis.watches import files
from warehouse_crawler.analysis.watches.following import news
from warehouse_crawler.analysis.watches.outbox import Outbox
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import NotFoundError, UsageError, WarehouseError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.core.terminal import say
from warehouse_crawler.core.text import citation, counted, number, shorten
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store.trace import locate_part, trace
from warehouse_crawler.store.warehouse import Warehouse

KEPT_ALERTS = 100  # of each watch; the history of changes has all
KEPT_CHANGES = 20  # of each kind in an alert, which counts them all
TOLD_CHANGES = 5  # chat services refuse long messages
_KEYS = ("id", "kind", "target", "title", "labels", "period", "url", "since", "problem", "alerts")
_COUNTED = {
    "revised": ("revised figure", "revised figures"),
    "added": ("new figure", "new figures"),
    "reread": ("figure read otherwise", "figures read otherwise"),
}


class Watchlist:
    """Adds, lists, removes and reviews the watches of one warehouse."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse, self._folder = warehouse, files.folder_of(warehouse)

    def paths(self) -> list[Path]:
        return sorted(self._folder.glob("watch-*.json"))

    def all(self) -> list[Record]:
        """Return the watches, the one with the latest news first."""
        found = [_public(files.read(path, _KEYS)) for path in self.paths()]
        return sorted(found, key=lambda w: w["alerts"][0]["at"] if w["alerts"] else "")[::-1]

    def add(self, id: str, kind: str | None) -> Record:
        """Begin a watch, or return the one that is there. The id's own kind is the default."""
        if SERIES_ID.fullmatch(id):
            if kind == "figure":
                raise UsageError(f"{id} is a series. Give the id of one of its figures.")
            id, kind = SeriesIndex(self._warehouse).points(id)[-1]["id"], kind or "series"
        kind = kind or ("figure" if "." in id else "table")
        watch = self._described(id, kind)
        path = self._folder / f"watch-{watch['id']}.json"
        with files.locked(self._warehouse, "watches"):
            if not path.exists():
                files.write(path, watch | {"seen": {}})
                self.review(path)
            return _public(files.read(path, _KEYS))

    def _described(self, id: str, kind: str) -> Record:
        record, table = trace(self._warehouse, id), locate_part(self._warehouse, id)[1]
        if not table.relation.measures:
            raise UsageError(f"{id} is in a table without figures. Its changes are in the history.")
        subject = id
        if kind == "table":
            id = subject = f"{table.origin.key}-{table.origin.first}"
        elif "." not in id:
            raise UsageError(f"{id} names a table or a row. Give the id of one of its figures.")
        elif kind == "series" and not (subject := SeriesIndex(self._warehouse).series_of(id) or ""):
            raise UsageError(
                f"{id} has no period, and so no series. Watch the figure or its table."
            )
        labels = [] if kind == "table" else record["labels"]
        if kind == "series":  # a label that names the period is not of the whole series
            points = SeriesIndex(self._warehouse).points(id)
            labels = [each for each in labels if all(each in p["labels"] for p in points)] or labels
        return {
            "id": key_of(kind, subject),
            "kind": kind,
            "target": id,
            "title": table.relation.title or table.relation.name,
            "labels": labels,
            "period": record["period"] if kind == "figure" else None,
            "url": table.origin.url,
            "since": clock.now(),
            "problem": None,
            "alerts": [],
        }

    def remove(self, id: str) -> None:
        with files.locked(self._warehouse, "watches"):
            if not (found := [path for path in self.paths() if path.stem == f"watch-{id}"]):
                raise NotFoundError(f"there is no watch {id}. Take an id from the list of watches.")
            found[0].unlink()

    def review(self, path: Path) -> None:
        """Give a watch an alert if it has news. It is queued first, so a crash cannot lose it."""
        watch = files.read(path, (*_KEYS, "seen"))
        seen, problem, name = dict(watch["seen"]), None, name_of(watch)
        counts: Counter[str] = Counter()
        changes = []
        try:
            for change in news(self._warehouse, watch["kind"], watch["target"], seen):
                counts[change["change"]] += 1
                changes += [change] * (counts[change["change"]] <= KEPT_CHANGES)
        except (NotFoundError, UsageError) as error:
            seen, changes, problem = watch["seen"], [], str(error)
            if problem != watch["problem"]:
                say(f"note: {name} can no longer be watched: {problem}")
                Outbox(self._warehouse).queue(name, f"It can no longer be watched: {problem}")
        alerts = watch["alerts"]
        if changes:
            changes.sort(key=lambda change: change["change"] == "added")
            text, at = _told(counts, changes), clock.now()
            id = key_of(watch["id"], at, text, alerts[0]["id"] if alerts else "")
            alert = {"id": id, "at": at, "counts": counts, "changes": changes, "text": text}
            alerts = [alert, *alerts][:KEPT_ALERTS]
            say(f"{name}: {text.splitlines()[0]}")
            Outbox(self._warehouse).queue(name, text)
        if (today := watch | {"seen": seen, "problem": problem, "alerts": alerts}) != watch:
            files.write(path, today)


def review(warehouse: Warehouse) -> None:
    """Look at every watch, and send what waits. One damaged file does not stop the others."""
    watchlist = Watchlist(warehouse)
    with files.locked(warehouse, "watches"):
        for path in watchlist.paths():
            try:
                watchlist.review(path)
            except WarehouseError as error:
                say(f"note: a watch was not looked at: {error}")
    Outbox(warehouse).deliver(say)


def name_of(watch: Record) -> str:
    period = [] if watch["period"] in watch["labels"] else [watch["period"]]
    what = " › ".join(filter(None, [*watch["labels"], *period]))
    return " · ".join(shorten(each, 100) for each in (what, watch["title"]) if each)


def _public(watch: Record) -> Record:
    return {key: watch[key] for key in _KEYS} | {"name": name_of(watch)}


def _told(counts: Counter[str], changes: list[Record]) -> str:
    lines = [
        ", ".join(counted(counts[k], *words) for k, words in _COUNTED.items() if counts[k]) + "."
    ]
    for change in changes[:TOLD_CHANGES]:
        old, new = change["old"], change["new"]
        what = name_of(new | {"title": None})
        amounts = " → ".join(_amount(each) for each in (old, new) if each)
        doubt = " (doubtful reading)" if new["doubt"] else ""
        lines.append(f"{what}: {amounts}{doubt}, in {shorten(citation(new['source']), 200)}")
    if (more := counts.total() - TOLD_CHANGES) > 0:
        lines.append(f"And {more:,} more.")
    return "\n".join(lines)


def _amount(figure: Record) -> str:
    """Write the value in full, since a revision may be in its last digit."""
    if figure["value"] is None:
        return str(figure["flag"])
    unit, scale = figure["unit"], figure["scale"]
    if unit and scale not in (None, 1):  # the unit's words may or may not name the scale
        return f"{number(figure['amount'])} (published as {figure['raw']}, {unit})"
    return " ".join(filter(None, [number(figure["amount"]), unit]))
