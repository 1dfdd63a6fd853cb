"""Read-only SQL over a warehouse, in an in-memory DuckDB that can open nothing else."""

from __future__ import annotations

import glob
import hashlib
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any, Self

import duckdb
import pyarrow as pa
import sqlalchemy as sa

from warehouse_crawler.core.errors import UsageError, WarehouseError
from warehouse_crawler.core.text import suggestion
from warehouse_crawler.store import listings, segments
from warehouse_crawler.store.figure_views import FEW, Branch, code_in
from warehouse_crawler.store.links import code_maps
from warehouse_crawler.store.parts import select_current, select_parts
from warehouse_crawler.store.rewriting import HIDDEN, narrowed, with_texts
from warehouse_crawler.store.syntax import arguments_of, identifier, literal
from warehouse_crawler.store.warehouse import Warehouse

VIEWS = ("tuples", "figures", "relations", "files", "fetches", "crawls", "problems", "dictionaries")
Changes = Callable[[], Iterator[dict[str, Any]]]
Series = Callable[[pa.Array, pa.Array, pa.Array], pa.Array]  # of parts, ordinals and measures
SORTED_ROWS = 2_000_000  # a larger export keeps the order of the segments, to save a huge sort
_BATCH_ROWS = 10_000  # of a result, in memory at a time
_LOADED = pa.schema(
    [(name, pa.int64()) for name in ("part", "first", "tuples")]
    + [(name, pa.string()) for name in ("key", "extractor", "relation", "segment", "links")]
    + [(name, pa.string()) for name in ("url", "sha256", "fetched_at", "mirror")]
)
_CODE_MAPS = pa.schema([("key", pa.string()), ("codes", pa.string())])
_HAS_VIEW = "kind IN ('wrapper', 'records')"  # as Relation.has_view
_NEEDS_FIGURES = re.compile("figures|changes|tidy", re.I)
_LISTS_VIEWS = re.compile("show|tables|describe|schema|query|duckdb_|pragma|sqlite_|pg_", re.I)
_CODED = """
    SELECT fields[field], min("column"), min(separator), component
    FROM _links JOIN _parts p USING (part) WHERE p.name = ? AND field IS NOT NULL
    GROUP BY ALL ORDER BY component"""
# The parts of one relation, as the pages of a wrapper, may each have another dictionary.
_LABEL_JOIN = """
    LEFT JOIN (
        SELECT part, codes FROM _links JOIN _parts USING (part)
        WHERE fields[field] = {field} AND component = {at}
    ) l{n} ON l{n}.part = t._part
    LEFT JOIN _codes d{n} ON d{n}.codes = l{n}.codes AND d{n}.code = {code}"""
# Each side of a change is a figure, or else a wrapper's tuple.
_NO_CHANGES = """
    SELECT '' AS change, side AS old, side AS new, [''] AS fields, '' AS paired_by,
        '' AS ordered_by, 0::BIGINT AS crawl
    FROM (SELECT *, map([''], ['']) AS fields, '' AS extractor FROM figures) side LIMIT 0"""
_KINDS = {int: pa.int64(), str: pa.string(), bool: pa.bool_()}
_READS = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)


def _table(rows: Iterable[Any], schema: pa.Schema) -> pa.Table:
    listed = list(rows)
    if not listed:
        return schema.empty_table()
    columns = dict(zip(listed[0]._fields, zip(*listed, strict=True), strict=True))
    return pa.table([pa.array(columns[each.name], each.type) for each in schema], schema=schema)


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class Queries:
    """The views of one moment: later commits do not show.

    *changes* gives the records of the view of that name, which the analysis works out. With
    *parts*, the views show those alone, of whatever edition. *series* gives the column of that
    name, and is called only for the rows whose series a query needs.
    """

    def __init__(
        self,
        warehouse: Warehouse,
        as_of: str | None = None,
        memory: str | None = None,
        changes: Changes | None = None,
        parts: Sequence[int] = (),
        series: Series | None = None,
    ) -> None:
        self._warehouse, self._as_of, self._changes = warehouse, as_of, changes
        self._shown = select_parts(parts) if parts else select_current(as_of)
        self._spill = tempfile.TemporaryDirectory(prefix="warehouse-sql-")
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "max_expression_depth": 10_000,  # a survey's export has two joins for each question
            "temp_directory": self._spill.name,
        }
        if memory:
            config |= {"memory_limit": memory, "max_temp_directory_size": memory}
        self._duck = duckdb.connect(":memory:", config=config)
        self._duck.execute("SET parquet_metadata_cache = true")  # each binding reads every footer
        self._listed: set[str] = set()
        with self._explained():
            self._define_series(series or (lambda parts, *_: pa.nulls(len(parts), pa.string())))
            paths = self._load_parts()
            self._duck.execute(f"SET allowed_paths = [{paths}]")
            self._duck.execute("SET enable_progress_bar = false")
            self._duck.execute("SET enable_external_access = false")
            self._duck.execute("SET lock_configuration = true")

    def _define_series(self, series: Series) -> None:
        def call(parts: pa.Array, ordinals: pa.Array, measures: pa.Array) -> pa.Array:
            return series(parts, ordinals, measures)  # DuckDB counts a function's parameters

        options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
        self._duck.create_function("_series", call, ["bigint"] * 3, "varchar", **options)

    def _load_parts(self) -> str:
        loaded = _table(self._warehouse.catalogue.rows(self._shown), _LOADED)
        self._duck.register("_loaded", loaded.append_column("rank", pa.arange(0, len(loaded))))
        paths = self._read_segments("_rows", dict.fromkeys(loaded["segment"].to_pylist()))
        maps = code_maps(self._warehouse.catalogue, [*filter(None, loaded["links"].to_pylist())])
        self._duck.register("_code_maps", _table(maps, _CODE_MAPS))
        self._duck.execute(_script("views.sql"))
        wrappers = self._duck.sql(f"SELECT DISTINCT name FROM _parts WHERE {_HAS_VIEW}")
        self.wrappers = sorted(name for (name,) in wrappers.fetchall())
        return ", ".join(map(literal, {*paths, *map(glob.escape, paths)}))

    def _create_views(self, sql: str) -> None:
        """Make the views of figures and of wrappers when a query may first need them."""
        lists_all = _LISTS_VIEWS.search(sql)
        if "_figures" not in self._listed and (lists_all or _NEEDS_FIGURES.search(sql)):
            self._create_figures()
            self._listed.add("_figures")
        for view, name in ((identifier(name), name) for name in self.wrappers):
            if view not in self._listed and (lists_all or view[1:-1].lower() in sql.lower()):
                select = self._by_field(name, _HAS_VIEW)  # a file's table may have the same name
                self._duck.execute(f"CREATE OR REPLACE VIEW {view} AS {select}")
                self._listed.add(view)

    def _read_segments(self, view: str, names: Iterable[str]) -> list[str]:
        paths = [str(self._warehouse.segments / name) for name in names]
        self._duck.register("_no_rows", segments.SCHEMA.empty_table())
        listed = ", ".join(literal(glob.escape(path)) for path in paths)
        rows = f"read_parquet([{listed}], hive_partitioning = false, union_by_name = true)"
        # A segment of an earlier release lacks some columns, which then are null.
        stored = f"UNION ALL BY NAME FROM {rows}" if paths else ""
        self._duck.execute(f"CREATE VIEW {view} AS FROM _no_rows WHERE false {stored}")
        return paths

    def _create_figures(self) -> None:
        template, selects = Template(_script("figures.sql")), list[str]()
        bare = {"rows": "_rows", "measures": "_measures", "codes": "", "joins": ""}
        unlabelled = template.substitute(bare, labels="NULL")
        self._duck.execute(
            f"CREATE VIEW _bare_figures AS SELECT * EXCLUDE labels FROM ({unlabelled})"
        )
        for name, where in (("few", f"slots <= {FEW}"), ("many", f"slots > {FEW}")):
            slots, packed, held = self._duck.execute(
                "SELECT max(slots), bool_or(packed), list(DISTINCT segment) "
                f"FROM _measures JOIN _parts USING (part) WHERE {where}"
            ).fetchall()[0]
            if held or not selects:
                branch = Branch(where, slots or 0, bool(packed))
                names = {"rows": f"_rows_{name}", "measures": f"_measures_{name}"}
                self._read_segments(names["rows"], sorted(held or ()))
                self._duck.execute(f"CREATE TABLE {names['measures']} AS {branch.measures()}")
                names |= {"codes": branch.codes(), "joins": branch.joins()}
                selects.append(template.substitute(names, labels=branch.labels()))
        self._duck.execute(f"CREATE VIEW _figures AS {' UNION ALL '.join(selects)}")
        self._duck.execute(
            f"CREATE VIEW figures AS SELECT * EXCLUDE ({HIDDEN['figures']}) FROM _figures"
        )

    def _by_field(self, relation: str, kinds: str = "true") -> str:
        """Select one relation with a column for each field."""
        parts = f"FROM _parts WHERE name = {literal(relation)} AND {kinds}"
        listed = self._duck.execute(
            f"SELECT fields {parts} GROUP BY ALL ORDER BY min(rank)"
        ).fetchall()
        fields = list(dict.fromkeys(field for (each,) in listed for field in each))
        if not fields:
            names = [name for (name,) in self._duck.sql("SELECT name FROM _parts").fetchall()]
            hint = suggestion(relation, sorted(set(names))) if names else ""
            raise UsageError(f"there is no relation {relation}. {hint}")
        taken = {field.lower() for field in fields}
        own = [f"t.{c} AS {'_' * (c in taken)}{c}" for c in ("id", "source", "confidence")]
        coded = self._duck.execute(_CODED, [relation]).fetchall()
        columns, joins = [], list[str]()
        for field in fields:
            text = f"t.fields[{literal(field)}]"
            columns.append(f"{text} AS {identifier(field)}")
            for column, separator, component in (each[1:] for each in coded if each[0] == field):
                label = f"{'column' if column == '*' else column}_label"
                while label.lower() in taken:
                    label = f"_{label}"
                taken.add(label.lower())
                n, code = len(joins), code_in(text, literal(separator), str(component))
                columns.append(f"d{n}.label AS {identifier(label)}")
                joins.append(_LABEL_JOIN.format(n=n, code=code, field=literal(field), at=component))
        return (
            f"SELECT {', '.join([own[0], *columns, *own[1:]])} "
            f"FROM _tuples t {' '.join(joins)} WHERE t.relation = {literal(relation)} "
            f"AND t._part IN (SELECT part {parts})"
        )

    def listing(self, figures: bool = False, relation: str | None = None) -> str:
        """Return the query behind `export`: in the documents' order, unless that is too slow."""
        where = f"WHERE relation = {literal(relation)}" if relation else ""
        by_field = self._by_field(relation) if relation else None
        counted = self._duck.execute(
            "SELECT sum(tuples * CASE WHEN ? THEN len(measures) ELSE 1 END) FROM _parts "
            "WHERE name = coalesce(?, name)",
            [figures, relation],
        ).fetchall()[0][0]
        keys = "_rank, _ordinal, _measure" if figures else "_rank, _ordinal"
        order = f"ORDER BY {keys}" if (counted or 0) <= SORTED_ROWS else ""
        if figures:
            return f"SELECT * EXCLUDE ({HIDDEN['figures']}) FROM _figures {where} {order}"
        if by_field:  # a field may have any name
            return f"{by_field} {order.replace(' _', ' t._')}"
        return f"SELECT * EXCLUDE ({keys}, _part, _origin) FROM _tuples {order}"

    def tidy(self, name: str, marks: Mapping[str, str | None] | None = None) -> str:
        """Return the query behind a tidy export. The arguments are those of :class:`Tidy`."""
        from warehouse_crawler.store.tidy import Tidy

        with self._explained():
            self._create_views("tidy")
            return Tidy(self._duck, name, marks).select(flat=True, ordered=True)

    def _make_tidy_views(self, sql: str) -> None:
        from warehouse_crawler.store.tidy import Tidy

        for name in set(arguments_of(self._duck, _explained_in(sql), "tidy")):
            if name is None:
                raise UsageError("write a table's id or name in quotes, as in tidy('population').")
            view = f"_tidy_{hashlib.sha256(name.encode()).hexdigest()}"
            self._duck.execute(
                f"CREATE OR REPLACE VIEW {view} AS {Tidy(self._duck, name).select()}"
            )
        self._duck.execute(
            "CREATE OR REPLACE MACRO tidy(name) AS TABLE FROM query_table('_tidy_' || sha256(name))"
        )

    def _list(self, view: str, query: sa.Select[Any]) -> None:
        """Copy a listing of the catalogue, when a query first names it: some are large."""
        schema = pa.schema((c.name, _KINDS[c.type.python_type]) for c in query.selected_columns)
        self._duck.register(f"_{view}", _table(self._warehouse.catalogue.stream(query), schema))
        source = "{url: url, sha256: sha256, fetched_at: fetched_at, mirror: mirror} AS source, "
        self._duck.execute(
            f"CREATE VIEW {view} AS SELECT {source if view == 'files' else ''}* FROM _{view}"
        )
        self._listed.add(view)

    def _list_changes(self, sql: str) -> None:
        """Make the view `changes`. That is slow, so it stays empty until a query names it."""
        if not self._changes or "changes" in (*self._listed, *map(str.lower, self.wrappers)):
            return
        named = re.search(r"\bchanges\b", re.sub(r"'[^']*'", "", sql), re.I)
        if not (named or re.search(r"\b(show|tables)\b", sql, re.I)):
            return
        schema = self._duck.sql(_NO_CHANGES).to_arrow_table().schema
        records, batches = self._changes() if named else iter(()), []
        while some := list(islice(records, _BATCH_ROWS)):
            batches.append(pa.RecordBatch.from_pylist(some, schema))
        self._duck.register("_changes", pa.Table.from_batches(batches, schema))
        self._duck.execute("CREATE OR REPLACE VIEW changes AS FROM _changes")
        if named:
            self._listed.add("changes")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise WarehouseError("the query took too long. Narrow it with WHERE.") from None
        except duckdb.PermissionException:
            raise UsageError("SQL here reads the warehouse only, and no other file.") from None
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
            views = ", ".join([*VIEWS, "changes", *getattr(self, "wrappers", ())])
            raise UsageError(f"{error}\nThe views are {views}.") from None
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            hint = " Run `warehouse verify`." if ".parquet" in str(error) else ""
            raise WarehouseError(f"{error}{hint}") from None

    def batches(
        self, sql: str, seconds: float | None = None, parameters: object = None
    ) -> Iterator[pa.RecordBatch]:
        """Run one SELECT. There is always a batch, though it may be empty."""
        timer = threading.Timer(seconds or 0, self._duck.interrupt)
        with self._explained():
            statements = self._duck.extract_statements(sql)
            if (
                len(statements) != 1
                or statements[0].type not in _READS
                or _explains_more(self._duck, sql)
            ):
                raise UsageError("write one SELECT statement: the warehouse is read-only here.")
            self._create_views(sql)
            for view, query in listings.views(self._as_of).items():
                if view not in self._listed and re.search(rf"\b({view}|show|tables)\b", sql, re.I):
                    self._list(view, query)
            self._list_changes(sql)
            if re.search(r"\btidy\b", sql, re.I):
                self._make_tidy_views(sql)
            if seconds:
                timer.start()
            try:
                whole = with_texts(self._duck, sql, parameters) if parameters else sql
                run = self._relation(whole) if whole else self._duck.sql(sql, params=parameters)
                reader: Any = run.to_arrow_reader(_BATCH_ROWS)
                yield pa.RecordBatch.from_pylist([], reader.schema)
                yield from reader
            finally:
                timer.cancel()

    def _relation(self, sql: str) -> duckdb.DuckDBPyRelation:
        as_written = self._duck.sql(sql)  # so that an error shows the user's own words
        quicker = narrowed(self._duck, sql)
        if quicker == sql:
            return as_written
        with suppress(duckdb.BinderException, duckdb.ParserException):
            found = self._duck.sql(quicker)  # a column may be named after a rewritten subquery
            if (found.columns, found.types) == (as_written.columns, as_written.types):
                return found
        return as_written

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


def _explained_in(sql: str) -> str:
    words = re.match(r"\s*explain\s+(?:analy[sz]e\s+)?(.*)", sql, re.IGNORECASE | re.DOTALL)
    return words[1] if words else sql


def _explains_more(duck: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """EXPLAIN ANALYZE runs its statement, so that must be a SELECT too."""
    kinds = [each.type for each in duck.extract_statements(_explained_in(sql))]
    return kinds != [duckdb.StatementType.SELECT]


def records_of(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    records = batch.rename_columns(distinct_names(batch.schema.names)).to_pylist(
        maps_as_pydicts="strict"
    )
    if any(pa.types.is_decimal(column.type) for column in batch.schema):  # as `sum` gives
        return [{key: _plain(value) for key, value in each.items()} for each in records]
    return records


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value


def distinct_names(names: Sequence[str]) -> list[str]:
    return [f"{name}_{n + 1}" if name in names[:n] else name for n, name in enumerate(names)]
