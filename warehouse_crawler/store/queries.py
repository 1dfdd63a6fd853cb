"""Read-only SQL over a warehouse, in an in-memory DuckDB that can open nothing else."""

from __future__ import annotations

import glob
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from importlib.resources import files
from typing import Any, Self

import duckdb
import pyarrow as pa
import sqlalchemy as sa

from warehouse_crawler.errors import UsageError, WarehouseError
from warehouse_crawler.options import suggestion
from warehouse_crawler.store import listings, segments
from warehouse_crawler.store.parts import select_current
from warehouse_crawler.store.warehouse import Warehouse

VIEWS = ("tuples", "figures", "relations", "files", "fetches", "crawls", "problems")
SORTED_ROWS = 2_000_000  # a larger export keeps the order of the segments, to save a huge sort
_LOADED = pa.schema(
    [(name, pa.int64()) for name in ("part", "tuples")]
    + [(name, pa.string()) for name in ("key", "extractor", "relation", "segment")]
    + [(name, pa.string()) for name in ("url", "sha256", "fetched_at", "mirror")]
)
_KINDS = {int: pa.int64(), str: pa.string(), bool: pa.bool_()}
_READS = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _name(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _table(rows: Iterable[Any], schema: pa.Schema) -> pa.Table:
    return pa.Table.from_pylist([row._asdict() for row in rows], schema)


class Queries:
    """The views of one moment: later commits do not show."""

    def __init__(
        self, warehouse: Warehouse, as_of: str | None = None, memory: str | None = None
    ) -> None:
        self._warehouse, self._as_of = warehouse, as_of
        self._spill = tempfile.TemporaryDirectory(prefix="warehouse-sql-")
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": self._spill.name,
        }
        if memory:
            config |= {"memory_limit": memory, "max_temp_directory_size": memory}
        self._duck = duckdb.connect(":memory:", config=config)
        self._listed: set[str] = set()
        with self._explained():
            paths = self._load_parts()
            self._duck.execute(f"SET allowed_paths = [{paths}]")
            self._duck.execute("SET enable_progress_bar = false")
            self._duck.execute("SET enable_external_access = false")
            self._duck.execute("SET lock_configuration = true")

    def _load_parts(self) -> str:
        loaded = _table(self._warehouse.catalogue.rows(select_current(self._as_of)), _LOADED)
        self._duck.register("_loaded", loaded.append_column("rank", pa.arange(0, len(loaded))))
        names = loaded["segment"].unique().to_pylist()
        paths = [str(self._warehouse.segments / name) for name in names]
        patterns = [glob.escape(path) for path in paths]
        if paths:
            literal = ", ".join(map(_text, patterns))
            self._duck.execute(
                f"CREATE VIEW _rows AS FROM read_parquet([{literal}], hive_partitioning = false)"
            )
        else:
            self._duck.register("_rows", segments.SCHEMA.empty_table())
        self._duck.execute(files(__package__).joinpath("views.sql").read_text(encoding="utf-8"))
        wrappers = self._duck.sql("SELECT DISTINCT name FROM _parts WHERE kind = 'wrapper'")
        self.wrappers = sorted(name for (name,) in wrappers.fetchall())
        for name in self.wrappers:
            self._duck.execute(f"CREATE OR REPLACE VIEW {_name(name)} AS {self._by_field(name)}")
        return ", ".join(map(_text, {*paths, *patterns}))

    def _by_field(self, relation: str) -> str:
        """Select one relation with a column for each field."""
        listed = self._duck.execute(
            "SELECT fields FROM _parts WHERE name = ? GROUP BY ALL ORDER BY min(rank)", [relation]
        ).fetchall()
        fields = list(dict.fromkeys(field for (each,) in listed for field in each))
        if not fields:
            names = [name for (name,) in self._duck.sql("SELECT name FROM _parts").fetchall()]
            hint = suggestion(relation, sorted(set(names))[:20]) if names else ""
            raise UsageError(f"there is no relation {relation}. {hint}")
        taken = {field.lower() for field in fields}
        own = [f"{c} AS {'_' * (c in taken)}{c}" for c in ("id", "source", "confidence")]
        columns = [f"fields[{_text(field)}] AS {_name(field)}" for field in fields]
        return (
            f"SELECT {', '.join([own[0], *columns, *own[1:]])} "
            f"FROM _tuples WHERE relation = {_text(relation)}"
        )

    def listing(self, figures: bool = False, relation: str | None = None) -> str:
        """Return the query behind `export`: in the documents' order, unless that is too dear."""
        where = f"WHERE relation = {_text(relation)}" if relation else ""
        by_field = self._by_field(relation) if relation else None
        counted = self._duck.execute(
            "SELECT sum(tuples * CASE WHEN ? THEN len(measures) ELSE 1 END) FROM _parts "
            "WHERE name = coalesce(?, name)",
            [figures, relation],
        ).fetchall()[0][0]
        keys = "_rank, _ordinal, _measure" if figures else "_rank, _ordinal"
        order = f"ORDER BY {keys}" if (counted or 0) <= SORTED_ROWS else ""
        if figures:
            return f"SELECT * EXCLUDE ({keys}) FROM _figures {where} {order}"
        return f"{by_field or f'SELECT * EXCLUDE ({keys}) FROM _tuples'} {order}"

    def _list(self, view: str, query: sa.Select[Any]) -> None:
        """Copy a listing of the catalogue, when a query first names it: some are large."""
        schema = pa.schema((c.name, _KINDS[c.type.python_type]) for c in query.selected_columns)
        self._duck.register(f"_{view}", _table(self._warehouse.catalogue.stream(query), schema))
        source = "{url: url, sha256: sha256, fetched_at: fetched_at, mirror: mirror} AS source, "
        self._duck.execute(
            f"CREATE VIEW {view} AS SELECT {source if view == 'files' else ''}* FROM _{view}"
        )
        self._listed.add(view)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise WarehouseError("the query took too long. Narrow it with WHERE.") from None
        except duckdb.PermissionException:
            raise UsageError("SQL here reads the warehouse only, and no other file.") from None
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
            views = ", ".join([*VIEWS, *getattr(self, "wrappers", ())])
            raise UsageError(f"{error}\nThe views are {views}.") from None
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            hint = " Run `warehouse verify`." if ".parquet" in str(error) else ""
            raise WarehouseError(f"{error}{hint}") from None

    def batches(self, sql: str, seconds: float | None = None) -> Iterator[pa.RecordBatch]:
        """Run one SELECT. There is always a batch, though it may be empty."""
        timer = threading.Timer(seconds or 0, self._duck.interrupt)
        with self._explained():
            statements = self._duck.extract_statements(sql)
            if len(statements) != 1 or statements[0].type not in _READS or _explains_more(sql):
                raise UsageError("write one SELECT statement: the warehouse is read-only here.")
            for view, query in listings.views(self._as_of).items():
                if view not in self._listed and re.search(rf"\b({view}|show|tables)\b", sql, re.I):
                    self._list(view, query)
            if seconds:
                timer.start()
            try:
                reader: Any = self._duck.sql(sql).to_arrow_reader(10_000)
                yield pa.RecordBatch.from_pylist([], reader.schema)
                yield from reader
            finally:
                timer.cancel()

    def records(self, sql: str, seconds: float | None = None) -> Iterator[dict[str, Any]]:
        for batch in self.batches(sql, seconds):
            yield from records_of(batch)

    def close(self) -> None:
        self._duck.close()
        self._spill.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _explains_more(sql: str) -> bool:
    """EXPLAIN ANALYZE runs its statement, so that must be a SELECT too."""
    words = re.match(r"\s*explain\s+(?:analy[sz]e\s+)?(.*)", sql, re.IGNORECASE | re.DOTALL)
    kinds = [each.type for each in duckdb.extract_statements(words[1] if words else sql)]
    return kinds != [duckdb.StatementType.SELECT]


def records_of(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    records = batch.rename_columns(_distinct(batch.schema.names)).to_pylist(
        maps_as_pydicts="strict"
    )
    if any(pa.types.is_decimal(column.type) for column in batch.schema):  # as `sum` gives
        return [{key: _plain(value) for key, value in each.items()} for each in records]
    return records


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value


def _distinct(names: Sequence[str]) -> list[str]:
    return [f"{name}_{n + 1}" if name in names[:n] else name for n, name in enumerate(names)]
