"""Follow a figure through time, over sheets, files and editions."""

from __future__ import annotations

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Figure, Record
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError


class Point(Figure):
    """A series' figure for one period. Its key ``break`` says what breaks the series there."""

    joined: Record | None
    history: list[str]
    gap: bool


class Series(Methods):
    """The method that follows a series."""

    def series(self, id: str, *, join: str | None = None, split: bool = False) -> Results[Point]:
        """Return a figure's series: one figure for each period, in order, from the latest edition.

        *join* first makes the series of another figure part of this one. *split* first takes this
        figure's table, and the later ones, out of its series. Both last.
        """
        from warehouse_crawler.analysis.series import SeriesIndex

        if join and split:
            raise UsageError("a series is either joined or split. Do one, and then the other.")
        index = SeriesIndex(self._store)
        if join or split:
            index.decide(id.strip(), join and join.strip())
        return Results(Point, index.points(id.strip()))
