"""Connect to the catalogue, on SQLite or PostgreSQL, and keep its format current."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from warehouse_crawler.core.errors import WarehouseError, disk_full
from warehouse_crawler.store import schema

Row = Any  # as SQLAlchemy gives it: a named tuple of the selected columns
Rows = Sequence[Mapping[str, Any]]
_STREAMED_ROWS = 5000  # held in memory at a time
_FORMAT = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


class Catalogue:
    """The database that says what a warehouse holds. Its failures become WarehouseErrors."""

    def __init__(self, url: sa.URL) -> None:
        self.on_sqlite = url.get_backend_name() == "sqlite"
        self.name = url.database if self.on_sqlite else url.render_as_string()
        try:
            self.engine = sa.create_engine(url, hide_parameters=True)
        except ImportError:
            raise WarehouseError(
                f"{self.name}: PostgreSQL needs a driver. Install the `postgresql` extra."
            ) from None
        self._compiled: dict[sa.Select[Any], str] = {}
        if self.on_sqlite:
            sa.event.listen(self.engine, "connect", _tune_sqlite)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            if "disk is full" in cause or "No space left" in cause:
                raise disk_full(self.name) from error
            raise WarehouseError(
                f"{self.name}: the catalogue cannot be used ({cause}). Check that the disk has "
                "room and that the database is in reach, then run the same command again. "
                "If it is damaged, run `warehouse repair`."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """Run a transaction."""
        with self._explained(), self.engine.begin() as connection:
            if self.on_sqlite:  # a read that later turns into a write would not wait its turn
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def rows(self, query: sa.Executable, **values: Any) -> Sequence[Row]:
        with self._explained(), self.engine.connect() as connection:
            return connection.execute(query, values).all()

    def first(self, query: sa.Executable, **values: Any) -> Row | None:
        return next(iter(self.rows(query, **values)), None)

    def look_up(self, query: sa.Select[Any], key: str) -> Sequence[Sequence[Any]]:
        """Run a query that is made for every fetch, straight on the driver, which is quicker.

        It must be a constant, whose one parameter is named ``key``, and select text and integers.
        """
        if query not in self._compiled:
            self._compiled[query] = str(query.compile(self.engine))
        values = (key,) if self.engine.dialect.positional else {"key": key}
        with self._explained(), closing(self.engine.raw_connection()) as connection:
            (cursor := connection.cursor()).execute(self._compiled[query], values)
            return cursor.fetchall()

    def stream(self, query: sa.Executable) -> Iterator[Row]:
        with self._explained(), self.engine.connect() as connection:
            yield from connection.execution_options(yield_per=_STREAMED_ROWS).execute(query)

    def revision(self) -> str | None:
        with self._explained(), self.engine.connect() as connection:
            if not sa.inspect(connection).has_table(_FORMAT.name):
                return None
            return connection.scalar(sa.select(_FORMAT.c.version_num))

    def damage(self) -> str | None:
        """Say what is wrong with the database itself: its pages, or a table that is gone."""
        if self.on_sqlite and (found := self.rows(sa.text("PRAGMA quick_check(1)"))[0][0]) != "ok":
            return " ".join(found.split())
        with self._explained():
            missing = schema.metadata.tables.keys() - sa.inspect(self.engine).get_table_names()
        return f"it lacks the table {min(missing)}" if missing else None

    def upgrade(self) -> None:
        """Create the tables, or migrate those of an earlier release."""
        found = self.revision()
        if found and found > schema.REVISION:
            raise WarehouseError(
                f"{self.name}: this warehouse has format {found}, and this release reads up to "
                f"{schema.REVISION}. Upgrade warehouse-crawler."
            )
        with self.writing() as connection:
            if found:
                migrate(connection)
            else:  # Alembic is slow to load; a test shows that it would build the same tables
                schema.metadata.create_all(connection)
                _FORMAT.create(connection, checkfirst=True)
                connection.execute(_FORMAT.insert().values(version_num=schema.REVISION))

    def close(self) -> None:
        self.engine.dispose()


def _tune_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout = 120000", "journal_mode = WAL", "synchronous = NORMAL"):
        connection.execute(f"PRAGMA {pragma}")


def migrate(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    command.upgrade(config, "head")


def _insert(connection: sa.Connection, table: sa.Table) -> Any:
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def insert(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    """Add rows, but not those whose key another process has just added."""
    if rows:
        connection.execute(_insert(connection, table).on_conflict_do_nothing(), rows)


def insert_new(connection: sa.Connection, table: sa.Table, rows: Rows) -> set[Any]:
    """Do as :func:`insert`, and return the keys of the rows that were added."""
    if not rows:
        return set()
    statement = _insert(connection, table).on_conflict_do_nothing().returning(*table.primary_key)
    return set(connection.scalars(statement, rows))


def upsert(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    if rows:
        statement = _insert(connection, table)
        changed = {name: statement.excluded[name] for name in rows[0]}
        connection.execute(
            statement.on_conflict_do_update(index_elements=table.primary_key, set_=changed), rows
        )
