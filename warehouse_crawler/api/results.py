"""Sequences of records that are read as far as they are used, and become data frames."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_origin, overload

from warehouse_crawler.api import notebook
from warehouse_crawler.api.records import R, types_of
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.core.text import counted

if TYPE_CHECKING:
    import pyarrow as pa

SHOWN_ROWS = 20  # about a screen of a notebook
T = TypeVar("T")


class _Buffer(Generic[T]):
    """An iterator that keeps what it has given, so that it can be read again."""

    def __init__(self, source: Iterable[T]) -> None:
        self._source, self._kept = iter(source), list[T]()
        self._failure: BaseException | None = None

    def read(self, least: int | None = None) -> list[T]:
        """Return what is kept, after reading up to *least* items, or all."""
        if self._failure:  # a failed generator just ends, and a part would pass for the whole
            raise self._failure
        try:
            missing = None if least is None else max(0, least - len(self._kept))
            self._kept.extend(islice(self._source, missing))
        except BaseException as error:
            stopped = UsageError("reading these results was interrupted. Make the call again.")
            self._failure = error if isinstance(error, Exception) else stopped
            raise
        return self._kept

    def __iter__(self) -> Iterator[T]:
        for index in count():
            if index >= len(self.read(index + 1)):
                return
            yield self._kept[index]

    def drain(self) -> Iterator[T]:
        kept = self.read(0)
        self._failure = UsageError("these results were streamed. Make the call again.")
        yield from kept
        yield from self._source


class Results(Sequence[R]):
    """Records in order: a sequence that shows as a table, and converts to a data frame.

    The first record is read at once, so that a mistake is raised by the call that made it. The
    others are read when they are needed, and kept.
    """

    def __init__(self, kind: type[R], records: Iterable[dict[str, Any]]) -> None:
        self._kind, self._records = kind, _Buffer(map(kind, records))
        self._records.read(1)

    def __iter__(self) -> Iterator[R]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records.read())

    def __bool__(self) -> bool:
        return bool(self._records.read(1))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Results | list) else NotImplemented

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> Results[R]: ...
    def __getitem__(self, index: int | slice) -> R | Results[R]:
        if isinstance(index, slice):
            from_start = min(index.start or 0, index.stop or 0, index.step or 0) >= 0
            return Results(
                self._kind, self._records.read(index.stop if from_start else None)[index]
            )
        return self._records.read(index + 1 if index >= 0 else None)[index]

    def stream(self) -> Iterator[R]:
        """Yield the records once, keeping none: for results that would not fit in memory."""
        return self._records.drain()

    def to_dicts(self) -> list[dict[str, Any]]:
        """Return plain copies of the records."""
        return [record.to_dict() for record in self]

    def to_arrow(self) -> pa.Table:
        """Return a table with a column for each key. A source is a struct."""
        import pyarrow as pa

        records, types = self._records.read(), types_of(self._kind)
        keys = dict.fromkeys(key for record in records for key in record) or types
        return pa.table({k: _column([each.get(k) for each in records], types.get(k)) for k in keys})

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame, if pandas is installed."""
        import pyarrow as pa

        _optional("pandas")
        table = self.to_arrow()
        # SQL's `sum` gives decimals, which pandas would hold as objects and could not plot.
        for index, column in enumerate(table.schema):
            if pa.types.is_decimal(column.type):
                table = table.set_column(index, column.name, table[index].cast(pa.float64()))
        return table.to_pandas(maps_as_pydicts="strict")

    def to_polars(self) -> Any:
        """Return a Polars DataFrame, if Polars is installed."""
        return _optional("polars").from_arrow(self.to_arrow())

    def _preview(self) -> tuple[list[R], str]:
        first = self._records.read(SHOWN_ROWS + 1)
        more = len(first) > SHOWN_ROWS
        size = f"The first {SHOWN_ROWS} records" if more else counted(len(first), "record")
        return first[:SHOWN_ROWS], size

    def __repr__(self) -> str:
        shown, size = self._preview()
        return "\n".join([*map(repr, shown), f"({size})"])

    def _repr_html_(self) -> str:
        return notebook.table_html(*self._preview())


class QueryResults(Results[R]):
    """The rows of a query. They become a data frame straight from Arrow, with DuckDB's types."""

    def __init__(self, kind: type[R], batches: Iterable[pa.RecordBatch]) -> None:
        self._batches = _Buffer(batches)
        super().__init__(kind, _rows(self._batches))

    def stream(self) -> Iterator[R]:
        return map(self._kind, _rows(self.stream_batches()))

    def stream_batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the batches once. There is always a first, which has the schema."""
        return self._batches.drain()

    def to_arrow(self) -> pa.Table:
        import pyarrow as pa

        from warehouse_crawler.store.queries import distinct_names

        table = pa.Table.from_batches(self._batches.read())
        return table.rename_columns(distinct_names(table.column_names))


def _rows(batches: Iterable[pa.RecordBatch]) -> Iterator[dict[str, Any]]:
    from warehouse_crawler.store.queries import records_of

    return (record for batch in batches for record in records_of(batch))


def _column(values: list[Any], annotation: Any) -> pa.Array:
    import pyarrow as pa

    is_map = get_origin(annotation) is dict  # each record has its own keys there, as in `fields`
    try:
        return pa.array(values, pa.map_(pa.string(), pa.string()) if is_map else None)
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # an Arrow column has one type, and these differ
        return pa.array(None if v is None else json.dumps(v, ensure_ascii=False) for v in values)


def _optional(library: str) -> Any:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}. Install it: pip install {library}") from None
