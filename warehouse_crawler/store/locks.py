"""Named locks that die with their process: on a file, or advisory on PostgreSQL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store.warehouse import Warehouse

if TYPE_CHECKING:
    from filelock import FileLock

_WAIT_SECONDS = 0.2  # long enough for an `is_locked` elsewhere to let go


class Lock(Protocol):
    """A named lock that this process has taken."""

    def is_held(self) -> bool:
        """Tell whether the lock is still ours; a database can drop its connection."""

    def release(self) -> None: ...


def try_lock(warehouse: Warehouse, name: str) -> Lock | None:
    """Take the lock, or return None if another process has it."""
    from filelock import FileLock, Timeout

    key = key_of(name)
    if warehouse.catalogue.on_sqlite:
        try:
            return _FileLock(FileLock(warehouse.locks / f"{key}.lock", thread_local=False))
        except Timeout:
            return None
    connection = warehouse.catalogue.engine.connect()
    connection = connection.execution_options(isolation_level="AUTOCOMMIT")
    if connection.scalar(sa.select(sa.func.pg_try_advisory_lock(int(key[:15], 16)))):
        return _AdvisoryLock(connection)
    connection.close()
    return None


def is_locked(warehouse: Warehouse, name: str) -> bool:
    if lock := try_lock(warehouse, name):
        lock.release()
    return lock is None


class _FileLock:
    def __init__(self, lock: FileLock) -> None:
        self._lock = lock
        lock.acquire(timeout=_WAIT_SECONDS)

    def is_held(self) -> bool:
        return self._lock.is_locked

    def release(self) -> None:
        self._lock.release()


class _AdvisoryLock:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def is_held(self) -> bool:
        if self._connection.closed or self._connection.invalidated:
            return False
        try:
            self._connection.execute(sa.select(1))
        except DBAPIError:
            return False
        return True

    def release(self) -> None:
        if self.is_held():
            self._connection.execute(sa.select(sa.func.pg_advisory_unlock_all()))
        self._connection.close()
