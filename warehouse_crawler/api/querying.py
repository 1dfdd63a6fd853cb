"""Read what a warehouse holds: by SQL, by view, by file or by id."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from warehouse_crawler.api import exporting
from warehouse_crawler.api.base import Methods, Moment, PathLike, Tell, local, moment, warn
from warehouse_crawler.api.records import Figure, R, Record, Source, Tuple
from warehouse_crawler.api.results import QueryResults, Results
from warehouse_crawler.core.errors import NotFoundError, UnreadableError, UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from warehouse_crawler.store.queries import Queries

Parameters = Sequence[Any] | Mapping[str, Any] | None
EVER = "0"  # sorts before every time


class Row(Record):
    """A row of a query, with a key for each column."""


class File(Record):
    """The latest version of a data file. *saved_as* is its name in the folder it was saved to.

    *title*, *licence* and *modified* are what the catalogue at *listed_in* last said of it.
    *partial* says why it holds only a part of its table.
    """

    source: Source
    name: str
    type: str
    bytes: int
    vanished_at: str | None
    title: str | None
    licence: str | None
    modified: str | None
    listed_in: str | None
    partial: str | None
    saved_as: str | None


class Trace(Figure, Tuple):
    """A figure or a tuple, with the way back to its bytes and to the start page."""

    places: Record
    file: Record
    decoded: Record
    dictionaries: list[Record]
    links: list[Record]
    archive: Record
    current: bool
    vanished_at: str | None


class Querying(Methods):
    """The methods that read stored records. With *as_of*, they read that day's warehouse."""

    def sql(
        self, query: str, parameters: Parameters = None, *, as_of: Moment = None
    ) -> Results[Row]:
        """Run one SELECT. *parameters* is a list for ``?``, or a dictionary for ``$name``."""
        if isinstance(parameters, str | bytes):
            raise UsageError(f"give the parameters as a list: [{parameters!r}].")
        return self._select(Row, lambda _: query, as_of, parameters)

    def figures(self, relation: str | None = None, *, as_of: Moment = None) -> Results[Figure]:
        """Return every figure, or those of one relation, in the order of the documents."""
        return self._select(Figure, lambda queries: queries.listing(True, relation), as_of)

    def tuples(self, *, as_of: Moment = None) -> Results[Tuple]:
        """Return every tuple, in the order of the documents."""
        return self._select(Tuple, lambda queries: queries.listing(), as_of)

    def relation(self, name: str, *, as_of: Moment = None) -> Results[Row]:
        """Return the tuples of one table or wrapper, with a column for each field."""
        return self._select(Row, lambda queries: queries.listing(False, name), as_of)

    def _queries(
        self, as_of: Moment = None, memory: str | None = None, parts: Sequence[int] = ()
    ) -> Queries:
        from warehouse_crawler.store.queries import Queries

        until = moment(as_of)

        def changes() -> Iterator[dict[str, Any]]:
            from warehouse_crawler.analysis import revisions

            return revisions.changes(self._store, since=EVER, as_of=until)

        @cache
        def column() -> Callable[..., pa.Array]:
            from warehouse_crawler.analysis.series import SeriesColumn

            return SeriesColumn(self._store)

        def series(*places: pa.Array) -> pa.Array:
            return column()(*places)

        return Queries(self._store, until, memory, changes, parts, series)

    def _select(
        self,
        kind: type[R],
        query: Callable[[Queries], str],
        as_of: Moment,
        given: Parameters = None,
        parts: Sequence[int] = (),
    ) -> QueryResults[R]:
        def batches() -> Iterator[pa.RecordBatch]:
            with self._queries(as_of, parts=parts) as queries:
                yield from queries.batches(query(queries), parameters=given)

        return QueryResults(kind, batches())

    def export(
        self,
        output: PathLike | BinaryIO | None = None,
        query: str | None = None,
        parameters: Parameters = None,
        *,
        figures: bool = False,
        relation: str | None = None,
        table: str | None = None,
        series: str | None = None,
        ids: Iterable[str] | None = None,
        format: str | None = None,
        as_of: Moment = None,
    ) -> Results[Any] | None:
        """Write all tuples, all *figures*, one *relation* or a query's rows, however many.

        A *table*, a *series* and the figures that have some *ids* are written as tidy data.
        *format* is csv, jsonl, parquet, xlsx or zip (a Data Package), by default from the file's
        extension. Without an *output*, the records are returned.
        """
        if query and (relation or figures):
            raise UsageError("give a query, or --relation and --as, but not both.")
        if (
            sum(each is not None for each in (table, series, ids))
            + bool(query or relation or figures)
            > 1
        ):
            raise UsageError(
                "--table and --series each go alone. To narrow a table, query it: from tidy('ID')."
            )
        if as_of and (series is not None or ids is not None):
            raise UsageError("--as-of goes with a table or a query, and not with a series or ids.")
        format = exporting.format_of(output, format) if output else None
        results: Results[Any]
        if query:
            results = self.sql(query, parameters, as_of=as_of)
        elif table is not None:
            results = self._tidy_table(table.strip(), as_of)
        elif series is not None:
            results = self._tidy_series(series.strip())
        elif ids is not None:
            results = self._tidy_figures(dict.fromkeys([ids] if isinstance(ids, str) else ids))
        elif figures:
            results = self.figures(relation, as_of=as_of)
        else:
            results = self.relation(relation, as_of=as_of) if relation else self.tuples(as_of=as_of)
        if not (output and format):
            return results
        assert isinstance(results, QueryResults)
        exporting.write(results, output, format)
        return None

    def _tidy_table(self, name: str, as_of: Moment) -> Results[Row]:
        from warehouse_crawler.store.trace import is_id, parts_holding

        parts = parts_holding(self._store, [name]) if is_id(name) and not as_of else []
        return self._select(Row, lambda queries: queries.tidy(name), as_of, parts=parts)

    def _tidy_series(self, id: str) -> Results[Row]:
        from warehouse_crawler.analysis.series import SeriesIndex

        return self._tidy_figures({p["id"]: _doubt(p) for p in SeriesIndex(self._store).points(id)})

    def _tidy_figures(self, marks: Mapping[str, str | None]) -> Results[Row]:
        from warehouse_crawler.store.trace import parts_holding

        if not (parts := parts_holding(self._store, marks)):
            raise NotFoundError("there is no figure to export.")
        return self._select(Row, lambda queries: queries.tidy("", marks), None, parts=parts)

    def files(
        self, *, save: PathLike | None = None, as_of: Moment = None, tell: Tell = warn
    ) -> Results[File]:
        """List the data files, and *save* them in a folder if asked. *tell* gets each loss."""
        from warehouse_crawler.store import listings
        from warehouse_crawler.store.saving import save_file

        rows = self._store.catalogue.rows(listings.files(moment(as_of)))
        files = [listings.file_record(row) for row in rows]
        if save:
            folder, taken = Path(local(save)), set[str]()
            folder.mkdir(parents=True, exist_ok=True)
            for file in files:
                try:
                    file["saved_as"] = save_file(self._store, file, folder, taken).name
                except UnreadableError as error:
                    file["saved_as"] = None
                    tell(f"{file['source']['url']}: {error}")
        return Results(File, files)

    def trace(self, id: str) -> Trace:
        """Say where a tuple or a figure came from. An id of an earlier edition still resolves."""
        from warehouse_crawler.analysis.series import with_series
        from warehouse_crawler.store.trace import trace

        return Trace(*with_series(self._store, [trace(self._store, id.strip())]))


def _doubt(point: Mapping[str, Any]) -> str | None:
    """A tidy row has one column for all that should make a reader wary of a series' point."""
    marks = [
        point["doubt"],
        point["break"] and f"break: {point['break']}",
        point["gap"] and "gap: periods are missing before this one",
    ]
    return "; ".join(filter(None, marks)) or None
